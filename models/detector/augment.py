"""What other footage has and a few hundred frames lack: other balls, marks, overlays, light and compression.

Every function takes a float32 RGB picture, (height, width, 3), from 0 to 255.
"""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Picture = NDArray[Any]
_OVERSAMPLE = 3
_SPRITE_PX = 36
_BALL_COLOURS = np.array([[1.0, 1.0, 1.0]] * 7 + [[1.0, 0.95, 0.35], [0.95, 1.0, 0.55], [1.0, 0.6, 0.3]])
_BOOT_COLOURS = np.vstack([_BALL_COLOURS[5:], [[1.0, 0.45, 0.15], [0.9, 1.0, 0.15], [1.0, 0.5, 0.55], [0.6, 0.9, 1.0]]])


def cut_ball(picture: Picture, x: float, y: float, diameter: float) -> Picture | None:
    """Return a real ball as a sprite three diameters wide, or None unless it lies clear on plain grass."""
    side = max(round(3 * diameter), 6)
    patch: Picture = cv2.getRectSubPix(picture, (side, side), (x - 0.5, y - 0.5)).astype(np.float32)
    patch = cv2.resize(patch, (_SPRITE_PX, _SPRITE_PX), interpolation=cv2.INTER_CUBIC)
    radius = np.hypot(*np.mgrid[-3 : 3 : _SPRITE_PX * 1j, -3 : 3 : _SPRITE_PX * 1j])  # in ball radii
    ground = np.median(patch[radius > 1.8], axis=0)
    difference = np.abs(patch - ground).max(axis=2)
    contrast = np.percentile(difference[radius < 1], 90)
    if contrast < 30 or np.percentile(difference[radius > 1.8], 97) > 0.25 * contrast:
        return None
    alpha = np.clip(difference / contrast * 1.25 - 0.1, np.clip(2.2 - 4 * radius, 0, 1), 1) * np.clip(
        4 - 2.4 * radius, 0, 1
    )
    colour = np.maximum(patch - (1 - alpha[..., None]) * ground, 0) * (alpha[..., None] > 0)
    return np.dstack([colour / np.percentile(patch[radius < 1], 95), alpha]).astype(np.float32)


def paste_ball(picture: Picture, x: float, y: float, diameter: float, real: list[Picture], rng: Generator) -> None:
    """Paste one of the `real` sprites or a drawn one, centred on (x, y): often smeared, sometimes behind a player."""
    smear = rng.uniform(0.2, 1.6) * diameter if rng.random() < 0.35 else 0.0
    half = int(diameter + smear / 2) + 2
    left, top = int(x) - half, int(y) - half
    if real and rng.random() < 0.55:
        source = real[rng.integers(len(real))]
        gain = np.array([rng.choice([-1, 1]), 1]) * 2.6 * diameter / _SPRITE_PX
        matrix = np.column_stack([np.diag(gain), np.array([x - left, y - top]) - 0.5 - gain * (_SPRITE_PX - 1) / 2])
        sprite = cv2.warpAffine(cv2.blur(source, (2, 2), anchor=(0, 0)), matrix, (2 * half, 2 * half))
    else:
        sprite = _drawn_ball(x - left, y - top, diameter, 2 * half, rng)
    if smear:
        sprite = _smear(sprite, smear, rng.normal(0, 0.5))
    around = picture[max(top, 0) : top + 2 * half, max(left, 0) : left + 2 * half]
    sprite = sprite[max(-top, 0) :, max(-left, 0) :][: around.shape[0], : around.shape[1]]
    if rng.random() < 0.3:
        in_front = np.clip((np.abs(around - np.median(around, axis=(0, 1))).max(axis=2, keepdims=True) - 25) / 30, 0, 1)
        if (in_front * sprite[..., 3:]).sum() < 0.45 * sprite[..., 3].sum():
            sprite = sprite * (1 - in_front)
    brightness = min(265.0, float(around[..., 1].mean()) + rng.uniform(50, 170))
    tint = _BALL_COLOURS[rng.integers(len(_BALL_COLOURS))] * brightness
    around[:] = around * (1 - sprite[..., 3:]) + sprite[..., :3] * tint


