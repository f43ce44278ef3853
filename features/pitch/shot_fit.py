"""The cameras of one camera shot: its keyframes fitted from their mount, smoothed, and dropped where doubtful."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from throughball.features.pitch import pinhole
from throughball.features.pitch.agreement import ON_MARKING_PX, explained_points
from throughball.features.pitch.frame_fit import (
    ANY_CAMERA,
    BATCH_KEYFRAMES,
    FrameFits,
    fit_frames,
    in_batches,
    refine,
)
from throughball.features.pitch.landmarks import ClickedFrame, as_fits
from throughball.features.pitch.least_squares import Belief, ground_error_m
from throughball.features.pitch.markings import Floats, Pitch
from throughball.features.pitch.mounts import on_mount
from throughball.features.pitch.sightings import Footage, Sightings
from throughball.features.pitch.smoothing import FLYING_DRIFT, TRIPOD_DRIFT, smooth
from throughball.features.video.picture import FPS

MOST_ERROR_M = 2.5
"""A camera whose stated error is larger than this is left unknown."""
_ERROR_FACTOR = 2.0
_LEAST_ERROR_M = 0.45  # with the factor, set so that the error holds in nine of ten held-out frames
_CARRIED_FRAMES = 3 * FPS
_CARRIED_FRAMES_FROM_CLICKS = 30 * FPS
_WINDOW_FRAMES = 300 * FPS
_NEIGHBOURS = 15
_LEAST_SOUND_NEIGHBOURS = 0.35
# If a tripod explains this much less of their points in this share of the keyframes, the camera is flying.
_FLYING_LOSS = 0.2
_FLYING_SHARE = 0.25
# A keyframe with this many points contradicts a camera that puts fewer than this share near their markings.
_CONTRADICTING_POINTS = 40
_CONTRADICTED_SHARE = 0.4
_CONTRADICTION_PX = 6.0


def stated_error_m(cameras: Floats, covariances: Floats, aspect: float, pitch: Pitch) -> Floats:
    """`error_m`: the fit's own standard error, widened by what it can't know of, such as the lens's distortion."""
    return np.asarray(np.hypot(_ERROR_FACTOR * ground_error_m(cameras, covariances, aspect, pitch), _LEAST_ERROR_M))


