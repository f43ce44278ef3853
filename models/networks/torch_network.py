"""A graph as a torch module: for training, and for inference on CUDA."""

from contextlib import nullcontext

import torch
from torch import Tensor, nn
from torch.nn import functional

from throughball.models.fitting import fast_training
from throughball.models.networks.graph import INPUT, Graph, Weights, fold_batch_norm


class TorchNetwork(nn.Module):
    """Without `weights` it starts from random ones, with batch norm after each hidden convolution."""

    def __init__(self, graph: Graph, weights: Weights | None = None) -> None:
        super().__init__()
        self.graph = graph
        self.mean = nn.Buffer(torch.tensor(graph.mean).view(1, 3, 1, 1))
        self.std = nn.Buffer(torch.tensor(graph.std).view(1, 3, 1, 1))
        self.convs, self.norms = nn.ModuleDict(), nn.ModuleDict()
        for layer in graph.layers:
            if layer.op != "conv":
                continue
            normed = weights is None and layer.name not in graph.outputs
            width_in, width = graph.channels[layer.inputs[0]], graph.channels[layer.name]
            conv = nn.Conv2d(width_in, width, layer.kernel, layer.stride, layer.padding, bias=not normed)
            if weights is not None:
                conv.load_state_dict({k: torch.tensor(weights[f"{layer.name}.{k}"]) for k in ("weight", "bias")})
            if normed:
                self.norms[layer.name] = nn.BatchNorm2d(width)
            self.convs[layer.name] = conv

    def forward(self, pixels: Tensor) -> list[Tensor]:
        """`pixels` is RGB bytes, (n, height, width, 3)."""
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
            maps[layer.name] = x.relu_() if layer.relu else x
        return [maps[name] for name in self.graph.outputs]

    def folded(self) -> Weights:
        """The weights as every runtime takes them, without batch norm."""
        state = {name: value.cpu().contiguous().numpy().copy() for name, value in self.state_dict().items()}
        weights: Weights = {}
        for name in self.convs:
            kernel = state[f"convs.{name}.weight"]
            if name in self.norms:
                weights |= fold_batch_norm(name, kernel, state, f"norms.{name}")
            else:
                weights |= {f"{name}.weight": kernel, f"{name}.bias": state[f"convs.{name}.bias"]}
        return weights
