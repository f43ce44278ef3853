"""Run a graph on pictures: with OpenVINO on the CPU, or with torch on CUDA."""

import shutil
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from throughball.errors import UsageError
from throughball.models.networks.graph import Graph, Weights
from throughball.models.networks.openvino_network import OpenVinoNetwork
from throughball.settings import Inference

Runner = Callable[[NDArray[np.uint8]], list[NDArray[np.float32]]]
"""From RGB pictures, (n, height, width, 3), to the graph's outputs, each (n, channels, h, w). Thread-safe."""


def choose_device(settings: Inference) -> str:
    # Importing torch takes seconds, so it is asked only where there is an NVIDIA driver.
    if settings.device == "cpu" or (settings.device == "auto" and not shutil.which("nvidia-smi")):
        return "cpu"
    import torch

    if settings.device == "cuda" and not torch.cuda.is_available():
        raise UsageError('inference.device is "cuda", but torch finds no CUDA device')
    return "cuda" if torch.cuda.is_available() else "cpu"


def runner(graph: Graph, weights: Weights, settings: Inference) -> Runner:
    if choose_device(settings) == "cuda":
        from throughball.models.networks.cuda import BatchingNetwork

        return BatchingNetwork(graph, weights, "cuda", half=settings.precision != "fp32")
    return OpenVinoNetwork(graph, weights, int8=settings.precision == "int8", threads=settings.cores)
