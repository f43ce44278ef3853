"""A camera for each frame of a video, or none: the steps of pitch calibration in their order.

1. Fit each keyframe, which is a frame that the network looked at, alone (`frame_fit`).
2. Find where the cameras stand (`mounts`).
3. For each camera shot, fit its keyframes again from there, join and smooth them, and drop what is doubtful
   (`shot_fit`).
4. If the camera never moves, hold the user's landmarks, where there are any, for the whole video.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from throughball.features.pitch import pinhole
from throughball.features.pitch.frame_fit import ANY_CAMERA, fit_alone, in_batches
from throughball.features.pitch.landmarks import ClickedFrame, as_fits
from throughball.features.pitch.markings import Floats, Pitch
from throughball.features.pitch.mounts import shared_mounts
from throughball.features.pitch.shot_fit import CameraShot, stated_error_m
from throughball.features.pitch.sightings import PIXEL, Footage

_STILL_PX = 0.3
_LEAST_STILL_SHARE = 0.95
_KNOCKED_PX = 4.0


class Calibration(NamedTuple):
    """A row for each frame; NaN where the camera is unknown."""

    cameras: Floats
    error_m: Floats
    is_from_landmarks: NDArray[np.bool_]


def calibrate(footage: Footage, pitch: Pitch, clicked: list[ClickedFrame]) -> Calibration:
    """The camera of each frame. Where the user has clicked landmarks, those outrank the network."""
    count = len(footage.is_wide)
    result = Calibration(np.full((count, pinhole.PARAMETERS), np.nan), np.full(count, np.nan), np.zeros(count, bool))
    shows_pitch = footage.is_wide[footage.keyframes] & np.isfinite(footage.seen.guess_errors_m).all(axis=1)
    keyframes, seen = footage.keyframes[shows_pitch], footage.seen.take(shows_pitch)
    alone = in_batches(len(keyframes), lambda rows: fit_alone(seen.take(rows), pitch, footage.aspect))
    mounts = shared_mounts(alone, footage.camera_shots[keyframes])
    is_fixed = np.mean(np.abs(_steps(footage)) < _STILL_PX * PIXEL) >= _LEAST_STILL_SHARE

    for number, start, length in zip(
        *np.unique(footage.camera_shots, return_index=True, return_counts=True), strict=True
    ):
        frames = slice(start, start + length)
        clicks = [] if is_fixed else [click for click in clicked if frames.start <= click.frame < frames.stop]
        mount = shared_mounts(as_fits(clicks), np.zeros(len(clicks), int))[0] if clicks else mounts.get(number)
        if mount is not None:
            rows = slice(*np.searchsorted(keyframes, [frames.start, frames.stop]))
            shot = CameraShot(footage, pitch, frames, keyframes[rows], seen.take(rows), clicks)
            result.cameras[frames], result.error_m[frames] = shot.fit(alone.take(rows), mount)
            result.is_from_landmarks[frames] = bool(clicks)
    if is_fixed:
        _hold_clicked(footage, pitch, clicked, result)
    return result


def _hold_clicked(footage: Footage, pitch: Pitch, clicked: list[ClickedFrame], result: Calibration) -> None:
    """Give each frame the camera of the nearest clicked frame, unless the camera was moved in between."""
    fits, frames, steps = as_fits(clicked), np.arange(len(footage.is_wide)), _steps(footage)
    covariances = np.linalg.inv(fits.information + np.diag(ANY_CAMERA**-2.0))
    moved = np.cumsum(steps * (np.abs(steps) > _STILL_PX * PIXEL))
    nearest = np.full(len(frames), np.inf)
    for click, error_m in zip(clicked, stated_error_m(fits.cameras, covariances, footage.aspect, pitch), strict=True):
        frames_away = np.abs(frames - click.frame)
        is_held = (np.abs(moved - moved[click.frame]) < _KNOCKED_PX * PIXEL) & (frames_away < nearest)
        if footage.is_wide[click.frame]:  # otherwise the user has shown that the views of this video are misjudged
            is_held &= footage.is_wide
        nearest[is_held], result.cameras[is_held] = frames_away[is_held], click.camera
        result.error_m[is_held], result.is_from_landmarks[is_held] = error_m, True


def _steps(footage: Footage) -> NDArray[np.complex128]:
    """How far the picture's centre moved since the frame before."""
    return np.asarray(footage.motions[:, 0, 2] + 1j * footage.motions[:, 1, 2])
