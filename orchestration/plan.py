"""What is out of date in a season, as runs to launch. `run`, `status`, the sensor and the schedule all ask here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from throughball.assets.ball_parts import BallSet, BallVideo
from throughball.assets.catalogue import RECIPES
from throughball.assets.experiment import Experiment
from throughball.assets.names import PREFIX, asset_key
from throughball.assets.recipe import Part, Recipe, stale_tables
from throughball.assets.scenarios import scenarios
from throughball.assets.video import Video
from throughball.season_folder import SeasonFolder
from throughball.tables.catalogue import EXPERIMENT_TABLES
from throughball.tables.model_schemas import SEARCH
from throughball.tables.table import Table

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
_JOBS: dict[type[Part], str] = {
    Video: VIDEO_JOB,
    Experiment: SCENARIO_JOB,
    BallSet: BALL_JOB,
    BallVideo: BALL_VIDEO_JOB,
}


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


def experiments(season: SeasonFolder) -> list[Experiment]:
    models = dict.fromkeys(season.settings.training.models)
    return [Experiment.of(season, name, model) for name in scenarios(season) for model in models]


def retire_removed_videos(season: SeasonFolder) -> None:
    """An empty folder is more likely an unmounted disk than an emptied season, so it retires nothing."""
    for kind, keys in ((Video, season.videos), (BallVideo, season.ball_videos)):
        if keys:
            _retire_others(season, kind, kind.tables, keys)


def retire_removed_experiments(season: SeasonFolder) -> None:
    _retire_others(season, Experiment, EXPERIMENT_TABLES, [experiment.key for experiment in experiments(season)])


def _retire_others(season: SeasonFolder, kind: type[Part], tables: Iterable[Table], keys: Iterable[str]) -> None:
    for key in set().union(*map(season.store.keys, tables)) - set(keys):
        with season.lock(key):
            kind(season, key).retire()