def _drawn_ball(x: float, y: float, diameter: float, side: int, rng: Generator) -> Picture:
    """Return a top-lit, patterned ball and its shadow. A sprite is colour times alpha, with white at 1, then alpha."""
    grid = ((np.arange(side * _OVERSAMPLE) + 0.5) / _OVERSAMPLE).astype(np.float32)
    u, v = (grid[None] - x) * 2 / diameter, (grid[:, None] - y) * 2 / diameter
    inside = (u * u + v * v < 1).astype(np.float32)
    light = np.clip(1 - rng.uniform(0.1, 0.5) * (v + rng.uniform(-0.5, 0.5) * u + 0.4), 0.3, 1.05)
    colour = np.dstack([light] * 3)
    ink = rng.uniform(0, 0.8, 3) if rng.random() < 0.5 else np.full(3, rng.uniform(0.1, 0.7))
    for spot_u, spot_v in rng.uniform(-0.9, 0.9, (rng.integers(0, 5), 2)):
        colour[(u - spot_u) ** 2 + (v - spot_v) ** 2 < rng.uniform(0.03, 0.13)] = ink
    shadow = ((u - rng.uniform(-0.6, 0.6)) ** 2 / 1.2 + (v - 0.9) ** 2 / 0.18 < 1) * rng.uniform(-0.2, 0.5)
    layers = np.dstack([colour * inside[..., None], np.maximum(inside, shadow)]).astype(np.float32)
    sprite = cv2.resize(layers, (side, side), interpolation=cv2.INTER_AREA)
    return cv2.GaussianBlur(sprite, (5, 5), rng.uniform(0.4, 0.85))


def draw_distractors(picture: Picture, rng: Generator) -> None:
    """Draw pitch lines, flat spots, litter and lettering: white things that are not a ball."""
    size = picture.shape[0]
    mask: Picture = np.zeros(picture.shape[:2], np.uint8)
    x, y = (int(value) for value in rng.normal(size / 2, size / 5, 2))
    match rng.integers(4):
        case 0:
            for dx, dy in rng.normal(0, [150, 60], (rng.integers(1, 3), 2)).astype(int).tolist():
                start = (x, y) if rng.random() < 0.5 else (x - dx, y - dy)
                cv2.line(mask, start, (x + dx, y + dy), 255, int(rng.integers(1, 3)), cv2.LINE_AA)
        case 1:
            axes = int(rng.uniform(3, 8) * 16), int(rng.uniform(0.2, 0.9) * 16)
            cv2.ellipse(mask, (x * 16, y * 16), axes, rng.normal(0, 4), 0, 360, 255, -1, cv2.LINE_AA, 4)
        case 2:
            for column, row in rng.integers(0, size - 2, (rng.integers(1, 8), 2)):
                mask[row : row + rng.integers(1, 3), column : column + rng.integers(1, 4)] = rng.integers(90, 255)
        case _:
            text = "".join(rng.choice(list("ABCDEGHILMNOPRSTUaeiosy0123456789:- "), rng.integers(2, 9)))
            if rng.random() < 0.5:
                picture[max(y - 24, 0) : max(y + 8, 0), max(x - 50, 0) :] = rng.uniform(0, 130, 3)
            font, weight = int(rng.choice([0, 2, 3])), int(rng.integers(1, 4))
            cv2.putText(mask, text, (x - 40, y), font, rng.uniform(0.35, 0.9), 255, weight, cv2.LINE_AA)
    alpha = cv2.GaussianBlur(mask.astype(np.float32), (3, 3), 0.6)[..., None] * (rng.uniform(0.35, 0.95) / 255)
    picture += alpha * (rng.uniform(200, 255) - picture)


