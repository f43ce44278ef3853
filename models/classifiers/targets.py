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


def labelled_passes(alignment: pa.Table, source: str, *, restarts: bool) -> Floats:
    """(n, 2) of start and end in seconds. An end counts only if it has the same source as the start."""
    rows = alignment.filter((pc.field("kind") == "pass") & (pc.field("source") == source))
    rows = rows if restarts else rows.filter(pc.invert(rows["is_restart"].fill_null(False)))
    own_end = pc.equal(rows["end_source"], source).fill_null(False).to_numpy()
    return np.column_stack([numbers(rows, "start_s"), np.where(own_end, numbers(rows, "end_s"), np.nan)])


def targets(read: Tables, *, restarts: bool) -> Array:
    """(frames, heads), NaN where the label is masked. Labels say nothing of shots."""
    labels, alignment = read(LABELS), read(ALIGNMENT)
    passes = np.vstack([labelled_passes(alignment, source, restarts=restarts) for source in ("annotated", "detected")])
    values = np.full((len(labels), len(HEADS)), np.nan, np.float32)
    values[:, IN_PASS] = numbers(labels, "label")
    values[:, HEADS.index("kick")] = moments(passes[:, 0] * FPS, len(labels))
    if not np.isnan(passes[:, 1]).any():
        values[:, HEADS.index("arrival")] = moments(passes[:, 1] * FPS, len(labels))
    values[~labels["mask"].to_numpy()] = np.nan
    return values
