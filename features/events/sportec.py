"""Sportec's events, as the German leagues publish them. They are not in time order, and don't name their period."""

import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

import msgspec
import pyarrow as pa

from throughball.errors import InputError
from throughball.features.events.direction import turn_to_attack
from throughball.features.events.rows import (
    LIMIT_MB,
    OWN_GOAL,
    RESTARTS,
    EventFile,
    EventKind,
    EventRow,
    PlacePct,
    name_text,
)
from throughball.plumbing.xml_file import read_xml

_PERIODS = {"firstHalf": 1, "secondHalf": 2, "firstHalfExtra": 3, "secondHalfExtra": 4}
_COMPLETED = {"successfullyCompleted": True, "successful": True, "unsuccessful": False}
_ACTORS = (("Team", "Player"), ("WinnerTeam", "Winner"), ("TeamFouler", "Fouler"), ("Team", "PlayerOut"))
"""The attributes in which different events name who acts."""
_STANDARD_PITCH_M = 105.0, 68.0
_WHISTLE_SLACK_S = 5.0


class _Event(msgspec.Struct):
    id: str = msgspec.field(name="EventId")
    time: datetime = msgspec.field(name="EventTime")
    tags: list[str]
    """Of the elements within it, outermost first, such as ThrowIn, Play and Pass."""
    details: dict[str, str]
    """Their attributes. Where two have the same one, the outer one's."""
    x: float | None = msgspec.field(default=None, name="X-Position")
    y: float | None = msgspec.field(default=None, name="Y-Position")
    source_x: float | None = msgspec.field(default=None, name="X-Source-Position")
    source_y: float | None = msgspec.field(default=None, name="Y-Source-Position")

    @property
    def time_s(self) -> float:
        return (self.time if self.time.tzinfo else self.time.replace(tzinfo=UTC)).timestamp()

    @property
    def is_kick_off(self) -> bool:
        return self.tags[0].lower().startswith("kickoff")


@dataclass
class _Match:
    id: str
    names: dict[str, str] = field(default_factory=dict)
    """Of teams and players, by id."""
    pitch_m: tuple[float, float] = _STANDARD_PITCH_M
    centre_m: tuple[float, float] = 0, 0
    starts_s: dict[int, float] = field(default_factory=dict)
    ends_s: dict[int, float] = field(default_factory=dict)
    attacking_right: dict[int, str] = field(default_factory=dict)


def read_sportec(files: Mapping[str, Path], match_id: str) -> pa.Table:
    """The `events` rows of the match in `event_data`, with names and the pitch's size from `meta_data`, if given."""
    file, match = EventFile(files["event_data"], "sportec"), _Match(match_id)
    if "meta_data" in files:
        _read_match_information(files["meta_data"], match)
    elements = read_xml(file.path, LIMIT_MB).iterfind("{*}Event")
    events = sorted(file.each(map(_flattened, elements), _Event), key=lambda event: event.time_s)
    events = [event for event in events if event.tags and event.tags[0] != "Delete"]
    _find_periods(file, events, match)
    _fit_pitch(match, [event.x for event in events if event.is_kick_off and event.x is not None])
    rows = list(file.rows(events, lambda event: _row(event, match)))
    _end_passes(rows, {event.id: _place(event.source_x, event.source_y, match) for event in events})
    turn_to_attack(file, rows, match.attacking_right)
    return file.table(rows)


def _read_match_information(path: Path, match: _Match) -> None:
    root = read_xml(path, LIMIT_MB)
    match.names = {team.get("TeamId", ""): team.get("TeamName", "") for team in root.iterfind(".//{*}Team")}
    match.names |= {player.get("PersonId", ""): player.get("Shortname", "") for player in root.iterfind(".//{*}Player")}
    for environment in root.iterfind(".//{*}Environment"):
        try:
            length_m, width_m = (float(environment.get(name) or 0) for name in ("PitchX", "PitchY"))
        except ValueError as error:
            raise InputError(f"{path}: expected metres in PitchX and PitchY: {error}") from error
        match.pitch_m = (length_m, width_m) if length_m > 0 and width_m > 0 else _STANDARD_PITCH_M


