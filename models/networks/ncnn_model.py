"""Building and running a model in ncnn, the CPU runtime.

The layer parameters and weight order are those of ncnn's `docs/developer-guide/operators.md`.
"""

import ncnn
import numpy as np
from numpy.typing import ArrayLike, NDArray

from models.networks.graph import INPUT

_MAGIC = 7767517


class NcnnModel:
    """Add layers, call `load`, then call it from any number of threads; each call uses one core."""

    def __init__(self) -> None:
        self._layers: list[tuple[str, str, tuple[str, ...], str]] = [("Input", INPUT, (), "")]
        self._weights = b""
        self._net = ncnn.Net()

    def add(self, kind: str, name: str, inputs: tuple[str, ...], parameters: dict[int, float] | None = None) -> None:
        self._layers.append((kind, name, inputs, " ".join(f"{k}={v}" for k, v in (parameters or {}).items())))

    def add_weights(self, values: ArrayLike, *, tagged: bool = False) -> None:
        """Append an array of the last layer. Four zero bytes are the tag that says float32."""
        self._weights += bytes(4 * tagged) + np.asarray(values, "<f4").tobytes()

    def load(self) -> None:
        options = self._net.opt
        options.num_threads = 1
        # Half precision would give Arm and x86 machines different numbers.
        options.use_fp16_storage = options.use_fp16_packed = options.use_fp16_arithmetic = False
        options.use_bf16_storage = options.use_bf16_packed = False
        if self._net.load_param_mem(self._describe()):
            raise RuntimeError("ncnn refused the model's layers")
        self._net.load_model_mem(self._weights)  # it keeps pointers into these bytes

    def __call__(self, values: ncnn.Mat, outputs: tuple[str, ...]) -> list[NDArray[np.float32]]:
        extractor = self._net.create_extractor()
        extractor.input(INPUT, values)
        results = []
        for name in outputs:
            status, result = extractor.extract(name)
            if status:
                raise RuntimeError(f"ncnn failed with status {status} at {name}")
            results.append(np.array(result))
        return results

    def _describe(self) -> str:
        """ncnn's text format, in which a result with several readers must go through a Split layer."""
        lines, blobs, copies = [], 0, dict[str, list[str]]()
        for kind, name, inputs, parameters in self._layers:
            readers = sum(layer[2].count(name) for layer in self._layers)
            sources = " ".join(copies[source].pop() for source in inputs)
            lines.append(f"{kind} {name} {len(inputs)} 1 {sources} {name} {parameters}")
            copies[name] = [f"{name}#{i}" for i in range(readers)] if readers > 1 else [name]
            blobs += 1
            if readers > 1:
                lines.append(f"Split {name}# 1 {readers} {name} {' '.join(copies[name])}")
                blobs += readers
        return "\n".join([str(_MAGIC), f"{len(lines)} {blobs}", *lines, ""])
