import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_iris
from sklearn.neighbors import KNeighborsClassifier

from seaml_lib import pairs as pairs_module
from seaml_lib import sample_pairs
from seaml_lib.neighbours import knn_accuracy, majority, nearest

RULES = pytest.mark.parametrize("rule", ["near", "random"])


def as_set(pairs):
    return set(map(tuple, pairs.indices.tolist()))


def test_near_pairs_are_the_three_nearest_of_each_kind():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 4)), rng.integers(3, size=60)
    distances, expected = cdist(X, X), set()
    for i in range(60):
        order = np.argsort(distances[i])[1:]
        for partners in (order[y[order] == y[i]], order[y[order] != y[i]]):
            expected |= {(min(i, j), max(i, j)) for j in partners[:3]}
    assert as_set(sample_pairs(X, y, rule="near")) == expected


def test_random_pairs_are_half_similar_and_uniform():
    X, y = np.arange(8.0)[:, None], np.array(list("abababab"))
    counts = np.zeros((8, 8))
    for seed in range(600):
        pairs = sample_pairs(X, y, n_pairs=8, random_state=seed)
        assert pairs.similar.sum() == 4
        np.add.at(counts, tuple(pairs.indices.T), 1)
    i, j = np.triu_indices(8, 1)
    np.testing.assert_allclose(counts[i, j], np.where(y[i] == y[j], 600 * 4 / 12, 600 * 4 / 16), rtol=0.25)


@RULES
def test_asking_for_too_many_gives_all_that_exist(rule):
    X, y = np.random.default_rng(0).normal(size=(6, 2)), [0, 0, 0, 1, 1, 2]
    with pytest.warns(UserWarning, match="100 pairs were asked for, but only 15"):
        pairs = sample_pairs(X, y, rule=rule, n_pairs=100)
    assert len(pairs.indices) == 15
    assert as_set(pairs) == {(i, j) for j in range(6) for i in range(j)}


@RULES
@pytest.mark.parametrize("n_pairs", [40, 2000])
def test_identical_points_are_never_a_dissimilar_pair(rule, n_pairs):
    X, y = load_iris(return_X_y=True)
    pairs = sample_pairs(X[:, :1], y, rule=rule, n_pairs=n_pairs, random_state=0)
    assert len(as_set(pairs)) == n_pairs
    assert pairs.differences(X[:, :1])[~pairs.similar].all()


@RULES
def test_units_and_shifts_change_no_pair_even_among_ties(rule):
    X, y = load_iris(return_X_y=True)
    expected = sample_pairs(X, y, rule=rule, random_state=0).indices
    for changed in (X * 1e-6, X * 1e6, X + 1e6):
        np.testing.assert_array_equal(sample_pairs(changed, y, rule=rule, random_state=0).indices, expected)


def test_large_sets_are_searched_in_parts(monkeypatch):
    monkeypatch.setattr(pairs_module, "_SEARCH_ROWS", 50)
    X, y = load_iris(return_X_y=True)
    pairs = sample_pairs(X, y, rule="near", random_state=0)
    for kind in (pairs.similar, ~pairs.similar):
        assert np.bincount(pairs.indices[kind].ravel(), minlength=150).min() >= 3


def test_knn_accuracy_equals_scikit_learns_where_votes_cannot_tie():
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(900, 3)), rng.integers(2, size=900)
    expected = KNeighborsClassifier(3).fit(X[:600], y[:600]).score(X[600:], y[600:])
    assert knn_accuracy(X[:600], y[:600], X[600:], y[600:]) == pytest.approx(expected)


def test_the_nearest_neighbour_settles_a_tied_vote():
    assert majority(np.array([[2, 0, 1], [2, 1, 1]])).tolist() == [2, 1]


def test_missing_neighbours_are_marked():
    points = np.array([[0.0], [0.0], [5.0]])
    assert nearest(points[:1], points, 2, distinct=True).tolist() == [[2, -1]]


@pytest.mark.parametrize("y", [[0, 0, np.nan, 1], ["a", "a", None, "b"], ["a", "a", np.nan, "b"]])
def test_a_missing_label_is_no_class(y):
    with pytest.raises(ValueError, match=r"row 2|index \[2\]"):
        sample_pairs(np.eye(4), y)


def test_mixed_pairs_are_the_near_and_the_random_ones_together():
    X, y = load_iris(return_X_y=True)
    near, random, mixed = (
        sample_pairs(X, y, rule=rule, random_state=0) for rule in ("near", "random", "mixed")
    )
    assert as_set(mixed) == as_set(near) | as_set(random) and len(as_set(mixed)) == len(mixed.indices)
    assert len(sample_pairs(X, y, rule="mixed", n_pairs=301, random_state=0).indices) == 301
