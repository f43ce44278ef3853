"""Opta's events, in the F24 feed and in Stats Perform's MA3, which has the same codes under other names."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import msgspec
import pyarrow as pa

from throughball.features.events.rows import (
    LIMIT_MB,
    NOMINAL_START_S,
    OWN_GOAL,
    EventFile,
    EventKind,
    EventRow,
    Id,
    Named,
    PlacePct,
    Restart,
    id_text,
    name_text,
)
from throughball.plumbing.json_file import read_json, read_start
from throughball.plumbing.xml_file import read_xml

_PASS, _PERIOD_START, _DELETED = 1, 32, 43
_TYPES: dict[int, tuple[EventKind, str]] = {
    1: ("pass", "pass"), 2: ("pass", "offside pass"),
    13: ("shot", "miss"), 14: ("shot", "post"), 15: ("shot", "attempt saved"), 16: ("shot", "goal"),
}  # fmt: skip
_RESTART_QUALIFIERS: dict[EventKind, dict[int, Restart]] = {
    "pass": {279: "kick_off", 107: "throw_in", 124: "goal_kick", 6: "corner_kick", 5: "free_kick"},
    "shot": {9: "penalty", 26: "free_kick"},
    "other": {},
}
_OWN_GOAL_QUALIFIER, _END_X_QUALIFIER, _END_Y_QUALIFIER = 28, 140, 141
_FIRST_BREAK = 10
"""Periods from this number on are the breaks, and the time before and after the match."""
_CLOCKS_AGREE_S = 5.0
_MA3_NAMES = {
    "type_id": "typeId", "period_id": "periodId", "min": "timeMin", "sec": "timeSec",
    "team_id": "contestantId", "player_id": "playerId", "qualifier_id": "qualifierId",
}  # fmt: skip


class _Record(msgspec.Struct, rename="camel"):
    """With MA3's names."""


class _Qualifier(_Record):
    qualifier_id: int
    value: str | float | None = None


class _Event(_Record):
    id: Id
    type_id: int
    period_id: int
    time_min: int
    time_sec: int
    time_stamp: str | None = None
    contestant_id: Id | None = None
    player_id: Id | None = None
    player_name: str | None = None
    outcome: int | None = None
    x: float | None = None
    y: float | None = None
    qualifier: list[_Qualifier] = []


class _MatchInfo(_Record):
    id: Id | None = None
    contestant: list[Named] = []


class _LiveData(_Record):
    event: list[msgspec.Raw] = []


class _Feed(_Record):
    match_info: _MatchInfo
    live_data: _LiveData


@dataclass
class _Match:
    """What one feed says of a match. Teams and players are names by id."""

    events: list[Any] = field(default_factory=list)
    teams: dict[str, str | None] = field(default_factory=dict)
    players: dict[str, str | None] = field(default_factory=dict)


def read_opta(files: Mapping[str, Path], match_id: str) -> pa.Table:
    """The `events` rows of the match in `f24_data`, with names from `f7_data` if it is given."""
    root = read_xml(files["f24_data"], LIMIT_MB)
    match = _Match(events=[_f24_event(event) for event in root.iterfind(".//{*}Event")])
    for game in root.iterfind(".//{*}Game"):
        match.teams = {game.get(f"{side}_team_id", ""): game.get(f"{side}_team_name") for side in ("home", "away")}
    if "f7_data" in files:
        line_ups = read_xml(files["f7_data"], LIMIT_MB)
        for team in line_ups.iterfind(".//{*}Team"):
            match.teams[team.get("uID", "").removeprefix("t")] = team.findtext("{*}Name")
        for player in line_ups.iterfind(".//{*}Player"):
            name = f"{player.findtext('.//{*}First', '')} {player.findtext('.//{*}Last', '')}"
            match.players[player.get("uID", "").removeprefix("p")] = name
    return _table(EventFile(files["f24_data"], "opta"), match, match_id)


