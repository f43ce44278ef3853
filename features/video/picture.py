"""The rate and sizes at which pictures are analysed."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

FPS = 5
WORKING_PIXELS = 1280 * 720


def working_size(width: float, height: float) -> tuple[int, int]:
    """The picture's shape at the area of 720p, so that a ball is about as large in every video.

    A panorama keeps 720 rows, up to 2560 columns, or its ball would shrink out of sight.
    """
    scale = max(math.sqrt(WORKING_PIXELS / (width * height)), min(720 / height, 2560 / width))
    return max(16, 16 * round(width * scale / 16)), max(16, 16 * round(height * scale / 16))


class Pyramid(NamedTuple):
    """A working picture made smaller, once for all its users. Halving keeps area averaging on OpenCV's fast path."""

    half: NDArray[np.uint8]
    grey: NDArray[np.uint8]
    """At a quarter of the size."""
    eighth: NDArray[np.uint8]

    @classmethod
    def of(cls, picture: NDArray[np.uint8]) -> "Pyramid":
        levels = [picture]
        for _ in range(3):
            levels.append(
                np.asarray(cv2.resize(levels[-1], None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
            )
        return cls(levels[1], np.asarray(cv2.cvtColor(levels[2], cv2.COLOR_RGB2GRAY), np.uint8), levels[3])
