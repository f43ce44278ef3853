"""What downstream readers come for: `passes`, `disagreements`, and `videos` to say what they cover."""

from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from assets.labelling import label_inputs
from assets.recipe import Recipe, Video
from assets.tracking import pass_facts
from assets.video_asset import video_asset
from features.tables.label_schemas import ALIGNMENT, DISAGREEMENTS, LABELS, PERIODS
from features.tables.schemas import (
    BALL_TRACK,
    BASE_PASSES,
    BASE_SCORES,
    EMBEDDINGS,
    FRAMES,
    OBJECT_POSITIONS,
    PASSES,
    VIDEOS,
)
from features.videos import done_video_row


def _relative_path(video: Video) -> PurePath:
    return video.season.video_file(video.key).relative_to(video.season.videos_folder)


def _kinds(rows: pa.Table) -> dict[str, Any]:
    return {group["values"]: group["counts"] for group in pc.value_counts(rows["kind"]).to_pylist()}


@video_asset(
    Recipe(PASSES, 1, (FRAMES, BALL_TRACK, BASE_PASSES, PERIODS, ALIGNMENT), label_inputs), "results", pass_facts
)
def passes(video: Video) -> pa.Table:
    from features.labels.corrections import corrected_passes

    return corrected_passes(
        video.key,
        video.read_frame(BASE_PASSES),
        video.read(BALL_TRACK),
        video.read_frame(PERIODS),
        video.read_frame(ALIGNMENT),
        video.annotations(),
        restarts=video.season.settings.passes.restarts,
    )


@video_asset(
    Recipe(DISAGREEMENTS, 1, (FRAMES, BALL_TRACK, BASE_SCORES, PERIODS, ALIGNMENT, PASSES), Video.annotation_hashes),
    "results",
    _kinds,
)
def disagreements(video: Video) -> pa.Table:
    from features.labels.disagreements import disagreements_table

    stretches, aligned, found = (video.read_frame(table) for table in (PERIODS, ALIGNMENT, PASSES))
    track, scores = video.read(BALL_TRACK), video.read(BASE_SCORES)
    return disagreements_table(video.key, stretches, aligned, found, video.annotations(), track, scores)


@video_asset(
    # It waits for the graph's every leaf, so that `done` means all of it.
    Recipe(
        VIDEOS,
        1,
        (FRAMES, EMBEDDINGS, OBJECT_POSITIONS, BALL_TRACK, PERIODS, LABELS, PASSES, DISAGREEMENTS),
        _relative_path,
    ),
    "results",
    lambda rows: rows.select(["status", "quality", "passes", "match_id"]).to_pylist()[0],
)
def videos(video: Video) -> pa.Table:
    tables = video.read(FRAMES), video.read(BALL_TRACK), video.read(PASSES), video.read(PERIODS)
    return done_video_row(_relative_path(video), video.content_hash(), *tables, video.facts().match)
