"""What the video says about a kick at a given time: where, in which kit, and whether the ball arrived."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from throughball.features.geometry.camera import Places
from throughball.features.geometry.frame_tables import scenes
from throughball.features.geometry.scene import NOWHERE, Floats, Scene
from throughball.features.passes import ball_at
from throughball.features.video.picture import FPS
from throughball.models.trajectory.base import least_completed
from throughball.tables.table import numbers

_SURE_KIT = 0.55
"""A kit less likely than this is left unknown."""
_REACH_BODIES = 2.0


@dataclass(frozen=True)
class KickContext:
    frames: pa.Table
    detections: pa.Table
    ball_track: pa.Table
    base_scores: pa.Table

    def __call__(self, start_s: Floats, end_s: Floats) -> dict[str, Any]:
        """Columns of `passes` and `shots`. An end may be NaN."""
        last = len(self.frames) - 1
        start, end = (np.clip(np.nan_to_num(times_s) * FPS, 0, last) for times_s in (start_s, end_s))
        shots, replay = self.frames["camera_shot"].to_numpy(), self.frames["is_replay"].take(start.astype(int))
        first_kit, arrives = numbers(self.base_scores, "first_kit"), numbers(self.base_scores, "completed")
        ball_from, ball_to = ball_at(self.ball_track, start_s), ball_at(self.ball_track, end_s)
        kits, completed, passers, receivers = [], [], [], []
        for index, frame in enumerate(start.astype(int).tolist()):
            shot, scene = self._scenes[shots[frame]]
            flight = slice(min(frame + 1, shot.stop - 1), min(max(int(end[index]), frame + 2), shot.stop))
            is_first = float(first_kit[flight].mean())
            side = (is_first >= _SURE_KIT) - (is_first <= 1 - _SURE_KIT) if scene.kit_names else 0
            outcome = 1 if arrives[flight].mean() >= least_completed() else -1
            # A pass that the camera leaves, or the video ends on, has no outcome.
            outcome = (
                outcome
                if scene.kit_names and np.isfinite(is_first) and start[index] < end[index] < shot.stop - 1.5
                else 0
            )
            kits.append(scene.kit_names[side < 0] if scene.kit_names and side else None)
            completed.append(outcome > 0 if outcome else None)
            passers.append(_player_at(scene, start[index] - shot.start, ball_from[index], side))
            receivers.append(_player_at(scene, end[index] - shot.start, ball_to[index], side * outcome))
        spots = {
            "start": ball_from,
            "end": ball_to,
            "passer": np.array(passers, complex),
            "receiver": np.array(receivers, complex),
        }
        columns = {
            f"{name}_{axis}_px": part for name, at in spots.items() for axis, part in (("x", at.real), ("y", at.imag))
        }
        return {"kit": kits, "completed": completed, "is_replay": replay.to_pylist(), **columns}

    @cached_property
    def _scenes(self) -> list[tuple[slice, Scene]]:
        return list(scenes(self.frames, self.detections, with_kits=True))


def _player_at(scene: Scene, frame: float, ball: complex, side: int) -> complex:
    """The feet of the nearest player within reach of the ball, with a preference for the expected kit."""
    row = min(round(frame), len(scene) - 1)
    if row < 0:
        return NOWHERE
    feet: Places = scene.feet[row]
    bodies = np.nan_to_num(np.abs(feet - 0.2j * scene.heights[row] - ball) / scene.heights[row], nan=np.inf)
    best = (bodies - 0.4 * side * np.nan_to_num(scene.sides[row])).argmin()
    return complex(feet[best]) if bodies[best] < _REACH_BODIES else NOWHERE
