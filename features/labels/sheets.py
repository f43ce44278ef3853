"""Annotation sheets: ours, and the paper's `_Pass.csv`."""

import re
from itertools import groupby, pairwise
from pathlib import Path

from throughball.errors import InputError
from throughball.features.labels.annotations import Annotations, Mark, MarkKind, check_span, checked, spans_between
from throughball.features.spans import Span
from throughball.plumbing.sheet import GROUPED, Layout, Row, plain, read_rows, ungrouped

LIST_GAP_S = 30.0
_STOPPAGE_S, _RESTART_LEAD_S = 10.0, 6.0
_SHARED = {"kind": "kind", "origin": "origin", "eventid": "event_id", "ends": "end_s", "passend": "end_s"}
_OURS = Layout({**_SHARED, "starts": "start_s"}, ("start_s", "end_s"))
_PAPERS = Layout({**_SHARED, "passstart": "start_s", "id": "event_id"}, ("start_s", "end_s"))
_KINDS: dict[str, MarkKind] = {"": "pass", "pass": "pass", "shot": "shot", "notpass": "not_pass"}


def read_sheet(path: Path, duration_s: float, *, corrections: bool = False) -> Annotations:
    """With no `reviewed` or `not_pass` row, a sheet lists every pass from its first to its last, unless it is
    a file of `corrections`."""
    if not (found := read_rows(path, _PAPERS, _OURS)):
        raise InputError(f"{path}: found no header with `start_s` and `end_s`, or `Pass Start` and `Pass End`")
    is_papers, rows = found[0] is _PAPERS, found[1]
    decimal_signs = {sign for row in rows for name in ("start_s", "end_s") for sign in _decimal_sign(row.cells[name])}
    marks: list[Mark | None] = []
    reviewed: list[Span] = []
    for row in rows:
        start_s, end_s = (_seconds(row, name, decimal_signs) for name in ("start_s", "end_s"))
        kind = plain(row.cells.get("kind", ""))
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
            origin = "accepted" if plain(row.cells.get("origin", "")) == "accepted" else "tagged"
            marks.append(Mark(row.where, _KINDS[kind], start_s, end_s, _event_id(row), origin=origin))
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


def _decimal_sign(cell: str) -> list[str]:
    """The sign that this cell proves to be the decimal one, if any."""
    return [] if GROUPED.fullmatch(cell) else re.findall(r"([.,])\d+$", cell)


def _seconds(row: Row, column: str, decimal_signs: set[str]) -> float | None:
    cell = row.cells[column]
    if cell.lower() in ("", "-", "na", "n/a", "nan", "null", "none"):
        return None
    number = ungrouped(cell)
    if (grouped := GROUPED.fullmatch(number)) and decimal_signs and grouped[1] not in decimal_signs:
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


def _event_id(row: Row) -> str | None:
    cell = row.cells.get("event_id", "").removeprefix("'")
    if re.fullmatch(r"\d[.,]?\d*E\+\d+", cell, re.IGNORECASE):
        raise InputError(f"{row.where}: a spreadsheet has rounded the event id to {cell}; format that column as text")
    cell = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", cell)
    return (re.sub(r"\D", "", cell) if GROUPED.fullmatch(cell) else cell) or None
