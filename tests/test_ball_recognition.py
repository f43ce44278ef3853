"""The whole branch, on rendered shots."""

import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from sklearn.base import clone

from throughball.cli.main import main
from throughball.demo.goal_mouth import GoalMouth
from throughball.demo.season import write_goal_mouth
from throughball.models.ball.naive_bayes import DESCRIPTORS, paper_recogniser
from throughball.models.ball.recognisers import Recogniser, training_draw


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    root = tmp_path_factory.mktemp("goal")
    write_goal_mouth(root / "ball/a.mp4", GoalMouth(1, 5))
    write_goal_mouth(root / "ball/b&c.mp4", GoalMouth(2, 1, light=0.8))
    (root / "throughball.toml").write_text("[ball]\ndraws = 1\nnetwork_steps = 80\n")
    assert main(["run", str(root)]) == 0
    return root


def test_the_comparisons_counts_and_rates_agree_with_the_verdicts(compared):
    figures = (
        pd.read_parquet(compared / "output/descriptor_comparison").query("subset == 'all'").set_index("recogniser")
    )
    said = pd.read_parquet(compared / "output/patch_verdicts").merge(pd.read_parquet(compared / "output/ball_patches"))
    assert set(said.recording) == {"b&c"}
    shares = said.groupby(["label", "recogniser"]).ball_share.mean()
    assert figures.recall.to_dict() == pytest.approx(shares["ball"].to_dict())
    assert figures.false_positive_rate.to_dict() == pytest.approx(shares["no_ball"].to_dict())
    assert (figures.tp + figures.fn == figures.balls).all()
    assert figures.balanced_accuracy.min() > 0.6
    assert figures.no_keypoints["brisk"] > 0
    page = (compared / "output/reports/ball.html").read_text()
    assert page.count("data:image/png") == 4
    assert "b&amp;c" in page


def test_positions_follow_the_ball_through_an_unseen_video(compared):
    found = pd.read_parquet(compared / "output/ball_positions").query("video == 'b&c'")
    assert found.time_s.tolist() == pytest.approx(np.arange(50) / 200)
    both = pd.read_csv(compared / "ball/b&c.csv").merge(found)
    assert (np.hypot(both.x - both.x_px, both.y - both.y_px) < 6).mean() > 0.75
    assert set(found.state) == {"absent", "found", "tracked"}


def test_the_descriptors_are_estimators_with_the_papers_sizes(compared):
    draw = training_draw(pq.read_table(compared / "output/ball_patches"), 0)
    sizes = {name: clone(paper_recogniser(name)).fit(*draw)[-1].n_features_in_ for name in DESCRIPTORS}
    assert sizes == {"haar": 64, "db3": 121, "brisk": 20, "sift": 20, "pca": 30}


def test_the_second_step_sees_only_candidates_on_the_track():
    class Says:
        def __init__(self, chance):
            self.predict_proba = lambda _: np.array([[1 - chance, chance]])

    two_step, patches = Recogniser("two_step", [Says(0.1), Says(0.9)]), np.zeros((2, 42, 42, 3), np.uint8)
    assert two_step.choose(patches, np.array([False, False])) is None
    assert two_step.choose(patches, np.array([False, True])) == (1, 0.9)


def test_one_class_only_is_reported_and_the_tables_stay(compared, cli, tmp_path):
    season = shutil.copytree(compared, tmp_path / "season")
    (season / "ball/b&c.csv").write_text("frame,label\n3,no_ball\n")
    status, printed = cli("run", season)
    assert status == 1
    assert "the test recordings (b&c) need both balls and non-balls" in printed
    assert len(pd.read_parquet(season / "output/descriptor_comparison"))
