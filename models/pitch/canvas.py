"""What drawing, augmentation and the targets share: batches of canvases as torch tensors, and random numbers for them.

Pictures are (n, 3, height, width) from 0 to 1. A value for each picture is (n, 1, 1, 1), so that it broadcasts.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from throughball.models.pitch.architecture import CANVAS_HEIGHT, CANVAS_WIDTH


class Batch(NamedTuple):
    """Pictures, and the truth about each."""

    pictures: Tensor
    to_ground: Tensor
    """(n, 3, 3), from picture points to metres."""
    markings: Tensor
    """(n, markings, fields), as `Pitch.markings` gives them."""
    is_filled: Tensor
    """(n, 1, height, width): the pixel isn't part of a black border."""
    has_markings: Tensor
    """The ground has football's markings."""
    is_exact: Tensor
    """It was drawn, so its truth has no error."""

    def pixels(self) -> Tensor:
        """The pictures as a network takes them: bytes, (n, height, width, 3)."""
        return (self.pictures * 255).byte().permute(0, 2, 3, 1).contiguous()


class Ground(NamedTuple):
    """The place that each pixel shows, in metres, and how it changes with a step of a pixel rightward and downward."""

    x: Tensor
    y: Tensor
    is_below_horizon: Tensor
    x_slopes: tuple[Tensor, Tensor]
    y_slopes: tuple[Tensor, Tensor]

    @classmethod
    def seen_by(cls, to_ground: Tensor, stride: int = 1) -> "Ground":
        """The ground at the centres of cells of `stride` pixels."""
        x, y, depth = on_canvas(to_ground, stride).chunk(3, dim=1)
        is_below_horizon, depth = depth > 1e-5, depth.clamp(min=1e-5)
        x, y = x / depth, y / depth
        step = to_ground[..., None, None, None] / CANVAS_WIDTH
        x_slopes, y_slopes = (
            ((step[:, row, 0] - along * step[:, 2, 0]) / depth, (step[:, row, 1] - along * step[:, 2, 1]) / depth)
            for row, along in enumerate((x, y))
        )
        return cls(x, y, is_below_horizon, x_slopes, y_slopes)

    def per_pixel(self, gradient_x: Tensor | float, gradient_y: Tensor | float) -> tuple[Tensor, Tensor]:
        """A gradient on the ground, as the change for a pixel rightward and for one downward."""
        return (
            gradient_x * self.x_slopes[0] + gradient_y * self.y_slopes[0],
            gradient_x * self.x_slopes[1] + gradient_y * self.y_slopes[1],
        )


@dataclass(frozen=True)
class Dice:
    """Random values for each of `count` pictures, from torch's seeded generator."""

    count: int
    device: torch.device

    def uniform(self, low: float, high: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, channels, 1, 1, device=self.device).uniform_(low, high)

    def normal(self, spread: float, channels: int = 1) -> Tensor:
        return torch.empty(self.count, channels, 1, 1, device=self.device).normal_(0, spread)

    def chance(self, share: float, channels: int = 1) -> Tensor:
        return self.uniform(0, 1, channels) < share

    def pick(self, stack: Tensor) -> Tensor:
        """One of the stack's items for each picture."""
        return stack[torch.randint(len(stack), (self.count,), device=self.device)]

    def clouds(self, rows: int, columns: int, channels: int = 1) -> Tensor:
        """Smooth noise of about unit size over the canvas, with this many bumps down and across."""
        coarse = torch.randn(self.count, channels, rows, columns, device=self.device)
        return functional.interpolate(coarse, (CANVAS_HEIGHT, CANVAS_WIDTH), mode="bilinear")


def picture_points(device: torch.device, stride: int = 1) -> tuple[Tensor, Tensor]:
    """The cells' centres as picture points: a row of rightward coordinates, and a column of downward ones."""
    right, down = (
        (torch.arange(0, size, stride, device=device) + (stride - size) / 2) / CANVAS_WIDTH
        for size in (CANVAS_WIDTH, CANVAS_HEIGHT)
    )
    return right, down[:, None]


def on_canvas(matrices: Tensor, stride: int = 1) -> Tensor:
    """Matrices, (n, 3, 3), times each cell's homogeneous picture point: (n, 3, rows, columns)."""
    right, down = picture_points(matrices.device, stride)
    columns = matrices[..., None, None]
    return columns[:, :, 0] * right + (columns[:, :, 1] * down + columns[:, :, 2])


def sample(textures: Tensor, right: Tensor, down: Tensor, padding: str = "reflection") -> Tensor:
    """Each picture's texture at coordinates, (n, 1, height, width), which run from -1 to 1 over the texture."""
    grid = torch.view_as_real(torch.complex(right[:, 0], down[:, 0])).clamp(-1e3, 1e3)
    return functional.grid_sample(textures, grid, padding_mode=padding, align_corners=False)
