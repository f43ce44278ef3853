"""A season that release 0.1.0 wrote, with a review, pinned models and an own detector: see release_0_1_0/README.md."""

import shutil
import sys
import tarfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from model_files import another_detector
from safetensors.numpy import save_file

import throughball
from throughball.errors import UsageError
from throughball.features.geometry import trajectory
from throughball.features.geometry.frame_tables import camera_shots
from throughball.features.geometry.kit_table import fit_kits, kits_table
from throughball.models import weights_file
from throughball.models.classifiers.classifier import Classifier
from throughball.models.classifiers.examples import example
from throughball.models.networks.sequence import SequenceLayer, SequenceNetwork
from throughball.models.networks.torch_sequence import TorchSequence
from throughball.models.pass_model import PassModel
from throughball.models.resnet18 import imagenet_file
from throughball.models.trajectory.bundled import TrajectoryDescription
from throughball.models.trajectory.scores import HEADS, IN_PASS
from throughball.season_folder import SeasonFolder
from throughball.settings import Settings
from throughball.steps.trained_models import load_model
from throughball.tables.frame_schemas import DETECTIONS, FRAMES
from throughball.tables.track_schemas import KITS

KEPT = ["video", "start_s", "end_s", "confidence", "model", "review_status"]


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).parent / "release_0_1_0/season.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def old_season(release, tmp_path):
    return shutil.copytree(release / "season", tmp_path / "season")


@pytest.fixture
def other_bundled_models(tmp_path, monkeypatch):
    """A later release: another detector, a pass model with other layers and calibration, and one more feature."""
    features_of_today = trajectory.trajectory_features

    def more_features(scene, *arguments):
        return {"new": np.ones(len(scene))} | dict(reversed(features_of_today(scene, *arguments).items()))

    names = ("new", "speed", "kit_lean_x")
    network = SequenceNetwork(len(names), (SequenceLayer("a", "lstm", 4), SequenceLayer("b", "dense", len(HEADS))))
    weights = {name: np.zeros_like(values) for name, values in TorchSequence(network).weights().items()}
    weights["members.0.b.bias"] -= 9  # it finds nothing
    model = PassModel(network, HEADS, 20, 10, confidence_power=0.5)
    TrajectoryDescription("bundled-00000000", model, names, 0.5).save(tmp_path / "passes.safetensors", weights)
    another_detector().save(tmp_path / "detector.safetensors")
    swaps = {
        "TRAJECTORY": (weights_file.TRAJECTORY, tmp_path / "passes.safetensors"),
        "DETECTOR": (weights_file.DETECTOR, tmp_path / "detector.safetensors"),
        "trajectory_features": (features_of_today, more_features),
        "feature_names": (trajectory.feature_names, trajectory.feature_names.__wrapped__),
    }
    for module in [module for name, module in sys.modules.items() if name.startswith("throughball.")]:
        for name, (old, new) in swaps.items():
            if vars(module).get(name) is old:
                monkeypatch.setattr(module, name, new)


def old_table(release, name):
    return pd.read_parquet(release / "season/output" / name)


def read_part(release, key, table):
    if table is KITS:  # 0.1.0 didn't store them
        frames = read_part(release, key, FRAMES)
        return kits_table(frames, fit_kits(frames, read_part(release, key, DETECTIONS)))
    return pq.read_table(release / f"season/output/{table.name}/part-{key}.parquet")


def assert_same_passes(found, expected):
    """Another CPU's int8 may round a few values the other way."""
    found, expected = (rows.sort_values(KEPT[:2])[KEPT].reset_index(drop=True) for rows in (found, expected))
    pd.testing.assert_frame_equal(found, expected, atol=0.03)


