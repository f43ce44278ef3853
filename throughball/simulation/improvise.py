"""Invented ball play among players whose runs are given: exact touches, dribbles, tackles and shots."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from throughball.features.geometry.camera import Places
from throughball.simulation.play import HALF_LENGTH_M, Touch, TouchKind, is_lofted


@dataclass
class Improviser:
    """`players_at` gives everyone's place at a time; the ball tends toward `focus_at`."""

    players_at: Callable[[float], Places]
    focus_at: Callable[[float], complex]
    teams: NDArray[np.int_]
    rng: Generator
    shoots: bool = True
    _touches: list[Touch] = field(default_factory=list)

    def play(self, start_s: float, end_s: float) -> list[Touch]:
        """Return the touches from `start_s` until past `end_s`, or until a shot at goal stops play."""
        time_s, height = start_s, 0.0
        focus = self.focus_at(start_s)
        # Shots are rare, so play near a goal mostly starts with the attackers.
        distances = np.abs(self.players_at(start_s) - focus)
        if self.shoots and abs(focus.real) > HALF_LENGTH_M - 30 and self.rng.random() < 0.85:
            distances[self.teams == self._defending(focus, start_s)] = np.inf
        carrier: int | None = int(distances.argmin())
        while carrier is not None and time_s < end_s:
            first_time = self.rng.random() < (0.6 if height else 0.27)
            if not first_time:
                time_s, height = self._dribble(carrier, time_s, height), 0.0
            place = self._at_feet(carrier, time_s)
            goal = complex(np.copysign(HALF_LENGTH_M, place.real))
            attacks = self.teams[carrier] != self._defending(place, time_s)
            if (
                self.shoots
                and attacks
                and self.rng.random() < np.interp(abs(goal - place), [1, 2, 18, 32], [0, 0.75, 0.5, 0])
            ):
                carrier, time_s, height = self._shoot(Touch(time_s, place, "shot", False, height, carrier), goal)
            else:
                carrier, time_s, height = self._release(
                    Touch(time_s, place, "pass", False, height, carrier), first_time
                )
        if carrier is not None:
            self._touches.append(Touch(time_s, self._at_feet(carrier, time_s), "hidden", player=carrier))
        return [t if t.player is None else replace(t, team=int(self.teams[t.player])) for t in self._touches]

    def _defending(self, place: complex, time_s: float) -> int:
        """Return the team of the last player toward the nearer goal, who is its keeper."""
        return int(self.teams[(self.players_at(time_s).real * np.sign(place.real)).argmax()])

    def _at_feet(self, player: int, time_s: float) -> complex:
        now = self.players_at(time_s)[player]
        heading = np.exp(1j * np.angle(self.players_at(time_s + 0.2)[player] - now))
        return complex(now + heading * self.rng.uniform(0.1, 0.7) + complex(*self.rng.normal(0, 0.25, 2)))

    def _dribble(self, carrier: int, time_s: float, height: float) -> float:
        """Add a carrier's touches, and return when the next one is due."""
        until = time_s + (self.rng.uniform(2.5, 8) if self.rng.random() < 0.28 else self.rng.lognormal(-0.1, 0.5))
        while time_s < until:
            self._touches.append(Touch(time_s, self._at_feet(carrier, time_s), "dribble", False, height, carrier))
            time_s += self.rng.uniform(1.0, 1.9) if self.rng.random() < 0.2 else self.rng.uniform(0.35, 1.0)
            height = 0.0
        return time_s

    def _release(self, touch: Touch, first_time: bool) -> tuple[int, float, float]:
        """Play a pass, or now and then a tackle. Return who has the ball next, when, and at what height."""
        rng, time_s, carrier = self.rng, touch.time_s, touch.player
        distances = np.abs(self.players_at(time_s + 1) - touch.place)
        mates = self.teams == self.teams[carrier]
        close = np.flatnonzero(~mates & (distances < 4))
        kind: TouchKind = "loose" if len(close) and rng.random() < 0.2 else "pass"
        if kind == "loose":
            receiver, duration = int(rng.choice(close)), rng.uniform(0.6, 1.3)
        else:
            reach_m = 3.5 if rng.random() < (0.6 if first_time else 0.25) else 8  # lay-offs and one-twos are short
            later = self.players_at(time_s + 2)
            weights = (
                distances**2.2 * np.exp(-distances / reach_m - np.abs(later - self.focus_at(time_s + 2)) / 14)
                * (1 + np.abs(later - self.players_at(time_s + 1)))
                * np.where(mates, 1, 0.15)
            )  # fmt: skip
            weights[carrier] = 0
            keeper = np.abs(self.players_at(time_s).real).argmax()
            weights[keeper] *= 0.6 if mates[keeper] else 4  # an overhit ball is the keeper's
            receiver = int(rng.choice(len(weights), p=weights / weights.sum()))
            speed = min(6 + 0.33 * distances[receiver], 18) * rng.lognormal(-0.03, 0.28)
            duration = max(distances[receiver] / speed, 0.35)
        lofted = kind == "pass" and is_lofted(distances[receiver], duration, rng)
        self._touches.append(replace(touch, kind=kind, lofted=lofted))
        if kind == "pass" and not mates[receiver] and rng.random() < 0.4:
            return self._rebound(
                Touch(time_s + duration, self._at_feet(receiver, time_s + duration), "loose", player=receiver), 4
            )
        return receiver, time_s + duration, rng.uniform(0.5, 2.1) if lofted and rng.random() < 0.45 else 0.0

    def _rebound(self, block: Touch, distance_m: float) -> tuple[int, float, float]:
        """Let the ball come off a body to someone about `distance_m` away. Return who, when, and at what height."""
        distances = np.abs(self.players_at(block.time_s + 1) - block.place)
        weights = np.exp(-np.abs(distances - distance_m) / 3)
        receiver = int(self.rng.choice(len(weights), p=weights / weights.sum()))
        self._touches.append(replace(block, lofted=self.rng.random() < 0.35))
        return receiver, block.time_s + 0.5 + distances[receiver] / self.rng.uniform(5, 11), 0.0

    def _shoot(self, shot: Touch, goal: complex) -> tuple[int | None, float, float]:
        """Play a shot that is blocked, saved, scored or missed. Return who has the ball next, if anyone, and when."""
        rng = self.rng
        speed = rng.uniform(9, 16) if shot.height_m > 1.4 else rng.uniform(12, 30)
        players = self.players_at(shot.time_s + 0.4)
        outcome = rng.choice(["blocked", "saved", "scored", "missed"], p=[0.2, 0.28, 0.34, 0.18])
        target = goal + 1j * rng.uniform(-3.4, 3.4) * (2.2 if outcome == "missed" else 1)
        way = (players - shot.place) / (target - shot.place)
        blockers = np.flatnonzero((way.real > 0.15) & (way.real < 0.8) & (np.abs(way.imag) < 0.15))
        if outcome == "blocked" and len(blockers):
            target = complex(players[rng.choice(blockers)])
        elif outcome in ("blocked", "saved"):
            target = complex(players[np.abs(players - goal).argmin()] + 1j * rng.normal(0, 0.8))
        time_s = shot.time_s + max(abs(target - shot.place) / speed, 0.15)
        height = rng.uniform(0, 2.2)
        self._touches.append(shot)
        if outcome in ("blocked", "saved") and rng.random() < 0.65:
            return self._rebound(Touch(time_s, target, "loose", False, height), 7)
        self._touches.append(Touch(time_s, target, "loose", False, height))
        beyond = {"scored": rng.uniform(1, 2), "missed": rng.uniform(4, 12)}.get(outcome, 0.2)
        rest = target + beyond * np.exp(1j * np.angle(target - shot.place))
        time_s += 0.1 + beyond / speed * 1.3
        self._touches.append(Touch(time_s, rest, "loose" if rng.random() < 0.5 else "hidden", False, height))
        self._touches.append(Touch(time_s + 4, rest + complex(*rng.normal(0, 1.5, 2)), "hidden"))
        return None, time_s, 0.0
