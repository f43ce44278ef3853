"""The assets' one resource: the season's folder."""

from pathlib import Path

import dagster as dg
from pydantic import Field

from throughball.errors import UsageError
from throughball.plumbing.progress import Progress, progress_lines
from throughball.season_folder import SeasonFolder
from throughball.settings import Preset


class SeasonResource(dg.ConfigurableResource["SeasonResource"]):
    """The season that the assets read and write."""

    folder: str = Field(default="", description="The season's folder. By default, THROUGHBALL_SEASON.")
    is_paper_preset: bool = Field(default=False, description="Whether to run as in the paper, with tables of its own.")
    runs: int = Field(default=1, description="How many runs share this machine's cores.")
    display: dg.ResourceDependency[Progress | None] = None  # type: ignore[assignment]

    def look(self, *, hashes_large_files: bool = True) -> SeasonFolder:
        """The folder as it is now."""
        if not self.folder:
            raise UsageError("Set THROUGHBALL_SEASON to the season's folder")
        preset: Preset = "paper" if self.is_paper_preset else "default"
        return SeasonFolder(Path(self.folder), preset, runs=self.runs, hashes_large_files=hashes_large_files)

    def progress(self, context: dg.OpExecutionContext | dg.AssetExecutionContext) -> Progress:
        """The caller's display, or else lines in the run's log."""
        return self.display or progress_lines(context.log.info)
