"""A video's `periods`: the settings if they give offsets, else annotated events, else the search."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from throughball.errors import InputError
from throughball.features.labels.annotations import SAME_MOMENT_S, Annotations, Mark
from throughball.features.matching import match_times
from throughball.features.spans import within
from throughball.features.sync.evidence import MARGIN_S, Kicks, Period
from throughball.features.sync.match_ids import unknown_match
from throughball.features.sync.search import Stretch, SyncResult, search
from throughball.settings import SETTINGS_FILE, VideoFacts
from throughball.tables.label_schemas import PERIODS
from throughball.tables.table import with_note

CLOCK_COLUMNS = ["match_id", "period", "period_s", "kind", "event_id"]
_JUMP_S = 4.0
"""Anchors whose offsets differ by more have a cut between them."""
_AGREEMENT_S = 1.5
_ANCHORS_OUTWEIGH_SEARCH = 10
"""Fewer anchors, each with the provider's jitter, would give a worse offset than the search did."""
_NEIGHBOURS, _RECENT_ANCHORS = 3, 5
Anchor = tuple[float, float]
"""An annotated event's time in the video, and the offset that this implies."""


def periods_table(
    key: str, kicks: Kicks, duration_s: float, events: pa.Table, annotations: Annotations, facts: VideoFacts
) -> pa.Table:
    """Return a video's rows of `periods`. When there are none, the table's note says why.

    `events` has the `CLOCK_COLUMNS` of the whole season, and `facts` are the video's settings.
    """
    result = _decide(key, _with_marks(kicks, annotations), duration_s, events, annotations, facts)
    stretches = sorted(result.stretches, key=lambda stretch: stretch.start_s)
    rows = PERIODS.build(
        video=key,
        start_s=[round(s.start_s, 3) for s in stretches],
        end_s=[round(s.end_s, 3) for s in stretches],
        match_id=[s.period.match_id for s in stretches],
        period=[s.period.number for s in stretches],
        offset_s=[s.offset_s for s in stretches],
        source=[s.source for s in stretches],
        evidence=[s.evidence for s in stretches],
        reaches_start=[s.start_s <= s.period.first_s + s.offset_s for s in stretches],
        reaches_end=[s.end_s >= s.period.last_s + s.offset_s for s in stretches],
    )
    return with_note(rows, "" if stretches else result.note)


def periods_of(events: pa.Table) -> list[Period]:
    """Return every period of every match in `events`."""
    timed = events.append_column("pass_s", pc.if_else(pc.equal(events["kind"], "pass"), events["period_s"], None))
    groups = timed.group_by(["match_id", "period"], use_threads=False).aggregate(
        [("pass_s", "list"), ("period_s", "min"), ("period_s", "max")]
    )
    passes = (np.sort(times.values.drop_null().to_numpy()) for times in groups["pass_s_list"])
    columns = (groups[name].to_pylist() for name in ("match_id", "period", "period_s_min", "period_s_max"))
    return [Period(match, n, times, first, last) for times, match, n, first, last in zip(passes, *columns, strict=True)]


def _with_marks(kicks: Kicks, annotations: Annotations) -> Kicks:
    """Return the model's kicks, with annotated passes in their place wherever a person has looked."""
    marked = np.array([mark.start_s for mark in annotations.marks if mark.kind == "pass"])
    keep = ~within(kicks.times_s, annotations.reviewed)
    keep[match_times(kicks.times_s, annotations.starts_s(), SAME_MOMENT_S)[0]] = False
    times_s = np.r_[kicks.times_s[keep], marked]
    order = np.argsort(times_s)
    return Kicks(times_s[order], np.r_[kicks.confidence[keep], np.ones(len(marked))][order])


def _decide(
    key: str, kicks: Kicks, duration_s: float, events: pa.Table, annotations: Annotations, facts: VideoFacts
) -> SyncResult:
    """Combine the stretches that the settings give, that annotations imply, and that the search finds."""
    season = periods_of(events)
    periods = [period for period in season if facts.match in (None, period.match_id)]
    if facts.match and not periods:
        # That is no error in itself: a match may be named only to say which videos belong together.
        unknown = unknown_match(facts.match, (period.match_id for period in season))
        if facts.periods:
            raise InputError(f"{SETTINGS_FILE}, video {key!r}: {unknown}")
        return SyncResult([], unknown)
    if missing := {entry.period for entry in facts.periods} - {period.number for period in periods}:
        raise InputError(
            f"{SETTINGS_FILE}, video {key!r}: the events have no period {min(missing)} of match {facts.match}"
        )
    by_number = {period.number: period for period in periods}
    given = []
    for entry in facts.periods:
        if entry.offset_s is not None:
            whole = Stretch.whole(by_number[entry.period], entry.offset_s, duration_s, "settings")
            given.append(
                replace(
                    whole, start_s=max(whole.start_s, entry.start_s), end_s=min(whole.end_s, entry.end_s or duration_s)
                )
            )
    _check_given(key, given)
    open_numbers = {entry.period for entry in facts.periods if entry.offset_s is None}
    sought = [period for period in periods if not facts.periods or period.number in open_numbers]
    result = search(kicks, duration_s, sought)
    match_id = facts.match or next((stretch.period.match_id for stretch in result.stretches), None)
    match_id, anchors = _anchors(events, [mark for mark in annotations.marks if mark.event_id], match_id)
    found = result.stretches
    if anchors:
        own = [period for period in sought if period.match_id == match_id]
        found = _anchored(found or search(kicks, duration_s, own).stretches, own, anchors, duration_s)
    return SyncResult(_around(given, found), result.note)


