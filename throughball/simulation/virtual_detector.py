"""What an imperfect detector would report of a play. The real tracker then makes its own kind of mistakes on it."""

import numpy as np
from numpy.random import Generator

from throughball.features.geometry.camera import Places
from throughball.features.geometry.detections import BALL_CANDIDATES
from throughball.features.geometry.scene import NOWHERE, Floats, Scene
from throughball.features.video.pitch_view import EDGE_COLUMNS
from throughball.simulation.play import HALF_LENGTH_M, HALF_WIDTH_M, Play, wander
from throughball.simulation.virtual_camera import PICTURE, PLAYER_HEIGHT_M, VirtualCamera, in_picture

_UNSEEN = -99.0
_MIN_LOGIT = -4.6


def observe(play: Play, camera: VirtualCamera, rng: Generator) -> Scene:
    """Return the play as one camera shot's detections, with a referee and bystanders added."""
    frames = len(play.times_s)
    referee = play.players[:, rng.choice(play.players.shape[1], 4)].mean(axis=1, keepdims=True)
    beside = rng.uniform(-50, 50, 3) + 1j * rng.choice([-1, 1], 3) * (HALF_WIDTH_M + 1.5)
    behind_goal = rng.choice([-1, 1], 2) * (HALF_LENGTH_M + rng.uniform(3, 9)) + 1j * rng.uniform(-35, 35, 2)
    bystanders = np.tile(np.r_[beside, behind_goal], (frames, 1))
    people = np.hstack([play.players, referee, bystanders])
    feet = camera.project(people)
    heights = np.abs(camera.project(people, PLAYER_HEIGHT_M) - feet) * rng.uniform(0.9, 1.3) + 2
    places, logits = (
        np.hstack(parts)
        for parts in zip(_ball(play, camera, feet, heights, rng), *_clutter(camera, feet, heights, rng), strict=True)
    )
    logits = np.where(in_picture(places), logits, _UNSEEN)
    best = np.arange(frames)[:, None], np.argsort(-logits, axis=1)[:, :BALL_CANDIDATES]
    reported = logits[best] > _MIN_LOGIT

    behind = (feet[:, None] - feet[:, :, None]) * (1 / heights[:, :, None])
    covered = ((np.abs(behind.real) < 0.2) & (behind.imag > 0) & (behind.imag < 0.45)).any(axis=2)
    missed = (wander(feet.shape, 1.5, rng) > rng.uniform(1.3, 2.6)) | (covered & (rng.random(feet.shape) < 0.7))
    found = in_picture(feet - 0.5j * heights) & ~missed
    return Scene(
        PICTURE,
        camera.estimated_path(rng.uniform(0.2, 2.5), rng),
        np.where(reported, places[best], NOWHERE),
        np.where(reported, 1 / (1 + np.exp(-logits[best])), np.nan),
        np.where(found, feet + heights * (_scatter(feet.shape, rng) * rng.uniform(0.03, 0.1) + 0.04j), NOWHERE),
        np.where(found, heights * rng.lognormal(0, 0.07, feet.shape), np.nan),
        _sides(play, feet.shape, np.asarray(covered), rng),
        _grass_top(camera, rng),
    )


def _sides(play: Play, shape: tuple[int, ...], covered: np.ndarray, rng: Generator) -> Floats:
    """Return whose kit each person seems to wear.

    Keepers and officials mostly wear neither. Colours mix in a duel, and some days they say nothing.
    """
    true = np.r_[1.0 - 2 * play.teams, np.zeros(shape[1] - len(play.teams))]
    true[[play.players[0].real.argmin(), play.players[0].real.argmax()]] = 0
    true = np.where((true == 0) & (rng.random(shape[1]) < 0.3), rng.uniform(-0.8, 0.8, shape[1]), true)
    spread = rng.uniform(0.5, 1.9)
    sure = np.exp(-((spread * (0.6 * wander(shape, 4, rng) + 0.8 * rng.normal(size=shape))) ** 2) / 2)
    sides = true * sure * rng.uniform(0.75, 0.95) + rng.normal(0, 0.03, shape)
    mixed = rng.random(shape) < np.where(covered, 0.45, rng.uniform(0, 0.06))
    sides = np.where(mixed, rng.uniform(-0.8, 0.8, shape), sides)
    return np.asarray(sides) if rng.random() > 0.04 else np.zeros(shape)


