"""Any Ultralytics checkpoint as a detector."""

import os
import threading
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.errors import UsageError
from throughball.features.geometry.detections import BALL_CANDIDATES, MAX_PLAYERS, Boxes, Detections, Kind, kind_of

_FLOORS: dict[Kind, float] = {"ball": 0.02, "player": 0.25}


def import_ultralytics(threads: int) -> Any:
    """Ultralytics with no analytics, no installs, no free unpickling, and our thread counts left alone."""
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", ULTRALYTICS_SAFE_LOAD="true", YOLO_VERBOSE="false")
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    opencv_threads = cv2.getNumThreads()
    import ultralytics

    cv2.setNumThreads(opencv_threads)
    return ultralytics


class YoloDetector:
    def __init__(self, checkpoint: Path, image_size: int, device: str, threads: int) -> None:
        ultralytics = import_ultralytics(threads)
        import torch
        from ultralytics.nn.tasks import torch_safe_load

        try:
            # Asked for explicitly, in case something else imported Ultralytics before its switch was set.
            torch_safe_load(checkpoint, safe_only=True)
            self._model = ultralytics.YOLO(checkpoint)
        except Exception as error:  # its loader raises many unrelated types
            raise UsageError(f"{checkpoint}: not a usable Ultralytics checkpoint: {error}") from error
        kinds = {number: kind_of(name) for number, name in self._model.names.items()}
        self._classes = {kind: [number for number in kinds if kinds[number] == kind] for kind in _FLOORS}
        if not all(self._classes.values()):
            raise UsageError(
                f"{checkpoint}: expected a class named like 'ball' and one like 'player' or 'person'; "
                f"got {list(self._model.names.values())[:20]}"
            )
        wanted = [number for number in kinds if kinds[number]]
        self._options = {"imgsz": image_size, "device": device, "classes": wanted, "conf": _FLOORS["ball"]}
        self._lock = threading.Lock()  # a predictor isn't thread-safe
        self(np.zeros((64, 64, 3), np.uint8))
        torch.set_num_threads(threads)  # setting a predictor up leaves a core idle

    def __call__(self, picture: NDArray[np.uint8]) -> Detections:
        with self._lock:
            found = self._model.predict(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), verbose=False, **self._options)[0]
        boxes = found.boxes.cpu().numpy()

        def best(kind: Kind, most: int) -> Boxes:
            rows = np.column_stack([boxes.xywh, boxes.conf])[
                np.isin(boxes.cls, self._classes[kind]) & (boxes.conf >= _FLOORS[kind])
            ]
            return np.asarray(rows[np.argsort(-rows[:, 4], kind="stable")[:most]], np.float32)

        return Detections(best("ball", BALL_CANDIDATES), best("player", MAX_PLAYERS))
