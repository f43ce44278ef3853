"""Every table."""

from throughball.tables import ball_schemas as ball
from throughball.tables import label_schemas as label
from throughball.tables import model_schemas as model
from throughball.tables.event_schemas import EVENTS
from throughball.tables.frame_schemas import DETECTIONS, EMBEDDINGS, FRAMES
from throughball.tables.pass_schemas import BASE_PASSES, PASSES, SHOTS
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES, OBJECT_POSITIONS
from throughball.tables.video_schemas import EXPORTS, VIDEOS

VIDEO_TABLES = (
    *(PASSES, SHOTS, VIDEOS, EXPORTS),
    *(FRAMES, EMBEDDINGS, DETECTIONS, OBJECT_POSITIONS),
    *(BALL_TRACK, BASE_SCORES, BASE_PASSES),
    *(label.PERIODS, label.ALIGNMENT, label.LABELS, label.DISAGREEMENTS),
)
"""The tables with a part for each video."""
EXPERIMENT_TABLES = (model.TRAINING, model.PREDICTIONS, model.METRICS, model.SEARCH)
"""The tables with a part for each scenario and model."""
BALL_TABLES = (ball.BALL_PATCHES, ball.DESCRIPTOR_COMPARISON, ball.PATCH_VERDICTS, ball.BALL_POSITIONS)
TABLES = (*VIDEO_TABLES, EVENTS, *EXPERIMENT_TABLES, *BALL_TABLES)
