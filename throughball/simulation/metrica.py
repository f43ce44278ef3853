"""Metrica Sports' sample game as play: its players' runs, with its real ball or an improvised one."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator

from throughball.features.geometry.camera import Places
from throughball.features.geometry.scene import Floats
from throughball.simulation.improvise import Improviser
from throughball.simulation.play import HALF_LENGTH_M, HALF_WIDTH_M, Play, Touch, TouchKind, is_lofted

_MARGIN_S = 12.0
_HEAD_M = 1.9
_STEP_S = 0.04


class MetricaGame:
    def __init__(self, folder: Path) -> None:
        tracking = pd.read_parquet(folder / "metrica_game1.tracking.parquet")
        wide = tracking.pivot(index="time_s", columns="object_id", values=["x_m", "y_m"])
        places = wide["x_m"] + 1j * wide["y_m"]
        self.times_s = places.index.to_numpy(float)
        self.ball = places.pop("ball").to_numpy(complex)
        self._players = places.to_numpy(complex)
        self._teams = np.asarray(places.columns.str.startswith("home"), int)
        events = pd.read_csv(folder / "metrica_game1.raw_events.csv").fillna({"Subtype": ""})
        events = events.rename(columns={"Start Time [s]": "start_s", "End Time [s]": "end_s"})
        for name, side in (("origin", "Start"), ("target", "End")):
            along, down = 2 * events[f"{side} X"] - 1, 2 * events[f"{side} Y"] - 1
            events[name] = along * HALF_LENGTH_M - 1j * down * HALF_WIDTH_M
        moves = events.Type.isin(["PASS", "SHOT", "BALL LOST", "BALL OUT"]) & (events.end_s > events.start_s)
        self._flights = events[moves].dropna(subset=["origin", "target"]).sort_values("start_s").to_dict("records")

    def as_played(self, times_s: Floats, rng: Generator) -> Play:
        """Return the recorded kicks, with ball physics between them: the data has no heights or dribble touches."""
        touches: list[Touch] = []
        free_s, resting = times_s[0] - _MARGIN_S, None
        for flight in self._flights:
            if flight["start_s"] < free_s - 0.05 or flight["start_s"] > times_s[-1] + _MARGIN_S:
                continue
            start_s = max(flight["start_s"], free_s)
            team = int(flight["Team"] == "Home")
            touches += [replace(t, team=team) for t in self._carried(free_s, start_s, resting, flight["origin"], rng)]
            distance = abs(flight["target"] - flight["origin"])
            head = "HEAD" in flight["Subtype"]
            if head and touches and touches[-1].kind in ("pass", "doubtful"):
                touches[-1] = replace(touches[-1], lofted=True)
            lofted = head or is_lofted(distance, flight["end_s"] - start_s, rng)
            kind = _kind(flight["Type"], flight["Subtype"], distance)
            origin = flight["origin"] + complex(*rng.normal(0, 0.25, 2))
            touches.append(Touch(start_s, origin, kind, lofted and kind != "shot", _HEAD_M if head else 0.0, team=team))
            free_s, resting = flight["end_s"], flight["target"]
        touches += self._carried(free_s, max(times_s[-1], free_s) + 3, resting, None, rng)
        present = self._on_pitch(times_s)
        return Play.from_touches(times_s, self._players_at(times_s, present), self._teams[present], touches, rng)

    def improvised(self, times_s: Floats, rng: Generator) -> Play:
        """Return the recorded runs, with invented touches that stay near the recorded ball."""
        present = self._on_pitch(times_s)
        grid = np.arange(times_s[0] - 4, times_s[-1] + 2 * _MARGIN_S, _STEP_S)
        players = self._players_at(grid, present)
        live = np.isfinite(self.ball)
        focus = np.interp(grid, self.times_s[live], self.ball[live])

        def index(time_s: float) -> int:
            return min(round((time_s - grid[0]) / _STEP_S), len(grid) - 1)

        improviser = Improviser(lambda t: players[index(t)], lambda t: focus[index(t)], self._teams[present], rng)
        touches = improviser.play(times_s[0] - rng.uniform(0, 3), times_s[-1])
        return Play.from_touches(times_s, self._players_at(times_s, present), self._teams[present], touches, rng)

    def _on_pitch(self, times_s: Floats) -> np.ndarray:
        first, last = np.searchsorted(self.times_s, [times_s[0] - _MARGIN_S, times_s[-1] + 3 * _MARGIN_S])
        return np.flatnonzero(np.isfinite(self._players[first : last + 1]).all(axis=0))

    def _players_at(self, times_s: Floats, present: np.ndarray) -> Places:
        position = np.interp(times_s, self.times_s, np.arange(len(self.times_s)))
        row = np.minimum(position.astype(int), len(self.times_s) - 2)
        before, after = self._players[row][:, present], self._players[row + 1][:, present]
        return np.asarray(before + (after - before) * (position - row)[:, None])

    def _carried(
        self, start_s: float, end_s: float, first: complex | None, following: complex | None, rng: Generator
    ) -> list[Touch]:
        """Return dribble touches along the tracked ball. While play is stopped, it is hidden or awaits the restart."""
        touches, time_s, waits_s = list[Touch](), start_s, rng.uniform(0.5, 5)
        while time_s < end_s - 0.2:
            place = complex(np.interp(time_s, self.times_s, self.ball)) if touches or first is None else first
            step_s = rng.uniform(0.35, 1.3)
            if np.isfinite(place):
                stops = np.isnan(np.interp(min(time_s + step_s, end_s - 0.01), self.times_s, self.ball))
                far = following is None or abs(following - place) > 3
                touches.append(
                    Touch(time_s, place + complex(*rng.normal(0, 0.25, 2)), "hidden" if stops and far else "dribble")
                )
            elif following is not None and end_s - time_s < waits_s:
                touches.append(Touch(time_s, following, "dribble"))
            time_s += step_s
        return touches


def _kind(event_type: str, subtype: str, distance_m: float) -> TouchKind:
    """Metrica files a failed pass as an intercepted ball. Its other long lost balls may or may not be passes."""
    if event_type == "SHOT":
        return "shot"
    if event_type == "PASS" or "INTERCEPTION" in subtype:
        return "pass" if distance_m > 2.5 else "doubtful"
    return "doubtful" if distance_m > 7 else "loose"
