"""The best path through a camera shot's ball candidates.

A path earns each candidate's log odds and pays for each change of velocity. Distances are in player
heights ("bodies") with the camera's motion removed, so one set of costs serves every camera.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.camera import Places
from throughball.features.geometry.scene import NOWHERE, Floats, Scene, interpolate

MAX_GAP_FRAMES = 14
_SIGHTING_BONUS = 3.5
_RESTART_COST = 9.0
_TOUCH_COST = 2.0
_UNTOUCHED_TURN_COST = 4.0
_REACH_BODIES = 1.2
_BODY_COST, _STAND_COST = 0.7, 1.0
_STILL_LAGS = (3, 5, 8, 14, 20)


@dataclass(frozen=True)
class BallTrack:
    """Per frame. `places` is NaN where the ball is lost; `scores` is NaN unless it was seen."""

    places: Places
    scores: Floats

    @property
    def seen(self) -> NDArray[np.bool_]:
        return np.isfinite(self.scores)


def track_ball(scene: Scene) -> BallTrack:
    steady = scene.camera.steady(scene.balls)
    body_px = scene.body_px(scene.balls)
    body = body_px / np.abs(scene.camera.scale)[:, None]
    to_player = scene.to_nearest_player(scene.balls) / body_px
    places, scores = np.full(len(scene), NOWHERE), np.full(len(scene), np.nan)
    for frames, slots in _best_runs(steady, body, to_player < _REACH_BODIES, _rewards(scene, steady, body, to_player)):
        places[frames], scores[frames] = steady[frames, slots], scene.ball_scores[frames, slots]
        span = slice(frames[0], frames[-1] + 1)
        places[span] = interpolate(places[span])
    return BallTrack(scene.camera.in_picture(places), scores)


def _rewards(scene: Scene, steady: Places, body: Floats, to_player: Floats) -> Floats:
    """Penalty spots and spare balls stand still on the pitch, and overlays on the screen: these earn little."""
    scores = np.clip(scene.ball_scores, 0.01, 0.99)
    rewards = np.log(scores / (1 - scores)) + _SIGHTING_BONUS
    # Boots, heads and stewards are only where players and the stand are.
    rewards -= _BODY_COST * (to_player < 0.25) + _STAND_COST * (scene.balls.imag < scene.grass_top_px(scene.balls.real))
    reachable = to_player < _REACH_BODIES
    on_pitch, on_screen = np.zeros((2, *rewards.shape))
    centre = scene.camera.steady(np.full(len(scene), scene.size / 2))
    for lag in _STILL_LAGS:
        pan = np.abs(centre[lag:] - centre[:-lag])[:, None, None]
        unit = body[lag:, :, None]
        same_on_pitch = np.abs(steady[lag:, :, None] - steady[:-lag, None]) < 0.12 * unit + 0.06 * pan
        same_on_screen = np.abs(scene.balls[lag:, :, None] - scene.balls[:-lag, None]) < scene.size.real / 600
        for count, same in ((on_pitch, same_on_pitch), (on_screen, same_on_screen & (pan > 0.13 * unit))):
            count[lag:] += same.any(axis=2)
            count[:-lag] += same.any(axis=1)
    rewards = np.where(
        on_pitch >= 2,
        np.minimum(rewards, np.where(reachable & (on_pitch < 5), 1.5, np.where(reachable, 0.2, -0.3))),
        rewards,
    )
    rewards = np.where(on_screen >= 2 + reachable, -1.0, rewards)
    return np.nan_to_num(rewards, nan=-np.inf)


def _best_runs(
    steady: Places, body: Floats, reachable: NDArray[np.bool_], rewards: Floats
) -> list[tuple[list[int], list[int]]]:
    """Viterbi over the candidates, each keeping the velocity of its best way in. A run is frames and slots."""
    frames, slots = rewards.shape
    steady, body = np.nan_to_num(steady), np.nan_to_num(body, nan=1.0)
    total = np.full((frames, slots), -np.inf)
    velocity = np.zeros((frames, slots), complex)
    came_from = np.full((frames, slots), -1)
    restarted = np.zeros((frames, slots), bool)
    best_total, best = _RESTART_COST / 2, -1  # the first run starts at half price
    each = np.arange(slots)
    for t in np.flatnonzero(np.isfinite(rewards).any(axis=1)).tolist():
        restarted[t], came_from[t], total[t] = True, best, best_total - _RESTART_COST
        if t:
            past = slice(max(t - MAX_GAP_FRAMES - 1, 0), t)
            gap = np.arange(t - past.start, 0, -1.0)[:, None, None]
            step = steady[t] - steady[past, :, None]
            unit = (body[t] + body[past, :, None]) / 2
            before = velocity[past, :, None]
            rolling = np.abs(step - 0.93 * before * gap) / ((0.22 * unit + 0.15 * np.abs(before)) * gap**1.25)
            turn = np.where(reachable[t] | reachable[past, :, None], _TOUCH_COST, _UNTOUCHED_TURN_COST)
            turn = np.where(restarted[past, :, None], 0.0, turn)  # a run's first sighting has no velocity to keep
            kicked = turn + (np.abs(step) / (1.9 * unit * gap**0.75)) ** 2 / 2
            ways = (total[past, :, None] - np.minimum(rolling**2 / 2, kicked) - 1.3 * np.log(gap)).reshape(-1, slots)
            way = ways.argmax(axis=0)
            linked = ways[way, each] > total[t]
            restarted[t] = ~linked
            total[t, linked], came_from[t, linked] = ways[way, each][linked], past.start * slots + way[linked]
            velocity[t, linked] = (step / gap).reshape(-1, slots)[way, each][linked]
        total[t] += rewards[t]
        if total[t].max() > best_total:
            best_total, best = total[t].max(), t * slots + int(total[t].argmax())
    runs: list[tuple[list[int], list[int]]] = []
    run: list[int] = []
    while best >= 0:
        run.append(best)
        if restarted.flat[best]:
            runs.append(([node // slots for node in run[::-1]], [node % slots for node in run[::-1]]))
            run = []
        best = int(came_from.flat[best])
    return runs
