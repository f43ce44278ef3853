"""The tables of a season or of a detection, as pandas data frames."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.errors import UsageError
from throughball.features.passes import counted
from throughball.steps.catalogue import TABLES
from throughball.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd


class TableAttributes(ABC):
    """Every table of docs/tables.md is an attribute with its name. Those with kicks hold live play only."""

    @abstractmethod
    def _rows(self, table: Table) -> pa.Table: ...

    @property
    def passes(self) -> "pd.DataFrame":
        """The passes of live play, as the report counts them: without replays and those out of play."""
        return self.table("passes", live_only=True)

    @property
    def shots(self) -> "pd.DataFrame":
        """The shots of live play."""
        return self.table("shots", live_only=True)

    @property
    def videos(self) -> "pd.DataFrame":
        """A row for each video. Check its `status` and `quality` before you trust a low count."""
        return self.table("videos")

    def table(self, name: str, *, live_only: bool = False) -> "pd.DataFrame":
        """Any table as it is stored. With `live_only`, rows in replays and out of play are left out."""
        if name not in TABLES:
            raise UsageError(f"there is no table {name!r}; expected one of {', '.join(TABLES)}")
        rows = self._rows(TABLES[name])
        return (counted(rows) if live_only and "in_play" in rows.column_names else rows).to_pandas()

    def __getattr__(self, name: str) -> "pd.DataFrame":
        if name not in TABLES:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self.table(name, live_only=True)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *TABLES})
