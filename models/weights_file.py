"""Model files: safetensors, so never pickle, stamped with what they hold and a format version."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from throughball.errors import UsageError
from throughball.models.networks.graph import Weights
from throughball.plumbing.files import local_copy, write_atomically
from throughball.settings import Settings

FORMAT_VERSION = 1
_BUNDLED = Path(__file__).parent / "weights"
DETECTOR = _BUNDLED / "detector.safetensors"
TRAJECTORY = _BUNDLED / "trajectory.safetensors"
RESNET18_RANGES = _BUNDLED / "resnet18_ranges.safetensors"


def detector_file(settings: Settings) -> Path:
    path = settings.detector.weights or DETECTOR
    if path.suffix.lower() not in (".safetensors", ".pt"):
        raise UsageError(f"{path}: a detector is a .safetensors file from train-detector, or an Ultralytics .pt")
    if not path.is_file():
        raise UsageError(f"{path}: no such detector file")
    return path


def model_file(folder: Path, version: str) -> Path:
    return folder / f"{version}.safetensors"


def save_weights(path: Path, kind: str, weights: Weights, **facts: Any) -> None:
    stamp = json.dumps({"kind": kind, "format_version": FORMAT_VERSION, **facts})
    write_atomically(path, save({k: np.ascontiguousarray(v) for k, v in weights.items()}, {"throughball": stamp}))


def read_tensors(path: Path) -> tuple[Weights, dict[str, str]]:
    """Any safetensors file's arrays and metadata."""
    try:
        with local_copy(path) as local, safe_open(local, "numpy") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    except (OSError, SafetensorError) as error:
        raise UsageError(f"{path}: not a readable safetensors file: {error}") from error


def load_weights(path: Path, kind: str) -> tuple[Weights, dict[str, Any]]:
    """The arrays, and the facts that were saved with them."""
    weights, metadata = read_tensors(path)
    facts = json.loads(metadata.get("throughball", "{}"))
    if facts.get("kind") != kind:
        raise UsageError(f"{path}: expected a Throughball {kind} file, got {facts.get('kind', 'something else')}")
    if facts["format_version"] > FORMAT_VERSION:
        raise UsageError(
            f"{path}: written by a newer Throughball (format {facts['format_version']}); upgrade to use it"
        )
    return weights, facts
