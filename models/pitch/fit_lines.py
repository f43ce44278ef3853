"""Training the line network on crops of drawn and real pictures."""

from collections import deque
from pathlib import Path

import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from throughball.features.pitch.markings import Marking
from throughball.models.fitting import fit
from throughball.models.networks.graph import Weights
from throughball.models.networks.torch_network import TorchNetwork
from throughball.models.pitch.architecture import PITCH_MARGIN_M, SKETCH_STRIDE, line_network
from throughball.models.pitch.augment import Pictures
from throughball.models.pitch.canvas import Batch, Ground
from throughball.plumbing.progress import Progress

_LEARNING_RATE = 6e-3
# Making a picture costs more than learning from it, so each is kept for many crops.
_KEPT_PICTURES = 600
_FIRST_PICTURES = 12
_STEPS_A_PICTURE = 3
# A batch's crops: how many, and their rows and columns of cells. Many small ones teach fastest at first, but only
# large ones show the network what it will see far from a picture's edge.
_EARLY_CROPS, _LATER_CROPS = (20, 24, 32), (8, 40, 48)
_ON_MARKING_PX = 2.2  # just over half a cell, so that a line leaves an unbroken chain of cells
_NEAR_MARKING_PX = 3.0
_LABEL_ERROR_PX = 9.0
_MARKING_WEIGHT = 3.0


def fit_line_network(pictures: Pictures, steps: int, seed: int, checkpoint: Path, progress: Progress) -> Weights:
    """Train from random weights, on the device that holds `pictures`."""
    network = TorchNetwork(line_network()).to(pictures.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    network.get_parameter("convs.line.bias").data[0] = -3.0  # nearly every cell has no marking
    kept = deque[tuple[Tensor, Tensor]](maxlen=_KEPT_PICTURES)

    def loss_at(step: int, rng: Generator) -> Tensor:
        for _ in range(step % _STEPS_A_PICTURE == 0 if kept else _FIRST_PICTURES):
            kept.extend((batch.pixels()[0], _targets(batch)[0]) for batch in (pictures.drawn(rng), pictures.real(rng)))
        count, rows, columns = _EARLY_CROPS if step < steps / 4 else _LATER_CROPS
        crops = [_crop(*kept[number], rows, columns, rng) for number in rng.integers(len(kept), size=count)]
        pixels, targets = (torch.stack(part) for part in zip(*crops, strict=True))
        return _loss(network(pixels)[0], targets.float())

    name = "Line network"
    fit(
        network,
        loss_at,
        name=name,
        steps=steps,
        rate=_LEARNING_RATE,
        seed=seed,
        progress=progress,
        checkpoint=checkpoint,
    )
    return dict(network.folded())


def _targets(batch: Batch) -> Tensor:
    """For each cell: the distance to the nearest marking, the x and y offset to it, is it pitch, and is that exact."""
    ground = Ground.seen_by(batch.to_ground, SKETCH_STRIDE)
    is_seen = ground.is_below_horizon & batch.is_filled[..., 2::SKETCH_STRIDE, 2::SKETCH_STRIDE]
    marking = Marking(*batch.markings[..., None, None].unbind(2))
    distance_m, gradient_x, gradient_y = marking.distance(ground.x, ground.y)
    rightward, downward = ground.per_pixel(gradient_x, gradient_y)
    scale = -distance_m / (rightward**2 + downward**2 + 1e-12)
    offset_x, offset_y = scale * rightward, scale * downward
    foot_x = ground.x + offset_x * ground.x_slopes[0] + offset_y * ground.x_slopes[1]
    foot_y = ground.y + offset_x * ground.y_slopes[0] + offset_y * ground.y_slopes[1]
    # Near the horizon the ground's slopes change so fast that a far marking would seem near.
    exists = marking.is_painted(foot_x, foot_y, 0.5) & is_seen & batch.has_markings & (distance_m.abs() < 8)
    distance_px, kind = torch.where(exists, torch.hypot(offset_x, offset_y), 99).min(dim=1, keepdim=True)
    offsets = [own.gather(1, kind).nan_to_num().clamp(-SKETCH_STRIDE, SKETCH_STRIDE) for own in (offset_x, offset_y)]
    touchline = Marking(*batch.markings[:, :1, :, None, None].unbind(2))
    is_pitch = touchline.is_painted(ground.x, ground.y, PITCH_MARGIN_M) & is_seen
    return torch.cat([distance_px, *offsets, is_pitch, batch.is_exact.expand_as(is_pitch)], dim=1).half()


def _crop(pixels: Tensor, targets: Tensor, rows: int, columns: int, rng: Generator) -> tuple[Tensor, Tensor]:
    """A random crop of a picture and its targets. One without a marking is drawn again, once."""
    for _ in range(2):
        top, left = rng.integers(targets.shape[1] - rows + 1), rng.integers(targets.shape[2] - columns + 1)
        own = targets[:, top : top + rows, left : left + columns]
        if own[0].min() < _ON_MARKING_PX:
            break
    return pixels[top * SKETCH_STRIDE :, left * SKETCH_STRIDE :][: rows * SKETCH_STRIDE, : columns * SKETCH_STRIDE], own


def _loss(output: Tensor, targets: Tensor) -> Tensor:
    distance_px, offsets, is_pitch, is_exact = torch.split(targets, [1, 2, 1, 1], dim=1)
    logit, found_offsets, pitch_logit = torch.split(output, [1, 2, 1], dim=1)
    is_on, is_near = distance_px < _ON_MARKING_PX, distance_px < _NEAR_MARKING_PX
    miss, false_alarm = _MARKING_WEIGHT * functional.softplus(-logit), functional.softplus(logit)
    exact = torch.where(is_on, miss, false_alarm * ~is_near)
    # A real frame's homography is a few pixels off, so it is enough to find the marking in a neighbouring cell.
    least_miss = -functional.max_pool2d(-miss, 3, 1, 1)
    rough = torch.where(is_on, least_miss, false_alarm * torch.where(distance_px > _LABEL_ERROR_PX, 1, 0.15))
    line_loss = torch.where(is_exact > 0, exact, rough).mean()
    weight = is_near * torch.where(is_exact > 0, 1, 0.1)
    offset_loss = ((found_offsets - offsets).abs() * weight).sum() / weight.sum().clamp(min=1)
    return 8 * line_loss + 0.7 * offset_loss + functional.binary_cross_entropy_with_logits(pitch_logit, is_pitch)
