"""A season's tables on disk: `<table>/part-<key>.parquet`, each with its fingerprint in its footer."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from features.errors import ThroughballError
from features.files import replacing
from features.tables.table import Table

_FINGERPRINT, _FORMAT = b"throughball.fingerprint", b"throughball.format_version"
_NO_ROWS = "schema.parquet"


def fingerprint(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()[:32]


def write_parquet(path: Path, table: Table, rows: pa.Table, footer: dict[bytes, str] | None = None) -> None:
    stamped = rows.replace_schema_metadata(
        {**(rows.schema.metadata or {}), _FORMAT: str(table.format_version), **(footer or {})}
    )
    words = [column.name for column in table.columns if pa.types.is_string(column.type)]
    pq.write_table(stamped, path, compression="zstd", use_dictionary=words)


@dataclass(frozen=True)
class Store:
    """Drafts and retired parts lie in hidden folders of `root`, so that moving them is a rename on one disk."""

    root: Path

    def path(self, table: Table, key: str) -> Path:
        return self.root / table.name / f"part-{key}.parquet"

    def keys(self, table: Table) -> set[str]:
        return {path.stem.removeprefix("part-") for path in (self.root / table.name).glob("part-*.parquet")}

    def prepare(self, table: Table) -> None:
        """A file with no rows lets readers open a table before any video is done."""
        path, stamp = self.root / table.name / _NO_ROWS, fingerprint(str(table.schema))
        if _fingerprint_of(path, table) != stamp:
            self._write(path, table, table.empty(), stamp)

    def fingerprint(self, table: Table, key: str) -> str | None:
        """None when the part is missing or unreadable."""
        return _fingerprint_of(self.path(table, key), table)

    def count(self, table: Table, key: str) -> int:
        return int(pq.read_metadata(self.path(table, key)).num_rows)

    def read(self, table: Table, key: str, columns: list[str] | None = None) -> pa.Table:
        with pq.ParquetFile(self.path(table, key)) as file:
            return file.read(columns)

    def read_all(self, table: Table, columns: list[str] | None = None, **equal: str | None) -> pa.Table:
        """Every part's rows, or those with these values."""
        filters = [(name, "=", pa.scalar(value, pa.string())) for name, value in equal.items()] or None
        paths = [str(self.path(table, key)) for key in sorted(self.keys(table))]
        if not paths:
            return table.empty().select(columns or table.schema.names)
        return pq.read_table(paths, columns=columns, filters=filters, partitioning=None)

    def write(self, table: Table, key: str, rows: pa.Table, stamp: str) -> None:
        self.prepare(table)
        self._write(self.path(table, key), table, rows, stamp)
        self._retired(table, key).unlink(missing_ok=True)

    def retire(self, tables: Iterable[Table], key: str) -> None:
        """Take parts out of readers' sight without losing the work."""
        for table in tables:
            if self.path(table, key).exists():
                self._retired(table, key).parent.mkdir(parents=True, exist_ok=True)
                self.path(table, key).replace(self._retired(table, key))

    def restore(self, table: Table, key: str, stamp: str) -> bool:
        """Bring a retired part back if it has this fingerprint."""
        if _fingerprint_of(self._retired(table, key), table) != stamp:
            return False
        self.prepare(table)
        self._retired(table, key).replace(self.path(table, key))
        return True

    def _retired(self, table: Table, key: str) -> Path:
        return Store(self.root / ".retired").path(table, key)

    def _write(self, path: Path, table: Table, rows: pa.Table, stamp: str) -> None:
        with replacing(path, self.root / ".staging") as draft:
            write_parquet(draft, table, rows, {_FINGERPRINT: stamp})


def _fingerprint_of(path: Path, table: Table) -> str | None:
    try:
        footer: dict[bytes, bytes] = pq.read_metadata(path).metadata or {}
    except (OSError, pa.ArrowInvalid):
        return None
    if int(footer.get(_FORMAT, 0)) > table.format_version:
        raise ThroughballError(f"{path}: written by a newer Throughball; upgrade, so that it isn't overwritten")
    return footer[_FINGERPRINT].decode() if _FINGERPRINT in footer else None
