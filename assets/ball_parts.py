"""The ball folder, as the assets see it: one data set, and each of its videos."""

from pathlib import Path

from throughball.assets.names import BALL_PARTITIONS
from throughball.assets.recipe import WHOLE, Part
from throughball.errors import InputError
from throughball.features.video.discover import only_file
from throughball.season_folder import SeasonFolder
from throughball.tables.ball_schemas import BALL_PATCHES, BALL_POSITIONS, DESCRIPTOR_COMPARISON, PATCH_VERDICTS
from throughball.tables.table import Table


class BallSet(Part):
    partitions = None
    tables = (BALL_PATCHES, PATCH_VERDICTS, DESCRIPTOR_COMPARISON)

    def __init__(self, season: SeasonFolder, key: str = WHOLE) -> None:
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
