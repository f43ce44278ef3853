"""A video of a season, as the steps see it."""

from functools import cached_property
from pathlib import Path, PurePath

import pyarrow as pa

from throughball.features.labels.annotations import Annotations
from throughball.features.labels.files import is_landmarks_file, read_annotations
from throughball.plumbing.files import signature
from throughball.season_folder import VERSION
from throughball.settings import VideoFacts
from throughball.steps.part import Part
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.store import fingerprint
from throughball.tables.table import Table
from throughball.tables.video_schemas import VIDEOS

_FAILED = "failed"
"""How the fingerprint of a failed video's row in `videos` starts."""


class Video(Part):
    def file(self) -> Path:
        return self.season.video_file(self.key)

    def content_hash(self) -> str:
        return self.season.hash_of(self.file())

    def relative_path(self) -> PurePath:
        return self.season.relative_path(self.key)

    def duration_s(self) -> float:
        return float(self.read(FRAMES, ["until_s"])["until_s"][-1].as_py())

    def player_offset_s(self) -> float:
        return float(self.read(FRAMES, ["player_offset_s"])["player_offset_s"][0].as_py() or 0)

    def facts(self) -> VideoFacts:
        return self.season.settings.videos.get(self.key, VideoFacts())

    def annotations(self) -> Annotations:
        return self._annotations

    @cached_property
    def _annotations(self) -> Annotations:
        files, offset_s = self.annotation_files(), self.player_offset_s()
        return read_annotations(self.key, files, self.duration_s(), self.content_hash(), player_offset_s=offset_s)

    def annotation_files(self) -> list[Path]:
        """The files that say where its passes and shots are."""
        return [path for path in self.season.annotation_files(self.key) if not is_landmarks_file(path)]

    def landmarks_file(self) -> Path | None:
        return next(filter(is_landmarks_file, self.season.annotation_files(self.key)), None)

    def annotation_hashes(self) -> list[tuple[str, str]]:
        return [(path.name, self.season.hash_of(path)) for path in self.annotation_files()]

    def write(self, table: Table, rows: pa.Table, stamp: str, **footer: str) -> None:
        super().write(table, rows, stamp, video_hash=self.content_hash(), **footer)

    def file_signatures(self) -> list[object]:
        """The sizes and times of its own file and of its annotation files."""
        files = (*self.season.videos.get(self.key, ()), *self.season.annotation_files(self.key))
        return [(path.name, signature(path)) for path in files]

    def has_failed(self) -> bool:
        return (self.stored_fingerprint(VIDEOS) or "").startswith(_FAILED)

    def standing_failure(self) -> str | None:
        """Why it failed, if nothing that could change that has changed since."""
        if self.has_failed() and self.stored_fingerprint(VIDEOS) == self._failure_stamp(self.file_signatures()):
            return str(self.read(VIDEOS)["error"][0].as_py())
        return None

    def record_failure(self, message: str, signatures: list[object]) -> None:
        """`signatures` are from before the work, so a file that failed while it was being copied is tried again."""
        if self.key in self.season.videos:
            super().write(VIDEOS, failed_row(self, message), self._failure_stamp(signatures))

    def _failure_stamp(self, signatures: list[object]) -> str:
        # The cores that a run gets differ from one run to the next, and cure nothing.
        settings = self.season.settings.model_dump(exclude={"inference": {"threads", "runs"}})
        return _FAILED + fingerprint(signatures, settings, self.season.events_fingerprint, VERSION)


def failed_row(video: Video, message: str) -> pa.Table:
    path = printable(video.relative_path().as_posix())
    return VIDEOS.build(video=video.key, path=path, status="failed", error=printable(message))


def printable(text: str) -> str:
    """A file name need not be valid Unicode, but a Parquet string must."""
    return text.encode(errors="replace").decode()
