"""Pairing two lists of moments, one to one."""

from collections.abc import Sequence
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

_COST_STEPS = 1e6


class Timed(Protocol):
    @property
    def start_s(self) -> float: ...


First = TypeVar("First", bound=Timed)
Second = TypeVar("Second", bound=Timed)


def pairs(first: Sequence[First], second: Sequence[Second], tolerance_s: float) -> list[tuple[First, Second]]:
    """The things that start together, by `match_times` without `most`."""
    if not (first and second):
        return []
    mine, theirs = match_times([x.start_s for x in first], [x.start_s for x in second], tolerance_s, most=False)
    return [(first[i], second[j]) for i, j in zip(mine.tolist(), theirs.tolist(), strict=True)]


def match_times(
    first: ArrayLike, second: ArrayLike, tolerance_s: float, *, most: bool = True
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Indices of pairs within the tolerance, with the least squared gaps, which keeps them in time order.

    With `most` there are as many pairs as there can be, as scoring wants. Without it, a moment stays single
    rather than push a chain of good pairs apart.
    """
    mine, theirs = np.asarray(first, float), np.asarray(second, float)
    if not len(mine) or not len(theirs):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    order, reach_s = np.argsort(theirs, kind="stable"), tolerance_s + 1e-6
    low, high = np.searchsorted(theirs[order], mine - reach_s), np.searchsorted(theirs[order], mine + reach_s, "right")
    each = np.arange(len(mine))
    rows = np.repeat(each, high - low)
    columns = order[np.arange(len(rows)) + np.repeat(high - np.cumsum(high - low), high - low)]
    # Whole numbers, as the solver can cycle on rounding errors; and from 1, as a sparse 0 is no edge.
    costs = np.rint(((mine[rows] - theirs[columns]) / reach_s) ** 2 * _COST_STEPS) + 1
    single = np.full(len(mine), (_COST_STEPS + 2) * (len(mine) + 1 if most else 1))
    graph = csr_array((np.r_[costs, single], (np.r_[rows, each], np.r_[columns, len(theirs) + each])))
    rows, columns = min_weight_full_bipartite_matching(graph)
    paired = columns < len(theirs)
    return rows[paired].astype(np.intp), columns[paired].astype(np.intp)
