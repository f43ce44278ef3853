"""Where a provider's events and the video differ."""

import numpy as np
import pandas as pd
import pyarrow as pa

from throughball.features.labels.annotations import Annotations
from throughball.features.spans import within
from throughball.features.sync.clock import match_clock
from throughball.features.video.picture import FPS
from throughball.tables.label_schemas import DISAGREEMENTS
from throughball.tables.table import numbers

CONFIDENT = 0.8
_KICK_FRAMES = 2  # the model spreads a kick's probability over this many frames each way


def disagreements_table(
    key: str,
    periods: pd.DataFrame,
    alignment: pd.DataFrame,
    passes: pd.DataFrame,
    annotations: Annotations,
    ball_track: pa.Table,
    base_scores: pa.Table,
) -> pa.Table:
    """A video's `disagreements`: its pass events that have no pass, and its sure passes that have no event."""
    unseen = (alignment.kind == "pass") & (alignment.source == "clock")
    missing = alignment[unseen | ((alignment.kind == "not_pass") & alignment.event_id.notna())]
    watched = within(missing.start_s, annotations.reviewed + annotations.watched) & ~missing.is_restart.eq(True)
    missing = missing.assign(kind="event_without_pass", annotated=watched | (missing.source == "annotated"))
    extra = passes[passes.event_id.isna() & passes.period.notna() & ~passes.is_replay.eq(True)]
    extra = extra[(extra.source == "annotated") | (extra.confidence >= CONFIDENT)]
    extra = extra.assign(kind="pass_without_event", annotated=extra.source == "annotated")
    rows = pd.concat([part.astype(object) for part in (missing, extra)]).sort_values("start_s", kind="stable")

    time_s = rows.start_s.to_numpy(float)
    frame = np.clip(np.rint(time_s * FPS).astype(int), 0, len(ball_track) - 1)

    def nearby_sum(values: np.ndarray, reach: int) -> np.ndarray:
        return np.asarray(np.convolve(values, np.ones(2 * reach + 1))[frame + reach])

    seen = np.isfinite(numbers(ball_track, "confidence"))
    clock = match_clock(periods, time_s)
    return DISAGREEMENTS.from_frame(
        rows.assign(
            video=key,
            time_s=time_s,
            confidence=np.minimum(nearby_sum(numbers(base_scores, "kick"), _KICK_FRAMES), 1),
            ball_seen_share=nearby_sum(seen, FPS) / nearby_sum(np.ones(len(seen)), FPS),
            **{name: clock[name] for name in ("match_id", "period", "period_s")},
        )
    )