def _grass_top(camera: VirtualCamera, rng: Generator) -> Floats:
    rows = np.linspace(0, 1, 46)
    probes = (np.arange(EDGE_COLUMNS)[:, None] + 0.5) / EDGE_COLUMNS * PICTURE.real + 1j * rows * PICTURE.imag
    ground = camera.ground_at(probes.ravel().astype(complex)).reshape(-1, *probes.shape)
    # Some grounds have far more grass than pitch, or green boards.
    end_m, side_m = rng.uniform(2, 7, 2) * (rng.uniform(2, 5) if rng.random() < 0.1 else 1)
    is_grass = (np.abs(ground.real) < HALF_LENGTH_M + end_m) & (np.abs(ground.imag) < HALF_WIDTH_M + side_m)
    top = np.where(is_grass.any(axis=2), rows[is_grass.argmax(axis=2)], 1)
    return np.asarray(np.clip(top + wander(top.shape, 1.5, rng) * rng.uniform(0, 0.02), 0, 1))


def _scatter(shape: tuple[int, ...], rng: Generator) -> Places:
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def _ball(play: Play, camera: VirtualCamera, feet: Places, heights: Floats, rng: Generator) -> tuple[Places, Floats]:
    """Return the ball's place and logit in each frame.

    It scores less when fast or beside players, and is mostly lost behind one, or against the crowd or the net.
    """
    height_m = play.ball_height_m[:, None] + 0.11
    place = camera.project(play.ball[:, None], height_m)
    offset = (place - feet) * (1 / heights)
    beside = (np.abs(offset + 0.3j) < 0.6).any(axis=1, keepdims=True)
    behind = ((np.abs(offset.real) < 0.17) & (offset.imag < -0.03) & (offset.imag > -1)).any(axis=1, keepdims=True)
    backdrop = camera.place + (play.ball[:, None] - camera.place) * camera.height_m / np.maximum(
        camera.height_m - height_m, 1
    )
    in_crowd = (np.abs(backdrop.real) > HALF_LENGTH_M + 3) | (np.abs(backdrop.imag) > HALF_WIDTH_M + 3)
    chance = rng.random(place.shape)
    lost = (behind & (chance < 0.7)) | (beside & (chance < rng.uniform(0, 0.2))) | (in_crowd & (chance < 0.85))
    lost |= wander(place.shape, rng.uniform(0.7, 3), rng) > rng.uniform(1.0, 3.5)
    lost |= (np.abs(play.ball.real[:, None]) > HALF_LENGTH_M - 0.5) & (rng.random(place.shape) < rng.uniform(0.3, 1))
    speed_m_s = np.nan_to_num(np.abs(np.gradient(play.ball, play.times_s)))[:, None]
    logit = (
        rng.uniform(0, 5)
        - np.clip(speed_m_s - 12, 0, 12) * rng.uniform(0, 0.5)
        + 1.2 * wander(place.shape, 2, rng)
        + rng.normal(0, 1, place.shape)
        - rng.uniform(1, 3.5) * (beside | in_crowd)
    )
    return place + _scatter(place.shape, rng) * rng.uniform(0.4, 1.2), np.where(lost, _UNSEEN, logit)


def _clutter(camera: VirtualCamera, feet: Places, heights: Floats, rng: Generator) -> list[tuple[Places, Floats]]:
    """Return the places and logits of false balls: boots and heads, things that lie still, and specks."""
    frames, people = feet.shape
    on_body = np.where(rng.random(people) < 0.85, -0.05j, -0.9j) + _scatter(feet.shape, rng) * 0.08
    body_logits = rng.uniform(-9, -4.6) + rng.normal(0, 1.5, people) + rng.normal(0, 1.5, feet.shape)
    body_logits += wander(feet.shape, 2, rng)
    marks = np.tile(np.r_[0, 41.5, -41.5, camera.aim[frames // 2] + _scatter((2,), rng) * 14], (frames, 1))
    mark_logits = rng.normal(-2.8, 2.8, 5) + wander(marks.shape, 2, rng) + rng.normal(0, 0.7, marks.shape)
    drift = wander(marks.shape, 12, rng) * _scatter((5,), rng) * 0.5  # camera motion is never removed exactly
    specks = np.asarray(rng.random((frames, 3, 2)) @ [PICTURE.real, 1j * PICTURE.imag], complex)
    return [
        (feet + heights * on_body, body_logits),
        (camera.project(marks + drift) + _scatter(marks.shape, rng) * 0.6, mark_logits),
        (specks, rng.normal(rng.uniform(-6, -3.5), 1.5, specks.shape)),
    ]
