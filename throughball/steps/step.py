"""A step of the pipeline: what it reads, what it makes, and so whether its output is out of date.

Dagster never skips work by itself. A part's fingerprint covers its table's schema, its step's version, the step's
files and settings, and its inputs' fingerprints. The part is fresh while that still equals the one in its footer.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

import pyarrow as pa

from throughball.errors import OutOfDateError
from throughball.season_folder import SeasonFolder
from throughball.steps.part import Part, Tables
from throughball.tables.store import fingerprint
from throughball.tables.table import Table

P = TypeVar("P", bound=Part)
Folder = Literal["videos", "events", "annotations", "ball"]


@dataclass(frozen=True, eq=False)
class Step(Generic[P]):
    name: str
    kind: type[P]
    """What it runs for: each video, each experiment, and so on."""
    outputs: tuple[Table, ...]
    version: int
    """Raise it when a change to the code alters the outputs' numbers."""
    function: Callable[[P, list[Table]], Tables]
    """From a part and the outputs that are wanted to those tables. It may give the other outputs too."""
    inputs: tuple[Table, ...] = ()
    """The tables of the same part that it reads."""
    sources: Callable[[P], object] = lambda _: None
    """All else that its numbers depend on: settings, and the hashes of files and of other parts."""
    sources_by_output: Mapping[Table, Callable[[P], object]] = field(default_factory=dict)
    """What only one of the outputs depends on."""
    built_on: Mapping[Table, tuple[Table, ...]] = field(default_factory=dict)
    """For the graph: the outputs that another of its outputs is made from, or made along with."""
    with_pinned_model: tuple[Table, ...] = ()
    """Further inputs, read only when the settings pin a model."""
    after: tuple[Table, ...] = ()
    """Tables of the same part that it doesn't read, but waits for."""
    other_inputs: tuple[Table | Folder, ...] = ()
    """The folders and the tables of other kinds of part that it reads, for the graph. `sources` must cover them."""
    is_whole: Callable[[P], bool] = lambda _: True
    """Whether the files that it writes beside its tables are all there."""
    remove_files: Callable[[P], None] = lambda _: None
    """Deletes those files, before the part's tables are retired."""

    def needs(self, season: SeasonFolder) -> tuple[Table, ...]:
        return self.inputs + self.after + (self.with_pinned_model if season.settings.passes.model else ())

    def code(self, table: Table) -> str:
        """What an upgrade may change about one of its outputs."""
        return fingerprint(table.name, table.format_version, self.version, table.column_types)

    def fingerprints(self, part: P, tables: list[Table] | None = None) -> dict[Table, str]:
        """The fingerprint of each output if it were made now, from the inputs as they are stored."""
        stored = {table.name: part.stored_fingerprint(table) for table in self.needs(part.season)}
        if missing := [name for name, stamp in stored.items() if stamp is None]:
            raise OutOfDateError(f"{part.key}: materialise {', '.join(missing)} before {self.outputs[0].name}")
        shared = fingerprint(self.sources(part), stored)
        return {
            table: fingerprint(self.code(table), shared, self.sources_by_output.get(table, lambda _: None)(part))
            for table in (self.outputs if tables is None else tables)
        }

    def stale_outputs(self, part: P, tables: list[Table]) -> list[Table]:
        """Those of `tables` that are missing or out of date, given the inputs as they are stored."""
        if not any(map(part.stored_fingerprint, tables)) or not self.is_whole(part):
            return tables
        return [
            table for table, stamp in self.fingerprints(part, tables).items() if part.stored_fingerprint(table) != stamp
        ]


def step(
    kind: type[P], *outputs: Table, version: int, sources: Callable[[P], object] = lambda _: None, **declared: Any
) -> Callable[[Callable[[P], pa.Table | Tables]], Step[P]]:
    """Declare a function from a part to its rows as a step. With several outputs, it returns them by table."""

    def declare(function: Callable[[P], pa.Table | Tables]) -> Step[P]:
        def make(part: P, _: list[Table]) -> Tables:
            rows = function(part)
            return rows if isinstance(rows, dict) else {outputs[0]: rows}

        return Step(function.__name__, kind, outputs, version, make, sources=sources, **declared)

    return declare
