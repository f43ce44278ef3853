"""The bundled pass model's recipe: `python -m throughball.models.trajectory.train TRACKING_FOLDER OUT.safetensors`."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from throughball.features.geometry.scene import Floats
from throughball.features.geometry.trajectory import feature_names, kit_swap_signs, mirror_signs
from throughball.features.matching import match_times
from throughball.features.video.picture import FPS
from throughball.models.fitting import fast_training, fit, seeded_training
from throughball.models.metrics.events import event_metrics, match_passes
from throughball.models.networks.graph import Weights
from throughball.models.networks.sequence import SequenceLayer, SequenceNetwork
from throughball.models.networks.torch_sequence import TorchSequence
from throughball.models.pass_model import FrameScorer, PassModel
from throughball.models.trajectory.bundled import TrajectoryDescription
from throughball.models.trajectory.episodes import WINDOW_FRAMES, Array, episode
from throughball.models.trajectory.events import MIN_CONFIDENCE, KickKind, find_kicks
from throughball.models.trajectory.scores import COMPLETED, FIRST_KIT, HEADS, IN_PASS
from throughball.models.weights_file import weights_hash
from throughball.plumbing.progress import Progress, progress_display
from throughball.simulation.metrica import MetricaGame

_LAYERS = (
    SequenceLayer("embed", "dense", 128, relu=True),
    SequenceLayer("lstm1", "lstm", 128),
    SequenceLayer("lstm2", "lstm", 128, dropout=0.1),
    SequenceLayer("head", "dense", len(HEADS)),
)
MODEL = PassModel(
    # Each of a few small networks learns other quirks of the simulation, and those cancel in their mean.
    SequenceNetwork(len(feature_names()), _LAYERS, members=3),
    HEADS,
    WINDOW_FRAMES,
    stride=WINDOW_FRAMES // 2,
    tapered=True,
    confidence_power=0.8,  # from held-out simulated play; `main` prints how well it holds
)
TRAINING_S, VALIDATION_S = (0.0, 5000.0), (5000.0, 5800.0)
BATCH = 48
_HEAD_WEIGHTS = {"kick": 3.0, "shot": 3.0, "first_kit": 0.5}
_SHORTEST_WINDOW = 10
_WINDOW_NOISE, _FRAME_NOISE = 0.15, 0.06
_VALIDATION_EPISODES = 1500
_TOLERANCE_S = 0.5


def make_episodes(
    game: MetricaGame, period_s: tuple[float, float], count: int, seed: int, progress: Progress
) -> tuple[Array, Array]:
    """Return features, (count, frames, features), and targets, (count, frames, HEADS)."""
    episodes = []
    for number in range(count):
        inputs, wanted = episode(game, period_s, np.random.default_rng([seed, int(period_s[0]), number]))
        episodes.append((inputs.astype(np.float16), wanted))
        progress("Simulating", number + 1, count)
    features, targets = zip(*episodes, strict=True)
    return np.stack(features), np.stack(targets)


def train(features: Array, targets: Array, steps: int, seed: int, progress: Progress) -> Weights:
    """Return `MODEL`'s weights, after training each of its members for `steps` batches."""
    head_weights = torch.tensor([_HEAD_WEIGHTS.get(name, 1.0) for name in HEADS])
    mirror, swap_kits = (torch.from_numpy(signs(feature_names())) for signs in (mirror_signs, kit_swap_signs))

    def loss_at(member: torch.nn.Module, step: int, rng: np.random.Generator) -> Tensor:
        # Camera shots are often short, so some batches are too.
        length = WINDOW_FRAMES if rng.random() < 0.5 else rng.integers(_SHORTEST_WINDOW, WINDOW_FRAMES)
        start = rng.integers(WINDOW_FRAMES - length + 1)
        chosen = rng.integers(len(features), size=BATCH), slice(start, start + length)
        inputs, wanted = torch.from_numpy(features[chosen]).float(), torch.from_numpy(targets[chosen])
        inputs[::2] *= mirror
        inputs[: BATCH // 2] *= swap_kits
        wanted[: BATCH // 2, :, FIRST_KIT] = 1 - wanted[: BATCH // 2, :, FIRST_KIT]
        # Real footage differs from the simulation, so each feature is stretched and shifted for a whole window.
        gain, shift = _WINDOW_NOISE * torch.randn(2, BATCH, 1, inputs.shape[2])
        with fast_training(inputs):
            logits = member(inputs * (1 + gain) + shift + _FRAME_NOISE * torch.randn_like(inputs)).float()
        errors = functional.binary_cross_entropy_with_logits(logits, wanted.nan_to_num(), reduction="none")
        return (errors * head_weights * wanted.isfinite()).mean()

    with seeded_training(seed):
        network = TorchSequence(MODEL.network)
        for number, member in enumerate(network.members, 1):
            name, loss = f"Pass model {number}", partial(loss_at, member)
            fit(member, loss, name=name, steps=steps, rate=4e-3, seed=seed, progress=progress, weight_decay=0.1)
    return network.weights()


def event_f1(scores: list[Array], targets: list[Array], kind: KickKind) -> float:
    """Return the F1 of this kind of kick over all the episodes."""
    counts = []
    for own, wanted in zip(scores, targets, strict=True):
        found, true = (_kicks(values, kind)[:, :2] / FPS for values in (own, wanted))
        matched = match_passes(found, true, [(0, len(own) / FPS)], _TOLERANCE_S)
        counts.append([len(matched.right_s), len(matched.false_s), len(matched.missed_s)])
    return float(event_metrics(np.sum(counts, axis=0))["event_f1"])


def least_completed(scores: list[Array], targets: list[Array]) -> float:
    """Return the score below which as many passes fall as really fail, so that completion rates come out right."""
    said, true = (np.concatenate(values)[:, COMPLETED] for values in (scores, targets))
    return round(float(np.quantile(said[np.isfinite(true)], 1 - np.nanmean(true))), 2)


def reliability(scores: list[Array], targets: list[Array]) -> str:
    """Say how often passes of each confidence are right."""
    confidence, right = [], []
    for own, wanted in zip(scores, targets, strict=True):
        found = _kicks(own, "pass", min_confidence=0.2)
        matched = match_times(found[:, 0] / FPS, _kicks(wanted, "pass")[:, 0] / FPS, _TOLERANCE_S)[0]
        confidence += found[:, 2].tolist()
        right += np.isin(np.arange(len(found)), matched).tolist()
    bins = np.digitize(confidence, [0.4, 0.6, 0.8, 0.95])
    return ", ".join(
        f"{np.mean(confidence, where=bins == i):.2f}: {np.mean(right, where=bins == i):.2f}" for i in np.unique(bins)
    )


def _kicks(scores: Array, kind: KickKind, min_confidence: float = MIN_CONFIDENCE) -> Floats:
    return find_kicks(scores, min_confidence, kind, MODEL.confidence_power)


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
        training = make_episodes(game, TRAINING_S, args.episodes, args.seed, progress)
        weights = train(*training, args.steps, args.seed, progress)
        held_out = make_episodes(game, VALIDATION_S, min(args.episodes, _VALIDATION_EPISODES), args.seed, progress)
    scorer, known = FrameScorer(MODEL, weights, feature_names()), np.isfinite(held_out[1][..., IN_PASS]).all(axis=1)
    scores, targets = [scorer(inputs.astype(np.float32)) for inputs in held_out[0][known]], list(held_out[1][known])
    name = f"bundled-{weights_hash(weights)[:8]}"
    TrajectoryDescription(name, MODEL, feature_names(), least_completed(scores, targets)).save(args.out, weights)
    passes, shots = event_f1(scores, targets, "pass"), event_f1(scores, targets, "shot")
    print(f"Event F1 on held-out simulated episodes: {passes:.3f} for passes, {shots:.3f} for shots")
    print(f"Confidence and share right: {reliability(scores, targets)}")


if __name__ == "__main__":
    main()
