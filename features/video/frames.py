"""What is found in every sampled picture, whichever analyses run, and how that becomes `frames`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.camera import STILL, Motion
from throughball.features.video.camera_motion import dissolves
from throughball.features.video.decode import Decoder
from throughball.features.video.picture import FPS, Pyramid, working_size
from throughball.features.video.pitch_view import PitchView
from throughball.features.video.replays import find_replays
from throughball.features.video.score_bug import Screens, screen_details
from throughball.features.video.views import TRANSITION, VIEWS, WIDE, Sightings, palette, views_and_cuts
from throughball.features.video.wipes import signature
from throughball.tables.frame_schemas import FRAMES

Arrays = dict[str, NDArray[Any]]
"""Named arrays that join end to end, along their first axis."""
_KEPT_OF_A_VIEW = ("grass_top", "grass_rgb", "is_green", "figures", "may_show_play")


@dataclass(frozen=True)
class FrameSummary:
    """What is kept of a picture once its pixels are dropped."""

    picture_s: float
    thumbnail: NDArray[np.uint8]
    signature: NDArray[np.uint8]
    palette: NDArray[np.float16]
    motion: Motion | None
    """None where the camera can't be followed from the frame before."""
    view: PitchView

    @classmethod
    def of(cls, picture_s: float, pyramid: Pyramid, motion: Motion | None, view: PitchView) -> "FrameSummary":
        return cls(picture_s, pyramid.grey, signature(pyramid.eighth), palette(pyramid.eighth), motion, view)


def summary_arrays(summaries: Sequence[FrameSummary]) -> Arrays:
    """Return some frames in a row as plain arrays, without their thumbnails."""
    thumbnails, motions = [frame.thumbnail for frame in summaries], [frame.motion for frame in summaries]
    views = [frame.view for frame in summaries]
    view = np.where(dissolves(thumbnails, motions), TRANSITION, [VIEWS.index(own.name) for own in views])
    is_lost = np.array([motion is None for motion in motions])
    return {
        "picture_s": np.array([frame.picture_s for frame in summaries]),
        "motion": np.array([motion or STILL for motion in motions]),
        "is_lost": is_lost,
        "view": view,
        **{name: np.array([getattr(own, name) for own in views]) for name in _KEPT_OF_A_VIEW},
        "palette": np.array([frame.palette for frame in summaries]),
        "signature": np.array([frame.signature for frame in summaries]),
        **screen_details(thumbnails, is_lost | np.r_[False, np.diff(view == TRANSITION)]),
    }


def joined(pieces: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([piece[name] for piece in pieces]) for name in pieces[0]}


def frames_table(key: str, found: Arrays, decoder: Decoder, *, wide_only: bool) -> pa.Table:
    """Return `frames`, from a whole video's `summary_arrays` and the decoder that has read it to its end."""
    working = working_size(*decoder.size)
    sightings = Sightings(*(found[name] for name in Sightings._fields))
    view, starts_camera_shot = views_and_cuts(sightings, wide_only=wide_only)
    frame, camera_shot = np.arange(len(view)), np.cumsum(starts_camera_shot, dtype=np.intp)
    scale, shift = np.where(starts_camera_shot[:, None], STILL, found["motion"]).T
    pan = (shift + (scale - 1) * complex(*working) / 2).real / working[0]
    screens = Screens(found["screen_detail"], found["screen_frames"], pan)
    replay = find_replays(view == WIDE, camera_shot, screens, found["signature"], found["grass_rgb"])
    to_display = np.divide(decoder.size, working)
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
