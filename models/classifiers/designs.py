"""The models that a scenario compares, with their default hyper-parameters."""

from dataclasses import dataclass, replace
from typing import Literal

from features.settings import ModelName, Training
from features.tables.schemas import BALL_TRACK, DETECTIONS, EMBEDDINGS, OBJECT_POSITIONS
from features.tables.table import Table

Input = Literal["embeddings", "object_positions", "trajectory"]
NEEDS: dict[Input, tuple[Table, ...]] = {
    "embeddings": (EMBEDDINGS,),
    "object_positions": (OBJECT_POSITIONS,),
    "trajectory": (DETECTIONS, BALL_TRACK),
}
DROPOUT = 0.5
SEARCH_GRID: dict[str, tuple[float, ...]] = {
    "hidden": (128, 256, 512),
    "window": (10, 25),
    "rate": (0.01, 0.001, 0.0001),
}
"""The paper's, section 6.1."""


@dataclass(frozen=True)
class Design:
    name: ModelName
    title: str
    family: Literal["sequence", "trajectory", "baseline"]
    inputs: tuple[Input, ...] = ()
    hidden: int | None = None
    window: int = 0
    rate: float | None = None
    """None for a model that isn't trained."""

    def tuned(self, settings: Training) -> "Design":
        own = {"passnet": settings.passnet, "resbi": settings.resbi}.get(self.name)
        return replace(self, **own.model_dump(exclude_none=True)) if own else self


DESIGNS = {
    design.name: design
    for design in (
        # The paper's Table 1.
        Design("passnet", "PassNet", "sequence", ("embeddings", "object_positions"), 128, 25, 1e-4),
        Design("resbi", "ResBi", "sequence", ("embeddings",), 256, 25, 1e-4),
        Design("trajectory", "Trajectory", "trajectory", ("trajectory",)),
        Design("trajectory_tuned", "Tuned", "trajectory", ("trajectory",), 128, 56, 5e-5),
        Design("trajectory_embeddings", "Tuned + ResNet", "trajectory", ("trajectory", "embeddings"), 128, 56, 5e-5),
        Design("random", "Random", "baseline"),
        Design("most_frequent", "Most", "baseline"),
        Design("least_frequent", "Least", "baseline"),
    )
}
