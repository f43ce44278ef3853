"""Our places beside the provider's, for synced passes: a check of calibration, sync and the direction of attack."""

import numpy as np
import pyarrow as pa

from throughball.features.pitch.markings import Pitch
from throughball.tables.table import numbers

LEAST_PASSES = 5


def provider_gap_m(passes: pa.Table, events: pa.Table, pitch: Pitch) -> float | None:
    """The median distance between where we and the provider start a pass. None if too few passes have both."""
    ours = passes.select(["match_id", "event_id", "start_x_m", "start_y_m", "attacks_right"]).drop_null()
    theirs = events.select(["match_id", "event_id", "x_pct", "y_pct"]).drop_null()
    both = ours.join(theirs, ["match_id", "event_id"], join_type="inner")
    if len(both) < LEAST_PASSES:
        return None
    # The provider's pitch has every team attacking to the right, and y growing toward that team's right.
    direction = np.where(both["attacks_right"].to_numpy(), 1, -1)
    x_m = direction * (numbers(both, "x_pct") / 100 - 0.5) * pitch.length_m
    y_m = direction * (0.5 - numbers(both, "y_pct") / 100) * pitch.width_m
    return float(np.median(np.hypot(x_m - numbers(both, "start_x_m"), y_m - numbers(both, "start_y_m"))))
