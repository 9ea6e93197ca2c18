from itertools import combinations

import numpy as np
import pytest
from scipy.linalg import subspace_angles
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from seaml_lib import RCA


def test_the_metric_is_the_inverse_of_the_covariance_within_the_classes(blobs):
    X, y = blobs
    within = np.mean([np.cov(X[y == label].T, bias=True) for label in range(3)], axis=0)
    expected = np.linalg.inv(within + 0.5 * np.trace(within) / 4 * np.eye(4))
    np.testing.assert_allclose(RCA(ridge=0.5).fit(X, y).get_mahalanobis_matrix(), expected, atol=1e-12)


def test_all_similar_pairs_alone_give_what_the_classes_give(blobs):
    X, y = blobs
    pairs = np.array([(i, j) for i, j in combinations(range(len(X)), 2) if y[i] == y[j]])
    from_pairs = RCA().fit_pairs(pairs, np.ones(len(pairs), dtype=bool), X=X).get_mahalanobis_matrix()
    # Pairs estimate the covariance without bias, and a class has 16 rows.
    np.testing.assert_allclose(from_pairs * 16 / 15, RCA().fit(X, y).get_mahalanobis_matrix(), atol=1e-12)


def test_with_fewer_components_it_spans_the_subspace_of_lda(blobs):
    ours = RCA(ridge=0, n_components=2).fit(*blobs).components_.T
    assert subspace_angles(ours, LinearDiscriminantAnalysis().fit(*blobs).scalings_).max() < 1e-6


def test_a_singular_covariance_needs_a_ridge(blobs):
    with pytest.raises(ValueError, match="ridge"):
        RCA(ridge=0).fit(np.tile(blobs[0], 2), blobs[1])


@pytest.mark.parametrize("size", [8, 17, 32, 40, 64])
@pytest.mark.parametrize("n_components", [1, 3, 7])
def test_repeated_eigenvalues_give_as_many_components_as_asked_for(size, n_components):
    X, y = np.repeat(np.eye(size), 4, axis=0), np.repeat(np.arange(size), 4)
    components = RCA(n_components=n_components).fit(X, y).components_
    assert components.shape == (n_components, size)
    assert np.linalg.matrix_rank(components) == n_components
