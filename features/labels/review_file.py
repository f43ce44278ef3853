"""`<key>.review.csv`, the one annotation file that we write. Its first line names the video that it was made on.

Format 2 is a sheet whose further columns say which row each decision is about. Format 1 lacked them.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from throughball.errors import InputError
from throughball.features.labels.annotations import (
    MAX_MARKS,
    Annotations,
    Decision,
    Mark,
    MarkKind,
    Moment,
    check_span,
    checked,
)
from throughball.features.spans import Span
from throughball.plumbing.shared_sheet import SharedSheet
from throughball.plumbing.sheet import Layout, Row, inert, plain, read_rows
from throughball.plumbing.sheet_file import read_sheet_text

ENDING = ".review.csv"
FORMAT_VERSION = 2
_COLUMNS = ("start_s", "end_s", "kind", "event_id", "origin", "end_origin", "row_id", "about_proposal", "apart_from")
_LAYOUT = Layout({plain(name): name for name in _COLUMNS}, _COLUMNS[:2], _COLUMNS[-3:])
_KINDS: dict[str, MarkKind] = {"": "pass", "pass": "pass", "shot": "shot", "notpass": "not_pass"}
_STAMP_START = "# Throughball review format "
_STAMP = re.compile(_STAMP_START + r"(\d+) for video sha256 ([0-9a-f]{64})")
_MOMENT = re.compile(r"(pass|shot|not_pass) at (\d+(?:[.,]\d+)?)", re.IGNORECASE)
_EVENT = "event "
Change = tuple[Decision | None, Decision | None]
"""A stored decision, or None, and what takes its place, or None."""


def made_on(path: Path) -> str | None:
    """The content hash of the video that a review file was made on. None if the file doesn't say."""
    return stamp[2] if (stamp := _STAMP.search(read_sheet_text(path))) else None


def read_review(path: Path, duration_s: float, content_hash: str) -> Annotations:
    """A review file's decisions and watched stretches, and any marks that were typed into it."""
    return ReviewFile.read(path, duration_s, content_hash).annotations()


@dataclass(frozen=True)
class ReviewFile:
    """A review file as it was read. Its decisions and stretches are listed by their `where`, the file and row."""

    path: Path
    content_hash: str
    marks: list[Mark] = field(default_factory=list)
    decisions: dict[str, Decision] = field(default_factory=dict)
    watched: dict[str, Span] = field(default_factory=dict)
    cleared: dict[str, str] = field(default_factory=dict)
    """By id, the rows that stay for their owner's notes after the decision was cleared."""
    decimal_sign: str = "."

    @classmethod
    def read(cls, path: Path, duration_s: float, content_hash: str) -> "ReviewFile":
        _check_stamp(path, content_hash)
        if not (found := read_rows(path, _LAYOUT)):
            raise InputError(f"{path}: found no header with `start_s` and `end_s`")
        rows = found[1]
        if len(rows) > MAX_MARKS:
            raise InputError(f"{path}: more than the limit of {MAX_MARKS} rows")
        review = cls(path, content_hash, decimal_sign="," if rows and rows[0].decimal_signs == "," else ".")
        for row in rows:
            review._take(row, duration_s)
        review.marks[:] = checked(path, review.marks, duration_s)
        seen: dict[str, str] = {}
        for where, decision in review.decisions.items():
            if decision.id and seen.setdefault(decision.id, where) != where:
                raise InputError(f"{where}: an earlier row has the row_id {decision.id}. Leave it empty in a new row")
        return review

    def annotations(self) -> Annotations:
        return Annotations(self.marks, decisions=list(self.decisions.values()), watched=list(self.watched.values()))

    def edited(self, changes: list[Change], watched: list[Span]) -> bytes:
        """The file's content with these changes, and with these stretches in place of its own."""
        sheet = SharedSheet(self.path, _COLUMNS)
        where_of = {id(decision): where for where, decision in self.decisions.items()}
        for old, new in changes:
            if new:
                sheet.write_row(where_of[id(old)] if old else self.cleared.get(str(new.id)), self._cells(new))
            elif old:
                sheet.remove_row(where_of[id(old)], {"row_id": inert(old.id or "")})
        kept, known = set(watched), set(self.watched.values())
        outdated = {where: span for where, span in self.watched.items() if span not in kept}
        for start_s, end_s in (span for span in watched if span not in known):
            # A stretch that has grown or shrunk stays in its row, beside any note.
            own = next((where for where, span in outdated.items() if span[0] < end_s and start_s < span[1]), None)
            outdated.pop(own or "", None)
            sheet.write_row(own, {"start_s": self._time(start_s), "end_s": self._time(end_s), "kind": "reviewed"})
        for where in outdated:
            sheet.remove_row(where, {})
        return sheet.content(f"{_STAMP_START}{FORMAT_VERSION} for video sha256 {self.content_hash}", _STAMP_START)

    def _take(self, row: Row, duration_s: float) -> None:
        start_s, end_s, kind = row.seconds("start_s"), row.seconds("end_s"), plain(_cell(row, "kind"))
        if start_s is None:
            if end_s is not None:
                raise InputError(f"{row.where}: it has an end but no start")
            self.cleared[row.identifier("row_id") or ""] = row.where
            return
        check_span(row.where, start_s, end_s, duration_s)
        if kind == "reviewed" and end_s is not None:
            self.watched[row.where] = start_s, end_s
        elif kind in _KINDS:
            origin = "accepted" if plain(_cell(row, "origin")) == "accepted" else "tagged"
            event_id = row.identifier("event_id")
            mark = Mark(row.where, _KINDS[kind], start_s, end_s, event_id, origin=origin, in_review=True)
            if decision := _decision(mark, row):
                self.decisions[row.where] = decision
            else:
                self.marks.append(mark)
        else:
            raise InputError(f"{row.where}: expected the kind pass, shot, not_pass, or reviewed (with an end)")

    def _cells(self, decision: Decision) -> dict[str, str]:
        neighbours = [*map(_moment_text, decision.other_proposals), *(_EVENT + name for name in decision.other_events)]
        return {
            "start_s": self._time(decision.start_s),
            "end_s": self._time(decision.end_s),
            "kind": decision.kind,
            "event_id": inert(decision.event_id or ""),
            "origin": "accepted" if decision.start_accepted else "tagged",
            "end_origin": "" if decision.end_s is None else "accepted" if decision.end_accepted else "tagged",
            "row_id": inert(decision.id or ""),
            "about_proposal": _moment_text(decision.proposal) if decision.proposal else "",
            "apart_from": " & ".join(neighbours),
        }

    def _time(self, seconds: float | None) -> str:
        """Four decimals, as a spreadsheet may take three for a group of thousands."""
        return "" if seconds is None else f"{seconds:.4f}".replace(".", self.decimal_sign)


