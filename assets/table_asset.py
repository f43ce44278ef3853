"""From recipes to partitioned Dagster assets that skip what is fresh."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic

import dagster as dg
import pyarrow as pa

from throughball.assets.names import PREFIX, VIDEO_PARTITIONS, WORKPLACE, asset_key, progress_of, season_of
from throughball.assets.recipe import WHOLE, P, Recipe
from throughball.errors import InputError, ThroughballError, is_machine_fault
from throughball.plumbing.progress import Progress
from throughball.tables.catalogue import VIDEO_TABLES
from throughball.tables.table import Table

RETRY_AFTER_S = (2, 10, 50)
Facts = Callable[[pa.Table], dict[str, Any]]
"""From a part's rows to metadata for the UI."""


@dataclass(frozen=True)
class TableAsset:
    recipes: tuple[Recipe[Any], ...]
    definition: dg.AssetsDefinition


@dataclass(frozen=True)
class Check(Generic[P]):
    """A warning about a video's rows. `judge` gives whether they pass, and what to show."""

    table: Table
    name: str
    description: str
    judge: Callable[[P], tuple[bool, dict[str, Any]]]

    @property
    def spec(self) -> dg.AssetCheckSpec:
        # Checks by partition are a preview in Dagster; without them, the last video's result hides the others'.
        with warnings.catch_warnings(action="ignore", category=dg.PreviewWarning):
            return dg.AssetCheckSpec(
                self.name, asset=asset_key(self.table), description=self.description, partitions_def=VIDEO_PARTITIONS
            )

    def result(self, part: P) -> dg.AssetCheckResult:
        passed, shown = self.judge(part)
        return dg.AssetCheckResult(
            passed=passed,
            asset_key=asset_key(self.table),
            check_name=self.name,
            severity=dg.AssetCheckSeverity.WARN,
            metadata=shown,
        )


def asset_spec(table: Table, upstream: tuple[Table, ...], version: int, group: str) -> dg.AssetSpec:
    def dependency(source: Table) -> dg.AssetDep:
        many_videos = source in VIDEO_TABLES and table not in VIDEO_TABLES
        return dg.AssetDep(asset_key(source), partition_mapping=dg.AllPartitionMapping() if many_videos else None)

    columns = [dg.TableColumn(column.name, str(column.type), column.description) for column in table.columns]
    return dg.AssetSpec(
        asset_key(table),
        deps=map(dependency, upstream),
        description=f"One row: {table.row[0].lower()}{table.row[1:]}",
        metadata={"dagster/column_schema": dg.TableSchema(columns), "format_version": table.format_version},
        group_name=f"{PREFIX}_{group}",
        code_version=str(version),
        kinds={"parquet"},
        skippable=True,
    )


def table_assets(
    name: str,
    group: str,
    recipes: tuple[Recipe[P], ...],
    build: Callable[[P, list[Table], Progress], dict[Table, pa.Table]],
    facts: dict[Table, Facts],
    checks: tuple[Check[P], ...] = (),
    pool: str | None = None,
) -> TableAsset:
    """One step for several tables; `build` is asked only for the selected ones that are out of date."""
    kind = recipes[0].kind

    @dg.multi_asset(
        name=f"{PREFIX}_{name}",
        specs=[asset_spec(r.table, r.upstream + r.with_pinned_model, r.version, group) for r in recipes],
        partitions_def=kind.partitions,
        can_subset=True,
        required_resource_keys={WORKPLACE},
        pool=pool and f"{PREFIX}_{pool}",
        check_specs=[check.spec for check in checks],
    )
    def definition(context: dg.AssetExecutionContext) -> Iterator[dg.MaterializeResult[None] | dg.AssetCheckResult]:
        part = kind.of_partition(season_of(context), context.partition_key if kind.partitions else WHOLE)
        store = part.season.store
        selected = [recipe for recipe in recipes if asset_key(recipe.table) in context.selected_asset_keys]
        try:
            with part.season.lock(part.key):
                stamps, stale = _refresh(part, selected, build, progress_of(context))
        except Exception as error:
            if is_machine_fault(error):
                raise dg.RetryRequested(len(RETRY_AFTER_S), (*RETRY_AFTER_S, 0)[context.retry_number]) from error
            if isinstance(error, InputError):
                part.record_failure(recipes[0].table, str(error))
            elif not isinstance(error, ThroughballError):
                part.record_failure(None, f"{part.key}: unexpected {error!r}")
            raise
        for table, stamp in stamps.items():
            metadata = {
                "dagster/row_count": store.count(table, part.key),
                "path": dg.MetadataValue.path(str(store.path(table, part.key))),
                "recomputed": table in stale,
                **(facts[table](part.read(table)) if table in facts else {}),
            }
            yield dg.MaterializeResult(
                asset_key=asset_key(table), metadata=metadata, data_version=dg.DataVersion(stamp)
            )
        yield from (check.result(part) for check in checks if check.spec.key in context.selected_asset_check_keys)

    return TableAsset(recipes, definition)


def _refresh(
    part: P,
    recipes: list[Recipe[P]],
    build: Callable[[P, list[Table], Progress], dict[Table, pa.Table]],
    progress: Progress,
) -> tuple[dict[Table, str], list[Table]]:
    """Each table's fingerprint, and those that had to be made."""
    store, stamps = part.season.store, {recipe.table: recipe.fingerprint(part) for recipe in recipes}
    stale = [
        t
        for t, stamp in stamps.items()
        if part.stored_fingerprint(t) != stamp and not store.restore(t, part.key, stamp)
    ]
    built = build(part, stale, progress) if stale else {}
    for recipe in (recipe for recipe in recipes if recipe.table in stale):
        store.write(recipe.table, part.key, built[recipe.table], stamps[recipe.table])
        # What a part depends on can follow from its rows: once a video is synced, only its own match's events matter.
        if recipe.depends_on_its_rows:
            stamps[recipe.table] = recipe.fingerprint(type(part)(part.season, part.key))
            store.write(recipe.table, part.key, built[recipe.table], stamps[recipe.table])
    return stamps, stale


def table_asset(
    recipe: Recipe[P], group: str, facts: Facts | None = None, checks: tuple[Check[P], ...] = ()
) -> Callable[[Callable[[P], pa.Table]], TableAsset]:
    """Decorate a function from a part to its rows."""
    table = recipe.table
    return lambda make: table_assets(
        table.name, group, (recipe,), lambda part, *_: {table: make(part)}, {table: facts} if facts else {}, checks
    )
