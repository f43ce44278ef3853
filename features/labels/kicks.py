"""A kick, which joins what the model, the provider and people say of one pass or shot; and a video's inputs to that."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import pandas as pd
import pyarrow as pa

from throughball.features.labels.annotations import Decision, Moment
from throughball.features.matching import pairs
from throughball.features.passes import proposal_ids
from throughball.features.sync.clock import video_clock
from throughball.tables.event_schemas import EVENTS
from throughball.tables.label_schemas import PERIODS
from throughball.tables.pass_schemas import BASE_SHOTS
from throughball.tables.store import Store
from throughball.tables.table import Table

KINDS = ("pass", "shot")
SNAP_S = 1.5
"""How far a provider's time may lie from the proposal that it is joined to."""
MARK_TO_EVENT_S = 2.5
"""How far it may lie from a person's mark. A mark is surely a kick, so it reaches further."""


class Proposal(NamedTuple):
    """A pass or shot that the model found."""

    id: str
    kind: str
    start_s: float
    end_s: float
    confidence: float
    model: str


class Event(NamedTuple):
    """A provider's event. `start_s` is its time on the video's clock, and NaN if the video doesn't show that time."""

    id: str
    kind: str
    start_s: float
    is_restart: bool

    @property
    def is_shown(self) -> bool:
        """It is a pass or a shot, and falls within the video."""
        return self.kind in KINDS and not math.isnan(self.start_s)


@dataclass(eq=False)
class Kick:
    """A row of the review page. Unless it is rejected, left out or only an event, it is in `passes` or `shots`."""

    id: str
    """Without the video's key."""
    kind: str
    """`pass`, `shot`, or `not_pass` when it is rejected."""
    start_s: float
    end_s: float | None
    source: Literal["annotated", "detected", "clock"]
    end_source: Literal["annotated", "accepted", "detected"] | None = None
    start_accepted: bool = False
    proposal: Proposal | None = None
    event: Event | None = None
    is_restart: bool | None = None
    """As an annotation has it. The event's word comes first."""
    is_left_out: bool = False
    """A person went over this moment, and did not mark it."""
    in_review: bool = False
    decision: Decision | None = None
    undecided: "Kick | None" = None
    """The same row as it is before any decision. None if nothing but a decision or an event gives it."""

    @property
    def stands(self) -> bool:
        return self.kind in KINDS and self.source != "clock" and not self.is_left_out

    @property
    def moment(self) -> Moment:
        return Moment(self.kind, self.start_s)

    @classmethod
    def of_event(cls, event: Event) -> "Kick":
        """The row of an event that has no pass or shot."""
        return cls(f"e{event.id}", event.kind, event.start_s, None, "clock", event=event)

    def without_decision(self) -> "Kick | None":
        """What clearing the decision leaves: the proposal, a sheet's mark, the bare event, or nothing."""
        if self.undecided or not (self.event and self.event.is_shown):
            return self.undecided
        return Kick.of_event(self.event)


@dataclass(frozen=True, eq=False)
class Findings:
    """What is known of a video before any annotation, as rows of `base_passes`, `base_shots`, `periods` and `events`.

    The passes may be a pinned model's. The events are those of the video's match.
    """

    key: str
    passes: pd.DataFrame
    shots: pd.DataFrame
    periods: pd.DataFrame
    events: pd.DataFrame

    @classmethod
    def read(cls, key: str, read: Callable[[Table], pa.Table], store: Store, passes: Table) -> "Findings":
        """`read` gives the video's own tables, of which `passes` has the proposed passes. `store` has the events."""
        proposed, shots, periods = (read(table).to_pandas() for table in (passes, BASE_SHOTS, PERIODS))
        events = store.read_all(EVENTS, match_id=periods.match_id[0]) if len(periods) else EVENTS.empty()
        return cls(key, proposed, shots, periods, events.to_pandas())

    @cached_property
    def proposals(self) -> list[Proposal]:
        found = []
        for kind, rows in zip(KINDS, (self.passes, self.shots), strict=True):
            values = rows.sort_values("start_s")[["start_s", "end_s", "confidence", "model"]].to_numpy(object)
            found += [
                Proposal(name, kind, *row) for name, row in zip(proposal_ids(kind, values[:, 0]), values, strict=True)
            ]
        return found

    @cached_property
    def events_by_id(self) -> dict[str, Event]:
        columns = self.events.event_id, self.events.kind, video_clock(self.periods, self.events), self.events.is_restart
        return {event.id: event for event in map(Event._make, zip(*columns, strict=True))}

    @cached_property
    def shown_events(self) -> list[Event]:
        return [event for event in self.events_by_id.values() if event.is_shown]

    def spare_events(self, kicks: list[Kick]) -> list[Event]:
        """The shown events that none of these kicks has."""
        taken = {kick.event.id for kick in kicks if kick.event}
        return [event for event in self.shown_events if event.id not in taken]


def join_events(kicks: list[Kick], events: list[Event], reach_s: float) -> None:
    """Gives the kicks that have no event one of their own kind, one to one, except any that a decision rules out."""
    for kind in KINDS:
        waiting = [kick for kick in kicks if kick.kind == kind and not kick.event]
        for kick, event in pairs(waiting, [event for event in events if event.kind == kind], reach_s):
            if not (kick.decision and event.id in kick.decision.other_events):
                kick.event = event
