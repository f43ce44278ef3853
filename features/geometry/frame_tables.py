"""Between the per-frame tables and the arrays that the geometry works on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from throughball.features.geometry.ball_track import BallTrack
from throughball.features.geometry.camera import CameraPath, Places
from throughball.features.geometry.detections import BALL_CANDIDATES, MAX_PLAYERS
from throughball.features.geometry.kits import Kits, as_points
from throughball.features.geometry.scene import NOWHERE, Floats, Scene
from throughball.features.video.picture import FPS
from throughball.tables.columns import PER_FRAME
from throughball.tables.table import numbers
from throughball.tables.track_schemas import BALL_TRACK

_LEAST_LATENESS = -0.1  # keeps a frozen picture's frames in order


def per_frame(frames: pa.Table) -> dict[str, pa.ChunkedArray]:
    """Return the columns that every per-frame table starts with."""
    return {column.name: frames[column.name] for column in PER_FRAME}


def camera_shots(frames: pa.Table) -> list[slice]:
    """Return each camera shot's frames."""
    cuts = np.flatnonzero(np.diff(numbers(frames, "camera_shot"))) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *cuts.tolist(), len(frames)])]


def places(rows: pa.Table, prefix: str = "") -> Places:
    """Return the columns `<prefix>x_px` and `<prefix>y_px` as complex numbers."""
    return numbers(rows, f"{prefix}x_px") + 1j * numbers(rows, f"{prefix}y_px")


def is_wide(frames: pa.Table) -> NDArray[np.bool_]:
    return np.asarray(pc.equal(frames["view"], "wide").to_numpy())


def is_live_play(frames: pa.Table) -> NDArray[np.bool_]:
    """Return the wide frames that aren't known to be replays."""
    return np.asarray(is_wide(frames) & ~frames["is_replay"].fill_null(False).to_numpy())


def picture_lateness(frames: pa.Table) -> Floats:
    """Return how long after its frame's time each picture is shown, in frames."""
    return np.maximum((numbers(frames, "picture_s") - numbers(frames, "time_s")) * FPS, _LEAST_LATENESS)


@dataclass(frozen=True)
class Players:
    """Players' detections as arrays, in frame order."""

    frames: NDArray[np.int64]
    feet: Places
    heights: Floats
    colours: NDArray[np.int32]
    """(n, 2): shirt and shorts as 0xRRGGBB."""

    @classmethod
    def of(cls, detections: pa.Table) -> "Players":
        rows = detections.filter(pc.field("kind") == "player")
        heights = numbers(rows, "height_px")
        colours = np.column_stack([rows[name].to_numpy() for name in ("shirt_rgb", "shorts_rgb")])
        return cls(rows["frame"].to_numpy().astype(np.int64), places(rows) + 0.5j * heights, heights, colours)

    def within(self, frames: slice) -> "Players":
        own = _rows_within(self.frames, frames)
        return Players(self.frames[own], self.feet[own], self.heights[own], self.colours[own])


def scene_cameras(frames: pa.Table) -> Iterator[tuple[slice, CameraPath]]:
    """Yield each camera shot's frames, and the camera's motion through them."""
    scale, shift = numbers(frames, "zoom") * np.exp(1j * numbers(frames, "roll_rad")), places(frames, "pan_")
    return ((rows, CameraPath.from_steps(scale[rows], shift[rows])) for rows in camera_shots(frames))


def scenes(frames: pa.Table, detections: pa.Table, kits: Mapping[int, Kits]) -> Iterator[tuple[slice, Scene]]:
    """Yield each camera shot's frames and its scene. `kits` has those of each camera shot that has any."""
    size = complex(frames["width_px"][0].as_py(), frames["height_px"][0].as_py())
    grass_top = pc.list_flatten(frames["grass_top"]).to_numpy().reshape(len(frames), -1)
    everyone, balls = Players.of(detections), detections.filter(pc.field("kind") == "ball")
    ball_frames, ball_places, ball_scores = balls["frame"].to_numpy(), places(balls), numbers(balls, "confidence")
    for number, (rows, camera) in enumerate(scene_cameras(frames)):
        players, own = everyone.within(rows), _rows_within(ball_frames, rows)
        sides = kits[number].sides(as_points(players.colours)) if number in kits else np.zeros(len(players.feet))
        scene = Scene(
            size,
            camera,
            balls=_in_slots(ball_places[own], ball_frames[own], rows, BALL_CANDIDATES),
            ball_scores=_in_slots(ball_scores[own], ball_frames[own], rows, BALL_CANDIDATES),
            feet=_in_slots(players.feet, players.frames, rows, MAX_PLAYERS),
            heights=_in_slots(players.heights, players.frames, rows, MAX_PLAYERS),
            sides=_in_slots(sides, players.frames, rows, MAX_PLAYERS),
            grass_top=grass_top[rows],
        )
        yield rows, scene


def ball_track_table(frames: pa.Table, tracks: list[BallTrack]) -> pa.Table:
    """Return `ball_track`, from each camera shot's track."""
    ball = np.concatenate([track.places for track in tracks])
    scores = np.concatenate([track.scores for track in tracks])
    steady = np.concatenate([camera.steady(ball[rows]) for rows, camera in scene_cameras(frames)])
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


def stored_track(ball_track: pa.Table) -> BallTrack:
    """Return the track that these rows of `ball_track` hold."""
    return BallTrack(places(ball_track), numbers(ball_track, "confidence"))


def _rows_within(frame_of_row: NDArray[np.integer], frames: slice) -> slice:
    return slice(*np.searchsorted(frame_of_row, [frames.start, frames.stop]))


def _in_slots(values: NDArray[Any], frame_of_row: NDArray[np.integer], frames: slice, slots: int) -> NDArray[Any]:
    """Return values that are in frame order as (frames, slots), with NaN in the empty slots."""
    grid = np.full((frames.stop - frames.start, slots), NOWHERE if np.iscomplexobj(values) else np.nan)
    first_of_frame = np.searchsorted(frame_of_row, frame_of_row)
    grid[frame_of_row - frames.start, np.arange(len(values)) - first_of_frame] = values
    return grid
