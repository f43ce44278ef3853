"""A video's row in `videos`: what tells "no passes" from "failed"."""

from pathlib import PurePath

import pyarrow as pa
import pyarrow.compute as pc

from features.tables.schemas import VIDEOS
from features.tables.table import note_of

MIN_BALL_SEEN_SHARE = 0.25


def ball_seen_share(ball_track: pa.Table) -> float:
    return float(pc.mean(pc.equal(ball_track["state"], "seen")).as_py())


def done_video_row(
    path: PurePath,
    content_hash: str,
    frames: pa.Table,
    ball_track: pa.Table,
    passes: pa.Table,
    periods: pa.Table,
    named_match: str | None,
) -> pa.Table:
    last, seen = frames[-1:].to_pylist()[0], ball_seen_share(ball_track)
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
        passes=len(passes),
        ball_seen_share=seen,
        quality="ok" if seen >= MIN_BALL_SEEN_SHARE else "ball_rarely_seen",
    )


def failed_video_row(key: str, path: PurePath, error: str) -> pa.Table:
    return VIDEOS.build(video=key, path=_printable(path.as_posix()), status="failed", error=_printable(error))


def _printable(text: str) -> str:
    """A file name need not be valid Unicode, but a Parquet string must."""
    return text.encode(errors="replace").decode()
