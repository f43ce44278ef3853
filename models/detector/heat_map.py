"""Inference with our own detector, bundled or fitted by `throughball train-detector`."""

import cv2
import numpy as np
from numpy.typing import NDArray

from features.geometry.detections import BALL_CANDIDATES, Boxes, Detections
from features.settings import Inference
from models.detector import architecture
from models.detector.peaks import ball_peaks, player_boxes, sigmoid
from models.networks.graph import Weights
from models.networks.runtime import runner

_SECOND_LOOKS = 12
_MIN_BALL_SCORE = 0.02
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
        centres = np.rint(peaks[:, :2])
        size = (architecture.PATCH_PX, architecture.PATCH_PX)
        patches = np.array(
            [cv2.getRectSubPix(picture, size, (x - 0.5, y - 0.5)) for x, y in centres.tolist()], np.uint8
        )
        # One batch size needs one compiled model.
        verdict = self._look(np.resize(patches, (_SECOND_LOOKS, *patches.shape[1:])))[0][: len(peaks), :, 0, 0]
        score = sigmoid(0.7 * peaks[:, 2] + verdict[:, 0] - 2.0)  # a logistic fit on validation frames
        places = centres + verdict[:, 1:]
        balls = np.column_stack([places, np.full_like(places, _BALL_BOX_PX), score])[np.argsort(-score, kind="stable")]
        same = np.linalg.norm(balls[:, None, :2] - balls[:, :2], axis=2) < _SAME_BALL_PX
        keep = (balls[:, 4] >= _MIN_BALL_SCORE) & ~np.tril(same, -1).any(axis=1)
        return np.asarray(balls[keep][:BALL_CANDIDATES], np.float32)
