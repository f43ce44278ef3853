"""A table's definition: one schema that feeds the code, the Dagster UI and the docs."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

_NOTE = b"throughball.note"
TEXT, FLAG, COUNT, SECONDS, REAL = pa.string(), pa.bool_(), pa.int32(), pa.float64(), pa.float32()


class Column(NamedTuple):
    name: str
    type: pa.DataType
    description: str


@dataclass(frozen=True)
class Table:
    name: str
    row: str
    """What one row is."""
    columns: tuple[Column, ...]
    format_version: int = 1

    def __hash__(self) -> int:
        return hash(self.name)

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])

    @cached_property
    def column_types(self) -> list[tuple[str, str]]:
        return [(column.name, str(column.type)) for column in self.columns]

    def build(self, **values: Any) -> pa.Table:
        """Rows from columns. A single value is repeated, NaN becomes null, and a column left out is all null."""
        if unknown := set(values) - set(self.schema.names):
            raise KeyError(f"{self.name} has no column {sorted(unknown)}")
        rows = next((len(value) for value in values.values() if not _is_single(value)), 1)
        return pa.table([_array(values.get(c.name), c.type, rows) for c in self.columns], schema=self.schema)

    def from_frame(self, frame: "pd.DataFrame") -> pa.Table:
        """Rows from those of a data frame's columns that the table has."""
        return self.build(**{name: frame[name] for name in self.schema.names if name in frame})

    def conform(self, rows: pa.Table) -> pa.Table:
        """Rows that an earlier release stored, with nulls in the columns that have been added since."""
        if rows.schema.equals(self.schema):
            return rows
        columns = [rows[c.name] if c.name in rows.column_names else pa.nulls(len(rows), c.type) for c in self.columns]
        return pa.table(columns, schema=self.schema).replace_schema_metadata(rows.schema.metadata)

    def empty(self) -> pa.Table:
        return self.schema.empty_table()


def numbers(rows: pa.Table, column: str) -> NDArray[np.float64]:
    """A numeric column, with NaN for null."""
    return np.asarray(rows[column].to_numpy(), float)


def with_note(rows: pa.Table, note: str) -> pa.Table:
    """A remark that is stored in the file's footer, such as why there are no rows."""
    return rows.replace_schema_metadata({_NOTE: note} if note else None)


def note_of(rows: pa.Table) -> str:
    return str((rows.schema.metadata or {}).get(_NOTE, b"").decode())


def _is_single(value: Any) -> bool:
    return value is None or np.isscalar(value)


def _array(value: Any, kind: pa.DataType, rows: int) -> pa.Array:
    if _is_single(value):
        return pa.repeat(pa.scalar(value, kind, from_pandas=True), rows)
    if isinstance(value, pa.Array | pa.ChunkedArray):
        return value.cast(kind)
    if pa.types.is_list(kind):
        offsets = np.arange(rows + 1, dtype=np.int32) * value.shape[1]
        return pa.ListArray.from_arrays(offsets, pa.array(value.ravel(), kind.value_type))
    return pa.array(value, kind, from_pandas=True) if rows else pa.array([], kind)
