"""The season's two HTML reports."""

from typing import TYPE_CHECKING

from throughball.assets.ball_parts import BallSet
from throughball.assets.experiment import Experiment
from throughball.assets.page_asset import PageAsset
from throughball.assets.scenarios import problem_with, scenarios
from throughball.errors import ThroughballError
from throughball.season_folder import SeasonFolder
from throughball.tables.ball_schemas import BALL_PATCHES, DESCRIPTOR_COMPARISON, PATCH_VERDICTS
from throughball.tables.catalogue import EXPERIMENT_TABLES
from throughball.tables.model_schemas import METRICS, PREDICTIONS, TRAINING
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.video_schemas import VIDEOS

if TYPE_CHECKING:
    from throughball.reports.pages import Page

_BALL_TABLES = (DESCRIPTOR_COMPARISON, BALL_PATCHES, PATCH_VERDICTS)


def _problems(season: SeasonFolder) -> dict[str, str]:
    return {name: problem for name in scenarios(season) if (problem := problem_with(season, name))}


def _season_inputs(season: SeasonFolder) -> object:
    experiments = [
        (preset, table.name, key, store.fingerprint(table, key))
        for preset, store in season.stores.items()
        for table in EXPERIMENT_TABLES
        for key in sorted(store.keys(table))
    ]
    videos = [season.store.fingerprint(VIDEOS, key) for key in sorted(season.store.keys(VIDEOS))]
    return (videos, experiments, _problems(season), list(scenarios(season))) if videos else None


def _season_page(season: SeasonFolder, heading: dict[str, str]) -> "Page":
    from throughball.reports.evaluation.page import render_page
    from throughball.reports.evaluation.results import Results
    from throughball.reports.summaries import COLUMNS, summaries

    problems = _problems(season)
    usable = {name: scenario for name, scenario in scenarios(season).items() if name not in problems}
    keys = {
        (name, str(m)): Experiment.of(season, name, m).key for name in usable for m in season.settings.training.models
    }
    store = season.store
    matches = summaries(
        store.read_all(VIDEOS), store.read_all(PASSES, [*COLUMNS, "completed"]), store.read_all(SHOTS, COLUMNS)
    )
    return render_page(Results(season.stores, season.preset, usable, keys), problems, matches, **heading)


def _ball_inputs(season: SeasonFolder) -> object:
    stamps = [BallSet(season).stored_fingerprint(table) for table in _BALL_TABLES]
    return stamps if all(stamps) else None


def _ball_page(season: SeasonFolder, heading: dict[str, str]) -> "Page":
    from throughball.reports.ball.page import render_page

    if _ball_inputs(season) is None:
        raise ThroughballError("materialise descriptor_comparison before ball_report")
    return render_page(*map(BallSet(season).read, _BALL_TABLES), **heading)


report = PageAsset(
    "report",
    "index.html",
    "results",
    "One self-contained page: each match's summary, and PassNet's tables and figures for this season's scenarios.",
    (VIDEOS, PASSES, SHOTS, TRAINING, PREDICTIONS, METRICS),
    _season_inputs,
    _season_page,
)
ball_report = PageAsset(
    "ball_report",
    "ball.html",
    "ball",
    "One self-contained page with the ball recognition paper's tables, curves and galleries.",
    _BALL_TABLES,
    _ball_inputs,
    _ball_page,
)