def _check_stamp(path: Path, content_hash: str) -> None:
    """Times made on a video that has since been trimmed would be wrong everywhere."""
    if stamp := _STAMP.search(read_sheet_text(path)):
        if int(stamp[1]) > FORMAT_VERSION:
            raise InputError(f"{path}: written by a newer Throughball; upgrade to use it")
        if stamp[2] != content_hash:
            raise InputError(
                f"{path}: made on another version of its video. Restore that version; "
                "or, if the times still hold, delete this file's first line"
            )


def _decision(mark: Mark, row: Row) -> Decision | None:
    """None for a row that a person typed. That is a mark, as in any sheet."""
    is_accepted = mark.origin == "accepted"
    if row_id := row.identifier("row_id"):
        proposal = _cell(row, "about_proposal")
        neighbours = [text.strip() for text in _cell(row, "apart_from").split(" & ") if text]
        return Decision(
            row_id,
            mark.kind,
            mark.start_s,
            mark.end_s,
            start_accepted=is_accepted,
            end_accepted=plain(_cell(row, "end_origin")) == "accepted",
            proposal=_moment(row, proposal) if proposal else None,
            event_id=mark.event_id,
            other_proposals=tuple(_moment(row, text) for text in neighbours if not text.lower().startswith(_EVENT)),
            other_events=tuple(text[len(_EVENT) :] for text in neighbours if text.lower().startswith(_EVENT)),
        )
    # Format 1's page gave every row an origin, named events only to reject them, and rejected no stretch of its own.
    is_typed = (mark.end_s is not None and not is_accepted) if mark.kind == "not_pass" else bool(mark.event_id)
    if is_typed or not _cell(row, "origin"):
        return None
    return Decision(None, mark.kind, mark.start_s, mark.end_s, is_accepted, is_accepted, event_id=mark.event_id)


def _cell(row: Row, column: str) -> str:
    return row.cells.get(column, "").removeprefix("'")


def _moment_text(moment: Moment) -> str:
    """In words, so that no spreadsheet takes it for a number and rewrites it."""
    return f"{moment.kind} at {moment.start_s:.4f}"


def _moment(row: Row, text: str) -> Moment:
    if not (found := _MOMENT.fullmatch(text)):
        raise InputError(f"{row.where}: expected a proposal such as `pass at 12.4`, got {text[:40]!r}")
    return Moment(found[1].lower(), float(found[2].replace(",", ".")))
