"""Compiling and running a model in OpenVINO, the CPU runtime."""

import sys
import threading
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

Node = Any
_CONVERTER = "openvino.tools.ovc"


def _import_openvino() -> Any:
    """Import OpenVINO without its converter, which we don't use and which reports each import over the network.

    A program that calls us may want the converter, and gets it when it first converts a model.
    """
    if "openvino" in sys.modules:
        return import_module("openvino")
    sys.modules[_CONVERTER] = None  # type: ignore[assignment]
    try:
        module: Any = import_module("openvino")
    finally:
        del sys.modules[_CONVERTER]
    module.convert_model = lambda *args, **options: import_module(_CONVERTER).convert_model(*args, **options)
    return module


openvino = _import_openvino()
ops = openvino.opset13


@cache
def _core() -> Any:
    return openvino.Core()


class CompiledModel:
    """Up to `threads` callers run side by side. Each call uses one core, so no result depends on their number."""

    def __init__(self, source: Node, outputs: Sequence[Node], threads: int = 1) -> None:
        options = {
            "NUM_STREAMS": threads,
            "INFERENCE_NUM_THREADS": threads,
            "ENABLE_CPU_PINNING": False,
            "ENABLE_HYPER_THREADING": True,
            "INFERENCE_PRECISION_HINT": "f32",  # half precision would give Arm and x86 machines different numbers
        }
        self._model = _core().compile_model(openvino.Model(list(outputs), [source]), "CPU", options)
        self._own = threading.local()

    def __call__(self, values: NDArray[Any]) -> list[NDArray[np.float32]]:
        if not hasattr(self._own, "request"):
            self._own.request = self._model.create_infer_request()
        return list(self._own.request.infer(values, share_inputs=True).to_tuple())
