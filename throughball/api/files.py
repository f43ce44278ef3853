"""`detect`'s results as files, written as the videos finish so that a long batch needs little memory."""

from pathlib import Path

import pyarrow as pa

from throughball.api.detection import detect_each
from throughball.errors import InputError, UsageError
from throughball.features.passes import counted
from throughball.plumbing.progress import Progress
from throughball.reports.exports.formats import TABLE_ENDINGS, check_export, export_table, export_video
from throughball.settings import Settings
from throughball.steps.season_run import Tell
from throughball.steps.summary import outcome
from throughball.tables.pass_schemas import PASSES


def detect_to_file(files: dict[str, list[Path]], out: Path, settings: Settings, progress: Progress, tell: Tell) -> bool:
    """Write the videos' results in the format that `out`'s ending names. Returns whether every video worked."""
    check_export(out)
    is_table = out.suffix.lower() in TABLE_ENDINGS
    is_one_file = is_table or len(files) == 1  # the other formats hold one video each
    outs = {key: out if is_one_file else out.with_stem(f"{out.stem}-{key}") for key in files}
    if kept := {path.resolve() for path in outs.values()} & {file.resolve() for own in files.values() for file in own}:
        raise UsageError(f"{kept.pop()}: is one of the videos; name another file in --out")
    found, failed = [], []
    for video, error in detect_each(files, settings, progress):
        if not error and not is_table:
            try:
                export_video(outs[video.key], video.file(), video.made, settings.exports, progress)
            except InputError as failure:
                error = str(failure)
        if error:
            tell("error", error)
            failed.append(video.key)
        else:
            tell("info", f"{video.key}: {outcome(video)}")
            found.append(counted(video.read(PASSES)))
    if found:
        if is_table:
            export_table(out, pa.concat_tables(found), failed)
        where = out if is_one_file else out.with_stem(f"{out.stem}-*")
        tell("info", f"Wrote {sum(map(len, found))} passes from {len(found)} of {len(files)} videos to {where}")
    return not failed
