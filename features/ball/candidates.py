"""Ball candidates in a fixed camera's pictures, and the patch around each."""

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.ball.circles import Circle, find_circles
from throughball.features.ball.moving_objects import MovingObjects

PATCH_PX = 42
MOST_CANDIDATES = 3
_LEAST_STRENGTH = 0.12
Patches = NDArray[np.uint8]
"""RGB, (n, PATCH_PX, PATCH_PX, 3)."""


class CandidateFinder:
    """Call it with each of a video's pictures in turn."""

    def __init__(self, radii_px: tuple[int, int]) -> None:
        self._radii_px = radii_px
        self._moving = MovingObjects(radii_px[0])

    def __call__(self, picture: NDArray[np.uint8], time_s: float) -> list[Circle]:
        """Strongest first."""
        found = []
        for left, top, mask in self._moving(picture, time_s):
            region = picture[top : top + mask.shape[0], left : left + mask.shape[1]]
            # A region much larger than a ball may be the keeper and the ball together.
            most = 1 if max(mask.shape) < 4 * self._radii_px[1] else 2
            circles = find_circles(region, self._radii_px, most, mask)
            found += [c._replace(x=c.x + left, y=c.y + top) for c in circles if c.strength >= _LEAST_STRENGTH]
        kept: list[Circle] = []
        for circle in sorted(found, key=lambda c: -c.strength):  # a post splits one ball into two regions
            if all(distance(circle, other) > circle.radius for other in kept):
                kept.append(circle)
        return kept[:MOST_CANDIDATES]


def distance(first: Circle, second: Circle) -> float:
    return abs(complex(first.x - second.x, first.y - second.y))


def cut_patches(picture: NDArray[np.uint8], circles: list[Circle]) -> Patches:
    """The square of side 2R+1 around each, resized, so that a ball of any size fills its patch."""
    squares = (cv2.getRectSubPix(picture, (round(2 * c.radius + 1),) * 2, (c.x - 0.5, c.y - 0.5)) for c in circles)
    return np.array([as_patch(np.asarray(s, np.uint8)) for s in squares], np.uint8).reshape(-1, PATCH_PX, PATCH_PX, 3)


def as_patch(picture: NDArray[np.uint8]) -> NDArray[np.uint8]:
    method = cv2.INTER_AREA if len(picture) > PATCH_PX else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(picture, (PATCH_PX, PATCH_PX), interpolation=method), np.uint8)
