"""Varying training pictures: new views of the real frames; then other light, graphics, lenses and compression."""

import math

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from throughball.features.pitch.markings import Floats, Pitch
from throughball.models.pitch.architecture import CANVAS_HEIGHT, CANVAS_WIDTH
from throughball.models.pitch.canvas import Batch, Dice, on_canvas, picture_points, sample
from throughball.models.pitch.drawn_stadium import draw_batch
from throughball.models.pitch.labelled_frames import FRAME_HEIGHT, FRAME_WIDTH, MIRROR, PitchFrame, frame_shares
from throughball.models.pitch.textures import Textures
from throughball.models.pitch.views import random_crops

_BLOCK_PX = 8


class Pictures:
    """An endless supply of training pictures for the line network, one at a time, on `device`."""

    def __init__(self, frames: list[PitchFrame], real_cameras: Floats, device: torch.device, seed: int) -> None:
        self.device, self._frames, self._real_cameras = device, frames, real_cameras
        self._shares, self._textures = frame_shares(frames), Textures.make(frames, device, np.random.default_rng(seed))

    def drawn(self, rng: Generator) -> Batch:
        """An invented stadium."""
        torch.manual_seed(int(rng.integers(2**62)))
        return augment(draw_batch(1, self._real_cameras, self._textures, rng), self._textures)

    def real(self, rng: Generator) -> Batch:
        """A real frame, mirrored or not, and zoomed and panned."""
        frame = self._frames[rng.choice(len(self._frames), p=self._shares)]
        mirror = MIRROR if rng.random() < 0.5 else np.eye(3)
        to_source = mirror @ np.linalg.inv(random_crops(1, rng)[0])
        source, to_source_points, to_ground, markings = (
            torch.tensor(values[None], dtype=torch.float32, device=self.device)
            for values in (
                frame.picture,
                to_source,
                mirror @ np.linalg.inv(frame.to_picture) @ to_source,
                Pitch().markings(),
            )
        )
        right, down, depth = on_canvas(to_source_points).chunk(3, dim=1)
        right, down = 2 * right / depth, 2 * down / depth * FRAME_WIDTH / FRAME_HEIGHT
        pictures = sample(source.permute(0, 3, 1, 2) / 255, right, down, "border")
        is_filled, yes = (right.abs() < 1) & (down.abs() < 1), Dice(1, self.device).chance(1)
        return augment(Batch(pictures, to_ground, markings, is_filled, has_markings=yes, is_exact=~yes), self._textures)


def augment(batch: Batch, textures: Textures) -> Batch:
    """The batch as other weather, cameras and broadcasters would show it. No pixel moves, so the truth still holds."""
    dice = Dice(len(batch.pictures), batch.pictures.device)
    pictures = _add_graphics(_relight(batch.pictures, dice), textures, dice)
    pictures = _compress(_blur(pictures, dice), dice)
    right, down = picture_points(dice.device)
    half_width = torch.where(dice.chance(0.08), dice.uniform(0.28, 0.48), 0.5)
    half_height = torch.where(dice.chance(0.15), dice.uniform(0.2, 0.34), 0.5 * 9 / 16)
    is_filled = batch.is_filled & (right.abs() < half_width) & (down.abs() < half_height)
    return batch._replace(pictures=pictures.clamp(0, 1) * is_filled, is_filled=is_filled)


