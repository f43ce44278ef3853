"""An invented match: two teams that hold their shape around a drifting centre of play."""

import numpy as np

from throughball.simulation.improvise import Improviser
from throughball.simulation.play import Play, wander

TEAMS = np.repeat([0, 1], 11)
_SHAPE = np.array(
    [-44, -20 - 20j, -22 - 7j, -22 + 7j, -20 + 20j, -5 - 21j, -7 - 7j, -7 + 7j, -5 + 21j, 12 - 8j, 13 + 8j]
)
_STEP_S = 0.02


def invent_match(seconds: float, fps: float, seed: int) -> Play:
    rng = np.random.default_rng(seed)
    steps = round((seconds + 20) / _STEP_S)
    coarse = np.arange(0, steps + 10, 10)

    def drift(count: int, memory_s: float, size_m: complex) -> np.ndarray:
        noise = wander((len(coarse), count, 2), memory_s / _STEP_S / 10, rng) @ [size_m.real, 1j * size_m.imag]
        return np.column_stack([np.interp(np.arange(steps), coarse, path) for path in noise.T])

    focus = drift(1, 9, 9 + 8j)
    outfield = np.arange(22) % 11 > 0
    players = (
        np.r_[_SHAPE, -_SHAPE]
        + outfield * (focus.real + 0.3j * focus.imag)
        + drift(22, 2.5, 3 + 3j) * (0.3 + 0.7 * outfield)
    )

    def step(time_s: float) -> int:
        return min(round(time_s / _STEP_S), steps - 1)

    improviser = Improviser(lambda t: players[step(t)], lambda t: focus[step(t), 0], TEAMS, rng, shoots=False)
    times_s = np.arange(round(seconds * fps)) / fps
    return Play.from_touches(times_s, players[[step(t) for t in times_s]], TEAMS, improviser.play(0, seconds), rng)
