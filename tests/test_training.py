import io
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from model_files import with_one_fault

from throughball.errors import UsageError
from throughball.models.classifiers.architectures import ARCHITECTURES
from throughball.models.classifiers.classifier import Classifier
from throughball.models.classifiers.corpus import Corpus
from throughball.models.classifiers.examples import Example
from throughball.models.classifiers.sequence_classification import sequence_classifier
from throughball.models.classifiers.training import train
from throughball.models.networks.torch_sequence import TorchSequence
from throughball.models.trajectory.scores import IN_PASS
from throughball.plumbing.progress import silent
from throughball.settings import Inference, Training

QUICK = replace(ARCHITECTURES["passnet"], hidden=16, window=10, rate=5e-3)


def labelled(seed, frames=400):
    """Feature 0 gives the label away. A third of the frames are masked."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(rng.random(frames // 5) < 0.3, 5)
    features = np.pad(rng.normal(0, 0.3, (frames, 6)), ((0, 0), (0, QUICK.width - 6))).astype(np.float32)
    features[:, 0] += truth
    targets = np.tile(np.where(np.arange(frames) // 20 % 3 == 0, np.nan, truth)[:, None], 4).astype(np.float32)
    return Example(features, [slice(0, frames)]), targets


def fit(architecture=QUICK, seed=0, video=None):
    corpus = Corpus([video or labelled(0)], 1, io.BytesIO())
    return train(architecture, corpus, Training(epochs=4, stride=1), seed, silent, Inference(device="cpu", threads=1))


def test_it_learns_and_keeps_the_best_epoch_and_a_validation_threshold():
    outcome, (example, targets) = fit(), labelled(1)
    assert outcome.chosen.validation_ap == max(epoch.validation_ap for epoch in outcome.epochs[1:]) > 0.9
    said, truth = outcome.classifier.scores(example)[:, IN_PASS] >= outcome.classifier.threshold, targets[:, IN_PASS]
    assert (said == truth)[np.isfinite(truth)].mean() > 0.9


def test_masked_frames_are_not_learnt_as_no_pass():
    example, targets = labelled(0)
    targets[:] = np.where(np.random.default_rng(0).random((400, 1)) < 0.25, 1, np.nan)
    assert fit(video=(example, targets)).classifier.scores(example)[:, IN_PASS].mean() > 0.9


def test_the_seed_decides_the_weights():
    first, again, other = (fit(seed=seed).classifier.weights["members.0.lstm.weight_ih_l0"] for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize(("name", "answer"), [("most_frequent", 0), ("least_frequent", 1)])
def test_constant_baselines_follow_the_training_labels(name, answer):
    assert set(fit(ARCHITECTURES[name]).classifier.scores(labelled(1)[0])[:, IN_PASS]) == {answer}


@given(st.lists(st.integers(2, 90), min_size=1, max_size=7), st.integers(2, 30), st.integers(1, 40))
def test_no_window_crosses_a_video_a_cut_or_the_split_and_none_is_left_out(lengths, window, stride):
    def video(number, frames):
        place = np.column_stack([np.full(frames, number), np.arange(frames) >= frames // 2, np.arange(frames)])
        segments = [slice(0, frames // 2), slice(frames // 2, frames)]
        return Example(place.astype(np.float32), segments), np.zeros((frames, 4), np.float32)

    corpus = Corpus([video(*item) for item in enumerate(lengths)], len(lengths), io.BytesIO())
    held_out = {tuple(frame) for run in corpus.validation for frame in corpus.features(run)}
    seen = set()
    for batch in corpus.batches(window, stride, 8, None, np.random.default_rng(0)):
        for frames in corpus.load(batch)[0]:
            assert (np.diff(frames, axis=0) == [0, 0, 1]).all()
            seen |= set(map(tuple, frames))
    assert held_out
    assert not seen & held_out
    assert len(seen | held_out) == sum(lengths)


def test_a_stored_model_gives_the_same_scores_and_refuses_other_embeddings(tmp_path):
    classifier, (example, _) = fit().classifier, labelled(1)
    version = classifier.save(tmp_path, "a")
    loaded = Classifier.load(tmp_path, version, "a")
    assert (loaded.threshold, loaded.model) == (classifier.threshold, classifier.model)
    np.testing.assert_array_equal(loaded.scores(example), classifier.scores(example))
    with pytest.raises(UsageError, match="embeddings from the weights a, but the season's come from b"):
        Classifier.load(tmp_path, version, "b")


@settings(max_examples=120)
@given(st.data())
def test_a_model_with_any_fault_in_its_description_is_refused_or_runs(tmp_path_factory, data):
    folder, model = tmp_path_factory.getbasetemp(), sequence_classifier(514, 2, 5, 2)
    architecture = replace(ARCHITECTURES["trajectory_embeddings"], features=("speed", "kit_lean_x"))
    version = Classifier(architecture, model, TorchSequence(model.network).weights()).save(folder, "a")
    with_one_fault(data, folder / f"{version}.safetensors")
    with suppress(UsageError):
        loaded = Classifier.load(folder, version, "a")
        scores = loaded.scores(Example(np.ones((9, loaded.architecture.width), np.float32), [slice(0, 9)]))
        assert np.isfinite(scores[:, IN_PASS]).all()
        assert np.isfinite(loaded.passes(scores, [slice(0, 9)])).all()


def test_training_leaves_torchs_random_stream_and_threads_as_they_were():
    before = torch.get_rng_state().tolist(), torch.get_num_threads()
    with torch.no_grad():  # a caller's, which must not stop the learning
        fit()
    assert (torch.get_rng_state().tolist(), torch.get_num_threads()) == before
