import os
import subprocess
import sys

import numpy as np
import pytest
import torch

from benchmarks.accuracy import cosines
from throughball.features.geometry.trajectory import feature_names, kit_swap_signs, mirror_signs
from throughball.features.video.decode import Decoder
from throughball.models.classifiers.sequence_classification import sequence_classifier
from throughball.models.detector.architecture import ARCHITECTURE
from throughball.models.networks.cuda import TorchRunner
from throughball.models.networks.openvino_network import OpenVinoNetwork
from throughball.models.networks.openvino_sequence import compile_sequence
from throughball.models.networks.torch_network import TorchNetwork
from throughball.models.networks.torch_sequence import TorchSequence
from throughball.models.pass_model import FrameScorer
from throughball.models.trajectory.bundled import bundled, bundled_scorer, bundled_weights
from throughball.models.trajectory.scores import FIRST_KIT
from throughball.models.trajectory.train import MODEL
from throughball.models.weights_file import DETECTOR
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
@pytest.mark.parametrize("model", [MODEL, sequence_classifier(86, 8, 25, 3)], ids=["trajectory", "passnet"])
def test_both_runtimes_agree_on_a_recurrent_network(model, frames):
    torch.manual_seed(0)
    network = TorchSequence(model.network).eval()
    model.network.check(network.weights())
    features = np.random.default_rng(0).normal(size=(2, frames, model.network.inputs)).astype(np.float32)
    expected = network(torch.from_numpy(features)).sigmoid().detach().numpy()
    np.testing.assert_allclose(compile_sequence(model.network, network.weights())(features)[0], expected, atol=1e-5)


def test_neither_a_mirror_nor_swapped_kits_nor_threads_change_the_scores():
    names = bundled().features
    features = np.random.default_rng(0).normal(size=(1000, len(names))).astype(np.float32)
    scores = bundled_scorer()(features)
    turned = bundled_scorer()(features * mirror_signs(names) * kit_swap_signs(names))
    turned[:, FIRST_KIT] = 1 - turned[:, FIRST_KIT]
    np.testing.assert_allclose(turned, scores, atol=1e-5)
    np.testing.assert_array_equal(FrameScorer(bundled().model, bundled_weights(), names, threads=2)(features), scores)


def test_the_bundled_pass_model_is_the_one_that_its_recipe_describes():
    assert bundled().model == MODEL
    assert set(bundled().features) == set(feature_names())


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
