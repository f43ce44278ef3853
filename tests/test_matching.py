import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment

from throughball.features.matching import match_times
from throughball.features.spans import within, without

moments = st.lists(st.integers(0, 300).map(lambda tenths: tenths / 10), max_size=30).map(np.array)


@given(moments, moments, st.sampled_from([0.5, 1.5, 3]))
def test_it_finds_as_many_pairs_as_a_dense_assignment(first, second, tolerance_s):
    mine, theirs = match_times(first, second, tolerance_s)
    near = np.abs(first[:, None] - second) <= tolerance_s + 1e-6
    assert len(mine) == near[linear_sum_assignment(near, maximize=True)].sum()
    assert len(set(mine)) == len(set(theirs)) == len(mine)
    assert near[mine, theirs].all()
    assert (np.subtract.outer(first[mine], first[mine]) * np.subtract.outer(second[theirs], second[theirs]) >= 0).all()


def test_snapping_leaves_one_single_rather_than_shift_a_chain():
    events, kicks = [0.0, 1.4, 2.8], [1.4, 2.8, 4.2]
    assert [part.tolist() for part in match_times(events, kicks, 1.5, most=False)] == [[1, 2], [0, 1]]
    assert len(match_times(events, kicks, 1.5)[0]) == 3


spans = st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)), max_size=6)


@given(spans, spans)
def test_without_leaves_exactly_what_no_hole_covers(whole, holes):
    left, times = without(whole, holes), np.arange(21) + 0.5
    assert within(times, left).tolist() == (within(times, whole) & ~within(times, holes)).tolist()
    assert (np.diff(np.ravel(left)) > 0).all()
