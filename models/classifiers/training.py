"""The one training loop of every model in a scenario."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from throughball.models.classifiers.architectures import Architecture
from throughball.models.classifiers.classifier import Classifier
from throughball.models.classifiers.corpus import Corpus, labels_of
from throughball.models.classifiers.examples import Example
from throughball.models.classifiers.sequence_classification import sequence_classifier
from throughball.models.fitting import seeded_training
from throughball.models.metrics.frames import Ranking
from throughball.models.networks.devices import Device, choose_device
from throughball.models.networks.torch_sequence import TorchSequence
from throughball.models.trajectory.bundled import bundled, bundled_weights
from throughball.models.trajectory.scores import HEADS, IN_PASS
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
    """Return the model of the epoch with the best validation AP; the last one if validation has only one class."""
    device = choose_device(inference) if architecture.rate else "cpu"
    with seeded_training(seed, device, inference.cores):
        start = replace(_untrained(architecture, corpus, settings.stride, seed), threads=inference.cores)
        best = _validated(start, corpus, Epoch(0, math.nan, math.nan))
        epochs = [best.chosen]
        for latest in _epochs(start, corpus, settings, np.random.default_rng(seed), device, progress):
            epochs.append(latest.chosen)
            # Random starting weights are never kept; the bundled ones are, if tuning doesn't beat them.
            is_random = architecture.family == "sequence" and best.chosen.number == 0
            ap = latest.chosen.validation_ap
            if is_random or math.isnan(ap) or ap > best.chosen.validation_ap:
                best = latest
    return replace(best, epochs=epochs)


def _untrained(architecture: Architecture, corpus: Corpus, stride: int, seed: int) -> Classifier:
    if architecture.family == "baseline":
        mostly_passes = bool(np.nanmean(labels_of(corpus.training)) > 0.5)
        answer = mostly_passes == (architecture.name == "most_frequent")
        weights = {"answer": np.array([answer], np.float32), "seed": np.array([seed], np.float32)}
        return Classifier(architecture, None, weights)
    if architecture.family == "sequence":
        model = sequence_classifier(corpus.inputs, architecture.hidden or 0, architecture.window, stride)
        return Classifier(architecture, model, TorchSequence(model.network).weights())
    model, weights = bundled().model, bundled_weights()
    # Further inputs start with no say, so the model starts as the bundled one.
    for member in range(model.network.members):
        first = f"members.{member}.{model.network.layers[0].name}.weight"
        weights[first] = np.pad(weights[first], ((0, 0), (0, corpus.inputs - model.network.inputs)))
    model = replace(model, network=replace(model.network, inputs=corpus.inputs))
    return Classifier(replace(architecture, features=bundled().features), model, weights)


def _epochs(
    start: Classifier, corpus: Corpus, settings: Training, rng: Generator, device: Device, progress: Progress
) -> Iterator[Outcome]:
    """Yield the model after each epoch, validated. A model that isn't trained has none."""
    architecture = start.architecture
    if start.model is None or architecture.rate is None:
        return
    with torch.random.fork_rng([]):  # its own random weights are replaced at once, and shouldn't shift the stream
        network = TorchSequence(start.model.network, start.weights).to(device)
    heads = [HEADS.index(head) for head in start.model.heads]
    # Adam's rate must grow with the square root of the batch size to learn as much from an epoch.
    optimiser = torch.optim.Adam(network.parameters(), architecture.rate * math.sqrt(settings.batch_size), fused=True)
    for number in range(1, settings.epochs + 1):
        batches = corpus.batches(
            architecture.window, settings.stride, settings.batch_size, settings.windows_per_epoch, rng
        )
        losses = []
        for batch in batches:
            inputs, wanted = corpus.load(batch)
            features, targets = (torch.from_numpy(values).to(device) for values in (inputs, wanted[..., heads]))
            known = targets.isfinite()
            loss = functional.binary_cross_entropy_with_logits(network(features)[known], targets[known])
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            losses.append(loss.item())
            progress(architecture.title, number - 1 + len(losses) / len(batches), settings.epochs)
        trained = replace(start, weights=network.weights())
        yield _validated(trained, corpus, Epoch(number, float(np.mean(losses)), math.nan))


def _validated(classifier: Classifier, corpus: Corpus, epoch: Epoch) -> Outcome:
    """Return the epoch with its validation AP, and the classifier with Youden's threshold."""
    labels = labels_of(corpus.validation)
    if {0, 1} <= set(labels):
        examples = (Example(corpus.features(run), [slice(0, len(run.targets))]) for run in corpus.validation)
        scores = np.concatenate([classifier.scores(example)[:, IN_PASS] for example in examples])
        ranking = Ranking.of(scores[np.isfinite(labels)], labels[np.isfinite(labels)] == 1)
        epoch = replace(epoch, validation_ap=float(ranking.average_precision()))
        if classifier.architecture.family != "baseline":
            classifier = replace(classifier, threshold=ranking.youden_threshold())
    return Outcome(classifier, [epoch], epoch)
