"""Scoring against the clips' labels. A claim is right if it starts within 0.5 s of a label that no other claim took."""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks.footage import data_folder
from throughball.features.matching import match_times
from throughball.features.spans import within

_EDGE_S = 0.3


@cache
def labels() -> pd.DataFrame:
    return pd.read_csv(data_folder() / "clips/passes.csv")


def judged(claims: pd.DataFrame, kind: str) -> pd.DataFrame:
    """With `label`, the row that it found, and `forgiven`: each doubtful stretch excuses one false claim."""
    claims = claims.reset_index(drop=True).assign(label=-1, forgiven=False)
    for video, own in claims.groupby("video"):
        true, doubtful = (
            labels().query("video == @video and kind == @k", local_dict={"video": video, "k": k})
            for k in (kind, "ignore")
        )
        mine, theirs = match_times(own.start_s, true.start_s, 0.5)
        claims.loc[own.index[mine], "label"] = true.index[theirs]
        for span in doubtful.itertuples():
            false = claims[(claims.video == video) & (claims.label < 0) & ~claims.forgiven]
            claims.loc[
                false.index[within(false.start_s, [(span.start_s - _EDGE_S, span.end_s + _EDGE_S)])][:1], "forgiven"
            ] = True
    return claims


def event_counts(claims: pd.DataFrame, kind: str) -> tuple[int, int, int]:
    """Right, false and missed."""
    rows = judged(claims, kind)
    right = int((rows.label >= 0).sum())
    return right, len(rows) - right - int(rows.forgiven.sum()), int((labels().kind == kind).sum()) - right


def frame_counts(claims: pd.DataFrame, durations_s: dict[str, float]) -> tuple[int, int, int]:
    counts = np.zeros(3, int)
    for video, duration_s in durations_s.items():
        times_s, own = np.arange(0, duration_s, 0.2) + 1e-3, labels()[labels().video == video]
        groups = claims[claims.video == video], own[own.kind == "pass"], own[own.kind == "ignore"]
        said, was, doubtful = (within(times_s, zip(rows.start_s, rows.end_s, strict=True)) for rows in groups)
        counts += [(said & was).sum(), (said & ~was & ~doubtful).sum(), (~said & was).sum()]
    return tuple(counts)


def f1(right: int, false: int, missed: int) -> float:
    return 2 * right / max(2 * right + false + missed, 1)
