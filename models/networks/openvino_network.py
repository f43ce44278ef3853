"""A graph in OpenVINO, in fp32 or in 8 bits."""

import threading

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.models.networks.graph import INPUT, Graph, Layer, Weights
from throughball.models.networks.int8 import LARGEST_BYTE, byte_convolutions, byte_ranges, input_scale, whole_numbers
from throughball.models.networks.openvino_model import CompiledModel, Node, ops


class OpenVinoNetwork:
    """With `int8`, each map that has a `<name>.range`, its largest value, is kept in 8 bits. Thread-safe."""

    def __init__(self, graph: Graph, weights: Weights, *, int8: bool, threads: int = 1) -> None:
        self._graph, self._weights, self._int8, self._threads = graph, weights, int8, threads
        self._by_shape: dict[tuple[int, ...], CompiledModel] = {}
        self._compiling = threading.Lock()

    def __call__(self, pictures: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        # The first convolution reads raw bytes, so its padding must be the mean colour, not zero.
        if edge := self._graph.layers[0].padding:
            mean = self._graph.mean
            padded = [cv2.copyMakeBorder(p, edge, edge, edge, edge, cv2.BORDER_CONSTANT, value=mean) for p in pictures]
            pictures = np.asarray(padded[0][None] if len(padded) == 1 else padded, np.uint8)
        with self._compiling:
            if pictures.shape not in self._by_shape:
                self._by_shape[pictures.shape] = self._compile(pictures.shape)
        return self._by_shape[pictures.shape](np.ascontiguousarray(pictures))

    def _compile(self, shape: tuple[int, ...]) -> CompiledModel:
        source = ops.parameter(shape, np.uint8)
        pixels = ops.transpose(ops.convert(source, np.float32), [0, 3, 1, 2])
        maps = {INPUT: _in_bytes(pixels, LARGEST_BYTE) if self._int8 else pixels}
        ranges = byte_ranges(self._graph, self._weights) if self._int8 else {}
        read_bytes = byte_convolutions(self._graph, self._weights) if self._int8 else []
        for layer in self._graph.layers:
            x = maps[layer.inputs[0]]
            match layer.op:
                case "conv":
                    x = self._convolution(layer, x, int8=layer in read_bytes)
                case "add":
                    x = ops.add(x, maps[layer.inputs[1]])
                case "max_pool":
                    pad = [layer.padding] * 2
                    x = ops.max_pool(x, [layer.stride] * 2, [1, 1], pad, pad, [layer.kernel] * 2).output(0)
                case "upsample":
                    x = ops.interpolate(x, np.full(2, 2, np.float32), "nearest", "scales", axes=np.array([2, 3]))
                case "mean":
                    x = ops.reduce_mean(x, [2, 3], True)
            x = ops.relu(x) if layer.relu else x
            maps[layer.name] = _in_bytes(x, ranges[layer.name]) if layer.name in ranges else x
        return CompiledModel(source, [maps[name] for name in self._graph.outputs], self._threads)

    def _convolution(self, layer: Layer, x: Node, *, int8: bool) -> Node:
        kernel, bias = (self._weights[f"{layer.name}.{part}"] for part in ("weight", "bias"))
        is_first = layer.inputs[0] == INPUT
        kernel = kernel / input_scale(self._graph, layer)
        constant = ops.constant(kernel)
        if int8:
            whole, step = whole_numbers(kernel)
            constant, kernel = ops.multiply(ops.convert(ops.constant(whole), np.float32), step), whole * step
        if is_first:
            bias = bias - kernel.sum(axis=(2, 3)) @ np.array(self._graph.mean, np.float32)
        pad = [0 if is_first else layer.padding] * 2
        return ops.add(ops.convolution(x, constant, [layer.stride] * 2, pad, pad, [1, 1]), bias[None, :, None, None])


def _in_bytes(x: Node, largest: float) -> Node:
    low, high = np.float32(0), np.float32(largest)
    return ops.fake_quantize(x, low, high, low, high, LARGEST_BYTE + 1)
