"""A video as a model sees it: features, and the stretches that a window may span."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from throughball.models.classifiers.architectures import NEEDS, Architecture
from throughball.models.trajectory.base import trajectory_inputs
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.table import Table
from throughball.tables.track_schemas import BALL_TRACK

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


def example(architecture: Architecture, read: Tables) -> Example:
    frames = read(FRAMES)
    columns, segments = [np.empty((len(frames), 0), np.float32)], [slice(0, len(frames))]
    for name in architecture.inputs:
        if name == "trajectory":
            values, segments = trajectory_inputs(frames, read(DETECTIONS), read(BALL_TRACK))
        else:
            values = pc.list_flatten(read(NEEDS[name][0]).columns[-1]).to_numpy().reshape(len(frames), -1)
            values = values * np.float32(_BESIDE_TRAJECTORY if architecture.family == "trajectory" else 1)
        columns.append(values)
    return Example(np.hstack(columns), segments)