def _check_given(key: str, given: list[Stretch]) -> None:
    """Refuse stretches from the settings that lie outside the video or overlap."""
    for stretch in given:
        if stretch.end_s <= stretch.start_s:
            raise InputError(
                f"{SETTINGS_FILE}, video {key!r}: at offset {stretch.offset_s:g} s, "
                f"period {stretch.period.number} lies outside the video"
            )
    for first, second in pairwise(sorted(given, key=lambda stretch: stretch.start_s)):
        if first.end_s > second.start_s + 2 * MARGIN_S:
            raise InputError(
                f"{SETTINGS_FILE}, video {key!r}: two periods overlap at {second.start_s:g} s; "
                "give each a start_s and an end_s"
            )


def _anchors(events: pa.Table, marks: list[Mark], match_id: str | None) -> tuple[str | None, dict[int, list[Anchor]]]:
    """Return the match of the marks' events, and their anchors by period. `match_id` is the match if it is known."""
    known: dict[str, dict[str, tuple[int, float]]] = defaultdict(dict)
    ids = pa.array([mark.event_id for mark in marks], pa.string())
    for event in events.filter(pc.is_in(events["event_id"], ids)).to_pylist():
        known[event["match_id"]][event["event_id"]] = event["period"], event["period_s"]
    match_id = match_id or max(known, key=lambda match: len(known[match]), default=None)
    anchors: dict[int, list[Anchor]] = defaultdict(list)
    if match_id is None or not pc.any(pc.equal(events["match_id"], match_id)).as_py():
        return match_id, anchors
    for mark in marks:
        if mark.event_id not in known[match_id]:
            owner = next(
                (f"belongs to match {match}" for match in known if mark.event_id in known[match]), "is in no event file"
            )
            raise InputError(f"{mark.where}: event {mark.event_id} {owner}, but the video shows match {match_id}")
        number, period_s = known[match_id][str(mark.event_id)]
        if mark.kind != "not_pass":
            anchors[number].append((mark.start_s, mark.start_s - period_s))
    return match_id, anchors


def _anchored(
    found: list[Stretch], periods: list[Period], anchors: dict[int, list[Anchor]], duration_s: float
) -> list[Stretch]:
    """Keep the found stretches that the anchors in them bear out; the other anchors make stretches of their own."""
    kept = []
    for stretch in found:
        inside = [
            (n, offset) for n in anchors for time_s, offset in anchors[n] if stretch.start_s <= time_s <= stretch.end_s
        ]
        agreeing = [o for n, o in inside if n == stretch.period.number and abs(o - stretch.offset_s) < _AGREEMENT_S]
        if 2 * len(agreeing) >= len(inside):
            many = len(agreeing) >= _ANCHORS_OUTWEIGH_SEARCH
            kept.append(
                replace(stretch, offset_s=_median_s(agreeing), source="annotated", evidence=None) if many else stretch
            )
    spans = [(stretch.start_s, stretch.end_s) for stretch in kept]
    made = []
    for period in periods:
        groups = _steady_groups([anchor for anchor in anchors.get(period.number, []) if not within(anchor[0], spans)])
        alone = not any(stretch.period is period for stretch in kept)
        for group in groups:
            whole = Stretch.whole(period, _median_s([offset for _, offset in group]), duration_s, "annotated")
            start_s = whole.start_s if alone and group is groups[0] else max(group[0][0] - _AGREEMENT_S, 0)
            end_s = whole.end_s if alone and group is groups[-1] else min(group[-1][0] + _AGREEMENT_S, duration_s)
            made.append(replace(whole, start_s=start_s, end_s=end_s))
    return _around(kept, made)


def _steady_groups(anchors: list[Anchor]) -> list[list[Anchor]]:
    """Split anchors, in time order, where their offset jumps, as at a cut. A stray one is left out."""
    offsets = [offset for _, offset in anchors]
    groups: list[list[Anchor]] = []
    for index, anchor in enumerate(anchors):
        nearby = offsets[max(min(index - 1, len(offsets) - _NEIGHBOURS), 0) :][:_NEIGHBOURS]
        if len(nearby) == _NEIGHBOURS and abs(anchor[1] - _median_s(nearby)) > _JUMP_S:
            continue
        if not groups or abs(anchor[1] - _median_s([offset for _, offset in groups[-1][-_RECENT_ANCHORS:]])) > _JUMP_S:
            groups.append([])
        groups[-1].append(anchor)
    return groups


def _median_s(values: list[float]) -> float:
    return round(float(np.median(values)), 2)


def _around(fixed: list[Stretch], others: list[Stretch]) -> list[Stretch]:
    """Return `fixed`, and the parts of `others` that overlap neither those nor an earlier one of `others`."""
    result = list(fixed)
    for stretch in others:
        pieces = [stretch]
        for taken in result:
            before = [replace(piece, end_s=min(piece.end_s, taken.start_s)) for piece in pieces]
            after = [replace(piece, start_s=max(piece.start_s, taken.end_s)) for piece in pieces]
            pieces = [piece for piece in before + after if piece.end_s > piece.start_s]
        result += pieces
    return result
