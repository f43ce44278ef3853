"""Passes and shots as rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from throughball.features.geometry.camera import Places
from throughball.features.geometry.frame_tables import places
from throughball.features.geometry.scene import Floats
from throughball.features.video.picture import FPS
from throughball.tables.pass_schemas import BASE_PASSES
from throughball.tables.table import numbers

Context = Callable[[Floats, Floats], dict[str, Any]]
"""From starts and ends in seconds to the columns that the video gives: places, kit, outcome and replay."""


def pass_ids(key: str, start_s: Floats) -> list[str]:
    return [f"{key}@{round(seconds * 1000)}" for seconds in start_s.tolist()]


def ball_at(ball_track: pa.Table, times_s: Floats) -> Places:
    """NaN where the ball is lost, or the time is."""
    ball, shots = places(ball_track), numbers(ball_track, "camera_shot")
    position = np.clip(np.nan_to_num(times_s) * FPS, 0, len(ball) - 1)
    before, after = np.floor(position).astype(int), np.ceil(position).astype(int)
    after = np.where((shots[after] == shots[before]) & np.isfinite(ball[after]), after, before)
    before = np.where(np.isfinite(ball[before]), before, after)
    return np.asarray(ball[before] + (ball[after] - ball[before]) * (position % 1) + 0 * times_s * (1 + 1j))


def detected_table(frames: pa.Table, found: Floats, model: str) -> pa.Table:
    """Rows as in `base_passes`, from any model's (n, 3) of start frame, end frame and confidence."""
    start_s, end_s = np.round(np.minimum(found[:, :2].T / FPS, numbers(frames, "until_s")[-1]), 3)
    key = frames["video"][0].as_py()
    return BASE_PASSES.build(
        pass_id=pass_ids(key, start_s), video=key, start_s=start_s, end_s=end_s, confidence=found[:, 2], model=model
    )


def counted(rows: pa.Table) -> pa.Table:
    """The passes or shots that totals and exports take: all but those known to be in replays or out of play."""
    return rows.filter(pc.and_not(rows["in_play"].fill_null(True), rows["is_replay"].fill_null(False)))
