"""The bundled pitch model on rendered and real pictures, its place in a season, and its recipe."""

import sys
from itertools import islice

import cv2
import numpy as np
import pandas as pd
import pytest
from pitch_views import cameras_at

import throughball
from throughball.demo.render import Stadium, camera_of, render
from throughball.features.pitch import pinhole
from throughball.features.pitch.frame_fit import fit_alone
from throughball.features.pitch.markings import Pitch
from throughball.models.pitch import fit_lines, train
from throughball.models.pitch.model import PitchModel
from throughball.models.weights_file import PITCH
from throughball.reports.exports.pitch_overlay import PitchOverlay
from throughball.season_folder import SeasonFolder
from throughball.settings import Inference
from throughball.tables.frame_schemas import DETECTIONS
from throughball.tables.pitch_schemas import CAMERAS
from throughball.tables.track_schemas import BALL_TRACK

PIXELS = np.array([[300.0, 300], [1000, 300], [640, 450], [200, 650], [1100, 650]])


@pytest.fixture(scope="module")
def read():
    return PitchModel.load(PITCH).reader(Inference(threads=1))


def test_rendered_footage_is_placed_within_the_stated_error(finished_season, play):
    season = throughball.Season(finished_season)
    truth = camera_of(play, Stadium()).ground_at(PIXELS @ (1, 1j))[::2]
    places = pinhole.transform(np.stack(season.cameras.homography).reshape(-1, 3, 3), PIXELS) @ (1, 1j)
    errors_m = np.abs(places - truth).mean(axis=1)
    assert np.median(errors_m) < 0.3
    assert (errors_m < season.cameras.error_m).all()
    assert season.videos.placed_share.tolist() == [1]


def test_rendered_passes_start_and_end_where_they_were_played(finished_season, play):
    passes = throughball.Season(finished_season).passes
    assert len(passes)
    for name in ("start", "end"):
        touches = [min(play.touches, key=lambda touch: abs(touch.time_s - at_s)) for at_s in passes[f"{name}_s"]]
        gaps_m = abs(passes[f"{name}_x_m"] + 1j * passes[f"{name}_y_m"] - [touch.place for touch in touches])
        assert gaps_m.median() < 1.5
    assert (passes.attacks_right == (passes.kit == "red")).all()


def test_the_overlays_lines_lie_on_the_painted_ones(finished_season, play):
    store = SeasonFolder(finished_season).store
    overlay = PitchOverlay(*(store.read(table, "007") for table in (CAMERAS, DETECTIONS, BALL_TRACK)), width_px=1280)
    picture, drawn = next(islice(render(play, Stadium()), 5, None)), np.zeros((720, 1280, 3), np.uint8)
    overlay.draw(drawn, play.times_s[5])
    is_line, is_painted = drawn[:500, :, 0] > 150, cv2.dilate(picture[:500, :, 2], np.ones((5, 5), np.uint8)) > 110
    assert is_line.sum() > 1000
    assert is_painted[is_line].mean() > 0.9
    assert (drawn[500:, 950:].astype(int) @ (1, -1, -1) > 60).any()  # a red shirt on the small pitch


@pytest.mark.parametrize("kind", ["noise", "plain grass", "yard lines", "a sliver"])
def test_a_picture_with_no_football_pitch_is_not_fitted(kind, read):
    picture = np.full((16, 1280, 3) if kind == "a sliver" else (360, 640, 3), (70, 130, 60), np.uint8)
    if kind == "noise":
        picture = np.random.default_rng(0).integers(256, size=picture.shape, dtype=np.uint8)
    if kind == "yard lines":
        to_pixels = np.linalg.inv(pinhole.from_pixels(640, 360)) @ pinhole.to_picture(cameras_at([(10, 0)])[0])
        lines = [[(x, -24), (x, 24)] for x in np.arange(-46, 47, 4.572)] + [[(-46, y), (46, y)] for y in (-24, 24)]
        cv2.polylines(picture, pinhole.transform(to_pixels, np.array(lines)).astype(np.int32), False, (230,) * 3)
    seen = read(picture)
    seen = seen.take(np.isfinite(seen.guess_errors_m).all(axis=1))
    assert not fit_alone(seen, Pitch(), picture.shape[0] / picture.shape[1]).is_sound.any()


def test_landmarks_outrank_the_network_survive_a_run_and_need_no_new_decode(season, play, without_dagster):
    places = np.array([[-8 - 12j, 9 - 10j, 10 + 14j, -9 + 12j]] * len(play.times_s))
    camera = camera_of(play, Stadium())
    pixels = camera.project(places + camera.aim[:, None])[0]
    rows = {"x_px": pixels.real, "y_px": pixels.imag, "x_m": (places[0] + camera.aim[0]).real}
    (season / "annotations").mkdir()
    path = season / "annotations" / "007.landmarks.csv"
    pd.DataFrame(rows | {"y_m": (places[0] + camera.aim[0]).imag}).to_csv(path)
    written, markings = path.read_bytes(), next((season / "output" / "markings").glob("*.parquet"))
    decoded_at = markings.stat().st_mtime_ns
    opened = throughball.Season(season)
    opened.run(progress=False)
    assert set(opened.cameras.source) == {"landmarks"}
    assert opened.cameras.camera_height_m.median() == pytest.approx(Stadium().camera_height_m, abs=1.5)
    assert (path.read_bytes(), markings.stat().st_mtime_ns) == (written, decoded_at)


def test_a_real_clip_meets_its_check_points(real_data):
    points = pd.read_csv(real_data / "clips" / "pitch_points.csv").query("video == 'psg_marseille_a'")
    cameras = throughball.detect(real_data / "clips" / "psg_marseille_a.mp4", progress=False).cameras
    matrix = cameras.homography[round(points.time_s.iloc[0] * 5)].reshape(3, 3)
    places = pinhole.transform(matrix, points[["x_px", "y_px"]].to_numpy(float))
    assert np.linalg.norm(places - points[["x_m", "y_m"]], axis=1).mean() < 0.7


def test_the_recipe_writes_a_model_that_loads_and_runs(play, tmp_path, monkeypatch):
    picture = next(render(play, Stadium()))
    to_shares = np.diag([1 / 1280, 1 / 720, 1]) @ camera_of(play, Stadium()).matrices()[0][:, [0, 1, 3]]
    row = pd.DataFrame([to_shares.ravel()], columns=[f"h{i}{j}" for i in range(3) for j in range(3)])
    row.to_csv(tmp_path / "camera_paths.csv")
    for name in train.TRAINING_SETS:
        (tmp_path / name / "images").mkdir(parents=True)
        cv2.imwrite(str(tmp_path / name / "images" / "one.jpg"), picture[..., ::-1])
        row.assign(image="one", clip=name).to_csv(tmp_path / name / "homographies.csv")
    out = tmp_path / "pitch.safetensors"
    monkeypatch.setattr(fit_lines, "_FIRST_PICTURES", 1)
    monkeypatch.setattr(sys, "argv", ["train", str(tmp_path), str(out), "--line-steps=2", "--layout-steps=3"])
    train.main()
    model, bundled = PitchModel.load(out), PitchModel.load(PITCH)
    assert (model.networks, model.weights.keys()) == (bundled.networks, bundled.weights.keys())
    assert np.isfinite(model.reader(Inference(threads=1))(picture).points).all()
