"""One edit on the review page, and what it makes of the review's decisions and watched stretches."""

from dataclasses import dataclass, field, replace
from typing import Literal

from throughball.errors import ThroughballError
from throughball.features.labels.annotations import SAME_MOMENT_S, Decision
from throughball.features.labels.decisions import decide, is_same_time, named_decisions
from throughball.features.labels.kicks import SNAP_S, Findings, Kick
from throughball.features.labels.review_file import Change, ReviewFile
from throughball.features.spans import Span, without

_SHORTEST_STRETCH_S = 0.2
_BEFORE_KICK_S, _BEFORE_EVENT_S, _USUAL_PASS_S = 0.05, 1.0, 2.0


class ConflictError(ThroughballError):
    """An edit can't be made, as its row is no longer what the page showed."""


@dataclass(frozen=True)
class Verdict:
    """The part of a decision that the person gives."""

    kind: Literal["pass", "shot", "not_pass"]
    start_s: float
    end_s: float | None = None


@dataclass(frozen=True)
class Undo:
    """What the edit that is undone found and left."""

    decision: Decision | None
    watched_before: list[Span]
    watched_after: list[Span]


@dataclass(frozen=True)
class Edit:
    """It sets one row from `was` to `now`, where None is no decision. So making it twice does no harm."""

    row_id: str | None = None
    was: Verdict | None = None
    now: Verdict | None = None
    is_new: bool = False
    """The row is an added pass, which doesn't exist yet."""
    watched: list[Span] = field(default_factory=list)
    undo: Undo | None = None


def edit_review(
    review: ReviewFile, edit: Edit, kicks: list[Kick], findings: Findings, *, has_proposals: bool
) -> bytes | None:
    """The review file's content after an edit, or None if that changes nothing. `kicks` are `align`'s before the edit.

    Decisions of format 1 are rewritten to name their rows, unless the video has no proposals yet to name.
    """
    before = list(review.watched.values())
    change, watched = _edited_decision(edit, kicks, findings), _edited_stretches(edit, before, kicks)
    if not change and watched == sorted(before):
        return None
    named = named_decisions(kicks, findings) if has_proposals else {}
    upgrades: list[Change] = [
        (kick.decision, new)
        for kick, new in named.items()
        if new is not kick.decision and not (change and kick.id == edit.row_id)
    ]
    return review.edited([*upgrades, change] if change else upgrades, watched)


def _edited_decision(edit: Edit, kicks: list[Kick], findings: Findings) -> Change | None:
    """What the edit changes among `align`'s kicks. None if it names no row, or has been made already."""
    row = next((kick for kick in kicks if kick.id == edit.row_id), None)
    stored = row.decision if row else None
    if edit.row_id is None or _agree(stored, edit.now):
        return None
    if not _agree(stored, edit.was):
        raise ConflictError("this row has been changed elsewhere")
    if edit.undo:
        return stored, edit.undo.decision
    if not edit.now:
        return stored, None
    if not (row or edit.is_new):
        raise ConflictError("a run has changed the proposals")
    kind, start_s, end_s = edit.now.kind, edit.now.start_s, edit.now.end_s
    if any(k.stands and k is not row and k.kind == kind and is_same_time(k.start_s, start_s) for k in kicks):
        raise ConflictError(f"another {kind} starts at that picture")
    if not row or (row.is_left_out and kind != "not_pass"):
        row = _with_spare_event(row or Kick(edit.row_id, kind, start_s, end_s, "annotated"), kicks)
    return stored, decide(row, kind, start_s, end_s, kicks, findings)


def _edited_stretches(edit: Edit, watched: list[Span], kicks: list[Kick]) -> list[Span]:
    """The watched stretches after an edit. They gain no open row, as that would drop it from the tables unseen."""
    if undo := edit.undo:
        gained, lost = (
            without(undo.watched_after, undo.watched_before),
            without(undo.watched_before, undo.watched_after),
        )
        return without(watched + lost, gained)
    cleared = (kick.without_decision() for kick in kicks if kick.id == edit.row_id and not edit.now)
    reopened = [_extent(kick) for kick in cleared if kick]
    decided_id = edit.row_id if edit.now else None
    still_open = [_extent(kick) for kick in kicks if not (kick.decision or kick.is_left_out or kick.id == decided_id)]
    played = without([(round(start_s, 4), round(end_s, 4)) for start_s, end_s in edit.watched], still_open)
    return without(watched + [span for span in played if span[1] - span[0] >= _SHORTEST_STRETCH_S], reopened)


def _agree(decision: Decision | None, verdict: Verdict | None) -> bool:
    if not (decision and verdict):
        return not (decision or verdict)
    times = (decision.start_s, verdict.start_s), (decision.end_s, verdict.end_s)
    return decision.kind == verdict.kind and all(is_same_time(*pair) for pair in times)


def _with_spare_event(row: Kick, kicks: list[Kick]) -> Kick:
    """A pass that a person brings in takes the nearest event that has no pass, if there is one close by."""
    spare = [k for k in kicks if k.source == "clock" and k.kind == row.kind and abs(k.start_s - row.start_s) <= SNAP_S]
    nearest = min(spare, key=lambda kick: abs(kick.start_s - row.start_s), default=None)
    return replace(row, event=nearest.event) if nearest else row


def _extent(kick: Kick) -> Span:
    """Where an open row's pass may be, rounded as the file rounds it."""
    start_s = kick.start_s - (_BEFORE_EVENT_S if kick.source == "clock" else _BEFORE_KICK_S)
    end_s = max(kick.end_s or kick.start_s + _USUAL_PASS_S, kick.start_s + SAME_MOMENT_S)
    return round(start_s, 4), round(end_s, 4)
