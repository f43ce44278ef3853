"""What is kept of each sampled picture, and how that becomes `frames`, `detections` and `embeddings`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.camera import STILL, Motion
from throughball.features.geometry.detections import Detections
from throughball.features.geometry.frame_tables import per_frame
from throughball.features.spans import runs_of
from throughball.features.video.camera_motion import dissolves
from throughball.features.video.picture import FPS, working_size
from throughball.features.video.pitch_view import VIEWS, PitchView
from throughball.features.video.replays import find_replays, overlay
from throughball.tables.frame_schemas import DETECTIONS, EMBEDDINGS, FRAMES

Stretch = dict[str, NDArray[Any]]
"""Some frames in a row, as plain arrays. Stretches join end to end, array by array."""
_WIDE, _TRANSITION = VIEWS.index("wide"), VIEWS.index("transition")
_FLICKER_FRAMES = 4


@dataclass(frozen=True)
class Look:
    picture_s: float
    thumbnail: NDArray[np.uint8]
    signature: NDArray[np.uint8]
    motion: Motion | None
    """None at a cut."""
    view: PitchView
    detections: Detections
    colours: NDArray[np.int32]
    embedding: NDArray[np.float32]


def stretch_of(looks: Sequence[Look]) -> Stretch:
    thumbnails, motions = [look.thumbnail for look in looks], [look.motion for look in looks]
    view = np.where(dissolves(thumbnails, motions), _TRANSITION, [VIEWS.index(look.view.name) for look in looks])
    is_cut = np.array([motion is None for motion in motions])
    edges = np.unique([0, *np.flatnonzero(is_cut), *runs_of(view == _TRANSITION).ravel(), len(looks)])
    return {
        "picture_s": np.array([look.picture_s for look in looks]),
        "motion": np.array([motion or STILL for motion in motions]),
        "is_cut": is_cut,
        "view": view,
        "grass_top": np.array([look.view.grass_top for look in looks]),
        "signature": np.array([look.signature for look in looks]),
        "overlay": np.array([overlay(thumbnails[start:stop]) for start, stop in pairwise(edges)]),
        "overlay_frames": np.diff(edges),
        "counts": np.array([(len(look.detections.balls), len(look.detections.players)) for look in looks]),
        "boxes": np.concatenate([boxes for x in looks for boxes in (x.detections.balls, x.detections.players)]),
        "colours": np.concatenate([look.colours for look in looks]),
        "embedding": np.array([look.embedding for look in looks]),
    }


def frames_table(
    key: str, stretches: list[Stretch], size: tuple[int, int], duration_s: float, *, wide_only: bool
) -> pa.Table:
    is_cut, view, (scale, shift) = (
        _joined(stretches, "is_cut"),
        _joined(stretches, "view"),
        _joined(stretches, "motion").T,
    )
    frame, to_display = np.arange(len(view)), np.divide(size, working_size(*size))
    for start, stop in runs_of((view != _WIDE) & (view != _TRANSITION)):  # someone passing the lens is no new view
        if not wide_only or (stop - start <= _FLICKER_FRAMES and start and not is_cut[start : stop + 1].any()):
            view[start:stop] = _WIDE
    starts_shot = is_cut | np.r_[False, np.diff(view == _WIDE)]
    camera_shot, overlays = np.cumsum(starts_shot), _joined(stretches, "overlay")
    overlay_of = np.repeat(np.arange(len(overlays)), _joined(stretches, "overlay_frames"))
    replay = find_replays(view == _WIDE, camera_shot, _joined(stretches, "signature"), overlays, overlay_of)
    scale, shift = np.where(starts_shot, 1, scale), np.where(starts_shot, 0, shift)
    return FRAMES.build(
        video=key,
        frame=frame,
        time_s=frame / FPS,
        picture_s=_joined(stretches, "picture_s"),
        until_s=np.append(frame[1:] / FPS, max(duration_s, frame[-1] / FPS)),
        width_px=size[0],
        height_px=size[1],
        camera_shot=camera_shot,
        view=pa.array(VIEWS).take(view),
        is_replay=pa.array(replay == 1, mask=np.isnan(replay)),
        zoom=np.abs(scale),
        roll_rad=np.angle(scale),
        pan_x_px=shift.real * to_display[0],
        pan_y_px=shift.imag * to_display[1],
        grass_top=_joined(stretches, "grass_top"),
    )


def detections_table(key: str, stretches: list[Stretch], size: tuple[int, int]) -> pa.Table:
    counts, boxes = _joined(stretches, "counts").ravel(), _joined(stretches, "boxes")
    frame, is_player = np.divmod(np.repeat(np.arange(len(counts), dtype=np.int32), counts), 2)
    # A sixteenth of a pixel is finer than any detector, and such numbers compress well.
    x, y, width, height = (
        np.rint(boxes[:, :4] * np.tile(np.divide(size, working_size(*size)), 2).astype(np.float32) * 16).T / 16
    )
    colours = np.zeros((2, len(boxes)), np.int32)
    colours[:, is_player == 1] = _joined(stretches, "colours").T
    return DETECTIONS.build(
        video=key,
        frame=frame,
        time_s=frame / FPS,
        kind=pa.array(["ball", "player"]).take(is_player),
        x_px=x,
        y_px=y,
        width_px=width,
        height_px=height,
        confidence=boxes[:, 4],
        shirt_rgb=pa.array(colours[0], mask=is_player == 0),
        shorts_rgb=pa.array(colours[1], mask=is_player == 0),
    )


def embeddings_table(frames: pa.Table, stretches: list[Stretch]) -> pa.Table:
    """A batch for each stretch, so that the video's largest array is never copied."""
    parts, start = [], 0
    for values in (stretch["embedding"] for stretch in stretches):
        parts.append(EMBEDDINGS.build(**per_frame(frames[start : start + len(values)]), embedding=values))
        start += len(values)
    return pa.concat_tables(parts)


def _joined(stretches: list[Stretch], name: str) -> NDArray[Any]:
    return np.concatenate([stretch[name] for stretch in stretches])
