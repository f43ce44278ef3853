"""Between video time and a match's clock, by a video's `periods`."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike


def match_clock(periods: pd.DataFrame, times_s: ArrayLike) -> dict[str, Any]:
    """Return the columns `match_id`, `period`, `period_s` and `in_play` for moments of a video, from its `periods`."""
    times = np.asarray(times_s, float)
    period, period_s = np.full((2, len(times)), np.nan)
    in_play = np.full(len(times), None)
    over_s: float | None = None
    for index, stretch in enumerate(periods.itertuples()):
        inside = (times >= stretch.start_s) & (times <= stretch.end_s)
        period[inside], period_s[inside], in_play[inside] = stretch.period, times[inside] - stretch.offset_s, True
        # Footage is known to be out of play only before kick-off, between two periods' ends, or after the last one's.
        if stretch.reaches_start and (over_s is not None or (index == 0 and stretch.period == 1)):
            in_play[(times < stretch.start_s) & (times > (-1 if over_s is None else over_s))] = False
        over_s = stretch.end_s if stretch.reaches_end else None
    if over_s is not None and periods.period.iloc[-1] > 1:
        in_play[times > over_s] = False
    match_id = periods.match_id.iloc[0] if len(periods) else None
    return {"match_id": match_id, "period": period, "period_s": period_s.round(3), "in_play": in_play}


def video_clock(periods: pd.DataFrame, events: pd.DataFrame) -> pd.Series:
    """Return each event's time in a video, from its `periods`. It is NaN if no stretch shows the event."""
    clock_s = pd.Series(np.nan, events.index)
    for stretch in periods.itertuples():
        times_s = (events.period_s + stretch.offset_s).round(3)
        shown = (events.period == stretch.period) & times_s.between(stretch.start_s, stretch.end_s)
        clock_s = clock_s.fillna(times_s.where(shown))
    return clock_s
