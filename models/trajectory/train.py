"""The bundled pass model's recipe: `python -m throughball.models.trajectory.train TRACKING_FOLDER OUT.safetensors`."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from throughball.features.geometry.trajectory import KITS, SIDEWAYS
from throughball.features.matching import match_times
from throughball.features.video.picture import FPS
from throughball.models.fitting import fast_training, fit
from throughball.models.networks.graph import Weights
from throughball.models.trajectory.episodes import Array, episode
from throughball.models.trajectory.events import MIN_CONFIDENCE, find_kicks
from throughball.models.trajectory.network import TrajectoryNetwork
from throughball.models.trajectory.scores import FIRST_KIT, HEADS, IN_PASS, WINDOW_FRAMES, TrajectoryModel
from throughball.models.weights_file import save_weights
from throughball.plumbing.progress import Progress, progress_display
from throughball.simulation.metrica import MetricaGame

TRAINING_S, VALIDATION_S = (0.0, 5000.0), (5000.0, 5800.0)
BATCH = 48


def make_episodes(
    game: MetricaGame, period_s: tuple[float, float], count: int, seed: int, progress: Progress
) -> tuple[Array, Array]:
    episodes = []
    for number in range(count):
        inputs, wanted = episode(game, period_s, np.random.default_rng([seed, int(period_s[0]), number]))
        episodes.append((inputs.astype(np.float16), wanted))
        progress("Simulating", number + 1, count)
    features, targets = zip(*episodes, strict=True)
    return np.stack(features), np.stack(targets)


def train(features: Array, targets: Array, steps: int, seed: int, progress: Progress) -> Weights:
    torch.manual_seed(seed)
    network = TrajectoryNetwork()
    head_weights = torch.tensor(
        [{"kick": 3.0, "shot": 3.0, "first_kit": 0.5, "completed": 1.0}.get(name, 1.0) for name in HEADS]
    )

    def loss_at(member: torch.nn.Module, step: int, rng: np.random.Generator) -> Tensor:
        # Camera shots are often short, so some batches are too.
        length = WINDOW_FRAMES if rng.random() < 0.5 else rng.integers(10, WINDOW_FRAMES)
        start = rng.integers(WINDOW_FRAMES - length + 1)
        chosen = rng.integers(len(features), size=BATCH), slice(start, start + length)
        inputs, wanted = torch.from_numpy(features[chosen]).float(), torch.from_numpy(targets[chosen])
        inputs[::2, :, SIDEWAYS] *= -1
        inputs[: BATCH // 2, :, KITS] *= -1
        wanted[: BATCH // 2, :, FIRST_KIT] = 1 - wanted[: BATCH // 2, :, FIRST_KIT]
        # Real footage differs from the simulation, so each feature is stretched and shifted for a whole window.
        gain, shift = 0.15 * torch.randn(2, BATCH, 1, inputs.shape[2])
        with fast_training(inputs):
            logits = member(inputs * (1 + gain) + shift + 0.06 * torch.randn_like(inputs)).float()
        errors = functional.binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), reduction="none")
        return (errors * head_weights * wanted.isfinite()).mean()

    for number, member in enumerate(network.members, 1):
        name, loss = f"Pass model {number}", partial(loss_at, member)
        fit(member, loss, name=name, steps=steps, rate=4e-3, seed=seed, progress=progress, weight_decay=0.1)
    return {name: value.numpy() for name, value in network.state_dict().items()}


def event_f1(scores: list[Array], targets: list[Array], kind: str) -> float:
    """At ±0.5 s."""
    right = total = 0
    for own, wanted in zip(scores, targets, strict=True):
        claims, true = (find_kicks(values, MIN_CONFIDENCE, kind)[:, 0] for values in (own, wanted))
        right, total = right + len(match_times(claims / FPS, true / FPS, 0.5)[0]), total + len(claims) + len(true)
    return 2 * right / max(total, 1)


def least_completed(scores: list[Array], targets: list[Array]) -> float:
    """The score below which as many passes fall as really fail, so that a completion rate is right on average."""
    said, true = (np.concatenate(values)[:, HEADS.index("completed")] for values in (scores, targets))
    return round(float(np.quantile(said[np.isfinite(true)], 1 - np.nanmean(true))), 2)


def reliability(scores: list[Array], targets: list[Array]) -> str:
    """How often passes of each confidence are right."""
    confidence, right = [], []
    for own, wanted in zip(scores, targets, strict=True):
        found = find_kicks(own, 0.2)
        confidence += found[:, 2].tolist()
        right += np.isin(
            np.arange(len(found)), match_times(found[:, 0] / FPS, find_kicks(wanted, 0.5)[:, 0] / FPS, 0.5)[0]
        ).tolist()
    bins = np.digitize(confidence, [0.4, 0.6, 0.8, 0.95])
    return ", ".join(
        f"{np.mean(confidence, where=bins == i):.2f}: {np.mean(right, where=bins == i):.2f}" for i in np.unique(bins)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracking", type=Path, help="holds metrica_game1.tracking.parquet and .raw_events.csv")
    parser.add_argument("out", type=Path)
    parser.add_argument("--episodes", type=int, default=24000)
    parser.add_argument("--steps", type=int, default=4500)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    game = MetricaGame(args.tracking)
    with progress_display() as progress:
        weights = train(
            *make_episodes(game, TRAINING_S, args.episodes, args.seed, progress), args.steps, args.seed, progress
        )
        held_out = make_episodes(game, VALIDATION_S, min(args.episodes, 1500), args.seed, progress)
    model, known = TrajectoryModel(weights), np.isfinite(held_out[1][..., IN_PASS]).all(axis=1)
    scores, targets = [model(inputs.astype(np.float32)) for inputs in held_out[0][known]], list(held_out[1][known])
    save_weights(args.out, "trajectory", weights, least_completed=least_completed(scores, targets))
    print(
        "Event F1 on held-out simulated episodes:", {kind: event_f1(scores, targets, kind) for kind in ("pass", "shot")}
    )
    print(f"Confidence and share right: {reliability(scores, targets)}")


if __name__ == "__main__":
    main()
