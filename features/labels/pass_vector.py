"""PassNet's pass vector (section 5): 1 for each frame of a pass, with a mask for what nobody knows."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.frame_tables import per_frame
from throughball.features.labels.annotations import Annotations
from throughball.features.labels.disagreements import CONFIDENT
from throughball.features.spans import Span, within, without
from throughball.features.video.picture import FPS
from throughball.tables.label_schemas import LABELS
from throughball.tables.table import numbers

_BEFORE_S, _AFTER_S = 1.0, 3.5  # where a pass may be when only the provider's time, or only its start, is known
_SHORTEST_S = 2 / FPS


def labels_table(
    frames: pa.Table,
    periods: pd.DataFrame,
    alignment: pd.DataFrame,
    annotations: Annotations,
    detected: pd.DataFrame,
    *,
    restarts: bool,
) -> pa.Table:
    """A video's `labels`. `detected` is its `base_passes`. Without `restarts`, those are 0, as in the paper."""
    times_s = numbers(frames, "time_s")
    label, source = np.zeros(len(times_s), np.int8), np.full(len(times_s), None)

    def paint(spans: Iterable[Span], value: int, by: str | None) -> None:
        """Later strokes cover earlier ones, and a stroke by nobody masks its frames."""
        inside = within(times_s, spans)
        label[inside], source[inside] = value, by

    passes = alignment[alignment.kind == "pass"]
    if not restarts:
        passes = passes[~passes.is_restart.eq(True)]
    marked, snapped, unseen = (passes[passes.source == name] for name in ("annotated", "detected", "clock"))
    annotated = alignment[alignment.source == "annotated"]

    paint(_spans(periods), 0, "synced")
    paint(_around(unseen), 0, None)
    without_event = detected[~detected.pass_id.isin(alignment.pass_id.dropna())]
    paint(_spans(without_event[without_event.confidence >= CONFIDENT]), 0, None)
    paint(_spans(snapped), 1, "synced")

    reviewed = annotations.reviewed + annotations.watched
    paint(reviewed, 0, "annotated")
    if restarts:
        skipped = passes[passes.is_restart.eq(True) & (passes.source != "annotated")]
        paint(_around(skipped[within(skipped.start_s, reviewed)]), 0, None)
        paint([span for span in annotations.unknown_restarts if not within(span[0], _spans(periods))], 0, None)
    paint([(m.start_s, m.start_s + _AFTER_S) for m in annotations.marks if m.kind == "unsure"], 0, None)
    endless = marked[marked.end_s.isna()]
    paint(zip(endless.start_s, endless.start_s + _AFTER_S, strict=True), 0, None)

    # A sheet's row speaks for its whole span. A decision speaks for its own row, and not for a proposal beside it.
    no_pass = annotated[(annotated.kind != "pass") & annotated.end_s.notna()]
    in_review = no_pass.in_review.astype(bool)
    undecided = detected[~detected.pass_id.isin(annotated.pass_id.dropna())]
    paint(_spans(no_pass[~in_review]) + without(_spans(no_pass[in_review]), _spans(undecided)), 0, "annotated")

    paint(_spans(marked[marked.end_source == "detected"]), 1, "synced")
    is_accepted = marked.start_accepted.astype(bool)
    paint(_spans(marked[is_accepted | (marked.end_source == "accepted")]), 1, "accepted")
    tagged = marked[~is_accepted]
    own_end_s = tagged.end_s.where(tagged.end_source == "annotated", tagged.start_s + _SHORTEST_S)
    paint(_spans(tagged.assign(end_s=own_end_s)), 1, "annotated")

    is_accuracy = (source == "annotated") & ~_led_by_proposals(times_s, annotated, annotations)
    basis = np.where(pd.isna(source), source, np.where(is_accuracy, "accuracy", "agreement"))
    return LABELS.build(**per_frame(frames), label=label, mask=pd.notna(source), source=source, basis=basis)


def _led_by_proposals(
    times_s: NDArray[np.float64], annotated: pd.DataFrame, annotations: Annotations
) -> NDArray[np.bool_]:
    """The frames of a review that accepted any of the model's times, apart from those that a sheet covers.

    The rest of such a review is no fair test either: it holds only the model's mistakes, and the gaps around them.
    """
    is_accepted = annotated.start_accepted.astype(bool) | (annotated.end_source == "accepted")
    if not (is_accepted & (annotated.kind == "pass")).any():
        return np.zeros(len(times_s), bool)
    own_words = annotated[~annotated.in_review.astype(bool) & ~is_accepted]
    return ~within(times_s, annotations.reviewed + _spans(own_words, _SHORTEST_S))


def _spans(rows: pd.DataFrame, shortest_s: float = 1 / FPS) -> list[Span]:
    """Each row's span. It is at least a frame long, so that no pass falls between two frames."""
    return list(zip(rows.start_s, np.fmax(rows.end_s, rows.start_s + shortest_s), strict=True))


def _around(rows: pd.DataFrame) -> list[Span]:
    return list(zip(rows.start_s - _BEFORE_S, np.fmax(rows.start_s + _AFTER_S, rows.end_s), strict=True))
