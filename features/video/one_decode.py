"""One decode of a video for all that needs its pixels: the view, the camera's motion, and any per-frame analyses."""

import zipfile
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.camera import STILL, Motion
from throughball.features.video.camera_motion import estimate_motion
from throughball.features.video.decode import Decoder, Sample
from throughball.features.video.frames import Arrays, FrameSummary, frames_table, joined, summary_arrays
from throughball.features.video.picture import FPS, Pyramid
from throughball.features.video.pitch_view import PitchView, pitch_view
from throughball.plumbing.files import replacing
from throughball.plumbing.opencv_threads import opencv_on_one_thread
from throughball.plumbing.progress import Progress

BATCH_FRAMES = 60 * FPS
"""Frames are gathered, and saved in checkpoints, a minute at a time."""
_FRAMES = "frames"


@dataclass(frozen=True)
class Frame:
    """What a per-frame analysis is given."""

    number: int
    pixels: NDArray[np.uint8]
    """RGB, (height, width, 3), upright, at the working size."""
    pyramid: Pyramid
    view: PitchView
    motion: Motion | None
    """The camera's, since the frame before. None at a cut."""
    enlargement: float = 1.0
    """How many times wider `pixels` is than the video's own picture."""


Analyser = Callable[[Frame], Arrays]
"""From a frame to arrays of one length: a row for each thing found, perhaps none. Frames run on several threads."""
_Found = tuple[FrameSummary, dict[str, Arrays]]
_Batch = dict[str, Arrays]


def analyse_video(
    decoder: Decoder,
    key: str,
    analysers: Mapping[str, Analyser],
    cores: int,
    progress: Progress,
    checkpoints: Path | None = None,
    *,
    wide_only: bool = True,
) -> tuple[pa.Table, dict[str, list[Arrays]]]:
    """`frames`, and each analyser's rows a batch at a time, with their frames' numbers as the array `frame`.

    Each batch is saved in `checkpoints`, and a later call with that folder goes on after them.
    """
    batches = _saved_batches(checkpoints) if checkpoints else []
    expected = decoder.duration_s * FPS + 1
    each = _each_frame(decoder, len(batches) * BATCH_FRAMES, analysers, cores)
    with opencv_on_one_thread(), closing(each):
        counted = _reporting(
            each, len(batches) * BATCH_FRAMES, lambda n: progress(key, min(n, expected - 0.5), expected)
        )
        while found := list(islice(counted, BATCH_FRAMES)):
            batches.append(_batch(found, len(batches) * BATCH_FRAMES))
            if checkpoints and len(found) == BATCH_FRAMES:
                _save(checkpoints / f"{len(batches) - 1}.npz", batches[-1])
    progress(key, expected, expected)
    frames = frames_table(key, joined([batch[_FRAMES] for batch in batches]), decoder, wide_only=wide_only)
    return frames, {name: [batch[name] for batch in batches] for name in analysers}


def _each_frame(
    decoder: Decoder, first: int, analysers: Mapping[str, Analyser], cores: int
) -> Generator[_Found, None, None]:
    """Decode here while the workers analyse, a frame each; the queue's bound keeps memory flat."""
    queue: deque[Future[_Found]] = deque()
    last_pixels = before = future = None
    frozen = False
    with ThreadPoolExecutor(cores) as pool:
        for sample in decoder.samples(max(first - 1, 0)):
            repeated = sample.pixels is last_pixels
            if future is None or not (repeated and frozen):  # a long freeze is analysed once
                pyramid = Pyramid.of(sample.pixels)
                enlargement = sample.pixels.shape[1] / decoder.size[0]
                future = pool.submit(_analyse, sample, pyramid, None if repeated else before, enlargement, analysers)
                last_pixels, before = sample.pixels, pyramid.grey
            frozen = repeated
            if sample.frame >= first:
                queue.append(future)
            if len(queue) > 3 * cores:
                yield queue.popleft().result()
        yield from (future.result() for future in queue)


def _analyse(
    sample: Sample,
    pyramid: Pyramid,
    before: NDArray[np.uint8] | None,
    enlargement: float,
    analysers: Mapping[str, Analyser],
) -> _Found:
    view, motion = pitch_view(pyramid.eighth), STILL if before is None else estimate_motion(before, pyramid.grey)
    frame = Frame(sample.frame, sample.pixels, pyramid, view, motion, enlargement)
    summary = FrameSummary.of(sample.picture_s, pyramid, motion, view)
    return summary, {name: analyser(frame) for name, analyser in analysers.items()}


def _reporting(frames: Iterator[_Found], first: int, report: Callable[[int], None]) -> Iterator[_Found]:
    for number, found in enumerate(frames, first):
        report(number)
        yield found


def _batch(found: list[_Found], first: int) -> _Batch:
    batch = {_FRAMES: summary_arrays([summary for summary, _ in found])}
    for name in found[0][1]:
        rows = [by_analyser[name] for _, by_analyser in found]
        counts = [len(next(iter(arrays.values()))) for arrays in rows]
        batch[name] = joined(rows) | {"frame": np.repeat(np.arange(first, first + len(rows), dtype=np.int32), counts)}
    return batch


def _save(path: Path, batch: _Batch) -> None:
    flat = {f"{owner}.{name}": values for owner, arrays in batch.items() for name, values in arrays.items()}
    with replacing(path) as draft, draft.open("wb") as file:
        np.savez(file, allow_pickle=False, **flat)


def _saved_batches(checkpoints: Path) -> list[_Batch]:
    """The batches from the start of the video up to the first that is missing or damaged."""
    batches: list[_Batch] = []
    while True:
        batch: _Batch = {}
        try:
            with np.load(checkpoints / f"{len(batches)}.npz") as saved:
                for owner, _, name in (flat.partition(".") for flat in saved):
                    batch.setdefault(owner, {})[name] = saved[f"{owner}.{name}"]
        except (FileNotFoundError, EOFError, ValueError, zipfile.BadZipFile):
            return batches
        batches.append(batch)
