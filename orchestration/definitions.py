"""The Dagster code location. The season's folder is in THROUGHBALL_SEASON."""

import os
from pathlib import Path

import dagster as dg

from assets.ball import ball_patches, ball_positions, comparison
from assets.catalogue import TRIAL_ASSETS, VIDEO_ASSETS
from assets.events import events
from assets.names import BALL_PARTITIONS, PREFIX, SCENARIO_PARTITIONS, VIDEO_PARTITIONS, WORKPLACE, Workplace
from assets.report import ball_report, report
from assets.scenarios import scenarios
from assets.training import search

VIDEO_JOB, EVENTS_JOB, SCENARIO_JOB, SEARCH_JOB, REPORT_JOB = (
    f"{PREFIX}_{name}" for name in ("video", "read_events", "scenario", "paper_search", "write_report")
)
BALL_JOB, BALL_VIDEO_JOB = f"{PREFIX}_ball", f"{PREFIX}_ball_video"


def build_definitions(workplace: Workplace, *, automated: bool = False) -> dg.Definitions:
    per_video, per_trial = ([asset.definition for asset in group] for group in (VIDEO_ASSETS, TRIAL_ASSETS))
    ball_set = [ball_patches.definition, comparison.definition, ball_report.definition]

    @dg.sensor(
        name=f"{PREFIX}_find_partitions",
        description="Adds a partition for each of the season's videos and scenarios.",
        minimum_interval_seconds=15,
        default_status=dg.DefaultSensorStatus.RUNNING if automated else dg.DefaultSensorStatus.STOPPED,
    )
    def find_partitions(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        season, requests = workplace.season(), []
        for partitions, keys in (
            (VIDEO_PARTITIONS, season.videos),
            (SCENARIO_PARTITIONS, scenarios(season)),
            (BALL_PARTITIONS, season.ball_videos),
        ):
            known = set(partitions.get_partition_keys(dynamic_partitions_store=context.instance))
            if new := [key for key in keys if key not in known]:
                requests.append(partitions.build_add_request(new))
        return dg.SensorResult(dynamic_partitions_requests=requests)

    return dg.Definitions(
        assets=[
            events,
            *per_video,
            *per_trial,
            search.definition,
            report.definition,
            *ball_set,
            ball_positions.definition,
        ],
        jobs=[
            dg.define_asset_job(
                VIDEO_JOB, [events, *per_video], description="From one video to its passes and labels."
            ),
            dg.define_asset_job(EVENTS_JOB, [events], description="Read the providers' event files."),
            dg.define_asset_job(SCENARIO_JOB, per_trial, description="Train and test one model in one scenario."),
            dg.define_asset_job(SEARCH_JOB, [search.definition], description="The paper's hyper-parameter search."),
            dg.define_asset_job(REPORT_JOB, [report.definition], description="Write the HTML report."),
            dg.define_asset_job(BALL_JOB, ball_set, description="From the ball folder to the descriptor comparison."),
            dg.define_asset_job(
                BALL_VIDEO_JOB,
                [ball_positions.definition],
                description="Follow the ball through a fixed camera's video.",
            ),
        ],
        sensors=[find_partitions],
        resources={WORKPLACE: dg.ResourceDefinition.hardcoded_resource(workplace, "The season's folder.")},
        # A step in a process of its own would spend longer on imports than on its work.
        executor=dg.in_process_executor,
    )


@dg.definitions
def defs() -> dg.Definitions:
    season = os.environ.get("THROUGHBALL_SEASON")
    is_paper = os.environ.get("THROUGHBALL_PRESET") == "paper"
    workplace = Workplace(Path(season).absolute() if season else None, "paper" if is_paper else "default")
    return build_definitions(workplace, automated=os.environ.get("THROUGHBALL_AUTOMATION") == "on")
