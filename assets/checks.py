"""Asset checks on footage, sync and labels. They warn, with a plot; none stops a run."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import dagster as dg

from throughball.assets.names import asset_key, partitions_of
from throughball.features.quality import Quality
from throughball.reports import sync_plots
from throughball.reports.figures import markdown_image
from throughball.reports.video_plot import timeline
from throughball.season_folder import SeasonFolder
from throughball.steps import events
from throughball.steps.video import Video
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import ALIGNMENT, LABELS, PERIODS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.table import Table, note_of
from throughball.tables.track_schemas import BALL_TRACK
from throughball.tables.video_schemas import VIDEOS

MIN_SHARE_MATCHED = 0.5
MAX_MEDIAN_RESIDUAL_S = 0.6
PASS_SHARE_RANGE = (0.1, 0.7)
MIN_PLACED_SHARE = 0.7
MAX_PROVIDER_GAP_M = 10.0  # a provider's places are clicked from video, and are a few metres off themselves
Judgement = tuple[bool, dict[str, Any]]
_NOTHING: Judgement = True, {"note": "There is nothing to check."}


@dataclass(frozen=True)
class Check:
    """A warning about a table's rows. `judge` gives whether they pass, and what to show."""

    table: Table
    name: str
    description: str
    judge: Callable[[Video], Judgement]

    @cached_property
    def spec(self) -> dg.AssetCheckSpec:
        # Checks by partition are a preview in Dagster; without them, the last video's result hides the others'.
        with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
            key, partitions = asset_key(self.table.name), partitions_of(self.table.name)
            return dg.AssetCheckSpec(self.name, asset=key, description=self.description, partitions_def=partitions)


def check_results(season: SeasonFolder, key: str, checks: Iterable[Check]) -> Iterator[dg.AssetCheckResult]:
    """The checks of the video with this key, or of the whole season's tables if it is empty."""
    video = Video(season, key)
    for check in checks:
        if key and video.has_failed() and (check.table is VIDEOS or not video.has(check.table)):
            passed, shown = False, {"note": video.read(VIDEOS)["error"][0].as_py()}
        elif key and not video.has(check.table):
            passed, shown = False, {"note": f"`{check.table.name}` has not been made for this video."}
        else:
            passed, shown = check.judge(video)
        yield _result(check, passed, shown)


def checks_of_every_video(
    season: SeasonFolder, checks: Iterable[Check]
) -> Iterator[dg.AssetCheckEvaluation | dg.AssetCheckResult]:
    """Each check's verdict on each video, and then on them all."""
    for check in checks:
        failed = []
        for key in season.videos:
            (result,) = check_results(season, key, [check])
            failed += [] if result.passed else [key]
            yield for_partition(result, key)
        yield _result(check, not failed, {"videos": len(season.videos), "failed": dg.MetadataValue.json(failed)})


def for_partition(result: dg.AssetCheckResult, partition: str | None) -> dg.AssetCheckEvaluation:
    """A result as an event, for a run that is not itself about that partition."""
    assert result.asset_key
    assert result.check_name
    return dg.AssetCheckEvaluation(
        result.asset_key,
        result.check_name,
        result.passed,
        result.metadata,
        severity=result.severity,
        partition=partition,
    )


def _result(check: Check, passed: bool, shown: dict[str, Any]) -> dg.AssetCheckResult:
    severity = dg.AssetCheckSeverity.WARN
    return dg.AssetCheckResult(
        passed=passed, asset_key=check.spec.asset_key, check_name=check.name, severity=severity, metadata=shown
    )


def _plot(png: bytes) -> dg.MetadataValue[str | None]:
    return dg.MetadataValue.md(markdown_image(png))


def _synced(video: Video) -> Judgement:
    rows = video.read(PERIODS)
    if not len(rows):
        return not video.season.has_events(), {"note": note_of(rows)}
    stretches = rows.drop_columns(["video", "match_id"]).to_pylist()
    return True, {"match": rows["match_id"][0].as_py(), "stretches": dg.MetadataValue.json(stretches)}


