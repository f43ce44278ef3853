"""Metrics on passes as moments: event precision and recall, timing errors, and the paper's IRAR."""

from dataclasses import dataclass

import numpy as np

from throughball.features.geometry.scene import Floats
from throughball.features.matching import match_times
from throughball.features.spans import Span, within
from throughball.models.metrics.frames import f1, share

_BLIND_EVERY_S, _BLIND_LENGTH_S = 3.0, 1.4
_CHANCE_SHIFTS = (np.arange(8) + 1.37) / 10


@dataclass(frozen=True)
class Matched:
    """The times of each outcome, and for the right ones how far off their start and end were."""

    right_s: Floats
    false_s: Floats
    missed_s: Floats
    start_error_s: Floats
    end_error_s: Floats


def match_passes(predicted: Floats, truth: Floats, known: list[Span], tolerance_s: float) -> Matched:
    """Pairs predicted passes with true ones, both (n, 2) of start and end. A spare prediction is false only
    where the labels are `known`.
    """
    mine, theirs = match_times(predicted[:, 0], truth[:, 0], tolerance_s)
    spare_s = np.delete(predicted[:, 0], mine)
    start_error_s, end_error_s = np.abs(predicted[mine] - truth[theirs]).T
    return Matched(
        truth[theirs, 0], spare_s[within(spare_s, known)], np.delete(truth[:, 0], theirs), start_error_s, end_error_s
    )


def event_metrics(counts: Floats) -> dict[str, Floats]:
    """Precision, recall and F1, from the counts of right, false and missed passes, (..., 3)."""
    right, false, missed = np.moveaxis(counts, -1, 0)
    return {
        "event_precision": share(right, right + false),
        "event_recall": share(right, right + missed),
        "event_f1": f1(right, false, missed),
    }


def blind_passes(duration_s: float) -> Floats:
    """A guess every three seconds, without looking. Passes are so dense that it scores well."""
    starts_s = np.arange(_BLIND_EVERY_S / 2, duration_s, _BLIND_EVERY_S)
    return np.column_stack([starts_s, starts_s + _BLIND_LENGTH_S])


def agreement_counts(predicted_s: Floats, provider_s: Floats, stretch: Span, tolerance_s: float) -> Floats:
    """In one stretch: pairs, pairs by chance, and both raters' passes together.

    Chance is the mean number of pairs when the predicted passes are rotated around the stretch.
    """
    start_s, end_s = stretch
    mine, theirs = (times[(times >= start_s) & (times <= end_s)] - start_s for times in (predicted_s, provider_s))
    length_s = end_s - start_s
    pairs = len(match_times(mine, theirs, tolerance_s)[0])
    chance = np.mean(
        [len(match_times((mine + turn * length_s) % length_s, theirs, tolerance_s)[0]) for turn in _CHANCE_SHIFTS]
    )
    return np.array([pairs, chance, len(mine) + len(theirs)])


def irar(counts: Floats) -> Floats:
    """The Inter-Rater Agreement Rate, 1 - (1 - p_o) / (1 - p_e), from `agreement_counts` summed, (..., 3)."""
    pairs, chance, passes = np.moveaxis(counts, -1, 0)
    return share(pairs - chance, passes / 2 - chance)
