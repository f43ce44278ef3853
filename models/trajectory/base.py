"""The bundled pass model over a video's tables."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from throughball.features.geometry.ball_track import BallTrack, track_ball
from throughball.features.geometry.frame_tables import (
    ball_track_table,
    camera_shots,
    is_wide,
    per_frame,
    picture_lateness,
    scenes,
    stored_track,
)
from throughball.features.geometry.kit_table import fit_kits, kits_table, stored_kits
from throughball.features.geometry.object_positions import object_position_vectors
from throughball.features.geometry.scene import Floats, Scene
from throughball.features.geometry.trajectory import as_matrix, trajectory_features
from throughball.features.passes import detected_table
from throughball.models.pass_model import Array
from throughball.models.trajectory.bundled import bundled, bundled_scorer
from throughball.models.trajectory.events import MIN_CONFIDENCE, KickKind, kicks_by_camera_shot
from throughball.models.trajectory.scores import COMPLETED, FIRST_KIT, HEADS
from throughball.settings import PassSettings
from throughball.tables.table import Table
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES, KITS, OBJECT_POSITIONS

_MIN_SCENE_FRAMES = 4
_MIN_PLAYERS = 2


def tracking_tables(frames: pa.Table, detections: pa.Table) -> dict[Table, pa.Table]:
    """Return `kits`, `object_positions`, `ball_track` and `base_scores`. Each scene is built once, for all of them."""
    kits, wide, lateness = fit_kits(frames, detections), is_wide(frames), picture_lateness(frames)
    vectors, tracks = [], []
    scores = np.zeros((len(frames), len(HEADS)), np.float32)
    scores[:, [FIRST_KIT, COMPLETED]] = np.nan  # where nothing is scored there is no kick, and these are unknown
    for rows, scene in scenes(frames, detections, kits):
        vectors.append(object_position_vectors(scene))
        tracks.append(track_ball(scene.only(wide[rows])))
        track = tracks[-1].as_stored()  # so that a model that reads the table gets the same features
        if _can_be_scored(scene, track):
            features = trajectory_features(scene, track, lateness[rows])
            scores[rows] = bundled_scorer()(as_matrix(features, bundled().features))
    return {
        KITS: kits_table(frames, kits),
        OBJECT_POSITIONS: OBJECT_POSITIONS.build(**per_frame(frames), opv=np.concatenate(vectors)),
        BALL_TRACK: ball_track_table(frames, tracks),
        BASE_SCORES: BASE_SCORES.build(**per_frame(frames), **dict(zip(HEADS, scores.T, strict=True))),
    }


def trajectory_inputs(
    names: Sequence[str], frames: pa.Table, detections: pa.Table, kits: pa.Table, ball_track: pa.Table
) -> tuple[Array, list[slice]]:
    """Return the named features, (frames, names), and the camera shots that can be scored."""
    features, usable = np.zeros((len(frames), len(names)), np.float32), []
    lateness = picture_lateness(frames)
    for rows, scene in scenes(frames, detections, stored_kits(kits)):
        track = stored_track(ball_track[rows])
        if _can_be_scored(scene, track):
            features[rows] = as_matrix(trajectory_features(scene, track, lateness[rows]), names)
            usable.append(rows)
    return features, usable


def kicks_in(frames: pa.Table, base_scores: pa.Table, min_confidence: float, kind: KickKind = "pass") -> Floats:
    """Return the bundled model's passes, or its shots at goal: (n, 3) of start frame, end frame and confidence."""
    scores = np.column_stack([base_scores[head].to_numpy() for head in HEADS])
    return kicks_by_camera_shot(scores, camera_shots(frames), min_confidence, kind, bundled().model.confidence_power)


def base_passes_table(frames: pa.Table, base_scores: pa.Table, settings: PassSettings) -> pa.Table:
    found = kicks_in(frames, base_scores, settings.min_confidence or MIN_CONFIDENCE)
    return detected_table(frames, found, bundled().name)


def base_shots_table(frames: pa.Table, base_scores: pa.Table) -> pa.Table:
    """Return the bundled model's shots at goal, with the columns of `base_passes`."""
    return detected_table(frames, kicks_in(frames, base_scores, MIN_CONFIDENCE, "shot"), bundled().name)


def _can_be_scored(scene: Scene, track: BallTrack) -> bool:
    """Say whether a camera shot is long enough, and shows enough of a ball and of players."""
    has_players = np.isfinite(scene.feet).sum() >= _MIN_PLAYERS * len(scene)
    return bool(len(scene) >= _MIN_SCENE_FRAMES and track.seen.any() and has_players)
