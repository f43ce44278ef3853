"""The bundled pass model over a video's tables."""

from functools import cache

import numpy as np
import pyarrow as pa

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
    scores = np.column_stack([base_scores[head].to_numpy() for head in HEADS])
    found = [
        find_passes(scores[shot], threshold) + np.array([shot.start, shot.start, 0]) for shot in camera_shots(frames)
    ]
    start, end, confidence = np.concatenate(found).T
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
