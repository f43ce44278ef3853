"""One interface for every model: from a video's features to frame scores, and from those to passes."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from throughball.errors import UsageError
from throughball.features.geometry.scene import Floats
from throughball.features.spans import runs_of
from throughball.models.classifiers.architectures import ARCHITECTURES, Architecture
from throughball.models.classifiers.examples import Array, Example
from throughball.models.networks.graph import Weights
from throughball.models.trajectory.base import kicks_by_camera_shot, segment_scores
from throughball.models.trajectory.events import MIN_CONFIDENCE
from throughball.models.trajectory.scores import HEADS, IN_PASS, TrajectoryModel
from throughball.models.weights_file import load_weights, model_file, save_weights
from throughball.tables.store import fingerprint

FeatureSettings = dict[str, str]
"""What a model's inputs were made with, by the name of the setting."""


@dataclass(frozen=True)
class Classifier:
    architecture: Architecture
    weights: Weights
    stride: int
    threshold: float = 0.5
    """On the frame score: Youden's, from validation data."""
    min_confidence: float = MIN_CONFIDENCE
    """On a trajectory model's kicks."""

    def scores(self, example: Example) -> Array:
        """(frames, heads). Heads that the model lacks are NaN."""
        if self.architecture.family == "trajectory":
            return segment_scores(self._trajectory, example.features, example.segments)
        scores = np.full((len(example.features), len(HEADS)), np.nan, np.float32)
        scores[:, IN_PASS] = self._in_pass(example.features)
        return scores

    def passes(self, scores: Array, camera_shots: list[slice], min_confidence: float | None = None) -> Floats:
        """(n, 3) of start frame, end frame and confidence."""
        if self.architecture.family == "trajectory":
            return kicks_by_camera_shot(scores, camera_shots, min_confidence or self.min_confidence)
        # The paper stops at the 0/1 vector. Here each run of ones is a pass, so first-time passes merge.
        edges = runs_of(scores[:, IN_PASS] >= self.threshold)
        found = np.array([(max(a - 0.5, 0), b - 0.5, scores[a:b, IN_PASS].mean()) for a, b in edges]).reshape(-1, 3)
        return np.asarray(found[found[:, 2] >= (min_confidence or 0)])

    def save(self, folder: Path, features: FeatureSettings) -> str:
        """Returns the version, which names the file and changes with anything in it."""
        facts: dict[str, object] = {
            "model": self.architecture.name,
            "window": self.architecture.window,
            "stride": self.stride,
        }
        facts |= {"threshold": self.threshold, "min_confidence": self.min_confidence, "features": features}
        arrays = {name: hashlib.sha256(values.tobytes()).hexdigest() for name, values in self.weights.items()}
        version = f"{self.architecture.name}-{fingerprint(facts, arrays)[:8]}"
        save_weights(model_file(folder, version), "classifier", self.weights, **facts)
        return version

    @classmethod
    def load(cls, folder: Path, version: str, features: FeatureSettings) -> "Classifier":
        """Refuses a model whose inputs were made with other settings than `features`."""
        path = model_file(folder, version)
        if not path.is_file():
            raise UsageError(f"{path}: no such model; the `training` table and the report list the versions")
        weights, facts = load_weights(path, "classifier")
        for name, value in facts["features"].items():
            if features[name] != value:
                raise UsageError(
                    f"{path}: trained with {name} = {value}, but the season now has {features[name]}. "
                    "Restore that setting, or pin a model that was trained with this one"
                )
        architecture = replace(ARCHITECTURES[facts["model"]], window=facts["window"])
        return cls(architecture, weights, facts["stride"], facts["threshold"], facts["min_confidence"])

    @cached_property
    def _trajectory(self) -> TrajectoryModel:
        return TrajectoryModel(self.weights)

    @cached_property
    def _in_pass(self) -> Callable[[Array], Array]:
        if self.architecture.name == "random":
            draws = np.random.default_rng(int(self.weights["seed"][0]))
            return lambda x: draws.random(len(x), np.float32)
        if self.architecture.family == "baseline":
            return lambda features: np.full(len(features), self.weights["answer"][0])
        import torch

        from throughball.models.classifiers.sequence_classification import SequenceClassifier

        gates, inputs = self.weights["lstm.weight_ih_l0"].shape
        with torch.device("meta"):  # no random weights, so scoring leaves torch's random stream alone
            network = SequenceClassifier(inputs, gates // 2)
        network.load_state_dict({name: torch.tensor(value) for name, value in self.weights.items()}, assign=True)
        return lambda features: network.frame_scores(features, self.architecture.window, self.stride)
