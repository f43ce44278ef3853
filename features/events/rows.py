"""From any provider's events to the `events` table, with the checks that they all get."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path

import msgspec
import numpy as np
import pyarrow as pa

from throughball.errors import InputError
from throughball.tables.event_schemas import EVENTS

_NOMINAL_START_S = {2: 45 * 60, 3: 90 * 60, 4: 105 * 60, 5: 120 * 60}
MAX_PERIOD_S = 3 * 3600
_BATCH = 50_000


class EventRow(msgspec.Struct, gc=False):
    match_id: str
    period: int
    period_s: float
    event_id: str
    kind: str
    is_restart: bool
    type: str
    subtype: str | None = None
    completed: bool | None = None
    team_id: str | None = None
    team: str | None = None
    player_id: str | None = None
    player: str | None = None
    x_pct: float | None = None
    y_pct: float | None = None
    end_x_pct: float | None = None
    end_y_pct: float | None = None


def events_table(path: Path, provider: str, rows: Iterable[EventRow]) -> pa.Table:
    """Sorted by match and time, with every period's clock starting at 0."""
    batches, remaining = [], iter(rows)
    while batch := list(islice(remaining, _BATCH)):
        columns = zip(*map(msgspec.structs.astuple, batch), strict=True)
        batches.append(EVENTS.build(**dict(zip(EventRow.__struct_fields__, columns, strict=True)), provider=provider))
    if not batches:
        raise InputError(f"{path}: holds no events")
    events = pa.concat_tables(batches)
    clock = events.select(["match_id", "period", "period_s", "event_id"]).to_pandas()
    nominal = clock.period.map(_NOMINAL_START_S).fillna(0)
    runs_on = clock.groupby(["match_id", "period"]).period_s.transform("min") >= nominal - 60
    seconds = (clock.period_s - nominal * runs_on).round(6)
    for wrong, problem in (
        (clock.duplicated(["match_id", "event_id"]), "an earlier event has the same id"),
        (
            ~seconds.between(-60, MAX_PERIOD_S),
            f"its time is not within {MAX_PERIOD_S // 3600} hours of the period's start",
        ),
    ):
        if wrong.any():
            first = int(np.argmax(wrong))
            raise InputError(f"{path}, event {first + 1} (id {clock.event_id[first]}): {problem}")
    events = events.set_column(events.schema.get_field_index("period_s"), "period_s", pa.array(seconds))
    return events.sort_by([(name, "ascending") for name in ("match_id", "period", "period_s")])
