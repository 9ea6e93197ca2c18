import numpy as np
import pytest
import scipy.sparse as sp

from seaml_lib.scatter import Scatter, class_scatter, graph_scatter, pair_scatter

X = np.random.default_rng(0).poisson(1.0, (30, 6)) * np.random.default_rng(1).uniform(1, 2, (30, 6))
X[:, 0] += 1e6
y = np.r_[np.arange(29) % 3, 3]
FORMS = [np.array, sp.csr_matrix, sp.csc_array]


def assert_is(scatter, rows):
    expected = np.transpose(rows) @ rows
    np.testing.assert_allclose(scatter.toarray(), expected, atol=1e-6)
    np.testing.assert_allclose(scatter @ np.ones(6), expected.sum(axis=1), atol=1e-6)
    np.testing.assert_allclose(scatter.diagonal(), expected.diagonal(), atol=1e-6)


@pytest.mark.parametrize("form", FORMS)
def test_class_scatter_follows_the_definition(form):
    means = np.array([X[y == label].mean(axis=0) for label in y])
    between, within = class_scatter(form(X), y)
    assert_is(between, means - X.mean(axis=0))
    assert_is(within, X - means)
    assert sp.issparse(within.rows) == (form is not np.array)
    assert within.regularised(2).ridge == pytest.approx(2 * ((X - means) ** 2).sum() / 6)


@pytest.mark.parametrize("form", FORMS)
def test_pair_scatter_sums_weighted_differences(form):
    pairs = np.array([[0, 1], [1, 0], [2, 2], [3, 9], [4, 5]])
    between, within = pair_scatter(form(X), pairs, [1, 1, 1, 0, 0], sample_weight=[1, 4, 1, 9, 0])
    assert_is(between, [3 * (X[3] - X[9])])
    assert_is(within, [X[0] - X[1], 2 * (X[0] - X[1])])


@pytest.mark.parametrize("form", FORMS)
def test_graph_scatter_joins_nearest_neighbours(form):
    edges = {False: set(), True: set()}
    for i in range(30):
        order = np.argsort(((X - X[i]) ** 2).sum(axis=1))[1:]
        for same, found in edges.items():
            found.update(frozenset((i, j)) for j in order[(y[order] == y[i]) == same][:2])
    for scatter, found in zip(graph_scatter(form(X), y, n_neighbors=2), edges.values(), strict=True):
        assert_is(scatter, [X[i] - X[j] for i, j in found])


def test_refusals():
    with pytest.raises(ValueError, match="one label for each"):
        class_scatter(X, y[1:])
    with pytest.raises(ValueError, match="rows 0 to 29"):
        pair_scatter(X, [[0, 1], [2, 30]], [1, 0])
    with pytest.raises(ValueError, match="ridge"):
        Scatter(X, ridge=-1)


@pytest.mark.parametrize("scatter", [class_scatter, graph_scatter])
@pytest.mark.parametrize("labels", [[*y[:-1], np.nan], [*map(str, y[:-1]), None]], ids=["numbers", "texts"])
def test_a_missing_label_is_no_class(scatter, labels):
    with pytest.raises(ValueError, match=r"^y (has no label|contains NaN) .*29"):
        scatter(X, labels)
