"""The rate and sizes at which pictures are analysed."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

FPS = 5
WORKING_PIXELS = 1280 * 720
_PANORAMA_ROWS, _PANORAMA_MAX_COLUMNS = 720, 2560
_SIDE_STEP_PX = 16  # so that a picture halves evenly, four times over


def working_size(width: float, height: float) -> tuple[int, int]:
    """Return the width and height of this shape at the area of 720p, where a ball is about as large in every video.

    A panorama keeps 720 rows, up to 2560 columns, or its ball would shrink out of sight.
    """
    panorama_scale = min(_PANORAMA_ROWS / height, _PANORAMA_MAX_COLUMNS / width)
    scale = max(math.sqrt(WORKING_PIXELS / (width * height)), panorama_scale)
    return _in_whole_steps(width * scale, height * scale)


def _in_whole_steps(width: float, height: float) -> tuple[int, int]:
    """Return the nearest size whose sides a detector can take."""
    columns, rows = (_SIDE_STEP_PX * max(1, round(side / _SIDE_STEP_PX)) for side in (width, height))
    return columns, rows


def no_wider_than(picture: NDArray[np.uint8], columns: float) -> NDArray[np.uint8]:
    """Return the picture, made smaller if it is wider than this, at a size that a detector can take."""
    size = _in_whole_steps(columns, columns * len(picture) / picture.shape[1])
    return picture if size[0] >= picture.shape[1] else np.asarray(cv2.resize(picture, size), np.uint8)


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
