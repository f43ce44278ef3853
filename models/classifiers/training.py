"""The one training loop of every model in a scenario."""

import math
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from throughball.models.classifiers.architectures import Architecture
from throughball.models.classifiers.classifier import Classifier
from throughball.models.classifiers.corpus import Corpus, labels_of
from throughball.models.classifiers.examples import Example
from throughball.models.classifiers.sequence_classification import SequenceClassifier
from throughball.models.metrics.frames import Ranking
from throughball.models.networks.devices import choose_device
from throughball.models.networks.graph import Weights
from throughball.models.trajectory.network import TrajectoryNetwork
from throughball.models.trajectory.scores import IN_PASS
from throughball.models.weights_file import TRAJECTORY, load_weights
from throughball.plumbing.progress import Progress
from throughball.settings import Inference, Training


@dataclass(frozen=True)
class Epoch:
    number: int
    training_loss: float
    validation_ap: float


@dataclass(frozen=True)
class Outcome:
    classifier: Classifier
    epochs: list[Epoch]
    chosen: Epoch


def train(
    architecture: Architecture, corpus: Corpus, settings: Training, seed: int, progress: Progress, inference: Inference
) -> Outcome:
    """Keeps the epoch with the best validation AP; the last one if validation has only one class."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    weights, network = _start(architecture, corpus, seed)
    best = _validated(Classifier(architecture, weights, settings.stride), corpus, Epoch(0, math.nan, math.nan))
    epochs = [best.chosen]
    if network is None or architecture.rate is None:
        return best
    device = choose_device(inference)
    torch.set_num_threads(inference.cores)
    network.to(device)
    heads = slice(None) if architecture.family == "trajectory" else slice(IN_PASS, IN_PASS + 1)
    # Adam's rate must grow with the square root of the batch size to learn as much from an epoch.
    optimiser = torch.optim.Adam(network.parameters(), architecture.rate * math.sqrt(settings.batch_size), fused=True)
    for number in range(1, settings.epochs + 1):
        network.train()
        batches = corpus.batches(
            architecture.window, settings.stride, settings.batch_size, settings.windows_per_epoch, rng
        )
        losses = []
        for batch in batches:
            features, targets = (torch.from_numpy(values).to(device) for values in corpus.load(batch))
            known = targets[..., heads].isfinite()
            loss = functional.binary_cross_entropy_with_logits(network(features)[known], targets[..., heads][known])
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            losses.append(loss.item())
            progress(architecture.title, number - 1 + len(losses) / len(batches), settings.epochs)
        classifier = Classifier(architecture, _weights_of(network), settings.stride)
        latest = _validated(classifier, corpus, Epoch(number, float(np.mean(losses)), math.nan))
        epochs.append(latest.chosen)
        # Random starting weights are never kept; the bundled ones are, if tuning doesn't beat them.
        untrained = architecture.family == "sequence" and best.chosen.number == 0
        if untrained or not latest.chosen.validation_ap <= best.chosen.validation_ap:
            best = latest
    return replace(best, epochs=epochs)


def _start(architecture: Architecture, corpus: Corpus, seed: int) -> tuple[Weights, nn.Module | None]:
    if architecture.family == "baseline":
        mostly_passes = bool(np.nanmean(labels_of(corpus.training)) > 0.5)
        answer = mostly_passes == (architecture.name == "most_frequent")
        return {"answer": np.array([answer], np.float32), "seed": np.array([seed], np.float32)}, None
    network: nn.Module
    if architecture.family == "sequence":
        network = SequenceClassifier(corpus.inputs, architecture.hidden or 0)
    else:
        weights = load_weights(TRAJECTORY, "trajectory")[0]
        # Further inputs start with no say, so the model starts as the bundled one.
        for name in (name for name in weights if name.endswith("embed.weight")):
            weights[name] = np.pad(weights[name], ((0, 0), (0, corpus.inputs - weights[name].shape[1])))
        network = TrajectoryNetwork(corpus.inputs)
        network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    return _weights_of(network), network


def _weights_of(network: nn.Module) -> Weights:
    return {name: value.cpu().numpy().copy() for name, value in network.state_dict().items()}


def _validated(classifier: Classifier, corpus: Corpus, epoch: Epoch) -> Outcome:
    labels = labels_of(corpus.validation)
    if {0, 1} <= set(labels):
        examples = (Example(corpus.features(run), [slice(0, len(run.targets))]) for run in corpus.validation)
        scores = np.concatenate([classifier.scores(example)[:, IN_PASS] for example in examples])
        ranking = Ranking.of(scores[np.isfinite(labels)], labels[np.isfinite(labels)] == 1)
        epoch = replace(epoch, validation_ap=float(ranking.average_precision()))
        if classifier.architecture.family != "baseline":
            classifier = replace(classifier, threshold=ranking.youden_threshold())
    return Outcome(classifier, [epoch], epoch)
