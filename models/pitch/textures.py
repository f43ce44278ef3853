"""Textures for the drawn stadia: boards and crowds cut from the training frames, lettering, and figures."""

import string
from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray
from torch import Tensor

from throughball.features.pitch.markings import Pitch
from throughball.features.pitch.pinhole import from_pixels, transform
from throughball.models.pitch.labelled_frames import FRAME_HEIGHT, FRAME_WIDTH, PitchFrame

_STAND_ROWS = 96
_LEAST_STAND_ROWS = 45
_RUN_OFF_M = 4.0
_VARIETIES = 128
Pixels = NDArray[np.uint8]


class Textures(NamedTuple):
    """Stacks of textures, (n, channels, height, width), from 0 to 1."""

    stands: Tensor
    """RGB: a real stand, with its advertising boards along the bottom."""
    lettering: Tensor
    figures: Tensor
    """Where a player's shirt, shorts, skin and shadow are. The figure is as tall as the texture, which is square."""

    @classmethod
    def make(cls, frames: list[PitchFrame], device: torch.device, rng: Generator) -> "Textures":
        stands = [stand for frame in frames if (stand := _stand(frame)) is not None]
        stands = stands or [rng.integers(256, size=(_STAND_ROWS, FRAME_WIDTH, 3), dtype=np.uint8)]
        lettering, figures = ([make(rng) for _ in range(_VARIETIES)] for make in (_lettering, _figure))
        stacks = (torch.from_numpy(np.array(stack)).to(device) for stack in (stands, lettering, figures))
        return cls(*(stack.permute(0, 3, 1, 2).contiguous() / 255 for stack in stacks))


def _stand(frame: PitchFrame) -> Pixels | None:
    """The part of the picture above the pitch, with its lower edge made straight. None if too little of it shows."""
    columns, rows = np.meshgrid(np.arange(FRAME_WIDTH, dtype=np.float32), np.arange(0, FRAME_HEIGHT, 2))
    to_ground = np.linalg.inv(frame.to_picture) @ from_pixels(FRAME_WIDTH, FRAME_HEIGHT)
    edge = 2 * Pitch().contains(transform(to_ground, np.dstack([columns, rows])), _RUN_OFF_M).argmax(axis=0)
    usable = np.flatnonzero(edge >= _LEAST_STAND_ROWS)
    if len(usable) < FRAME_WIDTH / 2:
        return None
    usable = np.pad(usable, (0, FRAME_WIDTH - len(usable)), "reflect")
    source_rows = (edge[usable] + np.arange(-_STAND_ROWS, 0)[:, None]).astype(np.float32)
    source_columns = np.tile(usable.astype(np.float32), (_STAND_ROWS, 1))
    stand = cv2.remap(frame.picture, source_columns, source_rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    return np.asarray(stand, np.uint8)


def _lettering(rng: Generator) -> Pixels:
    strip = np.zeros((32, 512, 1), np.uint8)
    text = "".join(rng.choice(list(string.ascii_uppercase + string.digits + " " * 8), 40))
    cv2.putText(strip, text, (0, 26), int(rng.integers(5)), rng.uniform(0.6, 1), (255,), int(rng.integers(1, 5)))
    return strip


def _figure(rng: Generator) -> Pixels:
    size = 64
    shirt, shorts, skin, shadow = parts = np.zeros((4, size, size), np.uint8)

    def limb(part: Pixels, start: tuple[float, float], end: tuple[float, float], width: float) -> None:
        first, last = ((round((0.5 + x) * size), round((1 - height) * size)) for x, height in (start, end))
        cv2.line(part, first, last, (255,), round(width * size), cv2.LINE_AA)

    lean = rng.normal(0, 0.05)
    for stride, reach in rng.normal(0, 0.1, (2, 2)):
        limb(skin, (0, 0.48), (stride, 0.27), 0.08)
        limb(shorts, (0, 0.5), (stride / 2, 0.39), 0.1)
        limb(shirt if rng.random() < 0.5 else shorts, (stride, 0.25), (stride + rng.normal(0, 0.07), 0.05), 0.06)
        limb(skin, (lean, 0.78), (lean + 1.5 * reach, 0.52), 0.05)
    limb(shirt, (0, 0.57), (lean, 0.75), rng.uniform(0.15, 0.22))
    limb(skin, (lean, 0.9), (lean, 0.92), 0.12)
    limb(shadow, (0, 0.04), (rng.uniform(-0.5, 0.5), rng.uniform(0.02, 0.12)), 0.07)
    return np.moveaxis(parts, 0, -1)
