"""More training patches from a few: other poses, light and blur, and shapeless blots that hide part of each.

The blots are smooth noise. They have no straight edge or mesh, so no post, net or limb is ever trained on.
"""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from throughball.features.ball.candidates import PATCH_PX, Patches
from throughball.features.ball.occlusion import PLACES, coverage

_SIZE = (PATCH_PX, PATCH_PX)


def varied(patch: NDArray[np.uint8], others: Patches, rng: Generator) -> NDArray[np.uint8]:
    """Return a new view of a patch. Blots and backgrounds are cut from `others`, the training set's non-balls."""
    picture: NDArray[Any] = _posed(patch, rng, 0.06).astype(np.float32)
    if rng.random() < 0.3:  # in the air, anything may be behind the ball
        outside = coverage(-np.abs(PLACES), 0.01)
        picture += outside * (_posed(others[rng.integers(len(others))], rng, 0.2) - picture)
    if rng.random() < 0.25:
        picture = cv2.blur(picture, rng.integers(1, 6, 2).tolist())
    if rng.random() < 0.3:
        picture *= 1 - _blots(2, 4, rng.uniform(0.2, 0.8), rng) * np.float32(rng.uniform(0.3, 0.8))
    saturation = rng.uniform(0.4, 1.4)
    mix = (saturation * np.eye(3) + (1 - saturation) / 3) * np.exp(rng.normal(0, 0.25) + rng.normal(0, 0.12, (3, 1)))
    picture = cv2.transform(picture, mix)
    if rng.random() < 0.75:
        piece = cv2.transform(_posed(others[rng.integers(len(others))], rng, 0.3), mix * rng.uniform(0.8, 1.8))
        paints = piece, picture[0, 0].copy(), rng.triangular(0, 240, 270) * rng.uniform(0.85, 1, 3)
        paint = paints[rng.choice(3, p=[0.4, 0.1, 0.5])]
        picture += _blots(2, 3 if rng.random() < 0.4 else 16, rng.uniform(0.15, 0.76), rng) * (paint - picture)
    return np.asarray(np.clip(picture, 0, 255), np.uint8)


def decoy(ball: NDArray[np.uint8], others: Patches, rng: Generator) -> NDArray[np.uint8]:
    """Return a non-ball in a ball's colours. Fifty real ones rarely show that white and black is not enough."""
    inside = ball[8:-8, 8:-8].reshape(-1, 3)
    palette = inside[np.argsort(inside.sum(axis=1))].astype(np.float32)
    other = _posed(others[rng.integers(len(others))], rng, 0.2)
    match rng.integers(4):
        case 0:  # plain paint
            picture = palette[round(len(palette) * rng.uniform(0.6, 0.99))] * (
                1 + 0.08 * _noise(2, 5, rng)[::3, ::3, None]
            )
        case 1:  # the ball's light and dark in another pattern
            dark = np.maximum(*(_blots(3, 14, rng.uniform(0.03, 0.3), rng) for _ in range(2)))
            picture = cv2.blur(
                palette[-len(palette) // 6] + dark * (palette[len(palette) // 20] - palette[-len(palette) // 6]), (2, 2)
            )
        case _:  # a real non-ball, repainted from dark to light
            ranks = np.argsort(np.argsort(other.sum(axis=2), axis=None)) / other[..., 0].size
            picture = palette[(ranks ** rng.uniform(0.4, 1.6) * len(palette)).astype(int)].reshape(other.shape)
    ground = np.median(ball[[0, 0, -1, -1], [0, -1, 0, -1]], axis=0)
    edge = rng.uniform(0.2, 1.5) * _noise(2, 5, rng) - np.abs(PLACES - complex(*rng.normal(0, 0.4, 2))) * rng.uniform(
        0, 4
    )
    return np.asarray(np.clip(picture + coverage(edge, rng.uniform(0, 0.5)) * (ground - picture), 0, 255), np.uint8)


def _posed(patch: NDArray[np.uint8], rng: Generator, spread: float) -> NDArray[np.uint8]:
    angle, middle = rng.uniform(0, 2 * np.pi), np.full(2, (PATCH_PX - 1) / 2)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * [rng.choice([-1, 1]), 1]
    flattened = rng.uniform(0, 0.45) * (rng.random() < 0.25)
    linear = turn @ (np.diag([1 - flattened, 1 + flattened / 4]) + rng.normal(0, spread, (2, 2)))
    matrix = np.column_stack([linear, middle - linear @ middle + rng.normal(0, spread * 25, 2)])
    return np.asarray(cv2.warpAffine(patch, matrix, _SIZE, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def _blots(fewest: int, most: int, level: float, rng: Generator) -> NDArray[np.float32]:
    """Return a mask of round blots, or the winding bands between them."""
    noise = _noise(fewest, most, rng)
    return coverage(np.abs(noise) if rng.random() < 0.5 else noise, level)


def _noise(fewest: int, most: int, rng: Generator) -> NDArray[Any]:
    """Return smooth noise on the fine grid, with from `fewest` to `most` cells across."""
    cells = np.exp(rng.uniform(np.log(fewest), np.log(most + 1), 2)).astype(int)
    return cv2.resize(rng.normal(size=cells).astype(np.float32), PLACES.shape, interpolation=cv2.INTER_CUBIC)
