"""Scoring against the clips' labels. A prediction is right if it starts within 0.5 s of a label that no other took."""

from functools import cache

import numpy as np
import pandas as pd

from benchmarks.footage import data_folder
from throughball.features.matching import match_times
from throughball.features.spans import within

SETS = ("clips", "hard_clips")
_TOLERANCE_S = 0.5
_EDGE_S = 0.3


@cache
def labels() -> pd.DataFrame:
    """Both sets' labels, in one table. No two clips share a name."""
    return pd.concat(
        [pd.read_csv(data_folder() / name / "passes.csv").assign(set=name) for name in SETS], ignore_index=True
    )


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


def event_counts(predicted: pd.DataFrame, kind: str, clip_set: str = "clips") -> tuple[int, int, int]:
    """How many predictions are right and false, and how many labels are missed."""
    rows = judged(predicted, kind)
    right = int((rows.label >= 0).sum())
    labelled = int(((labels().kind == kind) & (labels().set == clip_set)).sum())
    return right, len(rows) - right - int(rows.forgiven.sum()), labelled - right


def replay_counts(frames: pd.DataFrame) -> tuple[int, int, int, int]:
    """Of the wide frames: how many in replays are marked, of how many; then the same for live ones.

    Those within half a second of a replay's edge are neither.
    """
    counts = np.zeros(4, int)
    for video, own in frames[frames.view == "wide"].groupby("video"):
        spans_s = labels()[(labels().video == video) & (labels().kind == "replay")][["start_s", "end_s"]].to_numpy()
        margins_s = np.array([-_TOLERANCE_S, _TOLERANCE_S])
        replay, live = within(own.time_s, spans_s - margins_s), ~within(own.time_s, spans_s + margins_s)
        marked = own.is_replay.eq(True).to_numpy()
        counts += [marked[replay].sum(), replay.sum(), marked[live].sum(), live.sum()]
    return tuple(counts)


def frame_counts(predicted: pd.DataFrame, durations_s: dict[str, float]) -> tuple[int, int, int]:
    """The same three counts, of frames at 5 fps."""
    counts = np.zeros(3, int)
    for video, duration_s in durations_s.items():
        times_s, own = np.arange(0, duration_s, 0.2) + 1e-3, labels()[labels().video == video]
        groups = predicted[predicted.video == video], own[own.kind == "pass"], own[own.kind == "ignore"]
        said, was, doubtful = (within(times_s, zip(rows.start_s, rows.end_s, strict=True)) for rows in groups)
        counts += [(said & was).sum(), (said & ~was & ~doubtful).sum(), (~said & was).sum()]
    return tuple(counts)
