"""Training examples: random crops of the labelled frames, with their targets."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from throughball.features.video.picture import working_size
from throughball.features.yolo_layout import LabelledFrame
from throughball.models.detector import augment
from throughball.models.detector.architecture import BALL_STRIDE, PATCH_PX, PLAYER_STRIDE, PLAYER_UNIT_PX

CROP_PX = 144
_MOST_SPRITES = 2000
Array = NDArray[np.float64]
Example = tuple[NDArray[np.uint8], NDArray[np.float32], NDArray[np.float32]]


@dataclass
class Source:
    """A frame kept on disk, so that memory doesn't grow with the data set. Places are in its stored pixels."""

    file: Path
    shape: tuple[int, ...]
    to_working: float
    balls: Array
    players: Array
    mistakes: Array
    """(n, 2): where the search network has wrongly seen a ball."""
    sprites: list[augment.Picture]
    """The clear balls of all frames, to paste."""

    @classmethod
    def store(cls, frame: LabelledFrame, file: Path, sprites: list[augment.Picture]) -> "Source":
        """Write a frame's pixels to `file`, and add its clear balls to `sprites`."""
        pixels = frame.read()
        size = np.array(pixels.shape[1::-1])
        working_width = working_size(*size)[0]
        if size[0] > 1.5 * working_width:
            size = (size * 1.5 * working_width / size[0]).astype(int)
            pixels = np.asarray(cv2.resize(pixels, size.tolist(), interpolation=cv2.INTER_AREA), np.uint8)
        pixels.tofile(file)
        scale = np.tile(size, 2)
        balls, players = frame.balls * scale, frame.players * scale
        cut = (augment.cut_ball(pixels, x, y, min((width + height) / 2, 100)) for x, y, width, height in balls)
        sprites += [sprite for sprite in cut if sprite is not None and len(sprites) < _MOST_SPRITES]
        return cls(file, pixels.shape, working_width / size[0], balls, players, np.empty((0, 2)), sprites)

    def pixels(self) -> NDArray[np.uint8]:
        return np.asarray(np.memmap(self.file, np.uint8, "r", shape=self.shape))

    def anywhere(self, rng: Generator) -> Array:
        return rng.uniform(0, self.shape[1::-1])

    def near_feet(self, rng: Generator) -> Array:
        return _near_feet(self.players, rng) if len(self.players) else self.anywhere(rng)


def search_example(source: Source, rng: Generator) -> Example:
    """Return a crop, its ball heat map (1, h, w), and its player targets (6, h, w): heat, box, and box weight."""
    choices = [(0.2, source.balls), (0.35, source.players), (0.3, source.mistakes)]
    centre, draw = source.anywhere(rng), rng.random()
    for share, places in choices:
        if 0 <= draw < share and len(places):
            centre = rng.choice(places)[:2]
        draw -= share
    picture, balls, players, diameter = _crop(source, centre, rng.uniform(-0.35, 0.35, 2) * CROP_PX, CROP_PX, rng)
    seen = players[(np.abs(players[:, :2] - CROP_PX / 2) < CROP_PX / 2).all(axis=1)]
    for _ in range(rng.choice(3, p=[0.45, 0.4, 0.15])):
        x, y = _near_feet(seen, rng) if len(seen) and rng.random() < 0.5 else rng.uniform(0, CROP_PX, 2)
        if min(x, y) >= 2 and max(x, y) < CROP_PX - 2 and (_is_grass(picture, x, y) or rng.random() < 0.2):
            augment.paste_ball(picture, x, y, diameter * rng.uniform(0.85, 1.15), source.sprites, rng)
            balls = np.vstack([balls, [x, y, diameter, diameter]])
    return augment.degrade(picture, rng), _ball_target(balls), _player_target(players)


def patch_example(source: Source, rng: Generator) -> Example:
    """Return a patch, whether a ball is at its centre (1,), and that ball's offset in pixels (2,)."""
    draw = rng.random()
    paste = 0.13 <= draw < 0.37
    if draw < 0.13 and len(source.balls):
        centre = rng.choice(source.balls)[:2]
    elif 0.37 < draw < 0.55 and len(source.players):
        across, down, width, height = rng.choice(source.players)
        centre = np.array([across + rng.uniform(-0.45, 0.45) * width, down + height * rng.uniform(0.36, 0.48)])
    elif draw > 0.6 and len(source.mistakes):
        centre = source.mistakes[int(len(source.mistakes) * rng.random() ** 2)]
    else:
        centre = source.near_feet(rng) if rng.random() < 0.6 else source.anywhere(rng)
    shift = rng.normal(0, 1.2, 2)
    picture, balls, players, diameter = _crop(source, centre, shift, PATCH_PX, rng)
    x, y = PATCH_PX / 2 + shift
    on_player = (np.abs(players[:, :2] - [x, y]) < players[:, 2:] * 0.6).all(axis=1).any()
    if (
        draw > 0.37
        and on_player
        and rng.random() < 0.55
        and (np.hypot(*(balls[:, :2] - [x, y]).T) > 2 * diameter).all()
    ):
        augment.paint_boot(picture, x, y, diameter, rng)
    if paste and (_is_grass(picture, x, y) or rng.random() < 0.35):
        augment.paste_ball(picture, x, y, diameter, source.sprites, rng)
        balls = np.vstack([[x, y, diameter, diameter], balls])
    offsets = balls[:, :2] - PATCH_PX / 2
    offsets = offsets[np.hypot(*offsets.T) < 6]
    offset = offsets[0] if len(offsets) else np.zeros(2)
    return augment.degrade(picture, rng), np.array([len(offsets) > 0], np.float32), offset.astype(np.float32)


