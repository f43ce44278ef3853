"""Running the two pitch networks on a picture, and boiling their maps down to a few points."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from throughball.features.pitch.markings import Floats
from throughball.features.pitch.sightings import GUESSES, MARKING_POINTS, Sightings
from throughball.models.networks.runtime import Runner
from throughball.models.pitch.architecture import (
    CANVAS_HEIGHT,
    CANVAS_WIDTH,
    KIND_STRIDE,
    PLACE_STRIDE,
    PLACE_UNIT_M,
    SKETCH_STRIDE,
)

Pixels = NDArray[np.uint8]
_EDGE_PX = 6  # many videos have a thin dark border, which looks like a line
_LEAST_PITCH_CELLS = 60  # of the canvas's 960


@dataclass(frozen=True)
class PitchReader:
    """Finds and names the markings in RGB pictures of any size. Thread-safe."""

    line_network: Runner
    layout_network: Runner

    def __call__(self, picture: Pixels) -> Sightings:
        """The sightings of one frame."""
        canvas, size = fit_to_canvas(picture)
        lines = self.line_network(canvas[None])[0][0]
        kind_logits, place = (output[0] for output in self.layout_network(sketch_of(lines, size)[None]))
        # From pixels about the canvas's centre to picture widths. Rounding may have stretched the picture a little.
        scale = np.array([1, picture.shape[0] / picture.shape[1]]) / size
        seen = Sightings.empty(1)

        rows, columns = np.nonzero(place[0] > 0)
        if len(rows) >= _LEAST_PITCH_CELLS:
            chosen = _spread(len(rows), GUESSES)
            cells = place[:, rows[chosen], columns[chosen]]
            seen.guess_points[0] = cell_centres(rows[chosen], columns[chosen], PLACE_STRIDE) * scale
            seen.guesses[0], seen.guess_errors_m[0] = cells[1:3].T * PLACE_UNIT_M, np.exp(cells[3].clip(-3, 5))

        rows, columns = np.nonzero(_ridges(lines[0]) & filled_cells(size, _EDGE_PX))
        coarser = KIND_STRIDE // SKETCH_STRIDE
        kinds = kind_logits[:, rows // coarser, columns // coarser].argmax(axis=0) - 1
        by_kind = np.argsort(kinds, kind="stable")[np.count_nonzero(kinds < 0) :]
        chosen = by_kind[_spread(len(by_kind), MARKING_POINTS)]
        rows, columns = rows[chosen], columns[chosen]
        seen.points[0, : len(chosen)] = (
            cell_centres(rows, columns, SKETCH_STRIDE) + lines[1:3, rows, columns].T
        ) * scale
        seen.kinds[0, : len(chosen)] = kinds[chosen]
        return seen


def fit_to_canvas(picture: Pixels) -> tuple[Pixels, tuple[int, int]]:
    """The picture as the line network takes it, and the width and height that it fills."""
    scale = min(CANVAS_WIDTH / picture.shape[1], CANVAS_HEIGHT / picture.shape[0])
    width, height = (2 * max(1, round(side * scale / 2)) for side in picture.shape[1::-1])
    left, top = (CANVAS_WIDTH - width) // 2, (CANVAS_HEIGHT - height) // 2
    canvas = np.zeros((CANVAS_HEIGHT, CANVAS_WIDTH, 3), np.uint8)
    canvas[top : top + height, left : left + width] = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    return canvas, (width, height)


def sketch_of(lines: NDArray[np.float32], size: tuple[int, int]) -> Pixels:
    """The layout network's input, from the line network's output for a picture that fills `size` of the canvas."""
    is_filled = filled_cells(size)
    channels = expit(lines[0]) * filled_cells(size, _EDGE_PX), expit(lines[3]) * is_filled, is_filled
    return np.asarray(np.dstack(channels) * 255, np.uint8)


def filled_cells(size: tuple[float, float], margin_px: float = 0) -> NDArray[np.bool_]:
    """The sketch's cells that a picture of this width and height covers, less a margin."""
    across, down = (
        np.abs(np.arange(0, side, SKETCH_STRIDE) + (SKETCH_STRIDE - side) / 2) < filled / 2 - margin_px
        for side, filled in zip((CANVAS_WIDTH, CANVAS_HEIGHT), size, strict=True)
    )
    return np.outer(down, across)


def cell_centres(rows: NDArray[np.intp], columns: NDArray[np.intp], stride: int) -> Floats:
    """The cells' centres in pixels from the canvas's centre."""
    return np.asarray((np.column_stack([columns, rows]) + 0.5) * stride - (CANVAS_WIDTH / 2, CANVAS_HEIGHT / 2))


def _ridges(logits: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The cells that have a line, and are surer of it than their two neighbours across it."""
    padded = np.pad(logits, 1, "edge")
    left, right, above, below = padded[1:-1, :-2], padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]
    is_upright = left + right < above + below
    return np.asarray(
        (logits > 0) & (logits >= np.where(is_upright, np.maximum(left, right), np.maximum(above, below)))
    )


def _spread(count: int, most: int) -> NDArray[np.intp]:
    """At most `most` of `count` indices, about evenly spaced."""
    if count <= most:
        return np.arange(count)
    # The golden ratio's multiples shift each pick, so that picks from rows of cells don't line up in a column.
    shares = (np.arange(most) + np.arange(most) * 0.618034 % 1) / most
    return (shares * count).astype(np.intp)
