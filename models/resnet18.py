"""PassNet's feature extraction (section 4.1): ResNet18's last pooling layer, with frozen ImageNet weights."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.errors import ThroughballError, UsageError
from throughball.features.video.picture import Pyramid
from throughball.models.networks.graph import INPUT, Graph, Weights, fold_batch_norm
from throughball.models.networks.runtime import Runner, runner
from throughball.models.weights_file import RESNET18_RANGES, load_weights, read_tensors
from throughball.settings import Settings

REPOSITORY = "timm/resnet18.tv_in1k"
FRAME_SIZE = (352, 240)


def resnet18(stages: int = 4) -> Graph:
    """Layers are named as in torchvision, with `_` for `.`."""
    g = Graph(mean=(123.675, 116.28, 103.53), std=(58.395, 57.12, 57.375))
    x = g.max_pool(g.conv("conv1", INPUT, 64, 7, 2))
    for stage, width in enumerate((64, 128, 256, 512)[:stages], 1):
        for block in (0, 1):
            name, stride = f"layer{stage}_{block}", 1 if width == g.channels[x] else 2
            main = g.conv(f"{name}_conv2", g.conv(f"{name}_conv1", x, width, stride=stride), width, relu=False)
            x = g.add(main, x if stride == 1 else g.conv(f"{name}_downsample_0", x, width, 1, 2, relu=False))
    g.outputs = (g.mean_pool(x),)
    return g


def imagenet_file() -> Path:
    """Downloaded on first use; after that, no request is made."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, "model.safetensors")
    try:
        return Path(cached if isinstance(cached, str) else hf_hub_download(REPOSITORY, "model.safetensors"))
    except Exception as error:  # the hub's client raises many unrelated types
        raise ThroughballError(
            f"Can't download ResNet18's weights ({error}). Copy model.safetensors from "
            f"huggingface.co/{REPOSITORY} to this machine and name it in the setting embeddings.weights."
        ) from error


def imagenet_weights(path: Path) -> Weights:
    state = read_tensors(path)[0]
    weights: Weights = {}
    for layer in resnet18().layers:
        if layer.op == "conv":
            conv = layer.name.replace("_", ".")
            norm = conv.replace("conv", "bn").replace("downsample.0", "downsample.1")
            if f"{conv}.weight" not in state or state[f"{conv}.weight"].shape[-1] != layer.kernel:
                raise UsageError(f"{path}: expected the weights of {REPOSITORY}; {conv} is missing or differs")
            weights |= fold_batch_norm(layer.name, state[f"{conv}.weight"], state, norm)
    return weights


def shrink(pyramid: Pyramid) -> NDArray[np.uint8]:
    """The paper's 352×240 frame. From the half, which is under twice that, interpolation skips no pixel."""
    return np.asarray(cv2.resize(pyramid.half, FRAME_SIZE), np.uint8)


def pretrained(graph: Graph, settings: Settings) -> Runner:
    weights = imagenet_weights(settings.embeddings.weights or imagenet_file())
    return runner(graph, weights | load_weights(RESNET18_RANGES, "ranges")[0], settings.inference)


class Embedder:
    def __init__(self, settings: Settings) -> None:
        self._run = pretrained(resnet18(), settings)
        self._is_exact = settings.inference.precision == "fp32"

    def __call__(self, pyramid: Pyramid) -> NDArray[np.float32]:
        """512 features. int8 gives fewer digits than half precision keeps, and rounding to that halves the file."""
        features = self._run(shrink(pyramid)[None])[0].reshape(-1)
        return features if self._is_exact else features.astype(np.float16).astype(np.float32)
