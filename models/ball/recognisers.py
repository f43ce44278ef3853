"""Every recogniser behind one interface, and the paper's training protocol."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.ball.candidates import Patches
from throughball.features.ball.data_set import TRAINING_EXAMPLES, training_pool
from throughball.features.ball.patch_rows import pixels_of
from throughball.models.ball.naive_bayes import paper_recogniser
from throughball.models.ball.network import NetworkRecogniser
from throughball.plumbing.progress import Progress
from throughball.settings import Settings

TWO_STEPS = ("db3", "brisk")
"""The global and the local descriptor that did best in the paper."""


def training_draw(ball_patches: pa.Table, seed: int) -> tuple[Patches, NDArray[np.bool_]]:
    """Return 50 clear balls and 50 non-balls, and which are balls."""
    rng = np.random.default_rng(seed)
    drawn = [pool.take(rng.choice(len(pool), TRAINING_EXAMPLES, replace=False)) for pool in training_pool(ball_patches)]
    return pixels_of(pa.concat_tables(drawn)), np.repeat([True, False], TRAINING_EXAMPLES)


@dataclass(frozen=True)
class Recogniser:
    """Fitted estimators. The first finds the ball; while it is tracked, any of them may confirm it."""

    name: str
    estimators: list[Any]

    @classmethod
    def fit(
        cls, name: str, ball_patches: pa.Table, seed: int, settings: Settings, folder: Path, progress: Progress
    ) -> "Recogniser":
        if name == "network":
            estimators = [NetworkRecogniser(settings, seed, folder, progress)]
        else:
            estimators = [paper_recogniser(step, seed) for step in (TWO_STEPS if name == "two_step" else (name,))]
        return cls(name, [estimator.fit(*training_draw(ball_patches, seed)) for estimator in estimators])

    def choose(self, patches: Patches, on_track: NDArray[np.bool_]) -> tuple[int, float] | None:
        """Return the first candidate that is the ball, and the confidence. Later estimators see only those on track."""
        for step, estimator in enumerate(self.estimators):
            for index in np.flatnonzero(on_track | (step == 0)).tolist():
                if (confidence := float(estimator.predict_proba(patches[index][None])[0, 1])) > 0.5:
                    return index, confidence
        return None
