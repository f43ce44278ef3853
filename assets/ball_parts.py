"""The ball folder, as the assets see it: one data set, and each of its videos."""

from pathlib import Path

from assets.names import BALL_PARTITIONS
from assets.recipe import WHOLE, Part
from features.errors import InputError
from features.season import Season
from features.tables.ball_schemas import BALL_PATCHES, BALL_POSITIONS, DESCRIPTOR_COMPARISON, PATCH_VERDICTS
from features.tables.table import Table
from features.video.discover import only_file


class BallSet(Part):
    partitions = None
    tables = (BALL_PATCHES, PATCH_VERDICTS, DESCRIPTOR_COMPARISON)

    def __init__(self, season: Season, key: str = WHOLE) -> None:
        super().__init__(season, key)

    def record_failure(self, table: Table | None, message: str) -> None:
        """The last good tables stay."""


class BallVideo(Part):
    partitions = BALL_PARTITIONS
    tables = (BALL_POSITIONS,)

    def file(self) -> Path:
        if self.key not in self.season.ball_videos:
            raise InputError(f"{self.season.ball_folder}: no video has the key {self.key!r}")
        return only_file(self.key, self.season.ball_videos[self.key])

    def record_failure(self, table: Table | None, message: str) -> None:
        self.retire()
