"""`exported_files`: each video's results in the formats of analysts' tools, and a table that lists those files."""

from pathlib import Path

import pyarrow as pa

from throughball.steps.step import step
from throughball.steps.video import Video
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import LABELS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.track_schemas import BALL_TRACK
from throughball.tables.video_schemas import EXPORTS

_INPUTS = (FRAMES, BALL_TRACK, LABELS, PASSES, SHOTS)
_ENDINGS = {"csv": ".csv", "sportscode": ".xml", "soccernet": "/results_spotting.json", "vtt": ".vtt", "mp4": ".mp4"}


def _listed_files(video: Video) -> list[Path]:
    listed = video.read(EXPORTS, ["path"])["path"].to_pylist() if video.has(EXPORTS) else []
    return [video.season.store.root / path for path in listed]


def _remove_files(video: Video) -> None:
    """Exports are quick to make again, so they are deleted and not retired."""
    for file in (*_listed_files(video), video.season.store.path(EXPORTS, video.key)):
        file.unlink(missing_ok=True)


@step(
    Video,
    EXPORTS,
    version=1,
    inputs=_INPUTS,
    sources=lambda video: video.season.settings.exports,
    is_whole=lambda video: all(file.exists() for file in _listed_files(video)),
    remove_files=_remove_files,
)
def exported_files(video: Video) -> pa.Table:
    from throughball.reports.exports.formats import export_video

    season, tables = video.season, {table: video.read(table) for table in _INPUTS}
    paths = {name: f"exports/{name}/{video.key}{_ENDINGS[name]}" for name in season.settings.exports.formats}
    for path in paths.values():
        export_video(season.store.root / path, video.file(), tables, season.settings.exports, video.progress)
    for file in set(_listed_files(video)) - {season.store.root / path for path in paths.values()}:
        file.unlink(missing_ok=True)
    return EXPORTS.build(video=video.key, format=list(paths), path=list(paths.values()))


STEPS = (exported_files,)
