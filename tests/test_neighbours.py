"""Both searches find the true nearest neighbours, however unlike the columns' sizes are."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from seaml_lib import neighbours, retrieval_scores, sample_pairs
from seaml_lib.neighbours import exact_nearest, knn_accuracy, nearest, snap_to_grid

STAMPS = pytest.mark.parametrize("stamp", [1e4, 1.7e9, 1.7e18])
SHARES = pytest.mark.parametrize("n_stamped", [12, 20, 28])


def stamped_table(stamp, n_stamped):
    """40 rows: a column that is 0 or a time stamp, and one in which two classes lie 1 apart."""
    y = np.arange(40) % 2
    signal = y + 0.05 * np.random.default_rng(0).normal(size=40)
    return np.column_stack([stamp * (np.arange(40) < n_stamped), signal]), y


def true_order(queries, points):
    return np.argsort(cdist(queries, points), kind="stable")


@STAMPS
@SHARES
def test_a_time_stamp_hides_no_neighbour(stamp, n_stamped):
    X, y = stamped_table(stamp, n_stamped)
    expected = true_order(X, X)
    np.testing.assert_array_equal(exact_nearest(X, X, 4), expected[:, :4])
    grid = snap_to_grid(X)
    np.testing.assert_array_equal(nearest(grid, grid, 3, distinct=True), expected[:, 1:4])
    assert retrieval_scores(X, y).precision_at_1 == 1
    is_test = np.arange(40) % 3 == 0
    assert knn_accuracy(X[~is_test], y[~is_test], X[is_test], y[is_test]) == 1
    pairs = sample_pairs(X, y, rule="near")
    assert not pairs.differences(X)[:, 0].any()


def test_a_time_stamp_that_a_map_has_mixed_into_every_column_hides_no_neighbour():
    X, y = stamped_table(1.7e9, 20)
    rotated = X @ np.array([[0.6, 0.8], [-0.8, 0.6]])
    assert knn_accuracy(rotated[::3], y[::3], rotated, y) == 1


@pytest.mark.parametrize("k", [1, 7, 50, 80])
def test_the_exact_search_breaks_ties_by_index_in_any_block(k, monkeypatch):
    monkeypatch.setattr(neighbours, "_BLOCK_ENTRIES", 1)
    rng = np.random.default_rng(0)
    points = rng.integers(4, size=(50, 3)).astype(float)
    queries = np.vstack([rng.integers(4, size=(20, 3)), rng.normal(size=(20, 3))])
    np.testing.assert_array_equal(exact_nearest(queries, points, k), true_order(queries, points)[:, :k])


def test_copies_do_not_call_for_the_fine_grid():
    X = np.repeat(np.random.default_rng(0).normal(size=(10, 3)), 8, axis=0)
    assert np.abs(snap_to_grid(X)).max() < 2**20
