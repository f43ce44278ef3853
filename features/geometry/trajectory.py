"""The trajectory model's input: how the ball moves, and where the players and the pitch's edge are around it.

Lengths are in player heights and the camera's motion is removed, so no stadium, zoom or resolution shows in it.
"""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.ball_track import BallTrack
from throughball.features.geometry.camera import Places
from throughball.features.geometry.scene import Floats, Scene, interpolate

NEAREST_PLAYERS = 3
FEATURES = 86
SIDEWAYS, KITS = slice(58, 80), slice(78, FEATURES)
"""The features that change sign when the picture is mirrored, and when the two kits swap."""
_FAR_BODIES = 15.0
_ODD_KIT = 0.15


@dataclass
class _Columns:
    plain: list[Any] = field(default_factory=list)
    sideways: list[Any] = field(default_factory=list)
    both: list[Any] = field(default_factory=list)
    kits: list[Any] = field(default_factory=list)

    def vectors(self, *vectors: Places) -> None:
        """x, y and length, with the length compressed so that a tracking jump can't swamp the rest."""
        for values in vectors:
            length = np.arcsinh(np.abs(values))
            squeezed = length * np.exp(1j * np.angle(values))
            self.plain += [squeezed.imag, length]
            self.sideways.append(squeezed.real)

    def left_and_right(self, left: Floats, right: Floats) -> None:
        self.plain.append((left + right) / 2)
        self.sideways.append(right - left)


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
    heading = np.exp(1j * np.angle(arriving + leaving + 1e-6j))
    odds = np.log(np.clip(track.scores, 0.02, 0.98) / (1 - np.clip(track.scores, 0.02, 0.98)))
    on_screen = ball - scene.size / 2

    columns = _Columns()
    columns.vectors(arriving * 3, leaving * 3, (leaving - arriving) * 4, _step(centre, 1) * to_bodies * 3)
    columns.sideways.append(np.clip(2 * on_screen.real / scene.size.real, -1.5, 1.5))
    columns.plain += [
        track.seen,
        known,
        np.nan_to_num(odds) / 3,
        np.arcsinh(4 * (np.abs(leaving) - np.abs(arriving))),
        np.abs(arriving + leaving) / 3,
        np.clip(2 * on_screen.imag / scene.size.imag, -1.5, 1.5),
        np.log(body / scene.size.imag / 0.07),
        np.arcsinh(np.minimum(scene.to_nearest_player(ball[:, None])[:, 0] / body, _FAR_BODIES) * 3),
    ]
    _add_players(columns, scene, ball, body, heading)
    _add_pitch_edge(columns, scene, ball, body, heading)
    return np.column_stack(columns.plain + columns.sideways + columns.both + columns.kits).astype(np.float32)


