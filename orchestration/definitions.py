"""The Dagster code location. The season's folder is in THROUGHBALL_SEASON."""

import os
from collections.abc import Iterator
from pathlib import Path

import dagster as dg

from throughball.errors import UsageError
from throughball.orchestration import nightly, sensor
from throughball.orchestration.jobs import LiveSeason, asset_definitions
from throughball.settings import Automation


def build_definitions(season: LiveSeason, *, automated: bool = False) -> dg.Definitions:
    """`automated` starts the sensor and the schedule, and says that the Dagster instance is the season's alone."""
    assets = asset_definitions(season)
    try:
        times = season.look().settings.automation
    except UsageError:  # the sensor's and the schedule's ticks fail with this error, and the location still loads
        times = Automation()

    @dg.sensor(
        name=sensor.NAME,
        description="Processes new and changed videos, events and annotations, and keeps the report up to date.",
        jobs=[job for job in assets.jobs or () if job.name in sensor.JOBS],
        minimum_interval_seconds=sensor.INTERVAL_S,
        default_status=dg.DefaultSensorStatus.RUNNING if automated else dg.DefaultSensorStatus.STOPPED,
    )
    def watch_folders(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        return sensor.tick(season.look(hashes_large_files=False), context, owns_instance=automated)

    @dg.schedule(
        name=nightly.NIGHTLY,
        description="Brings up to date whatever is not, then the scenarios and the reports.",
        job=nightly.finish_season,
        cron_schedule=times.nightly,
        execution_timezone=times.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING if automated else dg.DefaultScheduleStatus.STOPPED,
    )
    def every_night() -> Iterator[dg.RunRequest]:
        yield from nightly.nightly_requests(season)

    automation = dg.Definitions(jobs=[nightly.finish_season], sensors=[watch_folders], schedules=[every_night])
    return dg.Definitions.merge(assets, automation)


def season_from_environment() -> LiveSeason:
    folder = os.environ.get("THROUGHBALL_SEASON")
    return LiveSeason(
        folder=str(Path(folder).absolute()) if folder else "",
        is_paper_preset=os.environ.get("THROUGHBALL_PRESET") == "paper",
        runs=int(os.environ.get("THROUGHBALL_RUNS") or 1),
    )


def job_named(name: str) -> dg.JobDefinition:
    """How a worker finds the job of a run that `throughball run` has launched."""
    return asset_definitions(season_from_environment()).resolve_job_def(name)


@dg.definitions
def defs() -> dg.Definitions:
    return build_definitions(season_from_environment(), automated=os.environ.get("THROUGHBALL_AUTOMATION") == "on")
