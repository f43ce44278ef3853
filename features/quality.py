"""A video's row in `videos`: what tells "no passes" from "failed", and from "can't be read"."""

from pathlib import PurePath
from typing import NamedTuple

import pyarrow as pa

from throughball.features.geometry.frame_tables import is_wide
from throughball.features.passes import counted
from throughball.tables.table import note_of
from throughball.tables.video_schemas import VIDEOS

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


def outcome(frames: pa.Table, ball_track: pa.Table, passes: pa.Table, shots: pa.Table) -> str:
    """For the command line."""
    left_out = len(passes) - len(counted(passes))
    parts = [f"{len(passes) - left_out} passes, {len(counted(shots))} shots", Quality.of(frames, ball_track).warning]
    return "; ".join(filter(None, [*parts, f"{left_out} more in replays or out of play" if left_out else ""]))


def done_video_row(
    path: PurePath,
    content_hash: str,
    frames: pa.Table,
    ball_track: pa.Table,
    passes: pa.Table,
    shots: pa.Table,
    periods: pa.Table,
    named_match: str | None,
) -> pa.Table:
    last, quality = frames[-1:].to_pylist()[0], Quality.of(frames, ball_track)
    return VIDEOS.build(
        video=last["video"],
        path=_printable(path.as_posix()),
        content_hash=content_hash,
        status="done",
        duration_s=last["until_s"],
        width_px=last["width_px"],
        height_px=last["height_px"],
        match_id=periods["match_id"][0].as_py() if len(periods) else named_match,
        sync_note=note_of(periods) or None,
        passes=len(counted(passes)),
        shots=len(counted(shots)),
        **quality._asdict(),
        quality=quality.name,
    )


def failed_video_row(key: str, path: PurePath, error: str) -> pa.Table:
    return VIDEOS.build(video=key, path=_printable(path.as_posix()), status="failed", error=_printable(error))


def _printable(text: str) -> str:
    """A file name need not be valid Unicode, but a Parquet string must."""
    return text.encode(errors="replace").decode()
