"""The season's `passes`: the model's, with people's corrections applied and the provider's facts joined."""

import pandas as pd
import pyarrow as pa

from features.labels.alignment import overruled
from features.labels.annotations import Annotations
from features.passes import ball_places, pass_ids
from features.spans import within
from features.sync.clock import match_clock
from features.tables.schemas import PASSES, PROVIDER_FACTS

_JOINED = ["event_id", *(column.name for column in PROVIDER_FACTS)]


def corrected_passes(
    key: str,
    detected: pd.DataFrame,
    ball_track: pa.Table,
    periods: pd.DataFrame,
    alignment: pd.DataFrame,
    annotations: Annotations,
    *,
    restarts: bool,
) -> pa.Table:
    marks, snapped = (alignment[alignment.source == name] for name in ("annotated", "detected"))
    # A reviewed stretch has no other passes than its marks, except of kinds that the reviewer left open.
    left_open = [(m.start_s - 1, m.start_s + 1) for m in annotations.marks if m.kind == "unsure"]
    left_open += [span for span in annotations.unknown_restarts if periods.empty]
    unmarked = within(detected.start_s, annotations.reviewed) & ~within(detected.start_s, left_open)
    unmarked &= ~detected.pass_id.isin(snapped.pass_id).to_numpy()
    kept = detected[~(unmarked | overruled(detected, annotations, marks.pass_id))]
    kept = kept.merge(snapped[["pass_id", *_JOINED]], on="pass_id", how="left")
    kept = kept.assign(source="detected", review_status="unreviewed")

    marked = marks[marks.kind == "pass"].merge(detected[["pass_id", "confidence", "model"]], on="pass_id", how="left")
    new_ids = pd.Series([f"{name}a" for name in pass_ids(key, marked.start_s.to_numpy(float))], dtype=object)
    was_found = marked.pass_id.notna()
    marked = marked.assign(
        review_status=was_found.map({True: "confirmed", False: "added"}),
        pass_id=marked.pass_id.astype(object).where(was_found, new_ids),
    )

    rows = pd.concat([part.astype(object) for part in (kept, marked)]).sort_values("start_s", kind="stable")
    rows = rows if restarts else rows[~rows.is_restart.eq(True)]
    start_s, end_s = rows.start_s.to_numpy(float), rows.end_s.to_numpy(float)
    return PASSES.from_frame(rows.assign(**match_clock(periods, start_s), **ball_places(ball_track, start_s, end_s)))
