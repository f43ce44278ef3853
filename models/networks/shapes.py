"""Check a graph that was read from a file, by following a picture's shape through its layers."""

import math

from throughball.models.networks.graph import INPUT, Graph, Layer, Weights

MAX_LAYERS = 1000
MAX_VALUES = 500 * 10**6
"""In all the maps of one frame together: 2 GB."""
MAX_PRODUCTS = 500 * 10**9
"""Multiplications for one frame. The bundled detector is under a fiftieth of both limits."""
Shape = tuple[int, int, int]
"""Channels, height and width."""


def output_shapes(graph: Graph, weights: Weights, height: int, width: int, pictures: int = 1) -> list[Shape]:
    """Return the outputs' shapes for pictures of this size. Raise `ValueError` if the graph can't run on them."""
    if not 0 < len(graph.layers) <= MAX_LAYERS:
        raise ValueError(f"a network has from 1 to {MAX_LAYERS} layers, not {len(graph.layers)}")
    readers = [layer for layer in graph.layers if INPUT in layer.inputs]
    if readers != graph.layers[:1] or readers[0].op != "conv" or graph.channels.get(INPUT) != 3:
        raise ValueError("only the first layer, a convolution, may read the picture")
    if not all(0 <= mean <= 255 for mean in graph.mean) or not all(1e-3 <= std <= 1e3 for std in graph.std):
        raise ValueError("the picture's mean or standard deviation is out of range")
    shapes: dict[str, Shape] = {INPUT: (3, height, width)}
    products = 0
    for layer in graph.layers:
        sources = [shapes[name] for name in layer.inputs if name in shapes]
        if layer.name in shapes or not len(sources) == len(layer.inputs) == (2 if layer.op == "add" else 1):
            raise ValueError(f"layer {layer.name} needs a name of its own, and earlier layers as its inputs")
        shape = shapes[layer.name] = _shape_after(layer, sources, graph.channels.get(layer.name, 0))
        if min(shape) < 1 or shape[0] != graph.channels.get(layer.name):
            raise ValueError(f"layer {layer.name} doesn't fit its input")
        if layer.op == "conv":
            check_array(weights, f"{layer.name}.weight", (shape[0], sources[0][0], layer.kernel, layer.kernel))
            check_array(weights, f"{layer.name}.bias", shape[:1])
        largest = weights.get(f"{layer.name}.range")
        if largest is not None and (largest.shape != (1,) or largest[0] <= 0):
            raise ValueError(f"{layer.name}.range must be one positive number")
        products += math.prod(shape) * layer.kernel**2 * (sources[0][0] if layer.op == "conv" else 1)
    if pictures * sum(map(math.prod, shapes.values())) > MAX_VALUES or pictures * products > MAX_PRODUCTS:
        raise ValueError(f"the network is over the limit of {MAX_VALUES:,} values or {MAX_PRODUCTS:,} products")
    if not set(graph.outputs) <= set(shapes) - {INPUT}:
        raise ValueError("an output is not one of the layers")
    return [shapes[name] for name in graph.outputs]


def check_array(weights: Weights, name: str, shape: tuple[int, ...]) -> None:
    found = weights[name].shape if name in weights else "no such array"
    if found != shape:
        raise ValueError(f"expected {name} of shape {shape}, got {found}")


def _shape_after(layer: Layer, sources: list[Shape], channels: int) -> Shape:
    source_channels, height, width = sources[0]
    match layer.op:
        case "conv" | "max_pool":
            most_padding = layer.kernel - 1 if layer.op == "conv" else layer.kernel // 2
            if layer.kernel < 1 or not 1 <= layer.stride <= height or not 0 <= layer.padding <= most_padding:
                raise ValueError(f"layer {layer.name} has an impossible kernel, stride or padding")
            height, width = ((side + 2 * layer.padding - layer.kernel) // layer.stride + 1 for side in (height, width))
            return channels if layer.op == "conv" else source_channels, height, width
        case "add":
            # A pooled map may be added to every cell of another.
            if sources[1] not in (sources[0], (source_channels, 1, 1)):
                raise ValueError(f"layer {layer.name} adds maps of shapes {sources[0]} and {sources[1]}")
            return sources[0]
        case "upsample":
            return source_channels, 2 * height, 2 * width
        case "mean":
            return source_channels, 1, 1
