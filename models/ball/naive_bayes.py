"""The paper's five recognisers (section 2.4): a descriptor, then Gaussian Naive Bayes, as scikit-learn pipelines."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import pairwise_distances_argmin
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from throughball.errors import InputError
from throughball.features.ball.descriptors import Local, Vectors, grey_values, local_descriptors, wavelet_coefficients

DESCRIPTORS = ("haar", "db3", "brisk", "sift", "pca")
WORDS = 20
COMPONENTS = 30


class BagOfWords(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Counts each patch's keypoints by their nearest word. The words are k-means centres of the balls' keypoints."""

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, keypoints: Sequence[Vectors], is_ball: NDArray[np.bool_]) -> Self:
        of_balls = np.concatenate([own for own, ball in zip(keypoints, is_ball, strict=True) if ball])
        # Balls with no pattern may have too few; they then get fewer words, and are rarely recognised.
        words = min(WORDS, len(np.unique(of_balls, axis=0)))
        means = KMeans(words, n_init=1, random_state=self.random_state)
        self.words_ = means.fit(of_balls.astype(np.float32)).cluster_centers_ if words else of_balls
        return self

    def transform(self, keypoints: Sequence[Vectors]) -> NDArray[np.float64]:
        counts = np.zeros((len(keypoints), WORDS))
        for start in range(0, len(keypoints) if len(self.words_) else 0, 256):
            batch = keypoints[start : start + 256]
            if len(owners := np.repeat(np.arange(len(batch)), [len(own) for own in batch])):
                nearest = pairwise_distances_argmin(np.concatenate(batch).astype(np.float32), self.words_)
                np.add.at(counts, (start + owners, nearest), 1)
        return counts


class SmoothedBayes(GaussianNB):  # type: ignore[misc]
    """A word that no training patch of a class has would have no variance, and overrule all the others."""

    def fit(self, counts: Any, is_ball: Any) -> Self:
        super().fit(counts, is_ball)
        self.var_: NDArray[np.float64] = self.var_ + 0.05
        return self


def paper_recogniser(name: str, seed: int = 0) -> Pipeline:
    """Return a pipeline for `Patches`. Its first step fits nothing, so its output can be kept between draws."""
    match name:
        case "haar" | "db3":
            return make_pipeline(FunctionTransformer(partial(wavelet_coefficients, wavelet=name)), GaussianNB())
        case "pca":
            return make_pipeline(FunctionTransformer(grey_values), PCA(COMPONENTS, svd_solver="full"), GaussianNB())
        case "sift" | "brisk":
            kind: Local = name
            return make_pipeline(
                FunctionTransformer(partial(local_descriptors, kind=kind)), BagOfWords(seed), SmoothedBayes()
            )
    raise InputError(f"no descriptor is named {name!r}")