def _crop(
    source: Source, centre: Array, shift: Array, size: int, rng: Generator
) -> tuple[augment.Picture, Array, Array, float]:
    """Return the crop with `centre` at its middle plus `shift`, its boxes, and a ball diameter that suits them."""
    typical = float(np.median(source.players[:, 3])) if len(source.players) else 50 / source.to_working
    # Zoom so that players are from 22 to 110 px tall, as from a stand-high wide camera to a tight TV one.
    scale = np.clip(np.exp(rng.uniform(np.log(22), np.log(110))) / typical / source.to_working, 0.5, 2.0)
    scale = (scale if rng.random() < 0.7 else 1.0) * source.to_working
    gain = scale * np.array([rng.choice([-1, 1]) * rng.uniform(0.93, 1.07), 1])
    origin = size / 2 + shift - gain * centre
    # OpenCV puts pixel centres on whole numbers; our boxes have them on halves.
    matrix = np.column_stack([np.diag(gain), origin + (gain - 1) / 2])
    picture = cv2.warpAffine(source.pixels(), matrix, (size, size), borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    balls, players = (
        np.hstack([boxes[:, :2] * gain + origin, boxes[:, 2:] * np.abs(gain)])
        for boxes in (source.balls, source.players)
    )
    if rng.random() < 0.3:
        picture = augment.recolour_kits(picture, rng)
    if rng.random() < 0.17 and not (np.abs(balls[:, :2] - size / 2) < size / 2).all(axis=1).any():
        augment.draw_distractors(picture, rng)
    return picture, balls, players, float(np.clip((2 + typical * scale * 0.105) * rng.uniform(0.8, 1.25), 4, 16))


def _near_feet(players: Array, rng: Generator) -> Array:
    x, y, width, height = rng.choice(players)
    return np.array([x + rng.normal(0, 0.7) * width, y + height * rng.normal(0.45, 0.12)])


def _is_grass(picture: augment.Picture, x: float, y: float) -> bool:
    red, green, blue = picture[int(y), int(x)]
    return bool(green > blue + 8 and green > red - 5)


def _cells(stride: int) -> Array:
    return (np.arange(CROP_PX // stride) + 0.5) * stride


def _bump(x: float, y: float, sigma_x: float, sigma_y: float, stride: int) -> Array:
    """Return a Gaussian that is exactly 1 in the cell that holds its centre, if the crop has that cell."""
    cells = _cells(stride)
    bump = np.minimum(np.exp(-(((cells[None] - x) / sigma_x) ** 2 + ((cells[:, None] - y) / sigma_y) ** 2) / 2), 0.99)
    if 0 <= x < CROP_PX and 0 <= y < CROP_PX:
        bump[int(y // stride), int(x // stride)] = 1
    return np.asarray(bump)


def _ball_target(balls: Array) -> NDArray[np.float32]:
    heat = np.zeros((1, CROP_PX // BALL_STRIDE, CROP_PX // BALL_STRIDE), np.float32)
    for x, y, _, _ in balls:
        heat[0] = np.maximum(heat[0], _bump(x, y, 3.5, 3.5, BALL_STRIDE))
    return heat


def _player_target(players: Array) -> NDArray[np.float32]:
    cells = _cells(PLAYER_STRIDE)
    target = np.zeros((6, len(cells), len(cells)), np.float32)
    for x, y, width, height in players[(np.abs(players[:, :2] - CROP_PX / 2) < CROP_PX / 2 + 30).all(axis=1)]:
        bump = _bump(x, y, max(width / 5, 4), max(height / 6, 4), PLAYER_STRIDE)
        mine = (bump > target[0]) & (bump > 0.3)
        offset_x, offset_y = np.meshgrid((x - cells) / PLAYER_STRIDE, (y - cells) / PLAYER_STRIDE)
        target[1, mine], target[2, mine] = offset_x[mine], offset_y[mine]
        target[3, mine], target[4, mine] = np.log(width / PLAYER_UNIT_PX), np.log(height / PLAYER_UNIT_PX)
        target[5, mine] = bump[mine]
        target[0] = np.maximum(target[0], bump)
    return target
