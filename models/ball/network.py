"""Our own recogniser: a small network, trained on variations of the paper's 100 patches.

Where it is in doubt, a linear model on ImageNet features has an equal say. They err on different things.
"""

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression

from throughball.features.ball.candidates import Patches
from throughball.models.ball.variations import decoy, varied
from throughball.models.detector.peaks import sigmoid
from throughball.models.networks.graph import INPUT, Graph, Weights
from throughball.models.networks.runtime import runner
from throughball.models.networks.shapes import check_array, output_shapes
from throughball.models.resnet18 import pretrained, resnet18
from throughball.models.weights_file import checking, load_described, model_file, save_weights
from throughball.plumbing.progress import Progress, silent
from throughball.settings import Settings
from throughball.tables.store import fingerprint

VERSION = 1
_KIND = "ball recogniser"
_BATCH = 64
_SURE_LOGIT = 4.0
_RESNET_PX = 96
_DECOYS_PER_BALL = 1.5
_MOST_LINEAR_EXAMPLES = 7000


def patch_network() -> Graph:
    g = Graph()
    x = g.conv("patch2", g.conv("patch1", INPUT, 16, 4, 2, padding=1), 32)
    x = g.conv("patch4", g.conv("patch3", x, 48, stride=2), 48)
    x = g.conv("patch6", g.conv("patch5", x, 64, stride=2), 64, 6, padding=0)
    g.outputs = (g.conv("is_ball", x, 1, 1, relu=False),)
    return g


@dataclass(frozen=True)
class _Description:
    network: Graph


class NetworkRecogniser(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """With a `folder`, fitted weights are kept there, and found again for the same patches and settings."""

    def __init__(self, settings: Settings, seed: int = 0, folder: Path | None = None, progress: Progress = silent):
        self.settings, self.seed, self.folder, self.progress = settings, seed, folder, progress

    def fit(self, patches: Patches, is_ball: NDArray[np.bool_]) -> Self:
        front = replace(resnet18(stages=3), outputs=("layer2_1_conv2+", "layer3_1_conv2+"))
        self._resnet = pretrained(front, self.settings)
        digest = hashlib.sha256(patches.tobytes() + is_ball.tobytes()).hexdigest()
        stamp = fingerprint(
            VERSION, digest, self.seed, self.settings.ball.network_steps, self.settings.inference.precision
        )
        file = model_file(self.folder, f"ball-{stamp[:12]}") if self.folder else None
        if file and file.exists():
            self.weights_, stored = load_described(file, _KIND, _Description)
            graph = stored.network
            with checking(file):
                output_shapes(graph, self.weights_, *patches.shape[1:3])
                check_array(self.weights_, "linear.weight", self._features(patches[0]).shape)
                check_array(self.weights_, "linear.bias", (1,))
        else:
            graph, self.weights_ = patch_network(), self._train(patches[is_ball], patches[~is_ball])
            if file:
                save_weights(file, _KIND, self.weights_, network=graph)
        self._network = runner(graph, self.weights_, self.settings.inference.model_copy(update={"precision": "fp32"}))
        self.classes_ = np.array([False, True])
        return self

    def decision_function(self, patches: Patches) -> NDArray[np.float32]:
        logits = []
        for patch in patches:
            logit = float(self._network(np.stack([np.rot90(patch, turns) for turns in range(4)]))[0].mean())
            if abs(logit) < _SURE_LOGIT:
                logit += self._features(patch) @ self.weights_["linear.weight"] + self.weights_["linear.bias"][0]
            logits.append(logit)
        return np.array(logits, np.float32)

    def predict_proba(self, patches: Patches) -> NDArray[np.float32]:
        return sigmoid(self.decision_function(patches)[:, None] * np.array([-1, 1]))

    def predict(self, patches: Patches) -> NDArray[np.bool_]:
        return self.decision_function(patches) > 0

    def _features(self, patch: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Return ResNet18's stage 2 on a 4×4 grid, and its stage 3 pooled."""
        middle, deep = (
            out[0] for out in self._resnet(np.asarray(cv2.resize(patch, (_RESNET_PX,) * 2), np.uint8)[None])
        )
        grid = cv2.resize(np.ascontiguousarray(middle.transpose(1, 2, 0)), (4, 4), interpolation=cv2.INTER_AREA)
        return np.concatenate([grid.ravel(), deep.mean(axis=(1, 2)), deep.max(axis=(1, 2))], dtype=np.float32)

    def _train(self, balls: Patches, others: Patches) -> Weights:
        import torch

        from throughball.models.fitting import fit, seeded_training
        from throughball.models.networks.torch_network import TorchNetwork

        steps, rng = self.settings.ball.network_steps, np.random.default_rng(self.seed)
        made, wanted = [], []
        for _ in range(max(steps // 16, 2)):
            decoys = [decoy(ball, others, rng) for ball in rng.choice(balls, round(_DECOYS_PER_BALL * len(balls)))]
            made += [varied(patch, others, rng) for patch in (*balls, *others, *decoys)]
            wanted += [True] * len(balls) + [False] * (len(others) + len(decoys))
        examples, is_ball = np.array(made), np.array(wanted)
        balance = torch.tensor((~is_ball).sum() / is_ball.sum()).sqrt()

        def loss_at(step: int, rng: np.random.Generator) -> torch.Tensor:
            chosen = rng.integers(len(examples), size=_BATCH)
            batch = np.rot90(examples[chosen], step % 4, (1, 2))[:, :: 1 if step % 8 < 4 else -1]
            logits, targets = network(torch.tensor(batch.copy()))[0].ravel(), torch.tensor(is_ball[chosen]).float()
            return torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, pos_weight=balance)

        with seeded_training(self.seed):
            network, name = TorchNetwork(patch_network()), "Ball recogniser"
            fit(network, loss_at, name=name, steps=steps, rate=6e-3, seed=self.seed, progress=self.progress)
        features = np.array([self._features(patch) for patch in examples[:_MOST_LINEAR_EXAMPLES]])
        mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-3
        linear = LogisticRegression(C=0.003, class_weight="balanced", max_iter=500)
        weight = linear.fit((features - mean) / spread, is_ball[: len(features)]).coef_[0] / spread
        return network.folded() | {
            "linear.weight": weight.astype(np.float32),
            "linear.bias": (linear.intercept_ - weight @ mean).astype(np.float32),
        }
