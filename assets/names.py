"""Our names in Dagster. They carry a prefix, as they may share a deployment with other people's."""

from dataclasses import dataclass
from pathlib import Path

import dagster as dg

from throughball.errors import UsageError
from throughball.plumbing.progress import Progress, progress_lines
from throughball.season_folder import SeasonFolder
from throughball.settings import Preset
from throughball.tables.table import Table

PREFIX = "throughball"
WORKPLACE = f"{PREFIX}_season"
VIDEO_PARTITIONS = dg.DynamicPartitionsDefinition(name=f"{PREFIX}_videos")
SCENARIO_PARTITIONS = dg.DynamicPartitionsDefinition(name=f"{PREFIX}_scenarios")
BALL_PARTITIONS = dg.DynamicPartitionsDefinition(name=f"{PREFIX}_ball_videos")


def asset_key(table: Table | str) -> dg.AssetKey:
    return dg.AssetKey([PREFIX, table if isinstance(table, str) else table.name])


def partition_keys(season: SeasonFolder) -> dict[dg.DynamicPartitionsDefinition, list[str]]:
    """Those that the folders and the settings name. The held-out scenario is added once it exists."""
    return {
        VIDEO_PARTITIONS: list(season.videos),
        SCENARIO_PARTITIONS: list(season.settings.scenarios),
        BALL_PARTITIONS: list(season.ball_videos),
    }


@dataclass(frozen=True)
class Workplace:
    """The assets' one resource. Without a `display`, progress goes to the run's log."""

    root: Path | None
    preset: Preset = "default"
    display: Progress | None = None
    runs: int = 1
    """How many runs share this machine's cores."""
    owns_instance: bool = False

    def season(self, *, hashes_large_files: bool = True) -> SeasonFolder:
        if self.root is None:
            raise UsageError("Set THROUGHBALL_SEASON to the season's folder")
        return SeasonFolder(self.root, self.preset, runs=self.runs, hashes_large_files=hashes_large_files)


def season_of(context: dg.AssetExecutionContext) -> SeasonFolder:
    workplace: Workplace = getattr(context.resources, WORKPLACE)
    return workplace.season()


def progress_of(context: dg.AssetExecutionContext) -> Progress:
    workplace: Workplace = getattr(context.resources, WORKPLACE)
    return workplace.display or progress_lines(context.log.info)
