"""Between the tables `markings` and `cameras` and the arrays that calibration works on."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from throughball.features.geometry.camera import Places
from throughball.features.geometry.frame_tables import is_live_play, is_wide, per_frame
from throughball.features.pitch import pinhole
from throughball.features.pitch.calibration import calibrate
from throughball.features.pitch.landmarks import read_landmarks
from throughball.features.pitch.markings import MARKINGS, Floats, Pitch
from throughball.features.pitch.player_scale import has_wrong_scale
from throughball.features.pitch.sightings import Footage, Sightings
from throughball.tables.pitch_schemas import CAMERAS, PITCH_MARKINGS
from throughball.tables.table import numbers

_STEPS_A_UNIT = 16  # finer than the network sees, and such numbers compress well


def markings_table(frames: pa.Table, keyframes: NDArray[np.integer], seen: Sightings) -> pa.Table:
    """The rows of `markings` for the frames numbered `keyframes`."""
    to_pixels = pinhole.to_pixels(*picture_size(frames))
    is_point, is_guess = seen.kinds >= 0, np.isfinite(seen.guess_errors_m)
    points, guess_points = (pinhole.transform(to_pixels, own) for own in (seen.points, seen.guess_points))
    columns = {"guess_error_m": _lists(_rounded(seen.guess_errors_m[is_guess]), is_guess)}
    for axis, name in enumerate("xy"):
        columns[f"{name}_px"] = _lists(_rounded(points[is_point, axis]), is_point)
        columns[f"guess_{name}_px"] = _lists(_rounded(guess_points[is_guess, axis]), is_guess)
        columns[f"guess_{name}_m"] = _lists(_rounded(seen.guesses[is_guess, axis]), is_guess)
    kinds = _lists(pa.array(MARKINGS).take(seen.kinds[is_point]), is_point)
    return PITCH_MARKINGS.build(**per_frame(frames.take(keyframes)), marking=kinds, **columns)


def cameras_table(
    frames: pa.Table, markings: pa.Table, detections: pa.Table, pitch: Pitch, landmarks_file: Path | None = None
) -> pa.Table:
    """The rows of `cameras`, one for each row of `frames`."""
    size = picture_size(frames)
    from_pixels = pinhole.from_pixels(*size)
    footage = Footage(
        aspect=size[1] / size[0],
        camera_shots=frames["camera_shot"].to_numpy(),
        is_wide=is_wide(frames),
        motions=from_pixels @ _motions(frames) @ pinhole.to_pixels(*size),
        keyframes=markings["frame"].to_numpy(),
        seen=_sightings(markings, from_pixels),
    )
    clicked = read_landmarks(landmarks_file, pitch, size, len(frames)) if landmarks_file else []
    cameras, error_m, is_from_landmarks = calibrate(footage, pitch, clicked)
    is_wrong = has_wrong_scale(cameras, footage.camera_shots, detections, from_pixels, pitch) & ~is_from_landmarks
    cameras[is_wrong], error_m[is_wrong] = np.nan, np.nan
    is_known = np.isfinite(cameras[:, 0])
    matrices = pinhole.to_ground(cameras[is_known]) @ from_pixels
    offsets = np.r_[0, np.cumsum(9 * is_known)].astype(np.int32)
    return CAMERAS.build(
        **per_frame(frames),
        homography=pa.ListArray.from_arrays(offsets, matrices.ravel(), mask=pa.array(~is_known)),
        error_m=np.where(np.isfinite(error_m), error_m, np.nan),
        source=pa.array(np.where(is_from_landmarks, "landmarks", "markings"), mask=~is_known),
        camera_x_m=cameras[:, pinhole.X],
        camera_y_m=cameras[:, pinhole.Y],
        camera_height_m=cameras[:, pinhole.HEIGHT],
        pitch_length_m=pitch.length_m,
        pitch_width_m=pitch.width_m,
    )


def homographies(cameras: pa.Table) -> Floats:
    """The table's homographies from pixels to metres, (frames, 3, 3), with NaN where the camera is unknown."""
    matrices = np.full((len(cameras), 3, 3), np.nan)
    is_known = cameras["homography"].is_valid().to_numpy()
    matrices[is_known] = pc.list_flatten(cameras["homography"]).to_numpy().reshape(-1, 3, 3)
    return matrices


def on_ground(to_ground: Floats, pixels: Places) -> Floats:
    """The places, (frames, n, 2), that pixels, (frames, n), show. NaN without a camera, or above the horizon."""
    return pinhole.transform(to_ground, np.stack([pixels.real, pixels.imag], axis=-1))


def pitch_of(cameras: pa.Table) -> Pitch:
    """The pitch that a video's `cameras` were fitted to."""
    return Pitch(cameras["pitch_length_m"][0].as_py(), cameras["pitch_width_m"][0].as_py())


def placed_share(frames: pa.Table, cameras: pa.Table) -> float | None:
    """The share of live play that has a camera. None without any play."""
    is_play = is_live_play(frames)
    return float(cameras["homography"].is_valid().to_numpy()[is_play].mean()) if is_play.any() else None


def picture_size(frames: pa.Table) -> tuple[int, int]:
    return frames["width_px"][0].as_py(), frames["height_px"][0].as_py()


def _motions(frames: pa.Table) -> Floats:
    """Each frame's motion since the frame before, as a matrix on pixels."""
    scale = numbers(frames, "zoom") * np.exp(1j * numbers(frames, "roll_rad"))
    motions = np.tile(np.eye(3), (len(frames), 1, 1))
    motions[:, 0] = np.column_stack([scale.real, -scale.imag, numbers(frames, "pan_x_px")])
    motions[:, 1] = np.column_stack([scale.imag, scale.real, numbers(frames, "pan_y_px")])
    return motions


def _sightings(markings: pa.Table, from_pixels: Floats) -> Sightings:
    seen = Sightings.empty(len(markings))

    def slots(column: str, count: int) -> NDArray[np.bool_]:
        return np.asarray(np.arange(count) < pc.list_value_length(markings[column]).to_numpy()[:, None])

    def pairs(name: str) -> Floats:
        return np.column_stack([pc.list_flatten(markings[name.format(axis)]).to_numpy() for axis in "xy"])

    is_point, is_guess = slots("marking", seen.kinds.shape[1]), slots("guess_error_m", seen.guesses.shape[1])
    seen.points[is_point] = pinhole.transform(from_pixels, pairs("{}_px"))
    seen.kinds[is_point] = pc.index_in(pc.list_flatten(markings["marking"]), pa.array(MARKINGS)).to_numpy()
    seen.guess_points[is_guess] = pinhole.transform(from_pixels, pairs("guess_{}_px"))
    seen.guesses[is_guess] = pairs("guess_{}_m")
    seen.guess_errors_m[is_guess] = pc.list_flatten(markings["guess_error_m"]).to_numpy()
    return seen


def _lists(values: Any, is_there: NDArray[np.bool_]) -> pa.ListArray:
    """A list for each row of `is_there`, filled in order from `values`."""
    return pa.ListArray.from_arrays(np.r_[0, np.cumsum(is_there.sum(axis=1))].astype(np.int32), values)


def _rounded(values: Floats) -> Floats:
    return np.rint(values * _STEPS_A_UNIT) / _STEPS_A_UNIT
