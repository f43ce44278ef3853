"""What downstream readers come for: `passes`, and `videos` to say what it covers."""

from pathlib import PurePath

import pyarrow as pa

from assets.recipe import Recipe, Video
from assets.tracking import pass_facts
from assets.video_asset import video_asset
from features.passes import passes_table
from features.tables.schemas import BALL_TRACK, BASE_PASSES, EMBEDDINGS, FRAMES, OBJECT_POSITIONS, PASSES, VIDEOS
from features.videos import done_video_row


def _relative_path(video: Video) -> PurePath:
    return video.season.video_file(video.key).relative_to(video.season.videos_folder)


@video_asset(Recipe(PASSES, 1, (BASE_PASSES,)), "results", pass_facts)
def passes(video: Video) -> pa.Table:
    return passes_table(video.read(BASE_PASSES))


@video_asset(
    # It waits for the graph's every leaf, so that `done` means all of it.
    Recipe(VIDEOS, 1, (FRAMES, EMBEDDINGS, OBJECT_POSITIONS, BALL_TRACK, PASSES), _relative_path),
    "results",
    lambda rows: rows.select(["status", "quality", "passes"]).to_pylist()[0],
)
def videos(video: Video) -> pa.Table:
    tables = video.read(FRAMES), video.read(BALL_TRACK), video.read(PASSES)
    return done_video_row(_relative_path(video), video.content_hash(), *tables)
