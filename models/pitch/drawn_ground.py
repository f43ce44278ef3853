"""Drawing the ground of a training picture: turf, football's markings, and other sports' lines."""

import math

import torch
from torch import Tensor

from throughball.features.pitch.markings import PENALTY_SPOT_M, Marking
from throughball.models.pitch.canvas import Dice, Ground, sample
from throughball.models.pitch.textures import Textures

_GRIDIRON_SPACING_M = 4.572


def draw_ground(ground: Ground, markings: Tensor, has_markings: Tensor, textures: Textures, dice: Dice) -> Tensor:
    """Pictures in which the ground covers everything."""
    marking = Marking(*markings[..., None, None].unbind(2))
    end, side = marking.x_to[:, :1], marking.y_to[:, :1]  # those of the touchline
    outside_m = torch.maximum(ground.x.abs() - end, ground.y.abs() - side)
    picture = _turf(ground, dice)
    # Many pitches have a running track, or other turf, around them; some have lettering there.
    surround = picture * dice.uniform(0.6, 1.3) + dice.normal(0.12, 3) * dice.chance(0.6)
    picture = picture.lerp(surround, ((outside_m > dice.uniform(1, 5)) & dice.chance(0.45)).float())
    letters = sample(dice.pick(textures.lettering), ground.x / 25, (outside_m - 2.5) / dice.uniform(0.6, 1.5), "zeros")
    picture = picture.lerp(dice.uniform(0.5, 1, 3), letters * dice.chance(0.2))

    is_shared = dice.chance(0.16) | (~has_markings & dice.chance(0.75))
    is_gridiron = is_shared & dice.chance(0.4)
    white = dice.uniform(0.75, 1) + dice.normal(0.03, 3)
    coloured = dice.uniform(0, 1, 3).round().lerp(white, 0.25)
    other_paint = torch.where(is_gridiron | ~has_markings | dice.chance(0.2), white, coloured)
    other_lines = _other_lines(ground, outside_m, is_gridiron, dice) * is_shared * dice.uniform(0.4, 1)
    picture = picture.lerp(other_paint, other_lines)
    picture = picture.lerp(white, _technical_areas(ground, side, dice))

    distance, gradient_x, gradient_y = marking.distance(ground.x, ground.y)
    width_m = dice.uniform(0.09, 0.2)
    lines = _stroke(distance, torch.hypot(*ground.per_pixel(gradient_x, gradient_y)), width_m, dice)
    foot_x, foot_y = ground.x - distance * gradient_x, ground.y - distance * gradient_y
    lines = lines * marking.is_painted(foot_x, foot_y, 0.06) * dice.uniform(0.65, 1, len(markings[0]))
    from_spot = torch.hypot(torch.minimum((ground.x.abs() - end + PENALTY_SPOT_M).abs(), ground.x.abs()), ground.y)
    lines = torch.maximum(lines.amax(dim=1, keepdim=True), (from_spot < 0.16).float())
    wear = (dice.uniform(0.5, 1.25) + dice.clouds(8, 12) * dice.uniform(0, 0.3)).clamp(0, 1)
    paint = torch.where(is_gridiron & dice.chance(0.85), coloured, white)
    return picture.lerp(paint, lines * wear * has_markings)


def _turf(ground: Ground, dice: Dice) -> Tensor:
    """Grass from straw to blue-green, or now and then pale or of any colour, with mown stripes and wear."""
    green = dice.uniform(0.28, 0.66)
    colour = torch.cat([green * dice.uniform(0.4, 1), green, green * dice.uniform(0.1, 0.7)], dim=1)
    colour = colour.lerp(green, dice.uniform(0.3, 0.9) * dice.chance(0.2))
    colour = torch.where(dice.chance(0.03), dice.uniform(0.2, 0.7, 3), colour)
    slant = dice.normal(0.6) * dice.chance(0.12)
    shade = torch.ones_like(ground.x)
    for along, share in ((ground.x + slant * ground.y, 0.8), (ground.y - slant * ground.x, 0.35)):
        stripes = torch.sin(along * math.pi / dice.uniform(2.5, 7) + dice.uniform(0, 6) * dice.chance(0.5))
        shade = shade + (stripes * dice.uniform(3, 25)).clamp(-1, 1) * dice.uniform(0, 0.12) * dice.chance(share)
    noise = torch.randn(dice.count, 2, 64, 64, device=dice.device)
    for size_m, strength in ((250, 0.07), (25, 0.04)):
        wear, dryness = sample(noise, ground.x / size_m, ground.y / size_m / dice.uniform(0.5, 2)).chunk(2, dim=1)
        shade = shade + wear * dice.uniform(0, strength)
        colour = colour + dryness * dice.normal(strength / 6, 3)
    return colour * shade


def _other_lines(ground: Ground, outside_m: Tensor, is_gridiron: Tensor, dice: Dice) -> Tensor:
    """How much of each pixel is covered by yard lines, or by the grid and circles of smaller pitches."""
    spacing_x = torch.where(is_gridiron, _GRIDIRON_SPACING_M, dice.uniform(9, 45))
    spacing_y = dice.uniform(12, 50)
    across = (ground.x + dice.uniform(0, 40) * ~is_gridiron + spacing_x / 2) % spacing_x - spacing_x / 2
    along = (ground.y + dice.uniform(0, 50)) % spacing_y - spacing_y / 2
    x_per_pixel, y_per_pixel = torch.hypot(*ground.x_slopes), torch.hypot(*ground.y_slopes)
    is_dash = ~is_gridiron | (ground.x % 1 < 0.4)
    from_x, from_y = ground.x.abs() - dice.uniform(15, 45), ground.y - dice.normal(12)
    radius = torch.hypot(from_x, from_y) + 1e-3
    circle_per_pixel = torch.hypot(*ground.per_pixel(from_x / radius * ground.x.sign(), from_y / radius))
    circle = _stroke(radius - dice.uniform(2.5, 15), circle_per_pixel, 0.1, dice) * dice.chance(0.5)
    grid = torch.maximum(_stroke(across, x_per_pixel, 0.12, dice), _stroke(along, y_per_pixel, 0.12, dice) * is_dash)
    return torch.maximum(grid, circle) * (outside_m < dice.uniform(-8, 1))


def _technical_areas(ground: Ground, side: Tensor, dice: Dice) -> Tensor:
    """The line in front of each bench, which is easily taken for the touchline."""
    line = _stroke(ground.y.abs() - side - dice.uniform(1, 2.5), torch.hypot(*ground.y_slopes), 0.1, dice)
    is_bench = (ground.x.abs() - dice.uniform(8, 14)).abs() < dice.uniform(3, 7)
    return line * (is_bench & (ground.y * dice.uniform(-1, 0.3) > 0) & dice.chance(0.6))


def _stroke(distance_m: Tensor, metres_per_pixel: Tensor, width_m: Tensor | float, dice: Dice) -> Tensor:
    """How much of each pixel a painted line covers. A line thinner than a pixel is fainter instead."""
    metres_per_pixel = metres_per_pixel + 1e-6
    width_px = width_m / metres_per_pixel
    coverage = (width_px.clamp(min=1) / 2 + 0.5 - distance_m.abs() / metres_per_pixel).clamp(0, 1)
    # Cameras sharpen their pictures, and paint stands up on the grass, so far lines are stronger than their width.
    return coverage * width_px.clamp(max=1) ** dice.uniform(0.5, 1)