def _share_matched(video: Video) -> Judgement:
    aligned = video.read_frame(ALIGNMENT).query("kind == 'pass' and event_id.notna()")
    if aligned.empty:
        return _NOTHING
    share = float((aligned.source != "clock").mean())
    shown = {"share": round(share, 3), "events": len(aligned), "plot": _plot(sync_plots.matched(aligned))}
    return share >= MIN_SHARE_MATCHED, shown


def _residuals(video: Video) -> Judgement:
    aligned = video.read_frame(ALIGNMENT).dropna(subset="residual_s")
    if aligned.empty:
        return _NOTHING
    median_s = float(aligned.residual_s.abs().median())
    return median_s <= MAX_MEDIAN_RESIDUAL_S, {
        "median_s": round(median_s, 3),
        "plot": _plot(sync_plots.residuals(aligned)),
    }


def _pass_share(video: Video) -> Judgement:
    frames = video.read_frame(LABELS)
    if not frames["mask"].any():
        return _NOTHING
    share = float(frames.label[frames["mask"]].mean())
    shown = {"share": round(share, 3), "share_known": round(float(frames["mask"].mean()), 3)}
    return PASS_SHARE_RANGE[0] <= share <= PASS_SHARE_RANGE[1], shown | {"plot": _plot(sync_plots.label_shares(frames))}


def _readable(video: Video) -> Judgement:
    quality = Quality.of_row(video.read(VIDEOS).to_pylist()[0])
    shown: dict[str, Any] = {name: round(share, 3) for name, share in quality._asdict().items()}
    if all(map(video.has, drawn := (FRAMES, BALL_TRACK, PASSES, SHOTS))):
        shown["plot"] = _plot(timeline(*map(video.read, drawn)))
    return quality.name == "ok", shown | {"note": quality.warning}


def _placed(video: Video) -> Judgement:
    if (share := video.read(VIDEOS)["placed_share"][0].as_py()) is None:
        return _NOTHING
    advice = f"Check the pitch's size in the settings, or add landmarks in {video.key}.landmarks.csv."
    return share >= MIN_PLACED_SHARE, {"share": round(share, 3), "note": advice if share < MIN_PLACED_SHARE else ""}


def _places_agree(video: Video) -> Judgement:
    if (gap_m := video.read(VIDEOS)["provider_gap_m"][0].as_py()) is None:
        return _NOTHING
    return gap_m <= MAX_PROVIDER_GAP_M, {"median_gap_m": round(gap_m, 1)}


def _files_readable(whole: Video) -> Judgement:
    problems, remarks = events.problems(whole.season), events.remarks(whole.season)
    return not problems, {"problems": dg.MetadataValue.json(problems), "remarks": dg.MetadataValue.json(remarks)}


CHECKS = (
    Check(EVENTS, "files_readable", "Every event file was read. The others are used regardless.", _files_readable),
    Check(VIDEOS, "readable", "Enough of it is a wide view, and the ball is seen in enough of that.", _readable),
    Check(VIDEOS, "placed", f"At least {MIN_PLACED_SHARE:.0%} of live play has a place on the pitch.", _placed),
    Check(
        VIDEOS,
        "places_agree",
        f"Half of the synced passes start within {MAX_PROVIDER_GAP_M:g} m of the provider's place.",
        _places_agree,
    ),
    Check(PERIODS, "synced", "If the season has events, the video's match was found.", _synced),
    Check(
        ALIGNMENT, "share_matched", f"At least {MIN_SHARE_MATCHED:.0%} of the pass events have a pass.", _share_matched
    ),
    Check(
        ALIGNMENT, "residuals", f"Half of the events lie within {MAX_MEDIAN_RESIDUAL_S} s of their pass.", _residuals
    ),
    Check(
        LABELS,
        "pass_share",
        "{:.0%} to {:.0%} of the known frames are passes; the paper has 29%.".format(*PASS_SHARE_RANGE),
        _pass_share,
    ),
)
