"""What is found in every sampled picture, whichever analyses run, and how that becomes `frames`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.camera import STILL, Motion
from throughball.features.spans import runs_of
from throughball.features.video.camera_motion import dissolves
from throughball.features.video.decode import Decoder
from throughball.features.video.picture import FPS, working_size
from throughball.features.video.pitch_view import VIEWS, PitchView
from throughball.features.video.replays import find_replays, overlay
from throughball.tables.frame_schemas import FRAMES

Arrays = dict[str, NDArray[Any]]
"""Named arrays that join end to end, along their first axis."""
_WIDE, _TRANSITION = VIEWS.index("wide"), VIEWS.index("transition")
_FLICKER_FRAMES = 4


@dataclass(frozen=True)
class FrameSummary:
    """What is kept of a picture once its pixels are dropped."""

    picture_s: float
    thumbnail: NDArray[np.uint8]
    signature: NDArray[np.uint8]
    motion: Motion | None
    """None at a cut."""
    view: PitchView


def summary_arrays(summaries: Sequence[FrameSummary]) -> Arrays:
    """Some frames in a row as plain arrays, without their thumbnails."""
    thumbnails, motions = [frame.thumbnail for frame in summaries], [frame.motion for frame in summaries]
    view = np.where(dissolves(thumbnails, motions), _TRANSITION, [VIEWS.index(frame.view.name) for frame in summaries])
    is_cut = np.array([motion is None for motion in motions])
    edges = np.unique([0, *np.flatnonzero(is_cut), *runs_of(view == _TRANSITION).ravel(), len(summaries)])
    return {
        "picture_s": np.array([frame.picture_s for frame in summaries]),
        "motion": np.array([motion or STILL for motion in motions]),
        "is_cut": is_cut,
        "view": view,
        "grass_top": np.array([frame.view.grass_top for frame in summaries]),
        "signature": np.array([frame.signature for frame in summaries]),
        "overlay": np.array([overlay(thumbnails[start:stop]) for start, stop in pairwise(edges)]),
        "overlay_frames": np.diff(edges),
    }


def joined(pieces: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def frames_table(key: str, found: Arrays, decoder: Decoder, *, wide_only: bool) -> pa.Table:
    """`frames`, from a whole video's `summary_arrays` and the decoder that has read it to its end."""
    is_cut, view, (scale, shift) = found["is_cut"], found["view"], found["motion"].T
    frame, to_display = np.arange(len(view)), np.divide(decoder.size, working_size(*decoder.size))
    for start, stop in runs_of((view != _WIDE) & (view != _TRANSITION)):  # someone passing the lens is no new view
        if not wide_only or (stop - start <= _FLICKER_FRAMES and start and not is_cut[start : stop + 1].any()):
            view[start:stop] = _WIDE
    starts_camera_shot = is_cut | np.r_[False, np.diff(view == _WIDE)]
    camera_shot = np.cumsum(starts_camera_shot)
    overlay_of = np.repeat(np.arange(len(found["overlay"])), found["overlay_frames"])
    replay = find_replays(view == _WIDE, camera_shot, found["signature"], found["overlay"], overlay_of)
    scale, shift = np.where(starts_camera_shot, 1, scale), np.where(starts_camera_shot, 0, shift)
    return FRAMES.build(
        video=key,
        frame=frame,
        time_s=frame / FPS,
        picture_s=found["picture_s"],
        until_s=np.append(frame[1:] / FPS, max(decoder.duration_s, frame[-1] / FPS)),
        player_offset_s=decoder.player_offset_s,
        width_px=decoder.size[0],
        height_px=decoder.size[1],
        camera_shot=camera_shot,
        view=pa.array(VIEWS).take(view),
        is_replay=pa.array(replay == 1, mask=np.isnan(replay)),
        zoom=np.abs(scale),
        roll_rad=np.angle(scale),
        pan_x_px=shift.real * to_display[0],
        pan_y_px=shift.imag * to_display[1],
        grass_top=found["grass_top"],
    )


def display_scale(frames: pa.Table) -> NDArray[np.float64]:
    """(2,): the factors, across and down, from the pixels that analyses see to those of the picture as displayed."""
    size = frames["width_px"][0].as_py(), frames["height_px"][0].as_py()
    return np.asarray(np.divide(size, working_size(*size)))
