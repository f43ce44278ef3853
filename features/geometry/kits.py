"""Two teams from the colours of the players' shirts and shorts, with no settings."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.detections import Boxes
from throughball.features.geometry.kit_names import kit_name
from throughball.features.geometry.scene import Floats

# Sample points in a player's box, as shares of its size from the centre: the shirt's, then the shorts'.
_ACROSS = np.linspace(-0.24, 0.24, 5)
_POINTS = np.array(
    [(_ACROSS[None] + 1j * np.linspace(*rows, 5)[:, None]).ravel() for rows in ((-0.31, -0.09), (-0.02, 0.13))]
)
_AROUND = np.array([-0.9 - 0.2j, 0.9 - 0.2j, -0.9 + 0.2j, 0.9 + 0.2j, -1 + 0.45j, 1 + 0.45j, 0.7j])
_WEIGHTS = np.array([0.6, 1, 1, 0.3, 0.5, 0.5])  # Lab of each; light changes more than hue, and shorts are small
_KERNEL = 11.0  # how far one kit's points scatter
_COVERING_KERNEL, _NARROW_KERNEL = 1.3 * _KERNEL, 0.7 * _KERNEL
_SIDE_KERNEL_SHARE, _LEAST_SIDE_KERNEL = 0.33, 7  # the share is of the distance between the two kits
_LEAST_POINTS, _MEAN_SHIFT_STEPS = 12, 4
_POOR_COVER, _BETTER_COVER = 0.5, 1.25  # a camera shot gets its own kits if they cover it this many times better
_USUAL_GREEN = 135
_MOST_SAMPLES, _SEEDS = 1000, 32
_WEARS_IT = 0.3  # of a side
_LEAST_TEAM_RATIO = 0.2  # with fewer than this to one of the other kit, its wearers are the officials


def kit_colours(picture: NDArray[np.uint8], players: Boxes) -> NDArray[np.int32]:
    """Return (n, 2): each player's shirt and shorts as 0xRRGGBB, with the grass left out and the light evened out."""
    if not len(players):
        return np.empty((0, 2), np.int32)

    def at(points: NDArray[np.complex128]) -> Floats:
        x, y, width, height = players[:, :4].T.reshape(4, -1, *[1] * points.ndim)
        rows = np.clip(y + points.imag * height, 0, picture.shape[0] - 1).astype(int)
        return np.asarray(picture[rows, np.clip(x + points.real * width, 0, picture.shape[1] - 1).astype(int)], float)

    ground, pixels = np.median(at(_AROUND), axis=1), at(_POINTS)
    weights = np.clip(np.abs(pixels - ground[:, None, None]).sum(axis=3, keepdims=True) / 70, 0.05, 1) ** 3
    usual = np.median(ground[:, 1]) + 10
    light = np.clip(usual / (ground[:, 1] + 10), 0.6, 1.6) ** 0.6 * np.clip(_USUAL_GREEN / usual, 0.7, 2.5) ** 0.8
    # Video stores colour more coarsely than light, so some of the grass's tint is in every small shirt.
    tint = ground - ground.mean(axis=1, keepdims=True)
    colours = ((pixels * weights).sum(axis=2) / weights.sum(axis=2) - 0.2 * tint[:, None]) * light[:, None, None]
    return _packed(colours)


def as_points(colours: NDArray[np.int32]) -> Floats:
    """Return (n, 2) packed colours as (n, 6) points, which lie further apart the less alike the colours look."""
    rgb = ((colours[..., None] >> [16, 8, 0] & 255) / 255).astype(np.float32)
    return np.asarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2Lab).reshape(-1, 6) * _WEIGHTS if len(rgb) else np.empty((0, 6)))


def as_colours(points: Floats) -> NDArray[np.int32]:
    """Return (n, 6) points as (n, 2) packed colours."""
    rgb = cv2.cvtColor((points / _WEIGHTS).astype(np.float32).reshape(-1, 2, 3), cv2.COLOR_Lab2RGB)
    return _packed(np.rint(rgb * 255))


