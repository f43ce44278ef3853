"""Inference with the trajectory model: a dense layer, two Bi-LSTM layers and a dense head, on ncnn."""

import ncnn
import numpy as np
from numpy.typing import NDArray

from models.detector.peaks import sigmoid
from models.networks.graph import INPUT, Weights
from models.networks.ncnn_model import NcnnModel

HEADS = ("kick", "in_pass", "arrival", "shot")
IN_PASS = HEADS.index("in_pass")
WINDOW_FRAMES = 56
LSTM_LAYERS = 2
_GATE_ORDER = [0, 1, 3, 2]  # torch stores input, forget, cell, output; ncnn has the last two swapped


def moments(at: NDArray[np.float64], frames: int) -> NDArray[np.float64]:
    """What the kick, arrival and shot heads learn: each moment's unit of mass, shared by the two frames around it."""
    before = np.floor(at).astype(int)
    index, mass = np.r_[before, before + 1], np.r_[1 - (at - before), at - before]
    inside = (index >= 0) & (index < frames)
    return np.minimum(np.bincount(index[inside], mass[inside], frames), 1.0)


class TrajectoryModel:
    """`weights` is the state of `network.TrajectoryNetwork`."""

    def __init__(self, weights: Weights) -> None:
        self._model = NcnnModel()
        source = self._dense("embed", INPUT, weights, relu=True)
        for layer in range(LSTM_LAYERS):
            source = self._lstm(layer, source, weights)
        self._dense("head", source, weights, relu=False)
        self._model.load()

    def __call__(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """(frames, heads) probabilities for one camera shot. Windows overlap, and each counts most at its middle."""
        last = max(len(features) - WINDOW_FRAMES, 0)
        total, weight = np.zeros((len(features), len(HEADS)), np.float32), np.zeros((len(features), 1), np.float32)
        for start in [*range(0, last, WINDOW_FRAMES // 2), last]:
            window = np.ascontiguousarray(features[start : start + WINDOW_FRAMES])
            taper = np.bartlett(len(window) + 2)[1:-1, None]
            logits = self._model(ncnn.Mat(window).clone(), ("head",))[0].reshape(len(window), -1)
            total[start : start + len(window)] += sigmoid(logits) * taper
            weight[start : start + len(window)] += taper
        return total / weight

    def _dense(self, name: str, source: str, weights: Weights, *, relu: bool) -> str:
        matrix = weights[f"{name}.weight"]
        self._model.add("InnerProduct", name, (source,), {0: len(matrix), 1: 1, 2: matrix.size, 9: int(relu)})
        self._model.add_weights(matrix, tagged=True)
        self._model.add_weights(weights[f"{name}.bias"])
        return name

    def _lstm(self, layer: int, source: str, weights: Weights) -> str:
        def both_ways(name: str) -> NDArray[np.float32]:
            gates = [np.stack(np.split(weights[f"lstm.{name}_l{layer}{way}"], 4)) for way in ("", "_reverse")]
            return np.stack(gates)[:, _GATE_ORDER]

        inputs = both_ways("weight_ih")
        self._model.add("LSTM", f"lstm{layer}", (source,), {0: inputs.shape[2], 1: inputs.size, 2: 2})
        for values in (inputs, both_ways("bias_ih") + both_ways("bias_hh"), both_ways("weight_hh")):
            self._model.add_weights(values, tagged=True)
        return f"lstm{layer}"
