"""A video's review: the rows that the page shows, and saving an edit without ever losing another's."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from throughball.errors import InputError, ThroughballError
from throughball.features.labels.alignment import align
from throughball.features.labels.annotations import Annotations, check_span
from throughball.features.labels.corrections import result_rows
from throughball.features.labels.edits import ConflictError, Edit, edit_review
from throughball.features.labels.files import read_annotations
from throughball.features.labels.review_file import ENDING, ReviewFile
from throughball.plumbing.files import read_bytes, write_atomically
from throughball.plumbing.sheet_file import LIMIT_MB
from throughball.reports.review.rows import page_rows
from throughball.reports.review.stored import StoredVideo, stored_video
from throughball.season_folder import SeasonFolder
from throughball.settings import VideoFacts
from throughball.tables.table import numbers
from throughball.tables.track_schemas import BASE_SCORES


@dataclass(frozen=True)
class Review:
    season: SeasonFolder
    key: str

    @cached_property
    def video(self) -> StoredVideo:
        return stored_video(self.season, self.key)

    @cached_property
    def file(self) -> Path:
        """The review file. It keeps its name when its video is renamed."""
        for path in self._annotation_files:
            if path.name.lower().endswith(ENDING):
                return path
        usual = self.season.annotations_folder / f"{self.key}{ENDING}"
        # That name may be taken by the review of a video that once had this key.
        return usual.with_name(f"{self.key}.{self.video.content_hash[:8]}{ENDING}") if usual.exists() else usual

    def load(self) -> dict[str, Any]:
        """All that the page needs when it opens."""
        scores = numbers(self.video.table(BASE_SCORES, ["in_pass"]), "in_pass")
        return self._shown() | {
            "content_hash": self.video.content_hash,
            "duration_s": self.video.duration_s,
            "scores": np.rint(scores * 100).astype(int).tolist(),
        }

    def save(self, edit: Edit, content_hash: str) -> dict[str, Any]:
        """Makes an edit of the video that has this hash, and returns the rows once the file is on disk."""
        if content_hash != self.video.content_hash:
            raise ConflictError("the video has been replaced, so reload the page")
        self._check_times(edit)
        with self.season.lock(self.file.name):
            stored = self._bytes()
            review = self._read(stored)
            kicks = align(self.video.findings, self._annotations(review))
            content = edit_review(review, edit, kicks, self.video.findings, has_proposals=self.video.has_proposals)
            if self._bytes() != stored:  # an editor doesn't take our lock
                raise ThroughballError(f"{self.file}: another program is writing it")
            if content:
                write_atomically(self.file, content)
            return self._shown()

    def _shown(self) -> dict[str, Any]:
        """The rows come from the same two calls that make `passes` and `shots`."""
        findings, settings = self.video.findings, self.season.settings
        annotations = self._annotations(self._read(self._bytes()))
        facts = settings.videos.get(self.key, VideoFacts())
        kicks = align(findings, annotations)
        results = result_rows(findings, kicks, self.video.context, facts, restarts=settings.passes.restarts)
        return {
            "rows": page_rows(kicks, results, findings),
            "watched": annotations.watched,
            "has_proposals": self.video.has_proposals,
        }

    def _check_times(self, edit: Edit) -> None:
        """No edit may leave a file that can't be read again."""
        spans: list[tuple[float, float | None]] = [*edit.watched, *(edit.undo.watched_before if edit.undo else ())]
        spans += [(given.start_s, given.end_s) for given in (edit.now, edit.undo and edit.undo.decision) if given]
        try:
            for start_s, end_s in spans:
                check_span(f"the row at {start_s:.2f} s", start_s, end_s, self.video.duration_s)
        except InputError as error:
            raise ConflictError(str(error)) from error

    def _bytes(self) -> bytes | None:
        return read_bytes(self.file, LIMIT_MB) if self.file.exists() else None

    def _read(self, content: bytes | None) -> ReviewFile:
        return _review_file(self.file, content, self.video.duration_s, self.video.content_hash)

    def _annotations(self, review: ReviewFile) -> Annotations:
        return review.annotations().over(self._sheets)

    @cached_property
    def _sheets(self) -> Annotations:
        others = [path for path in self._annotation_files if path != self.file]
        return read_annotations(self.key, others, self.video.duration_s, player_offset_s=self.video.player_offset_s)

    @cached_property
    def _annotation_files(self) -> list[Path]:
        return self.season.annotation_files(self.key)


@lru_cache(maxsize=1)
def _review_file(path: Path, content: bytes | None, duration_s: float, content_hash: str) -> ReviewFile:
    """The file that has this `content`. Each edit starts from what the last one left, so that is read only once."""
    return ReviewFile(path, content_hash) if content is None else ReviewFile.read(path, duration_s, content_hash)
