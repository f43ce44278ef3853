"""A classifier on test videos: its `predictions` and its `metrics`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from throughball.features.geometry.frame_tables import camera_shots, per_frame
from throughball.features.video.picture import FPS
from throughball.models.classifiers.classifier import Classifier
from throughball.models.classifiers.examples import Tables, example
from throughball.models.classifiers.targets import labelled_passes
from throughball.models.metrics.evaluation import BASES, Tested, figures
from throughball.models.trajectory.scores import HEADS, IN_PASS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import ALIGNMENT, LABELS, PERIODS
from throughball.tables.model_schemas import METRICS, PREDICTIONS
from throughball.tables.table import numbers

_COLUMNS = {"kick": "kick", "in_pass": "score", "arrival": "arrival", "shot": "shot"}
_ROUNDING_S = 1e-6


def predictions_table(by_seed: dict[int, Classifier], read: Tables, experiment: dict[str, Any]) -> pa.Table:
    """One video's `predictions`, by classifiers that have one architecture and differ in their seed."""
    frames, labels, parts = read(FRAMES), read(LABELS), []
    features = example(next(iter(by_seed.values())).architecture, read)
    for seed, classifier in by_seed.items():
        scores = classifier.scores(features)
        rows = PREDICTIONS.build(
            **experiment,
            **per_frame(frames),
            **{column: scores[:, HEADS.index(head)] for head, column in _COLUMNS.items()},
            seed=seed,
            camera_shot=frames["camera_shot"],
            predicted=scores[:, IN_PASS] >= classifier.threshold,
            label=pc.if_else(labels["mask"], labels["label"], None),
            label_source=labels["source"],
            label_basis=labels["basis"],
        )
        parts.append(rows)
    return pa.concat_tables(parts)


def tested(classifier: Classifier, predictions: pa.Table, read: Tables, *, restarts: bool) -> Tested:
    """One video's `predictions`, with the truth that its tables hold, as the metrics take them."""
    scores = np.zeros((len(predictions), len(HEADS)), np.float32)
    for head, column in _COLUMNS.items():
        scores[:, HEADS.index(head)] = numbers(predictions, column)
    alignment, periods = read(ALIGNMENT), read(PERIODS)
    provider = alignment.filter(pc.field("clock_s").is_valid() & (pc.field("event_kind") == "pass"))
    provider = provider if restarts else provider.filter(pc.invert(provider["is_restart"]))
    bases, passes = predictions["label_basis"].to_numpy(), labelled_passes(alignment, restarts=restarts)
    # A pass counts where its first frame does.
    first_frames = np.searchsorted(numbers(predictions, "time_s"), passes[:, 0] - _ROUNDING_S)
    pass_bases = bases[np.minimum(first_frames, len(bases) - 1)]
    return Tested(
        scores=scores[:, IN_PASS],
        predicted=classifier.passes(scores, camera_shots(predictions))[:, :2] / FPS,
        labels=numbers(predictions, "label") == 1,
        bases=bases,
        passes={basis: passes[pass_bases == basis] for basis in BASES},
        provider_s=numbers(provider, "clock_s"),
        stretches=list(zip(numbers(periods, "start_s"), numbers(periods, "end_s"), strict=True)),
    )


def metrics_table(
    classifier: Classifier,
    predictions: pa.Table,
    videos: Mapping[str, Tables],
    experiment: dict[str, Any],
    *,
    restarts: bool,
) -> pa.Table:
    """A classifier's `metrics`, for all the test videos together and for each."""
    each = {
        key: tested(classifier, predictions.filter(pc.field("video") == key), read, restarts=restarts)
        for key, read in videos.items()
    }
    groups = [(None, list(each.values())), *((key, [video]) for key, video in each.items())]
    rows = [
        {**experiment, "video": key, **row} for key, group in groups for row in figures(group, classifier.threshold)
    ]
    return METRICS.from_frame(pd.DataFrame(rows)) if rows else METRICS.empty()
