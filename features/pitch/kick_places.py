"""Where on the pitch passes and shots start and end, and which way the kicker's team attacks."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.camera import Places
from throughball.features.geometry.frame_tables import places
from throughball.features.pitch.ball_flight import end_of_kick
from throughball.features.pitch.markings import Floats
from throughball.features.pitch.pitch_tables import homographies, on_ground, pitch_of
from throughball.features.video.picture import FPS
from throughball.tables.table import numbers

_RUN_OFF_M = 5.0
"""A kick that seems to start or end further outside the pitch than this was misread, and gets no place."""
_SHOOTING_RANGE_M = 30.0
_LONGEST_FLIGHT_S = 6.0


def with_places(kicks: pd.DataFrame, cameras: pa.Table, ball_track: pa.Table, directions: pa.Table) -> pd.DataFrame:
    """Rows of `result_rows`, with their starts and ends in metres and with `attacks_right`.

    A touch is placed at the player's feet, which are on the ground even when the ball is not. Where no player was
    found, a kick is taken to start from the ground, and its end comes from the ball's path.
    """
    to_ground, pitch, camera_shots = homographies(cameras), pitch_of(cameras), ball_track["camera_shot"].to_numpy()
    start_s, end_s = kicks.start_s.to_numpy(float), kicks.end_s.to_numpy(float)
    first, last = (_nearest_frames(times_s, len(cameras)) for times_s in (start_s, end_s))
    # Most shots end at no one's feet, and in the picture they fly past players who are far from them.
    passers, receivers = _pixels(kicks, "passer"), np.where(kicks.kind == "shot", np.nan, _pixels(kicks, "receiver"))
    starts = on_ground(to_ground[first], np.where(np.isnan(passers), _pixels(kicks, "start"), passers)[:, None])[:, 0]
    ends = on_ground(to_ground[last], receivers[:, None])[:, 0]

    # A kick that lasts until its camera shot's last frame has gone on unseen.
    has_end = (end_s > start_s) & (camera_shots[first] == np.append(camera_shots, -1)[last + 1])
    seen_ball = np.where(ball_track["state"].to_numpy() == "seen", places(ball_track), np.nan)
    shadows = on_ground(to_ground, seen_ball[:, None])[:, 0]
    lenses = np.column_stack([numbers(cameras, f"camera_{axis}_m") for axis in ("x", "y", "height")])
    for row in np.flatnonzero(has_end & np.isnan(receivers) & (end_s - start_s <= _LONGEST_FLIGHT_S)):
        frames = np.arange(int(start_s[row] * FPS) + 1, int(end_s[row] * FPS) + 1)
        frames = frames[np.isfinite(shadows[frames, 0])]
        times_s, duration_s = frames / FPS - start_s[row], end_s[row] - start_s[row]
        ends[row] = end_of_kick(starts[row], times_s, shadows[frames], lenses[frames], duration_s)

    starts[~pitch.contains(starts, _RUN_OFF_M)] = np.nan
    ends[~(pitch.contains(ends, _RUN_OFF_M) & has_end)] = np.nan
    (start_x, start_y), (end_x, end_y) = starts.round(2).T, ends.round(2).T
    # A shot is at the nearer goal, even if the kicker's kit was misread.
    is_near_goal = (kicks.kind == "shot") & (np.abs(start_x) > pitch.corner[0] - _SHOOTING_RANGE_M)
    attacks_right = _attacks_right(kicks, directions).mask(is_near_goal, start_x > 0)
    attacks_right[kicks.is_replay.eq(True)] = pd.NA  # a replay may be from the other side of the pitch
    return kicks.assign(start_x_m=start_x, start_y_m=start_y, end_x_m=end_x, end_y_m=end_y, attacks_right=attacks_right)


def _attacks_right(kicks: pd.DataFrame, directions: pa.Table) -> pd.Series:
    """The direction of each kicker's team at the time, or null."""
    result = pd.Series(pd.NA, kicks.index, "boolean")
    for row in directions.to_pylist():
        is_within = kicks.start_s.between(row["start_s"], row["end_s"], inclusive="left")
        result[is_within & (kicks.team_kit == row["kit"])] = row["attacks_right"]
    return result


def _nearest_frames(times_s: Floats, count: int) -> NDArray[np.intp]:
    return np.asarray(np.clip(np.rint(np.nan_to_num(times_s) * FPS), 0, count - 1), np.intp)


def _pixels(kicks: pd.DataFrame, name: str) -> Places:
    return np.asarray(kicks[f"{name}_x_px"].to_numpy(float) + 1j * kicks[f"{name}_y_px"].to_numpy(float))
