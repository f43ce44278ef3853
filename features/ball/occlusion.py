"""Controlled occlusion of real patches. The level is the share of the ball's disc that is covered."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from throughball.features.ball.candidates import PATCH_PX, Patches

HIDING = ("post", "net", "limb")
KINDS = (*HIDING, "shadow", "squash")
LEVELS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7)
SQUASH_LEVELS = (0.1, 0.2, 0.3, 0.4)
"""The share of its width that the ball loses."""

Field = NDArray[Any]
_FINE = 3  # occluders are laid out on a finer grid, so that their edges are soft and thin cords possible
_AXIS = (np.arange(PATCH_PX * _FINE, dtype=np.float32) + 0.5) / (PATCH_PX * _FINE / 2) - 1
PLACES = _AXIS[None] + 1j * _AXIS[:, None]
"""The fine grid, in ball radii from the centre."""
_DISC = np.abs(PLACES) <= 1


def occlude(patch: NDArray[np.uint8], kind: str, level: float, pieces: Patches, rng: Generator) -> NDArray[np.uint8]:
    """A limb is cut from one of `pieces`: real pictures of other things."""
    if kind == "squash":
        return _squashed(patch, level, rng)
    depth, colour = _OCCLUDERS[kind](patch, pieces, rng)
    cover = coverage(depth, level)
    grain = rng.normal(0, 2, (PATCH_PX, PATCH_PX, 1))
    return np.clip(patch + cover * (colour + grain - patch), 0, 255).astype(np.uint8)


def coverage(depth: Field, level: float) -> Field:
    """(PATCH_PX, PATCH_PX, 1): covers the places of least `depth`, until that is `level` of the disc."""
    inside = depth[_DISC]
    limit = np.partition(inside, rank := round(level * (len(inside) - 1)))[rank]
    cover = cv2.resize((depth <= limit).astype(np.float32), (PATCH_PX, PATCH_PX), interpolation=cv2.INTER_AREA)
    return np.asarray(cover)[..., None]


def _turned(angle: float) -> Field:
    return np.asarray(PLACES * np.complex64(np.exp(1j * angle)))


def _white(patch: NDArray[np.uint8], rng: Generator) -> float:
    """White paint in the patch's own light."""
    return float(np.clip(np.percentile(patch, 97) * rng.uniform(0.95, 1.25), 150, 250))


def _post(patch: NDArray[np.uint8], pieces: Patches, rng: Generator) -> tuple[Field, Field]:
    """An upright, or one time in four the crossbar: white, round, and lit from one side."""
    across = _turned(rng.normal(0, 0.06) + np.pi / 2 * (rng.random() < 0.25)).real - rng.uniform(-1.1, 1.1)
    shading = 1 - 0.22 * np.clip(across[::_FINE, ::_FINE, None] + rng.uniform(-0.3, 0.3), -1, 1) ** 2
    return np.abs(across), _white(patch, rng) * shading


def _net(patch: NDArray[np.uint8], pieces: Patches, rng: Generator) -> tuple[Field, Field]:
    mesh = _turned(rng.uniform(0, np.pi)) / rng.uniform(0.45, 0.9) + complex(*rng.random(2))
    to_cord = np.minimum(np.abs(mesh.real % 1 - 0.5), np.abs(mesh.imag % 1 - 0.5))
    return to_cord, np.full(3, _white(patch, rng) * rng.uniform(0.8, 1))


def _limb(patch: NDArray[np.uint8], pieces: Patches, rng: Generator) -> tuple[Field, Field]:
    """It reaches in from outside and ends in a round tip."""
    from_tip = _turned(rng.uniform(0, 2 * np.pi)) - complex(rng.uniform(-0.9, 0.4), rng.uniform(-0.7, 0.7))
    top, left = rng.integers(PATCH_PX // 3, size=2)
    piece = pieces[rng.integers(len(pieces))][top:, left:][: 2 * PATCH_PX // 3, : 2 * PATCH_PX // 3]
    return np.abs(from_tip - np.maximum(from_tip.real, 0)), cv2.resize(piece, (PATCH_PX, PATCH_PX)).astype(float)


def _shadow(patch: NDArray[np.uint8], pieces: Patches, rng: Generator) -> tuple[Field, Field]:
    return _turned(rng.uniform(0, 2 * np.pi)).real, patch * rng.uniform(0.25, 0.5) * np.array([0.95, 1, 1.12])


def _squashed(patch: NDArray[np.uint8], level: float, rng: Generator) -> NDArray[np.uint8]:
    """Flattened against a wall: narrower one way, and a little wider the other."""
    angle, middle = rng.uniform(0, np.pi), np.full(2, (PATCH_PX - 1) / 2)
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn @ np.diag([1 - level, 1 + level / 3]) @ turn.T
    matrix = np.column_stack([linear, middle - linear @ middle])
    ground = np.median(patch[[0, 0, -1, -1], [0, -1, 0, -1]], axis=0).tolist()
    return np.asarray(cv2.warpAffine(patch, matrix, (PATCH_PX, PATCH_PX), borderValue=ground), np.uint8)


_OCCLUDERS: dict[str, Callable[[NDArray[np.uint8], Patches, Generator], tuple[Field, Field]]] = {
    "post": _post,
    "net": _net,
    "limb": _limb,
    "shadow": _shadow,
}
