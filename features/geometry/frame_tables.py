"""Between the per-frame tables and the arrays that the geometry works on."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from throughball.features.geometry.ball_track import BallTrack, track_ball
from throughball.features.geometry.camera import CameraPath, Places
from throughball.features.geometry.detections import BALL_CANDIDATES, MAX_PLAYERS
from throughball.features.geometry.kits import Kits, as_points
from throughball.features.geometry.object_positions import object_position_vectors
from throughball.features.geometry.scene import Floats, Scene
from throughball.tables.columns import PER_FRAME
from throughball.tables.table import numbers
from throughball.tables.track_schemas import BALL_TRACK, OBJECT_POSITIONS

_KIT_SAMPLE = 5000


def per_frame(frames: pa.Table) -> dict[str, pa.ChunkedArray]:
    """The columns that every per-frame table starts with."""
    return {column.name: frames[column.name] for column in PER_FRAME}


def camera_shots(frames: pa.Table) -> list[slice]:
    cuts = np.flatnonzero(np.diff(numbers(frames, "camera_shot"))) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(frames)])]


def places(rows: pa.Table, prefix: str = "") -> Places:
    return numbers(rows, f"{prefix}x_px") + 1j * numbers(rows, f"{prefix}y_px")


def scene_cameras(frames: pa.Table) -> Iterator[tuple[slice, CameraPath]]:
    scale, shift = numbers(frames, "zoom") * np.exp(1j * numbers(frames, "roll_rad")), places(frames, "pan_")
    return ((shot, CameraPath.from_steps(scale[shot], shift[shot])) for shot in camera_shots(frames))


def scenes(frames: pa.Table, detections: pa.Table, *, with_kits: bool = False) -> Iterator[tuple[slice, Scene]]:
    """Each camera shot's frames, and its scene."""
    size = complex(frames["width_px"][0].as_py(), frames["height_px"][0].as_py())
    grass_top = pc.list_flatten(frames["grass_top"]).to_numpy().reshape(len(frames), -1)
    balls, players = (detections.filter(pc.field("kind") == kind) for kind in ("ball", "player"))
    kits = None
    if with_kits:
        sample = players.take(np.arange(0, len(players), len(players) // _KIT_SAMPLE + 1))
        kits = Kits.fit(_kit_points(sample.filter(is_wide(frames)[sample["frame"].to_numpy()])))
    ball_frames, player_frames = balls["frame"].to_numpy(), players["frame"].to_numpy()
    for shot, camera in scene_cameras(frames):
        own_balls, own_players = (
            rows[slice(*np.searchsorted(frame, [shot.start, shot.stop]))]
            for rows, frame in ((balls, ball_frames), (players, player_frames))
        )
        x, y, scores = _slots(
            own_balls, shot, BALL_CANDIDATES, *(numbers(own_balls, c) for c in ("x_px", "y_px", "confidence"))
        )
        points = _kit_points(own_players) if kits else np.empty(0)
        own_kits = kits.in_shot(points) if kits else None
        sides = own_kits.sides(points) if own_kits else np.zeros(len(own_players))
        boxes = (numbers(own_players, column) for column in ("x_px", "y_px", "height_px"))
        across, down, heights, sides = _slots(own_players, shot, MAX_PLAYERS, *boxes, sides)
        feet = across + 1j * (down + heights / 2)
        yield (
            shot,
            Scene(
                size,
                camera,
                x + 1j * y,
                scores,
                feet,
                heights,
                sides,
                grass_top[shot],
                own_kits.names if own_kits else None,
            ),
        )


def is_wide(frames: pa.Table) -> NDArray[np.bool_]:
    return np.asarray(pc.equal(frames["view"], "wide").to_numpy())


def object_positions_table(frames: pa.Table, detections: pa.Table) -> pa.Table:
    vectors = [object_position_vectors(scene) for _, scene in scenes(frames, detections)]
    return OBJECT_POSITIONS.build(**per_frame(frames), opv=np.concatenate(vectors))


def ball_track_table(frames: pa.Table, detections: pa.Table) -> pa.Table:
    in_wide_view = detections.filter(is_wide(frames)[detections["frame"].to_numpy()])
    tracks = [(track_ball(scene), scene.camera) for _, scene in scenes(frames, in_wide_view)]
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


def _kit_points(players: pa.Table) -> Floats:
    return as_points(np.column_stack([players[name].to_numpy() for name in ("shirt_rgb", "shorts_rgb")]))


def _slots(rows: pa.Table, shot: slice, slots: int, *columns: Floats) -> Floats:
    """Each column as (frames, slots), with NaN in the empty slots. The rows are in frame order."""
    frame = rows["frame"].to_numpy() - shot.start
    grid = np.full((len(columns), shot.stop - shot.start, slots), np.nan)
    grid[:, frame, np.arange(len(frame)) - np.searchsorted(frame, frame)] = columns
    return grid