def _add_players(columns: _Columns, scene: Scene, ball: Places, body: Floats, heading: Places) -> None:
    offsets = (scene.feet - ball[:, None]) / body[:, None]
    present = np.isfinite(offsets)
    offsets, sides = np.where(present, offsets, 0), np.where(present, scene.sides, 0)
    players, frames = present.sum(axis=1), np.arange(len(scene))
    along = offsets / heading[:, None]
    is_ahead, is_odd = along.real > 0.3, present & (np.abs(sides) < _ODD_KIT)
    # A shot, unlike a pass, leaves nearly everyone behind, and flies toward someone in a kit of his own.
    columns.plain += [
        np.log1p(players) - 2,
        np.log1p(is_ahead.sum(axis=1)) - 1,
        np.arcsinh(along.real.max(axis=1)) / 2,
        np.log1p((present & (np.abs(offsets) < 4)).sum(axis=1)) - 1,
        np.arcsinh(np.where(is_ahead & is_odd, np.abs(along.imag), _FAR_BODIES).min(axis=1)) / 2,
        np.arcsinh(np.where(is_ahead & ~is_odd, np.abs(along.imag), _FAR_BODIES).min(axis=1)) / 2,
    ]
    columns.left_and_right(np.arcsinh(-offsets.real.min(axis=1)) / 2, np.arcsinh(offsets.real.max(axis=1)) / 2)
    columns.vectors(offsets.sum(axis=1) / np.maximum(players, 1) / 2)
    for slot in np.argsort(np.where(is_odd, np.abs(offsets), np.inf), axis=1)[:, :2].T:
        columns.plain.append(is_odd[frames, slot])
        columns.vectors(is_odd[frames, slot] * offsets[frames, slot] / 2)
    columns.kits.append((sides * np.exp(-np.abs(offsets - 0.2j))).sum(axis=1))
    # Each team, and its last player, stands nearer its own goal. That tells the way of attack, and whose a keeper is.
    in_kit = present & ~is_odd
    spread = in_kit * (offsets - ((in_kit * offsets).sum(axis=1) / np.maximum(in_kit.sum(axis=1), 1))[:, None])
    lean = np.convolve((sides * spread).sum(axis=1) / np.maximum(np.abs(spread).sum(axis=1), 1), np.ones(5) * 0.6)[2:-2]
    for own, way, toward in ((columns.both, 1, lean.real), (columns.kits, 1j, lean.imag)):
        along_way = (spread / way).real
        own += [toward, (sides[frames, along_way.argmax(axis=1)] - sides[frames, along_way.argmin(axis=1)]) / 2]

    steady_feet, to_bodies = scene.camera.steady(scene.feet), scene.camera.scale / body
    # A player's reach is centred a little above the feet.
    for slot in np.argsort(np.where(present, np.abs(offsets - 0.2j), np.inf), axis=1)[:, :NEAREST_PLAYERS].T:
        there, run = present[frames, slot], _player_velocity(steady_feet, steady_feet[frames, slot], to_bodies)
        columns.plain += [there, np.abs(sides[frames, slot])]
        columns.kits.append(sides[frames, slot])
        columns.vectors(np.where(there, offsets[frames, slot], _FAR_BODIES * 1j) * 2, run * 3)
    columns.vectors(
        _player_velocity(steady_feet, steady_feet[frames, np.abs(along.real - _FAR_BODIES).argmin(axis=1)], to_bodies)
        * 3
    )


def _add_pitch_edge(columns: _Columns, scene: Scene, ball: Places, body: Floats, heading: Places) -> None:
    """Behind a goal the grass ends in a slanting line, close to the ball."""
    probes = ball[:, None] + body[:, None] * np.array([0, -4, 4, -10, 10])
    here, *around = np.arcsinh((ball.imag[:, None] - scene.grass_top_px(probes.real)) / body[:, None] / 2).T
    columns.plain += [here, scene.grass_top.mean(axis=1) * 4 - 1]
    columns.left_and_right(around[0], around[1])
    columns.left_and_right(around[2], around[3])
    thirds = scene.grass_top.reshape(len(scene), 3, -1).mean(axis=2) * 8
    columns.left_and_right(thirds[:, 0] - thirds[:, 1], thirds[:, 2] - thirds[:, 1])
    columns.left_and_right(
        *((scene.grass_top[:, edge] - scene.grass_top[:, inner]) * 10 for edge, inner in ((0, 2), (-1, -3)))
    )
    steps = np.arange(1, _FAR_BODIES + 1)
    ray = ball[:, None] + (heading * body)[:, None] * steps
    columns.plain.append(
        np.log(np.where(ray.imag < scene.grass_top_px(ray.real), steps, 2 * _FAR_BODIES).min(axis=1)) - 2
    )


def _shifted(values: NDArray[Any], lag: int) -> NDArray[Any]:
    return values[np.clip(np.arange(len(values)) + lag, 0, len(values) - 1)]


def _step(path: Places, lag: int) -> Places:
    """Velocity per frame, toward the frame `lag` away."""
    return np.asarray((_shifted(path, lag) - path) / lag)


def _player_velocity(everyone: Places, player: Places, to_bodies: Places) -> Places:
    """In bodies a frame, taking the nearest player in each neighbouring frame to be the same one."""
    total, count = np.zeros(len(player), complex), np.zeros(len(player))
    for lag in (-1, 1):
        steps = np.nan_to_num((_shifted(everyone, lag) - player[:, None]) * to_bodies[:, None], nan=99)
        step = steps[np.arange(len(player)), np.abs(steps).argmin(axis=1)]
        plausible = np.abs(step) < 1.2
        total, count = total + step * plausible / lag, count + plausible
    return np.asarray(total / np.maximum(count, 1), complex)
