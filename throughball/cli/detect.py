"""`throughball detect`: the assets' own functions, in memory, without Dagster or embeddings."""

import sys
from pathlib import Path

import pyarrow as pa

from throughball.errors import InputError, UsageError
from throughball.features.geometry.frame_tables import ball_track_table
from throughball.features.labels.annotations import Annotations
from throughball.features.labels.corrections import Corrections
from throughball.features.passes import counted
from throughball.features.quality import outcome
from throughball.features.video.discover import find_videos, group_by_key, is_stray, only_file, safe_key
from throughball.models.detector.interface import load_detector
from throughball.models.perception import Perception
from throughball.models.trajectory.base import base_passes_table, base_scores_table, base_shots_table
from throughball.models.trajectory.context import KickContext
from throughball.plumbing.progress import progress_display
from throughball.reports.exports.formats import TABLE_ENDINGS, check_export, export_table, export_video
from throughball.settings import Settings, VideoFacts
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.label_schemas import ALIGNMENT, PERIODS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.table import Table
from throughball.tables.track_schemas import BALL_TRACK


def detect(paths: list[Path], out: Path, settings: Settings) -> int:
    check_export(out)
    if settings.passes.model:
        raise UsageError("passes.model pins one of a season's models; use `throughball run` for those")
    videos = _videos(paths)
    perception = Perception(settings.inference.cores, load_detector(settings), wide_only=settings.passes.wide_only)
    is_table = out.suffix.lower() in TABLE_ENDINGS
    # The other formats hold one video each.
    outs = {key: out if is_table or len(videos) == 1 else out.with_stem(f"{out.stem}-{key}") for key in videos}
    if kept := {path.resolve() for path in outs.values()} & {file.resolve() for own in videos.values() for file in own}:
        raise UsageError(f"{kept.pop()}: is one of the videos; name another file in --out")
    found, failed = [], []
    with progress_display() as progress:
        for number, (key, files) in enumerate(videos.items()):
            if len(videos) > 1:
                progress("Videos", number, len(videos))
            try:
                tables = video_results(perception.tables(only_file(key, files), key, progress), key, settings)
                print(f"{key}: {outcome(tables[FRAMES], tables[BALL_TRACK], tables[PASSES], tables[SHOTS])}")
                if not is_table:
                    export_video(outs[key], files[0], tables, settings.exports, progress)
                found.append(counted(tables[PASSES]))
            except InputError as error:
                print(f"error: {error}", file=sys.stderr)
                failed.append(key)
    if found:
        if is_table:
            export_table(out, pa.concat_tables(found), failed)
        where = out if is_table or len(videos) == 1 else out.with_stem(f"{out.stem}-*")
        print(f"Wrote {sum(map(len, found))} passes from {len(found)} of {len(videos)} videos to {where}")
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


def video_results(tables: dict[Table, pa.Table], key: str, settings: Settings) -> dict[Table, pa.Table]:
    """From `frames` and `detections` to the ball's track, the passes and the shots."""
    frames, detections = tables[FRAMES], tables[DETECTIONS]
    track = ball_track_table(frames, detections)
    scores = base_scores_table(frames, detections, track)
    context, facts = KickContext(frames, detections, track, scores), settings.videos.get(key, VideoFacts())
    plain = Corrections(key, context, PERIODS.empty().to_pandas(), ALIGNMENT.empty().to_pandas(), Annotations(), facts)
    passes = plain.passes(base_passes_table(frames, scores, settings.passes).to_pandas(), restarts=True)
    return tables | {
        BALL_TRACK: track,
        PASSES: passes,
        SHOTS: plain.shots(base_shots_table(frames, scores).to_pandas()),
    }
