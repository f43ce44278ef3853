"""Between the per-frame tables and the arrays that the geometry works on."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from features.geometry.ball_track import BallTrack, track_ball
from features.geometry.camera import CameraPath, Places
from features.geometry.detections import BALL_CANDIDATES, MAX_PLAYERS, Kind
from features.geometry.object_positions import object_position_vectors
from features.geometry.scene import Floats, Scene
from features.tables.schemas import BALL_TRACK, OBJECT_POSITIONS, PER_FRAME
from features.tables.table import numbers


def per_frame(frames: pa.Table) -> dict[str, pa.ChunkedArray]:
    """The columns that every per-frame table starts with."""
    return {column.name: frames[column.name] for column in PER_FRAME}


def camera_shots(frames: pa.Table) -> list[slice]:
    cuts = np.flatnonzero(np.diff(numbers(frames, "camera_shot"))) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(frames)])]


def places(rows: pa.Table, prefix: str = "") -> Places:
    return numbers(rows, f"{prefix}x_px") + 1j * numbers(rows, f"{prefix}y_px")


def scenes(frames: pa.Table, detections: pa.Table) -> Iterator[tuple[slice, Scene]]:
    """Each camera shot's frames, and its scene."""
    size = complex(frames["width_px"][0].as_py(), frames["height_px"][0].as_py())
    scale, shift = numbers(frames, "zoom") * np.exp(1j * numbers(frames, "roll_rad")), places(frames, "pan_")
    balls, _, ball_scores = _slots(detections, "ball", len(frames), BALL_CANDIDATES)
    centres, heights, _ = _slots(detections, "player", len(frames), MAX_PLAYERS)
    for shot in camera_shots(frames):
        camera = CameraPath.from_steps(scale[shot], shift[shot])
        yield (
            shot,
            Scene(size, camera, balls[shot], ball_scores[shot], centres[shot] + 0.5j * heights[shot], heights[shot]),
        )


def object_positions_table(frames: pa.Table, detections: pa.Table) -> pa.Table:
    vectors = [object_position_vectors(scene) for _, scene in scenes(frames, detections)]
    return OBJECT_POSITIONS.build(**per_frame(frames), opv=np.concatenate(vectors))


def ball_track_table(frames: pa.Table, detections: pa.Table) -> pa.Table:
    tracks = [(track_ball(scene), scene.camera) for _, scene in scenes(frames, detections)]
    ball = np.concatenate([track.places for track, _ in tracks])
    steady = np.concatenate([camera.steady(track.places) for track, camera in tracks])
    scores = np.concatenate([track.scores for track, _ in tracks])
    return BALL_TRACK.build(
        **per_frame(frames),
        camera_shot=frames["camera_shot"],
        state=np.select([np.isfinite(scores), np.isfinite(ball)], ["seen", "filled"], "lost"),
        x_px=ball.real,
        y_px=ball.imag,
        steady_x_px=steady.real,
        steady_y_px=steady.imag,
        confidence=scores,
    )


def shot_track(ball_track: pa.Table, shot: slice) -> BallTrack:
    rows = ball_track[shot]
    return BallTrack(places(rows), numbers(rows, "confidence"))


def _slots(detections: pa.Table, kind: Kind, frames: int, slots: int) -> tuple[Places, Floats, Floats]:
    """Centres, heights and scores, each (frames, slots). The rows are in frame order."""
    rows = detections.filter(pc.field("kind") == kind)
    frame = rows["frame"].to_numpy()
    where = frame, np.arange(len(frame)) - np.searchsorted(frame, frame)
    x, y, heights, scores = grid = np.full((4, frames, slots), np.nan)
    for values, column in zip(grid, ("x_px", "y_px", "height_px", "confidence"), strict=True):
        values[where] = numbers(rows, column)
    return x + 1j * y, heights, scores