@pytest.mark.parametrize("is_later", [False, True], ids=["today", "later"])
@pytest.mark.parametrize("name", Settings().training.models)
def test_every_kind_of_model_gives_the_numbers_that_it_gave(name, is_later, release, request):
    if is_later:
        request.getfixturevalue("other_bundled_models")
    (version,) = set(old_table(release, "training").query("model == @name").version)
    load = partial(Classifier.load, release / "season/output/models", version, "ImageNet")

    def scores(key):
        return load().scores(example(load().architecture, partial(read_part, release, key)))

    predicted = old_table(release, "predictions").query("model == @name")
    assert scores("second")[:, IN_PASS] == pytest.approx(predicted.score.to_numpy(), abs=1e-5)
    found = load().passes(scores("reviewed"), camera_shots(read_part(release, "reviewed", FRAMES)))
    expected = pd.read_parquet(release / f"passes_by_model/{version}.parquet")
    assert found / [5, 5, 1] == pytest.approx(expected[["start_s", "end_s", "confidence"]].to_numpy(), abs=1e-3)


def test_it_opens_whole_and_a_run_keeps_its_review_its_detections_and_its_pinned_passes(old_season, release):
    theirs = [*old_season.glob("annotations/*"), *old_season.glob("output/models/*"), old_season / "own.safetensors"]
    before = {path: path.read_bytes() for path in theirs}
    season = throughball.Season(old_season)
    for folder in (release / "season/output").glob("*/schema.parquet"):
        old = old_table(release, folder.parent.name)
        pd.testing.assert_frame_equal(season.table(folder.parent.name)[old.columns], old)
    season.status()
    settings = old_season / "throughball.toml"
    settings.write_text(settings.read_text().replace("epochs = 4", "epochs = 1\nmodels = ['passnet']"))
    season.run(progress=False)
    assert set(season.videos.status) == {"done"}
    assert_same_passes(season.table("passes"), old_table(release, "passes"))
    assert {"added", "confirmed", "unreviewed"} == set(season.passes.query("video == 'reviewed'").review_status)
    new, old = (
        rows.query("kind == 'ball'").groupby(["video", "frame"]).confidence.max()
        for rows in (season.detections, old_table(release, "detections"))
    )
    assert (new - old).abs().median() < 0.005
    assert {path: path.read_bytes() for path in theirs} == before


def test_other_bundled_models_change_nothing_that_was_pinned_or_reviewed(old_season, release, other_bundled_models):
    season = throughball.Season(old_season).run(videos="reviewed", only="passes", progress=False)
    assert season.base_passes.query("video == 'reviewed'").empty
    assert_same_passes(*(rows.query("video == 'reviewed'") for rows in (season.passes, old_table(release, "passes"))))


def test_a_pinned_model_accepts_another_precision_another_detector_and_a_copy_of_the_same_resnet(old_season, release):
    (version,) = set(old_table(release, "passes").model.dropna())
    text = f"[inference]\nprecision = 'fp32'\n[embeddings]\nweights = '{imagenet_file()}'\n"
    (old_season / "throughball.toml").write_text(text)
    assert load_model(SeasonFolder(old_season), version).architecture.inputs == ("trajectory", "embeddings")


def test_a_pinned_model_is_refused_where_embeddings_would_mean_something_else(old_season):
    save_file({"other": np.zeros(1)}, old_season / "resnet.safetensors")
    with (old_season / "throughball.toml").open("a") as settings:
        settings.write("[embeddings]\nweights = 'resnet.safetensors'\n")
    with pytest.raises(UsageError, match=r"trajectory_embeddings-.*from the weights ImageNet.*embeddings\.weights"):
        throughball.Season(old_season).run(progress=False)


def test_a_model_that_needs_an_unknown_feature_is_refused_by_its_name(release, tmp_path):
    (path,) = release.glob("season/output/models/trajectory_tuned-*")
    old = Classifier.load(path.parent, path.stem, "ImageNet")
    architecture = replace(old.architecture, features=("to_goal_m", *old.architecture.features[1:]))
    version = replace(old, architecture=architecture).save(tmp_path, "ImageNet")
    with pytest.raises(UsageError, match="features that this release lacks, so upgrade: to_goal_m"):
        Classifier.load(tmp_path, version, "ImageNet")
