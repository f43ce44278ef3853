"""Play on a 105 × 68 m pitch, and the ball's path between touches. A place is complex metres from the centre spot."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from throughball.features.geometry.camera import Places
from throughball.features.geometry.scene import NOWHERE, Floats

HALF_LENGTH_M, HALF_WIDTH_M = 52.5, 34.0
GRAVITY = 9.8
TouchKind = Literal["pass", "shot", "dribble", "loose", "doubtful", "hidden"]


@dataclass(frozen=True)
class Touch:
    """A contact with the ball. `kind` and `lofted` describe the ball's way from here to the next one."""

    time_s: float
    place: complex
    kind: TouchKind
    lofted: bool = False
    height_m: float = 0.0
    player: int | None = None
    team: int | None = None


@dataclass(frozen=True)
class Play:
    times_s: Floats
    players: Places
    """(times, players)."""
    teams: NDArray[np.int_]
    ball: Places
    """NaN while the ball is out of sight."""
    ball_height_m: Floats
    touches: list[Touch]

    @classmethod
    def from_touches(
        cls, times_s: Floats, players: Places, teams: NDArray[np.int_], touches: list[Touch], rng: Generator
    ) -> "Play":
        ball, height = np.full(len(times_s), NOWHERE), np.zeros(len(times_s))
        for start, end in pairwise(touches):
            during = slice(*np.searchsorted(times_s, [start.time_s, end.time_s]))
            if start.kind != "hidden" and during.stop > during.start:
                ball[during], height[during] = _flight(start, end, times_s[during] - start.time_s, rng)
        return cls(times_s, players, teams, ball, height, touches)

    def spans(self, kind: TouchKind) -> Floats:
        """Return (n, 2): when each touch of this kind happens, and when the next touch does."""
        return np.array([(a.time_s, b.time_s) for a, b in pairwise(self.touches) if a.kind == kind]).reshape(-1, 2)


def is_lofted(distance_m: float, duration_s: float, rng: Generator) -> bool:
    return duration_s > 0.5 and rng.random() < float(np.interp(distance_m, [10, 22, 40], [0.08, 0.25, 0.85]))


def wander(shape: tuple[int, ...], memory: float, rng: Generator) -> Floats:
    """Return smooth noise of unit size along the first axis; it forgets itself in about `memory` steps."""
    reach = int(3 * memory) + 1
    kernel = np.exp(-((np.arange(-reach, reach + 1) / memory) ** 2))
    noise = rng.normal(size=(shape[0] + 2 * reach, *shape[1:]))
    return np.asarray(
        np.lib.stride_tricks.sliding_window_view(noise, len(kernel), 0) @ (kernel / np.linalg.norm(kernel))
    )


def _flight(start: Touch, end: Touch, elapsed_s: Floats, rng: Generator) -> tuple[Places, Floats]:
    """Return the ball's place and height at these times after the touch `start`."""
    duration = end.time_s - start.time_s
    share = elapsed_s / duration
    slowing = {"dribble": rng.uniform(0.2, 0.9), "loose": rng.uniform(0.3, 1.2)}.get(
        start.kind, rng.triangular(0.05, 0.3, 1)
    )
    along = np.expm1(-slowing * elapsed_s) / np.expm1(-slowing * duration)
    swerve = rng.normal(0, 0.1 if start.lofted or start.kind == "shot" else 0.03) * along * (1 - along)
    height = start.height_m + (end.height_m - start.height_m) * share
    if start.kind == "shot":
        height = height + GRAVITY / 2 * elapsed_s * (duration - elapsed_s) * max(rng.uniform(-0.5, 1.6), 0)
    elif start.lofted:
        # Up to three arcs, each shorter than the last; a driven ball stays lower than gravity alone would let it.
        arcs = rng.uniform(0.45, 0.65) ** np.arange(1 if end.height_m else rng.choice([1, 2, 3], p=[0.4, 0.35, 0.25]))
        bounces = np.r_[0, np.cumsum(arcs)] * duration / arcs.sum()
        arc = np.minimum(np.searchsorted(bounces, elapsed_s, "right"), len(arcs))
        rise = (elapsed_s - bounces[arc - 1]) * (bounces[arc] - elapsed_s)
        height = height + GRAVITY / 2 * rise * rng.uniform(0.65, 1.0)
        along = 0.5 * along + 0.5 * np.interp(elapsed_s, bounces, np.r_[0, np.cumsum(arcs**1.6)] / (arcs**1.6).sum())
    return start.place + (end.place - start.place) * (along + 1j * swerve), height
