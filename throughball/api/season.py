"""`throughball.Season`: run a season's folder, ask for its status, and read its tables."""

import os
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import get_args

import pyarrow as pa

from throughball.api.calls import ProgressOption, StrPath, api_call
from throughball.api.tables import TableAttributes
from throughball.errors import PartlyFailedError, UsageError
from throughball.season_folder import SeasonFolder
from throughball.settings import Preset
from throughball.steps.season_run import Engine, Level, SeasonRun, Tell
from throughball.steps.selection import select
from throughball.steps.status import Status, season_status
from throughball.tables.table import Table


class Season(TableAttributes):
    """A season's folder. Its tables are attributes, such as `.passes`, and are read anew at each use."""

    def __init__(self, folder: StrPath, preset: Preset = "default") -> None:
        if preset not in get_args(Preset):
            raise UsageError(f"there is no preset {preset!r}; expected one of {', '.join(get_args(Preset))}")
        self.preset = preset
        with api_call():
            self.folder = SeasonFolder(Path(folder).expanduser(), preset).root

    def run(
        self,
        *,
        videos: StrPath | Iterable[StrPath] = (),
        only: str | Iterable[str] = (),
        scenarios: str | Iterable[str] = (),
        retry: bool = False,
        progress: ProgressOption = True,
        tell: Tell | None = None,
    ) -> "Season":
        """Make what is out of date, through Dagster, and return the season. The options are `throughball run`'s.

        `progress` is as for `detect`. `tell` takes each message and its level; by default, warnings are printed.
        If some input fails, the rest is finished first, and then a `PartlyFailedError` lists the failures.
        """
        with api_call(progress) as shown, ExitStack() as cleanup:
            season, told = self._look(), tell or _print_warnings
            selection = select(season, _names(videos), _names(only), _names(scenarios), retry=retry)

            @cache
            def engine() -> Engine:
                from throughball.orchestration.runs import DagsterRuns  # slow to import, and often there is no work

                return DagsterRuns(season, shown, told, cleanup)

            run = SeasonRun(season, selection, lambda works: engine()(works), shown, told)
            run.whole()
        if run.errors:
            raise PartlyFailedError(run.errors, self)
        return self

    def status(self) -> Status:
        """What is done, out of date or failed, why, and roughly how long a run will take. It changes no table."""
        with api_call():
            return season_status(self._look())

    def _rows(self, table: Table) -> pa.Table:
        with api_call():
            return self._look().store.read_all(table)

    def _look(self) -> SeasonFolder:
        return SeasonFolder(self.folder, self.preset)

    def __repr__(self) -> str:
        return f"Season({str(self.folder)!r})"


def _names(given: StrPath | Iterable[StrPath]) -> list[str]:
    return [os.fspath(given)] if isinstance(given, str | os.PathLike) else [os.fspath(name) for name in given]


def _print_warnings(level: Level, text: str) -> None:
    if level == "warning":
        print(f"warning: {text}", file=sys.stderr)
