"""What each table of a video is made from, and so whether it is out of date.

Dagster never skips work by itself. A part's fingerprint covers its code version, its own inputs and its
upstream parts' fingerprints; the part is fresh while that still equals the one in its footer.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from assets.season import Season
from features.errors import ThroughballError
from features.labels.annotations import Annotations
from features.labels.files import read_annotations
from features.settings import VideoFacts
from features.tables.label_schemas import EVENTS
from features.tables.schemas import FRAMES
from features.tables.store import fingerprint
from features.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Video:
    season: Season
    key: str

    def read(self, table: Table) -> pa.Table:
        return self.season.store.read(table, self.key)

    def stored_fingerprint(self, table: Table) -> str | None:
        return self.season.events_fingerprint if table is EVENTS else self.season.store.fingerprint(table, self.key)

    def content_hash(self) -> str:
        return self.season.hash_of(self.season.video_file(self.key))

    def read_frame(self, table: Table) -> "pd.DataFrame":
        return self.read(table).to_pandas()

    def duration_s(self) -> float:
        return float(self.read(FRAMES)["until_s"][-1].as_py())

    def facts(self) -> VideoFacts:
        return self.season.settings.videos.get(self.key, VideoFacts())

    def annotations(self) -> Annotations:
        return read_annotations(self.key, self._annotation_files(), self.duration_s())

    def annotation_hashes(self) -> list[tuple[str, str]]:
        return [(path.name, self.season.hash_of(path)) for path in self._annotation_files()]

    def _annotation_files(self) -> list[Path]:
        return self.season.annotations[0].get(self.key, [])


@dataclass(frozen=True)
class Recipe:
    table: Table
    version: int
    """Raise it when a code change alters the table's numbers."""
    upstream: tuple[Table, ...] = ()
    inputs: Callable[[Video], object] = lambda _: None
    """The files' hashes and the settings that it depends on."""

    def fingerprint(self, video: Video) -> str:
        """Of the part that would be made now, from the upstream parts as they are stored."""
        stored = {table.name: video.stored_fingerprint(table) for table in self.upstream}
        if missing := [name for name, stamp in stored.items() if stamp is None]:
            raise ThroughballError(f"{video.key}: materialise {', '.join(missing)} before {self.table.name}")
        return fingerprint(self.table.name, self.table.format_version, self.version, self.inputs(video), stored)

    def is_fresh(self, video: Video) -> bool:
        try:
            return self.fingerprint(video) == video.stored_fingerprint(self.table)
        except ThroughballError:  # the asset meets the same error, and records it
            return False


def stale_tables(video: Video, recipes: Iterable[Recipe]) -> list[Table]:
    """`recipes` come upstream first."""
    stale: list[Table] = []
    for recipe in recipes:
        if any(table in stale for table in recipe.upstream) or not recipe.is_fresh(video):
            stale.append(recipe.table)
    return stale


def needed_for(wanted: Iterable[Table], recipes: list[Recipe]) -> list[Recipe]:
    needed = set(wanted)
    for recipe in reversed(recipes):
        if recipe.table in needed:
            needed.update(recipe.upstream)
    return [recipe for recipe in recipes if recipe.table in needed]
