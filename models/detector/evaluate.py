"""How well a detector does on labelled frames."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from throughball.features.video.picture import working_size
from throughball.features.yolo_layout import LabelledFrame
from throughball.models.detector.interface import Detector

BALL_TOLERANCE_PX = 6
MIN_OVERLAP = 0.5


@dataclass(frozen=True)
class DetectorFigures:
    frames: int
    frames_with_ball: int
    ball_first: float
    ball_in_top_five: float
    player_precision: float
    player_recall: float

    def __str__(self) -> str:
        return (
            f"Ball within {BALL_TOLERANCE_PX} px at 720p, in {self.frames_with_ball} frames that have one: "
            f"the best candidate in {self.ball_first:.0%}, one of the best five in {self.ball_in_top_five:.0%}.\n"
            f"Players at IoU {MIN_OVERLAP}, in {self.frames} frames: "
            f"precision {self.player_precision:.2f}, recall {self.player_recall:.2f}."
        )


def working_picture(frame: LabelledFrame) -> NDArray[np.uint8]:
    """Return a frame's picture at the size at which video is analysed."""
    pixels = frame.read()
    return np.asarray(cv2.resize(pixels, working_size(*pixels.shape[1::-1]), interpolation=cv2.INTER_AREA), np.uint8)


def is_ball(places: NDArray[np.floating], frame: LabelledFrame, picture: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """Say which of `places`, (n, 2) in the pixels of the frame's working picture, lie on a labelled ball."""
    gaps = np.linalg.norm(places[:, None] - frame.balls[:, :2] * picture.shape[1::-1], axis=2)
    return np.asarray((gaps <= BALL_TOLERANCE_PX).any(axis=1))


def evaluate(detector: Detector, frames: list[LabelledFrame]) -> DetectorFigures:
    with_ball = first = top_five = matched = predicted = labelled = 0
    for frame in frames:
        picture = working_picture(frame)
        scale = np.tile(picture.shape[1::-1], 2)
        found = detector(picture)
        if len(frame.balls):
            hits = is_ball(found.balls[:5, :2], frame, picture)
            with_ball, first, top_five = with_ball + 1, first + int(hits[:1].any()), top_five + int(hits.any())
        overlap = _overlap(found.players[:, :4].astype(float), frame.players * scale) >= MIN_OVERLAP
        matched += int(overlap[linear_sum_assignment(overlap, maximize=True)].sum())
        predicted, labelled = predicted + len(found.players), labelled + len(frame.players)
    balls = max(with_ball, 1)
    return DetectorFigures(
        len(frames), with_ball, first / balls, top_five / balls, matched / max(predicted, 1), matched / max(labelled, 1)
    )


def _overlap(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the intersection over union for each pair of (centre x, centre y, width, height) boxes."""
    a, b = first[:, None], second[None]
    sides = (a[..., 2:] + b[..., 2:]) / 2 - np.abs(a[..., :2] - b[..., :2])
    shared = np.clip(sides, 0, np.minimum(a[..., 2:], b[..., 2:])).prod(axis=2)
    return np.asarray(shared / (a[..., 2:].prod(axis=2) + b[..., 2:].prod(axis=2) - shared))
