import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from benchmarks.accuracy import cosines
from throughball.features.geometry.trajectory import FEATURES, KITS, SIDEWAYS
from throughball.features.video.decode import Decoder
from throughball.models.detector.architecture import ARCHITECTURE
from throughball.models.networks.cuda import TorchRunner
from throughball.models.networks.openvino_network import OpenVinoNetwork
from throughball.models.networks.torch_network import TorchNetwork
from throughball.models.trajectory.network import TrajectoryNetwork
from throughball.models.trajectory.scores import FIRST_KIT, TrajectoryModel
from throughball.models.weights_file import DETECTOR, TRAJECTORY, load_weights
from throughball.settings import Inference, Settings


@pytest.mark.parametrize(("graph", "size"), [(ARCHITECTURE.search, (64, 96)), (ARCHITECTURE.refiner, (48, 48))])
def test_both_runtimes_agree_with_the_network_that_was_trained(graph, size):
    torch.manual_seed(0)
    pixels = np.random.default_rng(0).integers(0, 255, (3, *size, 3), np.uint8)
    network = TorchNetwork(graph)
    network(torch.from_numpy(pixels))  # moves the batch norms' statistics
    expected = [out.detach().numpy() for out in network.eval()(torch.from_numpy(pixels))]
    for run in (
        OpenVinoNetwork(graph, network.folded(), int8=False),
        TorchRunner(graph, network.folded(), "cpu", int8=False),
    ):
        for got, wanted in zip(run(pixels), expected, strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-4)


@pytest.mark.parametrize("frames", [1, 4, 37])
def test_the_lstm_in_openvino_agrees_with_torch(frames):
    weights = load_weights(TRAJECTORY, "trajectory")[0]
    network = TrajectoryNetwork().eval()
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    features = np.random.default_rng(0).normal(size=(frames, FEATURES)).astype(np.float32)
    ways = np.stack([features] * 4)
    ways[1::2, :, SIDEWAYS] *= -1
    ways[2:, :, KITS] *= -1
    expected = network(torch.from_numpy(ways)).sigmoid().detach().numpy().mean(axis=0)
    scores, swapped = (TrajectoryModel(weights)(way) for way in ways[::3])
    np.testing.assert_allclose(scores[:, :FIRST_KIT], expected[:, :FIRST_KIT], atol=1e-4)
    np.testing.assert_allclose(scores[:, FIRST_KIT], 1 - swapped[:, FIRST_KIT], atol=1e-4)


def test_a_cpu_without_vnni_gives_the_same_int8_embeddings(match_video):
    script = (
        "import sys; from throughball.models.resnet18 import *; from throughball.features.video.decode import Decoder\n"
    )
    script += "print(*Embedder(Settings())(Pyramid.of(next(iter(Decoder(Path(sys.argv[1])))).pixels)))"
    plain, limited = (
        np.array(
            subprocess.check_output([sys.executable, "-c", script, match_video], env=os.environ | limit).split(), float
        )
        for limit in ({}, {"ONEDNN_MAX_CPU_ISA": "AVX2"})
    )
    assert np.corrcoef(plain, limited)[0, 1] > 0.999


def test_fp32_embeddings_are_torchvisions(match_video):
    picture = next(iter(Decoder(match_video))).pixels
    assert cosines([picture], Settings(inference=Inference(precision="fp32"))) == pytest.approx(1, abs=1e-5)


def test_int8_embeddings_stay_close_on_real_frames(real_data):
    pictures = [next(iter(Decoder(clip))).pixels for clip in sorted(real_data.glob("clips/*.mp4"))]
    assert cosines(pictures, Settings()).min() >= 0.99


def test_the_bundled_detector_is_small():
    assert DETECTOR.stat().st_size < 5_000_000
