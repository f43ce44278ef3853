"""A recurrent network in OpenVINO, for scoring. It is so small that it runs on the CPU whatever the device."""

from functools import reduce

import numpy as np
from numpy.typing import NDArray

from throughball.models.networks.graph import Weights
from throughball.models.networks.openvino_model import CompiledModel, Node, ops
from throughball.models.networks.sequence import LSTM_WAYS, SequenceNetwork

_GATE_ORDER = [1, 0, 2, 3]  # torch stores input, forget, cell, output; OpenVINO has the first two swapped


def compile_sequence(network: SequenceNetwork, weights: Weights, threads: int = 1) -> CompiledModel:
    """Return the network as a model whose one output is its probabilities, (windows, frames, heads)."""
    source = ops.parameter([-1, -1, network.inputs], np.float32)
    logits = []
    for member in range(network.members):
        x = source
        for layer in network.layers:
            name = f"members.{member}.{layer.name}"
            x = _dense(x, weights, name) if layer.op == "dense" else _lstm(x, weights, name)
            x = ops.relu(x) if layer.relu else x
        logits.append(x)
    mean = ops.divide(reduce(ops.add, logits), np.float32(network.members))
    return CompiledModel(source, [ops.sigmoid(mean)], threads)


def _dense(x: Node, weights: Weights, name: str) -> Node:
    return ops.add(ops.matmul(x, weights[f"{name}.weight"], False, True), weights[f"{name}.bias"])


def _lstm(x: Node, weights: Weights, name: str) -> Node:
    def both_ways(array: str) -> NDArray[np.float32]:
        gates = (np.split(weights[f"{name}.{array}_{way}"], 4) for way in LSTM_WAYS)
        return np.stack([np.concatenate([own[i] for i in _GATE_ORDER]) for own in gates])

    recurrent = both_ways("weight_hh")
    hidden = recurrent.shape[2]
    windows, length = (ops.gather(ops.shape_of(x), [axis], 0) for axis in (0, 1))
    zeros = ops.broadcast(np.float32(0), ops.concat([windows, np.array([2, hidden])], 0))
    parameters = both_ways("weight_ih"), recurrent, both_ways("bias_ih") + both_ways("bias_hh")
    states = ops.lstm_sequence(x, zeros, zeros, ops.broadcast(length, windows), *parameters, hidden, "bidirectional")
    return ops.reshape(ops.transpose(states.output(0), [0, 2, 1, 3]), [0, 0, 2 * hidden], True)
