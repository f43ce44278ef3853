"""The assets' jobs, and which of them does a piece of work."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Self

import dagster as dg

from throughball.assets.definitions import all_assets
from throughball.assets.names import PREFIX, SEASON, asset_key
from throughball.assets.resource import SeasonResource
from throughball.orchestration.liveness import heartbeat
from throughball.steps.ball_parts import BallSet, BallVideo
from throughball.steps.catalogue import tables_of
from throughball.steps.experiment import Experiment
from throughball.steps.pages import BALL_REPORT, REPORT
from throughball.steps.part import Part
from throughball.steps.plan import Work
from throughball.steps.video import Video
from throughball.tables.event_schemas import EVENTS
from throughball.tables.model_schemas import SEARCH

VIDEO_JOB = f"{PREFIX}_video"
EVENTS_JOB = f"{PREFIX}_read_events"
REPORT_JOB = f"{PREFIX}_write_report"


def _names(kind: type[Part]) -> list[str]:
    return [table.name for table in tables_of(kind) if table is not SEARCH]


_JOBS = {
    EVENTS_JOB: ([EVENTS.name], "Read the providers' event files."),
    VIDEO_JOB: ([EVENTS.name, *_names(Video)], "From one video to its passes, labels and exports."),
    f"{PREFIX}_scenario": (_names(Experiment), "Train and test one model in one scenario."),
    f"{PREFIX}_paper_search": ([SEARCH.name], "The paper's hyper-parameter search."),
    REPORT_JOB: ([REPORT.name], "Write the HTML report."),
    f"{PREFIX}_ball": ([*_names(BallSet), BALL_REPORT.name], "From the ball folder to the descriptor comparison."),
    f"{PREFIX}_ball_video": (_names(BallVideo), "Follow the ball through the fixed cameras' videos."),
}


class LiveSeason(SeasonResource):
    """The season that the assets read and write. A run that uses it shows in the folder that it is alive."""

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        with heartbeat(self.folder, context.run.run_id) if context.run and self.folder else nullcontext():
            yield self


def job_for(work: Work) -> str:
    return next(job for job, (names, _) in _JOBS.items() if work.outputs[0] in names)


def asset_keys(work: Work) -> list[dg.AssetKey]:
    return [asset_key(name) for name in work.outputs]


def logging_from(level: str) -> dict[str, object]:
    """The config of a run that prints only messages of this level and above. Its stored log has them all."""
    return {"loggers": {"console": {"config": {"log_level": level}}}}


def asset_definitions(season: LiveSeason) -> dg.Definitions:
    return dg.Definitions(
        assets=all_assets(),
        jobs=[
            dg.define_asset_job(job, [asset_key(name) for name in names], description=text)
            for job, (names, text) in _JOBS.items()
        ],
        resources={SEASON: season},
        # A step in a process of its own would spend longer on imports than on its work.
        executor=dg.in_process_executor,
    )
