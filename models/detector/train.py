"""Fit the detector: first the search network, then the refiner, on the search's own mistakes."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from throughball.features.video.picture import working_size
from throughball.features.yolo_layout import LabelledFrame
from throughball.models.detector.architecture import ARCHITECTURE
from throughball.models.detector.augment import Picture
from throughball.models.detector.crops import Example, Source, patch_example, search_example
from throughball.models.detector.peaks import ball_peaks
from throughball.models.fitting import best_device, fit, seeded_training
from throughball.models.networks.graph import Weights
from throughball.models.networks.torch_network import TorchNetwork
from throughball.plumbing.progress import Progress

SEARCH_BATCH = 16
PATCH_BATCH = 64
MINING_ROUNDS = 4
MINED_FRAMES = 600
MISTAKES_PER_FRAME = 16
_LEAST_STEPS_BETWEEN_MINING = 200
_MISTAKE_PX = 10
_FIRST_RATE, _TUNING_RATE = 4e-3, 2e-4
_BACKGROUND_LOGIT = -4.0  # nearly every cell is background, so a new network starts by saying so
_BALL_WEIGHT, _BOX_WEIGHT = 1.5, 0.7


def train_networks(
    frames: list[LabelledFrame], start: Weights | None, steps: int, seed: int, checkpoints: Path, progress: Progress
) -> Weights:
    """Train the search network for `steps` batches and the refiner for half as many. `start` is fine-tuned."""
    device, rate = best_device(), _FIRST_RATE if start is None else _TUNING_RATE
    with seeded_training(seed, device), tempfile.TemporaryDirectory() as scratch:
        search, refiner = (TorchNetwork(g, start).to(device) for g in (ARCHITECTURE.search, ARCHITECTURE.refiner))
        if start is None:
            for head in search.graph.outputs:
                search.get_parameter(f"convs.{head}.bias").data[0] = _BACKGROUND_LOGIT
        sources, sprites = [], list[Picture]()
        for number, frame in enumerate(frames):
            sources.append(Source.store(frame, Path(scratch, str(number)), sprites))
            progress("Reading frames", number + 1, len(frames))

        def batch(example: Callable[[Source, Generator], Example], size: int, rng: Generator) -> list[Tensor]:
            examples = [example(sources[i], rng) for i in rng.integers(len(sources), size=size)]
            return [torch.from_numpy(np.stack(column)).to(device) for column in zip(*examples, strict=True)]

        def search_loss(step: int, rng: Generator) -> Tensor:
            if step and step % max(steps // MINING_ROUNDS, _LEAST_STEPS_BETWEEN_MINING) == 0:
                _mine(search, sources, rng)
            return _search_loss(search, *batch(search_example, SEARCH_BATCH, rng))

        def refiner_loss(step: int, rng: Generator) -> Tensor:
            return _refiner_loss(refiner, *batch(patch_example, PATCH_BATCH, rng))

        def train(network: TorchNetwork, loss: Callable[[int, Generator], Tensor], name: str, count: int) -> None:
            checkpoint = checkpoints / f"{name}.safetensors"
            fit(network, loss, name=name, steps=count, rate=rate, seed=seed, progress=progress, checkpoint=checkpoint)

        train(search, search_loss, "Search network", steps)
        _mine(search, sources, np.random.default_rng(seed))
        train(refiner, refiner_loss, "Refiner", max(1, steps // 2))
    return search.folded() | refiner.folded()


def _search_loss(search: TorchNetwork, pixels: Tensor, ball_heat: Tensor, player: Tensor) -> Tensor:
    """Return a batch's loss. `player` has a heat map, four maps of the boxes, and those maps' weight."""
    ball_map, player_maps = search(pixels)
    weight = player[:, 5:]
    box_error = ((player_maps[:, 1:] - player[:, 1:5]).abs() * weight).sum() / weight.sum().clamp(min=1)
    loss: Tensor = _BALL_WEIGHT * _focal(ball_map, ball_heat) + _focal(player_maps[:, :1], player[:, :1])
    return loss.add(box_error, alpha=_BOX_WEIGHT)


def _refiner_loss(refiner: TorchNetwork, pixels: Tensor, is_ball: Tensor, offset: Tensor) -> Tensor:
    verdict = refiner(pixels)[0].flatten(1)
    place_error = (functional.smooth_l1_loss(verdict[:, 1:], offset, reduction="none") * is_ball).mean()
    # A few labelled balls are wrong, and spare balls aren't labelled.
    return functional.binary_cross_entropy_with_logits(verdict[:, :1], is_ball * 0.98 + 0.005) + place_error / 3


def _focal(logits: Tensor, heat: Tensor) -> Tensor:
    """Return CenterNet's penalty-reduced focal loss (Zhou et al. 2019)."""
    centre, p = heat == 1, logits.sigmoid()
    hit = (1 - p) ** 2 * functional.logsigmoid(logits)
    miss = (1 - heat) ** 4 * p**2 * functional.logsigmoid(-logits)
    return -torch.where(centre, hit, miss).sum() / centre.sum().clamp(min=4)


def _mine(search: TorchNetwork, sources: list[Source], rng: Generator) -> None:
    """Note where the search sees balls that aren't there; later crops go back to those places."""
    search.eval()
    for index in rng.permutation(len(sources))[:MINED_FRAMES]:
        source = sources[index]
        stored = np.array(source.shape[1::-1])
        size = working_size(*stored)
        pixels = torch.from_numpy(cv2.resize(source.pixels(), size, interpolation=cv2.INTER_AREA))
        with torch.no_grad():
            logits = search(pixels[None].to(search.mean.device))[0][0, 0].cpu().numpy()
        places = ball_peaks(logits, MISTAKES_PER_FRAME, ARCHITECTURE)[:, :2] * stored / size
        gaps_px = np.linalg.norm(places[:, None] - source.balls[:, :2], axis=2) * source.to_working
        wrong = (gaps_px > _MISTAKE_PX).all(axis=1)
        source.mistakes = np.vstack([places[wrong], source.mistakes[:MISTAKES_PER_FRAME]])
    search.train()
