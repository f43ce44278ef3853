"""PassNet's Figure 7 as a video: the match, a label, the ball's trail, and truth against prediction.

It starts at the original's first picture and has no sound, so it plays on the tables' clock.
"""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.geometry.frame_tables import places, scene_cameras
from throughball.features.passes import counted
from throughball.features.spans import within
from throughball.features.video.decode import Decoder
from throughball.features.video.encode import write_video
from throughball.features.video.picture import FPS
from throughball.plumbing.progress import Progress
from throughball.reports.exports.clips import SHORTEST_LABEL_S
from throughball.reports.exports.pitch_overlay import PitchOverlay
from throughball.reports.exports.timeline import VideoTables
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.label_schemas import LABELS
from throughball.tables.pass_schemas import PASSES, SHOTS
from throughball.tables.pitch_schemas import CAMERAS
from throughball.tables.table import numbers
from throughball.tables.track_schemas import BALL_TRACK

_HEIGHT_PX, _STRIP_PX = 720, 64
_TRAIL_S, _TRAIL_POINTS = 1.6, 17
_STRIP_S = 30.0
_FAR_OUTSIDE_PX = 1e5  # OpenCV can't draw to a point much further out
_BLUE, _ORANGE, _YELLOW, _WHITE, _DARK = (86, 180, 233), (230, 140, 20), (255, 235, 80), (255, 255, 255), (24, 28, 36)
_NO_PASS, _PASS, _UNKNOWN = range(3)
_TRUTH_COLOURS = np.array([(48, 54, 66), (0, 190, 135), (110, 110, 110)], np.uint8)  # in that order
Picture = NDArray[np.uint8]
Spans = list[tuple[float, float]]


def write_overlay_video(out: Path, video: Path, tables: VideoTables, progress: Progress, *, show_pitch: bool) -> None:
    """Draw a video's tables on it; with `show_pitch`, also the fitted lines and a small pitch with the players.

    The truth is `labels`, if it is given. The prediction is the passes that a model found, without people's own.
    """
    decoder, trail = Decoder(video, threads=2), _Trail(tables[FRAMES], tables[BALL_TRACK])
    passes, shots = counted(tables[PASSES]), counted(tables[SHOTS])
    truth, predicted = _truth(tables.get(LABELS)), _spans(passes.filter(passes["confidence"].is_valid()))
    kinds = (("Pass", _spans(passes), _BLUE), ("Shot", _spans(shots), _ORANGE))
    width_px = tables[FRAMES]["width_px"][0].as_py()
    pitch = PitchOverlay(tables[CAMERAS], tables[DETECTIONS], tables[BALL_TRACK], width_px) if show_pitch else None

    def pictures() -> Iterator[tuple[float, Picture]]:
        for time_s, picture in decoder.every_picture(_HEIGHT_PX):
            canvas = np.asarray(
                cv2.copyMakeBorder(picture, 0, _STRIP_PX, 0, 0, cv2.BORDER_CONSTANT, value=_DARK), np.uint8
            )
            if pitch:
                pitch.draw(canvas[:-_STRIP_PX], time_s)
            _draw_trail(canvas[:-_STRIP_PX], trail.up_to(time_s) * picture.shape[1] / decoder.size[0])
            for name, spans, colour in kinds:
                if within(time_s, spans):
                    _draw_label(canvas[:-_STRIP_PX], name, colour)
            _draw_strip(canvas[-_STRIP_PX:], time_s, truth, predicted)
            progress(out.name, min(time_s, decoder.duration_s * 0.999), decoder.duration_s)
            yield time_s, canvas
        progress(out.name, 1, 1)

    write_video(out, pictures(), crf=26)


class _Trail:
    """The ball's last moments, drawn where the camera now sees those places of the pitch."""

    def __init__(self, frames: pa.Table, ball_track: pa.Table) -> None:
        self._steady = places(ball_track, "steady_")
        self._camera_shot_of_frame = frames["camera_shot"].to_numpy()
        self._cameras = list(scene_cameras(frames))

    def up_to(self, time_s: float) -> NDArray[np.complex128]:
        """Return the trail's points as x + iy in the video's pixels, the oldest first. They are NaN without a ball."""
        frame = min(int(time_s * FPS), len(self._steady) - 1)
        camera_shot, camera = self._cameras[self._camera_shot_of_frame[frame]]
        frames = np.arange(camera_shot.start, camera_shot.stop)
        moments = np.linspace(max((time_s - _TRAIL_S) * FPS, camera_shot.start), time_s * FPS, _TRAIL_POINTS)
        scale, shift = (np.interp(time_s * FPS, frames, values) for values in (camera.scale, camera.shift))
        return np.asarray(np.interp(moments, frames, self._steady[camera_shot]) * scale + shift)


def _truth(labels: pa.Table | None) -> NDArray[np.intp] | None:
    """Return what is known of each frame, or None if nothing is labelled."""
    if labels is None or not labels["mask"].to_numpy().any():
        return None
    return np.where(labels["mask"], np.where(labels["label"], _PASS, _NO_PASS), _UNKNOWN)


def _spans(rows: pa.Table) -> Spans:
    start_s = numbers(rows, "start_s")
    return list(zip(start_s, np.fmax(numbers(rows, "end_s"), start_s + SHORTEST_LABEL_S), strict=True))


def _draw_label(picture: Picture, text: str, colour: tuple[int, int, int]) -> None:
    bottom = len(picture) - 20
    cv2.rectangle(picture, (20, bottom - 52), (136, bottom), colour, cv2.FILLED)
    cv2.putText(picture, text, (34, bottom - 14), cv2.FONT_HERSHEY_DUPLEX, 1.2, _DARK, 2, cv2.LINE_AA)


def _draw_trail(picture: Picture, trail: NDArray[np.complex128]) -> None:
    points = [(round(at.real), round(at.imag)) if abs(at) < _FAR_OUTSIDE_PX else None for at in trail.tolist()]
    for number, (start, end) in enumerate(pairwise(points)):
        if start and end:
            thickness = 1 if number < _TRAIL_POINTS // 2 else 2
            cv2.line(picture, start, end, _YELLOW, thickness, cv2.LINE_AA)
    if points[-1]:
        cv2.circle(picture, points[-1], 11, _WHITE, 1, cv2.LINE_AA)


def _draw_strip(strip: Picture, time_s: float, truth: NDArray[np.intp] | None, predicted: Spans) -> None:
    """Draw two lanes that run past a line at the present: the truth above, and the prediction below."""
    lanes = strip[:, min(110, strip.shape[1] // 3) :]
    times_s = time_s + np.linspace(-0.5, 0.5, lanes.shape[1]) * _STRIP_S
    frames, known = np.rint(times_s * FPS).astype(int), np.full(len(times_s), _UNKNOWN)
    if truth is not None:
        is_in_video = (frames >= 0) & (frames < len(truth))
        known[is_in_video] = truth[frames[is_in_video]]
    lanes[6:30] = _TRUTH_COLOURS[known]
    lanes[34:58] = np.where(within(times_s, predicted)[:, None], _BLUE, _TRUTH_COLOURS[_NO_PASS])
    lanes[:, lanes.shape[1] // 2] = _WHITE
    for text, row in (("No labels" if truth is None else "Truth", 24), ("Predicted", 52)):
        cv2.putText(strip, text, (10, row), cv2.FONT_HERSHEY_SIMPLEX, 0.55, _WHITE, 1, cv2.LINE_AA)
