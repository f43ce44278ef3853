"""What a trained detector still needs from its own frames: ranges for int8, and scores that are probabilities."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from throughball.features.yolo_layout import LabelledFrame
from throughball.models.detector.evaluate import is_ball, working_picture
from throughball.models.detector.heat_map import Calibration, HeatMapDetector, HeatMapModel
from throughball.models.networks.calibration import measure_ranges
from throughball.settings import Inference

UNCALIBRATED = Calibration(slope=1.0, offset=0.0)
_RANGE_FRAMES, _SCORE_FRAMES = 24, 200
_PRIOR_SPREADS = (0.5, 3.0)
"""How far slope and offset are expected to lie from `UNCALIBRATED`. It keeps a fit to a few frames moderate."""
_LEAST_SLOPE = 0.05


def with_ranges(model: HeatMapModel, frames: list[LabelledFrame]) -> HeatMapModel:
    """Return the model with int8 ranges that were measured on some of these frames."""
    pictures = [working_picture(frame) for frame in _sample(frames, _RANGE_FRAMES)]
    detector = HeatMapDetector(model, Inference(precision="fp32", device="cpu", threads=1))
    found = [(picture, detector.search(picture)[0]) for picture in pictures]
    ranges = measure_ranges(model.architecture.search, model.weights, (picture[None] for picture in pictures))
    if patches := [detector.patches(picture, peaks) for picture, peaks in found if len(peaks)]:
        ranges |= measure_ranges(model.architecture.refiner, model.weights, patches)
    return replace(model, weights=model.weights | ranges)


def with_calibration(model: HeatMapModel, frames: list[LabelledFrame]) -> HeatMapModel:
    """Return the model with its scores fitted to how often its candidates in some of these frames are the ball."""
    detector, logits, truths = HeatMapDetector(model, Inference()), [], []
    for frame in _sample(frames, _SCORE_FRAMES):
        picture = working_picture(frame)
        places, own_logits = detector.refine(picture, detector.search(picture)[0])
        logits.append(own_logits)
        truths.append(is_ball(places, frame, picture))
    return replace(model, calibration=logistic_fit(np.concatenate(logits), np.concatenate(truths)))


def logistic_fit(logits: NDArray[np.floating], truths: NDArray[np.bool_]) -> Calibration:
    """Return the likeliest calibration. Its slope is positive, so it changes no ranking."""
    start = np.array([UNCALIBRATED.slope, UNCALIBRATED.offset])

    def loss(values: NDArray[np.float64]) -> float:
        calibrated = values[0] * logits + values[1]
        misfit = np.logaddexp(0, np.where(truths, -calibrated, calibrated)).sum()
        return float(misfit + (((values - start) / _PRIOR_SPREADS) ** 2).sum() / 2)

    slope, offset = minimize(loss, start, bounds=[(_LEAST_SLOPE, None), (None, None)]).x
    return Calibration(round(float(slope), 2), round(float(offset), 2))


def _sample(frames: list[LabelledFrame], about: int) -> list[LabelledFrame]:
    return frames[:: max(len(frames) // about, 1)]
