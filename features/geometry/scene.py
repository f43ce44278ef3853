"""One camera shot as arrays: what the ball tracker and the pass model work on."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.camera import CameraPath, Places
from throughball.features.geometry.detections import MAX_PLAYERS
from throughball.features.video.pitch_view import EDGE_COLUMNS

Floats = NDArray[np.float64]
NOWHERE = complex(np.nan, np.nan)
USUAL_PLAYER_SHARE = 0.07
"""A player's height in a wide view, as a share of the picture's."""
REACH_CENTRE = 0.2j
"""A player's feet lie this many bodies below the middle of what he or she can reach."""

# The line of player height against row, which gives the perspective. Shares are of the picture's height.
_SMALLEST_PLAYER_SHARE = 0.01
_ROW_SPREAD_SHARE = 0.03  # added to the rows' own spread, so that players in one row give no slope
_STEEPEST_SLOPE = 0.4
_HEIGHT_LIMITS = (0.6, 1.6)  # times the frame's mean height


@dataclass(frozen=True)
class Scene:
    """Places are complex pixels. Each array is (frames, slots), with NaN in the empty slots."""

    size: complex
    camera: CameraPath
    balls: Places
    ball_scores: Floats
    feet: Places
    heights: Floats
    sides: Floats
    """Whose kit each player wears: from 1, surely the first, to -1, the second. 0 is neither."""
    grass_top: Floats
    """(frames, strips): where the grass begins in each upright strip, as a share of the height."""

    @classmethod
    def empty(cls) -> "Scene":
        """Return one frame with nothing in it."""
        camera = CameraPath(np.ones(1, complex), np.zeros(1, complex))
        nowhere, unknown = np.full((1, MAX_PLAYERS), NOWHERE), np.full((1, MAX_PLAYERS), np.nan)
        return cls(1 + 1j, camera, nowhere, unknown, nowhere, unknown, unknown, np.zeros((1, EDGE_COLUMNS)))

    def __len__(self) -> int:
        return len(self.balls)

    def only(self, frames: NDArray[np.bool_]) -> "Scene":
        """Return the scene with nothing detected in the other frames."""
        if frames.all():
            return self
        kept = frames[:, None]
        return replace(
            self,
            balls=np.where(kept, self.balls, NOWHERE),
            ball_scores=np.where(kept, self.ball_scores, np.nan),
            feet=np.where(kept, self.feet, NOWHERE),
            heights=np.where(kept, self.heights, np.nan),
            sides=np.where(kept, self.sides, np.nan),
        )

    def body_px(self, places: Places) -> Floats:
        """Return how tall a player standing at each of `places`, (frames, ...), would be: the unit of distance."""
        row, height, slope = self._perspective
        least, most = (share * height for share in _HEIGHT_LIMITS)
        return np.asarray(np.clip(height + slope * (places.imag.T - row), least, most).T)

    def grass_top_px(self, x: Floats) -> Floats:
        """Return the row at which the grass begins, above each of `x`, (frames, n)."""
        strips = self.grass_top.shape[1]
        position = np.clip(np.nan_to_num(x) / self.size.real * strips - 0.5, 0, strips - 1.001)
        left, right = (np.take_along_axis(self.grass_top, position.astype(int) + i, axis=1) for i in (0, 1))
        return np.asarray((left + (right - left) * (position % 1)) * self.size.imag)

    def to_nearest_player(self, places: Places) -> Floats:
        """Return the pixels from `places`, (frames, slots), to the nearest line from feet to head; inf if none."""
        nearest = np.full(places.shape, np.inf)
        for feet, height in zip(self.feet.T[..., None], self.heights.T[..., None], strict=True):
            offset = places - feet
            nearest = np.fmin(nearest, np.abs(offset - 1j * np.clip(offset.imag, -height, 0)))
        return nearest

    @cached_property
    def _perspective(self) -> tuple[Floats, Floats, Floats]:
        """Fit player height against row over each frame's second. Return the mean row, mean height and slope."""
        found = np.isfinite(self.heights)
        rows, heights = np.where(found, self.feet.imag, 0), np.where(found, self.heights, 0)
        count, row, height, row_row, row_height = (
            np.convolve(values.sum(axis=1), np.ones(5))[2:-2]
            for values in (found, rows, heights, rows * rows, rows * heights)
        )
        known = np.flatnonzero(count)
        if not len(known):
            return np.zeros(len(self)), np.full(len(self), USUAL_PLAYER_SHARE * self.size.imag), np.zeros(len(self))
        row, height, row_row, row_height = (
            np.interp(np.arange(len(self)), known, total[known] / count[known])
            for total in (row, height, row_row, row_height)
        )
        spread = row_row - row * row + (_ROW_SPREAD_SHARE * self.size.imag) ** 2
        slope = np.clip((row_height - row * height) / spread, 0, _STEEPEST_SLOPE)
        return row, np.maximum(height, _SMALLEST_PLAYER_SHARE * self.size.imag), slope


def interpolate(places: Places) -> Places:
    """Fill the NaNs of a path linearly, holding the ends; zeros if it has no place at all."""
    known = np.flatnonzero(np.isfinite(places))
    return np.asarray(np.interp(np.arange(len(places)), known, places[known]) if len(known) else np.zeros_like(places))
