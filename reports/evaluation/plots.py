"""The paper's Figures 6 and 7, and learning curves: a panel for each scenario."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from throughball.features.spans import runs_of
from throughball.features.video.picture import FPS
from throughball.models.metrics.frames import Ranking
from throughball.reports.evaluation.results import LEARNERS, TITLES, Results
from throughball.reports.figures import BLUE, GREEN, GREY, ORANGE, new_figure, png

_COLOURS = dict(zip(LEARNERS, (BLUE, "#56b4e9", GREEN, ORANGE, "#cc79a7"), strict=True))
_WIDTHS = dict(zip(LEARNERS, (1.5, 1.5, 4.0, 2.4, 1.0), strict=True))  # the last three often coincide
_COLUMNS = 4
_CURVE_POINTS = 400
_TIMELINE_S = 60


def plots(results: Results) -> dict[str, bytes]:
    """PNG images by their captions."""
    if not results.tested_scenarios():
        return {}
    ranking = cache(partial(_ranking, results))
    panels = partial(_panels, results)
    images = {
        "ROC curves": panels(partial(_roc, ranking), "False positive rate", "Recall"),
        "Precision (dashed) and recall against the threshold": panels(
            partial(_trade_off, ranking), "Threshold", "Share"
        ),
        "Learning curves on validation frames": panels(
            partial(_learning, results, "validation_ap"), "Epoch", "AP", bounded=False
        ),
        "Learning curves on training frames": panels(
            partial(_learning, results, "training_loss"), "Epoch", "Loss", bounded=False
        ),
        "Truth against prediction": _timelines(results),
    }
    if (results.metrics.metric == "IRAR").any():
        images["Agreement with the provider (IRAR) against Δt"] = panels(
            partial(_irar, results), "Δt (s)", "IRAR", bounded=False
        )
    return images


def _style(model: str) -> dict[str, Any]:
    return {"color": _COLOURS[model], "linewidth": _WIDTHS[model]}


def _learners(results: Results, scenario: str) -> list[str]:
    return [model for model in results.models(scenario) if model in LEARNERS]


def _title(results: Results, scenario: str) -> str:
    return scenario if results.bases(scenario)[0] == "accuracy" else f"{scenario} (agreement)"


def _panels(results: Results, draw: Callable[[Any, str, str], None], x: str, y: str, *, bounded: bool = True) -> bytes:
    from matplotlib.lines import Line2D

    names = results.tested_scenarios()
    columns, rows = min(len(names), _COLUMNS), -(-len(names) // _COLUMNS)
    figure, grid = new_figure(
        max(2.9 * columns, 7), 0.4 + 2.9 * rows, nrows=rows, ncols=columns, sharey=True, squeeze=False
    )
    for axes, scenario in zip(grid.flat, names, strict=False):
        for model in _learners(results, scenario):
            draw(axes, scenario, model)
        axes.set(title=_title(results, scenario), xlabel=x, **({"xlim": (0, 1), "ylim": (0, 1.02)} if bounded else {}))
    for axes in grid.flat[len(names) :]:
        axes.set_visible(False)
    for axes in grid[:, 0]:
        axes.set_ylabel(y)
    shown = dict.fromkeys(model for name in names for model in _learners(results, name))
    handles = [Line2D([], [], **_style(model), label=TITLES[model]) for model in shown]
    if handles:
        figure.legend(handles=handles, loc="outside upper center", ncols=len(handles), frameon=False)
    return png(figure)


def _ranking(results: Results, scenario: str, model: str) -> Ranking:
    """A model's ranking of the test frames, thinned to what a plot can show."""
    rows = results.predictions(scenario, model)
    rows = rows[rows.label_basis == results.bases(scenario)[0]]
    full = Ranking.of(rows.score.to_numpy(), rows.label.to_numpy() == 1)
    kept = np.unique(np.linspace(0, len(full.thresholds) - 1, _CURVE_POINTS).astype(int))
    return Ranking(full.thresholds[kept], full.positives[kept], full.negatives[kept])


def _roc(ranking: Callable[[str, str], Ranking], axes: Any, scenario: str, model: str) -> None:
    curve = ranking(scenario, model)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, zorder=0)
    axes.plot(np.r_[0, curve.false_positive_rate], np.r_[0, curve.recall], **_style(model))


def _trade_off(ranking: Callable[[str, str], Ranking], axes: Any, scenario: str, model: str) -> None:
    curve = ranking(scenario, model)
    axes.plot(np.r_[curve.thresholds[0], curve.thresholds, 0], np.r_[0, curve.recall, 1], **_style(model))
    axes.plot(np.r_[curve.thresholds, 0], np.r_[curve.precision, curve.precision[-1]], "--", **_style(model))


def _learning(results: Results, column: str, axes: Any, scenario: str, model: str) -> None:
    own = results.training[(results.training.scenario == scenario) & (results.training.model == model)]
    for _, rows in own.groupby("seed"):
        axes.plot(rows.epoch, rows[column], **_style(model))
        axes.plot(rows.epoch[rows.chosen], rows[column][rows.chosen], "o", **_style(model))
    axes.xaxis.get_major_locator().set_params(integer=True)


def _irar(results: Results, axes: Any, scenario: str, model: str) -> None:
    rows = results.metrics.query("scenario == @scenario and model == @model and metric == 'IRAR' and video == ''")
    axes.plot(rows.tolerance_s, rows.value, ".-", **_style(model))


def _timelines(results: Results) -> bytes:
    """A minute from the first labelled frame of each scenario's test videos."""
    names = results.tested_scenarios()
    figure, grid = new_figure(11.6, 2.3 * len(names), nrows=len(names), squeeze=False)
    for axes, scenario in zip(grid.flat, names, strict=True):
        models, labels = _learners(results, scenario) or results.models(scenario), ["Truth"]
        for lane, model in enumerate(models, 1):
            rows = results.predictions(scenario, model)
            first = rows[rows.label_basis == results.bases(scenario)[0]].iloc[0]
            rows = rows[(rows.video == first.video) & rows.time_s.between(first.time_s, first.time_s + _TIMELINE_S)]
            axes.broken_barh(
                list(_runs(rows.time_s, rows.predicted)), (lane - 0.35, 0.7), color=_COLOURS.get(model, GREY)
            )
            labels.append(TITLES[model])
        axes.broken_barh(list(_runs(rows.time_s, rows.label == 1)), (-0.35, 0.7), color="black")
        axes.broken_barh(list(_runs(rows.time_s, rows.label.isna())), (-0.35, 0.7), color=GREY, alpha=0.5)
        axes.set_title(f"{_title(results, scenario)}: {first.video}", parse_math=False)
        axes.set_xlim(first.time_s, rows.time_s.max() + 1 / FPS)
        axes.set(xlabel="Video time (s)", ylim=(len(labels) - 0.5, -0.5), yticks=range(len(labels)), yticklabels=labels)
    return png(figure)


def _runs(times_s: Any, on: Any) -> Iterator[tuple[float, float]]:
    for start, stop in runs_of(on.to_numpy()):
        yield times_s.iloc[start], (stop - start) / FPS
