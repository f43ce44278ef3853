"""One camera shot as arrays: what the ball tracker and the pass model work on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from features.geometry.camera import CameraPath, Places

Floats = NDArray[np.float64]
NOWHERE = complex(np.nan, np.nan)


@dataclass(frozen=True)
class Scene:
    """Places are complex pixels. Each array is (frames, slots), with NaN in the empty slots."""

    size: complex
    camera: CameraPath
    balls: Places
    ball_scores: Floats
    feet: Places
    heights: Floats

    def __len__(self) -> int:
        return len(self.balls)

    def body_px(self, places: Places) -> Floats:
        """How tall a player standing at each of `places`, (frames, ...), would be: the unit of distance."""
        row, height, slope = self._perspective
        return np.asarray(np.clip(height + slope * (places.imag.T - row), 0.6 * height, 1.6 * height).T)

    def to_nearest_player(self, places: Places) -> Floats:
        """In pixels, from `places`, (frames, slots), to the line from a player's feet to the head; inf if none."""
        nearest = np.full(places.shape, np.inf)
        for feet, height in zip(self.feet.T[..., None], self.heights.T[..., None], strict=True):
            offset = places - feet
            nearest = np.fmin(nearest, np.abs(offset - 1j * np.clip(offset.imag, -height, 0)))
        return nearest

    @cached_property
    def _perspective(self) -> tuple[Floats, Floats, Floats]:
        """Per frame, a line of player height against row, fitted over the neighbouring second."""
        found = np.isfinite(self.heights)
        rows, heights = np.where(found, self.feet.imag, 0), np.where(found, self.heights, 0)
        count, row, height, row_row, row_height = (
            np.convolve(values.sum(axis=1), np.ones(5))[2:-2]
            for values in (found, rows, heights, rows * rows, rows * heights)
        )
        known = np.flatnonzero(count)
        if not len(known):
            return np.zeros(len(self)), np.full(len(self), 0.07 * self.size.imag), np.zeros(len(self))
        row, height, row_row, row_height = (
            np.interp(np.arange(len(self)), known, total[known] / count[known])
            for total in (row, height, row_row, row_height)
        )
        spread = row_row - row * row + (0.03 * self.size.imag) ** 2
        return row, np.maximum(height, 0.01 * self.size.imag), np.clip((row_height - row * height) / spread, 0, 0.4)


def interpolate(places: Places) -> Places:
    """Fill the NaNs of a path linearly, holding the ends; zeros if it has no place at all."""
    known = np.flatnonzero(np.isfinite(places))
    return np.asarray(np.interp(np.arange(len(places)), known, places[known]) if len(known) else np.zeros_like(places))
