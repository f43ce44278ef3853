"""PassNet's Figure 7 as a video: the match, a label, the ball's trail, and truth against prediction."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.frame_tables import places, scene_cameras
from throughball.features.spans import within
from throughball.features.video.decode import Decoder
from throughball.features.video.encode import write_video
from throughball.features.video.picture import FPS
from throughball.plumbing.progress import Progress
from throughball.tables.table import numbers

_HEIGHT_PX, _STRIP_PX = 720, 64
_TRAIL_S, _WINDOW_S = 1.6, 30.0
_BLUE, _ORANGE, _WHITE, _DARK = (86, 180, 233), (230, 140, 20), (255, 255, 255), (24, 28, 36)
_TRUTH = np.array([(48, 54, 66), (0, 190, 135), (110, 110, 110)], np.uint8)  # no pass, pass, unknown
Picture = NDArray[np.uint8]


def write_overlay_video(
    out: Path,
    video: Path,
    frames: pa.Table,
    ball_track: pa.Table,
    passes: pa.Table,
    shots: pa.Table,
    labels: pa.Table | None,
    progress: Progress,
) -> None:
    """The truth is `labels`. The prediction is the passes that a model found, without those that people added."""
    decoder, steady, shot_of = Decoder(video, 2), places(ball_track, "steady_"), frames["camera_shot"].to_numpy()
    cameras, predicted = list(scene_cameras(frames)), _spans(passes.filter(passes["confidence"].is_valid()))
    truth = (
        None if labels is None or not labels["mask"].to_numpy().any() else np.where(labels["mask"], labels["label"], 2)
    )
    kinds = (("Pass", _spans(passes), _BLUE), ("Shot", _spans(shots), _ORANGE))

    def pictures() -> Iterator[tuple[float, Picture]]:
        for time_s, picture in decoder.every_picture(_HEIGHT_PX):
            shot, camera = cameras[shot_of[min(int(time_s * FPS), len(frames) - 1)]]
            own, at = (
                np.arange(shot.start, shot.stop),
                np.linspace(max(time_s - _TRAIL_S, shot.start / FPS), time_s, 17) * FPS,
            )
            scale, shift = (np.interp(time_s * FPS, own, values) for values in (camera.scale, camera.shift))
            trail = (np.interp(at, own, steady[shot]) * scale + shift) * picture.shape[1] / decoder.size[0]
            canvas = np.asarray(
                cv2.copyMakeBorder(picture, 0, _STRIP_PX, 0, 0, cv2.BORDER_CONSTANT, value=_DARK), np.uint8
            )
            _draw_trail(canvas[:-_STRIP_PX], trail)
            for name, spans, colour in kinds:
                if within(time_s, spans):
                    cv2.rectangle(canvas, (20, len(picture) - 72), (136, len(picture) - 20), colour, -1)
                    cv2.putText(
                        canvas, name, (34, len(picture) - 34), cv2.FONT_HERSHEY_DUPLEX, 1.2, _DARK, 2, cv2.LINE_AA
                    )
            _draw_strip(canvas[-_STRIP_PX:], time_s, truth, predicted)
            progress(out.name, min(time_s, decoder.duration_s * 0.999), decoder.duration_s)
            yield time_s, canvas
        progress(out.name, 1, 1)

    write_video(out, pictures(), crf=26)


def _spans(rows: pa.Table) -> list[tuple[float, float]]:
    start_s = numbers(rows, "start_s")
    return list(zip(start_s, np.fmax(numbers(rows, "end_s"), start_s + 0.4), strict=True))


def _draw_trail(picture: Picture, trail: NDArray[np.complex128]) -> None:
    points = [(round(p.real), round(p.imag)) if abs(p) < 1e5 else None for p in trail.tolist()]
    for age, (start, end) in enumerate(pairwise(points)):
        if start and end:
            cv2.line(picture, start, end, (255, 235, 80), 1 + age // 8, cv2.LINE_AA)
    if points[-1]:
        cv2.circle(picture, points[-1], 11, _WHITE, 1, cv2.LINE_AA)


def _draw_strip(
    strip: Picture, time_s: float, truth: NDArray[np.intp] | None, predicted: list[tuple[float, float]]
) -> None:
    lanes = strip[:, min(110, strip.shape[1] // 3) :]
    times_s = time_s + np.linspace(-0.5, 0.5, lanes.shape[1]) * _WINDOW_S
    frame = np.rint(times_s * FPS).astype(int)
    known = 2 if truth is None else np.where((frame >= 0) & (frame < len(truth)), truth.take(frame, mode="clip"), 2)
    lanes[6:30], lanes[34:58] = _TRUTH[known], np.where(within(times_s, predicted)[:, None], _BLUE, _TRUTH[0])
    lanes[:, lanes.shape[1] // 2] = _WHITE
    for text, row in (("No labels" if truth is None else "Truth", 24), ("Predicted", 52)):
        cv2.putText(strip, text, (10, row), cv2.FONT_HERSHEY_SIMPLEX, 0.55, _WHITE, 1, cv2.LINE_AA)
