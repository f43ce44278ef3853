"""Sheets as people type them and spreadsheets save them, and the numbers and times in their cells."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from throughball.errors import InputError
from throughball.plumbing.sheet_file import SheetView, read_views
from throughball.plumbing.sheet_file import read_sheet_text as read_sheet_text

_HEADER_WITHIN_ROWS = 50
_SUM_TOLERANCE = 0.1
_NO_VALUE = ("", "-", "na", "n/a", "nan", "null", "none")
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*")
"""Digits in groups of three, as a thousands separator leaves them."""
_GROUPED_WITH_DECIMALS = re.compile(_GROUPED.pattern + r"((?!\1)[.,]\d+)?")
_NUMBER = re.compile(r"[+-]?(\d{1,12}([.,]\d*)?|[.,]\d+)([eE][+-]?\d\d?)?")
_CLOCK = re.compile(r"(?:(\d{1,3}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]?\d(?:[.,]\d*)?)")
_TOTAL = re.compile(r"(grand|sub)?total(e|es|s|i)?|totalecomplessivo|gesamt|summe|totaal")
_MAY_BE_TOTAL = re.compile(_TOTAL.pattern + r"|sum|suma|soma|somma|somme")  # these are surnames too


@dataclass(frozen=True)
class Layout:
    """The columns of one kind of sheet."""

    names: Mapping[str, str]
    """Our name for each header word, as `plain` gives it. Other columns are ignored."""
    required: tuple[str, ...]
    free_text: tuple[str, ...] = ()
    """The columns that may hold any text, even one that looks like a comment or a total."""


@dataclass(frozen=True)
class Row:
    """A row below the header. Its methods read a cell, and give None for a blank one."""

    where: str
    """Its file and row number, for messages."""
    cells: dict[str, str]
    decimal_signs: str = "."
    """What its sheet puts before decimals, which decides whether `1,250` can be read."""

    def number(self, column: str) -> float | None:
        """A number with a decimal point or comma."""
        return self._decimal(column, self._text(column), "a number")

    def whole_number(self, column: str) -> int | None:
        """A count, such as a frame number. It has no decimals, so `1,250` and `1.250` are over a thousand."""
        text = self._text(column)
        number = self._decimal(column, re.sub(r"\D", "", text) if _GROUPED.fullmatch(text) else text, "a whole number")
        if number is not None and not number.is_integer():
            raise self._expected("a whole number", column)
        return None if number is None else int(number)

    def seconds(self, column: str) -> float | None:
        """A time in seconds, from a number, `mm:ss` or `h:mm:ss`."""
        text = re.sub(r"(?<=\d) ?(s|secs?)\.?$", "", self._text(column))
        if not (clock := _CLOCK.fullmatch(text)):
            return self._decimal(column, text, "seconds or mm:ss")
        hours, minutes, seconds = int(clock[1] or 0), int(clock[2]), float(clock[3].replace(",", "."))
        if hours >= 24 and not seconds:  # Excel rewrites a typed 25:30 as 25:30:00
            return float(hours * 60 + minutes)
        return round(hours * 3600 + minutes * 60 + seconds, 6)

    def identifier(self, column: str) -> str | None:
        """An id, without the decimals and separators that a spreadsheet gives one that looks like a number."""
        cell = self.cells.get(column, "").removeprefix("'")
        if re.fullmatch(r"\d[.,]?\d*E\+\d+", cell, re.IGNORECASE):
            raise InputError(
                f"{self.where}: a spreadsheet has rounded the {column.replace('_', ' ')} to {cell}; "
                "format that column as text"
            )
        digits = re.sub(r"(?<=\d)[.,]0{1,2}$", "", unicodedata.normalize("NFKC", cell))
        if digits.isdecimal() or _GROUPED.fullmatch(digits):
            return re.sub(r"\D", "", digits)
        return None if cell.lower() in _NO_VALUE else cell

    def _text(self, column: str) -> str:
        return unicodedata.normalize("NFKC", self.cells.get(column, "")).lower().replace("\u2019", "'")

    def _decimal(self, column: str, text: str, expected: str) -> float | None:
        if text in _NO_VALUE:
            return None
        if grouped := _GROUPED_WITH_DECIMALS.fullmatch(text):
            sign, more_groups, decimals = grouped.groups()
            if more_groups or decimals or sign in "' ":
                text = text.replace(sign, "")
            elif sign not in self.decimal_signs:
                raise InputError(
                    f"{self.where}: {self.cells[column]!r} may mean thousands or decimals. "
                    "Save the numbers without a thousands separator, and with one decimal sign"
                )
        if not _NUMBER.fullmatch(text):
            raise self._expected(expected, column)
        return float(text.replace(",", "."))

    def _expected(self, what: str, column: str) -> InputError:
        return InputError(f"{self.where}: expected {what} in `{column}`, got {self.cells[column][:40]!r}")


class _Line(NamedTuple):
    """A row before the sheet's decimal sign is known, with its first filled cell, which may say "Total"."""

    where: str
    cells: dict[str, str]
    first_column: str | None
    first_cell: str


def read_rows(path: Path, *layouts: Layout) -> tuple[Layout, list[Row]] | None:
    """The layout that a file has, and its rows without comments and totals. None if it has no such header."""
    found: list[tuple[SheetView, Layout, list[str | None]]] = []
    faulty_headers: list[str] = []
    for view in read_views(path):
        if header := _find_header(view, layouts, faulty_headers):
            found.append((view, *header))
            if view.separator:
                break
    if len(found) > 1:
        raise InputError(f"{found[0][0].name} and {found[1][0].name} both have the header; hide or remove one")
    if not found:
        if faulty_headers:
            raise InputError(faulty_headers[-1])
        return None
    view, layout, names = found[0]
    lines = list(_lines_below_header(view, layout, names))
    signs = _decimal_signs([line.cells for line in lines], layout, view.separator)
    return layout, [Row(line.where, line.cells, signs) for line in _without_totals(lines, layout)]


