"""Drawing training pictures: a pitch with its stands, goals and players, or something that only looks like one."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from throughball.features.pitch import pinhole
from throughball.features.pitch.markings import GOAL_HALF_WIDTH_M, GOAL_HEIGHT_M, Floats
from throughball.models.pitch.architecture import CANVAS_HEIGHT, CANVAS_WIDTH
from throughball.models.pitch.canvas import Batch, Dice, Ground, on_canvas, picture_points, sample
from throughball.models.pitch.drawn_ground import draw_ground
from throughball.models.pitch.textures import Textures
from throughball.models.pitch.views import CLOSE_UP_WIDTHS_M, random_cameras, random_pitch

_SHARES = {"football": 0.86, "other_sport": 0.05, "small_sided": 0.04, "close_up": 0.03, "no_ground": 0.02}
_PLAYERS = 24
_PLAYER_HEIGHT_M = 1.8
_PLAYER_PATCH_PX = 96


def draw_batch(count: int, real_cameras: Floats, textures: Textures, rng: Generator) -> Batch:
    """Pictures of invented stadia, on the device that holds `textures`."""
    dice = Dice(count, textures.stands.device)
    kinds = rng.choice(list(_SHARES), count, p=list(_SHARES.values()))
    cameras = random_cameras(count, real_cameras, rng)
    aim_distance = cameras[:, pinhole.HEIGHT] / np.sin(np.maximum(cameras[:, pinhole.TILT], 0.05))
    close_focal = np.log(aim_distance / rng.uniform(*CLOSE_UP_WIDTHS_M, count))
    cameras[kinds == "close_up", pinhole.LOG_FOCAL] = close_focal[kinds == "close_up"]
    cameras[kinds == "no_ground", pinhole.TILT] = -0.15
    pitches = [random_pitch(rng) for _ in kinds]

    def tensor(values: object) -> Tensor:
        return torch.from_numpy(np.array(values, np.float32)).to(dice.device)

    def is_kind(*names: str) -> Tensor:
        return tensor(np.isin(kinds, names)).view(-1, 1, 1, 1) > 0

    projection = pinhole.projection(cameras)
    to_ground, markings = tensor(pinhole.to_ground(cameras)), tensor([pitch.markings() for pitch in pitches])
    place, corner = tensor(cameras[:, :3, None, None]), tensor([pitch.corner[:, None, None] for pitch in pitches])
    rays = on_canvas(tensor(np.linalg.inv(projection[..., :3])))
    ground, has_markings = Ground.seen_by(to_ground), ~is_kind("other_sport", "no_ground")
    # A small pitch is drawn as a full-size one with giants on it.
    giant = torch.where(is_kind("small_sided"), dice.uniform(1.7, 3), dice.uniform(0.85, 1.12))

    pictures = draw_ground(ground, markings, has_markings, textures, dice)
    pictures = _add_surroundings(pictures, ground, place, rays, corner, textures, dice)
    pictures = _add_goals(pictures, place, rays, corner[:, :1], has_markings, dice)
    pictures = _add_players(pictures, tensor(projection), to_ground, corner, giant, textures, dice)
    pictures = _add_near_figure(pictures, is_kind("close_up") | dice.chance(0.03), textures, dice)
    is_filled = torch.ones_like(ground.is_below_horizon)
    return Batch(pictures, to_ground, markings, is_filled, has_markings, dice.chance(1))


def _add_surroundings(
    pictures: Tensor, ground: Ground, place: Tensor, rays: Tensor, corner: Tensor, textures: Textures, dice: Dice
) -> Tensor:
    """Walls around the pitch that carry boards and a crowd, or trees and sky; and clutter on the camera's side."""
    walls = corner + dice.uniform(2.5, 7, 2) + dice.uniform(0, 18, 2) * dice.chance(0.2)
    to_walls = (walls * rays[:, :2].sign() - place[:, :2]) / rays[:, :2]
    hit = place + rays * to_walls.nan_to_num(1e4, 1e4, 1e4).amin(dim=1, keepdim=True)
    along, height = hit[:, :1] + hit[:, 1:2] * -hit[:, :1].sign(), hit[:, 2:]
    is_wall = height > 0
    is_clutter = (ground.x.abs() > walls[:, :1]) | (ground.y.abs() > walls[:, 1:])

    size = dice.uniform(0.6, 1.6)
    right = torch.where(is_wall, along, ground.x + ground.y) / (45 * size) + dice.uniform(0, 4)
    down = 1 - torch.where(is_wall, height, (ground.y - ground.x * dice.chance(0.3)) / 3) / (4.5 * size)
    stands = sample(dice.pick(textures.stands), right, down) * dice.uniform(0.5, 1.3) * dice.uniform(0.8, 1.2, 3)
    stands = torch.where(dice.chance(0.3), stands.roll(1, dims=1), stands)
    trees = dice.uniform(0.05, 0.4) * (
        dice.uniform(0.6, 1.3, 3) + 0.3 * dice.clouds(60, 100) + 0.3 * dice.clouds(9, 14)
    )
    is_sky = height > dice.uniform(4, 20) + 2 * dice.clouds(4, 24)
    outdoors = torch.where(is_sky, dice.uniform(0.1, 1) + dice.normal(0.06, 3), trees)
    backdrop = torch.where(dice.chance(0.2), outdoors, stands)

    board_m = dice.uniform(0.8, 1.6)
    letters = sample(dice.pick(textures.lettering), along / dice.uniform(6, 20), 1 - 2 * height / board_m)
    boards = dice.uniform(0, 1, 3).lerp(dice.uniform(0, 1).round(), letters)
    backdrop = torch.where(is_wall & (height < board_m) & dice.chance(0.6), boards, backdrop)
    return torch.where(is_wall | is_clutter | ~ground.is_below_horizon, backdrop, pictures)


