"""Our own detector, bundled or fitted by `throughball train-detector`: its file, and inference with it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.detections import BALL_CANDIDATES, Boxes, Detections
from throughball.models.detector.architecture import Architecture
from throughball.models.detector.peaks import ball_peaks, player_boxes, sigmoid
from throughball.models.networks.graph import Weights
from throughball.models.networks.runtime import runner
from throughball.models.weights_file import checking, load_described, save_weights
from throughball.settings import Inference

_KIND = "detector"
_MIN_BALL_SCORE = 0.01
_SAME_BALL_PX = 6
_BALL_BOX_PX = 8.0  # the networks find a ball's centre, not its size


@dataclass(frozen=True)
class Calibration:
    """A ball's score is the sigmoid of `slope` times the sum of the two networks' logits, plus `offset`."""

    slope: float
    offset: float


@dataclass(frozen=True)
class _Description:
    architecture: Architecture
    calibration: Calibration


@dataclass(frozen=True)
class HeatMapModel:
    """All that a detector's file holds."""

    architecture: Architecture
    calibration: Calibration
    weights: Weights

    @classmethod
    def load(cls, path: Path) -> "HeatMapModel":
        weights, stored = load_described(path, _KIND, _Description)
        with checking(path):
            stored.architecture.check(weights)
            if not (0 < stored.calibration.slope < 1e3 and abs(stored.calibration.offset) < 1e3):
                raise ValueError("its calibration is out of range")
        return cls(stored.architecture, stored.calibration, weights)

    def save(self, path: Path, **facts: Any) -> None:
        """Write the file. `facts` say how the detector was trained."""
        save_weights(path, _KIND, self.weights, architecture=self.architecture, calibration=self.calibration, **facts)


class HeatMapDetector:
    def __init__(self, model: HeatMapModel, settings: Inference) -> None:
        self._architecture, self._calibration = model.architecture, model.calibration
        self._search = runner(model.architecture.search, model.weights, settings)
        self._refiner = runner(model.architecture.refiner, model.weights, settings)

    def __call__(self, picture: NDArray[np.uint8]) -> Detections:
        peaks, players = self.search(picture)
        return Detections(self._balls(*self.refine(picture, peaks)), players)

    def search(self, picture: NDArray[np.uint8]) -> tuple[NDArray[np.float32], Boxes]:
        """Return the ball's best peaks, (n, 3) of x, y and logit, and the players."""
        ball_map, player_maps = self._search(picture[None])
        peaks = ball_peaks(ball_map[0, 0], self._architecture.candidates, self._architecture)
        return peaks, player_boxes(player_maps[0], self._architecture)

    def refine(self, picture: NDArray[np.uint8], peaks: NDArray[np.float32]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return each peak's refined place, (n, 2), and the sum of both networks' logits for it."""
        if not len(peaks):
            return np.empty((0, 2)), np.empty(0)
        plain, mirrored = self._refiner(self.patches(picture, peaks))[0].reshape(2, -1, 3)[:, : len(peaks)]
        verdict = (plain + mirrored * [1, -1, 1]) / 2
        return np.rint(peaks[:, :2]) + verdict[:, 1:], peaks[:, 2] + verdict[:, 0]

    def patches(self, picture: NDArray[np.uint8], peaks: NDArray[np.float32]) -> NDArray[np.uint8]:
        """Return each peak's patch, then each mirrored. Peaks are repeated, so that every batch has one size."""
        size = (self._architecture.patch_px, self._architecture.patch_px)
        centres = np.resize(np.rint(peaks[:, :2]) - 0.5, (self._architecture.candidates, 2)).tolist()
        patches = [cv2.getRectSubPix(picture, size, centre) for centre in centres]
        return np.array(patches + [cv2.flip(patch, 1) for patch in patches], np.uint8)

    def _balls(self, places: NDArray[Any], logits: NDArray[Any]) -> Boxes:
        """Return the best candidates, without those that repeat a better one."""
        score = sigmoid(self._calibration.slope * logits + self._calibration.offset)
        balls = np.column_stack([places, np.full_like(places, _BALL_BOX_PX), score])[np.argsort(-score, kind="stable")]
        same = np.linalg.norm(balls[:, None, :2] - balls[:, :2], axis=2) < _SAME_BALL_PX
        keep = (balls[:, 4] >= _MIN_BALL_SCORE) & ~np.tril(same, -1).any(axis=1)
        return np.asarray(balls[keep][:BALL_CANDIDATES], np.float32)
