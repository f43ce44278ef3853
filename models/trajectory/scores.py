"""Inference with the trajectory model: its members are a dense layer, two Bi-LSTM layers and a dense head."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from throughball.features.geometry.trajectory import KITS, SIDEWAYS
from throughball.models.networks.graph import Weights
from throughball.models.networks.openvino_model import CompiledModel, Node, ops

HEADS = ("kick", "in_pass", "arrival", "shot", "in_shot", "first_kit", "completed")
IN_PASS = HEADS.index("in_pass")
FIRST_KIT = HEADS.index("first_kit")
WINDOW_FRAMES = 56
LSTM_LAYERS = 2
MEMBERS = 3
_GATE_ORDER = [1, 0, 2, 3]  # torch stores input, forget, cell, output; OpenVINO has the first two swapped
_WINDOWS_AT_ONCE = 16


def moments(at: NDArray[np.float64], frames: int) -> NDArray[np.float64]:
    """What the kick, arrival and shot heads learn: each moment's unit of mass, shared by the two frames around it."""
    before = np.floor(at).astype(int)
    index, mass = np.r_[before, before + 1], np.r_[1 - (at - before), at - before]
    inside = (index >= 0) & (index < frames)
    return np.minimum(np.bincount(index[inside], mass[inside], frames), 1.0)


class TrajectoryModel:
    """`weights` is the state of `network.TrajectoryNetwork`."""

    def __init__(self, weights: Weights) -> None:
        source = ops.parameter([-1, -1, weights["members.0.embed.weight"].shape[1]], np.float32)
        logits = []
        for prefix in (f"members.{number}." for number in range(MEMBERS)):
            own = {name.removeprefix(prefix): values for name, values in weights.items()}
            x = ops.relu(_dense(source, own, "embed"))
            for layer in range(LSTM_LAYERS):
                x = _lstm(x, own, layer)
            logits.append(_dense(x, own, "head"))
        self._model = CompiledModel(source, [ops.sigmoid(ops.divide(reduce(ops.add, logits), np.float32(MEMBERS)))])

    def __call__(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """(frames, heads) probabilities for one camera shot. Windows overlap, and each counts most at its middle."""
        length = min(len(features), WINDOW_FRAMES)
        last = len(features) - length
        frames = np.array([*range(0, last, WINDOW_FRAMES // 2), last])[:, None] + np.arange(length)
        batches = np.array_split(frames, -(-len(frames) // _WINDOWS_AT_ONCE))
        scores = np.concatenate([self._symmetric(features[batch]) for batch in batches])
        taper = np.broadcast_to(np.bartlett(length + 2)[1:-1], frames.shape)
        heads = [np.bincount(frames.ravel(), (head * taper).ravel()) for head in np.moveaxis(scores, 2, 0)]
        return np.asarray(np.column_stack(heads) / np.bincount(frames.ravel(), taper.ravel())[:, None], np.float32)

    def _symmetric(self, windows: NDArray[np.float32]) -> NDArray[np.float32]:
        """The mean over both ways round of the picture and of the kits, so that neither changes the result."""
        ways = np.stack([windows] * 4)
        ways[1::2, ..., SIDEWAYS] *= -1
        ways[2:, ..., KITS] *= -1
        scores = self._model(np.concatenate(ways))[0].reshape(*ways.shape[:3], len(HEADS))
        scores[2:, ..., FIRST_KIT] = 1 - scores[2:, ..., FIRST_KIT]
        return np.asarray(scores.mean(axis=0))


def _dense(x: Node, weights: Weights, name: str) -> Node:
    return ops.add(ops.matmul(x, weights[f"{name}.weight"], False, True), weights[f"{name}.bias"])


def _lstm(x: Node, weights: Weights, layer: int) -> Node:
    def both_ways(name: str) -> NDArray[np.float32]:
        gates = (np.split(weights[f"lstm.{name}_l{layer}{way}"], 4) for way in ("", "_reverse"))
        return np.stack([np.concatenate([own[i] for i in _GATE_ORDER]) for own in gates])

    recurrent = both_ways("weight_hh")
    hidden = recurrent.shape[2]
    windows, length = (ops.gather(ops.shape_of(x), [axis], 0) for axis in (0, 1))
    zeros = ops.broadcast(np.float32(0), ops.concat([windows, np.array([2, hidden])], 0))
    parameters = both_ways("weight_ih"), recurrent, both_ways("bias_ih") + both_ways("bias_hh")
    states = ops.lstm_sequence(x, zeros, zeros, ops.broadcast(length, windows), *parameters, hidden, "bidirectional")
    return ops.reshape(ops.transpose(states.output(0), [0, 2, 1, 3]), [0, 0, 2 * hidden], True)
