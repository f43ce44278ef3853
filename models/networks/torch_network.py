"""A graph as a torch module: for training, and for inference on CUDA."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from throughball.models.fitting import fast_training
from throughball.models.networks.graph import INPUT, Graph, Weights, fold_batch_norm
from throughball.models.networks.int8 import LARGEST_BYTE


class TorchNetwork(nn.Module):
    """Without `weights` it starts from random ones, with batch norm after each hidden convolution.

    Each map that `byte_ranges` names is rounded to a byte, as in int8 inference.
    """

    def __init__(self, graph: Graph, weights: Weights | None = None, byte_ranges: dict[str, float] | None = None):
        super().__init__()
        self.graph, self._byte_ranges = graph, byte_ranges or {}
        self.mean = nn.Buffer(torch.tensor(graph.mean).view(1, 3, 1, 1))
        self.std = nn.Buffer(torch.tensor(graph.std).view(1, 3, 1, 1))
        self.convs, self.norms = nn.ModuleDict(), nn.ModuleDict()
        for layer in graph.layers:
            if layer.op != "conv":
                continue
            normed = weights is None and layer.name not in graph.outputs
            width_in, width = graph.channels[layer.inputs[0]], graph.channels[layer.name]
            # Given weights replace a layer that has none, so that nothing is drawn from torch's random stream.
            device = None if weights is None else "meta"
            conv = nn.Conv2d(width_in, width, layer.kernel, layer.stride, layer.padding, bias=not normed, device=device)
            if weights is not None:
                own = {part: torch.tensor(weights[f"{layer.name}.{part}"]) for part in ("weight", "bias")}
                conv.load_state_dict(own, assign=True)
            if normed:
                self.norms[layer.name] = nn.BatchNorm2d(width)
            self.convs[layer.name] = conv

    def forward(self, pixels: Tensor) -> list[Tensor]:
        """Return the graph's outputs for `pixels`, which are RGB bytes, (n, height, width, 3)."""
        with fast_training(pixels) if self.training else nullcontext():
            return [out.float() for out in self._layers(pixels)]

    def _layers(self, pixels: Tensor) -> list[Tensor]:
        maps = {INPUT: (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.std}
        for layer in self.graph.layers:
            x = maps[layer.inputs[0]]
            match layer.op:
                case "conv":
                    x = self.convs[layer.name](x)
                    x = self.norms[layer.name](x) if layer.name in self.norms else x
                case "add":
                    x = x + maps[layer.inputs[1]]
                case "max_pool":
                    x = functional.max_pool2d(x, layer.kernel, layer.stride, layer.padding)
                case "upsample":
                    x = functional.interpolate(x, scale_factor=2)
                case "mean":
                    x = x.mean((2, 3), keepdim=True)
            x = x.relu_() if layer.relu else x
            if largest := self._byte_ranges.get(layer.name):
                x = (x * (LARGEST_BYTE / largest)).round_().clamp_(0, LARGEST_BYTE).mul_(largest / LARGEST_BYTE)
            maps[layer.name] = x
        return [maps[name] for name in self.graph.outputs]

    def folded(self) -> Weights:
        """Return the weights as every runtime takes them, without batch norm."""
        state = {name: value.cpu().contiguous().numpy().copy() for name, value in self.state_dict().items()}
        weights: Weights = {}
        for name in self.convs:
            kernel = state[f"convs.{name}.weight"]
            if name in self.norms:
                weights |= fold_batch_norm(name, kernel, state, f"norms.{name}")
            else:
                weights |= {f"{name}.weight": kernel, f"{name}.bias": state[f"convs.{name}.bias"]}
        return weights
