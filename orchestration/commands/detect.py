"""`throughball detect`: the assets' own functions, in memory, without Dagster or embeddings."""

import sys
from pathlib import Path

import pyarrow as pa

from features.errors import InputError, UsageError
from features.geometry.frame_tables import ball_track_table
from features.passes import passes_table
from features.progress import Progress, progress_display
from features.settings import Settings
from features.tables.schemas import DETECTIONS, FRAMES
from features.video.discover import find_videos, group_by_key, is_stray, only_file, safe_key
from features.videos import MIN_BALL_SEEN_SHARE, ball_seen_share
from models.detector.interface import load_detector
from models.perception import Perception
from models.trajectory.base import base_passes_table, base_scores_table
from reports.exports import check_export, export_passes


def detect(paths: list[Path], out: Path, settings: Settings) -> int:
    check_export(out)
    if settings.passes.model:
        raise UsageError("passes.model pins one of a season's models; use `throughball run` for those")
    videos = _videos(paths)
    perception = Perception(settings.inference.cores, load_detector(settings))
    found, failed = [], []
    with progress_display() as progress:
        for number, (key, files) in enumerate(videos.items()):
            if len(videos) > 1:
                progress("Videos", number, len(videos))
            try:
                found.append(_passes(perception, only_file(key, files), key, settings, progress))
            except InputError as error:
                print(f"error: {error}", file=sys.stderr)
                failed.append(key)
    if found:
        passes = pa.concat_tables(found)
        export_passes(out, passes, failed)
        print(f"Wrote {len(passes)} passes from {len(found)} of {len(videos)} videos to {out}")
    return int(bool(failed))


def _videos(paths: list[Path]) -> dict[str, list[Path]]:
    """A folder stands for the videos in it. A shell's `*` brings strays along, and they are passed over."""
    files, strays = [], 0
    for path in paths:
        if path.is_dir():
            files += [file for group in find_videos(path).values() for file in group]
        elif len(paths) == 1 or not path.exists() or not is_stray(path):
            files.append(path)
        else:
            strays += 1
    if strays:
        print(f"Passed over {strays} of the files: not named like videos, or still downloading")
    if not files:
        raise UsageError(f"no videos among {', '.join(map(str, paths[:5]))}")
    return group_by_key((safe_key(file.stem), file) for file in {file.absolute(): file for file in files}.values())


def _passes(perception: Perception, path: Path, key: str, settings: Settings, progress: Progress) -> pa.Table:
    tables = perception.tables(path, key, progress)
    frames, detections = tables[FRAMES], tables[DETECTIONS]
    track = ball_track_table(frames, detections)
    passes = passes_table(
        base_passes_table(frames, track, base_scores_table(frames, detections, track), settings.passes)
    )
    seen = ball_seen_share(track)
    doubt = f"; the ball was seen in only {seen:.0%} of frames" if seen < MIN_BALL_SEEN_SHARE else ""
    print(f"{key}: {len(passes)} passes{doubt}")
    return passes
