"""The report's tables, in the layouts of the paper's Tables 1 to 5."""

import pandas as pd

from throughball.models.classifiers.architectures import DROPOUT
from throughball.models.metrics.evaluation import TOLERANCES_S
from throughball.reports.evaluation.results import LEARNERS, TITLES, Results
from throughball.reports.pages import Cell, Grid, number, with_interval
from throughball.settings import Preset
from throughball.tables.model_schemas import SEARCH

FRAME_METRICS = ("Acc", "F1", "Prec", "Rec", "PrecNo", "RecNo")
_PAPER_TABLES = {"same": 3, "mixed": 4, "similar": 4, "different": 5}
_BASIS_NOTES = {
    "accuracy": "Accuracy, against people's own annotations.",
    "agreement": "Agreement, not accuracy: these labels rest on the model's own passes, by sync or by review.",
}
_MOST_VIDEO_TABLES = 6


def hyper_parameters(results: Results) -> Grid:
    kept = results.training[results.training.chosen & results.training.model.isin(LEARNERS)]
    rows: list[list[Cell | str]] = [
        [
            *(row.scenario, TITLES[row.model], row.version),
            *(
                number(x, "g")
                for x in (row.seed, row.inputs, row.hidden, row.window, row.rate, row.batch_size, row.stride)
            ),
            *(str(row.epoch), number(100 * row.validation_ap, ".1f")),
        ]
        for row in kept.itertuples()
    ]
    header = [
        "Scenario",
        "Model",
        "Version",
        "Seed",
        "Inputs",
        "Hidden",
        "Window",
        "Rate",
        "Batch",
        "Stride",
        "Best epoch",
        "Validation AP",
    ]
    note = f"PassNet and ResBi: one Bi-LSTM layer, two dense, dropout {DROPOUT}, Adam. passes.model pins a version."
    return Grid("Table 1. Hyper-parameters", header, rows, note, results.differences(), labels=3)


def search(results: Results) -> list[Grid]:
    best = results.rows(SEARCH).query("rank <= 5")
    rows: list[list[Cell | str]] = [
        [
            r.scenario,
            TITLES[r.model],
            *(f"{x:g}" for x in (r.rank, r.hidden, r.window, r.rate, r.best_epoch)),
            number(100 * r.validation_ap, ".1f"),
        ]
        for r in best.itertuples()
    ]
    header = ["Scenario", "Model", "Rank", "Hidden", "Window", "Rate", "Best epoch", "Validation AP"]
    return [Grid("The search's best five", header, rows, "", results.differences(), labels=2)] if rows else []


def f1_by_threshold(results: Results) -> Grid:
    rows: list[list[Cell | str]] = []
    for scenario in results.tested_scenarios():
        basis = results.bases(scenario)[0]
        for model in (name for name in results.models(scenario) if name in LEARNERS):
            own = _select(results.metrics, scenario=scenario, basis=basis, model=model, video="", metric="F1")
            by_name = {row.threshold_name: row for row in own.itertuples()}
            youden, on_test = (
                Cell(f"{100 * by_name[n].value:.1f}", f"at {by_name[n].threshold:.3g}")
                for n in ("youden", "youden_on_test")
            )
            rows.append(
                [
                    scenario,
                    TITLES[model],
                    basis,
                    youden,
                    *(f"{100 * by_name[n].value:.1f}" for n in ("0.5", "0.9")),
                    on_test,
                ]
            )
    header = ["Scenario", "Model", "Basis", "Youden", "0.5", "0.9", "Youden on test †"]
    note = "† Chosen on the test data, as the paper's seem to be. It is optimistic, and shown only for comparison."
    return Grid("Table 2. Frame F1 (%) by threshold", header, rows, note, results.differences(), labels=3)


