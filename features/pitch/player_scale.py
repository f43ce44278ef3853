"""A check of the cameras that needs no marking: through a right camera, the players are as tall as people are.

A small-sided pitch can look just like a full-size one. Fitted as one, it has giants playing on it.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.pitch import pinhole
from throughball.features.pitch.markings import Floats, Pitch
from throughball.tables.table import numbers

PLAUSIBLE_HEIGHTS_M = (1.1, 2.4)
"""Of the median player's box: from children on a full-size pitch, to adults in boxes that are drawn loosely."""
_STEEPEST_SLOPE = 0.47  # 25°; from higher up, a player's box is more stride than height
_LEAST_PLAYERS = 20
_MOST_PLAYERS = 2000


def has_wrong_scale(
    cameras: Floats, camera_shots: NDArray[np.integer], detections: pa.Table, from_pixels: Floats, pitch: Pitch
) -> NDArray[np.bool_]:
    """For each frame, whether the players of its camera shot come out too tall or too short."""
    is_wrong, box_frames = np.zeros(len(cameras), bool), detections["frame"].to_numpy()
    for _, start, length in zip(*np.unique(camera_shots, return_index=True, return_counts=True), strict=True):
        first, stop = np.searchsorted(box_frames, [start, start + length])
        boxes = detections[first:stop]
        boxes = boxes.take(np.arange(0, len(boxes), len(boxes) // _MOST_PLAYERS + 1))
        heights_m = player_heights_m(cameras, boxes, from_pixels, pitch)
        if len(heights_m) >= _LEAST_PLAYERS:
            is_wrong[start : start + length] = (
                not PLAUSIBLE_HEIGHTS_M[0] < np.median(heights_m) < PLAUSIBLE_HEIGHTS_M[1]
            )
    return is_wrong


def player_heights_m(cameras: Floats, boxes: pa.Table, from_pixels: Floats, pitch: Pitch) -> Floats:
    """The height of each player among these rows of `detections` who stands on the pitch in a frame with a camera."""
    boxes = boxes.filter(boxes["kind"].to_numpy() == "player")
    own = cameras[boxes["frame"].to_numpy()]
    x, y, height = (numbers(boxes, column)[:, None] for column in ("x_px", "y_px", "height_px"))
    feet_and_head = np.stack(np.broadcast_arrays(x, y + height * [0.5, -0.5]), axis=-1)
    places = pinhole.transform(pinhole.to_ground(own) @ from_pixels, feet_and_head)
    # The head hides the ground further away than the feet, in the ratio of the heights of camera and head.
    to_feet, to_shadow = np.linalg.norm(places - own[:, None, :2], axis=-1).T
    heights_m = own[:, pinhole.HEIGHT] * (1 - to_feet / to_shadow)
    is_seen_upright = own[:, pinhole.HEIGHT] < _STEEPEST_SLOPE * to_feet
    return np.asarray(heights_m[pitch.contains(places[:, 0]) & np.isfinite(heights_m) & is_seen_upright])
