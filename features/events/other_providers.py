"""Every provider but Wyscout, through kloppy."""

import importlib
import io
from pathlib import Path
from typing import Any

import pyarrow as pa

from throughball.errors import InputError
from throughball.features.events.rows import EventRow, events_table
from throughball.plumbing.files import read_bytes

LIMIT_MB = 200


def read_with_kloppy(provider: str, files: dict[str, Path], match_id: str) -> pa.Table:
    """`files` are the arguments of the provider's loader, its event file first."""
    module = importlib.import_module(f"kloppy.{provider}")
    load = getattr(module, "load_event", None) or module.load
    # Given contents, not names, kloppy has no URL to fetch and no archive to open.
    contents = {name: io.BytesIO(read_bytes(path, LIMIT_MB)) for name, path in files.items()}
    try:
        dataset = load(**contents).transform(to_orientation="ACTION_EXECUTING_TEAM")
        rows = [_row(event, match_id) for event in dataset.events]
    except Exception as error:  # its readers let KeyError and the like through
        names = " with ".join(map(str, files.values()))
        raise InputError(f"{names}: not readable as {provider}: {type(error).__name__}: {error}") from error
    # kloppy splits some events in two under one id, such as a duel that is also a pass. The pass or shot stands.
    by_id = {row.event_id: row for row in sorted(rows, key=lambda row: row.kind != "other")}
    return events_table(next(iter(files.values())), provider, by_id.values())


def _row(event: Any, match_id: str) -> EventRow:
    from kloppy.domain import SetPieceQualifier

    kind = {"PASS": "pass", "SHOT": "shot"}.get(event.event_type.name, "other")
    set_piece = event.get_qualifier_value(SetPieceQualifier)
    seconds, subtype = event.timestamp.total_seconds(), set_piece and set_piece.name.lower()
    row = EventRow(
        match_id, event.period.id, seconds, str(event.event_id), kind, bool(set_piece), event.event_name, subtype
    )
    if event.team:
        row.team_id, row.team = str(event.team.team_id), event.team.name
    if event.player:
        row.player_id, row.player = str(event.player.player_id), event.player.full_name
    if event.coordinates:
        row.x_pct, row.y_pct = 100 * event.coordinates.x, 100 * event.coordinates.y
    if kind == "pass":
        row.completed = event.result and event.result.is_success
        if event.receiver_coordinates:
            row.end_x_pct, row.end_y_pct = 100 * event.receiver_coordinates.x, 100 * event.receiver_coordinates.y
    return row
