"""`predictions` and `metrics`: a trained model on its scenario's test videos."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from throughball.assets.experiment import Experiment
from throughball.assets.recipe import Recipe
from throughball.assets.table_asset import table_asset
from throughball.assets.trained_models import load_model
from throughball.assets.training import VIDEO_INPUTS, tables_read_by
from throughball.tables.label_schemas import ALIGNMENT, LABELS, PERIODS
from throughball.tables.model_schemas import METRICS, PREDICTIONS, TRAINING


def _kept_models(experiment: Experiment) -> list[dict[str, Any]]:
    return list(experiment.read(TRAINING).filter(pc.field("chosen")).to_pylist())


def _headline(rows: pa.Table) -> dict[str, Any]:
    frame_f1 = (pc.field("metric") == "F1") & (pc.field("threshold_name") == "youden")
    event_f1 = (pc.field("metric") == "event_f1") & (pc.field("tolerance_s") == 0.5)
    chosen = rows.filter(pc.field("video").is_null() & (frame_f1 | event_f1))
    means = chosen.group_by(["metric", "basis"]).aggregate([("value", "mean")]).to_pylist()
    return {f"{row['metric']} ({row['basis']})": round(row["value_mean"], 3) for row in means}


@table_asset(
    Recipe(
        Experiment,
        PREDICTIONS,
        1,
        (TRAINING, *VIDEO_INPUTS),
        lambda t: t.video_fingerprints("test", tables_read_by(t.architecture)),
    ),
    "models",
)
def predictions(experiment: Experiment) -> pa.Table:
    from throughball.models.classifiers.testing import predictions_table

    classifiers = {kept["seed"]: load_model(experiment.season, kept["version"]) for kept in _kept_models(experiment)}
    return pa.concat_tables(
        predictions_table(classifiers, video.read, experiment.columns) for video in experiment.videos("test")
    )


@table_asset(Recipe(Experiment, METRICS, 1, (TRAINING, PREDICTIONS, PERIODS, ALIGNMENT, LABELS)), "models", _headline)
def metrics(experiment: Experiment) -> pa.Table:
    from throughball.models.classifiers.testing import metrics_table

    predicted, videos = experiment.read(PREDICTIONS), {video.key: video.read for video in experiment.videos("test")}
    return pa.concat_tables(
        metrics_table(
            load_model(experiment.season, kept["version"]),
            predicted.filter(pc.field("seed") == kept["seed"]),
            videos,
            experiment.columns | {"seed": kept["seed"], "differences": kept["differences"]},
            restarts=experiment.season.settings.passes.restarts,
        )
        for kept in _kept_models(experiment)
    )
