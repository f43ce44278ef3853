"""An HTML report as an asset: its fingerprint is in its head, and its plots and tables are in the UI too."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import dagster as dg

from throughball.assets.names import PREFIX, WORKPLACE, asset_key, season_of
from throughball.plumbing.files import write_atomically
from throughball.reports.figures import markdown_image
from throughball.season_folder import SeasonFolder
from throughball.tables.store import fingerprint
from throughball.tables.table import Table

if TYPE_CHECKING:
    from throughball.reports.pages import Page

_VERSION = 1


@dataclass(frozen=True)
class PageAsset:
    name: str
    file_name: str
    group: str
    description: str
    upstream: Iterable[Table]
    inputs: Callable[[SeasonFolder], object]
    """What it is made from. None if the season has nothing to show in it."""
    render: Callable[[SeasonFolder, dict[str, str]], "Page"]

    def file(self, season: SeasonFolder) -> Path:
        return season.store.root / "reports" / self.file_name

    def is_stale(self, season: SeasonFolder) -> bool:
        if not self.file(season).exists():
            return self.inputs(season) is not None
        with self.file(season).open("rb") as file:
            return self._stamp(season).encode() not in file.read(500) and self.inputs(season) is not None

    @cached_property
    def definition(self) -> dg.AssetsDefinition:
        @dg.asset(
            key=[PREFIX, self.name],
            deps=[asset_key(table) for table in self.upstream],
            description=self.description,
            group_name=f"{PREFIX}_{self.group}",
            code_version=str(_VERSION),
            kinds={"html"},
            required_resource_keys={WORKPLACE},
        )
        def page(context: dg.AssetExecutionContext) -> dg.MaterializeResult[None]:
            season = season_of(context)
            heading = {
                "season": season.root.name,
                "footage": season.settings.report.footage,
                "stamp": self._stamp(season),
            }
            made = self.render(season, heading)
            write_atomically(self.file(season), made.html.encode())
            shown = {grid.title: grid.markdown() for grid in made.grids}
            shown |= {name: markdown_image(image) for name, image in made.images.items()}
            metadata = {name: dg.MetadataValue.md(text) for name, text in shown.items()}
            return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(str(self.file(season))), **metadata})

        return page

    def _stamp(self, season: SeasonFolder) -> str:
        return fingerprint(_VERSION, self.inputs(season), season.settings.report, season.root.name)
