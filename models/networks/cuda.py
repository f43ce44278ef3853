"""Inference in torch, for a GPU, with the arithmetic that the CPU has."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from numpy.typing import NDArray

from throughball.models.networks.devices import Device, gpu_memory_errors
from throughball.models.networks.graph import Graph, Weights
from throughball.models.networks.int8 import byte_ranges, rounded_kernels
from throughball.models.networks.torch_network import TorchNetwork

_GPU = threading.Lock()


@contextmanager
def full_precision() -> Iterator[None]:
    """Keep cuDNN from rounding fp32 to TF32's ten bits, as it does by default.

    The switch is the whole process's, so one thread at a time holds it, and puts it back.
    """
    convolutions = torch.backends.cudnn.conv  # type: ignore[attr-defined]
    with _GPU:
        before, convolutions.fp32_precision = convolutions.fp32_precision, "ieee"
        try:
            yield
        finally:
            convolutions.fp32_precision = before


class TorchRunner:
    """Runs each call's pictures by themselves, so that no result depends on what other threads ask. Thread-safe."""

    def __init__(self, graph: Graph, weights: Weights, device: Device, *, int8: bool) -> None:
        if int8:
            network = TorchNetwork(graph, weights | rounded_kernels(graph, weights), byte_ranges(graph, weights))
        else:
            network = TorchNetwork(graph, weights)
        with gpu_memory_errors():
            self._network, self._device = network.to(device).eval(), device

    def __call__(self, pictures: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        with gpu_memory_errors(), torch.inference_mode():
            pixels = torch.from_numpy(np.ascontiguousarray(pictures)).to(self._device)
            with full_precision():
                outputs = self._network(pixels)
            return [output.contiguous().cpu().numpy() for output in outputs]
