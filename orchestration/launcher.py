"""Bring a season up to date, stage by stage: launch a Dagster run for each part that is stale."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import dagster as dg

from throughball.assets import event_files
from throughball.assets.ball_parts import BallSet, BallVideo
from throughball.assets.catalogue import RECIPES
from throughball.assets.names import SCENARIO_PARTITIONS
from throughball.assets.page_asset import PageAsset
from throughball.assets.recipe import Recipe, needed_for
from throughball.assets.report import ball_report, report
from throughball.assets.scenarios import scenarios
from throughball.assets.video import Video
from throughball.features.quality import outcome
from throughball.orchestration import plan
from throughball.orchestration.engines import Engine
from throughball.orchestration.instance import prepare
from throughball.orchestration.plan import Work, work_for
from throughball.plumbing.progress import Progress
from throughball.season_folder import SeasonFolder
from throughball.tables.catalogue import BALL_TABLES, EXPERIMENT_TABLES
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import PERIODS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.table import Table, note_of
from throughball.tables.track_schemas import BALL_TRACK


@dataclass
class Launcher:
    season: SeasonFolder
    instance: dg.DagsterInstance
    engine: Engine
    progress: Progress
    say: Callable[[str], object]
    complain: Callable[[str], object]
    errors: list[str] = field(default_factory=list)

    def update(
        self, wanted: Sequence[Table], keys: Sequence[str], scenario_names: Sequence[str] = (), *, retry: bool = False
    ) -> None:
        """A video that has failed as it is now is tried again only with `retry`."""
        season, recipes = self.season, needed_for(wanted, RECIPES, self.season)
        prepare(season, self.instance)
        plan.retire_removed_videos(season)
        if EVENTS in wanted or any(EVENTS in recipe.upstream for recipe in recipes):
            self._events()
        if keys:
            self._videos(keys, recipes, retry=retry)
        self.say(f"Tables: {season.store.root}")
        if season.videos and set(wanted) & set(EXPERIMENT_TABLES):
            self._scenarios(scenario_names, recipes)
            self._page(plan.REPORT_JOB, report)
        if season.has_ball_files() and set(wanted) & set(BALL_TABLES):
            errors_before = len(self.errors)
            self._do("Ball patches", work_for([BallSet(season)], recipes))
            if len(self.errors) == errors_before:
                self._do("Ball videos", work_for((BallVideo(season, key) for key in season.ball_videos), recipes))
            self._page(plan.BALL_JOB, ball_report)

    def _events(self) -> None:
        if event_files.is_stale(self.season):
            self._do("Events", [Work(plan.EVENTS_JOB, "events", None, (EVENTS.name,))])
        for problem in event_files.problems(self.season):
            self._fail(problem)

    def _videos(self, keys: Sequence[str], recipes: list[Recipe[Any]], *, retry: bool) -> None:
        videos, errors_before = [Video(self.season, key) for key in keys], len(self.errors)
        failures = {video.key: failure for video in videos if not retry and (failure := video.standing_failure())}
        for failure in failures.values():
            self._fail(f"{failure} (as before; --retry tries again)")
        works = work_for((video for video in videos if video.key not in failures), recipes)
        updated = self._do(
            "Videos", works, lambda work: f"{work.key}: {_summary(Video(self.season, work.key), work.assets)}"
        )
        failed = len(self.errors) - errors_before
        self.say(f"Videos: {updated} updated, {len(keys) - updated - failed} up to date, {failed} failed")

    def _scenarios(self, names: Sequence[str], recipes: list[Recipe[Any]]) -> None:
        plan.retire_removed_experiments(self.season)
        with self.season.lock("/dagster"):
            self.instance.add_dynamic_partitions(str(SCENARIO_PARTITIONS.name), list(scenarios(self.season)))
        # A scenario at a time, as the next may share its trained models.
        for name in (name for name in scenarios(self.season) if name in names or not names):
            works = work_for(
                (experiment for experiment in plan.experiments(self.season) if experiment.scenario == name), recipes
            )
            if made := self._do(f"Scenario {name}", works):
                self.say(f"Scenario {name}: {made} updated")

    def _page(self, job: str, page: PageAsset) -> None:
        if page.is_stale(self.season):
            self._do("Report", [Work(job, page.name, None, (page.name,))])
        if page.file(self.season).exists():
            self.say(f"Report: {page.file(self.season)}")

    def _do(self, task: str, works: list[Work], summary: Callable[[Work], str] | None = None) -> int:
        """Returns how many succeeded."""
        errors_before = len(self.errors)
        for number, (work, error) in enumerate(self.engine(works), 1):
            if error:
                self._fail(error)
            elif summary:
                self.say(summary(work))
            self.progress(task, number, len(works))
        return len(works) - len(self.errors) + errors_before

    def _fail(self, message: str) -> None:
        if message not in self.errors:
            self.complain(message)
        self.errors.append(message)


def _summary(video: Video, made: Sequence[str]) -> str:
    if PASSES.name not in made or not video.stored_fingerprint(SHOTS):
        return ", ".join(made)
    periods, parts = video.read(PERIODS), [outcome(*map(video.read, (FRAMES, BALL_TRACK, PASSES, SHOTS)))]
    parts += [
        "match {match_id}, period {period}, offset {offset_s:+.2f} s".format(**row) for row in periods.to_pylist()
    ]
    if note_of(periods) and video.season.has_events():
        parts.append(f"not synced: {note_of(periods)}")
    return "; ".join(parts)
