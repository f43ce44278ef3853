"""The files that one `--out` stands for, when any number of videos are exported under it."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePath

from throughball.errors import UsageError
from throughball.features.passes import counted
from throughball.plumbing.files import check_writable
from throughball.plumbing.progress import Progress
from throughball.reports.exports.formats import ONE_VIDEO_ENDINGS, TABLE_ENDINGS, export_table, export_video
from throughball.reports.exports.soccernet import Half, Results, write_results
from throughball.reports.exports.timeline import VideoTables, as_played
from throughball.settings import ExportSettings
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.pass_schemas import PASSES, SHOTS


class BatchExport:
    """Takes each video's tables as it finishes, and keeps only its passes and shots.

    `videos` has each video's files by its key. What would fail after the work is done is refused at once.
    """

    def __init__(self, out: Path, videos: Mapping[str, Sequence[Path]], settings: ExportSettings) -> None:
        self._out, self._videos, self._settings = out, videos, settings
        self._done: dict[str, VideoTables] = {}
        self._ending = out.suffix.lower()
        self._shots_file = out.parent / f"{out.stem}.shots{out.suffix}"
        endings = (*TABLE_ENDINGS, *ONE_VIDEO_ENDINGS)
        if self._ending not in endings or out.is_dir():
            raise UsageError(f"{out}: expected a file ending in one of {', '.join(endings)}")
        check_writable(out)
        inputs = {file.resolve() for files in videos.values() for file in files}
        for file in [out, self._shots_file] if self._ending in TABLE_ENDINGS else map(self._file_of, videos):
            if file.resolve() in inputs:
                raise UsageError(f"{file}: is one of the videos; name another file in --out")
            if file.is_dir():
                raise UsageError(f"{file}: is a folder; name another file in --out")

    def add(self, key: str, tables: VideoTables, progress: Progress) -> None:
        """Take a video that has worked, and write its own file if the format has one for each."""
        if self._ending in ONE_VIDEO_ENDINGS:
            export_video(self._file_of(key), self._videos[key][0], tables, self._settings, progress)
        last_frame = tables[FRAMES].take([len(tables[FRAMES]) - 1])  # a copy, which frees the rest
        self._done[key] = {FRAMES: last_frame, PASSES: tables[PASSES], SHOTS: tables[SHOTS]}

    def finish(self) -> str | None:
        """Write the files that the videos share, and say what went where. If none worked, nothing is touched."""
        if not self._done:
            return None
        done = list(self._done.values())
        passes, shots = (sum(len(counted(tables[table])) for tables in done) for table in (PASSES, SHOTS))
        videos = f"from {len(done)} of {len(self._videos)} videos"
        if self._ending in TABLE_ENDINGS:
            failed = [key for key in self._videos if key not in self._done]
            export_table(self._shots_file, SHOTS, done, failed)
            export_table(self._out, PASSES, done, failed)
            return f"Wrote {passes} passes {videos} to {self._out}, and {shots} shots to {self._shots_file}"
        where = str(self._file_of("*"))
        if self._ending == ".json" and self._are_two_halves():
            results = Results()
            for key, tables in self._done.items():
                results = self._half(key).added_to(results, *as_played(tables))
            write_results(self._out, results)
            where += f" and {self._out}"
        return f"Wrote {passes} passes and {shots} shots {videos} to {where}"

    def _file_of(self, key: str) -> Path:
        return self._out if len(self._videos) == 1 else self._out.with_stem(f"{self._out.stem}-{key}")

    def _are_two_halves(self) -> bool:
        """Say whether the videos are the halves of one game, as SoccerNet keeps them."""
        halves = [self._half(key) for key in self._videos]
        return len({half.game for half in halves}) == 1 and {half.number for half in halves} == {"1", "2"}

    def _half(self, key: str) -> Half:
        file = self._videos[key][0].absolute()
        return Half.of(key, PurePath(file.parent.name, file.name))
