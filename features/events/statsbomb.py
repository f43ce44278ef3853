"""StatsBomb's events. They name their teams and players, so the line-up file isn't needed."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import pyarrow as pa

from throughball.features.events.rows import (
    LIMIT_MB,
    OWN_GOAL,
    RESTARTS,
    EventFile,
    EventKind,
    EventRow,
    Named,
    PlacePct,
    clock_seconds,
    id_text,
    name_text,
)
from throughball.plumbing.json_file import read_json
from throughball.plumbing.sheet import plain

_LENGTH, _WIDTH = 120, 80
_KINDS: dict[str, EventKind] = {"pass": "pass", "shot": "shot"}


class _Type(msgspec.Struct):
    name: str


class _Details(msgspec.Struct):
    type: _Type | None = None
    outcome: _Type | None = None
    end_location: list[float | None] | None = None


class _Event(msgspec.Struct):
    id: str
    period: int
    timestamp: str
    type: _Type
    team: Named | None = None
    player: Named | None = None
    location: list[float | None] | None = None
    pass_: _Details | None = msgspec.field(default=None, name="pass")
    shot: _Details | None = None


def read_statsbomb(files: Mapping[str, Path], match_id: str) -> pa.Table:
    """The `events` rows of the match in `event_data`."""
    file = EventFile(files["event_data"], "statsbomb")
    events = file.each(read_json(file.path, list[msgspec.Raw], LIMIT_MB), _Event)
    return file.table(file.rows(events, lambda event: _row(event, match_id)))


def _row(event: _Event, match_id: str) -> EventRow:
    name, seconds = plain(event.type.name), clock_seconds(event.timestamp, "timestamp")
    row = EventRow(match_id, event.period, seconds, event.id, _KINDS.get(name, "other"), False, event.type.name)
    team, player, details = event.team or Named(), event.player or Named(), event.pass_ or event.shot
    row.team_id, row.team = id_text(team.id), name_text(team.name)
    row.player_id, row.player = id_text(player.id), name_text(player.name)
    row.set_places(_place(event.location), _place(details.end_location) if details else None)
    if name == "owngoalagainst":
        row.subtype = OWN_GOAL
    if details and details.type:
        row.set_restart(RESTARTS.get(plain(details.type.name)))
    if details and row.kind == "pass":
        # Only a pass that fails has an outcome.
        row.completed = True if details.outcome is None else None if details.outcome.name == "Unknown" else False
    return row


def _place(location: list[float | None] | None) -> PlacePct | None:
    x, y = [*(location or []), None, None][:2]
    return None if x is None or y is None else (100 * x / _LENGTH, 100 * y / _WIDTH)
