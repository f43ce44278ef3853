"""Every figure for one model on a set of test videos, with block-bootstrap intervals."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.scene import Floats
from throughball.features.spans import Span, runs_of
from throughball.features.video.picture import FPS
from throughball.models.metrics.events import agreement_counts, blind_passes, event_metrics, irar, match_passes
from throughball.models.metrics.frames import Ranking, confusion, share, threshold_metrics

TOLERANCES_S = (0.5, 1.5, 3.0)
IRAR_TOLERANCES_S = (0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0)
BASES = ("accuracy", "agreement")
"""The values of `labels.basis`, the more telling one first."""
DRAWS = 400
_BLOCK_S, _MOST_BLOCKS, _FEWEST_BLOCKS = 10.0, 500, 3
_SCORE_LEVELS = 200
_IRAR_PIECE_S = 300
Row = dict[str, Any]


@dataclass(frozen=True)
class Tested:
    """A model's output on one video, with the truth."""

    scores: NDArray[np.float32]
    predicted: Floats
    """The model's passes, (n, 2) of start and end in seconds."""
    labels: NDArray[np.bool_]
    bases: NDArray[np.object_]
    """Each frame's basis, or None where its label is unknown."""
    passes: dict[str, Floats]
    """The true passes, by basis."""
    provider_s: Floats
    stretches: list[Span]


def figures(videos: list[Tested], threshold: float) -> Iterator[Row]:
    """Rows of the `metrics` table. `threshold` is the Youden threshold from validation data."""
    for basis in BASES:
        known = [video.bases == basis for video in videos]
        if any(mask.any() for mask in known):
            blocks = _Blocks(known)
            for row in (
                *_frame_figures(videos, known, blocks, threshold),
                *_event_figures(videos, known, blocks, basis),
            ):
                yield {"basis": basis, **row}
    yield from _irar_figures(videos)


def _draws(blocks: int) -> Floats:
    """(1 + draws, blocks): how often each block counts. The first row is the data as it is."""
    resampled = np.random.default_rng(0).multinomial(
        blocks, np.full(blocks, 1 / blocks), DRAWS * (blocks >= _FEWEST_BLOCKS)
    )
    return np.vstack([np.ones(blocks), resampled])


def _row(metric: str, values: Floats, support: float, **more: Any) -> Row:
    draws = values[1:][np.isfinite(values[1:])]
    low, high = np.percentile(draws, [2.5, 97.5]) if len(draws) else (math.nan, math.nan)
    return {"metric": metric, "value": values[0], "low": low, "high": high, "support": int(support), **more}


