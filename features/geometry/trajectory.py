"""The trajectory model's input: how the ball moves, and where the players are around it.

Lengths are in player heights and the camera's motion is removed, so no stadium, zoom or resolution shows in it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from features.geometry.ball_track import BallTrack
from features.geometry.camera import Places
from features.geometry.scene import Floats, Scene, interpolate

NEAREST_PLAYERS = 3
FEATURES = 30 + 7 * NEAREST_PLAYERS
_FAR_BODIES = 15.0


def trajectory_features(scene: Scene, track: BallTrack, lateness: Floats | float = 0.0) -> NDArray[np.float32]:
    """(frames, FEATURES). `lateness` is how long after its frame's time each picture is shown, in frames."""
    camera, known = scene.camera, np.isfinite(track.places)
    centre = camera.steady(np.full(len(scene), scene.size / 2))
    steady = interpolate(camera.steady(track.places)) if known.any() else centre
    ball = camera.in_picture(steady)
    body = scene.body_px(ball)
    to_bodies = camera.scale / body
    # At 23.976 fps or a variable rate, pictures are unevenly spaced, which would look like touches.
    on_time = np.asarray(np.interp(np.arange(len(scene)), np.arange(len(scene)) + lateness, steady), complex)
    arriving, leaving = (_step(on_time, lag) * to_bodies for lag in (-1, 1))
    arriving, leaving = arriving * known * _shifted(known, -1), leaving * known * _shifted(known, 1)
    heading = np.exp(1j * np.angle(arriving + leaving))
    odds = np.log(np.clip(track.scores, 0.02, 0.98) / (1 - np.clip(track.scores, 0.02, 0.98)))
    on_screen = ball - scene.size / 2

    offsets = (scene.feet - ball[:, None]) / body[:, None]
    present = np.isfinite(offsets)
    offsets = np.where(present, offsets, 0)
    players = present.sum(axis=1)
    ahead = (offsets / heading[:, None]).real
    columns = [
        track.seen,
        known,
        np.nan_to_num(odds) / 3,
        *_vector(arriving * 3),
        *_vector(leaving * 3),
        *_vector((leaving - arriving) * 4),
        np.arcsinh(4 * (np.abs(leaving) - np.abs(arriving))),
        np.abs(arriving + leaving) / 3,
        *_vector(_step(centre, 1) * to_bodies * 3),
        np.clip(2 * on_screen.real / scene.size.real, -1.5, 1.5),
        np.clip(2 * on_screen.imag / scene.size.imag, -1.5, 1.5),
        np.log(body / scene.size.imag / 0.07),
        np.arcsinh(np.minimum(scene.to_nearest_player(ball[:, None])[:, 0] / body, _FAR_BODIES) * 3),
        # A shot, unlike a pass, leaves nearly everyone behind.
        np.log1p(players) - 2,
        np.log1p((ahead > 0.3).sum(axis=1)) - 1,
        np.arcsinh(ahead.max(axis=1)) / 2,
        np.log1p((present & (np.abs(offsets) < 4)).sum(axis=1)) - 1,
        np.arcsinh(offsets.real.max(axis=1)) / 2,
        np.arcsinh(offsets.real.min(axis=1)) / 2,
        *_vector(offsets.sum(axis=1) / np.maximum(players, 1) / 2),
    ]
    # A player's reach is centred a little above the feet.
    order = np.argsort(np.where(present, np.abs(offsets - 0.2j), np.inf), axis=1)[:, :NEAREST_PLAYERS]
    steady_feet = camera.steady(scene.feet)
    for slot in order.T:
        chosen = np.arange(len(scene)), slot
        there = present[chosen]
        run = _player_velocity(steady_feet, steady_feet[chosen], to_bodies)
        columns += [there, *_vector(np.where(there, offsets[chosen], _FAR_BODIES * 1j) * 2), *_vector(run * 3)]
    return np.column_stack(columns).astype(np.float32)


def _shifted(values: NDArray[Any], lag: int) -> NDArray[Any]:
    return values[np.clip(np.arange(len(values)) + lag, 0, len(values) - 1)]


def _step(path: Places, lag: int) -> Places:
    """Velocity per frame, toward the frame `lag` away."""
    return np.asarray((_shifted(path, lag) - path) / lag)


def _vector(values: Places) -> tuple[Floats, Floats, Floats]:
    """x, y and length, with the length compressed so that a tracking jump can't swamp the rest."""
    length = np.arcsinh(np.abs(values))
    squeezed = length * np.exp(1j * np.angle(values))
    return squeezed.real, squeezed.imag, length


def _player_velocity(everyone: Places, player: Places, to_bodies: Places) -> Places:
    """In bodies a frame, taking the nearest player in each neighbouring frame to be the same one."""
    total, count = np.zeros(len(player), complex), np.zeros(len(player))
    for lag in (-1, 1):
        steps = np.nan_to_num((_shifted(everyone, lag) - player[:, None]) * to_bodies[:, None], nan=99)
        step = steps[np.arange(len(player)), np.abs(steps).argmin(axis=1)]
        plausible = np.abs(step) < 1.2
        total, count = total + step * plausible / lag, count + plausible
    return np.asarray(total / np.maximum(count, 1), complex)
