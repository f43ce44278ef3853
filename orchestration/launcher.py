"""Bring a season up to date: launch a Dagster run, in this process, for each part that is stale."""

import sys
from dataclasses import dataclass, field
from typing import Any, cast

import dagster as dg

from assets import event_files
from assets.ball_parts import BallSet, BallVideo
from assets.names import SCENARIO_PARTITIONS, asset_key
from assets.page_asset import PageAsset
from assets.recipe import Part, Recipe, stale_tables
from assets.scenarios import scenarios
from assets.trial import Trial
from assets.video import Video
from features.errors import InputError, ThroughballError
from features.progress import Progress
from features.season import Season
from features.tables.label_schemas import PERIODS
from features.tables.model_schemas import SEARCH
from features.tables.schemas import PASSES
from features.tables.table import Table, note_of
from orchestration.definitions import BALL_JOB, BALL_VIDEO_JOB, EVENTS_JOB, SCENARIO_JOB, SEARCH_JOB, VIDEO_JOB

_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass
class Launcher:
    season: Season
    recipes: list[Recipe[Any]]
    definitions: dg.Definitions
    instance: dg.DagsterInstance
    progress: Progress
    errors: list[str] = field(default_factory=list)

    def events(self) -> None:
        if event_files.is_stale(self.season):
            result = self.definitions.resolve_job_def(EVENTS_JOB).execute_in_process(_QUIET, self.instance)
            for problem in cast(list[str], result.get_asset_check_evaluations()[0].metadata["problems"].value):
                self._fail(problem)

    def videos(self, keys: list[str]) -> None:
        updated, errors_before = 0, len(self.errors)
        for number, key in enumerate(keys, 1):
            video = Video(self.season, key)
            if made := self._launch(VIDEO_JOB, video, stale_tables(video, self.recipes)):
                print(f"{key}: {_summary(video, made)}")
                updated += 1
            self.progress("Videos", number, len(keys))
        failed = len(self.errors) - errors_before
        print(f"Videos: {updated} updated, {len(keys) - updated - failed} up to date, {failed} failed")

    def scenarios(self, names: list[str]) -> None:
        self.instance.add_dynamic_partitions(str(SCENARIO_PARTITIONS.name), list(scenarios(self.season)))
        for number, name in enumerate(names, 1):
            made = []
            for model in dict.fromkeys(self.season.settings.training.models):
                trial = Trial.of(self.season, name, model)
                stale = stale_tables(trial, self.recipes)
                tested = self._launch(SCENARIO_JOB, trial, [table for table in stale if table is not SEARCH])
                if self._launch(SEARCH_JOB, trial, [table for table in stale if table is SEARCH]) or tested:
                    made.append(model)
            if made:
                print(f"Scenario {name}: {', '.join(made)}")
            self.progress("Scenarios", number, len(names))

    def ball(self) -> None:
        errors_before, whole = len(self.errors), BallSet(self.season)
        self._launch(BALL_JOB, whole, stale_tables(whole, self.recipes))
        for key in self.season.ball_videos if len(self.errors) == errors_before else ():
            video = BallVideo(self.season, key)
            self._launch(BALL_VIDEO_JOB, video, stale_tables(video, self.recipes))

    def page(self, job: str, page: PageAsset) -> None:
        if page.is_stale(self.season):
            self.definitions.resolve_job_def(job).execute_in_process(
                _QUIET, self.instance, asset_selection=[page.definition.key]
            )
        if page.file(self.season).exists():
            print(f"Report: {page.file(self.season)}")

    def _launch(self, job: str, part: Part, tables: list[Table]) -> list[Table]:
        """Returns the tables if they were made. Bad input fails its own part alone."""
        if tables:
            try:
                self.definitions.resolve_job_def(job).execute_in_process(
                    _QUIET, self.instance, partition_key=part.partition, asset_selection=list(map(asset_key, tables))
                )
            except InputError as error:
                self._fail(str(error))
                return []
            except (ThroughballError, OSError):  # of the settings or the machine, so the next part would fail too
                raise
            except Exception as error:
                self._fail(f"{part.key}: unexpected {error!r}; `throughball ui` has the run's traceback")
                return []
        return tables

    def _fail(self, message: str) -> None:
        if message not in self.errors:
            print(f"error: {message}", file=sys.stderr)
        self.errors.append(message)


def _summary(video: Video, made: list[Table]) -> str:
    if PASSES not in made:
        return ", ".join(table.name for table in made)
    periods = video.read(PERIODS)
    parts = [f"{video.season.store.count(PASSES, video.key)} passes"]
    parts += [
        "match {match_id}, period {period}, offset {offset_s:+.2f} s".format(**row) for row in periods.to_pylist()
    ]
    if note_of(periods) and video.season.has_events():
        parts.append(f"not synced: {note_of(periods)}")
    return "; ".join(parts)
