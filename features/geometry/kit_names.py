"""A kit's name: the word that a person would give its shirt."""

import cv2
import numpy as np

from throughball.features.geometry.scene import Floats

_HUES = {"red": 11, "orange": 42, "yellow": 75, "green": 170, "blue": 262, "purple": 322}
"""Where each name's hue ends, in degrees."""
_PALE_YELLOW_HUE = 92  # a small yellow shirt takes on the grass's green, but stays lighter than any green one

# Colours are CIELAB: lightness from 0 to 100, and a chroma that is written here as the complex number a + ib.
_GRASS_CHROMA = -22 + 35j
_GRASS_ANGLES = (95, 185)
_BLEED_PX, _BLEED_REMOVED, _MOST_BLEED = 6.0, 0.1, 0.3
_PUREST_SHARE = 0.25
_GLARING, _LIGHT, _DARK = 72, 62, 45
_GLARING_WHITE_CHROMA = 16  # a bright white shows the light's own colour
_WHITE_CHROMA, _BLACK_CHROMA, _GREY_CHROMA, _TINT_CHROMA, _ORANGE_CHROMA = 11, 10, 6, 20, 35
_STRIPED_SPREAD, _STRIPED_CHROMA = 12, 12


def kit_name(shirts: Floats, height_px: float) -> str:
    """Return a colour's name for one team's shirts, (n, 3), whose players are usually this tall in the video.

    Stripes are named for the colour that isn't white.
    """
    lightness, chromas = shirts[:, 0], shirts[:, 1] + 1j * shirts[:, 2]
    light, usual = float(np.median(lightness)), _without_grass(chromas, height_px)
    most_chroma = _GLARING_WHITE_CHROMA if light > _GLARING else _WHITE_CHROMA
    if light > _LIGHT and (abs(usual) < most_chroma or _is_grass_tint(usual)):
        return "white"
    # A sample is part shirt and part grass, so those furthest from the grass's colour are nearest to the shirt's.
    from_grass = np.abs(chromas - _GRASS_CHROMA)
    is_pure = from_grass >= np.quantile(from_grass, 1 - _PUREST_SHARE)
    chroma = _without_grass(chromas[is_pure], height_px)
    if lightness.std() > _STRIPED_SPREAD and abs(chroma) < _STRIPED_CHROMA:
        return "black"  # and white, since a sample falls now on one and now on the other
    if abs(chroma) < (_BLACK_CHROMA if light < _DARK else _GREY_CHROMA) or _is_grass_tint(chroma):
        return "black" if light < _DARK else "grey"
    # Yellow lies on the grass's own side, where the furthest samples are no guide.
    return _hue_name(light, usual if usual.imag > 2 * abs(usual.real) or light > _LIGHT else chroma)


def _without_grass(chromas: Floats, height_px: float) -> complex:
    """Return the median chroma, less the grass's. Video stores colour coarsely, so a small shirt has more of that."""
    bleed = np.clip(_BLEED_PX / height_px - _BLEED_REMOVED, 0, _MOST_BLEED)
    return complex((complex(np.median(chromas.real), np.median(chromas.imag)) - bleed * _GRASS_CHROMA) / (1 - bleed))


def _is_grass_tint(chroma: complex) -> bool:
    first, last = _GRASS_ANGLES
    return bool(first < np.angle(chroma, deg=True) % 360 < last and abs(chroma) < _TINT_CHROMA)


def _hue_name(lightness: float, chroma: complex) -> str:
    rgb = cv2.cvtColor(np.array([[[lightness, chroma.real, chroma.imag]]], np.float32), cv2.COLOR_Lab2RGB)
    hue = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)[0, 0, 0]
    name = next((name for name, end in _HUES.items() if hue < end), "red")
    if name == "orange" and (lightness < _DARK or abs(chroma) < _ORANGE_CHROMA):
        return "red" if hue < (_HUES["red"] + _HUES["orange"]) / 2 else "yellow"  # no team plays in brown
    return "yellow" if name == "green" and hue < _PALE_YELLOW_HUE and lightness > _LIGHT else name
