"""What holds for every learner on any data: seeded random problems."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from seaml_lib import PairVerifier


def seeds(count, quick):
    """All but the first few problems are left to the slow tests."""
    return [*range(quick), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(quick, count))]


def problem(seed):
    rng = np.random.default_rng(seed)
    n, d, n_classes = rng.integers([12, 1, 2], [40, 7, 5])
    y = np.arange(n) % n_classes
    X = (rng.normal(size=(n, d)) + 2 * rng.normal(size=(n_classes, d))[y]) * rng.uniform(0.3, 3, d)
    return X.round() if seed % 2 else X, y  # whole numbers bring ties and copies


@pytest.mark.parametrize("seed", seeds(6, quick=2))
def test_the_result_is_a_pseudo_metric(make_linear_learner, seed):
    X, y = problem(seed)
    learner = make_linear_learner().fit(X, y)
    M, distance = learner.get_mahalanobis_matrix(), squareform(pdist(learner.transform(X)))
    noise = 1e-9 * distance.max()
    np.testing.assert_allclose(M, M.T, atol=1e-14 * np.abs(M).max())
    assert np.linalg.eigvalsh(M)[0] >= -1e-14 * np.trace(M)
    indices = np.indices(distance.shape).reshape(2, -1).T
    differences = X[indices[:, 0]] - X[indices[:, 1]]
    squared = learner.squared_distances(X[indices])
    np.testing.assert_allclose(squared, distance.ravel() ** 2, atol=noise * distance.max())
    np.testing.assert_allclose(
        squared, ((differences @ M) * differences).sum(axis=1), atol=noise * distance.max()
    )
    direct = np.sqrt(squared).reshape(distance.shape)
    assert (direct == direct.T).all() and not direct.diagonal().any()
    assert (direct[:, None, :] <= direct[:, :, None] + direct[None] + noise).all()


@pytest.mark.parametrize("seed", seeds(4, quick=1))
def test_units_and_shifts_change_no_distance_but_by_one_factor(make_learner, seed):
    X, y = problem(seed)

    def relative_distances(points):
        distances = pdist(make_learner().fit_transform(points, y))
        return distances / (distances.max() or 1)

    expected = relative_distances(X)
    # A pair exactly on its bound can send a solver down another path, to within the root of its tol.
    for points in (X * 1e-6, X * 1e6, X + 1e6):
        np.testing.assert_allclose(relative_distances(points), expected, atol=1e-2)


@pytest.mark.slow
def test_units_and_shifts_change_no_neighbour(make_learner, blobs):
    X, y = blobs
    found = [
        squareform(pdist(make_learner().fit_transform(points, y))).argsort()[:, :4]
        for points in (X, X * 1e-6, X * 1e6, X + 1e6)
    ]
    assert all(np.array_equal(each, found[0]) for each in found)


def test_units_and_shifts_change_no_decision(make_pair_learner, blob_pairs):
    X, indices, similar = blob_pairs
    decisions = [
        PairVerifier(make_pair_learner()).fit(points[indices[::2]], similar[::2]).predict(points[indices])
        for points in (X, X * 1e-6, X * 1e6, X + 1e6)
    ]
    assert all(np.array_equal(each, decisions[0]) for each in decisions)


@pytest.mark.parametrize("seed", seeds(2, quick=1))
def test_a_fit_repeats_whatever_was_fitted_before(make_learner, seed):
    used = make_learner().fit(*problem(seed + 10))
    np.testing.assert_array_equal(
        used.fit_transform(*problem(seed)), make_learner().fit_transform(*problem(seed))
    )


def test_noise_features_are_played_down(make_linear_learner, blobs):
    X, y = blobs
    moves = np.diag(make_linear_learner().fit(X, y).get_mahalanobis_matrix())
    assert moves[:2].min() > 2 * moves[2:].max()
