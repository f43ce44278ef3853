"""The playing surface in one picture, whatever its colour: the large, smooth area of one tint that lies lowest."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Mask = NDArray[Any]
"""A picture's pixels, as 255 where something holds and 0 elsewhere."""

_GREEN = np.array([24, 28, 18], np.uint8), np.array([88, 255, 255], np.uint8)  # OpenCV's HSV: straw to blue-green
_HUE_REACH = 16.0
_DARK = 20.0  # added to a brightness before it divides, since dark pixels are mostly noise
_MOST_ROUGHNESS = 0.2  # the range of brightness among neighbours, as a share of it; mown stripes have about half this
_SURE_GREEN_SHARE = 0.9  # of the smooth ground; with that much green, no other colour is tried
_LEAST_GROUND_SHARE = 0.15  # of the picture's lower half
_TINT_REACH, _VIVID_TINT_REACH = 0.03, 0.25  # the second is a share of how far the tint is from grey
_LIGHT_RANGE = (0.4, 1.8)  # times the surface's usual brightness: from its shade to its glare
_BLACK = 24


class Surface(NamedTuple):
    pixels: Mask
    """All that has the surface's colour, trees and shirts included."""
    smooth: Mask
    """All that has little texture, in any colour."""
    is_green: bool
    rgb: NDArray[np.float32]
    """Its usual colour."""


def find_surface(small: NDArray[np.uint8]) -> Surface:
    """Return the surface of an RGB picture at an eighth of the working size.

    Grass is told by hue alone, which holds through sun and shade. Where most of the smooth ground isn't green, as on
    pale turf, snow, sand or a hall's floor, the ground's own colour is the surface's too.
    """
    hsv = cv2.cvtColor(small, cv2.COLOR_RGB2HSV)
    green, smooth = _green(hsv), _smooth(cv2.extractChannel(hsv, 2))
    lower = np.s_[len(small) // 2 :: 2, ::2]
    ground = smooth[lower] > 0
    green_ground = ground & (green[lower] > 0)
    if ground.mean() < _LEAST_GROUND_SHARE or green_ground.sum() >= _SURE_GREEN_SHARE * ground.sum():
        return Surface(green, smooth, True, np.array(cv2.mean(small, cv2.min(green, smooth))[:3], np.float32))
    rgb = np.median(small[lower][ground], axis=0).astype(np.float32)
    if _is_plainly_green(rgb):  # the rest is a track, a stand or a graphic
        return Surface(green, smooth, True, rgb)
    return Surface(green | _coloured_like(small, rgb), smooth, False, rgb)


def tint(rgb: NDArray[Any]) -> NDArray[np.float32]:
    """Return (..., 3) colours as each channel's share of the three, which more or less light leaves alone."""
    lifted = rgb.astype(np.float32) + np.float32(_DARK)
    return np.asarray(lifted / (lifted @ np.ones((3, 1), np.float32)))


def _green(hsv: NDArray[Any]) -> Mask:
    """Return the pixels that are green, and near the commonest green in hue."""
    green: Mask = cv2.inRange(hsv, *_GREEN)
    hue = int(np.argmax(cv2.calcHist([hsv], [0], green, [180], [0, 180])))
    return cv2.min(green, cv2.inRange(hsv[..., 0], np.array([hue - _HUE_REACH]), np.array([hue + _HUE_REACH])))


def _smooth(brightness: NDArray[Any]) -> Mask:
    """Return the pixels whose neighbours are about as bright, once thin lines are gone. Black bars don't count."""
    plain = cv2.medianBlur(brightness, 3)
    spread = cv2.morphologyEx(plain, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    most = cv2.convertScaleAbs(plain, alpha=_MOST_ROUGHNESS, beta=_MOST_ROUGHNESS * _DARK)
    return np.asarray((spread <= most) & (plain > _BLACK), np.uint8) * np.uint8(255)


def _is_plainly_green(rgb: NDArray[np.float32]) -> bool:
    """Say whether a colour lies so far inside the greens that its lighter and darker patches do too."""
    hue, saturation, _ = cv2.cvtColor(rgb.astype(np.uint8).reshape(1, 1, 3), cv2.COLOR_RGB2HSV).ravel()
    (first_hue, least_saturation, _), (last_hue, _, _) = _GREEN
    return bool(first_hue + _HUE_REACH / 4 <= hue <= last_hue - _HUE_REACH / 4 and saturation >= 2 * least_saturation)


def _coloured_like(small: NDArray[np.uint8], rgb: NDArray[np.float32]) -> Mask:
    """Return the pixels that have this colour's tint, in light that a shadow or a glare could give it."""
    usual = tint(rgb).astype(float)
    reach = _TINT_REACH + _VIVID_TINT_REACH * np.ptp(usual)
    light = small.astype(np.float32) @ np.full(3, 1 / max(float(rgb.sum()), 1), np.float32)
    least, most = (np.array([limit]) for limit in _LIGHT_RANGE)
    return cv2.min(cv2.inRange(tint(small), usual - reach, usual + reach), cv2.inRange(light, least, most))