def paint_boot(picture: Picture, x: float, y: float, diameter: float, rng: Generator) -> None:
    """Give whatever is at (x, y) the colour of a ball or a neon boot, so that colour alone makes no ball."""
    rows, columns = np.ogrid[: picture.shape[0], : picture.shape[1]]
    reach = np.hypot((columns - x) / rng.uniform(0.6, 1.3), (rows - y) / rng.uniform(0.4, 0.8)) / diameter
    ground = np.median(picture, axis=(0, 1))
    alpha = np.clip((np.abs(picture - ground).max(axis=2) - 14) / 25, 0, 1) * np.clip(3 - 3 * reach, 0, 1)
    paint = _BOOT_COLOURS[rng.integers(len(_BOOT_COLOURS))] * min(255.0, ground[1] + rng.uniform(50, 150))
    picture += cv2.GaussianBlur(alpha.astype(np.float32), (3, 3), 0.6)[..., None] * (paint - picture)


def recolour_kits(picture: Picture, rng: Generator) -> Picture:
    """Change whatever is not grass: other hues, or white kit and socks."""
    red, green, blue = cv2.split(picture)
    not_grass = np.clip((np.maximum(red - 8, blue) - green + 10) / 20, 0, 1)[..., None]
    if rng.random() < 0.5:
        other = picture[..., rng.permutation(3)]
    else:
        other = np.minimum(np.maximum(np.maximum(red, green), blue) * rng.uniform(0.5, 1.35), 255)[..., None]
    return np.asarray(picture + not_grass * (other - picture), np.float32)


def degrade(picture: Picture, rng: Generator) -> NDArray[np.uint8]:
    """Return the picture in another day's light, through another camera and encoder."""
    size = picture.shape[0]
    if rng.random() < 0.15:
        across = np.arange(size, dtype=np.float32) - rng.uniform(0, size)
        edge = (across[:, None] + across[None] * rng.normal(0, 0.5)) * rng.choice([-1, 1]) / rng.uniform(2, 10)
        picture = picture * (np.clip(edge, 0, 1) * rng.uniform(0.3, 0.8) + 0.65)[..., None].astype(np.float32)
    saturation = rng.uniform(0.55, 1.35)
    mix = saturation * np.eye(3) + (1 - saturation) / 3 + rng.normal(0, 0.06, (3, 3)) @ (np.eye(3) - 1 / 3)
    mix *= np.exp(rng.normal(0, 0.2) + rng.normal(0, 0.04, (3, 1)))
    if rng.random() < 0.35:  # any exposure, from dusk to burnt-out sunlight
        mix *= np.clip(rng.uniform(45, 215) / (cv2.mean(picture)[1] + 1), 0.4, 3)
    haze = rng.uniform(0, 0.45) if rng.random() < 0.2 else 0.0
    picture = cv2.transform(picture, np.column_stack([mix * (1 - haze), np.full(3, 170 * haze + rng.normal(0, 6))]))
    if rng.random() < 0.15:
        picture = _smear(picture, rng.uniform(2, 6), rng.normal(0, 0.15))
    elif rng.random() < 0.25:
        picture = picture + rng.uniform(0.3, 1.2) * (picture - cv2.GaussianBlur(picture, (5, 5), 1.2))
    small = round(size * rng.uniform(0.45, 0.85)) if rng.random() < 0.35 else size
    pixels: Picture = np.clip(cv2.resize(picture, (small, small), interpolation=cv2.INTER_AREA), 0, 255)
    pixels = pixels.astype(np.uint8)
    if rng.random() < 0.75:
        encoded = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])[1]
        pixels = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_COLOR))
    return np.asarray(cv2.resize(pixels, (size, size)), np.uint8)


def _smear(picture: Picture, length: float, angle: float) -> Picture:
    half = int(length / 2) + 1
    kernel = np.zeros((2 * half + 1, 2 * half + 1), np.float32)
    along = np.linspace(-length / 2, length / 2, 25)
    rows, columns = (np.rint(half + along * f(angle)).astype(int) for f in (np.sin, np.cos))
    np.add.at(kernel, (rows, columns), 1 / len(along))
    return cv2.filter2D(picture, -1, kernel)
