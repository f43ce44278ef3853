"""How much of a video could be read, and whether its totals can be trusted."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from throughball.features.geometry.frame_tables import is_live_play, is_wide
from throughball.features.spans import runs_of
from throughball.tables.table import numbers

MIN_WIDE_SHARE = 0.3
MIN_BALL_SEEN_SHARE = 0.35
MAX_UNREAD_SHARE = 1 / 3
_SURE_BALL = 0.5


class Quality(NamedTuple):
    """Its fields are columns of `videos`. A share of nothing is NaN, which is stored as null."""

    wide_share: float
    ball_seen_share: float
    """Of the wide frames."""
    unread_share: float
    """Of the live wide frames: those in a stretch of two or more with no ball that is more likely real than not."""

    @classmethod
    def of(cls, frames: pa.Table, ball_track: pa.Table) -> "Quality":
        wide, live = is_wide(frames), is_live_play(frames)
        seen = ball_track["state"].to_numpy()[wide] == "seen"
        gaps = np.diff(runs_of(live & ~(numbers(ball_track, "confidence") > _SURE_BALL)))
        unread_share = gaps[gaps > 1].sum() / live.sum() if live.any() else np.nan
        return cls(float(wide.mean()), float(seen.sum() / max(wide.sum(), 1)), float(unread_share))

    @classmethod
    def of_row(cls, video: Mapping[str, Any]) -> "Quality":
        """Return the quality of a done video's row in `videos`."""
        return cls(*np.array([video[name] for name in cls._fields], float).tolist())

    @property
    def name(self) -> str:
        if self.wide_share < MIN_WIDE_SHARE:
            return "little_wide_view"
        if self.ball_seen_share < MIN_BALL_SEEN_SHARE:
            return "ball_rarely_seen"
        return "much_unread" if self.unread_share > MAX_UNREAD_SHARE else "ok"

    @property
    def warning(self) -> str:
        return {
            "ok": "",
            "little_wide_view": f"passes are missing: only {self.wide_share:.0%} is a wide view of a pitch",
            "ball_rarely_seen": f"passes are missing: the ball is seen in only {self.ball_seen_share:.0%} of the play",
            "much_unread": f"totals are unsure: the ball is lost or in doubt in {self.unread_share:.0%} of the play",
        }[self.name]
