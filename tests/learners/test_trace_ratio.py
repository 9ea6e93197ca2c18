import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, load_wine, make_circles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import parametrize_with_checks

from seaml_lib import TraceRatio, sample_pairs

RAW, y = load_wine(return_X_y=True)
X = scale(RAW)
FORMS = [{}, {"scatter": "graph"}, {"scatter": "pairs"}, {"kernel": "rbf"}]


def accuracy(learner, X, y):
    return cross_val_score(make_pipeline(learner, KNeighborsClassifier(3)), X, y, cv=3).mean()


def shape_of(model, X):
    distances = pdist(model.transform(X))
    return distances / distances.max()


@parametrize_with_checks([TraceRatio(scatter="graph", kernel="rbf", ridge=1.0)])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_reference_optima():
    assert TraceRatio(ridge=0).fit(X, y).rho_ == pytest.approx(6.412237021051, abs=1e-9)
    model = TraceRatio(ridge=1e-3).fit(*load_digits(return_X_y=True))
    assert model.rho_ == pytest.approx(7.359785248472, abs=1e-9)
    np.testing.assert_allclose(model.components_ @ model.components_.T, np.eye(9), atol=1e-12)


def test_the_default_ridge_avoids_the_collapse():
    digits = load_digits(return_X_y=True)
    lda = accuracy(LinearDiscriminantAnalysis(), *digits)
    assert accuracy(TraceRatio(9), *digits) > lda - 0.015
    assert accuracy(TraceRatio(9, ridge=1e-3), *digits) < lda - 0.2


def test_the_search_finds_a_small_ridge_where_units_differ():
    searched = accuracy(TraceRatio(standardize=False), RAW, y)
    assert searched > accuracy(TraceRatio(ridge=10, standardize=False), RAW, y) + 0.1


def test_w_is_orthonormal_in_the_units_that_standardize_chose():
    model = TraceRatio().fit(RAW, y)
    W = model.components_ * model.column_scales_
    np.testing.assert_allclose(W @ W.T, np.eye(2), atol=1e-12)
    np.testing.assert_allclose(
        pdist(model.transform(RAW)), pdist(TraceRatio().fit_transform(X, y)), atol=1e-7
    )
    for kept in (TraceRatio(standardize=False).fit(RAW, y), TraceRatio().fit(sp.csr_array(RAW), y)):
        np.testing.assert_allclose(kept.components_ @ kept.components_.T, np.eye(2), atol=1e-12)


def test_grid_search():
    grid = {"traceratio__ridge": [0.1, 10], "traceratio__scatter": ["classes", "graph"]}
    search = GridSearchCV(
        make_pipeline(TraceRatio(), KNeighborsClassifier(3)), grid, cv=3, error_score="raise"
    )
    assert search.fit(X, y).best_score_ > 0.95


@pytest.mark.parametrize("options", FORMS)
def test_units_offsets_and_storage_change_nothing(options):
    pixels, labels = (part[:120] for part in load_digits(return_X_y=True))
    expected = shape_of(TraceRatio(4, **options).fit(pixels, labels), pixels)
    variants = [pixels.astype(np.uint8), pixels * 1e-6, pixels * 1e6, pixels + 1e6, sp.csr_matrix(pixels)]
    for variant in variants:
        model = TraceRatio(4, **options).fit(variant, labels.astype(str))
        np.testing.assert_allclose(shape_of(model, variant), expected, atol=1e-5)


