"""Model files: safetensors, so never pickle, with a description of the model and a format version in the header.

A description holds all that is needed to run the weights: the layers, the calibration and the names of the inputs.
So a file keeps its meaning whatever becomes of the bundled models.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from throughball.errors import UsageError
from throughball.models import format_1
from throughball.models.networks.graph import Weights
from throughball.plumbing.files import local_copy, write_atomically
from throughball.settings import Settings

FORMAT_VERSION = 2
MAX_FILE_MB = 1000
MAX_DESCRIPTION_CHARACTERS = 10**6
BUNDLED = Path(__file__).parent / "weights"
DETECTOR = BUNDLED / "detector.safetensors"
PITCH = BUNDLED / "pitch.safetensors"
TRAJECTORY = BUNDLED / "trajectory.safetensors"
RESNET18_RANGES = BUNDLED / "resnet18_ranges.safetensors"
RESNET18_SHA256 = "694f673df6520a3158624e8a89af086f59923ee4cd7436fe5bc3bc71d295ad81"
"""Of the ImageNet weights, which are downloaded."""
_HEADER_KEY = "throughball"

Description = TypeVar("Description")


class _Stamp(msgspec.Struct):
    kind: str = "something else"
    format_version: int = 0


def detector_file(settings: Settings) -> Path:
    """Return the user's detector if the settings name one, and otherwise the bundled one."""
    path = settings.detector.weights or DETECTOR
    if path.suffix.lower() not in (".safetensors", ".pt"):
        raise UsageError(f"{path}: a detector is a .safetensors file from train-detector, or an Ultralytics .pt")
    if not path.is_file():
        raise UsageError(f"{path}: no such detector file")
    return path


def model_file(folder: Path, version: str) -> Path:
    return folder / f"{version}.safetensors"


def save_weights(path: Path, kind: str, weights: Weights, **facts: Any) -> None:
    """Write a model file. `facts` describe it, and may hold dataclasses, such as a `Graph`."""
    header = json.dumps({"kind": kind, "format_version": FORMAT_VERSION, **msgspec.to_builtins(facts)})
    arrays = {name: np.ascontiguousarray(values) for name, values in weights.items()}
    write_atomically(path, save(arrays, {_HEADER_KEY: header}))


def weights_hash(weights: Weights) -> str:
    """Return a hash that changes with any of the arrays."""
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(name.encode() + weights[name].tobytes())
    return digest.hexdigest()


def load_weights(path: Path, kind: str) -> tuple[Weights, dict[str, Any]]:
    """Return a model file's arrays and the facts that describe them, both in the current format."""
    weights, metadata = read_tensors(path)
    header = metadata.get(_HEADER_KEY, "{}")
    with checking(path):
        if len(header) > MAX_DESCRIPTION_CHARACTERS:
            raise ValueError(f"its description is longer than the limit of {MAX_DESCRIPTION_CHARACTERS:,} characters")
        facts = json.loads(header)
        stamp = msgspec.convert(facts, _Stamp)
        if stamp.kind != kind:
            raise UsageError(f"{path}: expected a Throughball {kind} file, got {stamp.kind:.40}")
        if stamp.format_version > FORMAT_VERSION:
            raise UsageError(
                f"{path}: written by a newer Throughball (format {stamp.format_version}); upgrade to use it"
            )
        check_finite(weights)
        return format_1.migrate(kind, weights, facts) if stamp.format_version == 1 else (weights, facts)


def load_described(path: Path, kind: str, description: type[Description]) -> tuple[Weights, Description]:
    """Return a model file's arrays, and its facts as the dataclass `description`, with their types checked."""
    weights, facts = load_weights(path, kind)
    with checking(path):
        return weights, msgspec.convert(facts, description)


def read_tensors(path: Path) -> tuple[Weights, dict[str, str]]:
    """Return any safetensors file's arrays and metadata."""
    try:
        check_size(path)
        with local_copy(path) as local, safe_open(local, "numpy") as file:
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata() or {}  # noqa: SIM118
    # NumPy lacks some of the format's number types, such as bfloat16, and says so with the last two errors.
    except (FileNotFoundError, PermissionError, SafetensorError, TypeError, AttributeError) as error:
        raise UsageError(f"{path}: not a readable safetensors file: {error}") from error


def check_size(path: Path) -> None:
    if not path.is_file():
        raise UsageError(f"{path}: no such model file")
    if path.stat().st_size > MAX_FILE_MB * 10**6:
        raise UsageError(f"{path}: larger than the limit of {MAX_FILE_MB} MB for a model file")


def check_finite(weights: Weights) -> None:
    for name, values in weights.items():
        if values.dtype != np.float32 or not np.isfinite(values).all():
            raise ValueError(f"{name} must hold finite 32-bit numbers")


@contextmanager
def checking(path: Path) -> Iterator[None]:
    """Report a `ValueError` in the block as a fault of this file."""
    try:
        yield
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        raise UsageError(f"{path}: not a usable model file: {error!s:.300}") from error
