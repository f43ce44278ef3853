"""What one file of a table is about: a video, an experiment, or the ball data."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import pyarrow as pa

from throughball.plumbing.progress import Progress, silent
from throughball.season_folder import SeasonFolder
from throughball.tables.store import Footer
from throughball.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

Tables = dict[Table, pa.Table]


@dataclass(frozen=True)
class Part:
    """A step's one argument. It gives the step its tables, the season's settings, and a way to show progress."""

    keeps_rows_on_failure: ClassVar[bool] = True
    """Whether the last good tables stay when a step fails."""

    season: SeasonFolder
    key: str
    progress: Progress = field(default=silent, compare=False)
    made: Tables = field(default_factory=dict, init=False, compare=False)
    """What this object's steps have just made. Later steps read it from here, not from disk."""
    _footers: dict[Table, Footer] = field(default_factory=dict, init=False, compare=False)

    def has(self, table: Table) -> bool:
        return table in self.made or bool(self.footer(table))

    def read(self, table: Table, columns: list[str] | None = None) -> pa.Table:
        if table in self.made:
            return self.made[table].select(columns) if columns else self.made[table]
        return self.season.store.read(table, self.key, columns)

    def read_frame(self, table: Table) -> "pd.DataFrame":
        return self.read(table).to_pandas()

    def footer(self, table: Table) -> Footer:
        """The stored part's footer, as first seen by this object. Empty if the part is missing or damaged."""
        if table not in self._footers:
            self._footers[table] = self.season.store.footer(table, self.key)
        return self._footers[table]

    def stored_fingerprint(self, table: Table) -> str | None:
        return self.footer(table).get("fingerprint")

    def write(self, table: Table, rows: pa.Table, stamp: str, **footer: str) -> None:
        self.season.store.write(table, self.key, rows, stamp, **footer)
        self._footers[table] = {"fingerprint": stamp, **footer}

    def look_again(self) -> None:
        """Forget the footers, after the stored parts have been changed by other means than `write`."""
        self._footers.clear()