@pytest.mark.parametrize("options", FORMS)
def test_awkward_data_gives_as_many_finite_columns_as_asked(options):
    wide = np.random.default_rng(0).standard_normal((12, 40))
    dependent = np.column_stack([X, np.full(178, 0.1), X[:, 0] + X[:, 1]])
    copies = np.repeat(wide[:6], 3, axis=0)
    cases = [(wide, np.r_[np.arange(11) % 2, 7]), (dependent, y - 1), (copies, np.arange(18) // 3)]
    for points, labels in cases:
        points.setflags(write=False)
        projected = TraceRatio(5, **options).fit(points, labels).transform(points)
        assert projected.shape == (len(points), 5) and np.isfinite(projected).all() and projected.std() > 0


def test_sparse_input_is_not_made_dense():
    rng = np.random.default_rng(0)
    labels = np.arange(6000) % 3
    counts = sp.random_array((6000, 20_000), density=3e-4, rng=rng).tocsr()
    counts += sp.csr_array((rng.uniform(size=6000), (np.arange(6000), labels)), shape=counts.shape)
    tracemalloc.start()
    model = TraceRatio().fit(counts, labels)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.converged_ and model.route_ == "lanczos" and peak < 100e6  # a dense X would take 960 MB


def test_a_kernel_separates_rings():
    rings = make_circles(200, noise=0.08, factor=0.4, random_state=0)
    assert accuracy(TraceRatio(), *rings) < 0.8
    for options in ({"kernel": "rbf"}, {"kernel": "poly"}, {"kernel": "rbf", "n_landmarks": 20}):
        assert accuracy(TraceRatio(**options), *rings) > 0.98
    with pytest.raises(ValueError, match="not linear"):
        TraceRatio(kernel="rbf").fit(*rings).get_mahalanobis_matrix()


def test_the_linear_kernel_is_the_linear_form():
    plain, kernel = (TraceRatio(ridge=0.5, kernel=kernel).fit(X, y) for kernel in (None, "linear"))
    np.testing.assert_allclose(pdist(kernel.transform(X)), pdist(plain.transform(X)), atol=1e-7)


@pytest.mark.parametrize("kernel", [None, "rbf"])
def test_pairs_in_every_form(kernel):
    indices, similar = sample_pairs(X, y, n_pairs=300, random_state=0)
    model = TraceRatio(2, kernel=kernel).fit_pairs(indices, similar, X=X)
    distances = model.squared_distances(X[indices])
    np.testing.assert_allclose(distances, np.square(np.diff(model.transform(X)[indices], axis=1)).sum((1, 2)))
    assert np.mean(distances[similar, None] < distances[~similar]) > 0.95
    sparse = TraceRatio(2, kernel=kernel).fit_pairs(indices, 2 * similar - 1, X=sp.csr_array(X))
    np.testing.assert_allclose(sparse.squared_distances(indices, X=sp.csr_array(X)), distances, atol=1e-6)


def test_a_pairs_weight_counts_as_copies():
    indices, similar = sample_pairs(X, y, n_pairs=100, random_state=0)
    counts = np.arange(100) % 3
    weighted = TraceRatio(ridge=1).fit_pairs(X[indices], similar, sample_weight=counts)
    copied = TraceRatio(ridge=1).fit_pairs(X[indices.repeat(counts, axis=0)], similar.repeat(counts))
    np.testing.assert_allclose(weighted.components_, copied.components_, atol=1e-8)


def test_a_dissimilar_pair_of_identical_points_is_left_out():
    with pytest.warns(UserWarning, match="Left out 1"):
        TraceRatio().fit_pairs([[0, 1], [0, 100], [5, 5], [6, 6]], [1, 0, 0, 1], X=X)


@pytest.mark.parametrize(
    ("base", "change"),
    [
        ({}, {"ridge": 3.0}),
        ({}, {"scatter": "graph"}),
        ({"scatter": "graph"}, {"n_neighbors": 2}),
        ({"scatter": "pairs"}, {"n_pairs": 200}),
        ({"scatter": "pairs"}, {"random_state": 1}),
        ({"kernel": "rbf"}, {"gamma": 0.5}),
        ({"kernel": "rbf"}, {"n_landmarks": 30}),
        ({"ridge": 0.0}, {"tol": 0.9}),
    ],
)
def test_each_parameter_changes_the_fit(base, change):
    assert TraceRatio(**base).fit(X, y).rho_ != TraceRatio(**base | change).fit(X, y).rho_


def test_the_iteration_limit_is_reported():
    with pytest.warns(ConvergenceWarning):
        model = TraceRatio(ridge=0, max_iter=1).fit(X, y)
    assert not model.converged_ and model.rho_ < 6.412237 <= model.rho_ * (1 + model.residual_)


@pytest.mark.parametrize(
    "options",
    [
        *({"n_components": value} for value in (0, 14, 1.5)),
        *({"ridge": value} for value in (-1, "big", np.nan)),
        *({name: "other"} for name in ("scatter", "kernel", "solver", "tol", "max_iter")),
        *({name: 3} for name in ("n_neighbors", "n_pairs", "gamma", "n_landmarks")),
        {"gamma": 0, "kernel": "rbf"},
    ],
)
def test_bad_parameters_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        TraceRatio(**options).fit(X, y)


def test_data_without_a_solution_is_refused():
    with pytest.raises(ValueError, match="larger ridge"):
        TraceRatio(2, ridge=0).fit(*load_digits(return_X_y=True))
    with pytest.raises(ValueError, match="identical"):
        TraceRatio().fit(np.ones((178, 2)), y)
    with pytest.raises(ValueError, match="one member"):
        TraceRatio().fit(X[:4], np.arange(4))


def test_classes_of_one_repeated_point_have_no_maximum_without_a_ridge():
    y = np.arange(21) % 3
    X = np.random.default_rng(0).normal(size=(3, 4))[y]
    with pytest.raises(ValueError, match="no maximum"):
        TraceRatio(ridge=0).fit(X, y)
