"""A video as a model sees it: features, the stretches that a window may span, and targets."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from features.geometry.scene import Floats
from features.tables.label_schemas import ALIGNMENT, LABELS
from features.tables.schemas import BALL_TRACK, DETECTIONS, FRAMES
from features.tables.table import Table, numbers
from features.video.picture import FPS
from models.classifiers.designs import NEEDS, Design
from models.trajectory.base import trajectory_inputs
from models.trajectory.scores import HEADS, IN_PASS, moments

Array = NDArray[np.float32]
Tables = Callable[[Table], pa.Table]
"""Reads one video's part of a table."""

_BESIDE_TRAJECTORY = 0.03  # 512 embeddings at full size would drown the geometry in the first steps


@dataclass(frozen=True)
class Example:
    features: Array
    """(frames, inputs)."""
    segments: list[slice]
    """The whole video, or for trajectory models each camera shot with a ball. Other frames score 0."""


def example(design: Design, read: Tables) -> Example:
    frames = read(FRAMES)
    columns, segments = [np.empty((len(frames), 0), np.float32)], [slice(0, len(frames))]
    for name in design.inputs:
        if name == "trajectory":
            values, segments = trajectory_inputs(frames, read(DETECTIONS), read(BALL_TRACK))
        else:
            values = pc.list_flatten(read(NEEDS[name][0]).columns[-1]).to_numpy().reshape(len(frames), -1)
            values = values * np.float32(_BESIDE_TRAJECTORY if design.family == "trajectory" else 1)
        columns.append(values)
    return Example(np.hstack(columns), segments)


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
