"""A video of a season, as the assets see it."""

from functools import cached_property
from pathlib import Path, PurePath
from typing import Self

from throughball.assets.names import VIDEO_PARTITIONS
from throughball.assets.recipe import Part
from throughball.features.labels.annotations import Annotations
from throughball.features.labels.files import read_annotations
from throughball.features.quality import failed_video_row
from throughball.features.video.discover import relative
from throughball.plumbing.files import signature
from throughball.season_folder import VERSION, SeasonFolder
from throughball.settings import VideoFacts
from throughball.tables.catalogue import VIDEO_TABLES
from throughball.tables.frame_schemas import DETECTIONS, EMBEDDINGS, FRAMES
from throughball.tables.store import fingerprint
from throughball.tables.table import Table
from throughball.tables.video_schemas import EXPORTS, VIDEOS

_FAILED = "failed"


class Video(Part):
    partitions = VIDEO_PARTITIONS
    tables = VIDEO_TABLES

    def content_hash(self) -> str:
        return self.season.hash_of(self.season.video_file(self.key))

    def relative_path(self) -> PurePath:
        return relative(self.season.videos[self.key][0], self.season.videos_folder)

    def duration_s(self) -> float:
        return float(self.read(FRAMES)["until_s"][-1].as_py())

    def facts(self) -> VideoFacts:
        return self.season.settings.videos.get(self.key, VideoFacts())

    def annotations(self) -> Annotations:
        return read_annotations(self.key, self.annotation_files(), self.duration_s(), self.content_hash())

    def annotation_hashes(self) -> list[tuple[str, str]]:
        return [(path.name, self.season.hash_of(path)) for path in self.annotation_files()]

    def annotation_files(self) -> list[Path]:
        return self.season.annotations[0].get(self.key, [])

    def exported_files(self) -> list[Path]:
        listed = self.read(EXPORTS)["path"].to_pylist() if super().stored_fingerprint(EXPORTS) else []
        return [self.season.store.root / path for path in listed]

    def stored_fingerprint(self, table: Table) -> str | None:
        """`exported_files` counts as missing when one of its files is."""
        is_whole = table is not EXPORTS or all(file.exists() for file in self.exported_files())
        return super().stored_fingerprint(table) if is_whole else None

    def retire(self) -> None:
        """Exports are quick to make again, so they are deleted."""
        for file in (*self.exported_files(), self.season.store.path(EXPORTS, self.key)):
            file.unlink(missing_ok=True)
        super().retire()

    def has_failed(self) -> bool:
        return (self.stored_fingerprint(VIDEOS) or "").startswith(_FAILED)

    def standing_failure(self) -> str | None:
        """Why it failed, if nothing that could change that has changed since."""
        if self.has_failed() and self.stored_fingerprint(VIDEOS) == self._failure_stamp():
            return str(self.read(VIDEOS)["error"][0].as_py())
        return None

    def file_signatures(self) -> list[object]:
        return [(path.name, signature(path)) for path in (*self.season.videos[self.key], *self.annotation_files())]

    def _failure_stamp(self) -> str:
        settings = self.season.settings.model_dump(exclude={"inference"})
        return _FAILED + fingerprint(self._signatures, settings, self.season.events_fingerprint, VERSION)

    @cached_property
    def _signatures(self) -> list[object]:
        return self.file_signatures()

    @classmethod
    def of_partition(cls, season: SeasonFolder, partition: str) -> Self:
        """It notes its files now: one that fails because it was still being copied must be tried again."""
        video = cls(season, partition)
        if partition in season.videos:
            video._signatures  # noqa: B018
        return video

    def record_failure(self, table: Table | None, message: str) -> None:
        if table in (FRAMES, EMBEDDINGS, DETECTIONS):  # whatever is stored came from an earlier file
            self.retire()
        if self.key in self.season.videos:
            self.season.store.write(
                VIDEOS, self.key, failed_video_row(self.key, self.relative_path(), message), self._failure_stamp()
            )
