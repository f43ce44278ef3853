"""One decode of a video for everything that needs its pixels: camera motion, the detector and the embedder."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from features.geometry.camera import STILL, Motion
from features.geometry.detections import Detections
from features.geometry.frame_tables import per_frame
from features.progress import Progress
from features.tables.schemas import DETECTIONS, EMBEDDINGS, FRAMES
from features.tables.table import Table
from features.video.camera_motion import estimate_motion, thumbnail
from features.video.decode import Decoder
from features.video.picture import FPS, working_size
from models.detector.interface import Detector

Pixels = NDArray[np.uint8]


@dataclass(frozen=True)
class Look:
    """What is kept of one sampled picture."""

    motion: Motion | None
    detections: Detections | None
    embedding: NDArray[np.float32] | None


@dataclass(frozen=True)
class Perception:
    """Leave out the detector or the embedder, and its table isn't made."""

    cores: int
    detector: Detector | None = None
    embedder: Callable[[Pixels], NDArray[np.float32]] | None = None

    def tables(self, path: Path, key: str, progress: Progress) -> dict[Table, pa.Table]:
        cv2.setNumThreads(1)  # frames run side by side, so nothing gains from splitting one
        decoder = Decoder(path, threads=self.cores)
        expected = decoder.duration_s * FPS + 1
        times, looks = [], []
        for picture_s, look in self._looks(decoder):
            times.append(picture_s)
            looks.append(look)
            progress(key, min(len(looks), expected - 0.5), expected)
        progress(key, expected, expected)
        to_display = np.divide(decoder.size, working_size(*decoder.size))
        frames = _frames_table(key, decoder, times, [look.motion for look in looks], to_display)
        tables = {FRAMES: frames}
        if self.detector:
            tables[DETECTIONS] = _detections_table(key, [x.detections for x in looks if x.detections], to_display)
        if self.embedder:
            embeddings = np.stack([look.embedding for look in looks if look.embedding is not None])
            tables[EMBEDDINGS] = EMBEDDINGS.build(**per_frame(frames), embedding=embeddings)
        return tables

    def _looks(self, decoder: Decoder) -> Iterator[tuple[float, Look]]:
        """Decode here while the workers analyse, a frame each; the queue's bound keeps memory flat."""
        queue: deque[tuple[float, Future[Look]]] = deque()
        last_pixels = last_thumbnail = None
        frozen = False
        with ThreadPoolExecutor(self.cores) as pool:
            for sample in decoder:
                repeated = sample.pixels is last_pixels
                if not (repeated and frozen):  # a long freeze is analysed once
                    small = thumbnail(sample.pixels)
                    future = pool.submit(self._look, sample.pixels, None if repeated else last_thumbnail, small)
                    last_pixels, last_thumbnail = sample.pixels, small
                frozen = repeated
                queue.append((sample.picture_s, future))
                if len(queue) > 2 * self.cores:
                    picture_s, oldest = queue.popleft()
                    yield picture_s, oldest.result()
            yield from ((picture_s, future.result()) for picture_s, future in queue)

    def _look(self, pixels: Pixels, before: Pixels | None, small: Pixels) -> Look:
        return Look(
            STILL if before is None else estimate_motion(before, small),
            self.detector(pixels) if self.detector else None,
            self.embedder(pixels) if self.embedder else None,
        )


def _frames_table(
    key: str, decoder: Decoder, picture_s: list[float], motions: list[Motion | None], to_display: NDArray[np.float64]
) -> pa.Table:
    frame = np.arange(len(motions))
    scale, shift = np.array([motion or STILL for motion in motions]).T
    return FRAMES.build(
        video=key,
        frame=frame,
        time_s=frame / FPS,
        picture_s=picture_s,
        until_s=np.append(frame[1:] / FPS, max(decoder.duration_s, frame[-1] / FPS)),
        width_px=decoder.size[0],
        height_px=decoder.size[1],
        camera_shot=np.cumsum([motion is None for motion in motions]),
        zoom=np.abs(scale),
        roll_rad=np.angle(scale),
        pan_x_px=shift.real * to_display[0],
        pan_y_px=shift.imag * to_display[1],
    )


def _detections_table(key: str, found: list[Detections], to_display: NDArray[np.float64]) -> pa.Table:
    groups = [boxes for detections in found for boxes in (detections.balls, detections.players)]
    frame, is_player = np.divmod(np.repeat(np.arange(len(groups)), [len(boxes) for boxes in groups]), 2)
    x, y, width, height, confidence = (np.concatenate(groups) * [*to_display, *to_display, 1]).T
    return DETECTIONS.build(
        video=key,
        frame=frame,
        time_s=frame / FPS,
        kind=pa.array(["ball", "player"]).take(is_player),
        x_px=x,
        y_px=y,
        width_px=width,
        height_px=height,
        confidence=confidence,
    )
