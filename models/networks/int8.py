"""What int8 inference means, for every runtime: which maps are kept in bytes, and how kernels are rounded.

A CPU multiplies the integers themselves. A GPU rounds the same maps and kernels in the same way and multiplies them
as floats, so that the device doesn't change what a season's tables mean.
"""

import numpy as np
from numpy.typing import NDArray

from throughball.models.networks.graph import INPUT, Graph, Layer, Weights

LARGEST_BYTE = 255
# Without VNNI, a CPU adds two products in 16 bits, which overflows with full 8-bit weights. 7 bits are safe everywhere.
_LARGEST_WEIGHT = 63


def byte_ranges(graph: Graph, weights: Weights) -> dict[str, float]:
    """Return the largest value of each map that is rounded to a byte: those that have a `<name>.range`."""
    names = (layer.name for layer in graph.layers)
    return {name: float(weights[f"{name}.range"][0]) for name in names if f"{name}.range" in weights}


def byte_convolutions(graph: Graph, weights: Weights) -> list[Layer]:
    """Return the convolutions that read bytes. Only their kernels are rounded."""
    in_bytes = {INPUT, *byte_ranges(graph, weights)}
    for layer in graph.layers:
        if layer.op == "max_pool" and layer.inputs[0] in in_bytes:
            in_bytes.add(layer.name)
    return [layer for layer in graph.layers if layer.op == "conv" and layer.inputs[0] in in_bytes]


def input_scale(graph: Graph, layer: Layer) -> NDArray[np.float32]:
    """Return what a kernel is divided by so that it reads raw bytes: the picture's deviation, for the first layer."""
    return np.array(graph.std if layer.inputs[0] == INPUT else [1], np.float32)[:, None, None]


def whole_numbers(kernel: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Return a kernel as whole numbers, and each output channel's step between them."""
    step = np.maximum(np.abs(kernel).max(axis=(1, 2, 3), keepdims=True), 1e-8) / np.float32(_LARGEST_WEIGHT)
    return np.rint(kernel / step).astype(np.int8), step


def rounded_kernels(graph: Graph, weights: Weights) -> Weights:
    """Return, as floats, the kernels that int8 inference really applies."""
    rounded: Weights = {}
    for layer in byte_convolutions(graph, weights):
        name, scale = f"{layer.name}.weight", input_scale(graph, layer)
        whole, step = whole_numbers(weights[name] / scale)
        rounded[name] = whole * step * scale
    return rounded
