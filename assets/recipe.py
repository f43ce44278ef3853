"""What each table is made from, and so whether a part of it is out of date.

Dagster never skips work by itself. A part's fingerprint covers its code version, its own inputs and its
upstream parts' fingerprints; the part is fresh while that still equals the one in its footer.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import dagster as dg
import pyarrow as pa

from throughball.errors import ThroughballError
from throughball.season_folder import SeasonFolder
from throughball.tables.store import fingerprint
from throughball.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd

WHOLE = "all"
"""The key of a table's only part."""


@dataclass(frozen=True)
class Part(ABC):
    """What one Parquet file of a table is about: one Dagster partition."""

    partitions: ClassVar[dg.PartitionsDefinition | None]
    tables: ClassVar[tuple[Table, ...]]
    """The tables that have such parts."""
    season: SeasonFolder
    key: str
    _stamps: dict[str, str | None] = field(default_factory=dict, init=False, compare=False)

    @classmethod
    def of_partition(cls, season: SeasonFolder, partition: str) -> Self:
        return cls(season, partition)

    @property
    def partition(self) -> str | None:
        return self.key if self.partitions else None

    def read(self, table: Table, columns: list[str] | None = None) -> pa.Table:
        return self.season.store.read(table, self.key, columns)

    def read_frame(self, table: Table) -> "pd.DataFrame":
        return self.read(table).to_pandas()

    def stored_fingerprint(self, table: Table) -> str | None:
        """As first seen by this object."""
        if table.name not in self._stamps:
            self._stamps[table.name] = self.season.store.fingerprint(table, self.key)
        return self._stamps[table.name]

    def retire(self) -> None:
        """Take it out of readers' sight."""
        self.season.store.retire(self.tables, self.key)

    @abstractmethod
    def record_failure(self, table: Table | None, message: str) -> None:
        """Bad input has stopped `table`, or a bug something; leave nothing that looks as if it had not."""


P = TypeVar("P", bound=Part)


@dataclass(frozen=True)
class Recipe(Generic[P]):
    kind: type[P]
    table: Table
    version: int
    """Raise it when a code change alters the table's numbers."""
    upstream: tuple[Table, ...] = ()
    inputs: Callable[[P], object] = lambda _: None
    """The files' hashes and the settings that it depends on."""
    with_pinned_model: tuple[Table, ...] = ()
    """Further upstream tables, read only when the settings pin a model."""
    depends_on_its_rows: bool = False

    def needs(self, season: SeasonFolder) -> tuple[Table, ...]:
        return self.upstream + (self.with_pinned_model if season.settings.passes.model else ())

    def fingerprint(self, part: P) -> str:
        """Of the part that would be made now, from the upstream parts as they are stored."""
        inputs = self.inputs(part)
        stored = {
            table.name: part.stored_fingerprint(table) for table in self.needs(part.season) if table in part.tables
        }
        if missing := [name for name, stamp in stored.items() if stamp is None]:
            raise ThroughballError(f"{part.key}: materialise {', '.join(missing)} before {self.table.name}")
        return fingerprint(self.table.name, self.table.format_version, self.version, inputs, stored)

    def is_fresh(self, part: P) -> bool:
        try:
            return (stored := part.stored_fingerprint(self.table)) is not None and stored == self.fingerprint(part)
        except ThroughballError:  # the asset meets the same error, and records it
            return False


def stale_tables(part: Part, recipes: Iterable[Recipe[Any]]) -> list[Table]:
    """`recipes` come upstream first; those for other kinds of part are passed over."""
    stale: list[Table] = []
    for recipe in recipes:
        if isinstance(part, recipe.kind) and (set(stale) & set(recipe.needs(part.season)) or not recipe.is_fresh(part)):
            stale.append(recipe.table)
    return stale


def needed_for(wanted: Iterable[Table], recipes: Sequence[Recipe[Any]], season: SeasonFolder) -> list[Recipe[Any]]:
    needed = set(wanted)
    for recipe in reversed(recipes):
        if recipe.table in needed:
            needed.update(recipe.needs(season))
    return [recipe for recipe in recipes if recipe.table in needed]
