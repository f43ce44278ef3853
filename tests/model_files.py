"""Small models, and faults in their files."""

import json
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st
from safetensors.numpy import save_file

from throughball.models.detector.architecture import ARCHITECTURE
from throughball.models.detector.heat_map import Calibration, HeatMapModel
from throughball.models.networks.graph import INPUT, Graph
from throughball.models.weights_file import read_tensors

ODD_VALUES = [None, -1, 0, 1, 2, 10**6, 10**30, 1e300, 0.5, "", "pixels", "add", True, [], {}, [0], ["x"]]


def random_weights(*graphs):
    rng, weights = np.random.default_rng(0), {}
    for graph in graphs:
        for layer in (layer for layer in graph.layers if layer.op == "conv"):
            shape = graph.channels[layer.name], graph.channels[layer.inputs[0]], layer.kernel, layer.kernel
            weights[f"{layer.name}.weight"] = rng.normal(0, 0.1, shape).astype(np.float32)
            weights[f"{layer.name}.bias"] = np.zeros(shape[0], np.float32)
    return weights


def another_detector():
    """Unlike the bundled one in layers, strides and patches."""
    search, refiner = Graph(), Graph()
    x = search.conv("stem", INPUT, 4, 8, 8, padding=0)
    search.outputs = (search.conv("b", x, 1, 1, relu=False), search.conv("p", search.max_pool(x), 5, 1, relu=False))
    refiner.outputs = (refiner.conv("v", refiner.mean_pool(refiner.conv("r", INPUT, 4)), 3, 1, relu=False),)
    unlike = {"ball_stride": 8, "player_stride": 16, "patch_px": 16, "candidates": 3}
    architecture = replace(ARCHITECTURE, search=search, refiner=refiner, **unlike)
    return HeatMapModel(architecture, Calibration(0.5, 1.0), random_weights(search, refiner))


def with_one_fault(data, path):
    """Rewrite a model file with one value of its description replaced or left out."""
    weights, metadata = read_tensors(path)
    holder = facts = json.loads(metadata["throughball"])
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 5))):
            break
        holder = holder[key]
    if data.draw(st.integers(0, 5)):
        holder[key] = data.draw(st.sampled_from(ODD_VALUES))
    else:
        del holder[key]
    save_file(weights, path, {"throughball": json.dumps(facts)})
