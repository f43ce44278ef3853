"""Labelled videos, split for training and validation, with their features on disk so that memory stays flat."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import IO

import numpy as np
from numpy.random import Generator

from throughball.models.classifiers.examples import Array, Example
from throughball.models.trajectory.scores import IN_PASS

VALIDATION_SHARE = 0.2
_MOST_VALIDATION_VIDEOS = 8


@dataclass(frozen=True)
class Run:
    """Frames in a row that lie within one video, one segment and one split."""

    first_row: int
    targets: Array


Window = tuple[Run, int, int]
"""A run, the window's first frame in it, and its length."""


class Corpus:
    """From five videos up, whole videos are held out for validation; below that, the end of each."""

    def __init__(self, videos: Iterable[tuple[Example, Array]], count: int, scratch: IO[bytes]) -> None:
        self.training: list[Run] = []
        self.validation: list[Run] = []
        self.inputs = 0
        self._file = scratch
        held_out = min(int(count * VALIDATION_SHARE), _MOST_VALIDATION_VIDEOS)
        whole = {int((index + 0.5) * count / held_out) for index in range(held_out)}
        rows = 0
        for number, (example, targets) in enumerate(videos):
            known = np.flatnonzero(np.isfinite(targets[:, IN_PASS]))
            if not len(known):
                continue
            # Frames before `split` are for training, and the others for validation.
            if whole:
                split = 0 if number in whole else len(targets)
            else:
                split = known[int(len(known) * (1 - VALIDATION_SHARE))]
            for segment in example.segments:
                sides = (
                    (self.training, segment.start, min(segment.stop, split)),
                    (self.validation, max(segment.start, split), segment.stop),
                )
                for runs, start, stop in sides:
                    if np.isfinite(targets[start:stop, IN_PASS]).any():
                        runs.append(Run(rows + start, targets[start:stop]))
            scratch.write(example.features.tobytes())
            rows, self.inputs = rows + len(targets), example.features.shape[1]

    def features(self, run: Run, start: int = 0, length: int | None = None) -> Array:
        """Read a run's features, (frames, inputs), or those of a window in it."""
        length = len(run.targets) if length is None else length
        row_bytes = np.dtype(np.float32).itemsize * self.inputs
        self._file.seek(row_bytes * (run.first_row + start))
        return np.frombuffer(self._file.read(row_bytes * length), np.float32).reshape(length, self.inputs)

    def batches(self, window: int, stride: int, size: int, most: int | None, rng: Generator) -> list[list[Window]]:
        """Return an epoch, shuffled. Windows start at a new phase each time, and each holds some known label."""
        starts = [_starts(run, window, min(stride, window), rng) for run in self.training]
        owners = np.repeat(np.arange(len(starts)), [len(own) for own in starts])
        everyone = np.concatenate(starts)
        by_length = defaultdict(list)
        for index in rng.permutation(len(owners))[:most]:
            run = self.training[owners[index]]
            length = min(window, len(run.targets))
            by_length[length].append((run, int(everyone[index]), length))
        batches = [group[i : i + size] for group in by_length.values() for i in range(0, len(group), size)]
        return [batches[index] for index in rng.permutation(len(batches))]

    def load(self, batch: list[Window]) -> tuple[Array, Array]:
        """Return a batch's features, (windows, frames, inputs), and its targets."""
        targets = [run.targets[start : start + length] for run, start, length in batch]
        return np.stack([self.features(*window) for window in batch]), np.stack(targets)


def labels_of(runs: list[Run]) -> Array:
    """Return the runs' frames' labels in order; NaN is unknown."""
    return np.concatenate([np.empty(0, np.float32), *(run.targets[:, IN_PASS] for run in runs)])


def _starts(run: Run, window: int, stride: int, rng: Generator) -> np.ndarray:
    """Return the first frames of a run's windows, which reach both its ends."""
    window = min(window, len(run.targets))
    last = len(run.targets) - window
    starts = np.unique(np.r_[0, np.arange(rng.integers(stride), last, stride), last])
    known = np.r_[0, np.cumsum(np.isfinite(run.targets[:, IN_PASS]))]
    return np.asarray(starts[known[starts + window] > known[starts]])