def plain(word: str) -> str:
    """A word's letters and digits in lower case, so that `Start (s)` equals `start_s`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", word).lower())


def inert(text: str) -> str:
    """Text for a cell that we write. A leading apostrophe stops a spreadsheet from running it as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r", "'")) else text


def _find_header(
    view: SheetView, layouts: tuple[Layout, ...], faults: list[str]
) -> tuple[Layout, list[str | None]] | None:
    """Read `view` up to its header. Rows that are nearly one are described in `faults`."""
    for where, cells in islice(view.rows, _HEADER_WITHIN_ROWS):
        for layout in layouts:
            if names := _header_names(cells, layout):
                return layout, names
            if any(layout.names.get(plain(cell)) == layout.required[0] for cell in cells):
                faults.append(f"{where}: expected one column each for {', '.join(layout.required)}; got {cells}")
    return None


def _header_names(cells: list[str], layout: Layout) -> list[str | None] | None:
    """Our name for each column, if these cells are a header that has every required column, once."""
    names = [layout.names.get(plain(cell)) for cell in cells]
    strict = [name for name in names if name in layout.required or name not in (None, *layout.free_text)]
    return names if set(layout.required) <= set(strict) and len(set(strict)) == len(strict) else None


def _lines_below_header(view: SheetView, layout: Layout, names: list[str | None]) -> Iterator[_Line]:
    for where, typed in list(view.rows):  # all at once, so that a sheet over the limit is refused before any work
        view.check_quotes(where, typed, len(names))
        cells = [cell.strip() for cell in typed]
        if not any(cell[:1].isdigit() for cell in cells) and (again := _header_names(cells, layout)):
            names = again  # sheets that were pasted together
            continue
        padded = list(zip(names, cells + [""] * len(names), strict=False))
        named = {name: cell for name, cell in padded if name}
        if cells[0].startswith("# ") and _is_comment(cells, names, named, layout):
            continue
        if view.separator and any(cells[len(names) :]):  # in a workbook, a note beside the table moves no cell
            raise InputError(
                f"{where}: more cells than the header has. With decimal commas, separate cells by semicolons"
            )
        if first := next(((name, cell) for name, cell in padded if cell), None):
            yield _Line(where, named, *first)


def _is_comment(cells: list[str], names: list[str | None], named: dict[str, str], layout: Layout) -> bool:
    """Whether a row that starts with `# ` is a comment. In a column of text, that may be a shirt number."""
    if names[0] not in (None, *layout.free_text) or not any(cells[1:]):
        return True
    required = [named[name] for name in layout.required]
    is_complete = len(cells) >= len(names) or all(required) or cells[0][2:3].isdigit()
    return not (is_complete and any(re.search(r"\d", cell) for cell in required))


def _decimal_signs(rows: list[dict[str, str]], layout: Layout, separator: str) -> str:
    """The signs that a sheet's numbers prove to be decimal ones, or without proof, those that hardly mean thousands."""
    numbers = {cell for row in rows for name, cell in row.items() if name not in layout.free_text}
    unambiguous = (cell for cell in numbers if not _GROUPED.fullmatch(cell))
    if proved := {found[1] for cell in unambiguous if (found := re.fullmatch(r"[\d:.,'\s]*([.,])\d+ ?s?", cell))}:
        return "".join(sorted(proved))
    if any(re.fullmatch(r"[1-9]\d*", row[name]) for row in rows for name in layout.required):
        # Among whole numbers. Semicolons come from a country where the point groups thousands.
        return "" if separator == ";" else "."
    return "." if separator == "," else ".,"


def _without_totals(lines: list[_Line], layout: Layout) -> list[_Line]:
    """Leave out rows of totals. Where the word may be a name, such as Somma, the numbers must be sums too."""
    titles = {cell for cell in {line.first_cell for line in lines} if _MAY_BE_TOTAL.fullmatch(plain(cell))}
    if not titles:
        return lines
    kept = []
    sums: dict[str, float] = defaultdict(float)
    at_last_total: dict[str, float] = {}
    for line in lines:
        values = _values(line, layout)
        if line.first_cell in titles:
            subtotals = {name: total - at_last_total.get(name, 0) for name, total in sums.items()}
            may_be_name = line.first_column in (None, *layout.free_text)
            if not may_be_name or _are_sums(values, sums) or _are_sums(values, subtotals):
                at_last_total = dict(sums)
                continue
            if _TOTAL.fullmatch(plain(line.first_cell)):
                if values:
                    raise InputError(
                        f"{line.where}: it says {line.first_cell!r} but holds no sums; remove or rename it"
                    )
                continue
        kept.append(line)
        for name, value in values.items():
            sums[name] += value
    return kept


def _values(line: _Line, layout: Layout) -> dict[str, float]:
    """The numbers and times in a row's required columns."""
    row, values = Row(line.where, line.cells, ".,"), {}
    for name in layout.required:
        with suppress(InputError):
            if (value := row.seconds(name)) is not None:
                values[name] = value
    return values


def _are_sums(values: dict[str, float], sums: dict[str, float]) -> bool:
    """Whether a row's numbers are the columns' sums, as far as a spreadsheet shows their decimals."""
    close = (math.isclose(value, sums.get(name, 0), abs_tol=_SUM_TOLERANCE) for name, value in values.items())
    return any(values.values()) and all(close)
