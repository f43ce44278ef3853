"""Passes as rows."""

import numpy as np
import pyarrow as pa

from features.geometry.frame_tables import places
from features.geometry.scene import Floats
from features.tables.schemas import BASE_PASSES, PASSES
from features.tables.table import numbers
from features.video.picture import FPS


def pass_ids(key: str, start_s: Floats) -> list[str]:
    return [f"{key}@{round(seconds * 1000)}" for seconds in start_s.tolist()]


def ball_places(ball_track: pa.Table, start_s: Floats, end_s: Floats) -> dict[str, Floats]:
    """The `_px` columns of a pass: the ball at both its ends, or NaN where it is lost."""
    ball, shots, columns = places(ball_track), numbers(ball_track, "camera_shot"), dict[str, Floats]()
    for end, times_s in (("start", start_s), ("end", end_s)):
        position = np.clip(np.nan_to_num(times_s) * FPS, 0, len(ball) - 1)
        before, after = np.floor(position).astype(int), np.ceil(position).astype(int)
        after = np.where((shots[after] == shots[before]) & np.isfinite(ball[after]), after, before)
        before = np.where(np.isfinite(ball[before]), before, after)
        place = ball[before] + (ball[after] - ball[before]) * (position % 1) + 0 * times_s * (1 + 1j)
        columns |= {f"{end}_x_px": place.real, f"{end}_y_px": place.imag}
    return columns


def detected_passes_table(frames: pa.Table, ball_track: pa.Table, found: Floats, model: str) -> pa.Table:
    """Rows as in `base_passes`, from any model's (n, 3) of start frame, end frame and confidence."""
    start_s, end_s = np.round(np.minimum(found[:, :2].T / FPS, numbers(frames, "until_s")[-1]), 3)
    key = frames["video"][0].as_py()
    return BASE_PASSES.build(
        pass_id=pass_ids(key, start_s),
        video=key,
        start_s=start_s,
        end_s=end_s,
        confidence=found[:, 2],
        model=model,
        **ball_places(ball_track, start_s, end_s),
    )


def passes_table(base_passes: pa.Table) -> pa.Table:
    """`passes` for a video that has no events and no annotations."""
    columns = {name: base_passes[name] for name in base_passes.column_names}
    return PASSES.build(**columns, source="detected", review_status="unreviewed")
