"""The bundled pass model over a video's tables."""

from functools import cache

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.frame_tables import camera_shots, per_frame, scenes, shot_track
from throughball.features.geometry.scene import Floats
from throughball.features.geometry.trajectory import FEATURES, trajectory_features
from throughball.features.passes import detected_table
from throughball.features.video.picture import FPS
from throughball.models.trajectory.events import MIN_CONFIDENCE, find_kicks
from throughball.models.trajectory.scores import FIRST_KIT, HEADS, TrajectoryModel
from throughball.models.weights_file import TRAJECTORY, load_weights
from throughball.plumbing.files import content_hash
from throughball.settings import PassSettings
from throughball.tables.table import numbers
from throughball.tables.track_schemas import BASE_SCORES

Array = NDArray[np.float32]
_MIN_SHOT_FRAMES = 4
_MIN_PLAYERS = 2


@cache
def model_name() -> str:
    return f"bundled-{content_hash(TRAJECTORY)[:8]}"


@cache
def least_completed() -> float:
    """A pass whose `completed` score is lower has failed."""
    return float(load_weights(TRAJECTORY, "trajectory")[1]["least_completed"])


@cache
def _bundled() -> TrajectoryModel:
    return TrajectoryModel(load_weights(TRAJECTORY, "trajectory")[0])


def trajectory_inputs(frames: pa.Table, detections: pa.Table, ball_track: pa.Table) -> tuple[Array, list[slice]]:
    """Features, (frames, FEATURES), and the camera shots that show enough of a ball and of players to be scored."""
    features, usable = np.zeros((len(frames), FEATURES), np.float32), []
    # The floor keeps a frozen picture's frames in order.
    lateness = np.maximum((numbers(frames, "picture_s") - numbers(frames, "time_s")) * FPS, -0.1)
    for shot, scene in scenes(frames, detections, with_kits=True):
        track = shot_track(ball_track, shot)
        if (
            len(scene) >= _MIN_SHOT_FRAMES
            and track.seen.any()
            and np.isfinite(scene.feet).sum() >= _MIN_PLAYERS * len(scene)
        ):
            features[shot] = trajectory_features(scene, track, lateness[shot])
            usable.append(shot)
    return features, usable


def segment_scores(model: TrajectoryModel, features: Array, segments: list[slice]) -> Array:
    scores = np.zeros((len(features), len(HEADS)), np.float32)
    for segment in segments:
        scores[segment] = model(features[segment])
    return scores


def kicks_by_camera_shot(scores: Array, shots: list[slice], min_confidence: float, kind: str = "pass") -> Floats:
    """(n, 3) of start frame, end frame and confidence."""
    return np.concatenate(
        [find_kicks(scores[s], min_confidence, kind) + np.array([s.start, s.start, 0]) for s in shots]
    )


def kicks_in(frames: pa.Table, base_scores: pa.Table, min_confidence: float, kind: str = "pass") -> Floats:
    scores = np.column_stack([base_scores[head].to_numpy() for head in HEADS])
    return kicks_by_camera_shot(scores, camera_shots(frames), min_confidence, kind)


def base_scores_table(frames: pa.Table, detections: pa.Table, ball_track: pa.Table) -> pa.Table:
    scores = segment_scores(_bundled(), *trajectory_inputs(frames, detections, ball_track))
    scores[~scores.any(axis=1), FIRST_KIT:] = np.nan  # kit and outcome are unknown where nothing was scored
    return BASE_SCORES.build(**per_frame(frames), **dict(zip(HEADS, scores.T, strict=True)))


def base_passes_table(frames: pa.Table, base_scores: pa.Table, settings: PassSettings) -> pa.Table:
    found = kicks_in(frames, base_scores, settings.min_confidence or MIN_CONFIDENCE)
    return detected_table(frames, found, model_name())


def base_shots_table(frames: pa.Table, base_scores: pa.Table) -> pa.Table:
    """With the columns of `base_passes`."""
    return detected_table(frames, kicks_in(frames, base_scores, MIN_CONFIDENCE, "shot"), model_name())
