"""The ball through a fixed camera's video: found by one step, then kept by all (the paper's closing proposal)."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.ball.candidates import CandidateFinder, Patches, cut_patches
from throughball.features.ball.circles import Circle
from throughball.features.video.decode import Decoder
from throughball.models.ball.recognisers import Recogniser
from throughball.plumbing.opencv_threads import opencv_on_one_thread
from throughball.plumbing.progress import Progress
from throughball.tables.ball_schemas import BALL_POSITIONS

_TRACK_LASTS_S = 0.12
_FASTEST_RADII_PER_S = 350  # a shot at goal, at 140 km/h


Picture = NDArray[np.uint8]


class Sighting(NamedTuple):
    time_s: float
    state: str = "absent"
    x_px: float = np.nan
    y_px: float = np.nan
    radius_px: float = np.nan
    confidence: float = np.nan


def follow_ball(
    pictures: Iterable[tuple[float, Picture]], recogniser: Recogniser, radii_px: tuple[int, int]
) -> Iterator[Sighting]:
    """Yield a sighting for each picture and its time."""
    place, velocity, seen_s = 0j, 0j, -np.inf
    for time_s, circles, patches in _candidates(pictures, radii_px):
        since_s, centres = time_s - seen_s, np.array([complex(c.x, c.y) for c in circles], complex)
        is_recent, on_track = 0 < since_s <= _TRACK_LASTS_S, np.zeros(len(circles), bool)
        if is_recent:  # It flies on, or has bounced; either way no further than a hard kick goes.
            reach_px = radii_px[1] * min(1 + _FASTEST_RADII_PER_S * since_s, 4)
            on_track = np.minimum(np.abs(centres - place - velocity * since_s), np.abs(centres - place)) < reach_px
        if (found := recogniser.choose(patches, on_track)) is None:
            yield Sighting(time_s)
            continue
        index, confidence = found
        velocity = (centres[index] - place) / since_s if on_track[index] else 0j
        place, seen_s = centres[index], time_s
        yield Sighting(time_s, "tracked" if on_track[index] else "found", *circles[index][:3], confidence)


def _candidates(
    pictures: Iterable[tuple[float, Picture]], radii_px: tuple[int, int]
) -> Iterator[tuple[float, list[Circle], Patches]]:
    """Yield each picture's time, circles and patches. A second thread searches the next pictures meanwhile."""
    finder, waiting = CandidateFinder(radii_px), deque[Future[tuple[float, list[Circle], Patches]]]()

    def search(time_s: float, picture: Picture) -> tuple[float, list[Circle], Patches]:
        circles = finder(picture, time_s)
        return time_s, circles, cut_patches(picture, circles)

    with opencv_on_one_thread(), ThreadPoolExecutor(1) as pool:  # regions are too small to gain from being split
        for timed in pictures:
            waiting.append(pool.submit(search, *timed))
            if len(waiting) > 4:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def ball_positions_table(
    path: Path, key: str, recogniser: Recogniser, radii_px: tuple[int, int], progress: Progress
) -> pa.Table:
    decoder, rows = Decoder(path, 2), []
    for sighting in follow_ball(decoder.every_picture(), recogniser, radii_px):
        rows.append(sighting)
        progress(key, min(sighting.time_s, decoder.duration_s * 0.999), decoder.duration_s)
    progress(key, 1, 1)
    columns = dict(zip(Sighting._fields, zip(*rows, strict=True), strict=True))
    return BALL_POSITIONS.build(video=key, frame=np.arange(len(rows)), recogniser=recogniser.name, **columns)
