"""What a picture shows: how much playing surface, where it ends, and what stands on it.

The surface is called grass here, whatever it is made of.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.video.surface import Mask, Surface, find_surface

EDGE_COLUMNS = 9
LEAST_GRASS = 0.2
_ENOUGH_FIGURES = 7  # with this many, something large in front doesn't make a close-up
_MOST_FOREGROUND = 0.006
_LEAST_PATCH_SHARE = 0.04  # of the picture
_SPECK = np.ones((5, 9), np.uint8)
_MOST_ROUGH_SHARE = 0.1  # of the outline; with more, trees or a crowd of the grass's colour are inside it


class PitchView(NamedTuple):
    grass_share: float
    foreground_share: float
    """Of the picture: things on the grass that are far too large to be players in a wide view."""
    figures: int
    """Small upright things on the grass: players, in a wide view."""
    grass_top: NDArray[np.float32]
    """In each of `EDGE_COLUMNS` strips, where the grass begins, as a share of the height."""
    grass_rgb: NDArray[np.float32]
    is_green: bool
    """If not, it may as well be a wall or a shirt, and only the whole video tells."""

    @property
    def name(self) -> str:
        """The view, as far as this picture alone tells it."""
        if self.grass_share < LEAST_GRASS:
            return "off_pitch"
        return "close_up" if self.foreground_share > _MOST_FOREGROUND and self.figures < _ENOUGH_FIGURES else "wide"

    @property
    def may_show_play(self) -> bool:
        """Whether a search for players and the ball is worth its time."""
        is_plausible = self.is_green or self.name == "wide" or self.figures >= _ENOUGH_FIGURES
        return self.grass_share >= LEAST_GRASS / 2 and is_plausible


def pitch_view(small: NDArray[np.uint8]) -> PitchView:
    """Return what an RGB picture at an eighth of the working size shows."""
    height, width, _ = small.shape
    surface = find_surface(small)
    # A crowd has green specks, and a pitch has lines; the median removes both.
    grass: Mask = cv2.morphologyEx(cv2.medianBlur(surface.pixels, 5), cv2.MORPH_OPEN, _SPECK)
    pitch = _pitch(grass, surface)
    # In a wide view a player is at most a sixth of the picture tall; graphics are wide, but not this tall.
    too_large = np.ones((height // 5 | 1, height // 16 | 1), np.uint8)
    large: Mask = cv2.morphologyEx(cv2.subtract(pitch, grass), cv2.MORPH_OPEN, too_large, borderValue=(0,))
    clear: Mask = cv2.erode(cv2.subtract(pitch, large), np.ones((9, 9), np.uint8))
    _, _, across, down, _ = cv2.connectedComponentsWithStats(cv2.subtract(clear, surface.pixels))[2][1:].T
    strips = pitch[:, ((np.arange(EDGE_COLUMNS) + 0.5) * width / EDGE_COLUMNS).astype(int)]
    return PitchView(
        grass_share=cv2.countNonZero(cv2.min(pitch, grass)) / grass.size,
        foreground_share=cv2.countNonZero(large) / grass.size,
        figures=int(((down >= np.maximum(across, 2)) & (down < height / 5)).sum()),
        grass_top=np.where(strips.any(axis=0), strips.argmax(axis=0) / height, 1).astype(np.float32),
        grass_rgb=surface.rgb,
        is_green=surface.is_green,
    )


def _pitch(grass: Mask, surface: Surface) -> Mask:
    """Return the convex outline of the grass, filled, without the trees, stands and sky that share its colour."""
    outline = _convex_outline(grass)
    even: Mask = cv2.morphologyEx(cv2.medianBlur(cv2.min(grass, surface.smooth), 5), cv2.MORPH_OPEN, _SPECK)
    # Texture also eats the pitch's rim, so that much is given back.
    even_outline = outline & cv2.dilate(_convex_outline(even), np.ones((5, 5), np.uint8))
    is_mostly_even = cv2.countNonZero(even_outline) >= (1 - _MOST_ROUGH_SHARE) * cv2.countNonZero(outline)
    return outline if is_mostly_even else even_outline


def _convex_outline(mask: Mask) -> Mask:
    """Return the filled convex hull of a mask's large patches. One that stays in the top third is the sky."""
    patches = [
        patch
        for patch in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        if cv2.contourArea(patch) > _LEAST_PATCH_SHARE * mask.size and patch[..., 1].max() > len(mask) / 3
    ]
    filled = np.zeros_like(mask)
    return cv2.fillConvexPoly(filled, cv2.convexHull(np.concatenate(patches)), (255,)) if patches else filled
