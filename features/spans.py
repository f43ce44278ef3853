"""Stretches of time or of frames."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Span = tuple[float, float]


def runs_of(flags: ArrayLike) -> NDArray[np.intp]:
    """(n, 2): the first index of each run of true values, and the index after its last."""
    return np.flatnonzero(np.diff(np.r_[0, np.asarray(flags, int), 0])).reshape(-1, 2)


def within(times_s: ArrayLike, spans: Iterable[Span]) -> NDArray[np.bool_]:
    """Whether each time lies in some span, its start included and its end not."""
    starts, ends = np.sort(np.array([span for span in spans if span[1] > span[0]], float).reshape(-1, 2), axis=0).T
    times = np.asarray(times_s, float) + 1e-6  # frame 3 is at 0.6 s, however that rounds
    return np.asarray(np.searchsorted(starts, times, "right") > np.searchsorted(ends, times, "right"))


def without(spans: Iterable[Span], holes: Iterable[Span]) -> list[Span]:
    """What is left of the spans outside the holes, in time order and joined where they overlap."""
    spans, holes = list(spans), list(holes)
    edges = np.unique(np.array(spans + holes, float))
    middles = (edges[:-1] + edges[1:]) / 2
    kept = runs_of(within(middles, spans) & ~within(middles, holes))
    return [(start, end) for start, end in edges[kept].tolist()]
