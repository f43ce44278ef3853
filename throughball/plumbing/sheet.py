"""CSV files as people type them and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import charset_normalizer

from throughball.errors import InputError
from throughball.plumbing.files import read_bytes

LIMIT_MB = 10
GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*")
"""A number that may have thousands separators."""
_HEADER_ROWS = 50
_NOT_DATA = re.compile(r"#\s|(grand )?(totale?|sum|somma)\W*$", re.IGNORECASE)  # a comment, or a row of totals


@dataclass(frozen=True)
class Layout:
    """`names` maps header words, as `plain` gives them, to our names. The first of `required` marks the header."""

    names: Mapping[str, str]
    required: tuple[str, ...]


@dataclass(frozen=True)
class Row:
    where: str
    cells: dict[str, str]

    def number(self, column: str) -> float | None:
        """With a decimal point or comma. A frame number is whole, so there `1,250` is over a thousand."""
        if not (cell := ungrouped(self.cells.get(column, ""))):
            return None
        if column == "frame" and GROUPED.fullmatch(cell):
            return float(re.sub(r"\D", "", cell))
        if re.fullmatch(r"[1-9],\d{3}", cell):
            raise InputError(f"{self.where}: {cell!r} may mean thousands or decimals; save it without a separator")
        if not re.fullmatch(r"[+-]?(\d{1,9}[.,]?\d*|[.,]\d+)([eE][+-]?0?\d)?", cell):
            raise InputError(f"{self.where}: expected a number in `{column}`, got {cell[:40]!r}")
        return float(cell.replace(",", "."))


def read_rows(path: Path, *layouts: Layout) -> tuple[Layout, list[Row]] | None:
    """The layout that the file has, and its rows below the header. None if it has no such header."""
    text = read_sheet_text(path)
    for separator in ",;\t|":
        lines = _lines(path, text, separator)
        for where, cells in islice(lines, _HEADER_ROWS):
            words = [plain(cell) for cell in cells]
            for layout in layouts:
                names = [layout.names.get(word) for word in words]
                if layout.required[0] in names:
                    if set(layout.required) - set(names) or any(name and names.count(name) > 1 for name in names):
                        raise InputError(
                            f"{where}: expected one column each for {', '.join(layout.required)}; got {cells}"
                        )
                    return layout, [_row(at, names, own) for at, own in lines if [plain(c) for c in own] != words]
    return None


def read_sheet_text(path: Path) -> str:
    data, encodings = read_bytes(path, LIMIT_MB), ["utf_8", "utf_16", "cp1252"]
    return str(charset_normalizer.from_bytes(data, cp_isolation=encodings, threshold=1).best() or "")


def ungrouped(cell: str) -> str:
    """Without the thousands separators that can be nothing else: spaces, or a sign other than the decimal one."""
    cell = cell.replace("\xa0", " ").replace("\u202f", " ")
    grouped = GROUPED.match(cell)
    if grouped and (grouped[1] in "' " or re.fullmatch(rf"(?!\{grouped[1]})[.,]\d+", cell[grouped.end() :])):
        return cell.replace(grouped[1], "")
    return cell


def plain(word: str) -> str:
    return re.sub(r"[\W_]", "", word.lower())


def inert(text: str) -> str:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r", "'")) else text


def _lines(path: Path, text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            first = next((cell.strip() for cell in cells if cell.strip()), None)
            if first and not _NOT_DATA.match(first):
                yield f"{path}, row {number}", [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from error


def _row(where: str, names: list[str | None], cells: list[str]) -> Row:
    if any(cells[len(names) :]):
        raise InputError(f"{where}: more cells than the header has. With decimal commas, separate cells by semicolons")
    padded = cells + [""] * len(names)
    return Row(where, {name: cell for name, cell in zip(names, padded, strict=False) if name})
