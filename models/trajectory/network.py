"""The trajectory model in torch, for training."""

import torch
from torch import Tensor, nn

from throughball.features.geometry.trajectory import FEATURES
from throughball.models.trajectory.scores import HEADS, LSTM_LAYERS, MEMBERS

HIDDEN = 64


class Member(nn.Module):
    def __init__(self, inputs: int = FEATURES) -> None:
        super().__init__()
        self.embed = nn.Linear(inputs, 2 * HIDDEN)
        self.lstm = nn.LSTM(2 * HIDDEN, HIDDEN, LSTM_LAYERS, batch_first=True, bidirectional=True, dropout=0.1)
        self.head = nn.Linear(2 * HIDDEN, len(HEADS))

    def forward(self, features: Tensor) -> Tensor:
        """From (batch, frames, inputs) to logits, (batch, frames, heads)."""
        logits: Tensor = self.head(self.lstm(self.embed(features).relu())[0])
        return logits


class TrajectoryNetwork(nn.Module):
    """The mean of a few small networks. Each learns other quirks of the simulation, and those cancel."""

    def __init__(self, inputs: int = FEATURES) -> None:
        super().__init__()
        self.members = nn.ModuleList(Member(inputs) for _ in range(MEMBERS))

    def forward(self, features: Tensor) -> Tensor:
        return torch.stack([member(features) for member in self.members]).mean(dim=0)