def frame_comparisons(results: Results, scenario: str) -> list[Grid]:
    """The frame metrics of all test videos together; and of each, as in the paper, if there are only a few."""
    videos = list(dict.fromkeys(results.scenarios[scenario].test))
    table = _PAPER_TABLES.get(scenario.lower())
    prefix, grids = f"Table {table}. " if table else "", []
    for video in ["", *videos] if 1 < len(videos) <= _MOST_VIDEO_TABLES else [""]:
        for basis in results.bases(scenario):
            own = _select(results.metrics, scenario=scenario, basis=basis, video=video)
            if own.empty:
                continue
            lines = [(name, {"metric": name, "threshold_name": "youden"}) for name in FRAME_METRICS]
            lines += [("F1, Youden on test †", {"metric": "F1", "threshold_name": "youden_on_test"})]
            lines += [(name, {"metric": name}) for name in ("AP", "AUC")]
            models = results.models(scenario)
            rows: list[list[Cell | str]] = [
                [label, *(_cell(_select(own, model=m, **which)) for m in models)] for label, which in lines
            ]
            title = f"{prefix}Frames (%) of {video or 'all test videos'}, at Youden's threshold"
            note = f"{_BASIS_NOTES[basis]} {own.support[own.metric == 'AP'].iloc[0]:.0f} frames."
            grids.append(Grid(title, ["", *(TITLES[m] for m in models)], rows, note, results.differences(scenario)))
    return grids


def event_comparisons(results: Results, scenario: str) -> list[Grid]:
    grids = []
    for basis in results.bases(scenario):
        own = _select(results.metrics, scenario=scenario, basis=basis, video="")
        models = [name for name in results.models(scenario) if name in LEARNERS] or results.models(scenario)
        rows: list[list[Cell | str]] = []
        for name, label in (("event_f1", "F1"), ("event_precision", "Precision"), ("event_recall", "Recall")):
            for tolerance_s in TOLERANCES_S:
                near = _select(own, tolerance_s=tolerance_s)
                cells = [_cell(_select(near, model=model, metric=name)) for model in models]
                rows.append(
                    [f"{label} (%) at ±{tolerance_s:g} s", *cells, _cell(_select(near, metric=f"blind_{name}"))]
                )
        for name, label in (("start_error_s", "Start"), ("end_error_s", "End")):
            errors = _select(own, metric=name, tolerance_s=1.5)
            rows.append(
                [
                    f"{label} error (s), matched at ±1.5 s",
                    *(_cell(_select(errors, model=m), 1, ".2f") for m in models),
                    "",
                ]
            )
        passes = own.support[own.metric == "event_f1"].iloc[0]
        note = f"{_BASIS_NOTES[basis]} {passes:.0f} passes. Blind guesses a pass every 3 s without looking."
        grids.append(
            Grid(
                "Passes as events",
                ["", *(TITLES[m] for m in models), "Blind"],
                rows,
                note,
                results.differences(scenario),
            )
        )
    return grids


def presets(results: Results) -> list[Grid]:
    """A table that compares the two presets, if both have results."""
    order: tuple[Preset, ...] = ("default", "paper")
    both = [_select(results.mean_metrics(preset), video="", metric="F1", threshold_name="youden") for preset in order]
    rows: list[list[Cell | str]] = [
        [
            r.scenario,
            TITLES[r.model],
            r.basis,
            *(_cell(_select(own, scenario=r.scenario, model=r.model, basis=r.basis)) for own in both),
        ]
        for r in both[1].itertuples()
        if r.model in LEARNERS and not both[0].empty
    ]
    note = (
        "Each preset is scored on its own labels: the paper's leaves restarts out. Its own report lists how it differs."
    )
    grid = Grid(
        "Frame F1 (%) by preset",
        ["Scenario", "Model", "Basis", "Default", "Paper"],
        rows,
        note,
        results.differences(),
        labels=3,
    )
    return [grid] if rows else []


def _select(metrics: pd.DataFrame, **equal: object) -> pd.DataFrame:
    for column, value in equal.items():
        metrics = metrics[metrics[column].to_numpy() == value]
    return metrics


def _cell(rows: pd.DataFrame, scale: float = 100, style: str = ".1f") -> Cell:
    if rows.empty:
        return Cell("–")
    value, low, high = (scale * rows[name].iloc[0] for name in ("value", "low", "high"))
    return with_interval(value, low, high, style)
