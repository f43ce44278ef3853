"""The Dagster assets. Cheap steps share an op, since each op costs more than most of them do."""

from collections.abc import Iterable, Iterator

import dagster as dg

from throughball.assets.checks import CHECKS, check_results, checks_of_every_video
from throughball.assets.graph import asset_spec, file_specs
from throughball.assets.materialise import Result, failures_for_dagster, materialise
from throughball.assets.names import PREFIX, SEASON, asset_key, partitions_of, work_key
from throughball.assets.resource import SeasonResource
from throughball.steps import ball, decoding, evaluation, training
from throughball.steps.ball_parts import BallSet, BallVideo
from throughball.steps.catalogue import tables_of
from throughball.steps.pages import PAGES
from throughball.steps.plan import Work
from throughball.steps.video import Video
from throughball.tables.event_schemas import EVENTS
from throughball.tables.table import Table

DECODE_POOL, TRAIN_POOL = f"{PREFIX}_decode", f"{PREFIX}_train"


def _assets(op_name: str, outputs: Iterable[Table | str], pool: str | None = None) -> dg.AssetsDefinition:
    """One op for some tables or a page. It makes only the selected ones, and of those only what is out of date."""
    names = [output if isinstance(output, str) else output.name for output in outputs]
    checks = [check for check in CHECKS if check.table.name in names]

    @dg.multi_asset(
        name=f"{PREFIX}_{op_name}",
        specs=[asset_spec(name) for name in names],
        partitions_def=partitions_of(names[0]),
        can_subset=True,
        required_resource_keys={SEASON},
        pool=pool,
        check_specs=[check.spec for check in checks],
    )
    def op(context: dg.AssetExecutionContext) -> Iterator[Result | dg.AssetCheckResult | dg.AssetCheckEvaluation]:
        resource: SeasonResource = getattr(context.resources, SEASON)
        chosen = [check for check in checks if check.spec.key in context.selected_asset_check_keys]
        selected = tuple(name for name in names if asset_key(name) in context.selected_asset_keys)
        with failures_for_dagster(context):
            season, is_partitioned = resource.look(), partitions_of(names[0]) is not None
            if is_partitioned and not selected and not context.has_partition_key:  # "Execute all" names no video
                yield from checks_of_every_video(season, chosen)
                return
            key = work_key(names[0], context.partition_key) if is_partitioned else ""
            if selected:
                yield from materialise(season, Work(selected, key), resource.progress(context))
            yield from check_results(season, key, chosen)

    return op


def all_assets() -> list[dg.AssetsDefinition | dg.AssetSpec]:
    return [
        *file_specs(),
        _assets("events", [EVENTS]),
        _assets("decode", decoding.decode.outputs, DECODE_POOL),
        _assets("results", [table for table in tables_of(Video) if table not in decoding.decode.outputs]),
        *(_assets(step.name, step.outputs, TRAIN_POOL) for step in training.STEPS),
        _assets("evaluation", [table for step in evaluation.STEPS for table in step.outputs]),
        _assets("ball_comparison", tables_of(BallSet), TRAIN_POOL),
        _assets(ball.ball_positions.name, tables_of(BallVideo), DECODE_POOL),
        *(_assets(name, [name]) for name in PAGES),
    ]
