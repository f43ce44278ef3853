"""The bundled pass model's file."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from throughball.models.networks.graph import Weights
from throughball.models.pass_model import FrameScorer, PassModel
from throughball.models.weights_file import TRAJECTORY, checking, load_described, save_weights

_KIND = "trajectory"


@dataclass(frozen=True)
class TrajectoryDescription:
    name: str
    """What the column `model` calls it."""
    model: PassModel
    features: tuple[str, ...]
    """Its inputs, in order."""
    least_completed: float
    """A pass whose `completed` score is lower has failed."""

    def save(self, path: Path, weights: Weights) -> None:
        save_weights(path, _KIND, weights, **vars(self))


def bundled() -> TrajectoryDescription:
    return _load(TRAJECTORY)[1]


def bundled_weights() -> Weights:
    return dict(_load(TRAJECTORY)[0])


def bundled_scorer() -> FrameScorer:
    return _scorer(TRAJECTORY)


@cache
def _load(path: Path) -> tuple[Weights, TrajectoryDescription]:
    weights, description = load_described(path, _KIND, TrajectoryDescription)
    with checking(path):
        description.model.check(weights, description.features)
    return weights, description


@cache
def _scorer(path: Path) -> FrameScorer:
    weights, description = _load(path)
    return FrameScorer(description.model, weights, description.features)
