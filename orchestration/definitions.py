"""The Dagster code location. The season's folder is in THROUGHBALL_SEASON."""

import os
from dataclasses import replace
from pathlib import Path

import dagster as dg

from throughball.assets.names import PREFIX, WORKPLACE, Workplace
from throughball.errors import UsageError
from throughball.orchestration import plan, sensor
from throughball.orchestration.engines import LocalEngine
from throughball.orchestration.jobs import asset_definitions
from throughball.orchestration.launcher import Launcher
from throughball.plumbing.progress import progress_lines
from throughball.settings import Automation, Preset

NIGHTLY = f"{PREFIX}_nightly"


def build_definitions(workplace: Workplace, *, automated: bool = False) -> dg.Definitions:
    assets = asset_definitions(workplace)
    try:
        times = workplace.season().settings.automation
    except UsageError:  # the sensor shows this error, and the location still loads
        times = Automation()

    @dg.op(name=f"{PREFIX}_update_the_rest", required_resource_keys={WORKPLACE})
    def update_the_rest(context: dg.OpExecutionContext) -> None:
        season, engine = workplace.season(), LocalEngine(replace(workplace, runs=1), context.instance)
        launcher = Launcher(
            season, context.instance, engine, progress_lines(context.log.info), context.log.info, context.log.error
        )
        launcher.update([recipe.table for recipe in plan.USUAL_RECIPES], list(season.videos))

    # It is last in the queue, and a video that is still running holds a lock that it waits for.
    @dg.job(name=plan.FINISH_JOB, tags={"dagster/priority": "-1"})
    def finish_season() -> None:
        """Whatever is still out of date: events, videos, then the scenarios, the ball branch and the reports."""
        update_the_rest()

    @dg.sensor(
        name=sensor.NAME,
        description="Processes new and changed videos, events and annotations once they have finished copying.",
        jobs=[job for job in assets.jobs or () if job.name in (plan.VIDEO_JOB, plan.EVENTS_JOB)],
        minimum_interval_seconds=sensor.INTERVAL_S,
        default_status=dg.DefaultSensorStatus.RUNNING if automated else dg.DefaultSensorStatus.STOPPED,
    )
    def watch_folders(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        return sensor.tick(workplace, context)

    @dg.schedule(
        name=NIGHTLY,
        description="Brings up to date whatever is not, then the scenarios and the reports.",
        job=finish_season,
        cron_schedule=times.nightly,
        execution_timezone=times.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING if automated else dg.DefaultScheduleStatus.STOPPED,
    )
    def nightly() -> dg.RunRequest:
        return dg.RunRequest()

    return dg.Definitions.merge(
        assets, dg.Definitions(jobs=[finish_season], sensors=[watch_folders], schedules=[nightly])
    )


def workplace_from_environment() -> Workplace:
    root, runs = os.environ.get("THROUGHBALL_SEASON"), os.environ.get("THROUGHBALL_RUNS")
    preset: Preset = "paper" if os.environ.get("THROUGHBALL_PRESET") == "paper" else "default"
    owns = os.environ.get("THROUGHBALL_AUTOMATION") == "on"
    return Workplace(Path(root).absolute() if root else None, preset, runs=int(runs or 1), owns_instance=owns)


def job_named(name: str) -> dg.JobDefinition:
    """For a worker."""
    return asset_definitions(workplace_from_environment()).resolve_job_def(name)


@dg.definitions
def defs() -> dg.Definitions:
    workplace = workplace_from_environment()
    return build_definitions(workplace, automated=workplace.owns_instance)
