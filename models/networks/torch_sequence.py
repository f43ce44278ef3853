"""A recurrent network as a torch module, for training."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from throughball.models.networks.graph import Weights
from throughball.models.networks.sequence import SequenceNetwork


class Member(nn.ModuleDict):
    def __init__(self, network: SequenceNetwork) -> None:
        super().__init__()
        self._layers = network.layers
        for layer, inputs in network.layers_with_inputs():
            if layer.op == "dense":
                self[layer.name] = nn.Linear(inputs, layer.width)
            else:
                self[layer.name] = nn.LSTM(inputs, layer.width // 2, batch_first=True, bidirectional=True)

    def forward(self, x: Tensor) -> Tensor:
        """Return logits, (windows, frames, heads), for features, (windows, frames, inputs)."""
        for layer in self._layers:
            x = functional.dropout(x, layer.dropout, self.training)
            x = self[layer.name](x) if layer.op == "dense" else self[layer.name](x)[0]
            x = x.relu() if layer.relu else x
        return x


class TorchSequence(nn.Module):
    """Without `weights` it starts from random ones."""

    def __init__(self, network: SequenceNetwork, weights: Weights | None = None) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member(network) for _ in range(network.members))
        if weights is not None:
            self.load_state_dict({name: torch.tensor(values) for name, values in weights.items()})

    def forward(self, features: Tensor) -> Tensor:
        return torch.stack([member(features) for member in self.members]).mean(dim=0)

    def weights(self) -> Weights:
        """Return a copy of the weights, as every runtime takes them."""
        return {name: values.cpu().numpy().copy() for name, values in self.state_dict().items()}
