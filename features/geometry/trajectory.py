"""The trajectory models' inputs: how the ball moves, and where the players and the pitch's edge are around it.

Lengths are in player heights ("bodies") and the camera's motion is removed, so no stadium, zoom or resolution shows.
Each feature is scaled and shifted to lie near 0 ± 1, which is all that the bare factors below are for.

A model's file lists its features by name, so a name keeps its meaning for good: add features, and give a changed
one a new name. A name that ends in `_x` changes sign in a mirrored picture, and one that starts with `kit_` changes
sign when the two kits swap.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.ball_track import BallTrack, track_ball
from throughball.features.geometry.camera import Places
from throughball.features.geometry.scene import REACH_CENTRE, USUAL_PLAYER_SHARE, Floats, Scene, interpolate

Columns = dict[str, NDArray[Any]]
"""Features by name, each with a value for every frame."""

_NEAREST_PLAYERS, _NEAREST_ODD_PLAYERS = 3, 2
_FAR_BODIES = 15.0
_CLOSE_BODIES = 4.0
_AHEAD_BODIES = 0.3
_FASTEST_RUN_BODIES = 1.2
"""In one frame. A longer step is from one player to another."""
_ODD_KIT = 0.15
"""A player whose side is nearer 0 than this wears neither kit: a keeper or an official."""


def trajectory_features(scene: Scene, track: BallTrack, lateness: Floats | float = 0.0) -> Columns:
    """Return every feature of a camera shot. `lateness` is how many frames after its time each picture is shown."""
    ball = _Ball.of(scene, track, lateness)
    players = _Players.around(ball, scene)
    return {
        **_ball_motion(ball),
        **_ball_sighting(ball, scene, track),
        **_crowding(players),
        **_odd_players(players),
        **_team_sides(players),
        **_nearest_players(ball, players, scene),
        **_pitch_edge(ball, scene),
        **_stand_shape(scene),
    }


@cache
def feature_names() -> tuple[str, ...]:
    """Return the names of all the features that this release computes."""
    scene = Scene.empty()
    return tuple(trajectory_features(scene, track_ball(scene)))


def as_matrix(columns: Columns, names: Sequence[str]) -> NDArray[np.float32]:
    """Return the named features, (frames, names)."""
    return np.column_stack([columns[name] for name in names]).astype(np.float32)


def mirror_signs(names: Sequence[str]) -> NDArray[np.float32]:
    """Return what each feature is multiplied by when the picture is mirrored."""
    return np.array([-1 if name.endswith("_x") else 1 for name in names], np.float32)


def kit_swap_signs(names: Sequence[str]) -> NDArray[np.float32]:
    """Return what each feature is multiplied by when the two kits swap."""
    return np.array([-1 if name.startswith("kit_") else 1 for name in names], np.float32)


@dataclass(frozen=True)
class _Ball:
    """The ball in each frame; where it is lost, it is interpolated. Velocities are in bodies a frame."""

    place: Places
    body_px: Floats
    arriving: Places
    leaving: Places
    heading: Places
    """The way that it moves, with length 1."""
    pan: Places

    @classmethod
    def of(cls, scene: Scene, track: BallTrack, lateness: Floats | float) -> "_Ball":
        camera, known, frames = scene.camera, np.isfinite(track.places), np.arange(len(scene))
        centre = camera.steady(np.full(len(scene), scene.size / 2))
        steady = interpolate(camera.steady(track.places)) if known.any() else centre
        place = camera.in_picture(steady)
        body_px = scene.body_px(place)
        to_bodies = camera.scale / body_px
        # At 23.976 fps or a variable rate, pictures are unevenly spaced, which would look like touches.
        on_time = np.asarray(np.interp(frames, frames + lateness, steady), complex)
        arriving = _step(on_time, -1) * to_bodies * known * _shifted(known, -1)
        leaving = _step(on_time, 1) * to_bodies * known * _shifted(known, 1)
        heading = np.exp(1j * np.angle(arriving + leaving + 1e-6j))  # a still ball heads down, also in a mirror
        return cls(place, body_px, arriving, leaving, heading, _step(centre, 1) * to_bodies)


@dataclass(frozen=True)
class _Players:
    """The players as seen from the ball, (frames, slots), in bodies. Empty slots hold 0."""

    present: NDArray[np.bool_]
    offsets: Places
    along: Places
    """The offsets, turned so that the ball heads along x."""
    sides: Floats
    is_odd: NDArray[np.bool_]

    @classmethod
    def around(cls, ball: _Ball, scene: Scene) -> "_Players":
        offsets = (scene.feet - ball.place[:, None]) / ball.body_px[:, None]
        present = np.isfinite(offsets)
        offsets, sides = np.where(present, offsets, 0), np.where(present, scene.sides, 0)
        return cls(present, offsets, offsets / ball.heading[:, None], sides, present & (np.abs(sides) < _ODD_KIT))


def _ball_motion(ball: _Ball) -> Columns:
    return {
        **_vector("arriving", ball.arriving * 3),
        **_vector("leaving", ball.leaving * 3),
        **_vector("acceleration", (ball.leaving - ball.arriving) * 4),
        **_vector("pan", ball.pan * 3),
        "speed_gain": np.arcsinh(4 * (np.abs(ball.leaving) - np.abs(ball.arriving))),
        "speed": np.abs(ball.arriving + ball.leaving) / 3,
    }


def _ball_sighting(ball: _Ball, scene: Scene, track: BallTrack) -> Columns:
    """Say how surely the ball is seen, where on the screen, and how large the players are there."""
    scores, from_centre = np.clip(track.scores, 0.02, 0.98), ball.place - scene.size / 2
    to_player = scene.to_nearest_player(ball.place[:, None])[:, 0] / ball.body_px
    return {
        "ball_seen": track.seen,
        "ball_known": np.isfinite(track.places),
        "ball_log_odds": np.nan_to_num(np.log(scores / (1 - scores))) / 3,
        "on_screen_x": np.clip(2 * from_centre.real / scene.size.real, -1.5, 1.5),
        "on_screen_y": np.clip(2 * from_centre.imag / scene.size.imag, -1.5, 1.5),
        "body_size": np.log(ball.body_px / scene.size.imag / USUAL_PLAYER_SHARE),
        "to_nearest_body": np.arcsinh(np.minimum(to_player, _FAR_BODIES) * 3),
    }


def _crowding(players: _Players) -> Columns:
    """A shot at goal, unlike a pass, leaves nearly everyone behind, and flies toward someone in neither kit."""
    offsets, along, count = players.offsets, players.along, players.present.sum(axis=1)
    is_ahead = along.real > _AHEAD_BODIES

    def least_miss(among: NDArray[np.bool_]) -> NDArray[Any]:
        return np.asarray(np.arcsinh(np.where(among, np.abs(along.imag), _FAR_BODIES).min(axis=1)) / 2)

    leftmost, rightmost = np.arcsinh(-offsets.real.min(axis=1)) / 2, np.arcsinh(offsets.real.max(axis=1)) / 2
    return {
        "players_in_view": np.log1p(count) - 2,
        "players_ahead": np.log1p(is_ahead.sum(axis=1)) - 1,
        "players_close": np.log1p((players.present & (np.abs(offsets) < _CLOSE_BODIES)).sum(axis=1)) - 1,
        "furthest_ahead": np.arcsinh(along.real.max(axis=1)) / 2,
        "miss_of_odd_player": least_miss(is_ahead & players.is_odd),
        "miss_of_outfield_player": least_miss(is_ahead & ~players.is_odd),
        **_left_and_right("players_extent", leftmost, rightmost),
        **_vector("players_centre", offsets.sum(axis=1) / np.maximum(count, 1) / 2),
    }


def _odd_players(players: _Players) -> Columns:
    """Say where the nearest players in neither kit are."""
    nearest = np.argsort(np.where(players.is_odd, np.abs(players.offsets), np.inf), axis=1)
    columns: Columns = {}
    for number, slots in enumerate(nearest[:, :_NEAREST_ODD_PLAYERS].T, 1):
        columns[f"odd{number}_present"] = present = _pick(players.is_odd, slots)
        columns |= _vector(f"odd{number}", present * _pick(players.offsets, slots) / 2)
    return columns


def _team_sides(players: _Players) -> Columns:
    """Each team, and its last player, stands nearer its own goal. That tells the way of attack."""
    offsets, sides, in_kit = players.offsets, players.sides, players.present & ~players.is_odd
    centre = (in_kit * offsets).sum(axis=1) / np.maximum(in_kit.sum(axis=1), 1)
    spread = in_kit * (offsets - centre[:, None])
    lean = (sides * spread).sum(axis=1) / np.maximum(np.abs(spread).sum(axis=1), 1)
    lean = np.convolve(lean, np.ones(5) * 0.6)[2:-2]  # over a second

    def last_players(places: Floats) -> NDArray[Any]:
        return np.asarray((_pick(sides, places.argmax(axis=1)) - _pick(sides, places.argmin(axis=1))) / 2)

    return {
        "kit_at_ball": (sides * np.exp(-np.abs(offsets - REACH_CENTRE))).sum(axis=1),
        "kit_lean_x": lean.real,
        "kit_lean_y": lean.imag,
        "kit_last_players_x": last_players(spread.real),
        "kit_last_players_y": last_players(spread.imag),
    }


def _nearest_players(ball: _Ball, players: _Players, scene: Scene) -> Columns:
    """Say where the nearest players are, in which kit, and how they and a player far ahead of the ball run."""
    steady_feet, to_bodies = scene.camera.steady(scene.feet), scene.camera.scale / ball.body_px
    nearest = np.argsort(np.where(players.present, np.abs(players.offsets - REACH_CENTRE), np.inf), axis=1)
    columns: Columns = {}
    for number, slots in enumerate(nearest[:, :_NEAREST_PLAYERS].T, 1):
        name, present, side = f"nearest{number}", _pick(players.present, slots), _pick(players.sides, slots)
        columns |= {f"{name}_present": present, f"{name}_in_a_kit": np.abs(side), f"kit_of_{name}": side}
        columns |= _vector(name, np.where(present, _pick(players.offsets, slots), _FAR_BODIES * 1j) * 2)
        columns |= _vector(f"{name}_run", _player_velocity(steady_feet, slots, to_bodies) * 3)
    far_ahead = np.abs(players.along.real - _FAR_BODIES).argmin(axis=1)
    return columns | _vector("far_ahead_run", _player_velocity(steady_feet, far_ahead, to_bodies) * 3)


def _pitch_edge(ball: _Ball, scene: Scene) -> Columns:
    """Behind a goal the grass ends in a slanting line, close to the ball."""

    def below_edge(bodies_to_the_right: float) -> Floats:
        edge = scene.grass_top_px((ball.place.real + ball.body_px * bodies_to_the_right)[:, None])[:, 0]
        return np.asarray(np.arcsinh((ball.place.imag - edge) / ball.body_px / 2))

    steps = np.arange(1, _FAR_BODIES + 1)
    ray = ball.place[:, None] + (ball.heading * ball.body_px)[:, None] * steps
    to_edge = np.where(ray.imag < scene.grass_top_px(ray.real), steps, 2 * _FAR_BODIES).min(axis=1)
    return {
        "below_edge": below_edge(0),
        **_left_and_right("below_edge_near", below_edge(-4), below_edge(4)),
        **_left_and_right("below_edge_far", below_edge(-10), below_edge(10)),
        "edge_ahead": np.log(to_edge) - 2,
    }


def _stand_shape(scene: Scene) -> Columns:
    """Say how much of the picture lies above the grass, and how that changes toward its sides."""
    top = scene.grass_top
    left, middle, right = top.reshape(len(scene), 3, -1).mean(axis=2).T * 8
    return {
        "stand_share": top.mean(axis=1) * 4 - 1,
        **_left_and_right("stand_thirds", left - middle, right - middle),
        **_left_and_right("stand_corners", (top[:, 0] - top[:, 2]) * 10, (top[:, -1] - top[:, -3]) * 10),
    }


def _vector(name: str, values: Places) -> Columns:
    """Return x, y and length, with the length compressed so that a tracking jump can't swamp the rest."""
    length = np.arcsinh(np.abs(values))
    squeezed = length * np.exp(1j * np.angle(values))
    return {f"{name}_x": squeezed.real, f"{name}_y": squeezed.imag, f"{name}_length": length}


