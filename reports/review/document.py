"""A video's review: what the pipeline proposes, and the person's marks, saved without ever losing another's edit."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from throughball.errors import ThroughballError
from throughball.features.labels.annotations import SAME_MOMENT_S, Annotations, Mark, check_span, checked
from throughball.features.labels.review_file import ENDING, check_made_on, review_csv
from throughball.features.labels.sheets import read_sheet
from throughball.features.matching import match_times
from throughball.features.video.container import probe
from throughball.plumbing.files import local_copy, write_atomically
from throughball.season_folder import SeasonFolder
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.label_schemas import ALIGNMENT, PERIODS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.table import Table, numbers
from throughball.tables.track_schemas import BASE_SCORES
from throughball.tables.video_schemas import VIDEOS

_SHOWN = (
    "start_s",
    "end_s",
    "confidence",
    "source",
    "event_id",
    "team",
    "player",
    "kit",
    "completed",
    "is_replay",
    "in_play",
)


class ConflictError(ThroughballError):
    """The file is no longer as the page last saw it."""


class PageMark(msgspec.Struct):
    kind: Literal["pass", "shot", "not_pass"]
    start_s: float
    end_s: float | None = None
    event_id: str | None = None
    origin: Literal["tagged", "accepted"] = "tagged"


class Edit(msgspec.Struct):
    version: str
    content_hash: str
    marks: list[PageMark]
    reviewed: list[tuple[float, float]]


@dataclass(frozen=True)
class Review:
    season: SeasonFolder
    key: str

    @property
    def file(self) -> Path:
        existing = (path for path in self.season.annotation_files(self.key) if path.name.lower().endswith(ENDING))
        return next(existing, self.season.annotations_folder / f"{self.key}{ENDING}")

    @property
    def content_hash(self) -> str:
        return self.season.hash_of(self.season.video_file(self.key))

    def table(self, table: Table, columns: list[str] | None = None) -> pa.Table:
        """No rows unless the last run saw the video as it is now."""
        store = self.season.store
        if not (store.fingerprint(VIDEOS, self.key) and store.fingerprint(table, self.key)):
            return table.empty()
        is_current = store.read(VIDEOS, self.key)["content_hash"][0].as_py() == self.content_hash
        return store.read(table, self.key, columns) if is_current else table.empty()

    def duration_s(self) -> float:
        ends = self.table(FRAMES, ["until_s"])["until_s"]
        return float(ends[-1].as_py()) if len(ends) else _probed(self.season.video_file(self.key), self.content_hash)

    def load(self) -> dict[str, Any]:
        version, duration_s, own = self._version(), self.duration_s(), Annotations()
        if version:
            check_made_on(self.file, self.content_hash)
            own = read_sheet(self.file, duration_s, corrections=True)
        proposals = self._proposals()
        links = dict(
            zip(
                *match_times(own.starts_s(), [row["start_s"] for row in proposals], SAME_MOMENT_S, most=False),
                strict=True,
            )
        )
        marks = [
            {name: getattr(mark, name) for name in PageMark.__struct_fields__}
            | {"proposal": int(links[i]) if i in links else None}
            for i, mark in enumerate(own.marks)
        ]
        scores = numbers(self.table(BASE_SCORES, ["in_pass"]), "in_pass")
        return {
            "version": version,
            "content_hash": self.content_hash,
            "duration_s": duration_s,
            "proposals": proposals,
            "marks": marks,
            "reviewed": own.reviewed,
            "scores": np.rint(scores * 100).astype(int).tolist(),
        }

    def save(self, edit: Edit) -> str:
        """Returns the new version, once the file is on disk."""
        duration_s = self.duration_s()
        marks = [Mark(f"The mark at {m.start_s:.2f} s", **msgspec.structs.asdict(m)) for m in edit.marks]
        for start_s, end_s in edit.reviewed:
            check_span("A reviewed stretch", start_s, end_s, duration_s)
        content = review_csv(Annotations(checked(self.file, marks, duration_s), edit.reviewed), self.content_hash)
        with self.season.lock(self.file.name):
            if edit.version != self._version() or edit.content_hash != self.content_hash:
                raise ConflictError(f"{self.file.name} or its video has been changed elsewhere")
            write_atomically(self.file, content)
        return hashlib.sha256(content).hexdigest()

    def _version(self) -> str:
        return hashlib.sha256(self.file.read_bytes()).hexdigest() if self.file.exists() else ""

    def _proposals(self) -> list[dict[str, Any]]:
        """Passes and shots, and the provider's events that have neither."""
        alignment, is_synced = self.table(ALIGNMENT), len(self.table(PERIODS)) > 0
        clocks = dict(zip(alignment["event_id"].to_pylist(), alignment["clock_s"].to_pylist(), strict=True))
        rows = [
            row | {"kind": kind}
            for kind, table in (("pass", PASSES), ("shot", SHOTS))
            for row in self.table(table).to_pylist()
        ]
        shown = {row["event_id"] for row in rows}
        rows += [
            row for row in alignment.filter(pc.field("source") == "clock").to_pylist() if row["event_id"] not in shown
        ]
        return [
            {name: row.get(name) for name in ("kind", *_SHOWN)}
            | {
                "clock_s": row["event_id"] and clocks.get(row["event_id"]),
                "no_event": is_synced and not row["event_id"],
            }
            for row in sorted(rows, key=lambda row: row["start_s"])
        ]


@lru_cache
def _probed(video: Path, content_hash: str) -> float:
    with local_copy(video) as path:
        return probe(path)
