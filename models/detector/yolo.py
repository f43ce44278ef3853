"""Any Ultralytics checkpoint as a detector.

Ultralytics runs in a process of its own. Importing it sets environment variables, thread counts, print options and
warning filters, and patches torch; and it reads whether it may go online only once. None of that may touch, or depend
on, the program that calls us.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from throughball.errors import UsageError
from throughball.features.geometry.detections import Detections
from throughball.models.weights_file import check_size
from throughball.settings import Inference

PLAIN_NAME = "checkpoint.pt"
"""The name of the copy that Ultralytics opens. Given other paths, it strips apostrophes, turns `yolov3` into
`yolov3u`, and downloads a stock model when it then finds no file."""
_LENGTH_BYTES = 8


def import_ultralytics(threads: int) -> Any:
    """Import Ultralytics with no network, installs or free unpickling. It changes the whole process."""
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false", ULTRALYTICS_SAFE_LOAD="true", YOLO_VERBOSE="false")
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    import cv2

    opencv_threads = cv2.getNumThreads()
    import ultralytics

    cv2.setNumThreads(opencv_threads)
    return ultralytics


def send(pipe: IO[bytes], message: dict[str, Any]) -> None:
    packed = msgspec.msgpack.encode(message)
    pipe.write(len(packed).to_bytes(_LENGTH_BYTES))
    pipe.write(packed)
    pipe.flush()


def receive(pipe: IO[bytes]) -> dict[str, Any] | None:
    """Return the next message, or None if the other process has ended."""
    length = int.from_bytes(pipe.read(_LENGTH_BYTES))
    packed = pipe.read(length)
    return msgspec.msgpack.decode(packed, type=dict[str, Any]) if len(packed) == length > 0 else None


class YoloDetector:
    """Sends pictures to `yolo_process`, one at a time. If that process dies, the next picture starts another."""

    def __init__(self, checkpoint: Path, image_size: int, settings: Inference) -> None:
        check_size(checkpoint)
        self._checkpoint, self._folder = checkpoint, Path(tempfile.mkdtemp(prefix="throughball-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        try:
            shutil.copyfile(checkpoint, self._folder / PLAIN_NAME)
        except PermissionError as error:
            raise UsageError(f"{checkpoint}: {error.strerror}") from error
        self._setup = {"folder": os.fsencode(self._folder), "image_size": image_size, **settings.model_dump()}
        self._lock = threading.Lock()
        self._start()

    def __call__(self, picture: NDArray[np.uint8]) -> Detections:
        with self._lock:
            if self._process.poll() is not None:
                self._start()
            reply = self._ask({"shape": picture.shape, "pixels": picture.tobytes()})
        return Detections(*(np.array(reply[kind], np.float32).reshape(-1, 5) for kind in ("ball", "player")))

    def _start(self) -> None:
        command = [sys.executable, "-P", "-m", "throughball.models.detector.yolo_process"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        weakref.finalize(self, _stop, self._process)
        self._ask(self._setup)

    def _ask(self, message: dict[str, Any]) -> dict[str, Any]:
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):  # the missing reply tells of it
            send(self._process.stdin, message)
        reply = receive(self._process.stdout)
        if reply is not None and "error" not in reply:
            return reply
        _stop(self._process)
        if reply is None:
            raise ChildProcessError(f"{self._checkpoint}: its process ended with status {self._process.returncode}")
        raise (MemoryError if reply["out_of_memory"] else UsageError)(f"{self._checkpoint}: {reply['error']}")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with suppress(BrokenPipeError), process:  # leaving the block closes the pipes and waits
        process.kill()
