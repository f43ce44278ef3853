"""Training examples for the trajectory model: short stretches of play, each through a new camera and detector."""

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from throughball.features.geometry.ball_track import track_ball
from throughball.features.geometry.scene import Floats
from throughball.features.geometry.trajectory import as_matrix, feature_names, trajectory_features
from throughball.features.video.picture import FPS
from throughball.models.trajectory.scores import HEADS, moments
from throughball.simulation.metrica import MetricaGame
from throughball.simulation.play import HALF_LENGTH_M, Play
from throughball.simulation.virtual_camera import VirtualCamera
from throughball.simulation.virtual_detector import observe

Array = NDArray[np.float32]
WINDOW_FRAMES = 56
_AS_PLAYED_SHARE = 0.38
_NEAR_GOAL_SHARE = 0.38  # a match has only two dozen shots, so many of the episodes improvise near a goal
_NEAR_GOAL_M = 28


def episode(game: MetricaGame, period_s: tuple[float, float], rng: Generator) -> tuple[Array, Array]:
    """Return every feature, (frames, features), and the targets, for some play within `period_s`."""
    draw = rng.random()
    live = (game.times_s > period_s[0] + 10) & (game.times_s < period_s[1] - 15) & np.isfinite(game.ball)
    if draw > 1 - _NEAR_GOAL_SHARE:
        live &= np.abs(game.ball.real) > HALF_LENGTH_M - _NEAR_GOAL_M
    start_s = rng.choice(game.times_s[live]) - rng.uniform(0, 6)
    # Other teams play a little faster or slower, and sampled pictures aren't evenly spaced.
    frames = np.arange(WINDOW_FRAMES) + rng.normal(0, rng.choice([0, 0.05]), WINDOW_FRAMES)
    times_s = start_s + frames / FPS * rng.uniform(0.92, 1.15)
    play = game.as_played(times_s, rng) if draw < _AS_PLAYED_SHARE else game.improvised(times_s, rng)
    return view(play, rng), targets(play)


def view(play: Play, rng: Generator) -> Array:
    """Return the features of a play, as a new camera and detector see it."""
    scene = observe(play, VirtualCamera.random(play, rng), rng)
    return as_matrix(trajectory_features(scene, track_ball(scene)), feature_names())


def targets(play: Play) -> Array:
    """Return what each head should say in each frame, (frames, HEADS). NaN is unknown."""

    def in_frames(spans_s: Floats) -> Floats:
        times = np.r_[play.times_s[0] - 100, play.times_s, play.times_s[-1] + 100]
        return np.interp(spans_s, times, np.r_[-100 * FPS, np.arange(len(play.times_s)), len(times) + 100 * FPS])

    frames = np.arange(len(play.times_s))[:, None]
    passes, shots, doubtful = (in_frames(play.spans(kind)) for kind in ("pass", "shot", "doubtful"))
    heads = {
        "kick": moments(passes[:, 0], len(frames)),
        "in_pass": ((frames >= passes[:, 0]) & (frames < passes[:, 1])).any(axis=1),
        "arrival": moments(passes[:, 1], len(frames)),
        "shot": moments(shots[:, 0], len(frames)),
        "in_shot": ((frames >= shots[:, 0]) & (frames < shots[:, 1])).any(axis=1),
    }
    # The last touch before each frame. Whose it was, and whether a pass arrives, are asked only where they are known.
    last = np.searchsorted([touch.time_s for touch in play.touches], play.times_s, "right")
    teams = np.array([None, *(touch.team for touch in play.touches), None], float)
    heads["first_kit"] = 1 - teams[last]
    heads["completed"] = np.where(heads["in_pass"], 1 - np.abs(teams[last] - teams[last + 1]), np.nan)
    values = np.column_stack([heads[name] for name in HEADS]).astype(np.float32)
    values[((frames > doubtful[:, 0] - 1) & (frames < doubtful[:, 1] - 1)).any(axis=1)] = np.nan
    return values
