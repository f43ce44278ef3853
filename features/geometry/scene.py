"""One camera shot as arrays: what the ball tracker and the pass model work on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.camera import CameraPath, Places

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
    sides: Floats
    """Whose kit each player wears: from 1, surely the first, to -1, the second. 0 is neither."""
    grass_top: Floats
    """(frames, strips): where the grass begins in each upright strip, as a share of the height."""
    kit_names: tuple[str, str] | None = None

    def __len__(self) -> int:
        return len(self.balls)

    def body_px(self, places: Places) -> Floats:
        """How tall a player standing at each of `places`, (frames, ...), would be: the unit of distance."""
        row, height, slope = self._perspective
        return np.asarray(np.clip(height + slope * (places.imag.T - row), 0.6 * height, 1.6 * height).T)

    def grass_top_px(self, x: Floats) -> Floats:
        """The row at which the grass begins, above each of `x`, (frames, n)."""
        strips = self.grass_top.shape[1]
        position = np.clip(np.nan_to_num(x) / self.size.real * strips - 0.5, 0, strips - 1.001)
        left, right = (np.take_along_axis(self.grass_top, position.astype(int) + i, axis=1) for i in (0, 1))
        return np.asarray((left + (right - left) * (position % 1)) * self.size.imag)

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
