"""PassNet's object detection (section 4.2): one interface, and the choice of what stands behind it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.detections import Detections
from throughball.models.detector.heat_map import HeatMapDetector, HeatMapModel
from throughball.models.detector.yolo import YoloDetector
from throughball.models.weights_file import detector_file
from throughball.settings import Settings

Detector = Callable[[NDArray[np.uint8]], Detections]
"""From an RGB picture, (height, width, 3), with sides that are multiples of 16. Thread-safe."""


def load_detector(settings: Settings) -> Detector:
    """Return the detector that the settings name, ready to run."""
    path, inference = detector_file(settings), settings.inference
    if path.suffix.lower() == ".pt":
        return YoloDetector(path, settings.detector.image_size, inference)
    return HeatMapDetector(HeatMapModel.load(path), inference)
