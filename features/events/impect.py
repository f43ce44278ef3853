"""Impect's events, with names from its lists of squads and players."""

from collections.abc import Mapping
from pathlib import Path

import msgspec
import pyarrow as pa

from throughball.features.events.rows import (
    LIMIT_MB,
    OWN_GOAL,
    RESTARTS,
    EventFile,
    EventRow,
    Id,
    Named,
    PlacePct,
    id_text,
    name_text,
)
from throughball.plumbing.json_file import read_json
from throughball.plumbing.sheet import plain

_LENGTH_M, _WIDTH_M = 105, 68
_PERIOD_STEP_S = 10_000
"""The clock starts each period at the next multiple of this."""
_COMPLETED = {"success": True, "fail": False}  # a third result, NEUTRAL, is neither


class _Record(msgspec.Struct, rename="camel"):
    """With Impect's names."""


class _Time(_Record):
    game_time_in_sec: float


class _Point(_Record):
    x: float | None = None
    y: float | None = None


class _Position(_Record):
    adj_coordinates: _Point | None = None
    """Metres from the centre spot, with the team attacking to the right and y to its left."""


class _Event(_Record):
    id: Id
    period_id: int
    game_time: _Time
    action_type: str
    action: object = None
    result: str | None = None
    squad_id: Id | None = None
    player: Named | None = None
    start: _Position | None = None
    end: _Position | None = None
    shot: object = None


class _Entry(_Record):
    id: Id
    name: str | None = None
    commonname: str | None = None


def read_impect(files: Mapping[str, Path], match_id: str) -> pa.Table:
    """The `events` rows of the match in `event_data`. `squads_data` and `players_data` may be given several times."""
    file = EventFile(files["event_data"], "impect")
    teams, players = _names(files, "squads_data"), _names(files, "players_data")
    events = file.each(read_json(file.path, list[msgspec.Raw], LIMIT_MB), _Event)
    return file.table(file.rows(events, lambda event: _row(event, teams, players, match_id)))


def _names(files: Mapping[str, Path], role: str) -> dict[str | None, str | None]:
    lists: list[list[_Entry]] = [read_json(files[own], list[_Entry], LIMIT_MB) for own in files if own.startswith(role)]
    return {str(entry.id): name_text(entry.commonname or entry.name) for entries in lists for entry in entries}


def _row(
    event: _Event, teams: dict[str | None, str | None], players: dict[str | None, str | None], match_id: str
) -> EventRow:
    seconds = event.game_time.game_time_in_sec - _PERIOD_STEP_S * (event.period_id - 1)
    action = event.action if isinstance(event.action, str) else None
    row = EventRow(match_id, event.period_id, seconds, str(event.id), "other", False, event.action_type, action)
    name = plain(event.action_type)
    restart = RESTARTS.get(name) or RESTARTS.get(plain(action or ""))
    if name == "owngoal":
        row.subtype = OWN_GOAL
    elif name in ("shot", "penaltykick") or (name in RESTARTS and event.shot):
        row.kind = "shot"
    elif name == "pass" or name in RESTARTS:
        row.kind, row.completed = "pass", _COMPLETED.get(plain(event.result or ""))
    row.set_restart(None if row.kind == "other" else restart)
    row.team_id, row.player_id = id_text(event.squad_id), id_text(event.player.id if event.player else None)
    row.team, row.player = teams.get(row.team_id), players.get(row.player_id)
    row.set_places(_place(event.start), _place(event.end))
    return row


def _place(position: _Position | None) -> PlacePct | None:
    point = position.adj_coordinates if position else None
    if point is None or point.x is None or point.y is None:
        return None
    return 50 + 100 * point.x / _LENGTH_M, 50 - 100 * point.y / _WIDTH_M
