"""Metrica Sports' events, in its JSON layout and in the sheets of its sample games."""

import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa

from throughball.errors import InputError
from throughball.features.events.direction import turn_to_attack
from throughball.features.events.rows import (
    LIMIT_MB,
    OWN_GOAL,
    RESTARTS,
    EventFile,
    EventRow,
    Named,
    PlacePct,
    id_text,
    name_text,
)
from throughball.plumbing.json_file import read_json
from throughball.plumbing.sheet import Layout, plain, read_rows
from throughball.plumbing.sheet_file import is_sheet
from throughball.plumbing.xml_file import read_xml

_LOSSES = ("balllost", "ballout")
_SIGNS_OF_A_PASS = {"interception", "cross", "deepball", "throughball", "offside"}
"""A PASS is always completed. A failed one is a loss of the ball, which is also what a tackle or a clearance is."""
_COLUMNS = ("starttimes", "type", "subtype", "period", "team", "from", "startx", "starty", "endx", "endy")
_SHEET = Layout({name: name for name in _COLUMNS}, _COLUMNS, free_text=("team", "from"))


class _Moment(msgspec.Struct):
    time: float | None = None
    """Seconds on the recording's clock, which runs on through both halves."""
    x: float | None = None
    y: float | None = None


class _Event(msgspec.Struct):
    id: int = msgspec.field(name="index")
    period: int
    type: Named
    start: _Moment
    end: _Moment | None = None
    subtypes: list[Named] | Named | None = None
    team: Named | None = None
    player: Named | None = msgspec.field(default=None, name="from")

    @property
    def subtype_names(self) -> list[str]:
        subtypes = self.subtypes if isinstance(self.subtypes, list) else [self.subtypes]
        return [subtype.name for subtype in subtypes if subtype and subtype.name]


class _Match(msgspec.Struct):
    data: list[msgspec.Raw]


def read_metrica(files: Mapping[str, Path], match_id: str) -> pa.Table:
    """The `events` rows of the match in `event_data`. `meta_data`, if given, tells which way the teams play."""
    file = EventFile(files["event_data"], "metrica")
    listed = _sheet_events(file) if is_sheet(file.path) else read_json(file.path, _Match, LIMIT_MB).data
    rows = list(file.rows(file.each(listed, _Event), lambda event: _row(event, match_id)))
    _move_set_pieces_to_their_kicks(rows)
    for period in {row.period for row in rows}:
        own = [row for row in rows if row.period == period]
        start_s = statistics.median_low(row.period_s for row in own[:3])  # the kick-off is announced, then taken
        for row in own:
            row.period_s -= start_s
    turn_to_attack(file, rows, _attacking_right(files["meta_data"]) if "meta_data" in files else {})
    return file.table(rows)


def _sheet_events(file: EventFile) -> Iterator[dict[str, Any]]:
    """A sheet's rows in the JSON layout, numbered from 1."""
    if not (found := read_rows(file.path, _SHEET)):
        raise InputError(f"{file.path}: found no header with Metrica's columns, such as `Start Time [s]`")
    typed = Counter(row.cells[column] for row in found[1] for column in ("team", "from"))
    usual_spelling = {plain(name): name for name, _ in reversed(typed.most_common())}
    for index, row in enumerate(found[1], 1):
        team, player = (usual_spelling[plain(row.cells[column])] for column in ("team", "from"))
        try:
            yield {
                "index": index,
                "period": row.whole_number("period"),
                "type": {"name": row.cells["type"]},
                "subtypes": [{"name": name} for name in row.cells["subtype"].split("-")],
                "start": {"time": row.seconds("starttimes"), "x": row.number("startx"), "y": row.number("starty")},
                "end": {"x": row.number("endx"), "y": row.number("endy")},
                "team": {"id": plain(team), "name": team},
                "from": {"id": plain(player), "name": player},
            }
        except InputError as error:
            file.leave_out(f"event {index}", str(error).removeprefix(f"{file.path}, "))


def _row(event: _Event, match_id: str) -> EventRow:
    if event.start.time is None or not event.type.name:
        raise ValueError("expected a start time and a type")
    name, subtypes = plain(event.type.name), {plain(subtype) for subtype in event.subtype_names}
    row = EventRow(match_id, event.period, event.start.time, str(event.id), "other", False, event.type.name)
    row.subtype = name_text(", ".join(event.subtype_names))
    restart = next((RESTARTS[word] for word in RESTARTS if word in subtypes), None)
    if name == "shot":
        row.kind = "shot"
    elif name == "pass":
        row.kind, row.completed = "pass", "offside" not in subtypes
    elif name in _LOSSES and "goal" in subtypes:
        row.subtype = OWN_GOAL
    elif name in _LOSSES and (restart or (subtypes & _SIGNS_OF_A_PASS and "clearance" not in subtypes)):
        row.kind, row.completed = "pass", False
    row.set_restart(restart)
    team, player = event.team or Named(), event.player or Named()
    row.team_id, row.team = id_text(team.id), name_text(team.name)
    row.player_id, row.player = id_text(player.id), name_text(player.name)
    # Every row keeps its end for now, as a loss may yet turn out to be a restart.
    row.set_places(_place(event.start))
    row.end_x_pct, row.end_y_pct = _place(event.end) or (None, None)
    return row


def _move_set_pieces_to_their_kicks(rows: list[EventRow]) -> None:
    """A SET PIECE only announces a restart. The next event is the kick or the throw."""
    announced: str | None = None
    for row in rows:
        name = plain(row.type)
        if announced and (row.kind != "other" or name in _LOSSES):
            row.is_restart, row.subtype = True, announced
            if row.kind == "other":
                row.kind, row.completed = "pass", False
        announced = row.subtype if name == "setpiece" and row.is_restart else None
        row.is_restart &= row.kind != "other"
        row.set_places((row.x_pct, row.y_pct), (row.end_x_pct, row.end_y_pct))


def _attacking_right(path: Path) -> dict[int, str]:
    for team in read_xml(path, LIMIT_MB).iterfind(".//{*}Team"):
        if any(value.text == "left_to_right" for value in team.iterfind(".//{*}Value")):
            return {1: team.get("id", "")}
    return {}


def _place(moment: _Moment | None) -> PlacePct | None:
    return None if moment is None or moment.x is None or moment.y is None else (100 * moment.x, 100 * moment.y)
