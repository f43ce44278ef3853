"""The bundled pass model's recipe: `python -m models.trajectory.train TRACKING_FOLDER OUT.safetensors`."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from features.matching import match_times
from features.progress import Progress, progress_display
from features.simulation.metrica import MetricaGame
from features.video.picture import FPS
from models.fitting import fit
from models.networks.graph import Weights
from models.trajectory.episodes import Array, episode
from models.trajectory.events import find_passes
from models.trajectory.network import TrajectoryNetwork
from models.trajectory.scores import HEADS, WINDOW_FRAMES, TrajectoryModel
from models.weights_file import save_weights

TRAINING_S, VALIDATION_S = (0.0, 5000.0), (5000.0, 5800.0)
BATCH = 48


def make_episodes(
    game: MetricaGame, period_s: tuple[float, float], count: int, seed: int, progress: Progress
) -> tuple[Array, Array]:
    episodes = []
    for number in range(count):
        episodes.append(episode(game, period_s, np.random.default_rng([seed, int(period_s[0]), number])))
        progress("Simulating", number + 1, count)
    features, targets = zip(*episodes, strict=True)
    return np.stack(features), np.stack(targets)


def train(features: Array, targets: Array, steps: int, seed: int, progress: Progress) -> Weights:
    torch.manual_seed(seed)
    network = TrajectoryNetwork()
    head_weights = torch.tensor([{"kick": 3.0, "shot": 2.0}.get(name, 1.0) for name in HEADS])

    def loss_at(step: int, rng: np.random.Generator) -> Tensor:
        # Camera shots are often short, so some batches are too.
        length = WINDOW_FRAMES if rng.random() < 0.5 else rng.integers(10, WINDOW_FRAMES)
        start = rng.integers(WINDOW_FRAMES - length + 1)
        chosen = rng.integers(len(features), size=BATCH), slice(start, start + length)
        inputs, wanted = torch.from_numpy(features[chosen]), torch.from_numpy(targets[chosen])
        logits = network(inputs + 0.04 * torch.randn_like(inputs))
        errors = functional.binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), reduction="none")
        return (errors * head_weights * wanted.isfinite()).mean()

    fit(network, loss_at, name="Pass model", steps=steps, rate=4e-3, seed=seed, progress=progress, weight_decay=0.1)
    return {name: value.numpy() for name, value in network.state_dict().items()}


def choose_threshold(weights: Weights, features: Array, targets: Array) -> tuple[float, float]:
    """The confidence with the best event F1 at ±0.5 s on held-out episodes, and that F1."""
    model, thresholds = TrajectoryModel(weights), np.arange(25, 80, 5) / 100
    right, total = np.zeros((2, len(thresholds)))
    for inputs, wanted in zip(features, targets, strict=True):
        if np.isnan(wanted).any():
            continue
        true, found = find_passes(wanted, 0.5)[:, 0], find_passes(model(inputs), thresholds[0])
        for index, threshold in enumerate(thresholds):
            claims = found[found[:, 2] >= threshold, 0]
            right[index] += len(match_times(claims / FPS, true / FPS, 0.5)[0])
            total[index] += len(claims) + len(true)
    f1 = 2 * right / np.maximum(total, 1)
    return float(thresholds[f1.argmax()]), float(f1.max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracking", type=Path, help="holds metrica_game1.tracking.parquet and .raw_events.csv")
    parser.add_argument("out", type=Path)
    parser.add_argument("--episodes", type=int, default=20000)
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    game = MetricaGame(args.tracking)
    with progress_display() as progress:
        weights = train(
            *make_episodes(game, TRAINING_S, args.episodes, args.seed, progress), args.steps, args.seed, progress
        )
        held_out = make_episodes(game, VALIDATION_S, max(args.episodes // 16, 20), args.seed, progress)
    threshold, f1 = choose_threshold(weights, *held_out)
    save_weights(args.out, "trajectory", weights, min_confidence=threshold)
    print(f"Held-out simulated episodes: event F1 {f1:.3f} at confidence {threshold}")


if __name__ == "__main__":
    main()
