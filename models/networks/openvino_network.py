"""A graph in OpenVINO, in fp32 or in 8 bits."""

import threading

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.models.networks.graph import INPUT, Graph, Layer, Weights
from throughball.models.networks.openvino_model import CompiledModel, Node, ops

# Without VNNI, a CPU adds two products in 16 bits, which overflows with full 8-bit weights. 7 bits are safe everywhere.
_LARGEST_WEIGHT = 63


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
        maps, quantised = {INPUT: _in_bytes(pixels, 255) if self._int8 else pixels}, {INPUT} if self._int8 else set()
        for layer in self._graph.layers:
            x = maps[layer.inputs[0]]
            match layer.op:
                case "conv":
                    x = self._convolution(layer, x, int8=layer.inputs[0] in quantised)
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
            if self._int8 and f"{layer.name}.range" in self._weights:
                x = _in_bytes(x, float(self._weights[f"{layer.name}.range"][0]))
                quantised.add(layer.name)
            elif layer.op == "max_pool" and layer.inputs[0] in quantised:
                quantised.add(layer.name)
            maps[layer.name] = x
        return CompiledModel(source, [maps[name] for name in self._graph.outputs], self._threads)

    def _convolution(self, layer: Layer, x: Node, *, int8: bool) -> Node:
        kernel, bias = (self._weights[f"{layer.name}.{part}"] for part in ("weight", "bias"))
        is_first = layer.inputs[0] == INPUT
        if is_first:
            kernel = kernel / np.array(self._graph.std, np.float32)[:, None, None]
        constant = ops.constant(kernel)
        if int8:
            step = np.maximum(np.abs(kernel).max(axis=(1, 2, 3), keepdims=True), 1e-8) / np.float32(_LARGEST_WEIGHT)
            whole = np.rint(kernel / step).astype(np.int8)
            constant, kernel = ops.multiply(ops.convert(ops.constant(whole), np.float32), step), whole * step
        if is_first:
            bias = bias - kernel.sum(axis=(2, 3)) @ np.array(self._graph.mean, np.float32)
        pad = [0 if is_first else layer.padding] * 2
        return ops.add(ops.convolution(x, constant, [layer.stride] * 2, pad, pad, [1, 1]), bias[None, :, None, None])


def _in_bytes(x: Node, largest: float) -> Node:
    low, high = np.float32(0), np.float32(largest)
    return ops.fake_quantize(x, low, high, low, high, 256)