def _add_goals(pictures: Tensor, place: Tensor, rays: Tensor, end: Tensor, has_goals: Tensor, dice: Dice) -> Tensor:
    """Each goal's posts and bar, and the back of its net as a veil."""
    opacity = torch.zeros_like(rays[:, :1])
    veil, post_px = dice.uniform(0.05, 0.45), dice.uniform(0.7, 2.2)
    for side in (-1, 1):
        for behind_m in (0, 1, 2):
            reach = ((side * (end + behind_m) - place[:, :1]) / rays[:, :1]).nan_to_num(0, 0, 0)
            y, height = (place[:, 1:] + rays[:, 1:] * reach).chunk(2, dim=1)
            outside = torch.maximum(y.abs() - GOAL_HALF_WIDTH_M, height - GOAL_HEIGHT_M)
            if behind_m:
                part = (outside < 0) * veil / 2
            else:
                metres_per_pixel = torch.hypot(*torch.gradient(outside, dim=(2, 3))) + 1e-6
                part = (post_px / 2 + 0.5 - outside.abs() / metres_per_pixel).clamp(0, 1)
                part = part * (outside.abs() < 1)
            opacity = opacity + part * ((height > 0) & (reach > 0))
    return pictures.lerp(dice.uniform(0.75, 1), opacity.clamp(max=1) * has_goals)


