"""What a picture shows: how much grass, where it ends, and whether something large stands on it."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

EDGE_COLUMNS = 9
LEAST_GRASS = 0.2
VIEWS = ("wide", "close_up", "off_pitch", "transition")
_MOST_FOREGROUND = 0.006
_ENOUGH_FIGURES = 7
_GREEN = np.array([24, 28, 18], np.uint8), np.array([88, 255, 255], np.uint8)  # OpenCV's HSV: straw to blue-green
Mask = NDArray[Any]


class PitchView(NamedTuple):
    grass_share: float
    foreground_share: float
    """Of the picture: things on the grass that are far too large to be players in a wide view."""
    figures: int
    """Small upright things on the grass: players, in a wide view."""
    grass_top: NDArray[np.float32]
    """In each of `EDGE_COLUMNS` strips, where the grass begins, as a share of the height."""

    @property
    def name(self) -> str:
        if self.grass_share < LEAST_GRASS:
            return "off_pitch"
        return "close_up" if self.foreground_share > _MOST_FOREGROUND and self.figures < _ENOUGH_FIGURES else "wide"


def pitch_view(small: NDArray[np.uint8]) -> PitchView:
    """`small` is RGB, an eighth of the working size."""
    height, width, _ = small.shape
    hsv = cv2.cvtColor(small, cv2.COLOR_RGB2HSV)
    green: Mask = cv2.inRange(hsv, *_GREEN)
    hue = int(np.argmax(cv2.calcHist([hsv], [0], green, [180], [0, 180])))
    green &= cv2.inRange(hsv[..., 0], np.array([hue - 16.0]), np.array([hue + 16.0]))
    # A crowd has green specks, and a pitch has lines; the median removes both.
    grass: Mask = cv2.morphologyEx(cv2.medianBlur(green, 5), cv2.MORPH_OPEN, np.ones((5, 9), np.uint8))
    outlines = [
        c
        for c in cv2.findContours(grass, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if cv2.contourArea(c) > 0.04 * grass.size
    ]
    if not outlines:
        return PitchView(0.0, 0.0, 0, np.ones(EDGE_COLUMNS, np.float32))
    pitch: Mask = cv2.fillConvexPoly(np.zeros_like(grass), cv2.convexHull(np.concatenate(outlines)), (255,))
    # In a wide view a player is at most a sixth of the picture tall; graphics are wide, but not this tall.
    large: Mask = cv2.morphologyEx(
        cv2.subtract(pitch, grass),
        cv2.MORPH_OPEN,
        np.ones((height // 5 | 1, height // 16 | 1), np.uint8),
        borderValue=(0,),
    )
    clear: Mask = cv2.erode(cv2.subtract(pitch, large), np.ones((9, 9), np.uint8))
    _, _, across, down, _ = cv2.connectedComponentsWithStats(cv2.subtract(clear, green))[2][1:].T
    figures = int(((down >= np.maximum(across, 2)) & (down < height / 5)).sum())
    strips = pitch[:, ((np.arange(EDGE_COLUMNS) + 0.5) * width / EDGE_COLUMNS).astype(int)]
    top = np.where(strips.any(axis=0), strips.argmax(axis=0) / height, 1)
    return PitchView(
        cv2.countNonZero(cv2.min(pitch, grass)) / grass.size,
        cv2.countNonZero(large) / grass.size,
        figures,
        top.astype(np.float32),
    )
