"""From detections to the bundled model's passes."""

from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.features.geometry.frame_tables import ball_track_table, object_positions_table
from throughball.models.weights_file import TRAJECTORY
from throughball.steps.feature_settings import TRACKER_VERSION
from throughball.steps.step import step
from throughball.steps.video import Video
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.pass_schemas import BASE_PASSES
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES, OBJECT_POSITIONS

if TYPE_CHECKING:
    from throughball.features.passes import Context

CONTEXT_TABLES = (FRAMES, DETECTIONS, BALL_TRACK, BASE_SCORES)
"""What `kick_context` reads."""


def kick_context(video: Video) -> "Context":
    """What the video says about a kick at any time: its places, kit and outcome."""
    from throughball.models.trajectory.context import KickContext

    return KickContext(*map(video.read, CONTEXT_TABLES))


@step(Video, OBJECT_POSITIONS, version=1, inputs=(FRAMES, DETECTIONS))
def object_positions(video: Video) -> pa.Table:
    return object_positions_table(video.read(FRAMES), video.read(DETECTIONS))


@step(Video, BALL_TRACK, version=TRACKER_VERSION, inputs=(FRAMES, DETECTIONS))
def ball_track(video: Video) -> pa.Table:
    return ball_track_table(video.read(FRAMES), video.read(DETECTIONS))


@step(
    Video,
    BASE_SCORES,
    version=1,
    inputs=(FRAMES, DETECTIONS, BALL_TRACK),
    sources=lambda video: video.season.hash_of(TRAJECTORY),
)
def base_scores(video: Video) -> pa.Table:
    from throughball.models.trajectory.base import base_scores_table

    return base_scores_table(video.read(FRAMES), video.read(DETECTIONS), video.read(BALL_TRACK))


@step(
    Video,
    BASE_PASSES,
    version=1,
    inputs=(FRAMES, BASE_SCORES),
    sources=lambda video: video.season.settings.passes.min_confidence,
)
def base_passes(video: Video) -> pa.Table:
    from throughball.models.trajectory.base import base_passes_table

    return base_passes_table(video.read(FRAMES), video.read(BASE_SCORES), video.season.settings.passes)


STEPS = (object_positions, ball_track, base_scores, base_passes)
