"""From the tables' clock, which is 0 at the first picture, to the timeline that a video player shows."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from throughball.features.passes import counted
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.table import SECONDS, Table, numbers

Row = dict[str, Any]
VideoTables = Mapping[Table, pa.Table]


def played_length_s(tables: VideoTables) -> float:
    """Return the time that a player shows at the end of the video's picture."""
    return float(tables[FRAMES]["until_s"][-1].as_py()) + _offset_s(tables)


def with_player_times(tables: VideoTables, table: Table) -> pa.Table:
    """Return the video's counted passes or shots, with the further columns `player_start_s` and `player_end_s`."""
    rows = counted(tables[table])
    for column in ("start_s", "end_s"):
        times_s = (numbers(rows, column) + _offset_s(tables)).round(3)
        rows = rows.append_column(f"player_{column}", pa.array(times_s, SECONDS, from_pandas=True))
    return rows


def as_played(tables: VideoTables) -> tuple[list[Row], list[Row]]:
    """Return the video's counted passes and its counted shots, with a player's times as `start_s` and `end_s`."""
    passes, shots = (
        [row | {"start_s": row["player_start_s"], "end_s": row["player_end_s"]} for row in rows.to_pylist()]
        for rows in (with_player_times(tables, PASSES), with_player_times(tables, SHOTS))
    )
    return passes, shots


def _offset_s(tables: VideoTables) -> float:
    return float(tables[FRAMES]["player_offset_s"][0].as_py() or 0)
