"""One model in one scenario, as the assets see it."""

from collections.abc import Iterable
from typing import Literal, Self, cast, get_args

import dagster as dg

from throughball.assets.names import SCENARIO_PARTITIONS
from throughball.assets.recipe import Part
from throughball.assets.scenarios import usable_scenario
from throughball.assets.video import Video
from throughball.errors import ThroughballError
from throughball.models.classifiers.architectures import ARCHITECTURES, Architecture
from throughball.models.weights_file import model_file
from throughball.season_folder import SeasonFolder
from throughball.settings import ModelName
from throughball.tables.catalogue import EXPERIMENT_TABLES
from throughball.tables.model_schemas import TRAINING
from throughball.tables.table import Table

_SEPARATOR = "--"


class Experiment(Part):
    """Its key is `<scenario>--<model>`."""

    partitions = dg.MultiPartitionsDefinition(
        {"scenario": SCENARIO_PARTITIONS, "model": dg.StaticPartitionsDefinition(get_args(ModelName))}
    )
    tables = EXPERIMENT_TABLES

    @classmethod
    def of(cls, season: SeasonFolder, scenario: str, model: str) -> Self:
        return cls(season, f"{scenario}{_SEPARATOR}{model}")

    @classmethod
    def of_partition(cls, season: SeasonFolder, partition: str) -> Self:
        model, _, scenario = partition.partition("|")  # Dagster orders the dimensions by name
        return cls.of(season, scenario, model)

    @property
    def partition(self) -> str:
        return dg.MultiPartitionKey({"scenario": self.scenario, "model": self.architecture.name})

    @property
    def scenario(self) -> str:
        return self.key.rpartition(_SEPARATOR)[0]

    @property
    def architecture(self) -> Architecture:
        return ARCHITECTURES[cast(ModelName, self.key.rpartition(_SEPARATOR)[2])].tuned(self.season.settings.training)

    @property
    def columns(self) -> dict[str, str]:
        return {"preset": self.season.preset, "scenario": self.scenario, "model": self.architecture.name}

    def videos(self, side: Literal["train", "test"]) -> list[Video]:
        keys = dict.fromkeys(getattr(usable_scenario(self.season, self.scenario), side))
        return [Video(self.season, key) for key in keys]

    def video_fingerprints(self, side: Literal["train", "test"], tables: Iterable[Table]) -> list[object]:
        stamps = [
            (table.name, video.key, video.stored_fingerprint(table)) for table in tables for video in self.videos(side)
        ]
        for name, key, stamp in stamps:
            if stamp is None:
                raise ThroughballError(f"scenario {self.scenario}: materialise {name} of video {key!r} first")
        return list(stamps)

    def stored_fingerprint(self, table: Table) -> str | None:
        """`training` counts as missing when one of its model files is."""
        stamp = super().stored_fingerprint(table)
        versions = self.read(table)["version"].to_pylist() if stamp and table is TRAINING else []
        return (
            stamp if all(model_file(self.season.models_folder, version).exists() for version in set(versions)) else None
        )

    def record_failure(self, table: Table | None, message: str) -> None:
        self.retire()
