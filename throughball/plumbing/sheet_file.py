"""From a sheet's file, be it text or a workbook, to rows of cells."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import charset_normalizer

from throughball.errors import InputError
from throughball.plumbing.files import read_bytes
from throughball.plumbing.workbook import read_worksheets

SHEET_ENDINGS = (".csv", ".tsv", ".xlsx", ".txt")
"""Where a sheet is saved in several forms, the first is read."""
LIMIT_MB = 10
MAX_ROWS = 250_000
# Latin-1 takes any bytes, so text in a code page that we don't know spoils only its own cells.
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


@dataclass(frozen=True)
class SheetView:
    """One way to see a file as rows: a worksheet, or its text split at one separator."""

    name: str
    separator: str
    """Empty for a worksheet."""
    rows: Iterator[tuple[str, list[str]]]
    """Each row that isn't blank: its place for messages, and its cells. They can be gone through once."""

    def check_quotes(self, where: str, cells: list[str], columns: int) -> None:
        """Refuse a row in which a stray quotation mark has made one cell of the rows that follow."""
        for cell in cells if self.separator else ():
            spans_rows = ("\n" in cell or "\r" in cell) and cell.count(self.separator) >= columns - 1
            if spans_rows and re.search(rf"\d\{self.separator} ?\d", cell):
                raise InputError(f"{where}: a quotation mark opens here and takes in the next row; close or remove it")


def read_views(path: Path) -> Iterator[SheetView]:
    """Each view in which the file's table may be."""
    if path.suffix.lower() == ".xlsx":
        for title, rows in (worksheets := read_worksheets(path, read_bytes(path, LIMIT_MB))).items():
            name = f"{path} [{title}]" if len(worksheets) > 1 else str(path)
            yield SheetView(name, "", _filled_rows(name, rows))
    else:
        text = read_sheet_text(path)
        for separator in ",;\t|":
            rows_of_text = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
            yield SheetView(str(path), separator, _filled_rows(str(path), rows_of_text))


def read_sheet_text(path: Path) -> str:
    """The text of a file that a spreadsheet or an editor saved."""
    data = read_bytes(path, LIMIT_MB)
    readings = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    # The library ranks by how much a reading looks like prose, but bytes are valid UTF-8 only by design.
    return str(min(readings, key=lambda text: text.encoding != "utf_8" or b"\0" in data, default=""))


def is_sheet(path: Path) -> bool:
    return path.suffix.lower() in SHEET_ENDINGS


def _filled_rows(name: str, rows: Iterable[list[str]]) -> Iterator[tuple[str, list[str]]]:
    filled = number = 0
    try:
        for number, cells in enumerate(rows, 1):
            if "".join(cells).strip():
                filled += 1
                if filled > MAX_ROWS:
                    raise InputError(f"{name}: more than the limit of {MAX_ROWS:,} rows")
                yield f"{name}, row {number}", cells
    except csv.Error as error:
        raise InputError(f"{name}, row {number + 1}: {error}. Is a quotation mark left open?") from error
