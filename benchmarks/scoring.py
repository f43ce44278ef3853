"""Scoring against the clips' labels. A prediction is right if it starts within 0.5 s of a label that no other took."""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks.footage import data_folder
from throughball.features.matching import match_times
from throughball.features.spans import within
from throughball.models.metrics.frames import f1 as f1

_TOLERANCE_S = 0.5
_EDGE_S = 0.3


@cache
def labels() -> pd.DataFrame:
    return pd.read_csv(data_folder() / "clips/passes.csv")


def judged(predicted: pd.DataFrame, kind: str) -> pd.DataFrame:
    """Adds `label`, the row that each prediction found, and `forgiven`: a doubtful stretch excuses one false one."""
    predicted = predicted.reset_index(drop=True).assign(label=-1, forgiven=False)
    for video, own in predicted.groupby("video"):
        true, doubtful = (
            labels().query("video == @video and kind == @k", local_dict={"video": video, "k": k})
            for k in (kind, "ignore")
        )
        mine, theirs = match_times(own.start_s, true.start_s, _TOLERANCE_S)
        predicted.loc[own.index[mine], "label"] = true.index[theirs]
        for span in doubtful.itertuples():
            false = predicted[(predicted.video == video) & (predicted.label < 0) & ~predicted.forgiven]
            predicted.loc[
                false.index[within(false.start_s, [(span.start_s - _EDGE_S, span.end_s + _EDGE_S)])][:1], "forgiven"
            ] = True
    return predicted


def event_counts(predicted: pd.DataFrame, kind: str) -> tuple[int, int, int]:
    """How many predictions are right and false, and how many labels are missed."""
    rows = judged(predicted, kind)
    right = int((rows.label >= 0).sum())
    return right, len(rows) - right - int(rows.forgiven.sum()), int((labels().kind == kind).sum()) - right


def frame_counts(predicted: pd.DataFrame, durations_s: dict[str, float]) -> tuple[int, int, int]:
    """The same three counts, of frames at 5 fps."""
    counts = np.zeros(3, int)
    for video, duration_s in durations_s.items():
        times_s, own = np.arange(0, duration_s, 0.2) + 1e-3, labels()[labels().video == video]
        groups = predicted[predicted.video == video], own[own.kind == "pass"], own[own.kind == "ignore"]
        said, was, doubtful = (within(times_s, zip(rows.start_s, rows.end_s, strict=True)) for rows in groups)
        counts += [(said & was).sum(), (said & ~was & ~doubtful).sum(), (~said & was).sum()]
    return tuple(counts)
