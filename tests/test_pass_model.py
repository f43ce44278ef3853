from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from throughball.models.trajectory.episodes import targets
from throughball.models.trajectory.events import find_kicks
from throughball.models.trajectory.scores import HEADS
from throughball.models.trajectory.train import TRAINING_S, make_episodes, train
from throughball.plumbing.progress import silent
from throughball.simulation.metrica import MetricaGame
from throughball.simulation.play import Play, Touch


def perfect_scores(*touches):
    play = Play.from_touches(
        np.arange(40) / 5, np.zeros((40, 1)), np.zeros(1, int), list(touches), np.random.default_rng(0)
    )
    return targets(play)


def test_a_first_time_pass_is_a_new_pass():
    scores = perfect_scores(
        Touch(1.0, 0, "pass"), Touch(2.1, 10, "pass"), Touch(3.5, 20, "dribble"), Touch(9, 21, "hidden")
    )
    assert (scores[5:18, 1] == 1).all()  # the paper's 0/1 vector shows one run
    assert find_kicks(scores, 0.5)[:, :2] / 5 == pytest.approx(np.array([[1.0, 2.1], [2.1, 3.5]]), abs=0.11)


def test_a_shot_is_no_pass():
    assert not len(find_kicks(perfect_scores(Touch(1.0, 30, "shot"), Touch(2.0, 52, "hidden")), 0.5))


@given(st.integers(0, 10**6), st.integers(1, 80), st.floats(0.05, 1))
def test_passes_never_overlap_or_leave_their_camera_shot(seed, frames, threshold):
    passes = find_kicks((np.random.default_rng(seed).random((frames, 7)) ** 4).astype(np.float32), threshold)
    assert all(0 <= start < end <= frames and threshold <= p <= 1 for start, end, p in passes)
    assert all(first[1] <= second[0] for first, second in pairwise(passes))


@given(st.integers(0, 10**6), st.floats(0.05, 1))
def test_no_kick_is_both_a_pass_and_a_shot(seed, threshold):
    scores = (np.random.default_rng(seed).random((80, 7)) ** 4).astype(np.float32)
    passes, shots = find_kicks(scores, threshold)[:, 0], find_kicks(scores, 0.5, "shot")[:, 0]
    assert (np.abs(passes[:, None] - shots) >= 2).all()


def test_a_sure_kick_that_is_divided_between_the_kinds_is_the_likelier_kind():
    scores = np.zeros((20, 7), np.float32)
    scores[8, [HEADS.index("kick"), HEADS.index("shot")]] = 0.3, 0.4
    assert find_kicks(scores, 0.5, "shot")[:, [0, 2]] == pytest.approx(np.array([[8, 0.4]]))
    assert not len(find_kicks(scores, 0.5))


def test_the_recipe_is_seeded(real_data):
    game = MetricaGame(real_data / "tracking")
    first, second = (train(*make_episodes(game, TRAINING_S, 12, 0, silent), 3, 0, silent) for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) and np.isfinite(first[name]).all() for name in first)
