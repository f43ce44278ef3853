"""The process in which Ultralytics runs. It answers `yolo.YoloDetector`'s messages until its input ends."""

import os
import shutil
import signal
import sys
from contextlib import suppress
from typing import IO, Any

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.errors import UsageError
from throughball.features.geometry.detections import BALL_CANDIDATES, MAX_PLAYERS, Kind, kind_of
from throughball.models.detector.yolo import PLAIN_NAME, import_ultralytics, receive, send
from throughball.models.networks.devices import choose_device, gpu_memory_errors
from throughball.settings import Inference

_FLOORS: dict[Kind, float] = {"ball": 0.02, "player": 0.25}
_MOST: dict[Kind, int] = {"ball": BALL_CANDIDATES, "player": MAX_PLAYERS}


class _Predictor:
    def __init__(self, folder: bytes, image_size: int, **inference: Any) -> None:
        settings = Inference(**inference)
        os.chdir(folder)
        os.environ["YOLO_CONFIG_DIR"] = os.fsdecode(folder)  # the user's own Ultralytics settings stay as they are
        ultralytics = import_ultralytics(settings.cores)
        import torch

        self._model = ultralytics.YOLO(PLAIN_NAME)
        kinds = {number: kind_of(name) for number, name in self._model.names.items()}
        self._classes = {kind: [number for number in kinds if kinds[number] == kind] for kind in _FLOORS}
        if not all(self._classes.values()):
            raise UsageError(
                "expected a class named like 'ball' and one like 'player' or 'person'; "
                f"got {list(self._model.names.values())[:20]}"
            )
        wanted, device = [number for number in kinds if kinds[number]], choose_device(settings)
        self._options = {"imgsz": image_size, "device": device, "classes": wanted, "conf": _FLOORS["ball"]}
        self(np.zeros((64, 64, 3), np.uint8))
        torch.set_num_threads(settings.cores)  # setting a predictor up leaves a core idle

    def __call__(self, picture: NDArray[np.uint8]) -> dict[str, Any]:
        """Return the best boxes of each kind, as lists of centre x, centre y, width, height and score."""
        from throughball.models.networks.cuda import full_precision

        with full_precision():
            found = self._model.predict(cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), verbose=False, **self._options)[0]
        boxes, best = found.boxes.cpu().numpy(), dict[str, Any]()
        for kind, classes in self._classes.items():
            rows = np.column_stack([boxes.xywh, boxes.conf])[
                np.isin(boxes.cls, classes) & (boxes.conf >= _FLOORS[kind])
            ]
            best[kind] = rows[np.argsort(-rows[:, 4], kind="stable")[: _MOST[kind]]].tolist()
        return best


def _answer(setup: dict[str, Any], requests: IO[bytes], replies: IO[bytes]) -> None:
    """Reply to the set-up and to each picture. After an error, wait for the caller to end this process."""
    try:
        with gpu_memory_errors():
            predictor = _Predictor(**setup)
            send(replies, {})
            while request := receive(requests):
                send(replies, predictor(np.frombuffer(request["pixels"], np.uint8).reshape(request["shape"])))
    except (UsageError, MemoryError) as error:
        send(replies, {"error": str(error), "out_of_memory": isinstance(error, MemoryError)})
    except Exception as error:  # Ultralytics raises many unrelated types
        send(replies, {"error": f"not a usable Ultralytics checkpoint: {error}", "out_of_memory": False})
    requests.read()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the caller decides what Ctrl-C does
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # what a library prints must not land among the replies
    if setup := receive(requests):
        with suppress(BrokenPipeError), replies:
            _answer(setup, requests, replies)
        # A living caller kills this process. So the caller has died, and left its copy of the checkpoint behind.
        shutil.rmtree(setup["folder"], ignore_errors=True)


if __name__ == "__main__":
    main()
