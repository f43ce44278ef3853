"""From any provider's events to the `events` table, with the checks that they all get."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from throughball.errors import InputError
from throughball.tables.event_schemas import EVENTS
from throughball.tables.table import with_note

T = TypeVar("T")
Id = int | str
EventKind = Literal["pass", "shot", "other"]
Restart = Literal["kick_off", "throw_in", "goal_kick", "corner_kick", "free_kick", "penalty"]
PlacePct = tuple[float | None, float | None]
"""Per cent of the pitch's length and width, as in `x_pct` and `y_pct`."""

LIMIT_MB = 200
OWN_GOAL = "own_goal"
"""The subtype of an own goal, which is no shot."""
RESTARTS: dict[str, Restart] = {
    "kickoff": "kick_off", "throwin": "throw_in", "goalkick": "goal_kick", "corner": "corner_kick",
    "cornerkick": "corner_kick", "freekick": "free_kick", "directfreekick": "free_kick",
    "penalty": "penalty", "penaltykick": "penalty",
}  # fmt: skip
"""The providers' words for restarts, as `plain` gives them."""
NOMINAL_START_S = {1: 0, 2: 45 * 60, 3: 90 * 60, 4: 105 * 60, 5: 120 * 60}
"""What the match clock shows as each period starts. The fifth is the shoot-out."""
MAX_PERIOD_S = 3 * 3600
_EARLIEST_S = -60
_OFF_PITCH_PCT = 25
_MOST_REMARKS, _LONGEST_REMARK = 10, 300
_BATCH = 50_000


class EventRow(msgspec.Struct, gc=False):
    """A row of `events`, but for its provider."""

    match_id: str
    period: int
    period_s: float
    event_id: str
    kind: EventKind
    is_restart: bool
    type: str
    subtype: str | None = None
    completed: bool | None = None
    team_id: str | None = None
    team: str | None = None
    player_id: str | None = None
    player: str | None = None
    x_pct: float | None = None
    y_pct: float | None = None
    end_x_pct: float | None = None
    end_y_pct: float | None = None

    def set_restart(self, restart: Restart | None) -> None:
        if restart:
            self.is_restart, self.subtype = True, restart

    def set_places(self, start: PlacePct | None, end: PlacePct | None = None) -> None:
        """Only a pass keeps its end."""
        self.x_pct, self.y_pct = start or (None, None)
        self.end_x_pct, self.end_y_pct = end if end and self.kind == "pass" else (None, None)


class Named(msgspec.Struct, gc=False):
    """A team, a player or a type, as most JSON layouts give one."""

    id: Id | None = None
    name: str | None = None


