"""Examples for the layout network: invented sketches, with the gaps and stray lines of real ones, and their truth."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from throughball.features.pitch import pinhole
from throughball.features.pitch.markings import MARKINGS, Floats, Pitch
from throughball.models.pitch.architecture import (
    CANVAS_HEIGHT,
    CANVAS_WIDTH,
    PITCH_MARGIN_M,
    PLACE_STRIDE,
    SKETCH_STRIDE,
)
from throughball.models.pitch.reader import Pixels, cell_centres, filled_cells

_WIDTH, _HEIGHT = CANVAS_WIDTH // SKETCH_STRIDE, CANVAS_HEIGHT // SKETCH_STRIDE
_TO_CELLS = np.array([[_WIDTH, 0, (_WIDTH - 1) / 2], [0, _WIDTH, (_HEIGHT - 1) / 2], [0, 0, 1]])
_PLACE_SHAPE = CANVAS_HEIGHT // PLACE_STRIDE, CANVAS_WIDTH // PLACE_STRIDE
_PLACE_ROWS, _PLACE_COLUMNS = np.indices(_PLACE_SHAPE).reshape(2, -1)
_PLACE_POINTS = cell_centres(_PLACE_ROWS, _PLACE_COLUMNS, PLACE_STRIDE) / CANVAS_WIDTH
_OTHER_SPORT_SHARE = 0.05
_FAR_OUTSIDE_CELLS = 3000
_SUBPIXEL_BITS = 4


class Example(NamedTuple):
    sketch: Pixels
    kinds: Pixels
    """For each of the sketch's cells, 1 plus the index in `MARKINGS` of the marking that crosses it, or 0."""
    places: NDArray[np.float32]
    """(3, rows, columns): for each cell of `PLACE_STRIDE`, whether it is pitch, and its x and y on a 105 × 68 one."""


