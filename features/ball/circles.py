"""Circle detection (section 2.2): a Hough transform in which each edge point votes along its own direction."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

_EDGE_THRESHOLDS = (40, 100)
_MOST_RADII = 12
_CELL_PX = 2


class Circle(NamedTuple):
    x: float
    y: float
    radius: float
    strength: float
    """The edge points on it that face its centre, for each pixel of its circumference."""


def find_circles(
    picture: NDArray[np.uint8], radii_px: tuple[int, int], most: int, mask: NDArray[np.uint8] | None = None
) -> list[Circle]:
    """The highest peaks in an RGB picture, a radius apart, strongest first. Only edges under `mask` vote."""
    grey = cv2.GaussianBlur(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), (5, 5), 1.0)
    across, down = cv2.spatialGradient(grey)
    edges = cv2.Canny(across, down, *_EDGE_THRESHOLDS)
    found = cv2.findNonZero(edges if mask is None else edges * mask)
    if found is None:
        return []
    columns, rows = np.asarray(found, np.intp).reshape(-1, 2).T
    points = (columns + 1j * rows).astype(np.complex64)
    normals = (across[rows, columns] + 1j * down[rows, columns]).astype(np.complex64)
    normals /= np.abs(normals)
    radii = np.linspace(*radii_px, min(radii_px[1] - radii_px[0] + 1, _MOST_RADII), dtype=np.float32)
    # Votes go both ways, as a ball may be lighter or darker than what is behind it; a hidden centre may lie outside.
    margin = radii_px[1] + 1
    votes = (points + margin * (1 + 1j) + np.r_[radii, -radii][:, None] * normals).ravel() / _CELL_PX
    height, width = ((side + 2 * margin) // _CELL_PX + 1 for side in grey.shape)
    cells = votes.imag.astype(np.intp) * width + votes.real.astype(np.intp)
    counts = np.bincount(cells, minlength=height * width).reshape(height, width).astype(np.float32)
    accumulator = cv2.GaussianBlur(counts, (5, 5), 1.0)
    circles = []
    for _ in range(most):
        _, peak, _, (column, row) = cv2.minMaxLoc(accumulator)
        if peak <= 0:
            break
        cv2.circle(accumulator, (column, row), radii_px[0] // _CELL_PX + 1, (0,), -1)
        centre = complex(column + 0.5, row + 0.5) * _CELL_PX - margin * (1 + 1j)
        circles.append(_fit_radius(centre, points, normals, radii_px))
    return sorted(circles, key=lambda circle: -circle.strength)


def _fit_radius(
    centre: complex, points: NDArray[np.complex64], normals: NDArray[np.complex64], radii_px: tuple[int, int]
) -> Circle:
    offsets = points - np.complex64(centre)
    distances = np.abs(offsets)
    facing = np.abs((offsets * normals.conj()).real) > 0.95 * distances
    rings = np.bincount(np.rint(distances[facing]).astype(np.intp), minlength=radii_px[1] + 3)
    radii = np.arange(radii_px[0], radii_px[1] + 1)
    shares = np.convolve(rings, np.ones(3), "same")[radii] / (2 * math.pi * radii)
    return Circle(centre.real + 0.5, centre.imag + 0.5, float(radii[shares.argmax()]), float(shares.max()))
