"""PassNet's feature extraction (section 4.1): ResNet18's last pooling layer, with frozen ImageNet weights."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.errors import ThroughballError
from throughball.features.video.picture import Pyramid
from throughball.models.networks.graph import INPUT, Graph, Weights, fold_batch_norm
from throughball.models.networks.runtime import Runner, runner
from throughball.models.networks.shapes import check_array
from throughball.models.weights_file import (
    RESNET18_RANGES,
    RESNET18_SHA256,
    check_finite,
    checking,
    load_weights,
    read_tensors,
)
from throughball.plumbing.files import content_hash
from throughball.settings import Settings

REPOSITORY = "timm/resnet18.tv_in1k"
REVISION = "bbd144b3e5565108aad885f145491d11bc6ce807"
FRAME_SIZE = (352, 240)
_FILE = "model.safetensors"


def resnet18(stages: int = 4) -> Graph:
    """Return the first `stages` of the network. Layers are named as in torchvision, with `_` for `.`."""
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
    """Return the pinned ImageNet weights. They are downloaded on first use; after that, no request is made."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(REPOSITORY, _FILE, revision=REVISION)
    try:
        path = Path(cached if isinstance(cached, str) else hf_hub_download(REPOSITORY, _FILE, revision=REVISION))
    except Exception as error:  # the hub's client raises many unrelated types
        raise ThroughballError(
            f"Can't download ResNet18's weights ({error}). Copy {_FILE} from "
            f"huggingface.co/{REPOSITORY} to this machine and name it in the setting embeddings.weights."
        ) from error
    if content_hash(path) != RESNET18_SHA256:
        raise ThroughballError(
            f"{path.resolve()}: not the weights of {REPOSITORY} that this release was made for. "
            "Delete that file, and it will be downloaded again."
        )
    return path


def imagenet_weights(path: Path) -> Weights:
    """Read a ResNet18 as torchvision stores it, and return its weights for `resnet18()`."""
    state = {name: values.astype(np.float32, copy=False) for name, values in read_tensors(path)[0].items()}
    graph, weights = resnet18(), Weights()
    with checking(path), np.errstate(all="ignore"):
        for layer in (layer for layer in graph.layers if layer.op == "conv"):
            conv, channels = layer.name.replace("_", "."), graph.channels[layer.name]
            norm = conv.replace("conv", "bn").replace("downsample.0", "downsample.1")
            check_array(state, f"{conv}.weight", (channels, graph.channels[layer.inputs[0]], *[layer.kernel] * 2))
            for part in ("weight", "bias", "running_mean", "running_var"):
                check_array(state, f"{norm}.{part}", (channels,))
            weights |= fold_batch_norm(layer.name, state[f"{conv}.weight"], state, norm)
        check_finite(weights)
    return weights


def shrink(pyramid: Pyramid) -> NDArray[np.uint8]:
    """Return the paper's 352×240 frame. From the half, which is under twice that, interpolation skips no pixel."""
    return np.asarray(cv2.resize(pyramid.half, FRAME_SIZE), np.uint8)


def pretrained(graph: Graph, settings: Settings) -> Runner:
    """Return ResNet18, or its first stages, with the weights that the settings name."""
    weights = imagenet_weights(settings.embeddings.weights or imagenet_file())
    return runner(graph, weights | load_weights(RESNET18_RANGES, "ranges")[0], settings.inference)


class Embedder:
    def __init__(self, settings: Settings) -> None:
        self._run = pretrained(resnet18(), settings)
        self._is_exact = settings.inference.precision == "fp32"

    def __call__(self, pyramid: Pyramid) -> NDArray[np.float32]:
        """Return a picture's 512 features."""
        features = self._run(shrink(pyramid)[None])[0].reshape(-1)
        # int8 gives fewer digits than half precision keeps, and rounding to that halves the file.
        return features if self._is_exact else features.astype(np.float16).astype(np.float32)
