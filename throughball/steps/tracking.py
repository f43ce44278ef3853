"""From detections to the bundled model's passes."""

from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.models.weights_file import TRAJECTORY
from throughball.steps.part import Tables
from throughball.steps.step import step
from throughball.steps.video import Video
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.pass_schemas import BASE_PASSES
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES, KITS, OBJECT_POSITIONS

if TYPE_CHECKING:
    from throughball.features.passes import Context

CONTEXT_TABLES = (FRAMES, DETECTIONS, KITS, BALL_TRACK, BASE_SCORES)
"""What `kick_context` reads."""


def kick_context(video: Video) -> "Context":
    """Return what the video says about a kick at any time: its places, kit and outcome."""
    from throughball.models.trajectory.context import KickContext

    return KickContext(*map(video.read, CONTEXT_TABLES))


@step(
    Video,
    KITS,
    OBJECT_POSITIONS,
    BALL_TRACK,
    BASE_SCORES,
    version=3,
    inputs=(FRAMES, DETECTIONS),
    built_on={BASE_SCORES: (KITS, BALL_TRACK)},
    sources_by_output={BASE_SCORES: lambda video: video.season.hash_of(TRAJECTORY)},
)
def tracking(video: Video) -> Tables:
    """Make all that rests on the camera shots' scenes, so that those are built once."""
    from throughball.models.trajectory.base import tracking_tables

    return tracking_tables(video.read(FRAMES), video.read(DETECTIONS))


@step(
    Video,
    BASE_PASSES,
    version=2,
    inputs=(FRAMES, BASE_SCORES),
    sources=lambda video: video.season.settings.passes.min_confidence,
)
def base_passes(video: Video) -> pa.Table:
    from throughball.models.trajectory.base import base_passes_table

    return base_passes_table(video.read(FRAMES), video.read(BASE_SCORES), video.season.settings.passes)


STEPS = (tracking, base_passes)
