"""A season's tables on disk: `<table>/part-<key>.parquet`, each with its fingerprint in its footer."""

import hashlib
import json
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from throughball.errors import ThroughballError
from throughball.plumbing.files import bucket_of, move, replacing
from throughball.tables.table import REAL, Table

_FINGERPRINT, _FORMAT = b"throughball.fingerprint", b"throughball.format_version"
_GROUP_BYTES = 2**21  # writing a row group takes several times its size in memory
_NO_ROWS = "schema.parquet"


def fingerprint(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()[:32]


def write_parquet(path: Path, table: Table, rows: pa.Table, footer: dict[bytes, str] | None = None) -> None:
    stamped = rows.replace_schema_metadata(
        {**(rows.schema.metadata or {}), _FORMAT: str(table.format_version), **(footer or {})}
    )
    words = [column.name for column in table.columns if pa.types.is_string(column.type)]
    # Splitting floats by byte puts their zeros together, which halves the embeddings.
    floats = {f"{c.name}.list.element": "BYTE_STREAM_SPLIT" for c in table.columns if pa.types.is_list(c.type)}
    floats |= {c.name: "BYTE_STREAM_SPLIT" for c in table.columns if c.type == REAL}
    group = max(len(rows) * _GROUP_BYTES // max(rows.nbytes, 1), 1000)
    pq.write_table(
        stamped, path, compression="zstd", use_dictionary=words, column_encoding=floats, row_group_size=group
    )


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
        with _open(self.path(table, key)) as file:
            return int(file.metadata.num_rows)

    def read(self, table: Table, key: str, columns: list[str] | None = None) -> pa.Table:
        with _open(self.path(table, key)) as file:
            return file.read(columns)

    def read_all(self, table: Table, columns: list[str] | None = None, **equal: str | None) -> pa.Table:
        """Every part's rows, or those with these values."""
        filters = [(name, "=", pa.scalar(value, pa.string())) for name, value in equal.items()] or None
        paths = [str(self.path(table, key)).removeprefix("s3://") for key in sorted(self.keys(table))]
        if not paths:
            return table.empty().select(columns or table.schema.names)
        return pq.read_table(
            paths, columns=columns, filters=filters, partitioning=None, filesystem=bucket_of(self.root)
        )

    def write(self, table: Table, key: str, rows: pa.Table, stamp: str) -> None:
        self.prepare(table)
        self._write(self.path(table, key), table, rows, stamp)
        self._retired(table, key).unlink(missing_ok=True)

    def retire(self, tables: Iterable[Table], key: str) -> None:
        """Take parts out of readers' sight without losing the work."""
        for table in tables:
            if self.path(table, key).exists():
                move(self.path(table, key), self._retired(table, key))

    def restore(self, table: Table, key: str, stamp: str) -> bool:
        """Bring a retired part back if it has this fingerprint."""
        if _fingerprint_of(self._retired(table, key), table) != stamp:
            return False
        self.prepare(table)
        move(self._retired(table, key), self.path(table, key))
        return True

    def remove_old_drafts(self) -> None:
        """Those that killed runs left behind."""
        for draft in () if bucket_of(self.root) else (self.root / ".staging").glob("*"):
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > 3600:
                    draft.unlink()

    def _retired(self, table: Table, key: str) -> Path:
        return Store(self.root / ".retired").path(table, key)

    def _write(self, path: Path, table: Table, rows: pa.Table, stamp: str) -> None:
        with replacing(path, self.root / ".staging") as draft:
            write_parquet(draft, table, rows, {_FINGERPRINT: stamp})


def _open(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(str(path).removeprefix("s3://"), filesystem=bucket_of(path))


def _fingerprint_of(path: Path, table: Table) -> str | None:
    try:
        with _open(path) as file:
            footer: dict[bytes, bytes] = file.metadata.metadata or {}
    except (FileNotFoundError, pa.ArrowInvalid):
        return None
    except OSError as error:
        if error.errno:
            raise
        return None  # Arrow reports a damaged footer as an OSError without a number
    if int(footer.get(_FORMAT, 0)) > table.format_version:
        raise ThroughballError(f"{path}: written by a newer Throughball; upgrade, so that it isn't overwritten")
    return footer[_FINGERPRINT].decode() if _FINGERPRINT in footer else None
