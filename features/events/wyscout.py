"""Wyscout's events, in the public set's flat list and in API v2 and v3."""

import re
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from throughball.features.events.rows import (
    OWN_GOAL,
    EventFile,
    EventRow,
    Id,
    Named,
    PlacePct,
    clock_seconds,
    name_text,
)
from throughball.plumbing.json_file import read_json
from throughball.plumbing.sheet import plain

LIMIT_MB = 1000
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
_ACCURATE, _NOT_ACCURATE, _OWN_GOAL = 1801, 1802, 102
_V3_RESTARTS = {"corner", "freekick", "goalkick", "throwin", "penalty", "postmatchpenalty"}
_word = lru_cache(maxsize=256)(plain)  # a season repeats a few names half a million times


class _Record(msgspec.Struct, rename="camel", gc=False):
    """Only the fields that we use are built, which keeps a season's file within memory."""


class _Point(_Record):
    x: float | None = None
    y: float | None = None


class _Tag(_Record):
    id: int


class _Type(_Record):
    primary: str
    secondary: list[str] | None = None


class _Pass(_Record):
    accurate: bool | None = None
    end_location: _Point | None = None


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
    positions: list[_Point | None] | None = None
    tags: list[_Tag] | None = None
    # v3
    match_timestamp: str | None = None
    type: _Type | None = None
    team: Named | None = None
    player: Named | None = None
    location: _Point | None = None
    pass_: _Pass | None = msgspec.field(default=None, name="pass")


class _Match(_Record):
    events: list[msgspec.Raw]
    teams: Any = None
    players: Any = None


def read_wyscout(files: Mapping[str, Path], match_id: str = "") -> pa.Table:
    """The `events` rows of every match in `event_data`. Other `files` are the public set's players and teams."""
    file = EventFile(files["event_data"], "wyscout")
    content: list[msgspec.Raw] | _Match = read_json(file.path, list[msgspec.Raw] | _Match, LIMIT_MB)
    match = content if isinstance(content, _Match) else _Match(content)
    names: dict[str, dict[str, str]] = {"players": {}, "teams": {}}
    for roster in (path for role, path in files.items() if role != "event_data"):
        names[roster.stem.lower()] |= _names(read_json(roster, Any, LIMIT_MB))
    teams, players = names["teams"] | _names(match.teams), names["players"] | _names(match.players)

    def named_row(event: _Event) -> EventRow:
        row = _v2_row(event) if event.type is None else _v3_row(event, event.type)
        row.team = row.team or teams.get(row.team_id or "")
        row.player = row.player or players.get(row.player_id or "")
        return row

    return file.table(file.rows(file.each(match.events, _Event), named_row))


def _v2_row(event: _Event) -> EventRow:
    if event.event_sec is None or event.event_name is None:
        raise ValueError("expected `eventSec` and `eventName` (v2), or `matchTimestamp` and `type` (v3)")
    name, subtype = _named(event.event_name, _V2_TYPES), _named(event.sub_event_name, _V2_SUBTYPES)
    word, finer_word, tags = _word(name), _word(subtype), {tag.id for tag in event.tags or ()}
    row = _row(event, event.event_sec, word == "freekick", name, subtype)
    if _OWN_GOAL in tags:
        row.subtype = OWN_GOAL
    elif word == "shot" or (row.is_restart and finer_word in ("freekickshot", "penalty")):
        row.kind = "shot"
    elif word == "pass" or row.is_restart:
        row.kind, row.completed = "pass", True if _ACCURATE in tags else False if _NOT_ACCURATE in tags else None
    start, end = [*(event.positions or []), None, None][:2]
    row.set_places(_place(start, is_corner=finer_word == "corner"), _place(end))
    row.team_id, row.player_id = _id(event.team_id), _id(event.player_id)
    return row


def _v3_row(event: _Event, kinds: _Type) -> EventRow:
    word, secondary = _word(kinds.primary), kinds.secondary or []
    seconds = clock_seconds(event.match_timestamp, "matchTimestamp")
    row = _row(event, seconds, word in _V3_RESTARTS, kinds.primary, ", ".join(secondary))
    details, team, player = event.pass_ or _Pass(), event.team or Named(), event.player or Named()
    if word == "owngoal":
        row.subtype = OWN_GOAL
    elif word in ("shot", "penalty", "postmatchpenalty") or "shot" in secondary:
        row.kind = "shot"
    elif word == "pass" or row.is_restart:  # an interception may have pass details, but Wyscout doesn't count it
        row.kind, row.completed = "pass", details.accurate
    row.set_places(_place(event.location, is_corner=word == "corner"), _place(details.end_location))
    row.team_id, row.team, row.player_id = _id(team.id), name_text(team.name), _id(player.id)
    row.player = name_text(player.name) if row.player_id else None
    return row


def _row(event: _Event, seconds: float, is_restart: bool, name: str, subtype: str) -> EventRow:
    period = _PERIODS.get(event.match_period.strip().upper())
    if period is None:
        raise ValueError(f"expected a `matchPeriod` among {', '.join(_PERIODS)}, got {event.match_period!r}")
    return EventRow(str(event.match_id), period, seconds, str(event.id), "other", is_restart, name, subtype or None)


def _place(point: _Point | None, *, is_corner: bool = False) -> PlacePct | None:
    """Wyscout writes (0, 0) or (100, 100) where it has no place, as for a goal kick. Only a corner is really there."""
    if point is None or point.x == point.y == 0 or (point.x == point.y == 100 and not is_corner):
        return None
    return point.x, point.y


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
                name = re.sub(r"\\u([0-9a-c][0-9a-f]{3})", lambda code: chr(int(code[1], 16)), name)
                names[str(item["wyId"]).removesuffix(".0")] = name_text(name) or name
        elif isinstance(item, dict | list):
            pending += item.values() if isinstance(item, dict) else item
    return names
