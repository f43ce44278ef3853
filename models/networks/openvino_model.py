"""Compiling and running a model in OpenVINO, the CPU runtime."""

import sys
import threading
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

# OpenVINO's converter reports each import over the network. It is optional, we don't use it, and this keeps it out.
sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]

import openvino  # noqa: E402
from openvino import opset13 as ops  # noqa: E402

__all__ = ["CompiledModel", "Node", "ops"]

Node = Any


@cache
def _core() -> openvino.Core:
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
