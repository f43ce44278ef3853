"""What the pitch network saw in some frames, as arrays with a row for each frame."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from throughball.features.pitch.markings import Floats

MARKING_POINTS = 128
GUESSES = 24
PIXEL = 1 / 640
"""One of the network's pixels, in picture widths."""


class Sightings(NamedTuple):
    """Points are picture points, as `pinhole` defines them. Rows that would be shorter are padded."""

    points: Floats
    """(frames, `MARKING_POINTS`, 2): points on the markings."""
    kinds: NDArray[np.int8]
    """The index in `MARKINGS` of each point's marking; -1 pads."""
    guess_points: Floats
    """(frames, `GUESSES`, 2): points spread over the pitch. A frame that shows no pitch has none."""
    guesses: Floats
    """Roughly where each of those is, in metres on a 105 × 68 pitch."""
    guess_errors_m: Floats
    """The likely error of each guess; infinity pads."""

    def take(self, rows: Any) -> "Sightings":
        """The sightings of the frames that an index, a slice or a mask picks."""
        return Sightings(*(field[rows] for field in self))

    @classmethod
    def join(cls, parts: list["Sightings"]) -> "Sightings":
        return cls(*(np.concatenate(field) for field in zip(*parts, strict=True)))

    @classmethod
    def empty(cls, frames: int) -> "Sightings":
        """Frames in which nothing was seen."""
        return cls(
            np.zeros((frames, MARKING_POINTS, 2)),
            np.full((frames, MARKING_POINTS), -1, np.int8),
            np.zeros((frames, GUESSES, 2)),
            np.zeros((frames, GUESSES, 2)),
            np.full((frames, GUESSES), np.inf),
        )


@dataclass(frozen=True)
class Footage:
    """What is known of a video before calibration. `aspect` is the picture's height over its width."""

    aspect: float
    camera_shots: NDArray[np.intp]
    is_wide: NDArray[np.bool_]
    motions: Floats
    """(frames, 3, 3): how still picture points moved since the frame before."""
    keyframes: NDArray[np.intp]
    seen: Sightings
    """A row for each keyframe."""