def _add_players(
    pictures: Tensor,
    projection: Tensor,
    to_ground: Tensor,
    corner: Tensor,
    giant: Tensor,
    textures: Textures,
    dice: Dice,
) -> Tensor:
    """Two teams, around the place that the camera looks at. Each player is drawn in a patch above the feet."""
    count, each = dice.count, Dice(dice.count * _PLAYERS, dice.device)
    aim = to_ground[:, :2, 2] / to_ground[:, 2:, 2].clamp(min=0.02)
    feet = aim[..., None] + torch.randn(count, 2, _PLAYERS, device=dice.device) * dice.uniform(7, 22)[..., 0]
    feet = feet.clamp(-corner[..., 0] - 2, corner[..., 0] + 2)
    at_feet = projection[..., :2] @ feet + projection[..., 3:]
    at_head = at_feet + projection[..., 2:3] * _PLAYER_HEIGHT_M * giant[..., 0]
    feet_px, head_px = (at[:, :2] / at[:, 2:].clamp(min=0.1) * CANVAS_WIDTH for at in (at_feet, at_head))
    height_px = (feet_px - head_px).norm(dim=1).clamp(3, _PLAYER_PATCH_PX).view(-1, 1, 1, 1)

    steps = torch.arange(_PLAYER_PATCH_PX, device=dice.device)
    right, down = steps - _PLAYER_PATCH_PX // 2, steps[:, None] - _PLAYER_PATCH_PX + 1
    parts = sample(each.pick(textures.figures), 2 * right / height_px, 1 + 2 * down / height_px, "zeros")
    kits = torch.where(dice.chance(0.3, 4)[:, :, None], 0.9, dice.uniform(0, 1, 12).view(count, 4, 3, 1, 1))
    shirts, shorts = (two.repeat(1, _PLAYERS // 2, 1, 1, 1).flatten(0, 1) for two in kits.chunk(2, dim=1))
    colours, opacity = _paint_figures(parts, shirts, shorts, each)

    column = (feet_px[:, 0].reshape(-1, 1, 1) + CANVAS_WIDTH / 2).long() + right
    row = (feet_px[:, 1].reshape(-1, 1, 1) + CANVAS_HEIGHT / 2).long() + down
    is_seen = (column >= 0) & (column < CANVAS_WIDTH) & (row >= 0) & (row < CANVAS_HEIGHT)
    pixel = (row % CANVAS_HEIGHT * CANVAS_WIDTH + column % CANVAS_WIDTH).view(count, 1, -1).expand(-1, 4, -1)
    layers = torch.cat([colours, torch.ones_like(opacity)], dim=1) * opacity * is_seen[:, None]
    layers = layers.view(count, _PLAYERS, 4, -1).transpose(1, 2).flatten(2)
    sums = pictures.new_zeros(count, 4, CANVAS_HEIGHT * CANVAS_WIDTH).scatter_add_(2, pixel, layers)
    sums = functional.avg_pool2d(sums.view(count, 4, CANVAS_HEIGHT, CANVAS_WIDTH), 3, 1, 1).lerp(
        sums.view(count, 4, CANVAS_HEIGHT, CANVAS_WIDTH), 0.5
    )
    return pictures.lerp(sums[:, :3] / (sums[:, 3:] + 1e-6), sums[:, 3:].clamp(max=1))


def _add_near_figure(pictures: Tensor, is_there: Tensor, textures: Textures, dice: Dice) -> Tensor:
    """Someone who fills much of the picture: the subject of a close-up, or a spectator in front of the camera."""
    right, down = picture_points(dice.device)
    half_height = dice.uniform(0.12, 0.5)
    right, down = (right - dice.uniform(-0.4, 0.4)) / half_height, (down - dice.uniform(0, 0.25)) / half_height
    parts = sample(dice.pick(textures.figures), right, down, "zeros")
    colours, opacity = _paint_figures(parts, dice.uniform(0, 1, 3), dice.uniform(0, 1, 3), dice)
    return pictures.lerp(colours, opacity * is_there)


def _paint_figures(parts: Tensor, shirts: Tensor, shorts: Tensor, dice: Dice) -> tuple[Tensor, Tensor]:
    """The colour and the opacity of figures, from where their parts are."""
    is_shirt, is_shorts, is_skin, is_shadow = parts.chunk(4, dim=1)
    skin = dice.uniform(0.25, 0.85) * torch.linspace(1, 0.6, 3, device=dice.device).view(3, 1, 1)
    colours = (skin * is_skin).lerp(shorts, is_shorts).lerp(shirts, is_shirt)
    return colours, torch.maximum(parts[:, :3].amax(dim=1, keepdim=True), is_shadow * dice.uniform(0, 0.6))
