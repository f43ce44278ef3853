"""The review page's decisions: making one that says which row it is about, and applying each to that row alone."""

from bisect import bisect_left, bisect_right
from dataclasses import replace

from throughball.features.labels.annotations import SAME_MOMENT_S, Annotations, Decision, MarkKind, Moment
from throughball.features.labels.kicks import MARK_TO_EVENT_S, SNAP_S, Event, Findings, Kick, join_events
from throughball.features.matching import pairs
from throughball.features.passes import unique_id
from throughball.features.spans import Span, within

SAME_TIME_S = 0.001
"""Times are equal within this, as files and spreadsheets round them."""
_NEIGHBOUR_S = 2 * SAME_MOMENT_S  # one further away could not be mistaken for the row, even after it has moved


def apply_decisions(undecided: list[Kick], findings: Findings, annotations: Annotations) -> list[Kick]:
    """Every row in time order: the undecided kicks as the decisions leave them, added passes, and spare events."""
    decisions = annotations.decisions
    subjects = _subjects(decisions, undecided, findings)
    decided = [_decided(decision, subjects.get(index), findings) for index, decision in enumerate(decisions)]
    spoken_for = set(subjects.values())
    others = [replace(kick, undecided=kick) for kick in undecided if kick not in spoken_for]
    _leave_out(others, annotations.watched)
    kicks = decided + others
    _settle_events(kicks, findings)
    kicks += map(Kick.of_event, findings.spare_events(kicks))
    taken: set[str] = set()
    for kick in kicks:  # the decided ones come first, and so keep their ids
        kick.id = unique_id(kick.id, taken)
    return sorted(kicks, key=lambda kick: (kick.start_s, kick.id))


def decide(
    row: Kick, kind: MarkKind, start_s: float, end_s: float | None, kicks: list[Kick], findings: Findings
) -> Decision:
    """The decision that gives a row this kind and these times. `kicks` are all the rows that the person saw."""
    before = row.undecided
    # What an earlier decision named, and the video lacks at present, may come back.
    proposal, event_id = (row.decision.proposal, row.decision.event_id) if row.decision else (None, None)
    proposal = before.moment if before else proposal
    proposed_s = proposal.start_s if proposal else start_s

    def is_near(other_s: float, reach_s: float) -> bool:
        return min(abs(other_s - start_s), abs(other_s - proposed_s)) <= reach_s + SAME_TIME_S

    neighbours = [kick.undecided for kick in kicks if kick.undecided and kick.undecided is not before]
    other_events = [] if row.event else [e.id for e in findings.shown_events if is_near(e.start_s, MARK_TO_EVENT_S)]
    versions = [row, *([before] if before else [])]
    return Decision(
        row.id,
        kind,
        start_s,
        end_s,
        start_accepted=any(
            (kick.source == "detected" or kick.start_accepted) and is_same_time(kick.start_s, start_s)
            for kick in versions
        ),
        end_accepted=any(
            kick.end_source in ("detected", "accepted") and is_same_time(kick.end_s, end_s) for kick in versions
        ),
        proposal=proposal,
        event_id=row.event.id if row.event else event_id,
        other_proposals=tuple(kick.moment for kick in neighbours if is_near(kick.start_s, _NEIGHBOUR_S)),
        other_events=tuple(other_events),
    )


def named_decisions(kicks: list[Kick], findings: Findings) -> dict[Kick, Decision]:
    """Each decided kick's decision. One of format 1 gains the proposal and the event that it was found to be about."""
    return {
        kick: own if own.id else decide(kick, own.kind, own.start_s, own.end_s, kicks, findings)
        for kick in kicks
        if (own := kick.decision)
    }


def is_same_time(first_s: float | None, second_s: float | None) -> bool:
    if first_s is None or second_s is None:
        return first_s is second_s
    return abs(first_s - second_s) < SAME_TIME_S


def _subjects(decisions: list[Decision], kicks: list[Kick], findings: Findings) -> dict[int, Kick]:
    """The kick that each decision is about, by the decision's index. `kicks` are in time order.

    A decision looks for the proposal that it names. If there is none, the model may since have learned to find what the
    person marked, so it looks for that. Where two decisions want one kick, the nearer one gets it.
    """
    starts_s = [kick.start_s for kick in kicks]
    wishes = []

    def near(sought: Moment) -> list[Kick]:
        reach_s = _NEIGHBOUR_S + SAME_MOMENT_S
        span = slice(bisect_left(starts_s, sought.start_s - reach_s), bisect_right(starts_s, sought.start_s + reach_s))
        return [kick for kick in kicks[span] if kick.kind == sought.kind]

    for index, decision in enumerate(decisions):
        if not decision.id:
            continue
        named, marked = decision.proposal, Moment(decision.kind, decision.start_s)
        if named and (kick := _successors([named, *decision.other_proposals], near(named)).get(named)):
            wishes.append((0, abs(kick.start_s - named.start_s), index, kick))
        else:
            neighbours = _successors(list(decision.other_proposals), near(marked)).values()
            if kick := _successors([marked], [kick for kick in near(marked) if kick not in neighbours]).get(marked):
                wishes.append((1, abs(kick.start_s - marked.start_s), index, kick))
    subjects: dict[int, Kick] = {}
    taken: set[Kick] = set()
    for _, _, index, kick in sorted(wishes, key=lambda wish: wish[:3]):
        if index not in subjects and kick not in taken:
            subjects[index] = kick
            taken.add(kick)
    return subjects | _subjects_by_time(decisions, [kick for kick in kicks if kick not in taken], findings)


