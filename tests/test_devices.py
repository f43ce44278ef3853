"""The choice of device, and torch's inference against OpenVINO's. The `cuda` cases need a GPU."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from tiny_yolo import drawn_frame

from throughball.errors import UsageError
from throughball.models.detector.heat_map import HeatMapModel
from throughball.models.fitting import seeded_training
from throughball.models.networks import devices
from throughball.models.networks.cuda import TorchRunner
from throughball.models.networks.devices import choose_device, gpu_memory_errors
from throughball.models.networks.runtime import runner
from throughball.models.weights_file import DETECTOR
from throughball.settings import Inference

needs_gpu = pytest.mark.skipif(choose_device(Inference()) != "cuda", reason="needs a GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]
PICTURES = [drawn_frame(np.random.default_rng(seed))[0][None] for seed in range(8)]


@pytest.fixture(scope="module")
def search():
    model = HeatMapModel.load(DETECTOR)
    return model.architecture.search, model.weights


@pytest.mark.parametrize("device", DEVICES)
def test_torch_has_the_arithmetic_that_the_settings_name(device, search):
    def ball_maps(run):
        return np.array([run(pictures)[0] for pictures in PICTURES])

    int8, fp32 = (ball_maps(runner(*search, Inference(device="cpu", precision=name))) for name in ("int8", "fp32"))
    np.testing.assert_allclose(ball_maps(TorchRunner(*search, device, int8=False)), fp32, atol=2e-4)
    # A value halfway between two bytes may round either way, so the two int8s aren't equal, but they are far closer.
    assert np.abs(ball_maps(TorchRunner(*search, device, int8=True)) - int8).mean() < np.abs(fp32 - int8).mean() / 5


@pytest.mark.parametrize("device", DEVICES)
def test_threads_change_no_number_and_torch_is_left_as_it_was(device, search):
    before = torch.backends.cudnn.conv.fp32_precision, torch.get_rng_state().tolist()
    run = TorchRunner(*search, device, int8=True)
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_equal(list(pool.map(run, PICTURES)), list(map(run, PICTURES)))
    assert (torch.backends.cudnn.conv.fp32_precision, torch.get_rng_state().tolist()) == before


@pytest.mark.parametrize("device", DEVICES)
def test_training_is_seeded_and_gives_back_the_callers_random_stream_and_threads(device):
    def state():
        return torch.get_rng_state().tolist(), gpu_state(), torch.get_num_threads()

    def gpu_state():
        return device == "cuda" and torch.cuda.get_rng_state().tolist()

    before, draws = state(), []
    for seed in (1, 1, 2):
        with seeded_training(seed, device, threads=3):
            draws.append(torch.rand(1, device=device).item())
    assert draws[0] == draws[1] != draws[2]
    assert state() == before


def test_auto_passes_over_a_gpu_that_torch_has_no_kernels_for(monkeypatch):
    def no_kernels(*_, **__):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nmore advice")

    monkeypatch.setattr(devices.shutil, "which", lambda name: name)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernels)
    assert choose_device(Inference()) == "cpu"
    with pytest.raises(UsageError, match=r"can't use a GPU: CUDA error: no kernel image .* device$"):
        choose_device(Inference(device="cuda"))


@pytest.mark.parametrize(
    ("error", "raised"),
    [
        (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB"), MemoryError),
        (RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"), MemoryError),
        (RuntimeError("mat1 and mat2 shapes cannot be multiplied"), RuntimeError),
    ],
)
def test_only_a_lack_of_memory_becomes_a_memory_error(error, raised):
    with pytest.raises(raised), gpu_memory_errors():
        raise error


@needs_gpu
def test_a_full_gpu_gives_a_memory_error_and_works_again_afterwards(search):
    run = runner(*search, Inference(device="cuda"))
    torch.cuda.set_per_process_memory_fraction(1e-3)
    try:
        with pytest.raises(MemoryError, match="the GPU is out of memory"):
            run(np.zeros((64, 720, 1280, 3), np.uint8))
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert np.isfinite(run(PICTURES[0])[0]).all()
