"""What the review page reads of a video's tables. They count only if they were made from the file as it is now."""

import math
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa

from throughball.features.geometry.scene import Floats
from throughball.features.labels.kicks import Findings
from throughball.features.passes import as_shots
from throughball.features.video.container import probe
from throughball.features.video.decode import player_offset_s
from throughball.models.trajectory.base import base_shots_table
from throughball.models.trajectory.context import KickContext
from throughball.plumbing.files import local_copy
from throughball.season_folder import SeasonFolder
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.label_schemas import PERIODS
from throughball.tables.pass_schemas import BASE_PASSES, BASE_SHOTS, PINNED_PASSES
from throughball.tables.table import Table
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES, KITS

_CONTEXT_TABLES = (FRAMES, DETECTIONS, KITS, BALL_TRACK, BASE_SCORES)
_SHOWN_CONTEXT = ("kit", "completed", "is_replay")


class StoredVideo:
    """It keeps what it has worked out, so that an edit of a long match is quick. `stored_video` gives a current one."""

    def __init__(self, season: SeasonFolder, key: str) -> None:
        self.season, self.key = season, key
        self.content_hash = season.hash_of(season.video_file(key))
        self._passes = PINNED_PASSES if season.settings.passes.model else BASE_PASSES
        tables = (*_CONTEXT_TABLES, self._passes, BASE_SHOTS, PERIODS)
        is_current = season.decoded_hash(key) == self.content_hash
        self._stamps = {table: season.store.fingerprint(table, key) for table in tables if is_current}
        self._known: dict[tuple[float, float | None], tuple[Any, ...]] = {}

    @property
    def has_proposals(self) -> bool:
        return bool(self._stamps.get(self._passes))

    @property
    def version(self) -> object:
        """It changes whenever anything that this reads does."""
        return (
            self.season.root,
            self.key,
            self.content_hash,
            tuple(self._stamps.items()),
            self.season.events_fingerprint,
        )

    def table(self, table: Table, columns: list[str] | None = None) -> pa.Table:
        """The video's rows, or none if no run has made them. Shots are proposed even if a run stopped short of them."""
        if table is BASE_SHOTS and not self._stamps.get(table) and self._stamps.get(BASE_SCORES):
            return as_shots(base_shots_table(self.table(FRAMES), self.table(BASE_SCORES)))
        return self.season.store.read(table, self.key, columns) if self._stamps.get(table) else table.empty()

    @cached_property
    def duration_s(self) -> float:
        if len(ends := self.table(FRAMES, ["until_s"])["until_s"]):
            return float(ends[-1].as_py())
        with local_copy(self.season.video_file(self.key)) as path:
            return probe(path)

    @cached_property
    def player_offset_s(self) -> float:
        """What a player shows at the tables' time 0. Sheets are on the player's clock."""
        if len(offsets := self.table(FRAMES, ["player_offset_s"])["player_offset_s"].drop_null()):
            return float(offsets[0].as_py())
        with local_copy(self.season.video_file(self.key)) as path:
            return player_offset_s(path)

    @cached_property
    def findings(self) -> Findings:
        return Findings.read(self.key, self.table, self.season.store, self._passes)

    def context(self, start_s: Floats, end_s: Floats) -> dict[str, Any]:
        """The pipeline's `Context`, cut down to the columns that the page shows. Each span is worked out once."""
        spans = [(start, None if math.isnan(end) else end) for start, end in zip(start_s, end_s, strict=True)]
        if self._kick_context and (new := [span for span in spans if span not in self._known]):
            columns = self._kick_context(*np.array(new, float).T)
            self._known |= zip(new, zip(*(columns[name] for name in _SHOWN_CONTEXT), strict=True), strict=True)
        values = [self._known.get(span, (None,) * len(_SHOWN_CONTEXT)) for span in spans]
        return {name: [row[index] for row in values] for index, name in enumerate(_SHOWN_CONTEXT)}

    @cached_property
    def _kick_context(self) -> KickContext | None:
        return KickContext(*map(self.table, _CONTEXT_TABLES)) if all(map(self._stamps.get, _CONTEXT_TABLES)) else None

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StoredVideo) and self.version == other.version

    def __hash__(self) -> int:
        return hash(self.version)


def stored_video(season: SeasonFolder, key: str) -> StoredVideo:
    """The video's tables as they are now. While they stay the same, so does the object."""
    return _first_equal(StoredVideo(season, key))


@lru_cache(maxsize=2)
def _first_equal(video: StoredVideo) -> StoredVideo:
    return video
