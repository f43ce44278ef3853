"""One video's results as a file, in the format that the file's ending names."""

import json
import re
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from throughball.errors import UsageError
from throughball.features.passes import counted
from throughball.plumbing.files import check_writable, local_copy, replacing, write_atomically
from throughball.plumbing.progress import Progress
from throughball.plumbing.sheet import inert
from throughball.reports.exports.clips import Row, sportscode_xml, web_vtt
from throughball.settings import ExportSettings
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import LABELS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.store import write_parquet
from throughball.tables.table import Table
from throughball.tables.track_schemas import BALL_TRACK

TABLE_ENDINGS = (".parquet", ".csv")
"""These can hold several videos."""
ENDINGS = (*TABLE_ENDINGS, ".xml", ".json", ".vtt", ".mp4")


def check_export(path: Path) -> None:
    """Refuse now what would fail after the work is done."""
    if path.suffix.lower() not in ENDINGS or path.is_dir():
        raise UsageError(f"{path}: expected a file ending in one of {', '.join(ENDINGS)}")
    check_writable(path)


def export_table(path: Path, passes: pa.Table, failed: list[str]) -> None:
    """A Parquet file's footer lists the videos that failed."""
    with replacing(path) as draft:
        if path.suffix.lower() == ".csv":
            draft.write_bytes(_csv(counted(passes)))
        else:
            write_parquet(draft, PASSES, counted(passes), {b"throughball.failed_videos": json.dumps(failed)})


def export_video(
    path: Path, video: Path, tables: Mapping[Table, pa.Table], settings: ExportSettings, progress: Progress
) -> None:
    frames, passes, shots = tables[FRAMES], counted(tables[PASSES]), counted(tables[SHOTS])
    match path.suffix.lower():
        case ".xml":
            duration_s = frames["until_s"][-1].as_py()
            write_atomically(path, sportscode_xml(passes.to_pylist(), shots.to_pylist(), duration_s, settings))
        case ".vtt":
            write_atomically(path, web_vtt(passes.to_pylist(), shots.to_pylist()))
        case ".json":
            write_atomically(path, _soccernet_json(frames["video"][0].as_py(), passes.to_pylist(), shots.to_pylist()))
        case ".mp4":
            from throughball.reports.exports.overlay_video import write_overlay_video

            with local_copy(video) as local:
                write_overlay_video(
                    path, local, frames, tables[BALL_TRACK], passes, shots, tables.get(LABELS), progress
                )
        case _:
            export_table(path, passes, [])


def _csv(rows: pa.Table) -> bytes:
    """With a byte order mark, without which Excel garbles names."""
    columns = [
        pa.array([text and inert(text) for text in c.to_pylist()], c.type) if pa.types.is_string(c.type) else c
        for c in rows.columns
    ]
    buffer = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns, schema=rows.schema), buffer)
    return b"\xef\xbb\xbf" + bytes(buffer.getvalue())


def _soccernet_json(key: str, passes: list[Row], shots: list[Row]) -> bytes:
    """Positions are video time, as in SoccerNet's labels. Only its own file names make a video the second half."""
    half = 2 if re.search(r"(^|__)2_\d+p$", key) else 1
    rows = sorted(
        [("PASS", row) for row in passes] + [("SHOT", row) for row in shots], key=lambda pair: pair[1]["start_s"]
    )
    predictions = [
        {
            "gameTime": f"{half} - {int(row['start_s'] // 60):02}:{int(row['start_s'] % 60):02}",
            "label": label,
            "position": str(round(row["start_s"] * 1000)),
            "half": str(half),
            "confidence": 1.0 if row["source"] == "annotated" else round(row["confidence"], 4),
        }
        for label, row in rows
    ]
    return json.dumps({"UrlLocal": key, "predictions": predictions}, indent=1).encode()
