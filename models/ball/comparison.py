"""The paper's experiments (section 3) over seeded training draws."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from throughball.features.ball.candidates import Patches
from throughball.features.ball.data_set import test_set, training_pool
from throughball.features.ball.occlusion import HIDING
from throughball.features.ball.patch_rows import has_ball, pixels_of
from throughball.models.ball.naive_bayes import DESCRIPTORS, paper_recogniser
from throughball.models.ball.recognisers import TWO_STEPS, Recogniser, training_draw
from throughball.plumbing.progress import Progress
from throughball.settings import Settings
from throughball.tables.ball_schemas import DESCRIPTOR_COMPARISON, PATCH_VERDICTS
from throughball.tables.table import Table

MOST_NETWORK_DRAWS = 3  # each takes about a minute
_RESAMPLES = 400
Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class _Outcome:
    says_ball: Flags
    """(draws, patches)."""
    ms_per_patch: float
    no_keypoints: Flags | None = None


def comparison_tables(
    ball_patches: pa.Table, settings: Settings, folder: Path, progress: Progress
) -> dict[Table, pa.Table]:
    """Return `descriptor_comparison` and `patch_verdicts`. The networks' weights are kept in `folder`."""
    training_pool(ball_patches)  # a lack of training patches is reported first
    test, draws = test_set(ball_patches), settings.ball.draws
    pixels, outcomes = pixels_of(test), dict[str, _Outcome]()
    for number, name in enumerate(DESCRIPTORS, 1):
        outcomes[name] = _paper_outcome(name, ball_patches, pixels, draws)
        progress("Descriptors", number, len(DESCRIPTORS))
    first, second = (outcomes[name] for name in TWO_STEPS)
    # As while the ball is tracked: the local descriptor is asked only when the global one says no.
    second_ms = second.ms_per_patch * float(1 - first.says_ball.mean())
    outcomes["two_step"] = _Outcome(first.says_ball | second.says_ball, first.ms_per_patch + second_ms)
    verdicts = []
    for seed in range(min(draws, MOST_NETWORK_DRAWS)):
        network = Recogniser.fit("network", ball_patches, seed, settings, folder, progress).estimators[0]
        start = time.perf_counter()
        verdicts.append(network.predict(pixels))
    outcomes["network"] = _Outcome(np.array(verdicts), (time.perf_counter() - start) * 1000 / len(pixels))

    facts, is_ball = test.drop_columns("pixels").to_pandas(), has_ball(test)
    pictures = facts.groupby(["source", "frame"], dropna=False).ngroup().to_numpy()
    rows = [
        {"recogniser": name, **subset, **_figures(outcome, chosen, is_ball, pictures)}
        for subset, chosen in _subsets(facts)
        for name, outcome in outcomes.items()
        if chosen.any()
    ]
    shares = [
        PATCH_VERDICTS.build(patch_id=test["patch_id"], recogniser=name, ball_share=outcome.says_ball.mean(axis=0))
        for name, outcome in outcomes.items()
    ]
    return {
        DESCRIPTOR_COMPARISON: DESCRIPTOR_COMPARISON.from_frame(pd.DataFrame(rows)),
        PATCH_VERDICTS: pa.concat_tables(shares),
    }


def _paper_outcome(name: str, ball_patches: pa.Table, pixels: Patches, draws: int) -> _Outcome:
    start = time.perf_counter()
    described = paper_recogniser(name)[0].transform(pixels)
    describing_s, verdicts = time.perf_counter() - start, []
    for seed in range(draws):
        fitted = paper_recogniser(name, seed).fit(*training_draw(ball_patches, seed))
        start = time.perf_counter()
        verdicts.append(fitted[1:].predict(described))
    ms = (describing_s + time.perf_counter() - start) * 1000 / len(pixels)
    return _Outcome(
        np.array(verdicts), ms, np.array([not len(own) for own in described]) if isinstance(described, list) else None
    )


def _subsets(facts: pd.DataFrame) -> Iterator[tuple[dict[str, Any], Flags]]:
    """Yield the columns that name each subset of the test patches, and which patches it has."""
    hidden, level = facts.occlusion.isin(HIDING).to_numpy(), facts.occlusion_level
    yield {"subset": "all"}, np.ones(len(facts), bool)
    yield {"subset": "real"}, ~facts.synthetic.to_numpy()
    yield {"subset": "occluded"}, hidden | (facts.occlusion == "real").to_numpy()
    yield {"subset": "half_hidden"}, hidden & level.between(0.4, 0.6).to_numpy()
    for value in sorted(level[hidden].unique()):
        yield {"subset": "part", "occlusion_level": value}, hidden & (level == value).to_numpy()
    for kind in facts.occlusion.unique():
        own = (facts.occlusion == kind).to_numpy()
        yield {"subset": "part", "occlusion": kind}, own
        for value in sorted(level[own].dropna().unique()):
            yield {"subset": "part", "occlusion": kind, "occlusion_level": value}, own & (level == value).to_numpy()


def _figures(outcome: _Outcome, chosen: Flags, is_ball: Flags, pictures: NDArray[np.intp]) -> dict[str, Any]:
    """Return the counts, and the rates with their intervals, on the `chosen` patches.

    Each resample takes one training draw and a bootstrap of the pictures, as a picture's patches are alike.
    """
    said, truth = outcome.says_ball[:, chosen], is_ball[chosen]
    groups = np.unique(pictures[chosen], return_inverse=True)[1]
    cells = said & truth, ~said & truth, ~said & ~truth, said & ~truth
    counts = np.array([[np.bincount(groups, draw) for draw in cell] for cell in cells])  # (4, draws, pictures)
    rng = np.random.default_rng(0)
    resampled = [counts[:, i % len(said)] @ rng.poisson(1.0, counts.shape[2]) for i in range(_RESAMPLES)]
    mean = counts.sum(axis=2).mean(axis=1)
    figures: dict[str, Any] = dict(zip(("tp", "fn", "tn", "fp"), mean, strict=True))
    for (name, value), spread in zip(_rates(mean).items(), _rates(np.transpose(resampled)).values(), strict=True):
        known = spread[np.isfinite(spread)]
        low, high = np.percentile(known, [2.5, 97.5]) if len(known) else (np.nan, np.nan)
        figures |= {name: float(value), f"{name}_low": low, f"{name}_high": high}
    return figures | {
        "balls": truth.sum(),
        "non_balls": (~truth).sum(),
        "no_keypoints": None if outcome.no_keypoints is None else outcome.no_keypoints[chosen].sum(),
        "ms_per_patch": outcome.ms_per_patch,
        "draws": len(said),
    }


def _rates(counts: NDArray[np.float64]) -> dict[str, NDArray[np.float64]]:
    tp, fn, tn, fp = counts
    with np.errstate(invalid="ignore"):
        recall, false = tp / (tp + fn), fp / (tn + fp)
        return {
            "detection_rate": (tp + tn) / (tp + fn + tn + fp),
            "balanced_accuracy": (recall + 1 - false) / 2,
            "recall": recall,
            "false_positive_rate": false,
        }
