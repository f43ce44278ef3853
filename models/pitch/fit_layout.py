"""Training the layout network: on invented sketches, and toward the end also on the line network's real ones."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from throughball.features.pitch.markings import Floats, Pitch
from throughball.features.pitch.pinhole import from_pixels
from throughball.models.fitting import best_device, fit
from throughball.models.networks.graph import Weights
from throughball.models.networks.runtime import Runner
from throughball.models.networks.torch_network import TorchNetwork
from throughball.models.pitch.architecture import KIND_STRIDE, PLACE_UNIT_M, SKETCH_STRIDE, layout_network
from throughball.models.pitch.labelled_frames import FRAME_HEIGHT, FRAME_WIDTH, MIRROR, PitchFrame, frame_shares
from throughball.models.pitch.reader import fit_to_canvas, sketch_of
from throughball.models.pitch.sketches import Example, invented, labelled
from throughball.models.pitch.views import random_cameras, random_crops, random_pitch
from throughball.plumbing.progress import Progress

_LEARNING_RATE = 4e-3
_BATCH_SIZE = 16
_REAL_IN_A_BATCH = 4
_INVENTED_ONLY_SHARE = 0.6  # of the steps
_PITCH_SIZES = 40
_LEAST_LINE = 70  # of 255; the kind of a fainter cell doesn't matter


def real_examples(frames: list[PitchFrame], line_network: Runner, count: int, rng: Generator) -> list[Example]:
    """The line network's sketches of real frames, each mirrored or not, and zoomed and panned."""
    to_points, examples = from_pixels(FRAME_WIDTH, FRAME_HEIGHT), []
    for number, crop in zip(
        rng.choice(len(frames), count, p=frame_shares(frames)), random_crops(count, rng), strict=True
    ):
        mirror = MIRROR if rng.random() < 0.5 else np.eye(3)
        warp = np.linalg.inv(to_points) @ crop @ mirror @ to_points
        picture = cv2.warpPerspective(frames[number].picture, warp, (FRAME_WIDTH, FRAME_HEIGHT))
        canvas, size = fit_to_canvas(np.asarray(picture, np.uint8))
        sketch = sketch_of(line_network(canvas[None])[0][0], size)
        examples.append(labelled(sketch, crop @ mirror @ frames[number].to_picture @ mirror, Pitch()))
    return examples


def fit_layout_network(
    real_cameras: Floats, real: Callable[[], list[Example]], steps: int, seed: int, checkpoint: Path, progress: Progress
) -> Weights:
    """Train from random weights. `real` gives the real examples, and is called once, when they are first needed."""
    device, real = best_device(), cache(real)
    network = TorchNetwork(layout_network()).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    pitches = [random_pitch(np.random.default_rng([seed, number])) for number in range(_PITCH_SIZES)]

    def loss_at(step: int, rng: Generator) -> Tensor:
        real_count = _REAL_IN_A_BATCH * (step >= _INVENTED_ONLY_SHARE * steps)
        cameras = random_cameras(_BATCH_SIZE - real_count, real_cameras, rng)
        examples = [invented(camera, pitches[rng.integers(_PITCH_SIZES)], rng) for camera in cameras]
        examples += [real()[rng.integers(len(real()))] for _ in range(real_count)]
        sketches, kinds, places = (torch.from_numpy(np.stack(part)).to(device) for part in zip(*examples, strict=True))
        kind_logits, found_places = network(sketches)
        return _kind_loss(kind_logits, sketches, kinds) + _place_loss(found_places, places)

    name = "Layout network"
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


def _kind_loss(logits: Tensor, sketches: Tensor, kinds: Tensor) -> Tensor:
    """Cross-entropy over the cells that have a line. One beside a marking counts as that marking."""
    example, row, column = torch.nonzero(sketches[..., 0] > _LEAST_LINE, as_tuple=True)
    beside = functional.max_pool2d(kinds.float(), 3, 1, 1)
    truth = torch.where(kinds > 0, kinds, beside)[example, row, column].long()
    coarser = KIND_STRIDE // SKETCH_STRIDE
    return functional.cross_entropy(logits[example, :, row // coarser, column // coarser], truth)


def _place_loss(output: Tensor, truth: Tensor) -> Tensor:
    """Whether each cell shows the pitch, the error of its place, and how well that error was foreseen."""
    is_pitch, log_spread = truth[:, :1], output[:, 3:].clamp(-3, 5)
    error_m = (((output[:, 1:3] * PLACE_UNIT_M - truth[:, 1:]) ** 2).sum(dim=1, keepdim=True) + 0.01).sqrt()
    # Some views can't be placed at all. The logarithm keeps their large errors from drowning the rest.
    per_cell = torch.log1p(error_m / 3) + error_m / 40 + 0.1 * (error_m.detach() / log_spread.exp() + log_spread)
    pitch_loss = functional.binary_cross_entropy_with_logits(output[:, :1], is_pitch)
    return 1.5 * (per_cell * is_pitch).sum() / is_pitch.sum().clamp(min=1) + pitch_loss
