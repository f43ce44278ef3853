"""The nightly schedule, and its job. Each video and scenario gets a run of its own, through Dagster's queue."""

from collections.abc import Iterator
from typing import Any

import dagster as dg

from throughball.assets.checks import CHECKS, check_results, for_partition
from throughball.assets.definitions import DECODE_POOL
from throughball.assets.materialise import failures_for_dagster, materialise
from throughball.assets.names import PREFIX, SEASON, partition_key
from throughball.assets.resource import SeasonResource
from throughball.errors import PartlyFailedError
from throughball.orchestration.instance import add_partitions
from throughball.steps import events
from throughball.steps.experiment import experiments
from throughball.steps.plan import Work, unlisted_videos, work_for
from throughball.steps.scenarios import problem_with, scenarios
from throughball.steps.season_run import SeasonRun, check_season, own_failures
from throughball.steps.selection import select
from throughball.steps.video import Video

NIGHTLY, FINISH_JOB, _OP = f"{PREFIX}_nightly", f"{PREFIX}_finish_season", f"{PREFIX}_update"
_PRIORITY = "dagster/priority"


class Share(dg.Config):
    """The part of the season that one run takes. With neither, it takes whatever is out of date."""

    video: str | None = None
    scenario: str | None = None


@dg.op(name=_OP, required_resource_keys={SEASON}, pool=DECODE_POOL, out={})
def _update(context: dg.OpExecutionContext, config: Share) -> Iterator[Any]:
    resource: SeasonResource = getattr(context.resources, SEASON)
    progress, checks = resource.progress(context), list[dg.AssetCheckEvaluation]()

    def engine(works: list[Work]) -> Iterator[tuple[Work, list[str]]]:
        for work in works:
            season, partition = resource.look(), partition_key(work)
            with own_failures(work) as errors:
                for result in materialise(season, work, progress):
                    assert result.asset_key
                    context.log_event(dg.AssetMaterialization(result.asset_key, None, result.metadata, partition))
                for check in check_results(season, work.key, [c for c in CHECKS if c.table.name in work.outputs]):
                    checks.append(for_partition(check, partition))
            yield work, errors

    with failures_for_dagster(context):
        season = resource.look()
        selection = select(
            season, [config.video] if config.video else [], (), [config.scenario] if config.scenario else []
        )
        run = SeasonRun(season, selection, engine, progress, lambda level, text: getattr(context.log, level)(text))
        if config.video:
            run.videos()
        elif config.scenario:
            run.scenarios()
        else:
            run.whole()
        add_partitions(season, context.instance, [] if config.video else list(scenarios(season)))
        yield from checks
        if run.errors:
            raise PartlyFailedError(run.errors)


@dg.job(name=FINISH_JOB, executor_def=dg.in_process_executor)
def finish_season() -> None:
    """Whatever is out of date: events, videos, scenarios, the ball branch, the reports. It fails if any does."""
    _update()


def nightly_requests(resource: SeasonResource) -> Iterator[dg.RunRequest]:
    """A run for each stale video and scenario, and last in the queue one for all that those leave.

    That last run waits on the lock of any part that is still being made, so the reports come after everything.
    """
    season = resource.look(hashes_large_files=False)
    check_season(season)
    is_settled = not events.is_stale(season) and not unlisted_videos(season)
    for video in (Video(season, key) for key in season.videos if is_settled):
        if not video.standing_failure() and work_for([video]):
            yield _request(Share(video=video.key), 0)
    if is_settled and not work_for(v for key in season.videos if not (v := Video(season, key)).has_failed()):
        for name in scenarios(season):
            if not problem_with(season, name) and work_for(experiments(season, name)):
                yield _request(Share(scenario=name), -1)
    yield _request(Share(), -2)


def _request(share: Share, priority: int) -> dg.RunRequest:
    named = {f"{PREFIX}/{name}": value for name, value in share.model_dump(exclude_none=True).items()}
    return dg.RunRequest(run_config=dg.RunConfig(ops={_OP: share}), tags={_PRIORITY: str(priority), **named})
