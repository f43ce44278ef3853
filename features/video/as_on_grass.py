"""A picture of play on any other surface, redrawn for a detector that has only seen a light ball on green grass."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.video.picture import Pyramid, no_wider_than
from throughball.features.video.pitch_view import EDGE_COLUMNS, PitchView

_GRASS_RGB = np.array([85.0, 125.0, 55.0])
_GROUND_REACH = 9  # pixels at an eighth of the size: over twice a player's width
_LIGHT_REACH = 0.4
_SILHOUETTE_SHARE = 0.6
_SILHOUETTE_SCALE = 0.7  # a dark ball and its shadow are one blot, larger than a ball
_WHITE_CONTRAST = 130
_GRASS_TO_WHITE = np.linspace(_GRASS_RGB, 255, _WHITE_CONTRAST)[np.minimum(np.arange(256), _WHITE_CONTRAST - 1)]


def as_on_grass(picture: NDArray[np.uint8], pyramid: Pyramid, view: PitchView) -> NDArray[np.uint8]:
    """Return an RGB picture with its surface made green; the picture itself if it is. It may come back smaller.

    Against snow or the sun, players and ball are silhouettes. Those are drawn in white.
    """
    if view.is_green:
        return picture
    small = cv2.cvtColor(pyramid.eighth, cv2.COLOR_RGB2GRAY)
    ground = cv2.medianBlur(small, _GROUND_REACH)
    if not _shows_silhouettes(small, ground, view):
        return np.asarray(cv2.add(picture, np.append(_GRASS_RGB - view.grass_rgb, 0)), np.uint8)
    grey = cv2.cvtColor(no_wider_than(picture, picture.shape[1] * _SILHOUETTE_SCALE), cv2.COLOR_RGB2GRAY)
    difference = cv2.absdiff(grey, cv2.resize(ground, grey.shape[::-1]))
    return np.asarray(cv2.applyColorMap(difference, _GRASS_TO_WHITE.astype(np.uint8)[:, None]), np.uint8)


def _shows_silhouettes(small: NDArray[Any], ground: NDArray[Any], view: PitchView) -> bool:
    """Say whether what stands out most from the surface is darker than it. `ground` is `small` without the players."""
    rows, columns = small.shape
    far_edge = np.interp(np.linspace(0, EDGE_COLUMNS - 1, columns), range(EDGE_COLUMNS), view.grass_top) * rows
    is_surface = np.abs(ground - view.grass_rgb.mean()) < _LIGHT_REACH * ground
    is_surface &= np.arange(rows)[:, None] > far_edge + _GROUND_REACH // 2
    contrast = (small.astype(np.float32) - ground)[is_surface]
    weights = np.square(np.square(contrast))  # so that a few players outweigh the surface's own texture
    return bool(weights[contrast < 0].sum() > _SILHOUETTE_SHARE * weights.sum())
