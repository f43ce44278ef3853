"""The training loop of the bundled networks, whose examples are drawn afresh at each step."""

import hashlib
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from throughball.models.networks.devices import Device, choose_device, gpu_memory_errors
from throughball.plumbing.files import write_atomically
from throughball.plumbing.progress import Progress
from throughball.settings import Inference

CHECKPOINT_EVERY_S = 60


def best_device() -> Device:
    """Return the device for a recipe, which has no settings to name one."""
    return choose_device(Inference())


@contextmanager
def seeded_training(seed: int, device: Device = "cpu", threads: int | None = None) -> Iterator[None]:
    """Seed torch and set its threads for the block. The calling program gets its own random stream and threads back."""
    threads_before = torch.get_num_threads()
    gpus = [torch.cuda.current_device()] if device == "cuda" else []
    with gpu_memory_errors(), torch.random.fork_rng(gpus), torch.enable_grad():
        torch.default_generator.manual_seed(seed)
        if gpus:
            torch.cuda.manual_seed(seed)
        torch.set_num_threads(threads or threads_before)
        try:
            yield
        finally:
            torch.set_num_threads(threads_before)


def fast_training(inputs: Tensor) -> torch.autocast:
    """Return a context that computes in bfloat16 on CPUs that have it, and changes nothing elsewhere."""
    return torch.autocast(
        "cpu", torch.bfloat16, inputs.is_cpu and bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    )


def fit(
    network: nn.Module,
    loss_at: Callable[[int, np.random.Generator], Tensor],
    *,
    name: str,
    steps: int,
    rate: float,
    seed: int,
    progress: Progress,
    checkpoint: Path | None = None,
    weight_decay: float = 0.03,
) -> None:
    """Train with AdamW, warm-up and cosine decay. The last step's weights are kept, so no data picks an epoch.

    Each step has its own random stream. A run that finds `checkpoint` goes on from its weights and step.
    """
    start = 0
    if checkpoint and checkpoint.exists():
        state = load_file(checkpoint)
        start = int(state.pop("step"))
        network.load_state_dict(state)
    matrices, vectors = ([p for p in network.parameters() if (p.ndim > 1) == wanted] for wanted in (True, False))
    groups = [{"params": matrices, "weight_decay": weight_decay}, {"params": vectors, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, fused=True)
    stream = int.from_bytes(hashlib.sha256(name.encode()).digest()[:4])
    saved_at = time.monotonic()
    for step in range(start, steps):
        warm = min(1.0, (step - start + 1) / min(100, steps / 10))
        for group in optimiser.param_groups:
            group["lr"] = rate * warm * (1 + math.cos(math.pi * step / steps)) / 2
        network.train()
        loss = loss_at(step, np.random.default_rng([seed, stream, step]))
        optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 5.0)
        optimiser.step()
        progress(name, step + 1, steps)
        if checkpoint and (time.monotonic() - saved_at > CHECKPOINT_EVERY_S or step + 1 == steps):
            state = {key: value.cpu().contiguous() for key, value in network.state_dict().items()}
            write_atomically(checkpoint, save(state | {"step": torch.tensor(step + 1)}))
            saved_at = time.monotonic()
    network.eval()