def _left_and_right(name: str, left: Floats, right: Floats) -> Columns:
    """Return their mean, which a mirror leaves alone, and their difference, whose sign it changes."""
    return {name: (left + right) / 2, f"{name}_x": right - left}


def _pick(values: NDArray[Any], slots: NDArray[np.intp]) -> NDArray[Any]:
    """Return one slot's value for each frame."""
    return values[np.arange(len(values)), slots]


def _shifted(values: NDArray[Any], lag: int) -> NDArray[Any]:
    """Return the values `lag` frames later, holding the ends."""
    return values[np.clip(np.arange(len(values)) + lag, 0, len(values) - 1)]


def _step(path: Places, lag: int) -> Places:
    """Return the velocity per frame, toward the frame `lag` away."""
    return np.asarray((_shifted(path, lag) - path) / lag)


def _player_velocity(everyone: Places, slots: NDArray[np.intp], to_bodies: Places) -> Places:
    """Return bodies a frame, taking the nearest player in each neighbouring frame to be the same one."""
    player = _pick(everyone, slots)
    total, count = np.zeros(len(player), complex), np.zeros(len(player))
    for lag in (-1, 1):
        steps = np.nan_to_num((_shifted(everyone, lag) - player[:, None]) * to_bodies[:, None], nan=_FAR_BODIES)
        step = _pick(steps, np.abs(steps).argmin(axis=1))
        plausible = np.abs(step) < _FASTEST_RUN_BODIES
        total, count = total + step * plausible / lag, count + plausible
    return np.asarray(total / np.maximum(count, 1), complex)
