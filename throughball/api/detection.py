"""`throughball.detect`: a season's own steps for any videos, in memory, without Dagster or embeddings."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa

from throughball.api.calls import ProgressOption, StrPath, api_call
from throughball.api.tables import TableAttributes
from throughball.errors import InputError, PartlyFailedError, UsageError, is_machine_fault
from throughball.features.video.discover import find_videos, group_by_key, is_stray, safe_key
from throughball.plumbing.progress import Progress
from throughball.season_folder import SeasonFolder
from throughball.settings import Folders, Settings, load_settings, parse_settings
from throughball.steps.catalogue import needed_for, steps_of
from throughball.steps.part import Tables
from throughball.steps.summary import videos as summary
from throughball.steps.update import failure_message
from throughball.steps.video import Video, failed_row
from throughball.tables.table import Table
from throughball.tables.video_schemas import VIDEOS


class Detection(TableAttributes):
    """What `detect` found: `.passes`, `.shots`, `.videos`, and the tables that they were made from."""

    def __init__(self, by_video: list[Tables]) -> None:
        self._by_video = by_video

    def _rows(self, table: Table) -> pa.Table:
        parts = [tables[table] for tables in self._by_video if table in tables]
        if not parts:
            raise UsageError(f"`detect` doesn't make the table {table.name!r}; a season does")
        return pa.concat_tables(parts)

    def __repr__(self) -> str:
        return f"<Detection: {len(self.passes)} passes and {len(self.shots)} shots in {len(self._by_video)} videos>"


def detect(
    videos: StrPath | Iterable[StrPath],
    *,
    settings: StrPath | Mapping[str, Any] | None = None,
    detector: StrPath | None = None,
    progress: ProgressOption = True,
) -> Detection:
    """Find the passes and shots in a video, a folder of videos, or a list of either. Nothing is stored.

    `settings` is a `throughball.toml`, or the same as a dictionary. `detector` is a file from `train-detector` or
    an Ultralytics checkpoint. `progress` is True, False, or a function of a task's name, the work done and the total.

    A video that can't be read raises an `InputError`. If others could, they are finished first, and the error is a
    `PartlyFailedError` with their `Detection` as its `result`.
    """
    paths = [Path(videos)] if isinstance(videos, str | os.PathLike) else [Path(path) for path in videos]
    with api_call(progress) as shown:
        files, _ = video_files(paths)
        found = [(video.made, error) for video, error in detect_each(files, detect_settings(settings, detector), shown)]
    result, errors = Detection([tables for tables, _ in found]), [error for _, error in found if error]
    if len(errors) == len(found):
        raise InputError("\n".join(errors))
    if errors:
        raise PartlyFailedError(errors, result)
    return result


def detect_settings(given: StrPath | Mapping[str, Any] | None, detector: StrPath | None) -> Settings:
    if given is None or isinstance(given, Mapping):
        settings = parse_settings(given or {}, "settings", Path.cwd())
    else:
        settings = load_settings(Path(given))
    if settings.passes.model:
        raise UsageError("passes.model pins one of a season's models; use `throughball run` for those")
    own_detector = settings.detector.model_copy(update={"weights": Path(detector)} if detector else {})
    return settings.model_copy(update={"detector": own_detector, "folders": Folders()})


def video_files(paths: list[Path]) -> tuple[dict[str, list[Path]], int]:
    """The videos by key, and how many files were passed over, since a shell's `*` brings strays along."""
    files, strays = [], 0
    for path in paths:
        if path.is_dir():
            files += [file for group in find_videos(path).values() for file in group]
        elif len(paths) == 1 or not path.exists() or not is_stray(path):
            files.append(path)
        else:
            strays += 1
    if not files:
        raise UsageError(f"no videos among {', '.join(map(str, paths[:5])) or 'the paths'}")
    distinct = {file.absolute(): file for file in files}.values()
    return group_by_key((safe_key(file.stem), file) for file in distinct), strays


def detect_each(
    files: dict[str, list[Path]], settings: Settings, progress: Progress
) -> Iterator[tuple[Video, str | None]]:
    """Each video with its tables in `made`, and its error if it failed. Whatever one file does, it fails alone."""
    with tempfile.TemporaryDirectory() as scratch:
        season = _LooseVideos(Path(scratch), files, settings)
        wanted = needed_for(summary.inputs, season) | {VIDEOS}
        for number, key in enumerate(files):
            if len(files) > 1:
                progress("Videos", number, len(files))
            video, error = Video(season, key, progress), None
            try:
                for step in steps_of(Video):
                    if own := [table for table in step.outputs if table in wanted]:
                        video.made.update(step.function(video, own))
            except UsageError:
                raise
            except Exception as failure:
                name = str(files[key][0])
                error = f"{name}: {failure}" if is_machine_fault(failure) else failure_message(name, failure)
                video.made.clear()
                video.made[VIDEOS] = failed_row(video, error)
            yield video, error
        progress("Videos", len(files), len(files))


class _LooseVideos(SeasonFolder):
    """Videos from anywhere, as a season with no events or annotations."""

    def __init__(self, scratch: Path, files: dict[str, list[Path]], settings: Settings) -> None:
        super().__init__(scratch, settings=settings)
        self._files = files

    @cached_property
    def videos(self) -> dict[str, list[Path]]:
        return self._files

    def relative_path(self, key: str) -> Path:
        return self._files[key][0]
