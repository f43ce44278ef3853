"""Ranges for int8 inference. They are measured once and stored, never taken from a user's video."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from models.networks.graph import INPUT, Graph, Weights
from models.networks.runtime import ncnn_runner

_KEPT_PERCENT = 99.995
_HEADROOM = 1.15


def measure_ranges(graph: Graph, weights: Weights, pictures: Iterable[NDArray[np.uint8]]) -> Weights:
    """A range for each hidden convolution that doesn't read the picture itself."""
    convs = [x for x in graph.layers if x.op == "conv" and x.name not in graph.outputs and x.inputs != (INPUT,)]
    sources = tuple(dict.fromkeys(layer.inputs[0] for layer in convs))
    run = ncnn_runner(replace(graph, outputs=sources), weights, int8=False)
    sizes = [[np.percentile(np.abs(out), _KEPT_PERCENT) for out in run(picture[None])] for picture in pictures]
    ranges = dict(zip(sources, np.percentile(sizes, 90, axis=0) * _HEADROOM, strict=True))
    return {f"{x.name}.range": np.array([max(ranges[x.inputs[0]], 1e-3)], np.float32) for x in convs}
