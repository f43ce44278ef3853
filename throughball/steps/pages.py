"""The season's HTML reports. Each has its fingerprint in its head."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from throughball.errors import OutOfDateError
from throughball.plumbing.files import signature, write_atomically
from throughball.season_folder import SeasonFolder
from throughball.steps.ball_parts import BallSet
from throughball.steps.catalogue import tables_of
from throughball.steps.experiment import Experiment, experiments
from throughball.steps.plan import work_for
from throughball.steps.scenarios import problem_with, scenarios
from throughball.tables.ball_schemas import BALL_PATCHES, DESCRIPTOR_COMPARISON, PATCH_VERDICTS
from throughball.tables.model_schemas import METRICS, PREDICTIONS, TRAINING
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.store import fingerprint
from throughball.tables.table import Table
from throughball.tables.video_schemas import VIDEOS

if TYPE_CHECKING:
    from throughball.reports.pages import Page

_HEAD_BYTES = 500
_BALL_TABLES = (DESCRIPTOR_COMPARISON, BALL_PATCHES, PATCH_VERDICTS)
_MOST_NAMES = 8


@dataclass(frozen=True)
class PageStep:
    """A step whose output is a page for the whole season."""

    name: str
    file_name: str
    description: str
    inputs: tuple[Table, ...]
    version: int
    sources: Callable[[SeasonFolder], object]
    """The fingerprints and settings that it is made from. None if the season has nothing to show in it."""
    render: Callable[[SeasonFolder, dict[str, Any]], "Page"]

    def file(self, season: SeasonFolder) -> Path:
        return season.store.root / "reports" / self.file_name

    def is_stale(self, season: SeasonFolder) -> bool:
        if (sources := self.sources(season)) is None:
            return False
        if not signature(self.file(season)):
            return True
        with self.file(season).open("rb") as file:
            return self._stamp(season, sources).encode() not in file.read(_HEAD_BYTES)

    def write(self, season: SeasonFolder) -> "Page":
        with season.lock(f"/{self.name}"):
            heading = {
                "season": season.root.name,
                "footage": season.settings.report.footage,
                "stamp": self._stamp(season, self.sources(season)),
                "written": f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
            }
            page = self.render(season, heading)
            write_atomically(self.file(season), page.html.encode())
        return page

    def _stamp(self, season: SeasonFolder, sources: object) -> str:
        return fingerprint(self.version, sources, season.settings.report, season.root.name)


def _problems(season: SeasonFolder) -> dict[str, str]:
    return {name: problem for name in scenarios(season) if (problem := problem_with(season, name))}


def _notices(season: SeasonFolder) -> list[str]:
    """What the page's figures leave out, or no longer stand for."""
    notices = []
    if waiting := sorted(set(season.videos) - season.store.keys(VIDEOS)):
        more = f" and {len(waiting) - _MOST_NAMES} more" if len(waiting) > _MOST_NAMES else ""
        notices.append(f"Not processed yet, and so left out: {', '.join(waiting[:_MOST_NAMES])}{more}.")
    for name in scenarios(season):
        if not problem_with(season, name) and work_for(experiments(season, name)):
            notices.append(f"Scenario {name} is out of date. The next run or the nightly job trains and tests it.")
    return notices


def _season_sources(season: SeasonFolder) -> object:
    if not season.store.keys(VIDEOS):
        return None
    shown = [(season.store, table) for table in (VIDEOS, PASSES, SHOTS)]
    shown += [(store, table) for store in season.stores.values() for table in tables_of(Experiment)]
    stamps = [store.fingerprints(table) for store, table in shown]
    return stamps, _problems(season), list(scenarios(season)), _notices(season)


def _season_page(season: SeasonFolder, heading: dict[str, Any]) -> "Page":
    from throughball.reports.evaluation.page import render_page
    from throughball.reports.evaluation.results import Results
    from throughball.reports.summaries import COLUMNS, summaries

    problems, store = _problems(season), season.store
    usable = {name: scenario for name, scenario in scenarios(season).items() if name not in problems}
    keys = {(e.scenario, str(e.architecture.name)): e.key for e in experiments(season) if e.scenario in usable}
    matches = summaries(
        store.read_all(VIDEOS), store.read_all(PASSES, [*COLUMNS, "completed"]), store.read_all(SHOTS, COLUMNS)
    )
    heading["notices"] = _notices(season)
    return render_page(Results(season.stores, season.preset, usable, keys), problems, matches, **heading)


def _ball_sources(season: SeasonFolder) -> object:
    stamps = [BallSet(season).stored_fingerprint(table) for table in _BALL_TABLES]
    return stamps if all(stamps) else None


def _ball_page(season: SeasonFolder, heading: dict[str, Any]) -> "Page":
    from throughball.reports.ball.page import render_page

    if _ball_sources(season) is None:
        raise OutOfDateError("materialise descriptor_comparison before ball_report")
    return render_page(*map(BallSet(season).read, _BALL_TABLES), **heading)


REPORT = PageStep(
    "report",
    "index.html",
    "One self-contained page: each match's summary, and PassNet's tables and figures for this season's scenarios.",
    (VIDEOS, PASSES, SHOTS, TRAINING, PREDICTIONS, METRICS),
    2,
    _season_sources,
    _season_page,
)
BALL_REPORT = PageStep(
    "ball_report",
    "ball.html",
    "One self-contained page with the ball recognition paper's tables, curves and galleries.",
    _BALL_TABLES,
    2,
    _ball_sources,
    _ball_page,
)
PAGES = {page.name: page for page in (REPORT, BALL_REPORT)}