def _flattened(element: Element) -> dict[str, Any]:
    inner = list(element.iter())[1:]
    details = {name: value for part in reversed(inner) for name, value in part.items()}
    own = {name: value for name, value in element.items() if value}
    return own | {"tags": [part.tag.rpartition("}")[2] for part in inner], "details": details}


def _find_periods(file: EventFile, events: list[_Event], match: _Match) -> None:
    """Note each period's start, end and direction of play. `events` are in time order."""
    for event in events:
        if period := _PERIODS.get(event.details.get("GameSection", "")):
            if event.is_kick_off:
                match.starts_s.setdefault(period, event.time_s)
                match.attacking_right |= {period: team} if (team := event.details.get("TeamLeft")) else {}
            elif event.tags[0] == "FinalWhistle":
                match.ends_s[period] = event.time_s
    for period in sorted(match.ends_s.keys() - match.starts_s.keys()):
        after_s = match.ends_s.get(period - 1, -math.inf if period == 1 else math.inf) + _WHISTLE_SLACK_S
        passes_s = (event.time_s for event in events if "Play" in event.tags)
        if start_s := next((time_s for time_s in passes_s if after_s < time_s < match.ends_s[period]), None):
            match.starts_s[period] = start_s
            file.remarks.append(f"period {period} has no KickOff, so its clock starts at its first pass")


def _fit_pitch(match: _Match, kick_offs_x_m: list[float]) -> None:
    """Places count from a corner of the true pitch or of a standard one, or from the centre. Kick-offs tell which."""
    layouts = [(size, (size[0] / 2, size[1] / 2)) for size in (match.pitch_m, _STANDARD_PITCH_M)]
    layouts.append((match.pitch_m, (0, 0)))
    centre_x_m = statistics.median(kick_offs_x_m or [match.pitch_m[0] / 2])
    match.pitch_m, match.centre_m = min(layouts, key=lambda layout: abs(layout[1][0] - centre_x_m))


def _row(event: _Event, match: _Match) -> EventRow | None:
    kind: EventKind = "shot" if "ShotAtGoal" in event.tags else "pass" if "Play" in event.tags else "other"
    period = max((n for n, start_s in match.starts_s.items() if start_s - _WHISTLE_SLACK_S <= event.time_s), default=0)
    if not period or event.time_s > match.ends_s.get(period, event.time_s) + _WHISTLE_SLACK_S:
        if kind == "other" or (kind == "shot" and period == 4):  # as a substitution at half-time, or a shoot-out
            return None
        raise ValueError("it lies between no KickOff and FinalWhistle of a GameSection")
    row = EventRow(match.id, period, event.time_s - match.starts_s[period], event.id, kind, False, event.tags[-1])
    if "OwnGoal" in event.tags:
        row.kind, row.subtype = "other", OWN_GOAL
    elif kind != "other":
        row.set_restart(RESTARTS.get(event.tags[0].lower()))
    if row.kind == "pass":
        row.completed = _COMPLETED.get(event.details.get("Evaluation", ""))
    team, player = next((pair for pair in _ACTORS if pair[1] in event.details), _ACTORS[0])
    row.team_id, row.player_id = event.details.get(team) or None, event.details.get(player) or None
    row.team, row.player = (name_text(match.names.get(own or "")) for own in (row.team_id, row.player_id))
    row.set_places(_place(event.x, event.y, match))
    return row


def _end_passes(rows: list[EventRow], sources: dict[str, PlacePct | None]) -> None:
    """A completed pass ends where the next event's player got the ball, which `sources` has by event id."""
    for row, following in pairwise(rows):
        if row.completed and row.period == following.period and not following.is_restart:
            end = sources[following.event_id] or (following.x_pct, following.y_pct)
            row.set_places((row.x_pct, row.y_pct), end)


def _place(x_m: float | None, y_m: float | None, match: _Match) -> PlacePct | None:
    if x_m is None or y_m is None:
        return None
    (length_m, width_m), (centre_x_m, centre_y_m) = match.pitch_m, match.centre_m
    return 50 + 100 * (x_m - centre_x_m) / length_m, 50 - 100 * (y_m - centre_y_m) / width_m