@dataclass
class EventFile:
    """A file that is being read. An odd event in it is left out with a remark, and the rest are kept."""

    path: Path
    provider: str
    remarks: list[str] = field(default_factory=list)
    left_out: int = 0

    def each(self, events: Iterable[Any], kind: type[T]) -> Iterator[T]:
        """The events that fit `kind`, from raw JSON or from dictionaries. Numbers may be written as text."""
        decoder = msgspec.json.Decoder(kind, strict=False)
        for number, event in enumerate(events, 1):
            try:
                is_raw = isinstance(event, msgspec.Raw)
                yield decoder.decode(event) if is_raw else msgspec.convert(event, kind, strict=False)
            except (msgspec.DecodeError, RecursionError) as error:
                self.leave_out(f"event {number}", str(error))

    def rows(self, events: Iterable[Any], to_row: Callable[[Any], EventRow | None]) -> Iterator[EventRow]:
        """Each event's row. `to_row` gives None for what is no part of the play, and a ValueError for what is odd."""
        for event in events:
            try:
                row = to_row(event)
                if row and row.period not in NOMINAL_START_S:
                    raise ValueError(f"expected a period from 1 to 5, got {row.period}")
            except (ValueError, OverflowError) as error:
                self.leave_out(f"event id {event.id}", str(error))
                continue
            if row:
                yield row

    def leave_out(self, event: str, reason: str) -> None:
        self.left_out += 1
        if self.left_out <= _MOST_REMARKS:
            self.remarks.append(f"{event} is left out: {reason}")

    def table(self, rows: Iterable[EventRow]) -> pa.Table:
        """The rows by match and time, with every period's clock starting at 0. Its note has a line for each remark."""
        batches, remaining = [EVENTS.empty()], iter(rows)
        while batch := list(islice(remaining, _BATCH)):
            columns = dict(
                zip(EventRow.__struct_fields__, zip(*map(msgspec.structs.astuple, batch), strict=True), strict=True)
            )
            batches.append(EVENTS.build(**columns, provider=self.provider))
        events = _without_far_places(self._on_period_clocks(pa.concat_tables(batches)))
        remarks = [" ".join(remark[:_LONGEST_REMARK].split()) for remark in self.remarks]
        if self.left_out > len(events):
            raise InputError(f"{self.path}: most of its events are not readable as {self.provider}'s; {remarks[0]}")
        if not len(events):
            raise InputError(f"{self.path}: holds no events")
        if self.left_out > _MOST_REMARKS:
            remarks.append(f"{self.left_out - _MOST_REMARKS} more events are left out")
        events = events.sort_by([(name, "ascending") for name in ("match_id", "period", "period_s")])
        return with_note(events, "\n".join(remarks))

    def _on_period_clocks(self, events: pa.Table) -> pa.Table:
        """The events with seconds from their period's start, less those with an impossible time or a used id."""
        clock = events.select(["match_id", "period", "period_s", "event_id", "kind"]).to_pandas()
        nominal_s = clock.period.map(NOMINAL_START_S)
        # Nearly the earliest time, so that one stray event doesn't decide whether the clock ran on from 45:00.
        early_s = clock.groupby(["match_id", "period"]).period_s.transform("quantile", 0.1, interpolation="lower")
        seconds = (clock.period_s - nominal_s.where(early_s >= nominal_s + _EARLIEST_S, 0)).round(6)
        untimely = ~seconds.between(_EARLIEST_S, MAX_PERIOD_S)
        passes_and_shots_first = clock[~untimely].sort_values("kind", key=lambda kind: kind == "other", kind="stable")
        repeated = passes_and_shots_first.duplicated(["match_id", "event_id"]).reindex(clock.index, fill_value=False)
        for odd, reason in (
            (untimely, f"its time is not within {MAX_PERIOD_S // 3600} hours after its period's start"),
            (repeated, "another event has the same id"),
        ):
            for event_id in clock.event_id[odd]:
                self.leave_out(f"event id {event_id}", reason)
        return _with(events, "period_s", pa.array(seconds, pa.float64())).filter(
            np.asarray(~(untimely | repeated), bool)
        )


def id_text(value: Id | None) -> str | None:
    """An id as the tables hold it."""
    return None if value in (None, "") else str(value).strip()


def name_text(name: str | None) -> str | None:
    """A name as the tables hold it: one spelling, however its accents and spaces were stored."""
    return " ".join(unicodedata.normalize("NFC", name).split()) or None if name else None


def clock_seconds(text: str | None, field_name: str) -> float:
    """The seconds in a time such as 00:45:02.010."""
    if not (clock := re.fullmatch(r"\s*(\d+):(\d+):(\d+(?:\.\d*)?)\s*", text or "")):
        raise ValueError(f"expected a `{field_name}` like 00:45:02.010, got {text!r}")
    return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])


def _without_far_places(events: pa.Table) -> pa.Table:
    """A place far outside the pitch, or half of one, is unknown."""
    for pair in (("x_pct", "y_pct"), ("end_x_pct", "end_y_pct")):
        near = [pc.less_equal(pc.abs(pc.subtract(events[name], 50)), 50 + _OFF_PITCH_PCT) for name in pair]
        for name in pair:
            events = _with(events, name, pc.if_else(pc.and_(*near), events[name], None))
    return events


def _with(events: pa.Table, name: str, column: pa.Array) -> pa.Table:
    return events.set_column(events.schema.get_field_index(name), name, column)
