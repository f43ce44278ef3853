"""PassNet's sequence classification (section 4.3): a Bi-LSTM, then two dense layers."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from throughball.models.classifiers.architectures import DROPOUT

_SCORING_BATCH = 256


class SequenceClassifier(nn.Module):
    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, hidden // 2, batch_first=True, bidirectional=True)
        self.dense = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Linear(hidden, hidden), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(hidden, 1)
        )

    def forward(self, features: Tensor) -> Tensor:
        """From (batch, frames, inputs) to logits, (batch, frames, 1)."""
        logits: Tensor = self.dense(self.lstm(features)[0])
        return logits

    @torch.inference_mode()
    def frame_scores(self, features: NDArray[np.float32], window: int, stride: int) -> NDArray[np.float32]:
        """Each frame's mean probability over the windows that hold it."""
        self.eval()
        window = min(window, len(features))
        last = len(features) - window
        frames = np.array([*range(0, last, min(stride, window)), last])[:, None] + np.arange(window)
        batches = np.array_split(frames, -(-len(frames) // _SCORING_BATCH))
        scores = np.concatenate([self(torch.from_numpy(features[batch])).sigmoid().numpy() for batch in batches])
        return (np.bincount(frames.ravel(), scores.ravel()) / np.bincount(frames.ravel())).astype(np.float32)