def labelled(sketch: Pixels, to_picture: Floats, pitch: Pitch, is_football: bool = True) -> Example:
    """A sketch with its truth, from the homography that takes the ground to its picture points."""
    kinds = np.zeros((_HEIGHT, _WIDTH), np.uint8)
    for kind, chain in _chains_in_view(_TO_CELLS @ to_picture, pitch) if is_football else ():
        _draw(kinds, chain, kind + 1, cv2.LINE_4)
    places = pinhole.transform(np.asarray(np.linalg.inv(to_picture), float), _PLACE_POINTS)
    step = PLACE_STRIDE // SKETCH_STRIDE
    is_filled = sketch[step // 2 :: step, step // 2 :: step, 2].ravel() > 0
    is_pitch = pitch.contains(places, PITCH_MARGIN_M) & is_filled & is_football
    places = np.where(is_pitch, (places * Pitch().corner / pitch.corner).T, 0)
    return Example(sketch, kinds, np.vstack([is_pitch, places]).reshape(3, *_PLACE_SHAPE).astype(np.float32))


def invented(camera: Floats, pitch: Pitch, rng: Generator) -> Example:
    """What the line network might make of this camera's view. Now and then the ground is another sport's."""
    to_picture, is_football = pinhole.to_picture(camera), rng.random() > _OTHER_SPORT_SHARE
    lines = _stray_lines(_TO_CELLS @ to_picture, pitch, is_football, rng)
    lost_share = rng.uniform(0, 0.15) * (rng.random() < 0.6)
    strengths = rng.uniform(150, 255, len(MARKINGS)) * (rng.random(len(MARKINGS)) > lost_share)
    for kind, chain in _chains_in_view(_TO_CELLS @ to_picture, pitch) if is_football else ():
        if strengths[kind] and rng.random() > lost_share:
            _draw(lines, chain, strengths[kind])
    wear = (
        rng.uniform(0.7, 1.6) + _clouds(7, 10, rng) * rng.uniform(0, 0.6) + _clouds(32, 40, rng) * rng.uniform(0, 0.4)
    )
    worn = (lines * np.float32(rng.uniform(1, 2)) * wear.clip(0, 1)).clip(0, 255)
    sketch = np.dstack([worn, 255 * _turf(camera, pitch, rng), np.full_like(worn, 255)]).astype(np.uint8)
    if rng.random() < 0.3:  # a caption
        top, middle, half_width = rng.integers(_HEIGHT), rng.integers(_WIDTH), rng.integers(5, 50)
        sketch[top : top + rng.integers(3, 14), max(0, middle - half_width) : middle + half_width, :2] //= 8
    width = rng.uniform(0.56, 0.96) if rng.random() < 0.08 else 1
    height = rng.uniform(0.4, 0.6) if rng.random() < 0.15 else 9 / 16
    sketch *= filled_cells((width * CANVAS_WIDTH, height * CANVAS_WIDTH))[..., None]
    return labelled(sketch, to_picture, pitch, is_football)


def _stray_lines(to_cells: Floats, pitch: Pitch, is_football: bool, rng: Generator) -> Pixels:
    """Other sports' lines, the edges of mown stripes, shadows and boards, and specks from players."""
    lines, (end, side) = np.zeros((_HEIGHT, _WIDTH), np.uint8), pitch.corner

    def on_ground(start: object, stop: object, strength: float) -> None:
        _draw(lines, pinhole.transform(to_cells, np.linspace(np.array(start), np.array(stop), 6)), strength)

    for _ in range(rng.poisson(1.5) + (not is_football) * rng.integers(12)):
        middle = rng.uniform(-1.1, 1.1, 2) * pitch.corner
        direction = np.eye(2)[rng.integers(2)] if rng.random() < 0.7 else rng.normal(0, 0.7, 2)
        reach = direction * rng.exponential(8 if is_football else 40)
        on_ground(middle - reach, middle + reach, rng.uniform(40, 220))
    if rng.random() < (0.15 if is_football else 0.5):
        strength = rng.uniform(30, 110 if is_football else 255)
        for x in np.arange(-end, end, rng.uniform(4.5, 11)):
            on_ground((x, -side), (x, side), strength * rng.uniform(0.3, 1))
    if rng.random() < 0.35:
        x, y = rng.uniform(-60, 20), (side + rng.uniform(1, 6)) * rng.choice([-1, 1])
        on_ground((x, y), (x + rng.uniform(8, 100), y), rng.uniform(60, 220))
    for _ in range(rng.poisson(5)):
        start = rng.random(2) * (_WIDTH, _HEIGHT)
        _draw(lines, np.array([start, start + rng.normal(0, (5, 1.5))]), rng.uniform(40, 230))
    return lines


def _turf(camera: Floats, pitch: Pitch, rng: Generator) -> NDArray[np.float32]:
    """How sure the line network might be, from 0 to 1, that each cell is turf."""
    run_off_m = rng.uniform(0, 5, 2) + rng.exponential(10, 2) * (rng.random() < 0.3)
    places = pinhole.transform(pinhole.to_ground(camera), _PLACE_POINTS)
    outside_m = np.nan_to_num((np.abs(places) - pitch.corner - run_off_m).max(axis=1), nan=99).reshape(_PLACE_SHAPE)
    turf = cv2.resize((0.5 - outside_m / rng.uniform(1, 4)).clip(0, 1).astype(np.float32), (_WIDTH, _HEIGHT))
    turf = (turf + _clouds(8, 12, rng) * rng.uniform(0, 0.15)).clip(0, 1)
    holes = rng.uniform(1, 3) + 0.6 * _clouds(4, 6, rng) + rng.uniform(0, 0.6) * _clouds(24, 40, rng)
    return np.asarray(turf * holes.clip(0, 1), np.float32)


@cache
def _outlines(pitch: Pitch) -> tuple[Floats, NDArray[np.intp], list[int]]:
    """All of a pitch's chains as one array of places, where each starts in it, and the kind of each."""
    kinds, chains = zip(
        *((kind, chain) for kind, own in enumerate(pitch.outlines_by_kind(2)) for chain in own), strict=True
    )
    return np.concatenate(chains), np.cumsum([0, *map(len, chains)]), list(kinds)


def _chains_in_view(to_cells: Floats, pitch: Pitch) -> list[tuple[int, Floats]]:
    places, starts, kinds = _outlines(pitch)
    cells = pinhole.transform(to_cells, places)
    is_near = np.logical_or.reduceat((np.abs(cells / (_WIDTH, _HEIGHT) - 0.5) < 0.7).all(axis=1), starts[:-1])
    return [(kinds[chain], cells[starts[chain] : starts[chain + 1]]) for chain in np.flatnonzero(is_near)]


def _draw(picture: Pixels, chain: Floats, value: float, line_type: int = cv2.LINE_AA) -> None:
    points = np.rint(chain[np.abs(chain).max(axis=1) < _FAR_OUTSIDE_CELLS] * 2**_SUBPIXEL_BITS).astype(np.int32)
    cv2.polylines(picture, [points], False, (int(value),), 1, line_type, _SUBPIXEL_BITS)


def _clouds(rows: int, columns: int, rng: Generator) -> NDArray[np.float32]:
    return np.asarray(cv2.resize(rng.standard_normal((rows, columns), np.float32), (_WIDTH, _HEIGHT)), np.float32)
