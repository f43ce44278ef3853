"""A video as a model sees it: features, and the runs of frames that a window may span."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from throughball.models.classifiers.architectures import NEEDS, Architecture
from throughball.models.trajectory.base import trajectory_inputs
from throughball.models.trajectory.bundled import bundled
from throughball.tables.frame_schemas import EMBEDDINGS, FRAMES
from throughball.tables.table import Table
from throughball.tables.track_schemas import OBJECT_POSITIONS

Array = NDArray[np.float32]
Tables = Callable[[Table], pa.Table]
"""Reads one video's part of a table."""


@dataclass(frozen=True)
class Example:
    features: Array
    """(frames, inputs)."""
    segments: list[slice]
    """The whole video, or for trajectory models each camera shot with a ball. Other frames score 0."""


def example(architecture: Architecture, read: Tables) -> Example:
    """Return a video's inputs for this architecture, side by side in the order that it names them."""
    frames = read(FRAMES)

    def vectors(table: Table, column: str) -> Array:
        return np.asarray(pc.list_flatten(read(table)[column]).to_numpy().reshape(len(frames), -1))

    columns, segments = [np.empty((len(frames), 0), np.float32)], [slice(0, len(frames))]
    for name in architecture.inputs:
        match name:
            case "trajectory":
                names = architecture.features or bundled().features
                values, segments = trajectory_inputs(names, frames, *map(read, NEEDS[name]))
            case "embeddings":
                values = vectors(EMBEDDINGS, "embedding") * np.float32(architecture.embedding_scale)
            case "object_positions":
                values = vectors(OBJECT_POSITIONS, "opv")
        columns.append(values)
    return Example(np.hstack(columns), segments)
