"""Pairing two lists of moments, one to one."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment


def match_times(first: ArrayLike, second: ArrayLike, tolerance_s: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Indices of as many pairs within the tolerance as there can be, and among those the closest."""
    gaps = np.abs(np.subtract.outer(first, second))
    near = gaps <= tolerance_s + 1e-6
    rows, columns = linear_sum_assignment(np.where(near, gaps, 1e6))
    return rows[near[rows, columns]], columns[near[rows, columns]]
