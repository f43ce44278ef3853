import os
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
import torch
from tiny_yolo import drawn_frame, train_yolo

from throughball.errors import InputError, UsageError
from throughball.features.geometry.detections import kind_of
from throughball.features.yolo_layout import load_dataset
from throughball.models.detector.architecture import ARCHITECTURE
from throughball.models.detector.calibrate import UNCALIBRATED, logistic_fit
from throughball.models.detector.evaluate import evaluate, working_picture
from throughball.models.detector.heat_map import HeatMapModel
from throughball.models.detector.interface import load_detector
from throughball.models.weights_file import DETECTOR
from throughball.settings import DetectorSettings, Settings


def with_detector(path, **more):
    return Settings(detector=DetectorSettings(weights=path, **more))


def test_the_users_checkpoint_runs_whatever_its_name_and_after_its_process_dies(yolo_checkpoint, tmp_path):
    path = tmp_path / "St Mary's" / "yolov3.pt"  # Ultralytics would look for "St Marys/yolov3u.pt", then online
    path.parent.mkdir()
    shutil.copy(yolo_checkpoint, path)
    picture, labels = drawn_frame(np.random.default_rng(99), 96, 128)
    detector = load_detector(with_detector(path, image_size=128))
    found = detector(picture)
    assert found.players[0, :2] == pytest.approx(labels[0, 1:3] * [128, 96], abs=4)
    assert found.balls[0, :2] == pytest.approx(labels[1, 1:3] * [128, 96], abs=4)
    detector._process.kill()
    detector._process.wait()
    np.testing.assert_array_equal(detector(picture).balls, found.balls)


def test_detectors_leave_the_calling_program_as_it_was(yolo_checkpoint):
    script = """if True:
        import logging, os, sys, warnings, cv2, numpy as np
        from throughball.models.detector.interface import load_detector
        from throughball.settings import Settings

        def state():
            random = np.random.get_state()[1].tolist()
            loggers = logging.root.level, logging.root.handlers[:]
            return dict(os.environ), warnings.filters[:], np.get_printoptions(), cv2.getNumThreads(), random, loggers

        before = state()
        for weights in (None, sys.argv[1]):
            settings = Settings(detector={"weights": weights, "image_size": 64}, inference={"device": "cpu"})
            load_detector(settings)(np.zeros((64, 64, 3), np.uint8))
        assert state() == before
        assert not {"torch", "ultralytics", "openvino.tools.ovc", "openvino_telemetry"} & set(sys.modules)
        assert None not in sys.modules.values() and callable(sys.modules["openvino"].convert_model)
    """
    subprocess.run([sys.executable, "-c", script, yolo_checkpoint], check=True)


def test_swapping_the_detector_keeps_the_embeddings(yolo_checkpoint, season, cli):
    before = {path: path.stat().st_mtime_ns for path in season.glob("output/*/part-*")}
    (season / "throughball.toml").write_text(f"[detector]\nweights = '{yolo_checkpoint}'\nimage_size = 320\n")
    assert cli("run", season)[0] == 0
    kept = {path.parent.name for path, written in before.items() if path.stat().st_mtime_ns == written}
    assert {"frames", "embeddings"} <= kept
    assert not kept & {"detections", "ball_track", "passes"}


def test_a_small_yolo_trained_on_real_frames_finds_players(real_data, tmp_path):
    dataset = load_dataset(real_data / "boxes/data.yaml")
    frames = [(working_picture(frame), frame.players * [1280, 720, 1280, 720]) for frame in dataset.train[:190:5]]

    def crop(rng):
        picture, boxes = frames[rng.integers(len(frames))]
        left, top = np.clip(rng.choice(boxes)[:2] - rng.uniform(20, 76, 2), 0, [1184, 624]).astype(int)
        boxes = (boxes - [left, top, 0, 0]) / 96
        boxes = boxes[(np.abs(boxes[:, :2] - 0.5) < 0.5).all(axis=1)]
        return picture[top : top + 96, left : left + 96], np.column_stack([np.ones(len(boxes)), boxes])

    path = train_yolo(tmp_path / "real.pt", ["ball", "player"], crop, 250)
    assert evaluate(load_detector(with_detector(path)), dataset.valid[::16]).player_recall > 0.3


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    torch.save({"model": Trap()}, tmp_path / "trap.pt")
    with pytest.raises(UsageError, match=r"trap\.pt"):
        load_detector(with_detector(tmp_path / "trap.pt"))
    assert not (tmp_path / "sprung").exists()


def test_the_bundled_detector_on_unseen_matches(real_data):
    figures = evaluate(load_detector(Settings()), load_dataset(real_data / "boxes/data.yaml").valid)
    assert figures.ball_first >= 0.7
    assert min(figures.player_precision, figures.player_recall) >= 0.85


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Ball", "ball"),
        ("soccer-ball", "ball"),
        ("players", "player"),
        ("player_team1", "player"),
        ("baseball bat", None),
    ],
)
def test_class_names(name, kind):
    assert kind_of(name) == kind


@pytest.fixture
def data_yaml(tmp_path):
    for folder in ("images", "labels"):
        (tmp_path / "train" / folder).mkdir(parents=True)
    for number in range(2):
        picture, labels = drawn_frame(np.random.default_rng(number), 360, 640)
        cv2.imwrite(str(tmp_path / f"train/images/{number}.PNG"), picture[..., ::-1])
        np.savetxt(tmp_path / f"train/labels/{number}.txt", labels, "%g")
    (tmp_path / "data.yaml").write_text(
        "train: ../train/images\nval: train/images\nnames: {0: x, 1: Ball, 2: player}\n"
    )
    return tmp_path / "data.yaml"


@pytest.mark.parametrize("options", [[], ["--from-scratch"]])
def test_train_detector_writes_a_detector_with_its_own_calibration(options, data_yaml, cli, tmp_path):
    status, printed = cli("train-detector", data_yaml, "--out", tmp_path / "own.safetensors", "--steps", 3, *options)
    assert status == 0
    assert "The new detector, on the validation frames" in printed
    assert HeatMapModel.load(tmp_path / "own.safetensors").calibration != HeatMapModel.load(DETECTOR).calibration
    found = load_detector(with_detector(tmp_path / "own.safetensors"))(np.zeros((64, 64, 3), np.uint8))
    assert found.balls.shape[1] == found.players.shape[1] == 5


def test_fine_tuning_can_start_from_the_bundled_detector():
    assert HeatMapModel.load(DETECTOR).architecture == ARCHITECTURE


def test_a_calibration_follows_many_candidates_and_stays_moderate_on_few():
    rng = np.random.default_rng(0)
    logits = rng.normal(0, 4, 20_000)
    fitted = logistic_fit(logits, rng.logistic(size=len(logits)) < 0.7 * logits - 2)
    assert (fitted.slope, fitted.offset) == pytest.approx((0.7, -2), abs=0.06)
    assert logistic_fit(np.empty(0), np.empty(0, bool)) == UNCALIBRATED
    assert logistic_fit(np.array([-1.0, 1.0]), np.array([False, True])).slope < 1.5
    assert logistic_fit(logits, logits < 0).slope > 0


@pytest.mark.parametrize("line", ["1 320 180 10 10", "7 0.5 0.5 0.1 0.1", "1 0.5 0.5 0.1", "1 nan 0.5 0.1 0.1"])
def test_a_bad_label_is_reported_with_its_file_and_line(line, data_yaml):
    (data_yaml.parent / "train/labels/1.txt").write_text(f"\n{line}\n")
    with pytest.raises(InputError, match=r"1\.txt, line 2"):
        load_dataset(data_yaml)
