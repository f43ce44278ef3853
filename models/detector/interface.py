"""PassNet's object detection (section 4.2): one interface, and the choice of what stands behind it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.detections import Detections
from throughball.models.detector.heat_map import HeatMapDetector
from throughball.models.detector.yolo import YoloDetector
from throughball.models.networks.runtime import choose_device
from throughball.models.weights_file import detector_file, load_weights
from throughball.settings import Settings

Detector = Callable[[NDArray[np.uint8]], Detections]
"""From an RGB picture, (height, width, 3), with sides that are multiples of 16. Thread-safe."""


def load_detector(settings: Settings) -> Detector:
    path, inference = detector_file(settings), settings.inference
    if path.suffix.lower() == ".pt":
        return YoloDetector(path, settings.detector.image_size, choose_device(inference), inference.cores)
    return HeatMapDetector(load_weights(path, "detector")[0], inference)
