"""A recurrent network as a list of layers, so that it is written once for every runtime and can be stored."""

from dataclasses import dataclass
from typing import Literal

from throughball.models.networks.graph import Weights
from throughball.models.networks.shapes import check_array

MAX_LAYERS, MAX_MEMBERS, MAX_WIDTH = 16, 16, 8192
LSTM_WAYS = ("l0", "l0_reverse")
"""How torch ends the names of a Bi-LSTM's forward and backward arrays."""


@dataclass(frozen=True)
class SequenceLayer:
    """A dense layer for each frame, or a Bi-LSTM whose `width` counts both directions."""

    name: str
    op: Literal["dense", "lstm"]
    width: int
    relu: bool = False
    dropout: float = 0.0
    """The share of its inputs that training drops."""


@dataclass(frozen=True)
class SequenceNetwork:
    """From (windows, frames, inputs) to logits: the mean over `members`, which have the same layers.

    Its weights are named `members.<number>.<layer>.<torch's name>`.
    """

    inputs: int
    layers: tuple[SequenceLayer, ...]
    members: int = 1

    def layers_with_inputs(self) -> list[tuple[SequenceLayer, int]]:
        """Return each layer with the width of what it reads."""
        return list(zip(self.layers, [self.inputs, *(layer.width for layer in self.layers)], strict=False))

    def check(self, weights: Weights) -> None:
        """Raise `ValueError` unless the network is within the limits and these weights fit it."""
        if not (0 < len(self.layers) <= MAX_LAYERS and 0 < self.members <= MAX_MEMBERS):
            raise ValueError(f"a network has from 1 to {MAX_LAYERS} layers, and from 1 to {MAX_MEMBERS} members")
        for layer, inputs in self.layers_with_inputs():
            if not 0 < layer.width <= MAX_WIDTH or (layer.op == "lstm" and layer.width % 2):
                raise ValueError(f"layer {layer.name} must be from 1 to {MAX_WIDTH} wide, and an LSTM's width even")
            for member in range(self.members):
                for name, shape in _array_shapes(layer, inputs).items():
                    check_array(weights, f"members.{member}.{layer.name}.{name}", shape)


def _array_shapes(layer: SequenceLayer, inputs: int) -> dict[str, tuple[int, ...]]:
    if layer.op == "dense":
        return {"weight": (layer.width, inputs), "bias": (layer.width,)}
    hidden = layer.width // 2
    gates = 4 * hidden
    shapes = {"weight_ih": (gates, inputs), "weight_hh": (gates, hidden), "bias_ih": (gates,), "bias_hh": (gates,)}
    return {f"{name}_{way}": shape for name, shape in shapes.items() for way in LSTM_WAYS}
