"""The pitch model's file: both networks' layers and weights."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from throughball.models.networks.graph import Graph, Weights
from throughball.models.networks.runtime import runner
from throughball.models.pitch.reader import PitchReader
from throughball.models.weights_file import load_described, save_weights
from throughball.settings import Inference

_KIND = "pitch"


@dataclass(frozen=True)
class Networks:
    line: Graph
    layout: Graph


@dataclass(frozen=True)
class PitchModel:
    networks: Networks
    weights: Weights

    @classmethod
    def load(cls, path: Path) -> "PitchModel":
        weights, networks = load_described(path, _KIND, Networks)
        return cls(networks, weights)

    def save(self, path: Path, **facts: Any) -> None:
        """Write the file. `facts` say how the model was trained."""
        save_weights(path, _KIND, self.weights, line=self.networks.line, layout=self.networks.layout, **facts)

    def reader(self, settings: Inference) -> PitchReader:
        line, layout = (runner(graph, self.weights, settings) for graph in (self.networks.line, self.networks.layout))
        return PitchReader(line, layout)
