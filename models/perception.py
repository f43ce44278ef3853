"""One decode of a video for all that needs its pixels: camera motion, the view, the detector and the embedder."""

from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.camera import STILL
from throughball.features.geometry.detections import NOTHING
from throughball.features.geometry.kits import kit_colours
from throughball.features.video.camera_motion import estimate_motion
from throughball.features.video.decode import Decoder, Sample
from throughball.features.video.looks import Look, Stretch, detections_table, embeddings_table, frames_table, stretch_of
from throughball.features.video.picture import FPS, Pyramid
from throughball.features.video.pitch_view import LEAST_GRASS, pitch_view
from throughball.features.video.replays import signature
from throughball.models.detector.interface import Detector
from throughball.plumbing.files import replacing
from throughball.plumbing.progress import Progress
from throughball.tables.frame_schemas import DETECTIONS, EMBEDDINGS, FRAMES
from throughball.tables.table import Table

STRETCH_FRAMES = 60 * FPS
Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Perception:
    """Leave out the detector or the embedder, and its table isn't made."""

    cores: int
    detector: Detector | None = None
    embedder: Callable[[Pyramid], NDArray[np.float32]] | None = None
    wide_only: bool = True
    """Pictures with next to no grass don't go to the detector."""
    skip_unneeded: bool = True

    def tables(
        self, path: Path, key: str, progress: Progress, checkpoints: Path | None = None
    ) -> dict[Table, pa.Table]:
        """Each minute is saved in `checkpoints`, and a later call with that folder goes on after them."""
        cv2.setNumThreads(1)  # frames run side by side, so nothing gains from splitting one
        decoder, stretches = Decoder(path, self.cores, skip_unneeded=self.skip_unneeded), list[Stretch]()
        while checkpoints and (saved := checkpoints / f"{len(stretches)}.npz").exists():
            with np.load(saved) as arrays:
                stretches.append(dict(arrays))
        first, expected = len(stretches) * STRETCH_FRAMES, decoder.duration_s * FPS + 1
        with closing(
            self._looks(decoder, first, lambda done: progress(key, min(done, expected - 0.5), expected))
        ) as looks:
            for number in count(len(stretches)):
                if not (own := list(islice(looks, STRETCH_FRAMES))):
                    break
                stretches.append(stretch_of(own))
                if checkpoints and len(own) == STRETCH_FRAMES:
                    with replacing(checkpoints / f"{number}.npz") as draft, draft.open("wb") as file:
                        np.savez(file, allow_pickle=False, **stretches[-1])
        progress(key, expected, expected)
        tables = {FRAMES: frames_table(key, stretches, decoder.size, decoder.duration_s, wide_only=self.wide_only)}
        if self.detector:
            tables[DETECTIONS] = detections_table(key, stretches, decoder.size)
        if self.embedder:
            tables[EMBEDDINGS] = embeddings_table(tables[FRAMES], stretches)
        return tables

    def _looks(self, decoder: Decoder, first: int, report: Callable[[int], None]) -> Generator[Look, None, None]:
        """Decode here while the workers analyse, a frame each; the queue's bound keeps memory flat."""
        queue: deque[Future[Look]] = deque()
        last_pixels = before = future = None
        frozen = False
        with ThreadPoolExecutor(self.cores) as pool:
            for sample in decoder.samples(max(first - 1, 0)):
                repeated = sample.pixels is last_pixels
                if future is None or not (repeated and frozen):  # a long freeze is analysed once
                    pyramid = Pyramid.of(sample.pixels)
                    future = pool.submit(self._look, sample, pyramid, None if repeated else before)
                    last_pixels, before = sample.pixels, pyramid.grey
                frozen = repeated
                if sample.frame >= first:
                    queue.append(future)
                    report(sample.frame)
                if len(queue) > 3 * self.cores:
                    yield queue.popleft().result()
            yield from (future.result() for future in queue)

    def _look(self, sample: Sample, pyramid: Pyramid, before: Pixels | None) -> Look:
        view = pitch_view(pyramid.eighth)
        has_pitch = view.grass_share >= LEAST_GRASS / 2 or not self.wide_only
        found = self.detector(sample.pixels) if self.detector and has_pitch else NOTHING
        return Look(
            sample.picture_s,
            pyramid.grey,
            signature(pyramid.eighth),
            STILL if before is None else estimate_motion(before, pyramid.grey),
            view,
            found,
            kit_colours(sample.pixels, found.players),
            self.embedder(pyramid) if self.embedder else np.empty(0, np.float32),
        )
