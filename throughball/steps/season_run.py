"""Bring a season up to date, stage by stage: events, videos, scenarios, the ball branch and the reports."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from throughball.errors import PartlyFailedError, UsageError, is_machine_fault
from throughball.models.weights_file import detector_file
from throughball.plumbing.files import signature
from throughball.plumbing.progress import Progress
from throughball.season_folder import SeasonFolder
from throughball.steps import events, plan
from throughball.steps.ball_parts import BallSet, BallVideo
from throughball.steps.catalogue import TABLES, tables_of
from throughball.steps.experiment import Experiment, experiments
from throughball.steps.pages import BALL_REPORT, REPORT, PageStep
from throughball.steps.plan import Work, work_for
from throughball.steps.scenarios import scenarios
from throughball.steps.selection import Selection
from throughball.steps.summary import outcome
from throughball.steps.trained_models import load_model
from throughball.steps.update import failure_message
from throughball.steps.video import Video
from throughball.tables.event_schemas import EVENTS
from throughball.tables.pass_schemas import PASSES, SHOTS

Engine = Callable[[list[Work]], Iterator[tuple[Work, list[str]]]]
"""Does the work, and gives each piece as it ends, with its errors."""
Level = Literal["info", "warning", "error"]
Tell = Callable[[Level, str], object]
"""Takes each line that a run has for the user."""


@contextmanager
def own_failures(work: Work) -> Iterator[list[str]]:
    """Catch the errors that fail this piece of work alone. Wrong settings or a fault would fail all, and go on up."""
    errors: list[str] = []
    try:
        yield errors
    except Exception as error:
        if isinstance(error, UsageError) or is_machine_fault(error):
            raise
        errors += error.errors if isinstance(error, PartlyFailedError) else [failure_message(work.name, error)]


def check_season(season: SeasonFolder) -> None:
    """Raise if a wrong setting or a missing folder would spoil every video alike."""
    season.check_folders()
    detector_file(season.settings)
    if season.settings.passes.model:
        load_model(season, season.settings.passes.model)


def unused_input(season: SeasonFolder) -> list[str]:
    """A line for each file, link or setting that has no effect."""
    unlisted = plan.unlisted_videos(season)
    return [
        *(f"{path} is not used: {advice}" for path, advice in season.unused_annotations.items()),
        *(problem for problem in season.unreachable_video_places.values() if problem not in unlisted.values()),
        *(
            f"the settings describe video {key!r}, but no video has that key"
            for key in season.settings.videos
            if key not in season.videos and not unlisted.get(key)
        ),
    ]


def prepare_tables(season: SeasonFolder) -> None:
    """Make every table readable, with today's columns."""
    for table in TABLES.values():
        season.store.prepare(table)
    season.store.remove_old_drafts()


@dataclass
class SeasonRun:
    """`season` must be new: it remembers the events and the scenarios as it first sees them."""

    season: SeasonFolder
    selection: Selection
    engine: Engine
    progress: Progress
    tell: Tell
    errors: list[str] = field(default_factory=list)

    def whole(self) -> None:
        season, tables = self.season, self.selection.tables
        check_season(season)
        for warning in unused_input(season):
            self.tell("warning", warning)
        prepare_tables(season)
        for table in tables if self.selection.retry else ():
            for key in self.selection.videos if table in tables_of(Video) else season.store.keys(table):
                season.store.check_again(table, key)
        if EVENTS in tables:
            self.events()
        is_all_there = self._unlisted_videos()
        self.videos()
        self.tell("info", f"Tables: {season.store.root}")
        if season.videos and is_all_there and tables.intersection(tables_of(Experiment)):
            plan.retire_removed_experiments(season)
            self.scenarios()
        self._page(REPORT)
        if tables.intersection(tables_of(BallSet)) and season.has_ball_files():
            self._ball()
            self._page(BALL_REPORT)

    def events(self) -> None:
        if events.is_stale(self.season):
            self._do("Events", [plan.EVENTS_WORK])
        for remark in events.remarks(self.season):
            self.tell("warning", remark)
        self._fail(*events.problems(self.season))

    def videos(self) -> None:
        if not (keys := self.selection.videos):
            return
        failed, works = 0, list[Work]()
        for video in (Video(self.season, key) for key in keys):
            if not self.selection.retry and (failure := video.standing_failure()):
                self._fail(f"{failure} (as before; --retry tries again)")
                failed += 1
            else:
                works += work_for([video], self.selection.tables)
        updated = self._do("Videos", works, self._tell_outcome)
        failed += len(works) - updated
        self.tell("info", f"Videos: {updated} updated, {len(keys) - updated - failed} up to date, {failed} failed")

    def scenarios(self) -> None:
        """A scenario at a time, as the next may share its trained models."""
        for name in scenarios(self.season):
            if name in self.selection.scenarios or not self.selection.scenarios:
                works = work_for(experiments(self.season, name), self.selection.tables)
                if made := self._do(f"Scenario {name}", works):
                    self.tell("info", f"Scenario {name}: {made} updated")

    def _unlisted_videos(self) -> bool:
        """Retire the removed videos, and report those out of reach. Returns whether there are none of the latter."""
        for key in plan.retire_removed_videos(self.season):
            self.tell("info", f"{key}: no longer in the videos folder, so its rows have left the tables")
        reasons = list(plan.unlisted_videos(self.season).values())
        for why in dict.fromkeys(reasons):
            message = f"{why} (the rows of {reasons.count(why)} of the season's videos stay as they were)"
            if self.season.videos or self.season.unreachable_video_places:
                self._fail(message)
            else:
                self.tell("warning", message)
        return not reasons

    def _ball(self) -> None:
        works = work_for([BallSet(self.season)], self.selection.tables)
        if self._do("Ball patches", works) == len(works):
            videos = (BallVideo(self.season, key) for key in self.season.ball_videos)
            self._do("Ball videos", work_for(videos, self.selection.tables))

    def _page(self, page: PageStep) -> None:
        if page in self.selection.pages:
            if page.is_stale(self.season):
                self._do("Report", [Work((page.name,))])
            if signature(page.file(self.season)):
                self.tell("info", f"Report: {page.file(self.season)}")

    def _tell_outcome(self, work: Work) -> None:
        video = Video(self.season, work.key)
        has_results = PASSES.name in work.outputs and video.has(SHOTS)
        self.tell("info", f"{work.key}: {outcome(video) if has_results else ', '.join(work.outputs)}")

    def _do(self, task: str, works: list[Work], on_success: Callable[[Work], None] = lambda _: None) -> int:
        """Returns how many succeeded."""
        succeeded = 0
        for number, (work, errors) in enumerate(self.engine(works) if works else (), 1):
            self._fail(*errors)
            if not errors:
                succeeded += 1
                on_success(work)
            self.progress(task, number, len(works))
        return succeeded

    def _fail(self, *messages: str) -> None:
        for message in messages:
            if message not in self.errors:
                self.errors.append(message)
                self.tell("error", message)
