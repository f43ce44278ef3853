import importlib.util

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics as reference

from throughball.models.metrics import evaluation
from throughball.models.metrics.events import agreement_counts, blind_passes, irar, match_passes

NO_PASSES = np.empty((0, 2))


def video(scores, labels, bases="accuracy", predicted=NO_PASSES, passes=NO_PASSES):
    bases = np.array(np.broadcast_to(bases, len(labels)), object)
    truth = {"accuracy": passes, "agreement": NO_PASSES}
    return evaluation.Tested(np.float32(scores), predicted, np.array(labels, bool), bases, truth, np.empty(0), [])


def figures(videos, threshold=0.5):
    return pd.DataFrame(evaluation.figures(videos, threshold))


@given(st.lists(st.tuples(st.integers(0, 16), st.booleans()), min_size=2, max_size=200), st.integers(0, 16))
def test_frame_metrics_agree_with_scikit_learn(frames, level):
    scores, truth = np.array([score for score, _ in frames]) / 16, np.array([label for _, label in frames])
    assume(0 < truth.mean() < 1)
    rows, said = figures([video(scores, truth)], level / 16), scores >= level / 16
    precision, recall, f1, _ = reference.precision_recall_fscore_support(truth, said, zero_division=0)
    expected = {"Acc": reference.accuracy_score(truth, said), "F1": f1[1], "Prec": precision[1], "Rec": recall[1]}
    expected |= {"PrecNo": precision[0], "RecNo": recall[0]}
    assert rows[rows.threshold_name == "youden"].set_index("metric").value.to_dict() == pytest.approx(expected)
    value = rows.set_index("metric").value
    assert value["AP"] == pytest.approx(reference.average_precision_score(truth, scores))
    assert value["AUC"] == pytest.approx(reference.roc_auc_score(truth, scores))
    false_rate, true_rate, _ = reference.roc_curve(truth, scores)
    on_test = rows[rows.threshold_name == "youden_on_test"].set_index("metric").value
    assert on_test["Rec"] + on_test["RecNo"] - 1 == pytest.approx((true_rate - false_rate).max())


@pytest.mark.parametrize(("pass_share", "least_f1"), [(32.68, 49.26), (23.98, 38.69), (34.92, 51.77), (26.22, 41.55)])
def test_the_papers_most_and_least_columns_follow_from_its_class_shares(pass_share, least_f1):
    truth, rest = np.arange(10_000) < round(pass_share * 100), 100 - pass_share
    for answer, column in ((0, [rest, 0, 0, 0, rest, 100]), (1, [pass_share, least_f1, pass_share, 100, 0, 0])):
        rows = figures([video(np.full(10_000, answer), truth)]).query("threshold_name == 'youden'").set_index("metric")
        ours = 100 * rows.value[["Acc", "F1", "Prec", "Rec", "PrecNo", "RecNo"]]
        assert ours.tolist() == pytest.approx(column, abs=0.011)


def test_event_matching_agrees_with_the_clips_own_scorer(real_data):
    path = real_data.parent / "tools/score_passes.py"
    if not path.exists():
        pytest.skip("needs the scorer beside the real data")
    spec = importlib.util.spec_from_file_location("score_passes", path)
    spec.loader.exec_module(scorer := importlib.util.module_from_spec(spec))
    clips, rng = pd.DataFrame({"video": ["v"], "duration_s": [60.0]}), np.random.default_rng(0)
    assert blind_passes(60.0).tolist() == scorer.blind(clips)[["start_s", "end_s"]].to_numpy().tolist()
    for tolerance_s in (0.5, 1.5, 3.0) * 20:
        predicted, truth = (np.round(rng.uniform(0, 58, (rng.integers(30), 1)), 1) + np.array([0, 1]) for _ in range(2))
        tables = (
            pd.DataFrame(rows, columns=["start_s", "end_s"]).assign(video="v", kind="pass")
            for rows in (predicted, truth)
        )
        ours = match_passes(predicted, truth, [(0, 60)], tolerance_s)
        assert [len(ours.right_s), len(ours.false_s), len(ours.missed_s)] == scorer.score(*tables, clips, tolerance_s)[
            0
        ].tolist()


def test_accuracy_and_agreement_are_kept_apart_and_unknown_frames_count_for_neither():
    bases = ["accuracy"] * 50 + ["agreement"] * 50 + [None] * 50
    predicted, passes = np.array([[2.2, 3.0], [6, 7], [25, 26]]), np.array([[2.0, 3.4]])
    rows = figures([video(np.ones(150), np.arange(150) < 50, bases, predicted, passes)])
    assert rows.query("metric == 'Acc' and threshold_name == '0.5'").set_index("basis").value.to_dict() == {
        "accuracy": 1,
        "agreement": 0,
    }
    events = rows.query("basis == 'accuracy' and tolerance_s == 0.5").set_index("metric").value
    assert events[["event_precision", "event_recall", "start_error_s", "end_error_s"]].tolist() == pytest.approx(
        [0.5, 1, 0.2, 0.4]
    )


def test_intervals_hold_the_figure_and_narrow_with_more_frames():
    def row(frames):
        rng = np.random.default_rng(0)
        truth = rng.random(frames) < 0.3
        return figures([video(rng.random(frames) * 0.7 + 0.3 * truth, truth)]).set_index("metric").loc["AUC"]

    short, long = row(1000), row(16_000)
    assert short.low < short.value < short.high
    assert (short.high - short.low) / (long.high - long.low) == pytest.approx(4, rel=0.35)


def test_irar_is_one_for_the_same_passes_and_about_zero_for_unrelated_ones():
    provider, other = np.sort(np.random.default_rng(0).uniform(0, 2700, (2, 500)))
    assert irar(agreement_counts(provider + 0.3, provider, (0, 2701), 1.5)) == 1
    assert irar(agreement_counts(other, provider, (0, 2700), 1.5)) == pytest.approx(0, abs=0.08)
