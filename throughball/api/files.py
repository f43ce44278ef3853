"""`detect`'s results as files, written as the videos finish so that a long batch needs little memory."""

from pathlib import Path

from throughball.api.detection import detect_each
from throughball.errors import InputError
from throughball.plumbing.progress import Progress
from throughball.reports.exports.batch import BatchExport
from throughball.settings import Settings
from throughball.steps.season_run import Tell
from throughball.steps.summary import outcome


def detect_to_file(files: dict[str, list[Path]], out: Path, settings: Settings, progress: Progress, tell: Tell) -> bool:
    """Write the videos' results in the format that `out`'s ending names. Returns whether every video worked."""
    export, all_worked = BatchExport(out, files, settings.exports), True
    for video, error in detect_each(files, settings, progress):
        if not error:
            try:
                export.add(video.key, video.made, progress)
            except InputError as failure:
                error = str(failure)
        if error:
            tell("error", error)
            all_worked = False
        else:
            tell("info", f"{video.key}: {outcome(video)}")
    if written := export.finish():
        tell("info", written)
    return all_worked
