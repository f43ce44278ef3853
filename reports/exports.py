"""A table of passes as one file, in the format that the file's ending names."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from features.errors import UsageError
from features.files import check_writable, replacing
from features.tables.schemas import PASSES
from features.tables.store import write_parquet

ENDINGS = (".parquet", ".csv")


def check_export(path: Path) -> None:
    """Refuse now what would fail after the work is done."""
    if path.suffix.lower() not in ENDINGS or path.is_dir():
        raise UsageError(f"{path}: expected a file ending in {' or '.join(ENDINGS)}")
    check_writable(path)


def export_passes(path: Path, passes: pa.Table, failed: list[str]) -> None:
    """A Parquet file's footer lists the videos that failed."""
    with replacing(path) as draft:
        if path.suffix.lower() == ".csv":
            pyarrow.csv.write_csv(_inert(passes), draft)
        else:
            write_parquet(draft, PASSES, passes, {b"throughball.failed_videos": json.dumps(failed)})


def _inert(rows: pa.Table) -> pa.Table:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    columns = [
        pc.replace_substring_regex(column, r"^([=+\-@\t\r])", r"'\1") if pa.types.is_string(column.type) else column
        for column in rows.columns
    ]
    return pa.table(columns, schema=rows.schema)
