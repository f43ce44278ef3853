"""Model files are users' input: they describe themselves, and a damaged one gets a clear error."""

from contextlib import suppress

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from model_files import another_detector, random_weights, with_one_fault
from safetensors import torch as torch_files
from safetensors.numpy import save_file

from throughball.errors import ThroughballError, UsageError
from throughball.models import resnet18, weights_file
from throughball.models.detector.heat_map import HeatMapDetector, HeatMapModel
from throughball.models.networks.graph import INPUT, Graph
from throughball.models.networks.shapes import output_shapes
from throughball.models.weights_file import DETECTOR, TRAJECTORY, load_weights, read_tensors
from throughball.settings import Inference

PICTURE = np.random.default_rng(0).integers(0, 255, (32, 48, 3), np.uint8)


def test_a_detector_runs_with_the_architecture_and_calibration_in_its_file(tmp_path):
    model = another_detector()
    model.save(tmp_path / "own.safetensors")
    loaded = HeatMapModel.load(tmp_path / "own.safetensors")
    assert (loaded.architecture, loaded.calibration) == (model.architecture, model.calibration)
    detector = HeatMapDetector(loaded, Inference(device="cpu"))
    logits = detector.refine(PICTURE, detector.search(PICTURE)[0])[1]
    assert 0 < len(logits) <= 3
    assert detector(PICTURE).balls[0, 4] == pytest.approx(1 / (1 + np.exp(-0.5 * logits.max() - 1)))


@settings(max_examples=150)
@given(st.data())
def test_a_detector_with_any_fault_in_its_description_is_refused_or_runs(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "faulty.safetensors"
    another_detector().save(path)
    with_one_fault(data, path)
    with suppress(UsageError):
        found = HeatMapDetector(HeatMapModel.load(path), Inference(device="cpu", threads=1))(PICTURE)
        assert np.isfinite(np.vstack([found.balls, found.players])).all()


@pytest.mark.parametrize(
    ("arrays", "header", "message"),
    [
        ({"stem.bias": np.full(4, np.nan, np.float32)}, None, "stem.bias must hold finite"),
        ({"stem.bias": np.zeros(4, np.int64)}, None, "stem.bias must hold finite 32-bit"),
        ({"stem.bias": np.zeros(5, np.float32)}, None, r"expected stem.bias of shape \(4,\), got \(5,\)"),
        ({"stem.range": np.zeros(1, np.float32)}, None, "stem.range must be one positive number"),
        ({}, "{", "not a usable model file"),
        ({}, "[]", "Expected `object`"),
        ({}, '{"a":' + "[" * 100_000, "not a usable model file"),
        ({}, " " * 10**6 + "{}", "longer than the limit"),
        ({}, "{}", "expected a Throughball detector file, got something else"),
        ({}, '{"kind": "trajectory"}', "expected a Throughball detector file, got trajectory"),
        ({}, '{"kind": "detector", "format_version": 3}', "written by a newer Throughball"),
        ({}, '{"kind": "detector", "format_version": 1}', "expected search_stem.weight of shape"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_damaged_file_is_named_with_its_fault(arrays, header, message, tmp_path):
    another_detector().save(path := tmp_path / "own.safetensors")
    weights, metadata = read_tensors(path)
    save_file(weights | arrays, path, {"throughball": header} if header else metadata)
    with pytest.raises(UsageError, match=f"own.safetensors: .*{message}"):
        HeatMapModel.load(path)


def test_a_file_that_is_cut_short_too_large_or_of_other_numbers_is_refused(tmp_path, monkeypatch):
    (tmp_path / "cut").write_bytes(DETECTOR.read_bytes()[:-1])
    torch_files.save_file({"a": torch.zeros(1, dtype=torch.bfloat16)}, tmp_path / "bfloat16")
    for name in ("cut", "bfloat16"):
        with pytest.raises(UsageError, match=f"{name}: not a (readable safetensors|usable model) file"):
            load_weights(tmp_path / name, "detector")
    monkeypatch.setattr(weights_file, "MAX_FILE_MB", 1)
    with pytest.raises(UsageError, match="larger than the limit of 1 MB"):
        load_weights(TRAJECTORY, "trajectory")


def test_a_tiny_network_cannot_ask_for_huge_maps():
    graph = Graph()
    x = graph.conv("stem", INPUT, 1)
    for _ in range(40):
        x = graph.upsample(x)
    with pytest.raises(ValueError, match="over the limit"):
        output_shapes(graph, random_weights(graph), 720, 1280)


def test_the_download_asks_for_one_revision_and_checks_its_hash(tmp_path, monkeypatch):
    asked = []
    (tmp_path / "other").write_bytes(b"other weights")
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_, revision: asked.append(revision))
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", lambda *_, revision: asked.append(revision) or tmp_path / "other"
    )
    with pytest.raises(ThroughballError, match="other: not the weights of timm/resnet18"):
        resnet18.imagenet_file()
    assert asked == [resnet18.REVISION] * 2


def test_another_network_is_not_taken_for_resnet18():
    with pytest.raises(UsageError, match=r"detector.safetensors: .*expected conv1.weight of shape"):
        resnet18.imagenet_weights(DETECTOR)