@dataclass(frozen=True)
class Kits:
    centres: Floats
    """(2, 6), the darker first."""
    names: tuple[str, str]
    """By shirt colour, so that they are the same in both halves."""

    @classmethod
    def fit(cls, points: Floats, height_px: float = math.inf) -> "Kits | None":
        """Return the two densest colours, if there are two. Referees, keepers and bystanders are too few to count.

        `height_px` is the players' usual height in the video. It only bears on the names.
        """
        points = points[:: len(points) // _MOST_SAMPLES + 1]
        if (centres := _two_densest(points, _KERNEL)) is None:  # two kits of one hue can merge into one peak
            centres = _two_densest(points, _NARROW_KERNEL)
        if centres is None or _apart(centres) < _KERNEL:
            return None
        fewer, more = sorted(_wearers(centres, points), key=len)
        if len(fewer) < _LEAST_TEAM_RATIO * len(more):  # two alike kits have been taken for one
            finer = _two_densest(more, _KERNEL / 2)
            if finer is not None and _apart(finer) >= _KERNEL:
                centres = finer
        first, second = (
            kit_name(np.vstack([centre, own])[:, :3] / _WEIGHTS[:3], height_px)
            for centre, own in zip(centres, _wearers(centres, points), strict=True)
        )
        return cls(centres, _told_apart(first, second))

    def sides(self, points: Floats) -> Floats:
        """Return whose kit each point is: from 1, surely the first, to -1, the second. 0 is neither."""
        return _sides(self.centres, points)

    def covers(self, points: Floats) -> float:
        """Return about which share of the points wear either kit."""
        return float(_closeness(self.centres, points, _COVERING_KERNEL).max(axis=0).mean())

    def in_camera_shot(self, points: Floats, height_px: float = math.inf) -> "Kits":
        """Return these kits, or a camera shot's own where the light has changed or it shows another match."""
        own = Kits.fit(points, height_px) if len(points) and self.covers(points) < _POOR_COVER else None
        if own is None or own.covers(points) < _BETTER_COVER * self.covers(points):
            return self
        centres = min(own.centres, own.centres[::-1], key=lambda order: float(np.linalg.norm(order - self.centres)))
        is_same = np.linalg.norm(centres - self.centres, axis=1).max() < _apart(self.centres) / 2
        return Kits(centres, self.names) if is_same else own


def _two_densest(points: Floats, kernel: float) -> Floats | None:
    """Return (2, 6), the darker first: the two modes that cover the most points. None if there is only one."""
    if len(points) < _LEAST_POINTS:
        return None
    seeds = points[np.linspace(0, len(points) - 1, _SEEDS).astype(int)]
    for _ in range(_MEAN_SHIFT_STEPS):
        near = _closeness(seeds, points, kernel)
        seeds = near @ points / near.sum(axis=1, keepdims=True)
    near = _closeness(seeds, points, kernel * _COVERING_KERNEL / _KERNEL)
    covered = np.maximum(near[:, None], near[None]).sum(axis=2)
    centres = seeds[list(np.unravel_index(covered.argmax(), covered.shape))]
    return centres[np.argsort(centres[:, 0])] if _apart(centres) >= kernel else None


def _apart(centres: Floats) -> float:
    return float(np.linalg.norm(centres[1] - centres[0]))


def _sides(centres: Floats, points: Floats) -> Floats:
    first, second = _closeness(centres, points, max(_SIDE_KERNEL_SHARE * _apart(centres), _LEAST_SIDE_KERNEL))
    return np.asarray(first - second)


def _wearers(centres: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Return the points that clearly wear the first kit, and those that wear the second."""
    sides = _sides(centres, points)
    return points[sides > _WEARS_IT], points[sides < -_WEARS_IT]


def _told_apart(darker: str, lighter: str) -> tuple[str, str]:
    """Return two different names. Grey is a white shirt in the shade, unless the other team is in white."""
    if lighter == "grey" and darker not in ("white", "grey"):
        return darker, "white"
    return (f"dark {darker}", f"light {lighter}") if darker == lighter else (darker, lighter)


def _packed(rgb: NDArray[Any]) -> NDArray[np.int32]:
    return np.asarray(np.clip(rgb, 0, 255).astype(np.int32) @ [1 << 16, 1 << 8, 1], np.int32)


def _closeness(centres: Floats, points: Floats, width: float) -> Floats:
    """Return (centres, points): 1 for the same colour, falling toward 0 as a Gaussian of this width."""
    return np.asarray(np.exp(-((centres[:, None] - points) ** 2).sum(axis=2) / (2 * width**2)) + 1e-12)
