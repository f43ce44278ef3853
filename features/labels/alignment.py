"""PassNet's alignment (section 5): join the proposals, the annotation sheets and the provider's events by their times.

The review page's decisions play no part in that. They are applied afterwards, each to its own row, so that none can
change how its neighbours are joined.
"""

import math

import pandas as pd
import pyarrow as pa

from throughball.features.labels.annotations import SAME_MOMENT_S, Annotations, Mark
from throughball.features.labels.decisions import apply_decisions
from throughball.features.labels.kicks import KINDS, MARK_TO_EVENT_S, SNAP_S, Findings, Kick, Proposal, join_events
from throughball.features.matching import pairs
from throughball.features.passes import unique_id
from throughball.features.spans import within
from throughball.tables.label_schemas import ALIGNMENT

MARK_TO_PROPOSAL_S = 0.8
_SAME_KICK_S = 0.3  # a marked shot this close to a proposed pass is that kick, and not the next one
_AROUND_UNSURE_S = 1.0


def align(findings: Findings, annotations: Annotations) -> list[Kick]:
    """Every row of a video, in time order. The review page and all the tables are made from these."""
    return apply_decisions(undecided_kicks(findings, annotations), findings, annotations)


def undecided_kicks(findings: Findings, annotations: Annotations) -> list[Kick]:
    """A kick for each mark, and for each proposal that no mark stands for, with their events."""
    marked = [_marked(mark, findings) for mark in annotations.marks if mark.kind != "unsure"]
    proposed = [
        Kick(found.id, found.kind, found.start_s, found.end_s, "detected", "detected", proposal=found)
        for found in _unmarked(findings.proposals, marked)
    ]
    _borrow_ends(marked)
    rejected = within(
        [kick.start_s for kick in proposed],
        [(k.start_s - SAME_MOMENT_S, k.end_s or k.start_s + SAME_MOMENT_S) for k in marked if k.kind == "not_pass"],
    )
    skipped = _skipped([kick for kick, out in zip(proposed, rejected, strict=True) if not out], findings, annotations)
    for kick, is_rejected in zip(proposed, rejected.tolist(), strict=True):
        kick.is_left_out = is_rejected or kick in skipped

    kicks = marked + proposed
    _join_all_events(kicks, findings)
    # A list of open-play passes says nothing against a restart.
    restarts = [event for event in findings.spare_events(kicks) if event.is_restart]
    join_events([kick for kick in proposed if kick in skipped], restarts, SNAP_S)
    taken: set[str] = set()
    for kick in kicks:
        kick.is_left_out &= not kick.event
        kick.id = unique_id(kick.id, taken)
    return sorted(kicks, key=lambda kick: kick.start_s)


def alignment_table(findings: Findings, kicks: list[Kick]) -> pa.Table:
    """The rows of `alignment`: those of the kicks that have an event or an annotation."""
    rows = kick_rows(findings, [k for k in kicks if (k.event or k.source == "annotated") and not k.is_left_out])
    residual_s = (rows.start_s - rows.clock_s).round(3).where(rows.source != "clock")
    return ALIGNMENT.from_frame(rows.assign(pass_id=rows.proposal_id, residual_s=residual_s))


def kick_rows(findings: Findings, kicks: list[Kick]) -> pd.DataFrame:
    """A row for each kick, in the same order, with its event's columns."""
    plain = ("kind", "start_s", "end_s", "source", "end_source", "start_accepted", "in_review")
    columns = {name: [getattr(kick, name) for kick in kicks] for name in plain} | {
        "proposal_id": [kick.proposal and f"{findings.key}@{kick.proposal.id}" for kick in kicks],
        "event_id": [kick.event and kick.event.id for kick in kicks],
        "event_kind": [kick.event and kick.event.kind for kick in kicks],
        "clock_s": [kick.event and kick.event.start_s for kick in kicks],
        "is_restart": [kick.event.is_restart if kick.event else kick.is_restart for kick in kicks],
    }
    rows = pd.DataFrame(columns, dtype=object).astype({"start_s": float, "end_s": float, "clock_s": float})
    facts = findings.events.drop(columns=["kind", "is_restart"]).astype(object)
    return rows.merge(facts, on="event_id", how="left").assign(video=findings.key)


def _marked(mark: Mark, findings: Findings) -> Kick:
    is_accepted = mark.origin == "accepted"
    return Kick(
        f"{round(mark.start_s * 1000)}a",
        mark.kind,
        mark.start_s,
        mark.end_s,
        "annotated",
        None if mark.end_s is None else "accepted" if is_accepted else "annotated",
        start_accepted=is_accepted,
        event=findings.events_by_id.get(mark.event_id or ""),
        is_restart=mark.is_restart,
        in_review=mark.in_review,
    )


def _unmarked(proposals: list[Proposal], marked: list[Kick]) -> list[Proposal]:
    """Gives each mark the proposal that it stands for, of its own kind if it can, and returns the other proposals."""
    spare = list(proposals)
    rounds = [
        *(((kind,), (kind,), MARK_TO_PROPOSAL_S) for kind in KINDS),
        (KINDS, KINDS, _SAME_KICK_S),
        (("not_pass",), KINDS, SAME_MOMENT_S),
    ]
    for mark_kinds, proposal_kinds, reach_s in rounds:
        waiting = [kick for kick in marked if kick.kind in mark_kinds and not kick.proposal]
        for kick, proposal in pairs(waiting, [found for found in spare if found.kind in proposal_kinds], reach_s):
            kick.proposal, kick.id = proposal, proposal.id
        taken = {kick.proposal for kick in marked}
        spare = [found for found in spare if found not in taken]
    return spare


def _borrow_ends(marked: list[Kick]) -> None:
    """A marked pass without an end takes its proposal's, but never runs into the next mark."""
    next_starts_s = [*(kick.start_s for kick in marked[1:]), math.inf]
    for kick, next_s in zip(marked, next_starts_s, strict=False):
        if kick.kind == "pass" and kick.end_s is None and kick.proposal:
            end_s = min(kick.proposal.end_s, next_s)
            if end_s > kick.start_s:
                kick.end_s, kick.end_source = end_s, "detected"


def _skipped(proposed: list[Kick], findings: Findings, annotations: Annotations) -> set[Kick]:
    """The proposed passes that a sheet's reviewed stretches lack, except where its author left the matter open."""
    unsure_s = [mark.start_s for mark in annotations.marks if mark.kind == "unsure"]
    left_open = [(start_s - _AROUND_UNSURE_S, start_s + _AROUND_UNSURE_S) for start_s in unsure_s]
    if findings.periods.empty:  # otherwise the events say where the restarts are
        left_open += annotations.unknown_restarts
    starts_s = [kick.start_s for kick in proposed]
    is_skipped = within(starts_s, annotations.reviewed) & ~within(starts_s, left_open)
    return {kick for kick, skipped in zip(proposed, is_skipped, strict=True) if skipped and kick.kind == "pass"}


def _join_all_events(kicks: list[Kick], findings: Findings) -> None:
    """Marks and proposals first compete as equals, so that a mark's longer reach takes no neighbour's event."""
    standing = [kick for kick in kicks if kick.stands]
    marks_without_id = [kick for kick in standing if kick.source == "annotated" and not kick.event]
    join_events(standing, findings.spare_events(kicks), SNAP_S)
    for kick in marks_without_id:
        kick.event = None
    join_events(marks_without_id, findings.spare_events(kicks), MARK_TO_EVENT_S)
    join_events(standing, findings.spare_events(kicks), SNAP_S)
