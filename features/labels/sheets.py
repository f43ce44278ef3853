"""Annotation sheets: ours, and the paper's `_Pass.csv`."""

import re
from itertools import groupby, pairwise
from pathlib import Path

from throughball.errors import InputError
from throughball.features.labels.annotations import (
    MAX_MARKS,
    Annotations,
    Mark,
    MarkKind,
    check_span,
    checked,
    spans_between,
)
from throughball.features.spans import Span
from throughball.plumbing.sheet import Layout, Row, plain, read_rows

LIST_GAP_S = 30.0
_STOPPAGE_S, _RESTART_LEAD_S = 10.0, 6.0
_SELECTION_FROM_PASSES = {"player": 5, "team": 30}
"""So many passes, all by one player or one team, are a selection and not a list of every pass."""
_KINDS: dict[str, MarkKind] = {"": "pass", "pass": "pass", "shot": "shot", "notpass": "not_pass"}
_OTHER_KIND_COLUMNS = ("type", "event", "eventtype", "action")
_FREE_TEXT = (*_SELECTION_FROM_PASSES, *_OTHER_KIND_COLUMNS)
_SHARED = {name: name for name in ("kind", "origin", *_FREE_TEXT)}
_SHARED |= {"eventid": "event_id", "ends": "end_s", "passend": "end_s"}
_OURS = Layout(_SHARED | {"starts": "start_s"}, ("start_s", "end_s"), _FREE_TEXT)
_PAPERS = Layout(_SHARED | {"passstart": "start_s", "id": "event_id"}, ("start_s", "end_s"), _FREE_TEXT)
_EXPORTED = Layout({"starts": "start_s", "playerstarts": "player_start_s"}, ("start_s",))
_WHOLE_MINUTES = re.compile(r"\d+:\d\d:00([.,]0*)?")
HEADER = "header with `start_s` and `end_s`, or `Pass Start` and `Pass End`"


def has_header(path: Path) -> bool:
    """Whether a file is an annotation sheet at all. One with a fault below its header is."""
    try:
        return read_rows(path, _PAPERS, _OURS) is not None
    except InputError:
        return True


def is_our_export(path: Path) -> bool:
    """Whether a sheet was exported by us. That has the player's times in columns of their own."""
    found = read_rows(path, _EXPORTED)
    return bool(found and found[1] and "player_start_s" in found[1][0].cells)


def read_sheet(path: Path, duration_s: float) -> Annotations:
    """A sheet's marks and reviewed stretches, for a video of the given length.

    With no `reviewed` or `not_pass` row, a sheet lists every pass from its first to its last, unless it is a selection.
    """
    if not (found := read_rows(path, _PAPERS, _OURS)):
        raise InputError(f"{path}: found no {HEADER}")
    is_papers, rows = found[0] is _PAPERS, found[1]
    if len(rows) > MAX_MARKS:
        raise InputError(f"{path}: more than the limit of {MAX_MARKS:,} rows")
    kind_column = _kind_column(rows)
    marks: list[Mark | None] = []
    reviewed: list[Span] = []
    for row in rows:
        start_s, end_s = _papers_times(row) if is_papers else (row.seconds("start_s"), row.seconds("end_s"))
        kind = plain(row.cells.get(kind_column, ""))
        if start_s is None:
            if end_s is not None:
                raise InputError(f"{row.where}: it has an end but no start")
            marks.append(None)
        elif kind == "reviewed" and end_s is not None:
            check_span(row.where, start_s, end_s, duration_s)
            reviewed.append((start_s, end_s))
        elif kind in _KINDS:
            marks.append(_mark(row, _KINDS[kind], start_s, end_s))
        else:
            raise InputError(f"{row.where}: expected the {kind_column} pass, shot, not_pass, or reviewed (with an end)")
    tagged = checked(path, [mark for mark in marks if mark], duration_s)
    if reviewed or any(mark.kind == "not_pass" for mark in tagged):
        return Annotations(tagged, reviewed)
    if _is_selection([row for row, mark in zip(rows, marks, strict=True) if mark and mark.kind == "pass"]):
        return Annotations(tagged)
    return Annotations(tagged, _listed_spans(marks), _after_stoppages(tagged) if is_papers else [])


def _kind_column(rows: list[Row]) -> str:
    """`kind`, or without it a column such as `type` that names a shot, so that shots aren't read as passes."""
    if rows and "kind" not in rows[0].cells:
        for column in _OTHER_KIND_COLUMNS:
            if any(plain(row.cells.get(column, "")) == "shot" for row in rows):
                return column
    return "kind"


def _papers_times(row: Row) -> tuple[float | None, float | None]:
    """The paper's tool writes 0 for a time that nobody tagged. An end alone doesn't place a pass."""
    start_s, end_s = row.seconds("start_s"), row.seconds("end_s")
    return (start_s, end_s or None) if start_s else (None, None)


def _mark(row: Row, kind: MarkKind, start_s: float, end_s: float | None) -> Mark:
    times = row.cells["start_s"], row.cells["end_s"]
    if kind != "not_pass" and end_s and end_s - start_s >= 60 and all(map(_WHOLE_MINUTES.fullmatch, times)):
        raise InputError(
            f"{row.where}: the {kind} lasts whole minutes, so a spreadsheet has taken mm:ss for hours and minutes. "
            "Give the times in seconds, or as 0:mm:ss"
        )
    origin = "accepted" if plain(row.cells.get("origin", "")) == "accepted" else "tagged"
    return Mark(row.where, kind, start_s, end_s, row.identifier("event_id"), origin=origin)


def _is_selection(passes: list[Row]) -> bool:
    for column, least in _SELECTION_FROM_PASSES.items():
        names = {plain(row.cells.get(column, "")) for row in passes}
        if len(passes) >= least and len(names) == 1 and names != {""}:
            return True
    return False


def _listed_spans(marks: list[Mark | None]) -> list[Span]:
    """The stretches in which a list has every pass. None stands for an untagged row, whose gap is unknown."""
    spans = []
    for _, run in groupby(marks, bool):
        ordered = sorted(filter(None, run), key=lambda mark: mark.start_s)
        # Shots say nothing of the passes around them, unless passes are listed on both sides.
        if passes := [index for index, mark in enumerate(ordered) if mark.kind == "pass"]:
            spans += spans_between(ordered[passes[0] : passes[-1] + 1], LIST_GAP_S)
    return spans


def _after_stoppages(marks: list[Mark]) -> list[Span]:
    """Where a restart may be: the paper's sheets leave those out."""
    gaps = ((first.end_s or first.start_s, second.start_s) for first, second in pairwise(marks))
    return [(end_s - _RESTART_LEAD_S, end_s) for start_s, end_s in gaps if end_s - start_s > _STOPPAGE_S]
