"""`exported_files`: each video's results in the formats of analysts' tools, and a table that lists those files."""

from pathlib import Path

import pyarrow as pa
from filelock import FileLock

from throughball.reports.exports import soccernet
from throughball.reports.exports.formats import export_table, export_video
from throughball.reports.exports.timeline import as_played
from throughball.steps.step import step
from throughball.steps.video import Video
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.label_schemas import LABELS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.pitch_schemas import CAMERAS
from throughball.tables.track_schemas import BALL_TRACK
from throughball.tables.video_schemas import EXPORTS

_IN_EVERY_FORMAT = (FRAMES, PASSES, SHOTS)
_DRAWN_ON_VIDEO = (DETECTIONS, CAMERAS, BALL_TRACK, LABELS)
_ENDINGS = {"csv": ".csv", "csv_shots": ".csv", "sportscode": ".xml", "vtt": ".vtt", "mp4": ".mp4"}
# The shots have a folder of their own, so that `csv/*.csv` is one table.
_CSV_TABLES = {"csv": PASSES, "csv_shots": SHOTS}


def _half(video: Video) -> soccernet.Half:
    return soccernet.Half.of(video.key, video.relative_path())


def _wanted_paths(video: Video) -> dict[str, str]:
    """Return the path under `output/` of each file that the settings ask for, by format."""
    formats: list[str] = list(video.season.settings.exports.formats)
    if "csv" in formats:
        formats.append("csv_shots")
    return {
        name: f"exports/soccernet/{_half(video).game}/{soccernet.FILE_NAME}"
        if name == "soccernet"
        else f"exports/{name}/{video.key}{_ENDINGS[name]}"
        for name in formats
    }


def _listed_files(video: Video) -> set[Path]:
    listed = video.read(EXPORTS, ["path"])["path"].to_pylist() if video.has(EXPORTS) else []
    return {video.season.store.root / path for path in listed}


def _game_lock(video: Video) -> FileLock:
    """Return the lock on SoccerNet's files, as two runs may have the two halves of one game."""
    return video.season.lock("exports/soccernet")


def _is_whole(video: Video) -> bool:
    return all(
        _half(video).is_in(soccernet.read_results(file)) if file.name == soccernet.FILE_NAME else file.exists()
        for file in _listed_files(video)
    )


def _withdraw(video: Video, file: Path) -> None:
    """Delete one of the video's files, or its share of one that it has with a game's other half."""
    if file.name == soccernet.FILE_NAME:
        with _game_lock(video):
            soccernet.remove_video(file, video.key)
    else:
        file.unlink(missing_ok=True)


def _remove_files(video: Video) -> None:
    """Exports are quick to make again, so they are deleted and not retired."""
    for file in _listed_files(video):
        _withdraw(video, file)
    video.season.store.path(EXPORTS, video.key).unlink(missing_ok=True)


@step(
    Video,
    EXPORTS,
    version=2,
    inputs=(*_IN_EVERY_FORMAT, *_DRAWN_ON_VIDEO),
    sources=lambda video: (video.season.settings.exports, _wanted_paths(video)),
    is_whole=_is_whole,
    remove_files=_remove_files,
)
def exported_files(video: Video) -> pa.Table:
    paths = _wanted_paths(video)
    tables = {table: video.read(table) for table in _IN_EVERY_FORMAT + (_DRAWN_ON_VIDEO if "mp4" in paths else ())}
    files = {name: video.season.store.root / path for name, path in paths.items()}
    for name, file in files.items():
        if name in _CSV_TABLES:
            export_table(file, _CSV_TABLES[name], [tables])
        elif name == "soccernet":
            with _game_lock(video):
                soccernet.write_results(file, _half(video).added_to(soccernet.read_results(file), *as_played(tables)))
        else:
            export_video(file, video.file(), tables, video.season.settings.exports, video.progress)
    for file in _listed_files(video) - set(files.values()):
        _withdraw(video, file)
    return EXPORTS.build(video=video.key, format=list(paths), path=list(paths.values()))


STEPS = (exported_files,)
