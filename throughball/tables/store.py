"""A season's tables on disk: `<table>/part-<key>.parquet`, each with its fingerprint in its footer."""

import hashlib
import json
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock

from throughball.errors import OutOfDateError, ThroughballError
from throughball.plumbing.files import bucket_of, move, named, replace_files, replacing, signature
from throughball.plumbing.notes import forget_note, read_note, write_note
from throughball.tables.table import REAL, Table

Footer = dict[str, str]
"""What a part says of itself, such as its `fingerprint`. In the file, each name starts with `throughball.`."""
_PREFIX = "throughball."
_GROUP_BYTES = 2**21  # writing a row group takes several times its size in memory
_NO_ROWS = "schema.parquet"
_OLD_DRAFT_S = 3600


class DamagedPartError(OutOfDateError):
    """One of our own files can't be read. It counts as missing from now on."""


def fingerprint(*inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs, sort_keys=True, default=str).encode()).hexdigest()[:32]


def write_parquet(path: Path, table: Table, rows: pa.Table, footer: Mapping[bytes, str] | None = None) -> None:
    version = {f"{_PREFIX}format_version".encode(): str(table.format_version)}
    stamped = rows.replace_schema_metadata({**(rows.schema.metadata or {}), **(footer or {}), **version})
    words = [column.name for column in table.columns if pa.types.is_string(column.type)]
    # Splitting floats by byte puts their zeros together, which halves the embeddings.
    floats = {f"{c.name}.list.element": "BYTE_STREAM_SPLIT" for c in table.columns if c.type == pa.list_(REAL)}
    floats |= {c.name: "BYTE_STREAM_SPLIT" for c in table.columns if c.type == REAL}
    pq.write_table(
        stamped,
        path,
        compression="zstd",
        use_dictionary=words,
        column_encoding=floats,
        row_group_size=max(len(rows) * _GROUP_BYTES // max(rows.nbytes, 1), 1000),
        write_page_checksum=True,
    )


@dataclass(frozen=True)
class Store:
    """Drafts and retired parts lie in hidden folders of `root`, so that moving them is a rename on one disk.

    With a `state` folder, a part's pages are checked whenever its file has changed, and the outcome is noted there.
    """

    root: Path
    state: Path | None = None

    @property
    def retired(self) -> "Store":
        """The parts that have been taken out of readers' sight."""
        return Store(self.root / ".retired", self.state and self.state / ".retired")

    def path(self, table: Table, key: str) -> Path:
        return self.root / table.name / f"part-{key}.parquet"

    def keys(self, table: Table) -> set[str]:
        names = _names_in(self.root / table.name)
        parts = (name for name in names if name.startswith("part-") and name.endswith(".parquet"))
        return {name.removeprefix("part-").removesuffix(".parquet") for name in parts}

    def footer(self, table: Table, key: str) -> Footer:
        """Empty when the part is missing or damaged."""
        return self._footer(table, self.path(table, key))

    def fingerprint(self, table: Table, key: str) -> str | None:
        return self.footer(table, key).get("fingerprint")

    def fingerprints(self, table: Table) -> dict[str, str | None]:
        """Every part's, by key."""
        return {key: self.fingerprint(table, key) for key in self.keys(table)}

    def check_again(self, table: Table, key: str) -> None:
        """Have the part's pages read at the next question, as a failing disk changes no file's times."""
        if note := self._note(self.path(table, key)):
            forget_note(note)

    def read(self, table: Table, key: str, columns: list[str] | None = None) -> pa.Table:
        """A part's rows, with today's columns whichever release wrote it."""
        try:
            with _open(self.path(table, key)) as file:
                if columns and set(columns) <= set(file.schema_arrow.names):
                    return file.read(columns)
                return table.conform(file.read()).select(columns or table.schema.names)
        except DamagedPartError:
            self.check_again(table, key)
            raise

    def read_all(self, table: Table, columns: list[str] | None = None, **equal: str | None) -> pa.Table:
        """Every part's rows, or those with these values."""
        filters = [(name, "=", pa.scalar(value, pa.string())) for name, value in equal.items()] or None
        keys = sorted(self.keys(table))
        if not keys:
            return table.empty().select(columns or table.schema.names)
        try:
            return pq.read_table(
                [str(self.path(table, key)).removeprefix("s3://") for key in keys],
                columns=columns,
                filters=filters,
                schema=table.schema,
                partitioning=None,
                filesystem=bucket_of(self.root),
                page_checksum_verification=True,
            )
        except (pa.ArrowException, OSError):
            for key in keys:  # Arrow doesn't say which file it was
                self.read(table, key)
            raise

    def write(self, table: Table, key: str, rows: pa.Table, stamp: str, **footer: str) -> None:
        self.prepare(table)
        self._write(self.path(table, key), table, rows, {"fingerprint": stamp, **footer})

    def retire(self, tables: Iterable[Table], key: str) -> None:
        """Take parts out of readers' sight without losing the work."""
        for table in tables:
            if signature(self.path(table, key)):
                move(self.path(table, key), self.retired.path(table, key))

    def restore(self, table: Table, key: str) -> None:
        self.prepare(table)
        move(self.retired.path(table, key), self.path(table, key))

    def prepare(self, table: Table) -> None:
        """Make the table's folder readable, with today's columns in every part.

        A file with no rows lets readers open it before any video is done. pandas silently drops the columns that
        some part lacks, so after an upgrade the parts are widened aside and then change places all together.
        """
        folder, stamp = self.root / table.name, fingerprint(str(table.schema))
        if self._footer(table, folder / _NO_ROWS).get("fingerprint") == stamp:
            return
        with FileLock(self.state / "upgrade.lock") if self.state else nullcontext():
            staged = self.root / ".staging" / f"{table.name}-{stamp}"
            if self._footer(table, folder / _NO_ROWS).get("fingerprint") == stamp:
                return
            if not signature(staged / _NO_ROWS):  # it is written last, so a stopped upgrade goes on from there
                for name in _names_in(staged):
                    (staged / name).unlink()
                keys = self.keys(table)
                for key in keys:
                    if self.footer(table, key):
                        self._write(staged / self.path(table, key).name, table, self.read(table, key), {})
                    else:
                        self.retire([table], key)
                self._write((staged if keys else folder) / _NO_ROWS, table, table.empty(), {"fingerprint": stamp})
            if signature(staged / _NO_ROWS):
                replace_files(staged, folder)

    def remove_old_drafts(self) -> None:
        """Delete the drafts that killed runs left behind."""
        for draft in () if bucket_of(self.root) else (self.root / ".staging").glob(".*.draft"):
            with suppress(FileNotFoundError):
                if time.time() - draft.stat().st_mtime > _OLD_DRAFT_S:
                    draft.unlink()

    def _write(self, path: Path, table: Table, rows: pa.Table, footer: Footer) -> None:
        with replacing(path, self.root / ".staging") as draft:
            write_parquet(draft, table, rows, {f"{_PREFIX}{name}".encode(): text for name, text in footer.items()})

    def _note(self, path: Path) -> Path | None:
        return self.state and self.state / path.parent.name / f"{path.stem}.json"

    def _footer(self, table: Table, path: Path) -> Footer:
        if not (now := signature(path)):
            return {}
        note = self._note(path)
        known = read_note(note) if note else {}
        if known.get("signature") != now:
            # A bucket keeps checksums of its own, and reading the pages would download the season.
            known = {"signature": now, **_examine(path, with_pages=not bucket_of(path))}
            if note:
                write_note(note, known)
        footer: Footer = known["footer"]
        version = int(footer.get("format_version", 0))
        has_later_columns = version == table.format_version and not set(known["columns"]) <= set(table.schema.names)
        if version > table.format_version or has_later_columns:
            raise ThroughballError(f"{path}: written by a newer Throughball; upgrade, so that it isn't overwritten")
        return footer


def _names_in(folder: Path) -> list[str]:
    """The names in a folder, if it exists. Unlike a glob, this doesn't take a refusal for an empty folder."""
    try:
        if bucket := bucket_of(folder):
            return [name.rpartition("/")[2] for name in bucket.ls(str(folder), detail=False)]
        return [path.name for path in folder.iterdir()]
    except FileNotFoundError:
        return []
    except OSError as error:
        raise named(error, folder) from error


@contextmanager
def _open(path: Path) -> Iterator[pq.ParquetFile]:
    """The file is opened here, as Arrow would take a bucket's refusal for a missing file."""
    try:
        source = path.open("rb")
    except OSError as error:
        raise named(error, path) from error
    with source:
        try:
            yield pq.ParquetFile(source, page_checksum_verification=True)
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            is_arrows_own = type(error) is OSError and not error.errno
            if isinstance(error, MemoryError) or (isinstance(error, OSError) and not is_arrows_own):
                raise
            raise DamagedPartError(f"{path}: damaged ({str(error).strip()}); the next run makes it again") from error


def _examine(path: Path, *, with_pages: bool) -> dict[str, object]:
    try:
        with _open(path) as file:
            for group in range(file.num_row_groups if with_pages else 0):
                file.read_row_group(group, use_threads=False)
            entries = ((name.decode(), text.decode()) for name, text in (file.schema_arrow.metadata or {}).items())
            footer = {name.removeprefix(_PREFIX): text for name, text in entries if name.startswith(_PREFIX)}
            return {"footer": footer, "columns": file.schema_arrow.names}
    except (FileNotFoundError, DamagedPartError):
        return {"footer": {}, "columns": []}
