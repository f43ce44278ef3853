"""The paper's frame metrics (section 6). They work on counts, so a leading axis of bootstrap draws comes free."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from throughball.features.geometry.scene import Floats


def share(part: ArrayLike, whole: ArrayLike) -> Floats:
    """`part` divided by `whole`. It is 0 when there is nothing to take a share of, as in the paper's tables."""
    return np.asarray(np.divide(part, np.where(np.equal(whole, 0), 1, whole)), float)


def f1(right: ArrayLike, false: ArrayLike, missed: ArrayLike) -> Floats:
    """The F1 score, of frames or of events, from the counts of true positives, false positives and false negatives."""
    doubled = 2 * np.asarray(right)
    return share(doubled, doubled + false + missed)


def confusion(predicted: NDArray[np.bool_], truth: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """(frames, 4): true positive, false positive, false negative, true negative."""
    return np.column_stack([predicted & truth, predicted & ~truth, ~predicted & truth, ~predicted & ~truth])


def threshold_metrics(counts: Floats) -> dict[str, Floats]:
    """The paper's six figures, by its names for them, from `confusion` summed over frames, (..., 4)."""
    hit, false, missed, rejected = np.moveaxis(counts, -1, 0)
    return {
        "Acc": share(hit + rejected, counts.sum(axis=-1)),
        "F1": f1(hit, false, missed),
        "Prec": share(hit, hit + false),
        "Rec": share(hit, hit + missed),
        "PrecNo": share(rejected, rejected + missed),
        "RecNo": share(rejected, rejected + false),
    }


@dataclass(frozen=True)
class Ranking:
    """How many positives and negatives, (..., thresholds), score at or above each falling threshold."""

    thresholds: Floats
    positives: Floats
    negatives: Floats

    @classmethod
    def of(cls, scores: NDArray[np.floating], truth: NDArray[np.bool_]) -> "Ranking":
        negated, level = np.unique(-scores, return_inverse=True)
        return cls(-negated.astype(float), np.cumsum(np.bincount(level, truth)), np.cumsum(np.bincount(level, ~truth)))

    @property
    def recall(self) -> Floats:
        return share(self.positives, self.positives[..., -1:])

    @property
    def precision(self) -> Floats:
        return share(self.positives, self.positives + self.negatives)

    @property
    def false_positive_rate(self) -> Floats:
        return share(self.negatives, self.negatives[..., -1:])

    def average_precision(self) -> Floats:
        return np.asarray((np.diff(self.recall, prepend=0) * self.precision).sum(axis=-1))

    def area_under_roc(self) -> Floats:
        """The area under the ROC curve, which is NaN if the frames are all of one class."""
        height = self.recall - np.diff(self.recall, prepend=0) / 2
        area = (np.diff(self.false_positive_rate, prepend=0) * height).sum(axis=-1)
        return np.where(self.positives[..., -1] * self.negatives[..., -1] > 0, area, np.nan)

    def youden_threshold(self) -> float:
        return float(self.thresholds[np.argmax(self.recall - self.false_positive_rate)])
