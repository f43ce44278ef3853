"""What is out of date in a season, as work to do. `run`, `status`, the sensor and the schedule all ask here."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from throughball.errors import ThroughballError
from throughball.season_folder import SeasonFolder
from throughball.steps.ball_parts import BallVideo
from throughball.steps.catalogue import TABLES, steps_of, tables_of
from throughball.steps.decoding import decode
from throughball.steps.experiment import Experiment, experiments
from throughball.steps.part import Part
from throughball.steps.update import retire
from throughball.steps.video import Video
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.model_schemas import SEARCH
from throughball.tables.table import Table

USUAL_TABLES = frozenset(TABLES.values()) - {SEARCH}
"""The paper's search trains 18 models for each one, so it is made only on request."""


@dataclass(frozen=True)
class Work:
    """What one run makes: tables or a page, by name, for one video or experiment or for the whole season."""

    outputs: tuple[str, ...]
    key: str = ""

    @property
    def name(self) -> str:
        return self.key or self.outputs[0]


EVENTS_WORK = Work((EVENTS.name,))


def stale_tables(part: Part, wanted: Collection[Table] = USUAL_TABLES) -> list[Table]:
    """Those of a part's `wanted` tables that are out of date, or will be once their inputs are made again."""
    stale: list[Table] = []
    for step in steps_of(type(part)):
        own = [table for table in step.outputs if table in wanted]
        try:
            stale += own if set(stale) & set(step.needs(part.season)) else step.stale_outputs(part, own)
        except ThroughballError:  # the step meets the same error, and records it
            stale += own
    return stale


def work_for(parts: Iterable[Part], wanted: Collection[Table] = USUAL_TABLES) -> list[Work]:
    """A run for each part that needs one. The search has a run of its own, and one run takes all the ball data."""
    found = []
    for part in parts:
        stale, key = stale_tables(part, wanted), part.key if isinstance(part, Video | Experiment) else ""
        if FRAMES in stale:  # the graph leads from it through the analyses, so a run needs those to keep its order
            stale = [
                table for table in tables_of(Video) if table in stale or (table in decode.outputs and table in wanted)
            ]
        for tables in ([t for t in stale if t is not SEARCH], [t for t in stale if t is SEARCH]):
            if tables:
                found.append(Work(tuple(table.name for table in tables), key))
    return list(dict.fromkeys(found))


def unlisted_videos(season: SeasonFolder) -> dict[str, str | None]:
    """The videos that have tables but no file, each with why it may still exist, or None if it has been removed."""
    unmounted = f"{season.videos_folder}: holds no video; is its disk mounted?" if not season.videos else None
    return {key: season.why_out_of_reach(key) or unmounted for key in _stored_keys(season, Video, season.videos)}


def retire_removed_videos(season: SeasonFolder) -> list[str]:
    """Take the rows of removed videos out of the tables, and return their keys. What is out of reach stays."""
    removed = [key for key, why in unlisted_videos(season).items() if why is None]
    _retire(season, Video, removed)
    if season.ball_videos:
        _retire(season, BallVideo, _stored_keys(season, BallVideo, season.ball_videos))
    return removed


def retire_removed_experiments(season: SeasonFolder) -> None:
    _retire(
        season, Experiment, _stored_keys(season, Experiment, [experiment.key for experiment in experiments(season)])
    )


def _stored_keys(season: SeasonFolder, kind: type[Part], except_for: Iterable[str]) -> list[str]:
    return sorted(set().union(*map(season.store.keys, tables_of(kind))) - set(except_for))


def _retire(season: SeasonFolder, kind: type[Part], keys: Iterable[str]) -> None:
    for key in keys:
        with season.lock(key):
            retire(kind(season, key))