def _relight(pictures: Tensor, dice: Dice) -> Tensor:
    """A stand's shadow, pools of floodlight, smoke, and another camera's colours."""
    right, down = picture_points(dice.device)
    angle = dice.normal(0.7) + math.pi * dice.chance(0.5)
    edge = right * angle.sin() + down * angle.cos() + dice.normal(0.12) + dice.clouds(10, 24) * dice.uniform(0, 0.03)
    edge = torch.where(dice.chance(0.25), torch.sin(edge * dice.uniform(10, 40)) / 20, edge)
    shade = dice.uniform(0.3, 0.85) * (1 + dice.normal(0.08, 3))
    light = shade.lerp(dice.uniform(1, 1.8), torch.sigmoid(edge * dice.uniform(60, 700)))
    pictures = pictures * torch.where(dice.chance(0.25), light, 1) * (1 + dice.clouds(3, 4) * dice.uniform(0, 0.14))
    haze = (dice.uniform(0.1, 0.5) + 0.12 * dice.clouds(3, 5)).clamp(0, 0.7) * dice.chance(0.12)
    pictures = pictures.lerp(dice.uniform(0.4, 0.8), haze)
    grey = pictures.mean(dim=1, keepdim=True)
    pictures = grey.lerp(pictures, torch.where(dice.chance(0.12), dice.uniform(0.1, 0.6), dice.uniform(0.65, 1.35)))
    pictures = pictures.lerp(pictures.roll(1, dims=1), dice.normal(0.1, 3))
    return (pictures * (dice.normal(0.18) + dice.normal(0.06, 3)).exp()).clamp(1e-4, 1) ** dice.normal(0.18).exp()


def _add_graphics(pictures: Tensor, textures: Textures, dice: Dice) -> Tensor:
    """Score bugs, captions and logos: lettering, with or without a box behind it."""
    right, down = picture_points(dice.device)
    for share, widest in ((0.5, 0.14), (0.25, 0.4)):
        across = (right - dice.uniform(-0.42, 0.42)) / dice.uniform(0.04, widest)
        up = (down - dice.uniform(0.14, 0.27) * dice.uniform(-1, 1).sign()) / dice.uniform(0.008, 0.04)
        box = (across.abs() < 1) & (up.abs() < 1) & dice.chance(share)
        pictures = pictures.lerp(dice.uniform(0, 1, 3) * dice.uniform(0, 1), box * dice.uniform(-0.5, 3).clamp(0, 1))
        letters = sample(dice.pick(textures.lettering), across * dice.uniform(0.1, 0.6), up)
        pictures = pictures.lerp(dice.uniform(0.7, 1), letters * box)
    return pictures


def _blur(pictures: Tensor, dice: Dice) -> Tensor:
    """Low resolution, a fast pan, or a camera's sharpening; and sensor noise."""
    soft = functional.interpolate(functional.avg_pool2d(pictures, 2), scale_factor=2, mode="bilinear")
    pictures = pictures.lerp(soft, torch.where(dice.chance(0.2), 1, dice.uniform(-0.6, 0.8)))
    smeared = functional.avg_pool2d(pictures, (1, 5), 1, (0, 2), count_include_pad=False)
    pictures = torch.where(dice.chance(0.12), smeared, pictures)
    return pictures + torch.randn_like(pictures[:, :1]) * dice.uniform(0, 0.14) ** 2


def _compress(pictures: Tensor, dice: Dice) -> Tensor:
    """What a video codec does: colour at half the resolution, and brightness rounded in blocks of cosines."""
    brightness = pictures.mean(dim=1, keepdim=True)
    colour = functional.interpolate(functional.avg_pool2d(pictures - brightness, 2), scale_factor=2, mode="bilinear")
    order = torch.arange(_BLOCK_PX, device=dice.device)
    cosines = functional.normalize(torch.cos(math.pi * order[:, None] * (order + 0.5) / _BLOCK_PX), dim=1)
    basis = torch.kron(cosines, cosines)
    blocks = functional.pixel_unshuffle(brightness, _BLOCK_PX).flatten(2)
    step = dice.uniform(0.03, 0.33)[..., 0] ** 2
    blocks = basis.T @ ((basis @ blocks / step).round() * step)
    blocks = torch.unflatten(blocks, 2, (CANVAS_HEIGHT // _BLOCK_PX, CANVAS_WIDTH // _BLOCK_PX))
    return colour + functional.pixel_shuffle(blocks, _BLOCK_PX)
