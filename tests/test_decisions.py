import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seaml_lib.decisions import best_delta, best_threshold, equal_error_accuracy, two_step_scores


@given(st.lists(st.tuples(st.integers(0, 4), st.booleans()), min_size=1, max_size=20), st.randoms())
def test_the_threshold_is_the_best_reachable_among_ties_in_any_order(rows, random):
    def threshold(rows):
        distances, similar = map(np.array, zip(*rows, strict=True))
        return best_threshold(distances.astype(float), similar)

    def right(cut):
        return sum((distance <= cut) == similar for distance, similar in rows)

    assert right(threshold(rows)) == max(right(cut) for cut in range(-1, 5))
    assert threshold(random.sample(rows, len(rows))) == threshold(rows)


def test_the_threshold_does_not_split_distances_that_differ_by_rounding():
    cut = best_threshold(np.array([0.1, 0.3, 0.1 + 0.2, 0.9]), np.array([True, True, False, False]))
    assert abs(cut - 0.3) > 0.05


def test_the_two_pairs_of_the_papers_figure_2():
    before, after = np.array([86.86, 55.62]), np.array([70.27, 69.43])
    assert (two_step_scores(before, after, 69.96, 0) > 0).tolist() == [False, True]
    assert (two_step_scores(before, after, 69.96, 0.6) > 0).tolist() == [True, False]
    assert best_delta(before, after, np.array([True, False]), 69.96, 3) == pytest.approx(0.6)


def test_the_edges_of_the_band_and_the_order_of_scores():
    after = np.array([3.0, 4, 6, 4, 6, 7])
    scores = two_step_scores(np.array([0.0, 9, 6, 0, 0, 9]), after, 5, 1)
    assert (scores > 0).tolist() == [True] * 3 + [False] * 3
    assert (np.diff(scores) < 0).all()
    assert two_step_scores(np.zeros(1), np.array([5.0]), 5, 0) > 0


@pytest.mark.parametrize(
    ("scores", "expected"),
    [
        ([8, 7, 6, 5, 4, 3, 2, 1], 1),
        ([1, 2, 3, 4, 5, 6, 7, 8], 0),
        ([8, 7, 6, 1, 5, 4, 3, 2], 0.75),
        ([1] * 8, 0.5),
    ],
)
def test_equal_error_accuracy(scores, expected):
    assert equal_error_accuracy([1] * 4 + [-1] * 4, scores) == pytest.approx(expected)
