"""Ranges for int8 inference. They are measured once and stored, never taken from a user's video."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from throughball.models.networks.graph import Graph, Weights
from throughball.models.networks.openvino_network import OpenVinoNetwork

_KEPT_PERCENT = 99.998
_HEADROOM = 1.15


def measure_ranges(graph: Graph, weights: Weights, batches: Iterable[NDArray[np.uint8]]) -> Weights:
    """Return a range for each map that leaves a ReLU and goes into a convolution, directly or pooled."""
    read = {layer.inputs[0] for layer in graph.layers if layer.op in ("conv", "max_pool")}
    names = tuple(layer.name for layer in graph.layers if layer.relu and layer.name in read)
    run = OpenVinoNetwork(replace(graph, outputs=names), weights, int8=False)
    sizes = [[np.percentile(out, _KEPT_PERCENT) for out in run(pictures)] for pictures in batches]
    ranges = np.maximum(np.percentile(sizes, 90, axis=0) * _HEADROOM, 1e-3)
    return {f"{name}.range": np.array([size], np.float32) for name, size in zip(names, ranges, strict=True)}
