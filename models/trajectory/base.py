"""The bundled pass model over a video's tables."""

from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from features.files import content_hash
from features.geometry.frame_tables import camera_shots, per_frame, scenes, shot_track
from features.geometry.trajectory import trajectory_features
from features.passes import ball_places, pass_ids
from features.settings import PassSettings
from features.tables.schemas import BASE_PASSES, BASE_SCORES
from features.tables.table import numbers
from features.video.picture import FPS
from models.trajectory.events import find_passes
from models.trajectory.scores import HEADS, TrajectoryModel
from models.weights_file import TRAJECTORY, load_weights

_MIN_SHOT_FRAMES = 4


@cache
def model_name() -> str:
    return f"bundled-{content_hash(TRAJECTORY)[:8]}"


def base_scores_table(frames: pa.Table, detections: pa.Table, ball_track: pa.Table) -> pa.Table:
    model = TrajectoryModel(load_weights(TRAJECTORY, "trajectory")[0])
    scores = np.zeros((len(frames), len(HEADS)), np.float32)
    for shot, scene in scenes(frames, detections):
        track = shot_track(ball_track, shot)
        if len(scene) >= _MIN_SHOT_FRAMES and track.seen.any():
            scores[shot] = model(trajectory_features(scene, track))
    return BASE_SCORES.build(**per_frame(frames), **dict(zip(HEADS, scores.T, strict=True)))


def base_passes_table(
    frames: pa.Table, ball_track: pa.Table, base_scores: pa.Table, settings: PassSettings
) -> pa.Table:
    threshold = settings.min_confidence or load_weights(TRAJECTORY, "trajectory")[1]["min_confidence"]
    start, end, confidence = passes_in(frames, base_scores, threshold).T
    start_s, end_s = np.round(np.minimum(np.array([start, end]) / FPS, numbers(frames, "until_s")[-1]), 3)
    key = frames["video"][0].as_py()
    return BASE_PASSES.build(
        pass_id=pass_ids(key, start_s),
        video=key,
        start_s=start_s,
        end_s=end_s,
        confidence=confidence,
        model=model_name(),
        **ball_places(ball_track, start_s, end_s),
    )


def passes_in(frames: pa.Table, base_scores: pa.Table, min_confidence: float) -> NDArray[np.float64]:
    """(n, 3) of start frame, end frame and confidence, over all camera shots."""
    scores = np.column_stack([base_scores[head].to_numpy() for head in HEADS])
    shots = camera_shots(frames)
    return np.concatenate([find_passes(scores[s], min_confidence) + np.array([s.start, s.start, 0]) for s in shots])
