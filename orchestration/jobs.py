"""The assets, their jobs, and the resource that tells them the season."""

from collections.abc import Iterator
from contextlib import ExitStack

import dagster as dg

from throughball.assets.ball import ball_patches, ball_positions, comparison
from throughball.assets.catalogue import EXPERIMENT_ASSETS, VIDEO_ASSETS
from throughball.assets.events import events
from throughball.assets.names import WORKPLACE, Workplace
from throughball.assets.report import ball_report, report
from throughball.assets.training import search
from throughball.orchestration import plan
from throughball.orchestration.liveness import heartbeat


def asset_definitions(workplace: Workplace) -> dg.Definitions:
    per_video, per_experiment = ([asset.definition for asset in group] for group in (VIDEO_ASSETS, EXPERIMENT_ASSETS))
    ball_set = [ball_patches.definition, comparison.definition, ball_report.definition]
    jobs = (
        (plan.VIDEO_JOB, [events, *per_video], "From one video to its passes, labels and exports."),
        (plan.EVENTS_JOB, [events], "Read the providers' event files."),
        (plan.SCENARIO_JOB, per_experiment, "Train and test one model in one scenario."),
        (plan.SEARCH_JOB, [search.definition], "The paper's hyper-parameter search."),
        (plan.REPORT_JOB, [report.definition], "Write the HTML report."),
        (plan.BALL_JOB, ball_set, "From the ball folder to the descriptor comparison."),
        (plan.BALL_VIDEO_JOB, [ball_positions.definition], "Follow the ball through a fixed camera's video."),
    )

    @dg.resource(description="The season's folder.")
    def season(context: dg.InitResourceContext) -> Iterator[Workplace]:
        with ExitStack() as stack:
            if context.run and workplace.root:
                stack.enter_context(heartbeat(workplace.season(), context.run.run_id))
            yield workplace

    return dg.Definitions(
        assets=[
            events,
            *per_video,
            *per_experiment,
            search.definition,
            report.definition,
            *ball_set,
            ball_positions.definition,
        ],
        jobs=[dg.define_asset_job(name, assets, description=text) for name, assets, text in jobs],
        resources={WORKPLACE: season},
        # A step in a process of its own would spend longer on imports than on its work.
        executor=dg.in_process_executor,
    )
