"""The one choice between the CPU and a GPU, for inference and for training."""

import shutil
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from throughball.errors import UsageError
from throughball.settings import Inference

Device = Literal["cpu", "cuda"]
_OUT_OF_MEMORY = ("out of memory", "_ALLOC_FAILED", "_ALLOCATION_FAILED")
"""How torch, CUDA, cuBLAS and cuDNN say it. They share no type of error but `RuntimeError`."""


def choose_device(settings: Inference) -> Device:
    """Return the device that the settings name. `auto` takes a GPU only if the installed torch can compute on it."""
    # Importing torch takes seconds, so it is asked only where there is an NVIDIA driver.
    if settings.device == "cpu" or (settings.device == "auto" and not shutil.which("nvidia-smi")):
        return "cpu"
    try:
        with gpu_memory_errors():
            _compute_on_gpu()
    except (RuntimeError, MemoryError) as error:
        if settings.device == "auto":
            return "cpu"
        if isinstance(error, MemoryError):
            raise
        raise UsageError(f'inference.device is "cuda", but torch can\'t use a GPU: {_first_line(error)}') from error
    return "cuda"


@contextmanager
def gpu_memory_errors() -> Iterator[None]:
    """Raise a GPU's lack of memory as `MemoryError`, which callers take for the machine's fault and not the input's."""
    try:
        yield
    except RuntimeError as error:
        if any(words in str(error) for words in _OUT_OF_MEMORY):
            raise MemoryError(
                f'the GPU is out of memory; lower inference.runs, or set inference.device = "cpu": {_first_line(error)}'
            ) from error
        raise


def _compute_on_gpu() -> None:
    """Run torch's own kernels and cuDNN's. A GPU can be "available" although this build has no kernels for it."""
    import torch

    with warnings.catch_warnings(action="ignore"):  # torch also warns of what the error will say
        if not torch.cuda.is_available():
            raise RuntimeError("it finds no CUDA device")
        ones = torch.ones(1, 1, 3, 3, device="cuda")
        torch.conv2d(ones, ones).relu().item()


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
