"""Passes and shots as rows."""

from collections.abc import Callable, Iterable
from itertools import chain, count
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from throughball.features.geometry.camera import Places
from throughball.features.geometry.frame_tables import places
from throughball.features.geometry.scene import NOWHERE, Floats
from throughball.features.video.picture import FPS
from throughball.tables.pass_schemas import BASE_PASSES, BASE_SHOTS
from throughball.tables.table import numbers

Context = Callable[[Floats, Floats], dict[str, Any]]
"""From starts and ends in seconds to the columns that the video gives: places, kit, outcome and replay.

An end may be NaN. Each row's values must depend on its own times alone, or a correction would change its neighbours.
"""
_ID_STEP_S = 2


def proposal_ids(kind: str, starts_s: Iterable[float]) -> list[str]:
    """Ids for passes or shots in time order, without the video's key: `p6` starts from 6 to 8 s, as does `p6-2`.

    The step is coarse so that an estimate which moves a little, as between int8 and fp32, keeps its id.
    """
    taken: set[str] = set()
    return [unique_id(f"{kind[0]}{int(start_s // _ID_STEP_S) * _ID_STEP_S}", taken) for start_s in starts_s]


def unique_id(wanted: str, taken: set[str]) -> str:
    """`wanted`, with a number after it if it is taken. The result is added to `taken`."""
    free = next(name for name in chain([wanted], (f"{wanted}-{n}" for n in count(2))) if name not in taken)
    taken.add(free)
    return free


def ball_at(ball_track: pa.Table, times_s: Floats) -> Places:
    """The ball's place in the picture at each time. It is NaN where the ball is lost, or the time is NaN."""
    ball, camera_shots = places(ball_track), numbers(ball_track, "camera_shot")
    position = np.clip(np.nan_to_num(times_s) * FPS, 0, len(ball) - 1)
    before, after = np.floor(position).astype(int), np.ceil(position).astype(int)
    after = np.where((camera_shots[after] == camera_shots[before]) & np.isfinite(ball[after]), after, before)
    before = np.where(np.isfinite(ball[before]), before, after)
    between = ball[before] + (ball[after] - ball[before]) * (position % 1)
    return np.where(np.isnan(times_s), NOWHERE, between)


def detected_table(frames: pa.Table, found: Floats, model: str) -> pa.Table:
    """Rows as in `base_passes`, from any model's (n, 3) of start frame, end frame and confidence."""
    start_s, end_s = np.round(np.minimum(found[:, :2].T / FPS, numbers(frames, "until_s")[-1]), 3)
    key = frames["video"][0].as_py()
    ids = [f"{key}@{name}" for name in proposal_ids("pass", start_s)]
    return BASE_PASSES.build(pass_id=ids, video=key, start_s=start_s, end_s=end_s, confidence=found[:, 2], model=model)


def as_shots(detected: pa.Table) -> pa.Table:
    """`base_shots`, from shots that `detected_table` has laid out as passes."""
    names = proposal_ids("shot", numbers(detected, "start_s"))
    ids = [f"{key}@{name}" for key, name in zip(detected["video"].to_pylist(), names, strict=True)]
    return BASE_SHOTS.build(shot_id=ids, **{name: detected[name] for name in detected.column_names[1:]})


def counted(rows: pa.Table) -> pa.Table:
    """The passes or shots that totals and exports take: all but those known to be in replays or out of play."""
    return rows.filter(pc.and_not(rows["in_play"].fill_null(True), rows["is_replay"].fill_null(False)))
