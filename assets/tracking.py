"""From detections to the bundled model's passes."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from throughball.assets.feature_settings import TRACKER_VERSION
from throughball.assets.recipe import Recipe
from throughball.assets.table_asset import table_asset
from throughball.assets.video import Video
from throughball.features.geometry.frame_tables import ball_track_table, object_positions_table
from throughball.models.weights_file import TRAJECTORY
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.pass_schemas import BASE_PASSES
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES, OBJECT_POSITIONS


def _track_facts(rows: pa.Table) -> dict[str, Any]:
    return {
        f"share_{x['values']}": round(x["counts"] / len(rows), 3) for x in pc.value_counts(rows["state"]).to_pylist()
    }


def _score_facts(rows: pa.Table) -> dict[str, Any]:
    return {"share_in_pass": round(pc.mean(pc.greater(rows["in_pass"], 0.5)).as_py(), 3)}


def pass_facts(rows: pa.Table) -> dict[str, Any]:
    return {"mean_confidence": round(pc.mean(rows["confidence"]).as_py() or 0.0, 3)}


@table_asset(Recipe(Video, OBJECT_POSITIONS, 1, (FRAMES, DETECTIONS)), "video")
def object_positions(video: Video) -> pa.Table:
    return object_positions_table(video.read(FRAMES), video.read(DETECTIONS))


@table_asset(Recipe(Video, BALL_TRACK, TRACKER_VERSION, (FRAMES, DETECTIONS)), "video", _track_facts)
def ball_track(video: Video) -> pa.Table:
    return ball_track_table(video.read(FRAMES), video.read(DETECTIONS))


@table_asset(
    Recipe(Video, BASE_SCORES, 1, (FRAMES, DETECTIONS, BALL_TRACK), lambda video: video.season.hash_of(TRAJECTORY)),
    "video",
    _score_facts,
)
def base_scores(video: Video) -> pa.Table:
    from throughball.models.trajectory.base import base_scores_table

    return base_scores_table(video.read(FRAMES), video.read(DETECTIONS), video.read(BALL_TRACK))


@table_asset(
    Recipe(
        Video,
        BASE_PASSES,
        1,
        (FRAMES, BASE_SCORES),
        lambda video: video.season.settings.passes.min_confidence,
    ),
    "video",
    pass_facts,
)
def base_passes(video: Video) -> pa.Table:
    from throughball.models.trajectory.base import base_passes_table

    return base_passes_table(video.read(FRAMES), video.read(BASE_SCORES), video.season.settings.passes)
