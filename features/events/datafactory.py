"""DataFactory's events, which come in groups by type and are timed to the second."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import pyarrow as pa

from throughball.features.events.direction import turn_to_attack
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
from throughball.plumbing.json_file import read_json

_KINDS: dict[str, EventKind] = {
    "correctPasses": "pass", "incorrectPasses": "pass", "throwIn": "pass", "cornerKicks": "pass", "goalkick": "pass",
    "shots": "shot", "penaltyShootout": "shot",
}  # fmt: skip
_COMPLETED = {"correctPasses": True, "incorrectPasses": False}
_NOT_EVENTS = ("status", "goals")  # each goal is among the shots too
_OFF_THE_BALL = ("yellowCards", "redCards", "substitutions")
_OWN_GOAL_TYPE = 10
_GOAL_TYPES = (9, _OWN_GOAL_TYPE, 11, 12, 13)
_RESTART_TYPES: dict[int, Restart] = {
    46: "throw_in", 28: "corner_kick", 48: "goal_kick", 12: "free_kick",
    **dict.fromkeys((13, 43, 44, 45, 55, 56, 57, 183), "penalty"),
}  # fmt: skip


class _Record(msgspec.Struct, rename="camel"):
    """With DataFactory's names."""


class _Time(_Record):
    half: int
    m: int
    s: int | None = None


class _Point(_Record):
    x: float
    y: float


class _Event(_Record):
    id: str
    group: str
    type: int
    t: _Time
    team: Id | None = None
    plyr_id: Id | None = None
    coord: dict[str, _Point] | None = None


class _Name(_Record):
    short_name: str | None = None
    nick: str | None = None


class _Player(_Record):
    team_id: Id | None = None
    name: _Name | None = None


class _Info(_Record):
    home_team_id: Id
    match_id: Id | None = None


class _Match(_Record):
    match: _Info
    incidences: dict[str, dict[str, object] | tuple[()]]
    teams: dict[str, Named] = {}
    players: dict[str, _Player] = {}


def read_datafactory(files: Mapping[str, Path], match_id: str) -> pa.Table:
    """The `events` rows of the match in `event_data`."""
    file = EventFile(files["event_data"], "datafactory")
    match: _Match = read_json(file.path, _Match, LIMIT_MB)
    match_id = match_id or id_text(match.match.match_id) or file.path.stem
    listed = (
        event | {"id": event_id, "group": group} if isinstance(event, dict) else event
        for group, members in match.incidences.items()
        for event_id, event in dict(members).items()
        if group not in _NOT_EVENTS
    )
    events = sorted(file.each(listed, _Event), key=lambda e: (e.t.half, e.t.m, e.t.s or 0, len(e.id), e.id))
    rows = list(file.rows(events, lambda event: _row(event, match, match_id)))
    _mark_implied_restarts(rows, {event.id for event in events if event.type in _GOAL_TYPES})
    turn_to_attack(file, rows, {1: str(match.match.home_team_id)})
    return file.table(rows)


def _row(event: _Event, match: _Match, match_id: str) -> EventRow | None:
    kind = _KINDS.get(event.group, "other")
    if kind == "other" and event.t.half not in NOMINAL_START_S:  # before the match, or in a break
        return None
    if kind == "pass" and event.t.s is None:
        raise ValueError("its time has no seconds")
    seconds = 60 * event.t.m + (event.t.s or 0) - NOMINAL_START_S.get(event.t.half, 0)
    row = EventRow(match_id, event.t.half, seconds, event.id, kind, False, event.group)
    if event.type == _OWN_GOAL_TYPE:
        row.kind, row.subtype = "other", OWN_GOAL
    row.set_restart(_RESTART_TYPES.get(event.type))
    row.completed, row.player_id = _COMPLETED.get(event.group), id_text(event.plyr_id)
    player = match.players.get(row.player_id or "", _Player())
    row.player = name_text(player.name.short_name or player.name.nick) if player.name else None
    row.team_id = id_text(event.team or player.team_id)
    row.team = name_text(match.teams.get(row.team_id or "", Named()).name)
    points = event.coord or {}
    row.set_places(_place(points.get("1")), _place(points.get("2")))
    return row


def _mark_implied_restarts(rows: list[EventRow], goal_ids: set[str]) -> None:
    """Kick-offs and free kicks are filed as ordinary passes and shots. What comes before them tells them apart."""
    previous: EventRow | None = None
    for row in (row for row in rows if row.type not in _OFF_THE_BALL):
        if row.kind != "other" and not row.is_restart:
            if previous is None or previous.period != row.period or previous.event_id in goal_ids:
                row.set_restart("kick_off" if row.kind == "pass" else None)
            elif previous.type in ("fouls", "offsides") and previous.team_id != row.team_id:
                row.set_restart("free_kick")
            elif previous.type == "goalkick" and previous.player_id == row.player_id:  # one kick, filed twice
                previous.kind, previous.is_restart = "other", False
                row.set_restart("goal_kick")
        previous = row


def _place(point: _Point | None) -> PlacePct | None:
    """Both coordinates run from -1 to 1."""
    return (50 + 50 * point.x, 50 + 50 * point.y) if point else None
