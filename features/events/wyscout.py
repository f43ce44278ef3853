"""Wyscout's events, in the public set's flat list and in API v2 and v3.

They are read directly: kloppy cuts v3's times to whole seconds and fails on some public matches.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from throughball.errors import InputError
from throughball.features.events.rows import EventRow, events_table
from throughball.plumbing.json_file import parse_json, read_json_text

LIMIT_MB = 1000
Id = int | str
_PERIODS = {"1H": 1, "2H": 2, "E1": 3, "1E": 3, "E2": 4, "2E": 4, "P": 5}
_V2_TYPES = {
    1: "Duel", 2: "Foul", 3: "Free Kick", 4: "Goalkeeper leaving line", 5: "Interruption",
    6: "Offside", 7: "Others on the ball", 8: "Pass", 9: "Save attempt", 10: "Shot",
}  # fmt: skip
_V2_SUBTYPES = {
    30: "Corner", 31: "Free Kick", 32: "Free kick cross", 33: "Free kick shot", 34: "Goal kick", 35: "Penalty",
    36: "Throw in", 80: "Cross", 81: "Hand pass", 82: "Head pass", 83: "High pass", 84: "Launch",
    85: "Simple pass", 86: "Smart pass",
}  # fmt: skip
_ACCURATE, _NOT_ACCURATE = 1801, 1802
_V3_RESTARTS = {"corner", "free_kick", "goal_kick", "throw_in", "penalty"}


class _Record(msgspec.Struct, rename="camel", gc=False):
    """Only the fields that we use are built, which keeps a season's file within memory."""


class _Place(_Record):
    x: float | None = None
    y: float | None = None


class _Tag(_Record):
    id: int


class _Named(_Record):
    id: Id | None = None
    wy_id: Id | None = None
    name: str | None = None
    short_name: str | None = None


class _Type(_Record):
    primary: str
    secondary: list[str] | None = None


class _Pass(_Record):
    accurate: bool | None = None
    end_location: _Place | None = None


class _Event(_Record):
    id: Id
    match_id: Id
    match_period: str
    # v2
    event_sec: float | None = None
    event_name: int | str | None = None
    sub_event_name: int | str | None = None
    team_id: Id | None = None
    player_id: Id | None = None
    positions: list[_Place | None] | None = None
    tags: list[_Tag] | None = None
    # v3
    match_timestamp: str | None = None
    type: _Type | None = None
    team: _Named | None = None
    player: _Named | None = None
    location: _Place | None = None
    pass_: _Pass | None = msgspec.field(default=None, name="pass")


class _Match(_Record):
    events: list[_Event]
    teams: Any = None
    players: Any = None


def read_wyscout(path: Path, rosters: list[Path]) -> pa.Table:
    """`rosters` are the public set's players.json and teams.json, if there are any."""
    content: list[_Event] | _Match = parse_json(path, read_json_text(path, LIMIT_MB), list[_Event] | _Match)
    names: dict[str, dict[str, str]] = {"players": {}, "teams": {}}
    for roster in rosters:
        names[roster.stem.lower()] |= _names(parse_json(roster, read_json_text(roster, LIMIT_MB), Any))
    if isinstance(content, _Match):
        names["players"] |= _names(content.players)
        names["teams"] |= _names(content.teams)
    events = content.events if isinstance(content, _Match) else content
    return events_table(path, "wyscout", _rows(path, events, names["teams"], names["players"]))


def _rows(path: Path, events: list[_Event], teams: dict[str, str], players: dict[str, str]) -> Iterator[EventRow]:
    for number, event in enumerate(events, 1):
        try:
            row = _v2_row(event) if event.type is None else _v3_row(event, event.type)
        except ValueError as error:
            raise InputError(f"{path}, event {number} (id {event.id}): {error}") from error
        row.team = row.team or teams.get(row.team_id or "")
        row.player = row.player or players.get(row.player_id or "")
        yield row


def _v2_row(event: _Event) -> EventRow:
    if event.event_sec is None or event.event_name is None:
        raise ValueError("expected `eventSec` and `eventName` (v2), or `matchTimestamp` and `type` (v3)")
    name, subtype = _named(event.event_name, _V2_TYPES), _named(event.sub_event_name, _V2_SUBTYPES)
    is_restart = name.lower() == "free kick"
    is_shot = name.lower() == "shot" or (is_restart and subtype.lower() in ("free kick shot", "penalty"))
    kind = "shot" if is_shot else "pass" if is_restart or name.lower() == "pass" else "other"
    row = _row(event, event.event_sec, kind, is_restart, name, subtype, *(event.positions or [])[:2])
    row.team_id, row.player_id = _id(event.team_id), _id(event.player_id)
    if kind == "pass":
        tags = {tag.id for tag in event.tags or ()}
        row.completed = True if _ACCURATE in tags else False if _NOT_ACCURATE in tags else None
    return row


def _v3_row(event: _Event, kinds: _Type) -> EventRow:
    clock = re.fullmatch(r"(\d+):(\d+):(\d+(?:\.\d*)?)", event.match_timestamp or "")
    if not clock:
        raise ValueError(f"expected a `matchTimestamp` like 00:45:02.010, got {event.match_timestamp!r}")
    seconds = int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
    secondary, is_restart = kinds.secondary or [], kinds.primary in _V3_RESTARTS
    is_shot = kinds.primary in ("shot", "penalty") or "shot" in secondary
    kind = "shot" if is_shot else "pass" if is_restart or kinds.primary == "pass" else "other"
    # An interception that finds a teammate has pass details, but Wyscout doesn't count it as a pass.
    details, team, player = event.pass_ or _Pass(), event.team or _Named(), event.player or _Named()
    row = _row(
        event, seconds, kind, is_restart, kinds.primary, ", ".join(secondary), event.location, details.end_location
    )
    row.team_id, row.team, row.player_id = _id(team.id), team.name, _id(player.id)
    row.player = player.name if row.player_id else None
    row.completed = details.accurate if kind == "pass" else None
    return row


def _row(
    event: _Event,
    seconds: float,
    kind: str,
    is_restart: bool,
    name: str,
    subtype: str,
    start: _Place | None = None,
    end: _Place | None = None,
) -> EventRow:
    period = _PERIODS.get(event.match_period.strip().upper())
    if period is None:
        raise ValueError(f"expected a `matchPeriod` among {', '.join(_PERIODS)}, got {event.match_period!r}")
    row = EventRow(str(event.match_id), period, seconds, str(event.id), kind, is_restart, name, subtype or None)
    if start:
        row.x_pct, row.y_pct = start.x, start.y
    if end and kind == "pass":
        row.end_x_pct, row.end_y_pct = end.x, end.y
    return row


def _named(value: int | str | None, names: dict[int, str]) -> str:
    text = str(value or "").strip()
    return names.get(int(text), text) if text.isdecimal() else text


def _id(value: Id | None) -> str | None:
    """Wyscout gives id 0 when it knows no player."""
    return None if value in (None, 0, "0", "") else str(value)


def _names(roster: Any) -> dict[str, str]:
    """Ids and names from a roster, however its layout nests them; null entries are passed over."""
    names, pending = {}, [roster]
    while pending:
        item = pending.pop()
        if isinstance(item, dict) and "wyId" in item:
            if isinstance(name := item.get("shortName") or item.get("name"), str):
                # The public set escapes accents twice.
                names[str(item["wyId"]).removesuffix(".0")] = re.sub(
                    r"\\u([0-9a-c][0-9a-f]{3})", lambda m: chr(int(m[1], 16)), name
                )
        elif isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
    return names
