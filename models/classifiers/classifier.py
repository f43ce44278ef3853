"""One interface for every model: from a video's features to frame scores, and from those to passes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from throughball.errors import UsageError
from throughball.features.geometry.scene import Floats
from throughball.features.spans import runs_of
from throughball.models.classifiers.architectures import Architecture
from throughball.models.classifiers.examples import Array, Example
from throughball.models.networks.graph import Weights
from throughball.models.networks.shapes import check_array
from throughball.models.pass_model import FrameScorer, PassModel
from throughball.models.trajectory.events import MIN_CONFIDENCE, kicks_by_camera_shot
from throughball.models.trajectory.scores import HEADS, IN_PASS
from throughball.models.weights_file import checking, load_described, model_file, save_weights, weights_hash
from throughball.tables.store import fingerprint

_KIND = "classifier"


@dataclass(frozen=True)
class _Description:
    architecture: Architecture
    model: PassModel | None
    threshold: float
    min_confidence: float
    embeddings: str | None
    """Which weights ResNet18 had, if the model reads embeddings."""


@dataclass(frozen=True)
class Classifier:
    architecture: Architecture
    model: PassModel | None
    """None for a baseline."""
    weights: Weights
    threshold: float = 0.5
    """On the frame score: Youden's, from validation data."""
    min_confidence: float = MIN_CONFIDENCE
    """On a trajectory model's kicks."""
    threads: int = field(default=1, kw_only=True)
    """The cores that scoring may use. It changes no number."""

    def scores(self, example: Example) -> Array:
        """Return (frames, HEADS). Heads that the model lacks are NaN, and frames in no segment score 0."""
        scores = np.zeros((len(example.features), len(HEADS)), np.float32)
        for segment in example.segments:
            scores[segment] = self._score(example.features[segment])
        return scores

    def passes(self, scores: Array, camera_shots: list[slice], min_confidence: float | None = None) -> Floats:
        """Return (n, 3) of start frame, end frame and confidence."""
        if self.model and "kick" in self.model.heads:
            least = min_confidence or self.min_confidence
            return kicks_by_camera_shot(scores, camera_shots, least, "pass", self.model.confidence_power)
        # The paper stops at the 0/1 vector. Here each run of ones is a pass, so first-time passes merge.
        edges = runs_of(scores[:, IN_PASS] >= self.threshold)
        found = np.array([(max(a - 0.5, 0), b - 0.5, scores[a:b, IN_PASS].mean()) for a, b in edges]).reshape(-1, 3)
        return np.asarray(found[found[:, 2] >= (min_confidence or 0)])

    def save(self, folder: Path, embeddings: str) -> str:
        """Write the model and return its version, which names the file and changes with anything in it.

        `embeddings` says which weights the season's ResNet18 has.
        """
        needed = embeddings if "embeddings" in self.architecture.inputs else None
        description = _Description(self.architecture, self.model, float(self.threshold), self.min_confidence, needed)
        version = f"{self.architecture.name}-{fingerprint(description, weights_hash(self.weights))[:8]}"
        save_weights(model_file(folder, version), _KIND, self.weights, **vars(description))
        return version

    @classmethod
    def load(cls, folder: Path, version: str, embeddings: str, threads: int = 1) -> "Classifier":
        """Read a model, unless its inputs would now mean something else.

        Another detector, tracker or precision only measures the same things a little differently. Other ResNet18
        weights give unrelated numbers.
        """
        path = model_file(folder, version)
        if not path.is_file():
            raise UsageError(f"{path}: no such model; the `training` table and the report list the versions")
        weights, stored = load_described(path, _KIND, _Description)
        with checking(path):
            _check(stored, weights)
        if "embeddings" in stored.architecture.inputs and stored.embeddings != embeddings:
            raise UsageError(
                f"{path}: trained with embeddings from the weights {stored.embeddings!s:.40}, but the season's come "
                f"from {embeddings}. Restore the setting embeddings.weights, or pin a model that was trained with these"
            )
        return cls(stored.architecture, stored.model, weights, stored.threshold, stored.min_confidence, threads=threads)

    @cached_property
    def _score(self) -> Callable[[Array], Array]:
        if self.model:
            return FrameScorer(self.model, self.weights, self.architecture.features, self.threads)
        draws = np.random.default_rng(int(self.weights["seed"][0]))

        def baseline(features: Array) -> Array:
            scores = np.full((len(features), len(HEADS)), np.nan, np.float32)
            is_random = self.architecture.name == "random"
            scores[:, IN_PASS] = draws.random(len(features), np.float32) if is_random else self.weights["answer"][0]
            return scores

        return baseline


def _check(stored: _Description, weights: Weights) -> None:
    """Raise `ValueError` unless the parts of a file agree with each other."""
    architecture = stored.architecture
    if not (stored.threshold >= 0 and 0 < stored.min_confidence <= 1 and 0 < architecture.embedding_scale <= 1e3):
        raise ValueError("a threshold or the embeddings' scale is out of range")
    if (
        architecture.inputs.count("trajectory") != bool(architecture.features)
        or "trajectory" in architecture.inputs[1:]
    ):
        raise ValueError("its trajectory features must be named, and come first")
    if stored.model is None:
        check_array(weights, "answer", (1,))
        check_array(weights, "seed", (1,))
        if weights["seed"][0] < 0 or architecture.inputs:
            raise ValueError("a baseline has a seed from 0 up, and no inputs")
        return
    stored.model.check(weights, architecture.features)
    if stored.model.network.inputs != architecture.width:
        raise ValueError(
            f"its inputs give {architecture.width} values, and its network takes {stored.model.network.inputs}"
        )
