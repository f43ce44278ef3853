"""The tables of training and evaluation. Each has a part for every scenario and model."""

import pyarrow as pa

from throughball.tables.columns import CAMERA_SHOT, PER_FRAME
from throughball.tables.label_schemas import LABEL_BASIS, LABEL_SOURCE
from throughball.tables.table import COUNT, FLAG, REAL, TEXT, Column, Table

EXACT = pa.float64()
EXPERIMENT = (
    Column("preset", TEXT, "`default` or `paper`."),
    Column("scenario", TEXT, "The scenario's name."),
    Column("model", TEXT, "The kind of model."),
    Column("seed", COUNT, "The training seed."),
)
HYPER_PARAMETERS = (
    Column("hidden", COUNT, "The Bi-LSTM's width, both directions together."),
    Column("window", COUNT, "Frames in a training window."),
    Column("rate", EXACT, "The learning rate at batch size 1; it grows with the batch size's square root."),
)
VALIDATION_AP = Column("validation_ap", EXACT, "Average precision on the validation frames.")
DIFFERENCES = Column("differences", TEXT, "How this run differs from the paper, a line each.")

TRAINING = Table(
    "training",
    "An epoch of a model's training. A model that isn't trained has epoch 0 alone.",
    (
        *EXPERIMENT,
        Column("epoch", COUNT, "0 is before training."),
        Column("training_loss", EXACT, "The epoch's mean binary cross-entropy."),
        VALIDATION_AP,
        Column("chosen", FLAG, "This epoch's weights were kept."),
        Column("version", TEXT, "The kept model: `models/<version>.safetensors`, and the name to pin."),
        Column("threshold", EXACT, "The kept model's Youden threshold on the validation frames."),
        Column("inputs", COUNT, "Features a frame."),
        *HYPER_PARAMETERS,
        Column("batch_size", COUNT, "Windows a step."),
        Column("stride", COUNT, "Frames between windows."),
        DIFFERENCES,
    ),
)
PREDICTIONS = Table(
    "predictions",
    "A model's scores for a frame of a test video.",
    (
        *EXPERIMENT,
        *PER_FRAME,
        CAMERA_SHOT,
        Column("score", REAL, "The probability that a pass is under way."),
        Column("kick", REAL, "As in `base_scores`; trajectory models only."),
        Column("arrival", REAL, "As in `base_scores`; trajectory models only."),
        Column("shot", REAL, "As in `base_scores`; trajectory models only."),
        Column("predicted", FLAG, "`score` reaches the model's threshold."),
        Column("label", pa.int8(), "From `labels`; null where unknown."),
        LABEL_SOURCE._replace(name="label_source"),
        LABEL_BASIS._replace(name="label_basis"),
    ),
)
METRICS = Table(
    "metrics",
    "One figure for one model.",
    (
        *EXPERIMENT,
        Column("video", TEXT, "A test video, or null for all of them together."),
        Column(
            "basis",
            TEXT,
            "`accuracy`: against people's own annotations. `agreement`: against labels that rest on our detections, "
            "by sync or by review. `provider`: against the provider's unsnapped times.",
        ),
        Column("metric", TEXT, "See docs/evaluation.md."),
        Column("threshold_name", TEXT, "`0.5`, `0.9`, `youden`, or `youden_on_test`, which is optimistic."),
        Column("threshold", EXACT, "Its value."),
        Column("tolerance_s", EXACT, "For event figures and IRAR."),
        Column("value", EXACT, "A share from 0 to 1, or seconds where the name ends in `_s`."),
        Column("low", EXACT, "The 95% bootstrap interval's lower end."),
        Column("high", EXACT, "Its upper end."),
        Column("support", COUNT, "The frames, or the true passes, that it rests on."),
        DIFFERENCES,
    ),
)
SEARCH = Table(
    "search",
    "One setting of the paper's hyper-parameter search.",
    (
        *EXPERIMENT,
        Column("rank", COUNT, "1 has the highest validation AP."),
        *HYPER_PARAMETERS,
        Column("best_epoch", COUNT, "The epoch with that AP."),
        VALIDATION_AP,
    ),
)
