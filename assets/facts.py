"""What Dagster's UI shows of a table's rows, besides their number."""

from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from throughball.models.classifiers.architectures import SEARCH_GRID
from throughball.tables.ball_schemas import BALL_PATCHES, BALL_POSITIONS, DESCRIPTOR_COMPARISON
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.label_schemas import DISAGREEMENTS
from throughball.tables.model_schemas import METRICS, SEARCH, TRAINING
from throughball.tables.pass_schemas import BASE_PASSES, PASSES, SHOTS
from throughball.tables.table import Table
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES
from throughball.tables.video_schemas import EXPORTS, VIDEOS

Facts = dict[str, Any]


def _counts(rows: pa.Table, column: str) -> Facts:
    return {str(group["values"]): group["counts"] for group in pc.value_counts(rows[column]).to_pylist()}


def _shares(rows: pa.Table, column: str) -> Facts:
    return {f"share_{value}": round(count / len(rows), 3) for value, count in _counts(rows, column).items()}


def _first(rows: pa.Table, *columns: str) -> Facts:
    return next(iter(rows.select(columns).to_pylist()), {})


def _frames(rows: pa.Table) -> Facts:
    last = rows[-1:].to_pylist()[0]
    return {
        "duration_s": round(last["until_s"], 2),
        "picture": f"{last['width_px']}×{last['height_px']}",
        "camera_shots": last["camera_shot"] + 1,
        **_shares(rows, "view"),
    }


def _detections(rows: pa.Table) -> Facts:
    counts = _counts(rows, "kind")
    return {"ball_candidates": counts.get("ball", 0), "players": counts.get("player", 0)}


def _kicks(rows: pa.Table) -> Facts:
    return {"mean_confidence": round(pc.mean(rows["confidence"]).as_py() or 0.0, 3)}


def _metrics(rows: pa.Table) -> Facts:
    frame_f1 = (pc.field("metric") == "F1") & (pc.field("threshold_name") == "youden")
    event_f1 = (pc.field("metric") == "event_f1") & (pc.field("tolerance_s") == 0.5)
    chosen = rows.filter(pc.field("video").is_null() & (frame_f1 | event_f1))
    means = chosen.group_by(["metric", "basis"]).aggregate([("value", "mean")]).to_pylist()
    return {
        f"{row['metric']} ({row['basis']})": round(row["value_mean"], 3)
        for row in means
        if row["value_mean"] is not None
    }


def _patches(rows: pa.Table) -> Facts:
    groups = rows.filter(~pc.field("synthetic")).group_by(["split", "label"]).aggregate([([], "count_all")])
    return {f"{row['split']}: {row['label'] or 'unlabelled'}": row["count_all"] for row in groups.to_pylist()}


def _recognisers(rows: pa.Table) -> Facts:
    whole = rows.filter(pc.field("subset") == "all").to_pylist()
    return {f"{row['recogniser']} balanced accuracy": round(row["balanced_accuracy"], 3) for row in whole}


FACTS: dict[Table, Callable[[pa.Table], Facts]] = {
    FRAMES: _frames,
    DETECTIONS: _detections,
    BALL_TRACK: lambda rows: _shares(rows, "state"),
    BASE_SCORES: lambda rows: {"share_in_pass": round(pc.mean(pc.greater(rows["in_pass"], 0.5)).as_py(), 3)},
    BASE_PASSES: _kicks,
    PASSES: _kicks,
    SHOTS: _kicks,
    DISAGREEMENTS: lambda rows: _counts(rows, "kind"),
    EXPORTS: lambda rows: {row["format"]: row["path"] for row in rows.to_pylist()},
    VIDEOS: lambda rows: _first(rows, "status", "quality", "passes", "shots", "match_id"),
    EVENTS: lambda rows: {"matches": len(_counts(rows, "match_id")), "passes": _counts(rows, "kind").get("pass", 0)},
    TRAINING: lambda rows: _first(rows.filter(pc.field("chosen")), "version", "epoch", "validation_ap", "threshold"),
    METRICS: _metrics,
    SEARCH: lambda rows: _first(rows, *SEARCH_GRID, "best_epoch", "validation_ap"),
    BALL_PATCHES: _patches,
    DESCRIPTOR_COMPARISON: _recognisers,
    BALL_POSITIONS: lambda rows: _shares(rows, "state"),
}
