"""What is out of date in a season, as runs to launch. `run`, `status`, the sensor and the schedule all ask here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from assets.ball_parts import BallSet, BallVideo
from assets.catalogue import RECIPES
from assets.names import PREFIX, asset_key
from assets.recipe import Part, Recipe, stale_tables
from assets.scenarios import scenarios
from assets.trial import Trial
from assets.video import Video
from features.season import Season
from features.tables.catalogue import TRIAL_TABLES
from features.tables.model_schemas import SEARCH
from features.tables.table import Table

VIDEO_JOB, EVENTS_JOB, SCENARIO_JOB, SEARCH_JOB, REPORT_JOB, BALL_JOB, BALL_VIDEO_JOB, FINISH_JOB = (
    f"{PREFIX}_{name}"
    for name in (
        "video",
        "read_events",
        "scenario",
        "paper_search",
        "write_report",
        "ball",
        "ball_video",
        "finish_season",
    )
)
USUAL_RECIPES = [recipe for recipe in RECIPES if recipe.table is not SEARCH]
_JOBS: dict[type[Part], str] = {Video: VIDEO_JOB, Trial: SCENARIO_JOB, BallSet: BALL_JOB, BallVideo: BALL_VIDEO_JOB}


@dataclass(frozen=True)
class Work:
    """One Dagster run."""

    job: str
    key: str
    partition: str | None
    assets: tuple[str, ...]

    @property
    def asset_keys(self) -> list[Any]:
        return [asset_key(name) for name in self.assets]


def work_for(parts: Iterable[Part], recipes: Sequence[Recipe[Any]] = USUAL_RECIPES) -> list[Work]:
    found = []
    for part in parts:
        stale = [table.name for table in stale_tables(part, recipes)]
        jobs = {
            _JOBS[type(part)]: [name for name in stale if name != SEARCH.name],
            SEARCH_JOB: [name for name in stale if name == SEARCH.name],
        }
        found += [Work(job, part.key, part.partition, tuple(names)) for job, names in jobs.items() if names]
    return found


def trials(season: Season) -> list[Trial]:
    models = dict.fromkeys(season.settings.training.models)
    return [Trial.of(season, name, model) for name in scenarios(season) for model in models]


def retire_removed_videos(season: Season) -> None:
    """An empty folder is more likely an unmounted disk than an emptied season, so it retires nothing."""
    for kind, keys in ((Video, season.videos), (BallVideo, season.ball_videos)):
        if keys:
            _retire_others(season, kind, kind.tables, keys)


def retire_removed_trials(season: Season) -> None:
    _retire_others(season, Trial, TRIAL_TABLES, [trial.key for trial in trials(season)])


def _retire_others(season: Season, kind: type[Part], tables: Iterable[Table], keys: Iterable[str]) -> None:
    for key in set().union(*map(season.store.keys, tables)) - set(keys):
        with season.lock(key):
            kind(season, key).retire()
