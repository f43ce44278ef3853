"""Run a graph on pictures: with ncnn on the CPU, or with torch on CUDA."""

import shutil
from collections.abc import Callable

import ncnn
import numpy as np
from numpy.typing import NDArray

from features.errors import UsageError
from features.settings import Inference
from models.networks.graph import Graph, Layer, Weights
from models.networks.ncnn_model import NcnnModel

Runner = Callable[[NDArray[np.uint8]], list[NDArray[np.float32]]]
"""From RGB pictures, (n, height, width, 3), to the graph's outputs, each (n, channels, h, w). Thread-safe."""

_RGB = ncnn.Mat.PixelType.PIXEL_RGB


def choose_device(settings: Inference) -> str:
    # Importing torch takes seconds, so it is asked only where there is an NVIDIA driver.
    if settings.device == "cpu" or (settings.device == "auto" and not shutil.which("nvidia-smi")):
        return "cpu"
    import torch

    if settings.device == "cuda" and not torch.cuda.is_available():
        raise UsageError('inference.device is "cuda", but torch finds no CUDA device')
    return "cuda" if torch.cuda.is_available() else "cpu"


def runner(graph: Graph, weights: Weights, settings: Inference) -> Runner:
    if choose_device(settings) == "cuda":
        return torch_runner(graph, weights, "cuda")
    return ncnn_runner(graph, weights, int8=settings.precision == "int8")


def torch_runner(graph: Graph, weights: Weights, device: str) -> Runner:
    import torch

    from models.networks.torch_network import TorchNetwork

    network = TorchNetwork(graph, weights).to(device).eval()

    def run(pictures: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        with torch.inference_mode():
            return [out.contiguous().cpu().numpy() for out in network(torch.tensor(pictures, device=device))]

    return run


def ncnn_runner(graph: Graph, weights: Weights, *, int8: bool) -> Runner:
    """With `int8`, each convolution that has a `<name>.range`, its input's largest size, runs in 8 bits."""
    model = NcnnModel()
    for layer in graph.layers:
        match layer.op:
            case "conv":
                _add_convolution(model, layer, weights, int8=int8 and f"{layer.name}.range" in weights)
            case "add":
                model.add("BinaryOp", f"{layer.name}sum", layer.inputs)
                model.add("ReLU", layer.name, (f"{layer.name}sum",))
            case "max_pool":
                model.add(
                    "Pooling", layer.name, layer.inputs, {1: layer.kernel, 2: layer.stride, 3: layer.padding, 5: 1}
                )
            case "upsample":
                model.add("Interp", layer.name, layer.inputs, {0: 1, 1: 2.0, 2: 2.0})
            case "mean":
                model.add("Pooling", layer.name, layer.inputs, {0: 1, 4: 1})
    model.load()
    memory = ncnn.PoolAllocator()  # fresh pages for each picture would cost a tenth of the detector's time

    def run_one(picture: NDArray[np.uint8]) -> list[NDArray[np.float32]]:
        height, width, _ = picture.shape
        values = ncnn.Mat.from_pixels(np.ascontiguousarray(picture), _RGB, width, height, memory)
        values.substract_mean_normalize(list(graph.mean), [1 / std for std in graph.std])
        return [out if out.ndim == 3 else out.reshape(-1, 1, 1) for out in model(values, graph.outputs)]

    return lambda pictures: [np.stack(outs) for outs in zip(*map(run_one, pictures), strict=True)]


def _add_convolution(model: NcnnModel, layer: Layer, weights: Weights, *, int8: bool) -> None:
    kernel = weights[f"{layer.name}.weight"]
    shape = {0: len(kernel), 1: layer.kernel, 3: layer.stride, 4: layer.padding, 5: 1, 6: kernel.size}
    model.add("Convolution", layer.name, layer.inputs, {**shape, 8: int(int8), 9: int(layer.relu)})
    model.add_weights(kernel, tagged=True)
    model.add_weights(weights[f"{layer.name}.bias"])
    if int8:
        model.add_weights(127 / np.maximum(np.abs(kernel).max(axis=(1, 2, 3)), 1e-8))
        model.add_weights(127 / weights[f"{layer.name}.range"])
