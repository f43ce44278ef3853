import cv2
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from throughball.demo.goal_mouth import FPS, GoalMouth
from throughball.demo.season import write_goal_mouth
from throughball.errors import InputError
from throughball.features.ball.candidates import CandidateFinder
from throughball.features.ball.circles import find_circles
from throughball.features.ball.data_set import ball_patches_table, training_pool
from throughball.features.ball.descriptors import local_descriptors, wavelet_coefficients
from throughball.features.ball.occlusion import HIDING, occlude
from throughball.features.ball.sources import find_sources
from throughball.plumbing.progress import silent

BOXES = "image,recording,xmin,ymin,xmax,ymax\na.png,one,40,30,80,70\n"


def picture(x=60, y=50, radius=20, colour=240):
    drawn = np.full((150, 220, 3), 110, np.uint8)
    cv2.circle(drawn, (165, 100), 20, (20, 20, 20), -1)
    return cv2.circle(drawn, (x, y), radius, (colour,) * 3, -1, cv2.LINE_AA)


def patches(folder, **options):
    parts = [source.patches(silent) for source in find_sources(folder, (21, 24))]
    return ball_patches_table(parts, options.get("reviewed", {}), options.get("train", ())).to_pandas()


@pytest.fixture
def folder(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), picture())
    return tmp_path


@given(st.integers(30, 90), st.integers(30, 120), st.integers(12, 26), st.sampled_from([10, 240]))
def test_hough_finds_a_light_or_dark_disc(x, y, radius, colour):
    circles = find_circles(picture(x, y, radius, colour), (12, 26), 2)
    assert any(abs(c.x - x) < 3 and abs(c.y - y) < 3 and abs(c.radius - radius) <= 2 for c in circles)


def test_candidates_follow_the_ball_and_a_still_scene_has_none():
    finder, still = CandidateFinder((21, 24)), CandidateFinder((21, 24))
    found = [(finder(p, i / FPS), place) for i, (p, place, _) in enumerate(GoalMouth(5, 1))]
    assert np.mean([any(abs(complex(c.x, c.y) - place) < 5 for c in own) for own, place in found if place]) > 0.85
    assert not any(still(picture(), i / FPS) for i in range(5))


@given(st.sampled_from(HIDING), st.floats(0.1, 0.8), st.integers(0, 1000))
def test_an_occluder_hides_its_level_of_the_disc(kind, level, seed):
    pieces = np.full((1, 42, 42, 3), 150, np.uint8)
    dark, lighter = (
        occlude(np.full((42, 42, 3), value, np.uint8), kind, level, pieces, np.random.default_rng(seed))
        for value in (20, 100)
    )
    disc = np.hypot(*np.mgrid[-20.5:21, -20.5:21]) < 21
    assert 1 - (lighter.astype(float) - dark)[disc].mean() / 80 == pytest.approx(level, abs=0.03)


def test_descriptors_have_the_papers_sizes_and_a_blank_patch_has_no_keypoint():
    blank = np.zeros((1, 42, 42, 3), np.uint8)
    assert [wavelet_coefficients(blank, name).shape[1] for name in ("haar", "db3")] == [64, 121]
    assert [len(local_descriptors(blank, name)[0]) for name in ("sift", "brisk")] == [0, 0]


def test_boxes_in_a_spreadsheets_csv_or_in_yolos_layout_give_the_same_patches(folder):
    (folder / "boxes.csv").write_text(BOXES)
    clean = patches(folder)
    assert clean.label.tolist()[:2] == ["ball", "no_ball"]
    assert clean.loc[1, ["x_px", "y_px"]].tolist() == pytest.approx([165, 100], abs=2)
    (folder / "boxes.csv").write_text(
        "Città\n\nImage;Recording;XMin;YMin;XMax;YMax\r\na.png;one;40,0;30;80;70\r\n;;;;;\r\n"
    )
    pd.testing.assert_frame_equal(patches(folder), clean)
    (folder / "boxes.csv").unlink()
    for name in ("images", "labels"):
        (folder / "set" / name).mkdir(parents=True)
    (folder / "a.png").rename(folder / "set/images/a.png")
    (folder / "set/labels/a.txt").write_text(f"0 {60 / 220} {50 / 150} {40 / 220} {40 / 150}\n")
    (folder / "data.yaml").write_text("train: set/images\nnames: [ball]\n")
    assert patches(folder).pixels.tolist() == clean.pixels.tolist()


def test_boxes_in_other_kinds_of_sheet_beside_notes(folder):
    (folder / "a.png").rename(folder / "citta\u0300.png")
    (folder / "README.txt").write_text("Boxes of the morning's images.")
    sheet = "recording\timage\txmin\tymin\txmax\tymax\n# 1\tcittà.png\t40\t30\t80\t70\n"
    (folder / "boxes.txt").write_text(sheet, encoding="utf-16")
    assert patches(folder).loc[0, ["recording", "label", "x_px"]].tolist() == ["# 1", "ball", 60]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("a.png,one,400,30,440,70", "row 3: the box lies outside a.png"),
        ("a.png,one,80,30,40,70", "row 3: expected xmin below xmax"),
        ("gone.png,one,40,30,80,70", "row 3: there is no image"),
        ("broken.png,one,40,30,80,70", "broken.png: not a readable image"),
        ("a.png,two,40,30,80,70", "already in the recording one"),
    ],
)
def test_a_bad_box_or_image_is_named(row, message, folder):
    (folder / "broken.png").write_bytes(b"PNG")
    (folder / "boxes.csv").write_text(BOXES + row)
    with pytest.raises(InputError, match=message):
        patches(folder)


def test_splits_keep_recordings_whole_and_both_classes_are_occluded_alike(tmp_path):
    for name in ("x/Ball", "x/no_ball", "y/ball", "y/No ball", "y/occluded"):
        (tmp_path / name).mkdir(parents=True)
        cv2.imwrite(str(tmp_path / name / "1.jpg"), picture())
    rows = patches(tmp_path, train=["x"])
    assert rows.groupby("recording").split.unique().map(list).to_dict() == {"x": ["train"], "y": ["test"]}
    assert rows[rows.synthetic].groupby(["split", "label"]).size().to_dict() == {
        ("test", "ball"): 5,
        ("test", "no_ball"): 5,
    }
    assert rows.patch_id.is_unique
    relabelled = patches(tmp_path, train=["x"], reviewed={rows.patch_id[0]: "occluded"})
    assert relabelled.loc[0, ["label", "occlusion"]].tolist() == ["ball", "real"]
    with pytest.raises(InputError, match="have 1 clear balls and 1 non-balls; 50 of each"):
        training_pool(ball_patches_table([s.patches(silent) for s in find_sources(tmp_path, (21, 24))], {}, ["x"]))


def test_a_videos_unlabelled_candidates_are_kept_and_labels_past_its_end_refused(tmp_path):
    write_goal_mouth(tmp_path / "goal.mp4", GoalMouth(1, 1))
    (tmp_path / "goal.csv").write_text("frame;label\n14;Ball\n3;no ball\n")
    rows = patches(tmp_path)
    assert rows[rows.frame == 14].label.tolist()[0] == "ball"
    assert set(rows[rows.frame == 3].label) == {"no_ball"}
    assert rows[~rows.frame.isin([3, 14])].label.isna().sum() == len(rows[~rows.frame.isin([3, 14])]) > 40
    (tmp_path / "goal.csv").write_text("frame,label\n500,ball\n")
    with pytest.raises(InputError, match=r"goal\.csv, row 2: frame 500 is past"):
        patches(tmp_path)
