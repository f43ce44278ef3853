"""`predictions` and `metrics`: a trained model on its scenario's test videos."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from throughball.steps.experiment import Experiment
from throughball.steps.step import step
from throughball.steps.trained_models import load_model
from throughball.steps.training import VIDEO_INPUTS, tables_read_by
from throughball.tables.label_schemas import ALIGNMENT, LABELS, PERIODS
from throughball.tables.model_schemas import METRICS, PREDICTIONS, TRAINING


def _kept_models(experiment: Experiment) -> list[dict[str, Any]]:
    return list(experiment.read(TRAINING).filter(pc.field("chosen")).to_pylist())


@step(
    Experiment,
    PREDICTIONS,
    version=1,
    inputs=(TRAINING,),
    other_inputs=VIDEO_INPUTS,
    sources=lambda experiment: experiment.video_fingerprints("test", tables_read_by(experiment.architecture)),
)
def predictions(experiment: Experiment) -> pa.Table:
    from throughball.models.classifiers.testing import predictions_table

    classifiers = {kept["seed"]: load_model(experiment.season, kept["version"]) for kept in _kept_models(experiment)}
    return pa.concat_tables(
        predictions_table(classifiers, video.read, experiment.columns) for video in experiment.videos("test")
    )


@step(Experiment, METRICS, version=1, inputs=(TRAINING, PREDICTIONS), other_inputs=(PERIODS, ALIGNMENT, LABELS))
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


STEPS = (predictions, metrics)