def _successors(remembered: list[Moment], kicks: list[Kick]) -> dict[Moment, Kick]:
    """What remembered proposals have become, among kicks of one kind. One that has not moved is not in doubt."""
    remembered = [moment for moment in remembered if kicks and moment.kind == kicks[0].kind]
    unmoved = {moment: kick for moment in remembered for kick in kicks if is_same_time(kick.start_s, moment.start_s)}
    moved = [moment for moment in remembered if moment not in unmoved]
    return unmoved | dict(pairs(moved, [kick for kick in kicks if kick not in unmoved.values()], SAME_MOMENT_S))


def _subjects_by_time(decisions: list[Decision], kicks: list[Kick], findings: Findings) -> dict[int, Kick]:
    """Format 1's decisions name no proposal. Each is about the kick that its page showed it with: the nearest."""

    def rejects_spare_event(decision: Decision) -> bool:
        event = findings.events_by_id.get(decision.event_id or "")
        return bool(event and decision.end_s is None and is_same_time(event.start_s, decision.start_s))

    index_of = {d: index for index, d in enumerate(decisions) if not d.id and not rejects_spare_event(d)}
    return {index_of[decision]: kick for decision, kick in pairs(list(index_of), kicks, SAME_MOMENT_S)}


def _decided(decision: Decision, before: Kick | None, findings: Findings) -> Kick:
    kick = Kick(
        decision.id or _format_1_id(decision, before),
        decision.kind,
        decision.start_s,
        decision.end_s,
        "annotated",
        None if decision.end_s is None else "accepted" if decision.end_accepted else "annotated",
        start_accepted=decision.start_accepted,
        proposal=before.proposal if before else None,
        event=_named_event(decision, before, findings),
        is_restart=before.is_restart if before else None,
        in_review=True,
        decision=decision,
        undecided=before,
    )
    if before and not decision.id:  # format 1 says `tagged` of a row even when only one of its times is
        kick.start_accepted |= before.source == "detected" and is_same_time(before.start_s, kick.start_s)
        if before.end_source == "detected" and is_same_time(before.end_s, kick.end_s):
            kick.end_source = "accepted"
    if before and kick.kind == "pass" and kick.end_s is None and (before.end_s or 0) > kick.start_s:
        kick.end_s, kick.end_source = before.end_s, before.end_source
    return kick


def _format_1_id(decision: Decision, before: Kick | None) -> str:
    """Format 1 stored no id. Its row had the millisecond of its proposal, or if it was added, its own and an `a`."""
    if decision.start_accepted:
        return str(round(decision.start_s * 1000))
    if before and before.proposal:
        return str(round(before.proposal.start_s * 1000))
    return f"{round(decision.start_s * 1000)}a"


def _named_event(decision: Decision, before: Kick | None, findings: Findings) -> Event | None:
    """A proposal was given its event by sync, so it loses that event if a better sync puts it somewhere else."""
    event = findings.events_by_id.get(decision.event_id or "")
    if not (event and decision.proposal) or (before and before.event is event):
        return event
    times_s = decision.proposal.start_s, decision.start_s
    return event if any(abs(event.start_s - time_s) <= MARK_TO_EVENT_S for time_s in times_s) else None


def _leave_out(kicks: list[Kick], watched: list[Span]) -> None:
    """Undecided passes leave a watched stretch; restarts and shots stay, as not everyone marks those.

    A stretch stops just short of an open proposal, and a new model may move that proposal over the edge. So the moment
    after its start must have been watched too.
    """
    starts_s = [kick.start_s for kick in kicks]
    later_s = [min(kick.start_s + SAME_MOMENT_S, (kick.end_s or kick.start_s) - SAME_TIME_S) for kick in kicks]
    for kick, is_watched in zip(kicks, within(starts_s, watched) & within(later_s, watched), strict=True):
        if is_watched and kick.kind == "pass" and not (kick.in_review or (kick.event and kick.event.is_restart)):
            kick.is_left_out, kick.event = True, None


def _settle_events(kicks: list[Kick], findings: Findings) -> None:
    """An event that a decision names is that row's. Every other row keeps the event that it had before any decision.

    The joining at the end finds nothing to do unless the proposals or the events have changed since the review.
    """
    named = {kick.event.id: kick for kick in kicks if kick.decision and kick.event}
    for kick in kicks:
        if kick.decision and not kick.event and kick.stands and kick.undecided:
            event = kick.undecided.event
            kick.event = event if event and event.id not in kick.decision.other_events else None
        if kick.event and named.get(kick.event.id, kick) is not kick:
            kick.event = None
    standing = [kick for kick in kicks if kick.stands]
    join_events([kick for kick in standing if not kick.undecided], findings.spare_events(kicks), MARK_TO_EVENT_S)
    join_events([kick for kick in standing if kick.undecided], findings.spare_events(kicks), SNAP_S)
