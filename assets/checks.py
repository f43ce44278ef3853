"""Asset checks on footage, sync and labels. They warn, with a plot; none stops a run."""

from typing import Any

import dagster as dg

from throughball.assets.table_asset import Check
from throughball.assets.video import Video
from throughball.features.quality import Quality
from throughball.reports import sync_plots
from throughball.reports.figures import markdown_image
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import ALIGNMENT, LABELS, PERIODS
from throughball.tables.table import note_of
from throughball.tables.track_schemas import BALL_TRACK
from throughball.tables.video_schemas import VIDEOS

MIN_SHARE_MATCHED = 0.5
MAX_MEDIAN_RESIDUAL_S = 0.6
PASS_SHARE_RANGE = (0.1, 0.7)
Judgement = tuple[bool, dict[str, Any]]
_NOTHING: Judgement = True, {"note": "There is nothing to check."}


def _plot(png: bytes) -> dg.MetadataValue[str | None]:
    return dg.MetadataValue.md(markdown_image(png))


def _synced(video: Video) -> Judgement:
    rows = video.read(PERIODS)
    if not len(rows):
        return not video.season.has_events(), {"note": note_of(rows)}
    stretches = rows.drop_columns(["video", "match_id"]).to_pylist()
    return True, {"match": rows["match_id"][0].as_py(), "stretches": dg.MetadataValue.json(stretches)}


def _share_matched(video: Video) -> Judgement:
    events = video.read_frame(ALIGNMENT).query("kind == 'pass' and event_id.notna()")
    if events.empty:
        return _NOTHING
    share = float((events.source != "clock").mean())
    shown = {"share": round(share, 3), "events": len(events), "plot": _plot(sync_plots.matched(events))}
    return share >= MIN_SHARE_MATCHED, shown


def _residuals(video: Video) -> Judgement:
    events = video.read_frame(ALIGNMENT).dropna(subset="residual_s")
    if events.empty:
        return _NOTHING
    median_s = float(events.residual_s.abs().median())
    return median_s <= MAX_MEDIAN_RESIDUAL_S, {
        "median_s": round(median_s, 3),
        "plot": _plot(sync_plots.residuals(events)),
    }


def _pass_share(video: Video) -> Judgement:
    frames = video.read_frame(LABELS)
    if not frames["mask"].any():
        return _NOTHING
    share = float(frames.label[frames["mask"]].mean())
    shown = {"share": round(share, 3), "share_known": round(float(frames["mask"].mean()), 3)}
    return PASS_SHARE_RANGE[0] <= share <= PASS_SHARE_RANGE[1], shown | {"plot": _plot(sync_plots.label_shares(frames))}


def _readable(video: Video) -> Judgement:
    quality = Quality.of(video.read(FRAMES), video.read(BALL_TRACK))
    return quality.name == "ok", {name: round(share, 3) for name, share in quality._asdict().items()} | {
        "note": quality.warning
    }


READABLE = Check(VIDEOS, "readable", "Enough of it is a wide view, and the ball is seen in enough of that.", _readable)
SYNCED = Check(PERIODS, "synced", "If the season has events, the video's match was found.", _synced)
SHARE_MATCHED = Check(
    ALIGNMENT, "share_matched", f"At least {MIN_SHARE_MATCHED:.0%} of the pass events have a pass.", _share_matched
)
RESIDUALS = Check(
    ALIGNMENT, "residuals", f"Half of the events lie within {MAX_MEDIAN_RESIDUAL_S} s of their pass.", _residuals
)
PASS_SHARE = Check(
    LABELS,
    "pass_share",
    "{:.0%} to {:.0%} of the known frames are passes; the paper has 29%.".format(*PASS_SHARE_RANGE),
    _pass_share,
)
