"""`exported_files`: each video's results in the formats of analysts' tools, and a table that lists those files."""

import pyarrow as pa

from throughball.assets.recipe import Recipe
from throughball.assets.table_asset import table_assets
from throughball.assets.video import Video
from throughball.plumbing.progress import Progress
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import LABELS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.table import Table
from throughball.tables.track_schemas import BALL_TRACK
from throughball.tables.video_schemas import EXPORTS

_SOURCES = (FRAMES, BALL_TRACK, LABELS, PASSES, SHOTS)
_ENDINGS = {"csv": ".csv", "sportscode": ".xml", "soccernet": "/results_spotting.json", "vtt": ".vtt", "mp4": ".mp4"}


def _export(video: Video, _: list[Table], progress: Progress) -> dict[Table, pa.Table]:
    from throughball.reports.exports.formats import export_video

    season, tables = video.season, {table: video.read(table) for table in _SOURCES}
    paths = {name: f"exports/{name}/{video.key}{_ENDINGS[name]}" for name in season.settings.exports.formats}
    for path in paths.values():
        export_video(season.store.root / path, season.video_file(video.key), tables, season.settings.exports, progress)
    for file in set(video.exported_files()) - {season.store.root / path for path in paths.values()}:
        file.unlink(missing_ok=True)
    return {EXPORTS: EXPORTS.build(video=video.key, format=list(paths), path=list(paths.values()))}


exports = table_assets(
    "exported_files",
    "results",
    (Recipe(Video, EXPORTS, 1, _SOURCES, lambda video: video.season.settings.exports),),
    _export,
    {EXPORTS: lambda rows: {row["format"]: row["path"] for row in rows.to_pylist()}},
)
