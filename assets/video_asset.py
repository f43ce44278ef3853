"""From recipes to Dagster assets that are partitioned by video and skip what is fresh."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dagster as dg
import pyarrow as pa

from assets.recipe import Recipe, Video
from assets.season import Season
from features.errors import InputError, UsageError
from features.progress import Progress, progress_lines
from features.tables.catalogue import VIDEO_TABLES
from features.tables.schemas import VIDEOS
from features.tables.table import Table
from features.videos import failed_video_row

PREFIX = "throughball"
VIDEO_PARTITIONS = dg.DynamicPartitionsDefinition(name=f"{PREFIX}_videos")
WORKPLACE = f"{PREFIX}_season"

Build = Callable[[Video, list[Table], Progress], dict[Table, pa.Table]]
Facts = Callable[[pa.Table], dict[str, Any]]


@dataclass(frozen=True)
class Workplace:
    """The assets' one resource. Without a `progress` display, progress goes to the run's log."""

    root: Path | None
    progress: Progress | None = None

    def season(self) -> Season:
        if self.root is None:
            raise UsageError("Set THROUGHBALL_SEASON to the season's folder")
        return Season(self.root)


@dataclass(frozen=True)
class VideoAsset:
    recipes: tuple[Recipe, ...]
    definition: dg.AssetsDefinition


@dataclass(frozen=True)
class Check:
    """A warning about a table's rows. `judge` gives whether they pass, and what to show."""

    table: Table
    name: str
    description: str
    judge: Callable[[Video], tuple[bool, dict[str, Any]]]

    @property
    def spec(self) -> dg.AssetCheckSpec:
        # Checks by partition are a preview in Dagster; without them, the last video's result hides the others'.
        with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
            return dg.AssetCheckSpec(
                self.name, asset=asset_key(self.table), description=self.description, partitions_def=VIDEO_PARTITIONS
            )

    def result(self, video: Video) -> dg.AssetCheckResult:
        passed, shown = self.judge(video)
        return dg.AssetCheckResult(
            passed=passed,
            asset_key=asset_key(self.table),
            check_name=self.name,
            severity=dg.AssetCheckSeverity.WARN,
            metadata=shown,
        )


def asset_key(table: Table) -> dg.AssetKey:
    return dg.AssetKey([PREFIX, table.name])


def asset_spec(table: Table, upstream: tuple[Table, ...], version: int, group: str) -> dg.AssetSpec:
    columns = [dg.TableColumn(column.name, str(column.type), column.description) for column in table.columns]
    return dg.AssetSpec(
        asset_key(table),
        deps=map(asset_key, upstream),
        description=f"One row: {table.row[0].lower()}{table.row[1:]}",
        metadata={"dagster/column_schema": dg.TableSchema(columns), "format_version": table.format_version},
        group_name=f"{PREFIX}_{group}",
        code_version=str(version),
        kinds={"parquet"},
        skippable=True,
    )


def video_assets(
    name: str,
    group: str,
    recipes: tuple[Recipe, ...],
    build: Build,
    facts: dict[Table, Facts],
    pool: str | None = None,
    checks: tuple[Check, ...] = (),
) -> VideoAsset:
    """One step for several tables; `build` is asked only for the selected ones that are out of date."""
    specs = [asset_spec(recipe.table, recipe.upstream, recipe.version, group) for recipe in recipes]

    @dg.multi_asset(
        name=f"{PREFIX}_{name}",
        specs=specs,
        partitions_def=VIDEO_PARTITIONS,
        can_subset=True,
        required_resource_keys={WORKPLACE},
        pool=pool,
        check_specs=[check.spec for check in checks],
    )
    def definition(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
        workplace: Workplace = getattr(context.resources, WORKPLACE)
        video = Video(workplace.season(), context.partition_key)
        store = video.season.store
        selected = [recipe for recipe in recipes if asset_key(recipe.table) in context.selected_asset_keys]
        try:
            stamps = {recipe.table: recipe.fingerprint(video) for recipe in selected}
            stale = [
                table
                for table, stamp in stamps.items()
                if store.fingerprint(table, video.key) != stamp and not store.restore(table, video.key, stamp)
            ]
            built = build(video, stale, workplace.progress or progress_lines(context.log.info)) if stale else {}
            for table in stale:
                store.write(table, video.key, built[table], stamps[table])
        except InputError as error:
            _record_failure(video, str(error), bad_video=not recipes[0].upstream)
            raise
        for table, stamp in stamps.items():
            metadata = {
                "dagster/row_count": store.count(table, video.key),
                "path": dg.MetadataValue.path(store.path(table, video.key)),
                "recomputed": table in stale,
                **(facts[table](video.read(table)) if table in facts else {}),
            }
            yield dg.MaterializeResult(
                asset_key=asset_key(table), metadata=metadata, data_version=dg.DataVersion(stamp)
            )
        yield from (check.result(video) for check in checks if check.spec.key in context.selected_asset_check_keys)

    return VideoAsset(recipes, definition)


def video_asset(
    recipe: Recipe, group: str, facts: Facts | None = None, checks: tuple[Check, ...] = ()
) -> Callable[[Callable[[Video], pa.Table]], VideoAsset]:
    """Decorate a function from a video to its rows."""

    def decorate(make: Callable[[Video], pa.Table]) -> VideoAsset:
        table = recipe.table
        return video_assets(
            table.name,
            group,
            (recipe,),
            lambda video, *_: {table: make(video)},
            {table: facts} if facts else {},
            checks=checks,
        )

    return decorate


def _record_failure(video: Video, message: str, *, bad_video: bool) -> None:
    season = video.season
    if bad_video:  # whatever is stored came from an earlier file
        season.store.retire(VIDEO_TABLES, video.key)
    if video.key in season.videos:
        path = season.videos[video.key][0].relative_to(season.videos_folder)
        season.store.write(VIDEOS, video.key, failed_video_row(video.key, path, message), "failed")
