"""PassNet's pass vector (section 5): 1 for each frame of a pass, with a mask for what nobody knows."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import pyarrow as pa

from throughball.features.geometry.frame_tables import per_frame
from throughball.features.labels.annotations import Annotations
from throughball.features.labels.disagreements import CONFIDENT
from throughball.features.spans import Span, within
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
    """Without `restarts`, those are 0, as in the paper. Later strokes of paint cover earlier ones."""
    times_s = numbers(frames, "time_s")
    label, source = np.zeros(len(times_s), np.int8), np.full(len(times_s), None)

    def paint(spans: Iterable[Span], value: int, by: str | None) -> None:
        inside = within(times_s, spans)
        label[inside], source[inside] = value, by

    passes = alignment[alignment.kind == "pass"]
    is_restart = passes.is_restart.eq(True)
    if not restarts:
        passes, is_restart = passes[~is_restart], is_restart[~is_restart]
    marked, snapped, unseen = (passes[passes.source == name] for name in ("annotated", "detected", "clock"))

    paint(_spans(periods), 0, "synced")
    paint(_around(unseen), 0, None)
    paint(
        _spans(detected[(detected.confidence >= CONFIDENT) & ~detected.pass_id.isin(alignment.pass_id.dropna())]),
        0,
        None,
    )
    paint(_spans(snapped), 1, "synced")

    paint(annotations.reviewed, 0, "annotated")
    if restarts:
        skipped = passes[is_restart & (passes.source != "annotated")]
        paint(_around(skipped[within(skipped.start_s, annotations.reviewed)]), 0, None)
        paint([span for span in annotations.unknown_restarts if not within(span[0], _spans(periods))], 0, None)
    paint([(m.start_s, m.start_s + _AFTER_S) for m in annotations.marks if m.kind == "unsure"], 0, None)
    endless = marked[marked.end_s.isna()]
    paint(zip(endless.start_s, endless.start_s + _AFTER_S, strict=True), 0, None)
    paint(
        [(m.start_s, m.end_s) for m in annotations.marks if m.kind in ("shot", "not_pass") and m.end_s], 0, "annotated"
    )
    own_end = marked.end_source == "annotated"
    paint(_spans(marked[marked.end_source == "detected"]), 1, "synced")
    paint(_spans(marked.assign(end_s=marked.end_s.where(own_end, marked.start_s + _SHORTEST_S))), 1, "annotated")
    return LABELS.build(**per_frame(frames), label=label, mask=pd.notna(source), source=source)


def _spans(rows: pd.DataFrame) -> list[Span]:
    """At least a frame long, so that no pass falls between two frames."""
    return list(zip(rows.start_s, np.maximum(rows.end_s, rows.start_s + 1 / FPS), strict=True))


def _around(rows: pd.DataFrame) -> list[Span]:
    return list(zip(rows.start_s - _BEFORE_S, np.fmax(rows.start_s + _AFTER_S, rows.end_s), strict=True))
