"""The Dagster code location. The season's folder is in THROUGHBALL_SEASON."""

import os
from pathlib import Path

import dagster as dg

from assets.catalogue import VIDEO_ASSETS
from assets.events import events
from assets.video_asset import PREFIX, VIDEO_PARTITIONS, WORKPLACE, Workplace

VIDEO_JOB, EVENTS_JOB = f"{PREFIX}_video", f"{PREFIX}_read_events"


def build_definitions(workplace: Workplace, *, automated: bool = False) -> dg.Definitions:
    assets = [events, *(asset.definition for asset in VIDEO_ASSETS)]

    @dg.sensor(
        name=f"{PREFIX}_find_videos",
        description="Adds a partition for each video in the season's folder.",
        minimum_interval_seconds=15,
        default_status=dg.DefaultSensorStatus.RUNNING if automated else dg.DefaultSensorStatus.STOPPED,
    )
    def find_videos(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        known = set(VIDEO_PARTITIONS.get_partition_keys(dynamic_partitions_store=context.instance))
        new = [key for key in workplace.season().videos if key not in known]
        return dg.SensorResult(dynamic_partitions_requests=[VIDEO_PARTITIONS.build_add_request(new)] if new else [])

    return dg.Definitions(
        assets=assets,
        jobs=[
            dg.define_asset_job(VIDEO_JOB, assets, description="From one video to its passes."),
            dg.define_asset_job(EVENTS_JOB, [events], description="Read the providers' event files."),
        ],
        sensors=[find_videos],
        resources={WORKPLACE: dg.ResourceDefinition.hardcoded_resource(workplace, "The season's folder.")},
        # A step in a process of its own would spend longer on imports than on its work.
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    season = os.environ.get("THROUGHBALL_SEASON")
    workplace = Workplace(Path(season).absolute() if season else None)
    return build_definitions(workplace, automated=os.environ.get("THROUGHBALL_AUTOMATION") == "on")
