"""A convolutional network as a list of layers, so that it is written once for every runtime and can be stored.

Each method of `Graph` appends a layer and returns the name of its output map, which later layers take as their source.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

INPUT = "pixels"
Weights = dict[str, NDArray[np.float32]]


@dataclass(frozen=True)
class Layer:
    """One operation. A convolution's weights are `<name>.weight` and `<name>.bias`."""

    name: str
    op: Literal["conv", "add", "max_pool", "upsample", "mean"]
    inputs: tuple[str, ...]
    kernel: int = 1
    stride: int = 1
    padding: int = 0
    relu: bool = False


@dataclass
class Graph:
    """Layers in running order. The input is RGB, (n, 3, height, width), as `(byte - mean) / std`."""

    mean: tuple[float, float, float] = (128.0, 128.0, 128.0)
    std: tuple[float, float, float] = (64.0, 64.0, 64.0)
    layers: list[Layer] = field(default_factory=list)
    outputs: tuple[str, ...] = ()
    channels: dict[str, int] = field(default_factory=lambda: {INPUT: 3})

    def conv(
        self,
        name: str,
        source: str,
        channels: int,
        kernel: int = 3,
        stride: int = 1,
        *,
        padding: int | None = None,
        relu: bool = True,
    ) -> str:
        padding = kernel // 2 if padding is None else padding
        return self._append(Layer(name, "conv", (source,), kernel, stride, padding, relu), channels)

    def add(self, first: str, second: str) -> str:
        """Sum two maps, then apply ReLU."""
        return self._append(Layer(f"{first}+", "add", (first, second), relu=True))

    def max_pool(self, source: str) -> str:
        return self._append(Layer(f"{source}/pool", "max_pool", (source,), 3, 2, 1))

    def upsample(self, source: str) -> str:
        """Double a map's width and height, by nearest neighbour."""
        return self._append(Layer(f"{source}/up", "upsample", (source,)))

    def mean_pool(self, source: str) -> str:
        return self._append(Layer(f"{source}/mean", "mean", (source,)))

    def _append(self, layer: Layer, channels: int | None = None) -> str:
        self.layers.append(layer)
        self.channels[layer.name] = channels or self.channels[layer.inputs[0]]
        return layer.name


def fold_batch_norm(name: str, kernel: NDArray[np.float32], state: Weights, norm: str) -> Weights:
    """Return the weights of convolution `name` with the batch norm `norm` of a torch state dict folded in."""
    scale = state[f"{norm}.weight"] / np.sqrt(state[f"{norm}.running_var"] + np.float32(1e-5))
    return {
        f"{name}.weight": kernel * scale[:, None, None, None],
        f"{name}.bias": state[f"{norm}.bias"] - state[f"{norm}.running_mean"] * scale,
    }
