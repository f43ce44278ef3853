"""The season's HTML report, with its plots in the Dagster UI too."""

import dagster as dg

from assets.names import PREFIX, WORKPLACE, asset_key, season_of
from assets.scenarios import problem_with, scenarios
from assets.season import Season
from assets.trial import Trial
from features.files import write_atomically
from features.tables.catalogue import TRIAL_TABLES
from features.tables.model_schemas import METRICS, PREDICTIONS, TRAINING
from features.tables.store import fingerprint
from reports.figures import markdown_image

_VERSION = 1


def _problems(season: Season) -> dict[str, str]:
    return {name: problem for name in scenarios(season) if (problem := problem_with(season, name))}


def _fingerprint(season: Season) -> str:
    parts = [
        (preset, table.name, key, store.fingerprint(table, key))
        for preset, store in season.stores.items()
        for table in TRIAL_TABLES
        for key in sorted(store.keys(table))
    ]
    return fingerprint(
        _VERSION, parts, _problems(season), list(scenarios(season)), season.settings.report, season.root.name
    )


def is_stale(season: Season) -> bool:
    """A season that has never had a scenario needs no report."""
    if not season.report_file.exists():
        return bool(scenarios(season))
    with season.report_file.open("rb") as file:
        return _fingerprint(season).encode() not in file.read(500)


@dg.asset(
    key=[PREFIX, "report"],
    deps=[asset_key(table) for table in (TRAINING, PREDICTIONS, METRICS)],
    description="One self-contained page with the paper's tables and figures for this season's scenarios.",
    group_name=f"{PREFIX}_models",
    code_version=str(_VERSION),
    kinds={"html"},
    required_resource_keys={WORKPLACE},
)
def report(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
    from reports.evaluation.page import render_page
    from reports.evaluation.results import Results

    season = season_of(context)
    problems = _problems(season)
    usable = {name: scenario for name, scenario in scenarios(season).items() if name not in problems}
    keys = {
        (name, str(model)): Trial.of(season, name, model).key
        for name in usable
        for model in season.settings.training.models
    }
    results = Results(season.stores, season.preset, usable, keys)
    html, plots = render_page(results, season.root.name, season.settings.report.footage, problems, _fingerprint(season))
    write_atomically(season.report_file, html.encode())
    images = {name: dg.MetadataValue.md(markdown_image(image)) for name, image in plots.items()}
    return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(season.report_file), **images})
