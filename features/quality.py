"""How much of a video could be read."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pyarrow as pa

from throughball.features.geometry.frame_tables import is_wide

MIN_WIDE_SHARE = 0.3
MIN_BALL_SEEN_SHARE = 0.35


class Quality(NamedTuple):
    wide_share: float
    ball_seen_share: float
    """Of the wide frames."""

    @classmethod
    def of(cls, frames: pa.Table, ball_track: pa.Table) -> "Quality":
        wide = is_wide(frames)
        return cls(
            float(wide.mean()), float((ball_track["state"].to_numpy()[wide] == "seen").sum() / max(wide.sum(), 1))
        )

    @classmethod
    def of_row(cls, video: Mapping[str, Any]) -> "Quality":
        """From a done video's row in `videos`."""
        return cls(*(video[name] for name in cls._fields))

    @property
    def name(self) -> str:
        if self.wide_share < MIN_WIDE_SHARE:
            return "little_wide_view"
        return "ball_rarely_seen" if self.ball_seen_share < MIN_BALL_SEEN_SHARE else "ok"

    @property
    def warning(self) -> str:
        return {
            "ok": "",
            "little_wide_view": f"passes are missing: only {self.wide_share:.0%} is a wide view of a green pitch",
            "ball_rarely_seen": f"passes are missing: the ball is seen in only {self.ball_seen_share:.0%} of the play",
        }[self.name]
