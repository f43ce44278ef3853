"""The asset graph, drawn from the list of steps."""

from functools import cache

import dagster as dg

from throughball.assets.names import EXPERIMENT_PARTITIONS, PREFIX, VIDEO_PARTITIONS, asset_key, partitions_of
from throughball.steps import events
from throughball.steps.ball_parts import BallSet, BallVideo
from throughball.steps.catalogue import MADE_BY, TABLES, tables_of
from throughball.steps.experiment import Experiment
from throughball.steps.pages import BALL_REPORT, PAGES
from throughball.steps.step import Folder
from throughball.tables.event_schemas import EVENTS
from throughball.tables.pass_schemas import PASSES
from throughball.tables.table import Table

FILES: dict[Folder, tuple[str, str]] = {
    "videos": ("video_files", "The season's videos."),
    "events": ("event_files", "Providers' event files, if there are any."),
    "annotations": ("annotation_files", "People's annotations and reviews, if there are any."),
    "ball": ("ball_files", "Fixed-camera video and images of the ball, if there are any."),
}
"""The user's folders, as assets that nothing makes."""


def file_specs() -> list[dg.AssetSpec]:
    return [
        dg.AssetSpec(asset_key(name), description=text, group_name=f"{PREFIX}_{_group(name)}", kinds={"files"})
        for name, text in FILES.values()
    ]


def asset_spec(name: str) -> dg.AssetSpec:
    """A table's or a page's."""
    spec = dg.AssetSpec(
        asset_key(name), deps=_dependencies(name), group_name=f"{PREFIX}_{_group(name)}", skippable=True
    )
    if page := PAGES.get(name):
        return spec.replace_attributes(description=page.description, code_version=str(page.version), kinds={"html"})
    table = TABLES[name]
    columns = [dg.TableColumn(column.name, str(column.type), column.description) for column in table.columns]
    return spec.replace_attributes(
        description=f"One row: {table.row[0].lower()}{table.row[1:]}",
        metadata={"dagster/column_schema": dg.TableSchema(columns), "format_version": table.format_version},
        code_version=str(events.VERSION if table is EVENTS else MADE_BY[table].version),
        kinds={"parquet"},
    )


def _dependencies(name: str) -> list[dg.AssetDep]:
    """An edge that a longer path implies is left out: the order is the same, and the graph can be read."""
    step = MADE_BY.get(TABLES[name]) if name in TABLES else None
    parents = _parents(name).union(table.name for table in (step.with_pinned_model if step else ()))
    implied = {further for parent in parents for further in _ancestors(parent)}
    reads_all_videos = partitions_of(name) is EXPERIMENT_PARTITIONS
    return [
        dg.AssetDep(
            asset_key(parent),
            partition_mapping=dg.AllPartitionMapping()
            if reads_all_videos and partitions_of(parent) is VIDEO_PARTITIONS
            else None,
        )
        for parent in sorted(parents - implied)
    ]


@cache
def _parents(name: str) -> frozenset[str]:
    """What it reads under any settings. Only such edges can stand for others, as only they are in every run."""
    read: tuple[Table | Folder, ...] = ()
    if name in PAGES:
        read = PAGES[name].inputs
    elif name == EVENTS.name:
        read = ("events",)
    elif name in TABLES:
        step = MADE_BY[TABLES[name]]
        read = (*step.inputs, *step.after, *step.other_inputs, *step.built_on.get(TABLES[name], ()))
    return frozenset(source.name if isinstance(source, Table) else FILES[source][0] for source in read)


@cache
def _ancestors(name: str) -> frozenset[str]:
    return _parents(name).union(*map(_ancestors, _parents(name)))


def _group(name: str) -> str:
    table, lineage = TABLES.get(name), {name, *_ancestors(name)}
    if table in (*tables_of(BallSet), *tables_of(BallVideo)) or name in (BALL_REPORT.name, FILES["ball"][0]):
        return "ball"
    if table in tables_of(Experiment):
        return "models"
    if PASSES.name in lineage or table in MADE_BY[PASSES].outputs:
        return "results"
    return "labels" if lineage & {FILES["events"][0], FILES["annotations"][0]} else "video"
