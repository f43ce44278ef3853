"""What a model is trained towards, from a video's labels."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from throughball.features.geometry.scene import Floats
from throughball.features.video.picture import FPS
from throughball.models.classifiers.examples import Array, Tables
from throughball.models.trajectory.scores import HEADS, IN_PASS, moments
from throughball.tables.label_schemas import ALIGNMENT, LABELS
from throughball.tables.table import numbers


def labelled_passes(alignment: pa.Table, *, restarts: bool) -> Floats:
    """The passes that `labels` marks, as (n, 2) of start and end in seconds.

    An end is NaN where a person gave the start alone, as the model's end was only lent to it.
    """
    rows = alignment.filter((pc.field("kind") == "pass") & (pc.field("source") != "clock"))
    rows = rows if restarts else rows.filter(pc.invert(rows["is_restart"].fill_null(False)))
    is_lent = (rows["source"].to_numpy() == "annotated") & (rows["end_source"].to_numpy() == "detected")
    return np.column_stack([numbers(rows, "start_s"), np.where(is_lent, np.nan, numbers(rows, "end_s"))])


def targets(read: Tables, *, restarts: bool) -> Array:
    """What each head should give for each frame, (frames, heads). It is NaN for masked labels, and for shots."""
    labels, passes = read(LABELS), labelled_passes(read(ALIGNMENT), restarts=restarts)
    values = np.full((len(labels), len(HEADS)), np.nan, np.float32)
    values[:, IN_PASS] = numbers(labels, "label")
    values[:, HEADS.index("kick")] = moments(passes[:, 0] * FPS, len(labels))
    if not np.isnan(passes[:, 1]).any():
        values[:, HEADS.index("arrival")] = moments(passes[:, 1] * FPS, len(labels))
    values[~labels["mask"].to_numpy()] = np.nan
    return values