@dataclass(frozen=True)
class CameraShot:
    """Some `frames` of the footage; those of their `keyframes` that show the pitch; and the user's `clicks` in them."""

    footage: Footage
    pitch: Pitch
    frames: slice
    keyframes: NDArray[np.intp]
    seen: Sightings
    clicks: list[ClickedFrame]

    def fit(self, alone: FrameFits, mount: Belief) -> tuple[Floats, Floats]:
        """Each frame's camera and stated error, or NaN. `alone` has the keyframes' separate fits."""
        prior = on_mount(alone.cameras, mount, self.seen.guess_points.mean(axis=1))

        def refit(rows: slice) -> FrameFits:
            own_prior = Belief(prior.cameras[rows], prior.information)
            return fit_frames(self.seen.take(rows), own_prior, self.pitch, self.footage.aspect)

        mounted = self._followed(in_batches(len(self.keyframes), refit), prior.information)
        cameras, errors_m = self._smoothed(mounted, prior.information, TRIPOD_DRIFT)
        if self.clicks:
            clicked_errors_m = errors_m[[click.frame - self.frames.start for click in self.clicks]]
            is_known = np.isfinite(errors_m) & (errors_m <= max(MOST_ERROR_M, 2 * clicked_errors_m.max()))
        else:
            if np.mean((alone.explained - self._explained(cameras))[alone.is_sound] > _FLYING_LOSS) > _FLYING_SHARE:
                anywhere = np.diag(ANY_CAMERA**-2.0)
                cameras, errors_m = self._smoothed(self._followed(alone, anywhere), anywhere, FLYING_DRIFT)
            is_known = (errors_m <= MOST_ERROR_M) & ~self._is_contradicted(cameras)
        return np.where(is_known[:, None], cameras, np.nan), np.where(is_known, errors_m, np.nan)

    def _followed(self, fits: FrameFits, prior_information: Floats) -> FrameFits:
        """Try each failed keyframe again from the camera of a sound neighbour, and go on from each success.

        This places the views that the layout network misreads, as long as the camera came from one that it knew.
        """
        fits = fits.take(slice(None))
        for step in (1, -1):
            sources = np.flatnonzero(fits.is_sound)
            while len(rows := _failed_among(sources + step, fits.is_sound)):
                motions = [self._motion(self.keyframes[row - step], self.keyframes[row]) for row in rows]
                start = pinhole.turned_with(fits.cameras[rows - step], np.reshape(motions, (-1, 3, 3)))
                prior = Belief(start, prior_information)
                again = refine(self.seen.take(rows), start, prior, self.pitch, self.footage.aspect)
                fits.replace_where_better(rows, again)
                sources = rows[again.is_sound]
        return fits._replace(is_sound=fits.is_sound & self._has_sound_neighbours(fits.is_sound))

    def _motion(self, source: int, target: int) -> Floats:
        """How still picture points move from one frame to another, which may be earlier."""
        first, last = sorted((source, target))
        forward = reduce(np.matmul, self.footage.motions[last:first:-1])
        return np.asarray(forward if source < target else np.linalg.inv(forward))

    def _smoothed(self, fits: FrameFits, prior_information: Floats, drift: Floats) -> tuple[Floats, Floats]:
        """The camera and stated error of each frame that is near enough to a sound fit or a clicked frame."""
        is_used, clicks = fits.is_sound, as_fits(self.clicks)
        fitted = np.array([*self.keyframes[is_used], *(click.frame for click in self.clicks)], int) - self.frames.start
        order = np.argsort(fitted, kind="stable")
        fitted, means = fitted[order], np.concatenate([fits.cameras[is_used], clicks.cameras])[order]
        information = np.concatenate([fits.information[is_used], clicks.information])[order]

        motions = self.footage.motions[self.frames]
        cameras, errors_m = np.full((len(motions), pinhole.PARAMETERS), np.nan), np.full(len(motions), np.nan)
        reach = _CARRIED_FRAMES_FROM_CLICKS if self.clicks else _CARRIED_FRAMES
        for kept, window in _windows(fitted, reach, len(motions)):
            rows = slice(*np.searchsorted(fitted, [window.start, window.stop]))
            # The prior is one piece of knowledge, so the frames share it.
            beliefs = Belief(means[rows], information[rows] + prior_information / len(fitted[rows]))
            smoothed, covariances = smooth(motions[window], fitted[rows] - window.start, beliefs, drift)
            own = slice(kept.start - window.start, kept.stop - window.start)
            cameras[kept] = smoothed[own]
            errors_m[kept] = stated_error_m(smoothed[own], covariances[own], self.footage.aspect, self.pitch)
        return cameras, errors_m

    def _has_sound_neighbours(self, is_sound: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Whether enough of the keyframes around each are sound. A rare success has matched something by chance."""
        every_keyframe = self.footage.keyframes
        looked_at = every_keyframe[slice(*np.searchsorted(every_keyframe, [self.frames.start, self.frames.stop]))]
        shares = uniform_filter1d(np.isin(looked_at, self.keyframes[is_sound]).astype(float), _NEIGHBOURS)
        return np.asarray(shares[np.searchsorted(looked_at, self.keyframes)] >= _LEAST_SOUND_NEIGHBOURS)

    def _explained(self, cameras: Floats, within_px: float = ON_MARKING_PX) -> Floats:
        """The share of each keyframe's points that its frame's camera explains; 0 where there is no camera."""
        own = cameras[self.keyframes - self.frames.start]
        batches = np.array_split(np.arange(len(own)), len(own) // BATCH_KEYFRAMES + 1)
        return np.concatenate(
            [explained_points(self.seen.take(rows), own[rows], self.pitch, within_px)[1] for rows in batches]
        )

    def _is_contradicted(self, cameras: Floats) -> NDArray[np.bool_]:
        """The frames next to a keyframe that has plenty of markings, most of them not where its camera expects."""
        has_plenty = (self.seen.kinds >= 0).sum(axis=1) >= _CONTRADICTING_POINTS
        is_against = has_plenty & (self._explained(cameras, within_px=_CONTRADICTION_PX) < _CONTRADICTED_SHARE)
        return np.asarray(np.interp(np.arange(self.frames.start, self.frames.stop), self.keyframes, is_against) > 0)


def _failed_among(rows: NDArray[np.intp], is_sound: NDArray[np.bool_]) -> NDArray[np.intp]:
    rows = rows[(rows >= 0) & (rows < len(is_sound))]
    return rows[~is_sound[rows]]


def _windows(fitted: NDArray[np.intp], reach: int, count: int) -> Iterator[tuple[slice, slice]]:
    """Pieces of the frames within `reach` of a fitted one; and for each, the wider window in which to smooth it."""
    for run in np.split(fitted, np.flatnonzero(np.diff(fitted) > 2 * reach) + 1) if len(fitted) else ():
        first, stop = max(run[0] - reach, 0), min(run[-1] + reach + 1, count)
        for start in range(first, stop, _WINDOW_FRAMES):
            end = min(start + _WINDOW_FRAMES, stop)
            yield slice(start, end), slice(max(start - 2 * reach, first), min(end + 2 * reach, stop))
