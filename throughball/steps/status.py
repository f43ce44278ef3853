"""What is done, out of date or failed in a season, why, and how long the rest will take. Nothing is made here."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from throughball.errors import InputError
from throughball.features.quality import Quality
from throughball.plumbing.files import signature
from throughball.season_folder import SeasonFolder
from throughball.steps import events, plan
from throughball.steps.ball_parts import BallSet, BallVideo
from throughball.steps.catalogue import MADE_BY, tables_of
from throughball.steps.decoding import decode
from throughball.steps.experiment import Experiment, experiments
from throughball.steps.pages import BALL_REPORT, REPORT
from throughball.steps.part import Part
from throughball.steps.scenarios import problem_with, scenarios
from throughball.steps.season_run import unused_input
from throughball.steps.step import Step
from throughball.steps.update import was_replaced
from throughball.steps.video import Video
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.model_schemas import TRAINING
from throughball.tables.table import Table
from throughball.tables.video_schemas import VIDEOS

State = Literal["done", "out_of_date", "failed", "removed"]
# For steps that have not been timed in this season, from two cores without VNNI.
_DECODE_CORE_S_PER_VIDEO_S, _TRAINING_S_PER_VIDEO_S, _BALL_STEP_S, _OTHER_STEP_S = 0.45, 0.02, 30.0, 0.3


@dataclass(frozen=True)
class Entry:
    """The state of a video, or of something that is about the whole season."""

    name: str
    state: State
    why: str = ""
    tables: tuple[str, ...] = ()
    """Those that are out of date."""
    seconds: float | None = None
    """Roughly how long making them will take. None if that isn't known, as for a new video."""


@dataclass(frozen=True)
class Status:
    videos: list[Entry]
    season: list[Entry]
    """The events, each scenario, the report and the ball branch."""
    warnings: list[str]
    """Files and settings that have no effect, and remarks on the events."""

    @property
    def has_failures(self) -> bool:
        return any(entry.state == "failed" for entry in self.videos + self.season)

    @property
    def is_up_to_date(self) -> bool:
        return all(entry.state == "done" for entry in self.videos + self.season)

    @property
    def seconds(self) -> float:
        """Roughly how long the next run will take, new videos apart."""
        return sum(entry.seconds or 0 for entry in self.videos + self.season)


def season_status(season: SeasonFolder) -> Status:
    season.check_folders()
    videos = [_video_entry(Video(season, key)) for key in season.videos]
    unlisted = plan.unlisted_videos(season)
    for key, why in unlisted.items():
        state: State = "failed" if why and (season.videos or season.unreachable_video_places) else "removed"
        videos.append(
            Entry(key, state, f"{why} (its rows stay)" if why else "its rows leave the tables at the next run")
        )
    videos_are_done = not unlisted and all(entry.state != "out_of_date" for entry in videos)
    warnings = unused_input(season) + ([] if events.is_stale(season) else events.remarks(season))
    return Status(videos, _season_entries(season, videos_are_done=videos_are_done), warnings)


def _video_entry(video: Video) -> Entry:
    if failure := video.standing_failure():
        return Entry(video.key, "failed", failure)
    if not (stale := plan.stale_tables(video)):
        row = video.read(VIDEOS).to_pylist()[0]
        counts, warning = f"{row['passes']} passes, {row['shots']} shots", Quality.of_row(row).warning
        return Entry(video.key, "done", f"{counts}; {warning}" if warning else counts)
    return Entry(video.key, "out_of_date", _why(video, stale[0]), _names(stale), _seconds(video, stale))


def _why(video: Video, first: Table) -> str:
    """Why the first of a video's stale tables is."""
    if video.has_failed():
        return "it failed, and its files or the settings have changed since"
    if not any(map(video.has, tables_of(Video))):
        return "not processed yet"
    try:
        if was_replaced(video):
            return "the video has changed"
    except InputError as error:
        return str(error)
    step = MADE_BY[first]
    again = "; the video is decoded again" if step is decode else ""
    if not video.has(first):
        if signature(video.season.store.path(first, video.key)):
            return f"{video.season.store.path(first, video.key)} is damaged{again}"
        return f"`{first.name}` is missing: it is new, was deleted, or a run is under way or was stopped{again}"
    if video.footer(first).get("code") != step.code(first):
        return f"an upgrade has changed how `{first.name}` is made{again}"
    if "annotations" in step.other_inputs:
        return "its annotations, its events or its sync settings have changed"
    return f"a setting, a file or a model behind `{first.name}` has changed{again}"


def _seconds(part: Part, stale: Iterable[Table]) -> float | None:
    """Each step is taken to last as long as it did before."""
    total = 0.0
    for step in {MADE_BY[table] for table in stale}:
        timed = [float(seconds) for table in step.outputs if (seconds := part.footer(table).get("seconds"))]
        if (seconds_of_step := max(timed) if timed else _usual_seconds(part, step)) is None:
            return None
        total += seconds_of_step
    return round(total, 1)


def _usual_seconds(part: Part, step: Step[Any]) -> float | None:
    season = part.season
    if isinstance(part, Video) and step is decode:
        core_s = part.duration_s() * _DECODE_CORE_S_PER_VIDEO_S if part.has(FRAMES) else None
        return core_s and core_s / season.settings.inference.cores
    if isinstance(part, Experiment) and TRAINING in step.outputs and part.architecture.rate:
        videos = (Video(season, key) for key in scenarios(season)[part.scenario].train)
        return sum(video.duration_s() for video in videos if video.has(FRAMES)) * _TRAINING_S_PER_VIDEO_S
    return _BALL_STEP_S if isinstance(part, BallSet | BallVideo) else _OTHER_STEP_S


def _season_entries(season: SeasonFolder, *, videos_are_done: bool) -> list[Entry]:
    entries = []
    if events.is_stale(season):
        entries.append(Entry("(events)", "out_of_date"))
    elif problems := events.problems(season):
        entries.append(Entry("(events)", "failed", "; ".join(problems)))
    elif season.has_events():
        entries.append(Entry("(events)", "done"))
    for name in scenarios(season):
        if videos_are_done and (problem := problem_with(season, name)):
            entries.append(Entry(f"(scenario {name})", "failed", problem))
        else:
            entries.append(_parts_entry(f"(scenario {name})", experiments(season, name), waits=not videos_are_done))
    if season.videos:
        entries.append(Entry("(report)", "done" if videos_are_done and not REPORT.is_stale(season) else "out_of_date"))
    if season.has_ball_files():
        parts = [BallSet(season), *(BallVideo(season, key) for key in season.ball_videos)]
        entries.append(_parts_entry("(ball)", parts, waits=BALL_REPORT.is_stale(season)))
    return entries


def _parts_entry(name: str, parts: Iterable[Part], *, waits: bool) -> Entry:
    """One entry for several parts. With `waits`, something else is out of date that they may depend on."""
    stale = {part: plan.stale_tables(part) for part in parts}
    if not waits and not any(stale.values()):
        return Entry(name, "done")
    tables = dict.fromkeys(table for own in stale.values() for table in own)
    seconds = sum(_seconds(part, own) or 0 for part, own in stale.items())
    return Entry(name, "out_of_date", tables=_names(tables), seconds=seconds or None)


def _names(tables: Iterable[Table]) -> tuple[str, ...]:
    return tuple(table.name for table in tables)
