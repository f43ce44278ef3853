import numpy as np
import pytest
import torch

from benchmarks.accuracy import cosines
from features.errors import UsageError
from features.geometry.trajectory import FEATURES
from features.settings import Inference, Settings
from features.video.decode import Decoder
from models.detector import architecture
from models.networks.openvino_network import OpenVinoNetwork
from models.networks.runtime import torch_runner
from models.networks.torch_network import TorchNetwork
from models.trajectory.network import TrajectoryNetwork
from models.trajectory.scores import TrajectoryModel
from models.weights_file import DETECTOR, TRAJECTORY, load_weights


@pytest.mark.parametrize(("graph", "size"), [(architecture.search(), (64, 96)), (architecture.second_look(), (40, 40))])
def test_both_runtimes_agree_with_the_network_that_was_trained(graph, size):
    torch.manual_seed(0)
    pixels = np.random.default_rng(0).integers(0, 255, (3, *size, 3), np.uint8)
    network = TorchNetwork(graph)
    network(torch.from_numpy(pixels))  # moves the batch norms' statistics
    expected = [out.detach().numpy() for out in network.eval()(torch.from_numpy(pixels))]
    for run in (OpenVinoNetwork(graph, network.folded(), int8=False), torch_runner(graph, network.folded(), "cpu")):
        for got, wanted in zip(run(pixels), expected, strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-4)


@pytest.mark.parametrize("frames", [1, 4, 37])
def test_the_lstm_in_openvino_agrees_with_torch(frames):
    weights = load_weights(TRAJECTORY, "trajectory")[0]
    network = TrajectoryNetwork().eval()
    network.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
    features = np.random.default_rng(0).normal(size=(frames, FEATURES)).astype(np.float32)
    expected = network(torch.from_numpy(features)[None])[0].sigmoid().detach().numpy()
    np.testing.assert_allclose(TrajectoryModel(weights)(features), expected, atol=1e-4)


def test_fp32_embeddings_are_torchvisions(match_video):
    picture = next(iter(Decoder(match_video))).pixels
    assert cosines([picture], Settings(inference=Inference(precision="fp32"))) == pytest.approx(1, abs=1e-5)


def test_int8_embeddings_stay_close_on_real_frames(real_data):
    pictures = [next(iter(Decoder(clip))).pixels for clip in sorted(real_data.glob("clips/*.mp4"))]
    assert cosines(pictures, Settings()).min() >= 0.99


def test_the_bundled_detector_is_small():
    assert DETECTOR.stat().st_size < 5_000_000


def test_a_model_file_of_another_kind_is_refused():
    with pytest.raises(UsageError, match="expected a Throughball detector file, got trajectory"):
        load_weights(TRAJECTORY, "detector")
