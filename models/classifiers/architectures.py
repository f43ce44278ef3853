"""The models that a scenario compares, with their default hyper-parameters."""

from dataclasses import dataclass, replace
from typing import Literal

from throughball.settings import ModelName, Training
from throughball.tables.frame_schemas import DETECTIONS, EMBEDDINGS
from throughball.tables.table import Table
from throughball.tables.track_schemas import BALL_TRACK, KITS, OBJECT_POSITIONS

Input = Literal["embeddings", "object_positions", "trajectory"]
NEEDS: dict[Input, tuple[Table, ...]] = {
    "embeddings": (EMBEDDINGS,),
    "object_positions": (OBJECT_POSITIONS,),
    "trajectory": (DETECTIONS, KITS, BALL_TRACK),
}
_VECTOR_WIDTHS = {"embeddings": 512, "object_positions": 24}
_BESIDE_TRAJECTORY = 0.03  # 512 embeddings at full size would drown the geometry in the first steps
DROPOUT = 0.5
SEARCH_GRID: dict[str, tuple[float, ...]] = {
    "hidden": (128, 256, 512),
    "window": (10, 25),
    "rate": (0.01, 0.001, 0.0001),
}
"""The paper's, section 6.1."""


@dataclass(frozen=True)
class Architecture:
    name: ModelName
    title: str
    family: Literal["sequence", "trajectory", "baseline"]
    inputs: tuple[Input, ...] = ()
    hidden: int | None = None
    window: int = 0
    rate: float | None = None
    """None for a model that isn't trained."""
    features: tuple[str, ...] = ()
    """A trained model's trajectory features, by name. A new model takes the bundled one's."""
    embedding_scale: float = 1.0

    @property
    def width(self) -> int:
        """The number of values that a trained model reads for each frame."""
        return sum(len(self.features) if name == "trajectory" else _VECTOR_WIDTHS[name] for name in self.inputs)

    def tuned(self, settings: Training) -> "Architecture":
        """Return the architecture with the hyper-parameters that the settings give it."""
        own = {"passnet": settings.passnet, "resbi": settings.resbi}.get(self.name)
        return replace(self, **own.model_dump(exclude_none=True)) if own else self


ARCHITECTURES = {
    architecture.name: architecture
    for architecture in (
        # The paper's Table 1.
        Architecture("passnet", "PassNet", "sequence", ("embeddings", "object_positions"), 128, 25, 1e-4),
        Architecture("resbi", "ResBi", "sequence", ("embeddings",), 256, 25, 1e-4),
        Architecture("trajectory", "Trajectory", "trajectory", ("trajectory",)),
        Architecture("trajectory_tuned", "Tuned", "trajectory", ("trajectory",), 128, 56, 5e-5),
        Architecture(
            "trajectory_embeddings",
            "Tuned + ResNet",
            "trajectory",
            ("trajectory", "embeddings"),
            hidden=128,
            window=56,
            rate=5e-5,
            embedding_scale=_BESIDE_TRAJECTORY,
        ),
        Architecture("random", "Random", "baseline"),
        Architecture("most_frequent", "Most", "baseline"),
        Architecture("least_frequent", "Least", "baseline"),
    )
}