def read_statsperform(files: Mapping[str, Path], match_id: str) -> pa.Table:
    """The `events` rows of the match in `ma3_data`, in XML or JSON. It names its players, so MA1 isn't needed."""
    file = EventFile(files["ma3_data"], "statsperform")
    if read_start(file.path).lstrip().startswith("<"):
        root = read_xml(file.path, LIMIT_MB)
        own_id = next((info.get("id") for info in root.iterfind(".//{*}matchInfo")), None)
        match = _Match(
            [event.attrib | {"qualifier": [own.attrib for own in event]} for event in root.iterfind(".//{*}event")],
            {team.get("id", ""): team.get("name") for team in root.iterfind(".//{*}contestant")},
        )
    else:
        feed: _Feed = read_json(file.path, _Feed, LIMIT_MB)
        own_id = id_text(feed.match_info.id)
        match = _Match(feed.live_data.event, {str(team.id): team.name for team in feed.match_info.contestant})
    return _table(file, match, match_id or own_id or file.path.stem)


def _f24_event(element: Element) -> dict[str, Any]:
    """An F24 event as MA3 would have it."""

    def renamed(own: Element) -> dict[str, Any]:
        return {_MA3_NAMES.get(name, name): value for name, value in own.items() if value}

    # F24 drops the leading zeros of its milliseconds: 14.39 is 14.039.
    stamp = re.sub(r"(?<=\.)\d{1,2}$", lambda digits: digits[0].zfill(3), element.get("timestamp", ""))
    return renamed(element) | {"timeStamp": stamp, "qualifier": [renamed(qualifier) for qualifier in element]}


def _table(file: EventFile, match: _Match, match_id: str) -> pa.Table:
    events = [e for e in file.each(match.events, _Event) if e.type_id != _DELETED and e.period_id < _FIRST_BREAK]
    starts = {event.period_id: event.time_stamp for event in events if event.type_id == _PERIOD_START}
    return file.table(file.rows(events, lambda event: _row(event, starts.get(event.period_id), match, match_id)))


def _row(event: _Event, period_start: str | None, match: _Match, match_id: str) -> EventRow:
    qualifiers = {qualifier.qualifier_id: qualifier.value for qualifier in event.qualifier}
    kind, name = _TYPES.get(event.type_id, ("other", str(event.type_id)))
    row = EventRow(match_id, event.period_id, _period_s(event, period_start), str(event.id), kind, False, name)
    if kind == "shot" and _OWN_GOAL_QUALIFIER in qualifiers:
        row.kind, row.subtype = "other", OWN_GOAL
    restarts = _RESTART_QUALIFIERS[row.kind]
    row.set_restart(next((restarts[code] for code in restarts if code in qualifiers), None))
    if kind == "pass" and event.outcome is not None:
        row.completed = event.type_id == _PASS and event.outcome == 1
    row.team_id, row.player_id = id_text(event.contestant_id), id_text(event.player_id)
    row.team = name_text(match.teams.get(row.team_id or ""))
    row.player = name_text(match.players.get(row.player_id or "")) or name_text(event.player_name)
    row.set_places(_place(event.x, event.y), _place(qualifiers.get(_END_X_QUALIFIER), qualifiers.get(_END_Y_QUALIFIER)))
    return row


def _period_s(event: _Event, period_start: str | None) -> float:
    """The time stamp has milliseconds. But an event that was added later bears the time of the edit."""
    clock_s = 60 * event.time_min + event.time_sec - NOMINAL_START_S.get(event.period_id, 0)
    with suppress(ValueError, TypeError):
        elapsed = datetime.fromisoformat(event.time_stamp or "") - datetime.fromisoformat(period_start or "")
        if abs(elapsed.total_seconds() - clock_s) <= _CLOCKS_AGREE_S or clock_s < 0:
            return elapsed.total_seconds()
    return clock_s


def _place(x: str | float | None, y: str | float | None) -> PlacePct | None:
    """Opta's y runs from the right touchline, and (0, 0) is for events that have no place."""
    if x is None or y is None or float(x) == float(y) == 0:
        return None
    return float(x), 100 - float(y)
