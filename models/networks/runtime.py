"""Run a graph on pictures: with OpenVINO on the CPU, or with torch on a GPU. Both use the same arithmetic."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from throughball.models.networks.devices import choose_device
from throughball.models.networks.graph import Graph, Weights
from throughball.settings import Inference

Runner = Callable[[NDArray[np.uint8]], list[NDArray[np.float32]]]
"""From RGB pictures, (n, height, width, 3), to the graph's outputs, each (n, channels, h, w). Thread-safe."""


def runner(graph: Graph, weights: Weights, settings: Inference) -> Runner:
    """Return the graph as a function, on the device and at the precision of `settings`."""
    int8 = settings.precision == "int8"
    # Each runtime is slow to import, and a run needs only one.
    if choose_device(settings) == "cuda":
        from throughball.models.networks.cuda import TorchRunner

        return TorchRunner(graph, weights, "cuda", int8=int8)
    from throughball.models.networks.openvino_network import OpenVinoNetwork

    return OpenVinoNetwork(graph, weights, int8=int8, threads=settings.cores)
