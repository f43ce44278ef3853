"""Inference with our own detector, bundled or fitted by `throughball train-detector`."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.detections import BALL_CANDIDATES, Boxes, Detections
from throughball.models.detector import architecture
from throughball.models.detector.peaks import ball_peaks, player_boxes, sigmoid
from throughball.models.networks.calibration import measure_ranges
from throughball.models.networks.graph import Weights
from throughball.models.networks.runtime import runner
from throughball.settings import Inference

_SECOND_LOOKS = 12
_MIN_BALL_SCORE = 0.01
_SLOPE, _OFFSET = 1.19, -2.26  # a logistic fit on the validation frames; it changes no ranking
_SAME_BALL_PX = 6
_BALL_BOX_PX = 8.0  # the networks find a ball's centre, not its size


class HeatMapDetector:
    def __init__(self, weights: Weights, settings: Inference) -> None:
        self._search = runner(architecture.search(), weights, settings)
        self._look = runner(architecture.second_look(), weights, settings)

    def __call__(self, picture: NDArray[np.uint8]) -> Detections:
        ball_map, player_maps = self._search(picture[None])
        return Detections(self._balls(picture, ball_peaks(ball_map[0, 0], _SECOND_LOOKS)), player_boxes(player_maps[0]))

    def _balls(self, picture: NDArray[np.uint8], peaks: NDArray[np.float32]) -> Boxes:
        if not len(peaks):
            return np.empty((0, 5), np.float32)
        plain, mirrored = self._look(_patches(picture, peaks))[0].reshape(2, _SECOND_LOOKS, 3)[:, : len(peaks)]
        verdict = (plain + mirrored * [1, -1, 1]) / 2
        score = sigmoid(_SLOPE * (peaks[:, 2] + verdict[:, 0]) + _OFFSET)
        places = np.rint(peaks[:, :2]) + verdict[:, 1:]
        balls = np.column_stack([places, np.full_like(places, _BALL_BOX_PX), score])[np.argsort(-score, kind="stable")]
        same = np.linalg.norm(balls[:, None, :2] - balls[:, :2], axis=2) < _SAME_BALL_PX
        keep = (balls[:, 4] >= _MIN_BALL_SCORE) & ~np.tril(same, -1).any(axis=1)
        return np.asarray(balls[keep][:BALL_CANDIDATES], np.float32)


def with_ranges(weights: Weights, pictures: Sequence[NDArray[np.uint8]]) -> Weights:
    """The weights, calibrated for int8 on these pictures."""
    search = runner(architecture.search(), weights, Inference(precision="fp32", device="cpu", threads=1))
    found = [(picture, ball_peaks(search(picture[None])[0][0, 0], _SECOND_LOOKS)) for picture in pictures]
    patches = [_patches(picture, peaks) for picture, peaks in found if len(peaks)]
    return (
        weights
        | measure_ranges(architecture.search(), weights, (picture[None] for picture in pictures))
        | (measure_ranges(architecture.second_look(), weights, patches) if patches else {})
    )


def _patches(picture: NDArray[np.uint8], peaks: NDArray[np.float32]) -> NDArray[np.uint8]:
    """Each peak's patch, then each mirrored. Peaks are repeated to fill the batch, so that it has one size."""
    size = (architecture.PATCH_PX, architecture.PATCH_PX)
    centres = np.resize(np.rint(peaks[:, :2]) - 0.5, (_SECOND_LOOKS, 2)).tolist()
    patches = [cv2.getRectSubPix(picture, size, centre) for centre in centres]
    return np.array(patches + [cv2.flip(patch, 1) for patch in patches], np.uint8)
