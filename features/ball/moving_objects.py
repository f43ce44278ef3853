"""Moving object segmentation (section 2.1): a running mean and deviation, then connected components."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

_MEMORY_S = 2.0
_SLOWER_UNDER_OBJECTS = 0.2
_DEVIATIONS = 3.5
_LEAST_CHANGE = 10.0  # grey levels; a still, compressed picture has no deviation at all
_AREA_FLOOR = 0.15  # of the smallest ball's area, so that a mostly hidden ball still passes

Region = tuple[int, int, NDArray[np.uint8]]
"""Its left and top in the picture, and a mask of its moving pixels."""


class MovingObjects:
    """The model is kept at a fraction of the picture's size, at which the smallest ball is still 10 px wide."""

    def __init__(self, min_radius_px: int) -> None:
        self._shrink = max(min_radius_px // 5, 1)
        self._least_area = _AREA_FLOOR * math.pi * (min_radius_px / self._shrink) ** 2
        self._mean = self._variance = np.empty((0, 0), np.float32)
        self._seen, self._time_s = 0, 0.0

    def __call__(self, picture: NDArray[np.uint8], time_s: float) -> Iterator[Region]:
        size = picture.shape[1] // self._shrink, picture.shape[0] // self._shrink
        whole = picture[: size[1] * self._shrink, : size[0] * self._shrink]
        moving = self._update(np.asarray(cv2.cvtColor(cv2.resize(whole, size), cv2.COLOR_RGB2GRAY), np.float32), time_s)
        # Closing joins a ball that the net cuts into pieces.
        joined = cv2.morphologyEx(moving, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(joined)
        for index in np.flatnonzero(boxes[1:, cv2.CC_STAT_AREA] >= self._least_area) + 1:
            x, y, width, height = boxes[index, :4].tolist()
            left, top = max(x - 2, 0), max(y - 2, 0)
            own = (labels[top : y + height + 2, left : x + width + 2] == index).astype(np.uint8)
            grown = cv2.dilate(own, np.ones((3, 3), np.uint8))
            mask = cv2.resize(grown, None, fx=self._shrink, fy=self._shrink, interpolation=cv2.INTER_NEAREST)
            yield left * self._shrink, top * self._shrink, np.asarray(mask, np.uint8)

    def _update(self, grey: NDArray[np.float32], time_s: float) -> NDArray[np.uint8]:
        if grey.shape != self._mean.shape:
            self._mean, self._variance = grey.copy(), np.zeros_like(grey)
        self._seen += 1
        rate = float(np.clip((time_s - self._time_s) / _MEMORY_S, 0, 1))
        self._time_s = time_s
        squared = (grey - self._mean) ** 2
        moving = (squared > np.maximum(_DEVIATIONS**2 * self._variance, _LEAST_CHANGE**2)).view(np.uint8)
        # At the start a plain average is quicker to forget whoever stood in the first picture.
        cv2.accumulateWeighted(grey, self._mean, max(rate, 1 / self._seen), 1 - moving)
        cv2.accumulateWeighted(grey, self._mean, max(rate, 1 / self._seen) * _SLOWER_UNDER_OBJECTS, moving)
        cv2.accumulateWeighted(squared, self._variance, max(rate, 1 / self._seen), 1 - moving)
        return np.asarray(moving, np.uint8)
