"""PassNet's alignment (section 5): join events to annotations, and snap the rest to detected passes."""

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.labels.annotations import SAME_MOMENT_S, Annotations
from throughball.features.matching import match_times
from throughball.features.spans import within
from throughball.features.sync.clock import video_clock
from throughball.tables.label_schemas import ALIGNMENT

MARK_TO_EVENT_S = 2.5
MARK_TO_DETECTION_S = 0.8
SNAP_S = 1.5


def alignment_table(
    key: str, events: pd.DataFrame, periods: pd.DataFrame, annotations: Annotations, detected: pd.DataFrame
) -> pa.Table:
    """`events` are those of the video's match, and `detected` is its `base_passes`."""
    events = events.assign(clock_s=video_clock(periods, events), event_kind=events.kind)
    marks = _marks_with_detections(annotations, detected)
    marks["event_id"] = _event_ids(marks, events)
    facts = events.drop(columns="kind").rename(columns={"is_restart": "event_restart"})
    marked = marks.merge(facts, on="event_id", how="left")
    marked["is_restart"] = marked.event_restart.where(marked.event_restart.notna(), marked.is_restart)

    rest = events[events.clock_s.notna() & (events.kind != "other") & ~events.event_id.isin(marks.event_id.dropna())]
    rest = _snapped(
        rest.reset_index(drop=True), detected[~overruled(detected, annotations, marks.pass_id)], annotations
    )
    rows = pd.concat([part.astype(object) for part in (marked, rest)]).sort_values("start_s", kind="stable")
    residual_s = (rows.start_s.astype(float) - rows.clock_s.astype(float)).round(3)
    return ALIGNMENT.from_frame(rows.assign(video=key, residual_s=residual_s.where(rows.source != "clock")))


def overruled(detected: pd.DataFrame, annotations: Annotations, claimed_ids: pd.Series) -> NDArray[np.bool_]:
    """The detected passes that a mark stands in for, or that start within a `not_pass` mark."""
    rejected = [
        (m.start_s - SAME_MOMENT_S, m.end_s or m.start_s + SAME_MOMENT_S)
        for m in annotations.marks
        if m.kind == "not_pass"
    ]
    return np.asarray(detected.pass_id.isin(claimed_ids.dropna()).to_numpy() | within(detected.start_s, rejected))


def _marks_with_detections(annotations: Annotations, detected: pd.DataFrame) -> pd.DataFrame:
    """A mark without an end takes its detected pass's, but never runs into the next mark."""
    rows = [(m.kind, m.start_s, m.end_s, m.event_id, m.is_restart) for m in annotations.marks if m.kind != "unsure"]
    marks = pd.DataFrame(rows, columns=["kind", "start_s", "end_s", "event_id", "is_restart"], dtype=object)
    marks = marks.astype({"start_s": float, "end_s": float}).assign(source="annotated", pass_id=None, end_source=None)
    marks.loc[marks.end_s.notna(), "end_source"] = "annotated"
    mine, theirs = match_times(marks.start_s, detected.start_s, MARK_TO_DETECTION_S, most=False)
    marks.loc[mine, "pass_id"] = detected.pass_id.to_numpy()[theirs]
    found_end_s = pd.Series(detected.end_s.to_numpy()[theirs], mine).reindex(marks.index)
    found_end_s = found_end_s.clip(upper=marks.start_s.shift(-1))
    borrowed = marks.end_s.isna() & (marks.kind == "pass") & (found_end_s > marks.start_s)
    marks.loc[borrowed, "end_s"], marks.loc[borrowed, "end_source"] = found_end_s[borrowed], "detected"
    return marks


def _event_ids(marks: pd.DataFrame, events: pd.DataFrame) -> pd.Series:
    """A mark's own id, or else the event of its kind that pairs with it in time."""
    ids = marks.event_id.copy()
    for kind in ("pass", "shot"):
        free = events[(events.kind == kind) & events.clock_s.notna() & ~events.event_id.isin(ids.dropna())]
        open_marks = marks[(marks.kind == kind) & ids.isna()]
        mine, theirs = match_times(open_marks.start_s, free.clock_s, MARK_TO_EVENT_S, most=False)
        ids[open_marks.index[mine]] = free.event_id.to_numpy()[theirs]
    return ids


def _snapped(events: pd.DataFrame, detected: pd.DataFrame, annotations: Annotations) -> pd.DataFrame:
    """In a reviewed stretch only a restart may snap: an open-play pass there would have been marked."""
    rows = events.assign(start_s=events.clock_s, end_s=np.nan, source="clock", end_source=None, pass_id=None)
    is_pass, is_restart = rows.kind == "pass", rows.is_restart.astype(bool)
    reviewed = within(detected.start_s, annotations.reviewed)
    for wanted, candidates in ((is_pass, detected[~reviewed]), (is_pass & is_restart, detected[reviewed])):
        waiting = rows[wanted & (rows.source == "clock")]
        mine, theirs = match_times(waiting.clock_s, candidates.start_s, SNAP_S, most=False)
        for column in ("start_s", "end_s", "pass_id"):
            rows.loc[waiting.index[mine], column] = candidates[column].to_numpy()[theirs]
        rows.loc[waiting.index[mine], ["source", "end_source"]] = "detected"
    return rows
