"""Annotation sheets, as people type them and spreadsheets save them: ours, and the paper's `_Pass.csv`."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice, pairwise
from pathlib import Path

import charset_normalizer

from features.errors import InputError
from features.files import read_bytes
from features.labels.annotations import Annotations, Mark, MarkKind, check_span, checked, spans_between
from features.spans import Span

LIMIT_MB = 10
LIST_GAP_S = 30.0
_STOPPAGE_S, _RESTART_LEAD_S = 10.0, 6.0
_HEADER_ROWS = 50
_COLUMNS = {
    "starts": "start_s", "ends": "end_s", "kind": "kind", "eventid": "event_id",
    "passstart": "start_s", "passend": "end_s",
}  # fmt: skip
_KINDS: dict[str, MarkKind] = {"": "pass", "pass": "pass", "shot": "shot", "notpass": "not_pass"}
_NOT_DATA = re.compile(r"#\s|(grand )?(totale?|sum|somma)\W*$", re.IGNORECASE)  # a comment, or a row of totals
_GROUPED = re.compile(r"[1-9]\d{0,2}([.,' ])\d{3}(\1\d{3})*")


@dataclass(frozen=True)
class _Row:
    where: str
    cells: dict[str, str]


def read_sheet(path: Path, duration_s: float, *, corrections: bool = False) -> Annotations:
    """With no `reviewed` or `not_pass` row, a sheet lists every pass from its first to its last, unless it is
    a file of `corrections`."""
    is_papers, rows = _rows(path)
    decimal_signs = {sign for row in rows for name in ("start_s", "end_s") for sign in _decimal_sign(row.cells[name])}
    marks: list[Mark | None] = []
    reviewed: list[Span] = []
    for row in rows:
        start_s, end_s = (_seconds(row, name, decimal_signs) for name in ("start_s", "end_s"))
        kind = _plain(row.cells.get("kind", ""))
        if is_papers:
            end_s = end_s or None
            start_s = start_s if start_s or end_s else None
        if start_s is None:
            if end_s is not None:
                raise InputError(f"{row.where}: it has an end but no start")
            marks.append(None)
        elif kind == "reviewed" and end_s is not None:
            check_span(row.where, start_s, end_s, duration_s)
            reviewed.append((start_s, end_s))
        elif kind in _KINDS:
            marks.append(Mark(row.where, _KINDS[kind], start_s, end_s, _event_id(row)))
        else:
            raise InputError(f"{row.where}: expected the kind pass, shot, not_pass, or reviewed (with an end)")
    tagged = checked(path, [mark for mark in marks if mark], duration_s)
    if reviewed or corrections or any(mark.kind == "not_pass" for mark in tagged):
        return Annotations(tagged, reviewed)
    # An untagged row lies somewhere between the rows around it, so that gap is unknown.
    runs = [sorted(filter(None, run), key=lambda m: m.start_s) for _, run in groupby(marks, bool)]
    reviewed = [span for run in runs for span in spans_between(run, LIST_GAP_S)]
    return Annotations(tagged, reviewed, _after_stoppages(tagged) if is_papers else [])


def _after_stoppages(marks: list[Mark]) -> list[Span]:
    gaps = ((first.end_s or first.start_s, second.start_s) for first, second in pairwise(marks))
    return [(end_s - _RESTART_LEAD_S, end_s) for start_s, end_s in gaps if end_s - start_s > _STOPPAGE_S]


def _rows(path: Path) -> tuple[bool, list[_Row]]:
    """Whether it is in the paper's layout, and the rows below the header, by our column names."""
    text = str(
        charset_normalizer.from_bytes(
            read_bytes(path, LIMIT_MB), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1
        ).best()
        or ""
    )
    for separator in ",;\t|":
        lines = _lines(path, text, separator)
        for where, cells in islice(lines, _HEADER_ROWS):
            words = [_plain(cell) for cell in cells]
            if "starts" in words or "passstart" in words:
                known = {**_COLUMNS, "id": "event_id"} if "passstart" in words else _COLUMNS
                names = [known.get(word) for word in words]
                if "end_s" not in names or any(name and names.count(name) > 1 for name in names):
                    raise InputError(f"{where}: expected one column each for the start and the end; got {cells}")
                rows = [_row(where, names, cells) for where, cells in lines if [_plain(c) for c in cells] != words]
                return "passstart" in words, rows
    raise InputError(f"{path}: found no header with `start_s` and `end_s`, or `Pass Start` and `Pass End`")


def _lines(path: Path, text: str, separator: str) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            first = next((cell.strip() for cell in cells if cell.strip()), None)
            if first and not _NOT_DATA.match(first):
                yield f"{path}, row {number}", [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}") from error


def _row(where: str, names: list[str | None], cells: list[str]) -> _Row:
    if any(cells[len(names) :]):
        raise InputError(f"{where}: more cells than the header has. With decimal commas, separate cells by semicolons")
    padded = cells + [""] * len(names)
    return _Row(where, {name: cell for name, cell in zip(names, padded, strict=False) if name})


def _plain(word: str) -> str:
    return re.sub(r"[\W_]", "", word.lower())


def _decimal_sign(cell: str) -> list[str]:
    """The sign that this cell proves to be the decimal one, if any."""
    return [] if _GROUPED.fullmatch(cell) else re.findall(r"([.,])\d+$", cell)


def _seconds(row: _Row, column: str, decimal_signs: set[str]) -> float | None:
    cell = row.cells[column].replace("\xa0", " ").replace("\u202f", " ")
    if cell.lower() in ("", "-", "na", "n/a", "nan", "null", "none"):
        return None
    grouped = _GROUPED.match(cell)
    number = cell
    if grouped and (grouped[1] in "' " or re.fullmatch(rf"(?!\{grouped[1]})[.,]\d+", cell[grouped.end() :])):
        number = cell.replace(grouped[1], "")
    elif grouped and grouped.end() == len(cell) and decimal_signs and grouped[1] not in decimal_signs:
        raise InputError(
            f"{row.where}: {cell!r} may mean thousands or decimals, as other rows use the other decimal sign. "
            "Save the times without a thousands separator"
        )
    time = re.fullmatch(
        r"(?:(?:(\d+):)?(\d+):(?=[0-5]?\d(?!\d)))?\+?((?:\d+[.,]?\d*|[.,]\d+)(?:[eE][+-]?\d\d?)?)\s*s?", number
    )
    if not time:
        raise InputError(f"{row.where}: expected seconds or mm:ss in `{column}`, got {cell[:40]!r}")
    return round(int(time[1] or 0) * 3600 + int(time[2] or 0) * 60 + float(time[3].replace(",", ".")), 6)


def _event_id(row: _Row) -> str | None:
    cell = row.cells.get("event_id", "")
    if re.fullmatch(r"\d[.,]?\d*E\+\d+", cell, re.IGNORECASE):
        raise InputError(f"{row.where}: a spreadsheet has rounded the event id to {cell}; format that column as text")
    cell = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", cell)
    return (re.sub(r"\D", "", cell) if _GROUPED.fullmatch(cell) else cell) or None
