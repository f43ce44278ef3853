"""What every pass model has, bundled or trained on a season: a recurrent network that scores windows of frames."""

import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.trajectory import feature_names, kit_swap_signs, mirror_signs
from throughball.models.networks.graph import Weights
from throughball.models.networks.sequence import SequenceNetwork
from throughball.models.trajectory.scores import HEADS

Array = NDArray[np.float32]
MAX_WINDOW_FRAMES = 1000
_FRAMES_AT_ONCE = 3584


@dataclass(frozen=True)
class PassModel:
    """A pass model as its file describes it."""

    network: SequenceNetwork
    heads: tuple[str, ...]
    """The name of each output, from `HEADS`."""
    window: int
    stride: int
    """The frames from one window's start to the next one's."""
    tapered: bool = False
    """Whether a window counts most at its middle."""
    confidence_power: float = 1.0
    """A kick's confidence is its summed score to this power."""

    def check(self, weights: Weights, features: Sequence[str]) -> None:
        """Raise `ValueError` unless this release can run the model with these weights and trajectory features."""
        self.network.check(weights)
        if unknown := [name for name in features if name not in feature_names()]:
            raise ValueError(f"it needs features that this release lacks, so upgrade: {', '.join(unknown)}")
        if len(features) > self.network.inputs:
            raise ValueError(f"it names {len(features)} features for {self.network.inputs} inputs")
        if len(self.heads) != self.network.layers[-1].width or "in_pass" not in self.heads:
            raise ValueError("it must name each of its outputs, and one of them in_pass")
        if not (0 < self.window <= MAX_WINDOW_FRAMES and self.stride > 0 and 0.1 <= self.confidence_power <= 10):
            raise ValueError(f"its window (up to {MAX_WINDOW_FRAMES} frames), stride or confidence is out of range")


class FrameScorer:
    """Scores frames with a model whose first inputs are the trajectory features named in `features`, if any."""

    def __init__(self, model: PassModel, weights: Weights, features: Sequence[str], threads: int = 1) -> None:
        from throughball.models.networks.openvino_sequence import compile_sequence  # slow, and few callers score

        self._model, self._threads = model, threads
        self._network = compile_sequence(model.network, weights, threads)
        self._is_first_kit = np.array(model.heads) == "first_kit"
        # Geometry is scored as it is, mirrored, with the kits swapped, and both, so that neither changes the result.
        mirror, swap = mirror_signs(features), kit_swap_signs(features)
        self._signs = np.ones((4 if features else 1, model.network.inputs), np.float32)
        self._signs[1::2, : len(features)] *= mirror
        self._signs[2:, : len(features)] *= swap

    def __call__(self, features: Array) -> Array:
        """Return probabilities, (frames, HEADS), for an unbroken run of frames. Heads that the model lacks are NaN."""
        length = min(len(features), self._model.window)
        last = len(features) - length
        windows = np.array([*range(0, last, min(self._model.stride, length)), last])[:, None] + np.arange(length)
        at_once = max(_FRAMES_AT_ONCE // (self._model.window * len(self._signs)), 1)
        batches = np.array_split(windows, math.ceil(len(windows) / at_once))
        if self._threads == 1:
            parts = [self._window_scores(features[batch]) for batch in batches]
        else:
            with ThreadPoolExecutor(self._threads) as pool:
                parts = list(pool.map(lambda batch: self._window_scores(features[batch]), batches))
        shares = np.bartlett(length + 2)[1:-1] if self._model.tapered else np.ones(length)
        total = np.bincount(windows.ravel(), np.tile(shares, len(windows)))
        scores = np.full((len(features), len(HEADS)), np.nan, np.float32)
        for head, values in zip(self._model.heads, np.moveaxis(np.concatenate(parts), 2, 0), strict=True):
            if head in HEADS:
                scores[:, HEADS.index(head)] = np.bincount(windows.ravel(), (values * shares).ravel()) / total
        return scores

    def _window_scores(self, windows: Array) -> Array:
        """Return (windows, frames, the model's heads): the mean over the ways round."""
        ways = windows[None] if len(self._signs) == 1 else windows * self._signs[:, None, None]
        scores = self._network(ways.reshape(-1, *windows.shape[1:]))[0].reshape(*ways.shape[:3], -1)
        scores[2:, ..., self._is_first_kit] = 1 - scores[2:, ..., self._is_first_kit]
        return np.asarray(scores.mean(axis=0))
