"""Every table."""

from features.tables import ball_schemas as ball
from features.tables import label_schemas as label
from features.tables import model_schemas as model
from features.tables import schemas as video

VIDEO_TABLES = (
    *(video.PASSES, video.SHOTS, video.VIDEOS, video.EXPORTS),
    *(video.FRAMES, video.EMBEDDINGS, video.DETECTIONS, video.OBJECT_POSITIONS),
    *(video.BALL_TRACK, video.BASE_SCORES, video.BASE_PASSES),
    *(label.PERIODS, label.ALIGNMENT, label.LABELS, label.DISAGREEMENTS),
)
"""The tables with a part for each video."""
TRIAL_TABLES = (model.TRAINING, model.PREDICTIONS, model.METRICS, model.SEARCH)
"""The tables with a part for each scenario and model."""
BALL_TABLES = (ball.BALL_PATCHES, ball.DESCRIPTOR_COMPARISON, ball.PATCH_VERDICTS, ball.BALL_POSITIONS)
TABLES = (*VIDEO_TABLES, label.EVENTS, *TRIAL_TABLES, *BALL_TABLES)