class _Blocks:
    """Neighbouring frames are not independent, so the bootstrap draws whole stretches of labelled frames."""

    def __init__(self, known: list[NDArray[np.bool_]]) -> None:
        length = max(_BLOCK_S * FPS, sum(mask.sum() for mask in known) / _MOST_BLOCKS)
        self.of_frame, self.count = [], 0
        for mask in known:
            own = max(round(mask.sum() / length), 1)
            self.of_frame.append(self.count + np.maximum(np.cumsum(mask) - 1, 0) * own // max(mask.sum(), 1))
            self.count += own * int(mask.any())
        self.weights = _draws(self.count)

    def sums(self, blocks: NDArray[np.intp], values: NDArray[Any] | None = None) -> Floats:
        """(1 + draws,): the total of values that belong to these blocks."""
        return np.asarray(self.weights @ np.bincount(blocks, values, self.count))

    def at(self, times_s: list[Floats]) -> NDArray[np.intp]:
        """The blocks that these moments lie in. `times_s` has an array for each video."""
        own = (
            frames[np.clip((t * FPS).astype(int), 0, len(frames) - 1)]
            for frames, t in zip(self.of_frame, times_s, strict=True)
        )
        return np.asarray(np.minimum(np.concatenate(list(own)), self.count - 1))


def _frame_figures(
    videos: list[Tested], known: list[NDArray[np.bool_]], blocks: _Blocks, youden: float
) -> Iterator[Row]:
    def gathered(arrays: list[NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([values[mask] for values, mask in zip(arrays, known, strict=True)])

    scores, truth, block = (
        gathered([v.scores for v in videos]),
        gathered([v.labels for v in videos]),
        gathered(blocks.of_frame),
    )
    exact = Ranking.of(scores, truth)
    for name, threshold in (
        ("0.5", 0.5),
        ("0.9", 0.9),
        ("youden", youden),
        ("youden_on_test", exact.youden_threshold()),
    ):
        counts = np.column_stack(
            [blocks.sums(block, outcome) for outcome in confusion(scores.astype(float) >= threshold, truth).T]
        )
        for metric, values in threshold_metrics(counts).items():
            yield _row(metric, values, len(scores), threshold_name=name, threshold=threshold)
    # The figures are exact; their intervals come from scores rounded to a few hundred levels.
    edges = np.unique(np.quantile(scores, np.linspace(0, 1, _SCORE_LEVELS + 1)[:-1], method="lower"))
    cell = block * len(edges) + len(edges) - np.searchsorted(edges, scores, "right")
    counts_by_level = (
        np.bincount(cell, side, blocks.count * len(edges)).reshape(blocks.count, -1) for side in (truth, ~truth)
    )
    drawn = Ranking(edges[::-1], *(np.cumsum(blocks.weights @ counts, axis=1) for counts in counts_by_level))
    measures: dict[str, Callable[[Ranking], Floats]] = {"AP": Ranking.average_precision, "AUC": Ranking.area_under_roc}
    for metric, measure in measures.items():
        yield _row(metric, np.r_[measure(exact), measure(drawn)[1:]], len(scores))


def _event_figures(videos: list[Tested], known: list[NDArray[np.bool_]], blocks: _Blocks, basis: str) -> Iterator[Row]:
    spans = [[(a / FPS, b / FPS) for a, b in runs_of(mask)] for mask in known]
    support = sum(len(video.passes[basis]) for video in videos)
    for prefix, predicted in (
        ("", [v.predicted for v in videos]),
        ("blind_", [blind_passes(len(v.scores) / FPS) for v in videos]),
    ):
        for tolerance_s in TOLERANCES_S:
            found = [
                match_passes(own, video.passes[basis], own_spans, tolerance_s)
                for own, video, own_spans in zip(predicted, videos, spans, strict=True)
            ]
            right, false, missed = (
                blocks.at([getattr(m, name) for m in found]) for name in ("right_s", "false_s", "missed_s")
            )
            for metric, values in event_metrics(
                np.column_stack([blocks.sums(x) for x in (right, false, missed)])
            ).items():
                yield _row(prefix + metric, values, support, tolerance_s=tolerance_s)
            for metric in () if prefix else ("start_error_s", "end_error_s"):
                errors = np.concatenate([getattr(matched, metric) for matched in found])
                pairs = blocks.sums(right, np.isfinite(errors))
                mean = np.where(pairs > 0, share(blocks.sums(right, np.nan_to_num(errors)), pairs), np.nan)
                yield _row(metric, mean, pairs[0], tolerance_s=tolerance_s)


def _irar_figures(videos: list[Tested]) -> Iterator[Row]:
    """IRAR at each tolerance. Stretches are cut into pieces of about five minutes, which the bootstrap draws."""
    pieces = [
        (video, (float(a), float(b)))
        for video in videos
        for start_s, end_s in video.stretches
        for a, b in pairwise(np.linspace(start_s, end_s, max(round((end_s - start_s) / _IRAR_PIECE_S), 1) + 1))
    ]
    for tolerance_s in IRAR_TOLERANCES_S if pieces else ():
        counts = np.array(
            [agreement_counts(v.predicted[:, 0], v.provider_s, piece, tolerance_s) for v, piece in pieces]
        )
        support = sum(len(video.provider_s) for video in videos)
        yield _row("IRAR", irar(_draws(len(pieces)) @ counts), support, basis="provider", tolerance_s=tolerance_s)
