"""What the video says about a kick at a given time: where, in which kit, and whether the ball arrived."""

from typing import Any

import numpy as np
import pyarrow as pa

from throughball.features.geometry.frame_tables import Players, camera_shots
from throughball.features.geometry.kit_table import stored_kits
from throughball.features.geometry.kits import Kits, as_points
from throughball.features.geometry.scene import NOWHERE, REACH_CENTRE, Floats
from throughball.features.passes import ball_at
from throughball.features.video.picture import FPS
from throughball.models.trajectory.bundled import bundled
from throughball.tables.table import numbers

_FIRST_KIT, _UNKNOWN_KIT, _SECOND_KIT = 1, 0, -1
"""A kick's side, on the scale of the players' sides."""
_SURE_KIT = 0.55
"""A kit less likely than this is left unknown."""
_REACH_BODIES = 2.0
_KIT_PREFERENCE_BODIES = 0.4
_LAST_FRAMES = 1.5
"""A pass that ends this close to its camera shot's end was cut off, and has no outcome."""


class KickContext:
    """Reads a video's stored tables. It looks only at the frames of the kicks that it is asked about."""

    def __init__(
        self, frames: pa.Table, detections: pa.Table, kits: pa.Table, ball_track: pa.Table, base_scores: pa.Table
    ) -> None:
        self._frames, self._ball_track = frames, ball_track
        self._camera_shots = camera_shots(frames)
        self._players, self._kits = Players.of(detections), stored_kits(kits)
        self._first_kit, self._completed = numbers(base_scores, "first_kit"), numbers(base_scores, "completed")

    def __call__(self, start_s: Floats, end_s: Floats) -> dict[str, Any]:
        """Return the columns of `passes` and `shots` that the video gives for these kicks. An end may be NaN."""
        last = len(self._frames) - 1
        starts, ends = (np.clip(np.nan_to_num(times_s) * FPS, 0, last) for times_s in (start_s, end_s))
        at_start = self._frames.select(["camera_shot", "is_replay"]).take(starts.astype(int))
        ball_from, ball_to = ball_at(self._ball_track, start_s), ball_at(self._ball_track, end_s)
        names, outcomes, passers, receivers = [], [], [], []
        for index, camera_shot in enumerate(at_start["camera_shot"].to_pylist()):
            rows, kits = self._camera_shots[camera_shot], self._kits.get(camera_shot)
            side, completed = self._side_and_outcome(starts[index], ends[index], rows) if kits else (_UNKNOWN_KIT, None)
            receiving_side = {True: side, False: -side, None: _UNKNOWN_KIT}[completed]
            names.append({_FIRST_KIT: kits.names[0], _SECOND_KIT: kits.names[1]}.get(side) if kits else None)
            outcomes.append(completed)
            passers.append(self._player_at(ball_from[index], starts[index], rows, kits, side))
            receivers.append(self._player_at(ball_to[index], ends[index], rows, kits, receiving_side))
        columns: dict[str, Any] = {"kit": names, "completed": outcomes, "is_replay": at_start["is_replay"].to_pylist()}
        for name, places in (("start", ball_from), ("end", ball_to), ("passer", passers), ("receiver", receivers)):
            columns |= {f"{name}_x_px": np.real(places), f"{name}_y_px": np.imag(places)}
        return columns

    def _side_and_outcome(self, start: float, end: float, camera_shot: slice) -> tuple[int, bool | None]:
        """Return whose kick it is and whether it reached a teammate, from the scores while the ball flies."""
        first = min(int(start) + 1, camera_shot.stop - 1)
        flight = slice(first, min(max(int(end), int(start) + 2), camera_shot.stop))
        is_first = self._first_kit[flight].mean()
        if np.isnan(is_first):
            return _UNKNOWN_KIT, None
        side = _FIRST_KIT if is_first >= _SURE_KIT else _SECOND_KIT if is_first <= 1 - _SURE_KIT else _UNKNOWN_KIT
        if not start < end < camera_shot.stop - _LAST_FRAMES:
            return side, None
        return side, bool(self._completed[flight].mean() >= bundled().least_completed)

    def _player_at(self, ball: complex, frame: float, camera_shot: slice, kits: Kits | None, side: int) -> complex:
        """Return the feet of the nearest player within reach of the ball, with a preference for the expected kit."""
        nearest = min(camera_shot.start + round(frame - camera_shot.start), camera_shot.stop - 1)
        players = self._players.within(slice(nearest, nearest + 1))
        if nearest < camera_shot.start or np.isnan(ball) or not len(players.feet):
            return NOWHERE
        bodies = np.abs(players.feet - REACH_CENTRE * players.heights - ball) / players.heights
        preference = _KIT_PREFERENCE_BODIES * side * kits.sides(as_points(players.colours)) if kits else 0
        best = np.argmin(bodies - preference)
        return complex(players.feet[best]) if bodies[best] < _REACH_BODIES else NOWHERE
