"""Results as a file, in the format that the file's ending names."""

import codecs
import json
from collections.abc import Sequence
from pathlib import Path, PurePath

import pyarrow as pa
import pyarrow.csv

from throughball.features.passes import counted
from throughball.plumbing.files import local_copy, replacing, write_atomically
from throughball.plumbing.progress import Progress
from throughball.plumbing.sheet import inert
from throughball.reports.exports.clips import sportscode_xml, web_vtt
from throughball.reports.exports.soccernet import Half, Results, write_results
from throughball.reports.exports.timeline import VideoTables, as_played, played_length_s, with_player_times
from throughball.settings import ExportSettings
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.store import write_parquet
from throughball.tables.table import Table

TABLE_ENDINGS = (".parquet", ".csv")
"""These hold the passes, or the shots, of any number of videos."""
ONE_VIDEO_ENDINGS = (".xml", ".json", ".vtt", ".mp4")
"""These hold the passes and the shots of one video."""


def export_table(path: Path, table: Table, videos: Sequence[VideoTables], failed: Sequence[str] = ()) -> None:
    """Write the videos' passes or shots as CSV or Parquet. A Parquet file's footer lists the keys in `failed`."""
    if path.suffix.lower() == ".csv":
        write_atomically(path, _csv(pa.concat_tables(with_player_times(tables, table) for tables in videos)))
        return
    rows = pa.concat_tables(counted(tables[table]) for tables in videos)
    with replacing(path) as draft:
        write_parquet(draft, table, rows, {b"throughball.failed_videos": json.dumps(list(failed))})


def export_video(path: Path, video: Path, tables: VideoTables, settings: ExportSettings, progress: Progress) -> None:
    """Write one video's passes and shots in one of the formats of `ONE_VIDEO_ENDINGS`."""
    match path.suffix.lower():
        case ".xml":
            write_atomically(path, sportscode_xml(*as_played(tables), played_length_s(tables), settings))
        case ".vtt":
            write_atomically(path, web_vtt(*as_played(tables)))
        case ".json":
            half = Half.of(tables[FRAMES]["video"][0].as_py(), PurePath(video.name))
            write_results(path, half.added_to(Results(), *as_played(tables)))
        case ".mp4":
            from throughball.reports.exports.overlay_video import write_overlay_video

            with local_copy(video) as local:
                write_overlay_video(path, local, tables, progress, show_pitch=settings.show_pitch)
        case ending:
            raise ValueError(f"expected one of {ONE_VIDEO_ENDINGS}, not {ending!r}")


def _csv(rows: pa.Table) -> bytes:
    """Return the rows as CSV with a byte order mark, without which Excel garbles names."""
    columns = [
        pa.array([text and inert(text) for text in column.to_pylist()], column.type)
        if pa.types.is_string(column.type)
        else column
        for column in rows.columns
    ]
    buffer = pa.BufferOutputStream()
    pyarrow.csv.write_csv(pa.table(columns, schema=rows.schema), buffer)
    return codecs.BOM_UTF8 + bytes(buffer.getvalue())
