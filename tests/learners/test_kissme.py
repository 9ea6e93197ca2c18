import cvxpy as cp
import numpy as np
import pytest

from seaml_lib import KISSME


def as_pairs(differences):
    return np.stack([differences, np.zeros_like(differences)], axis=1)


def test_a_case_worked_by_hand():
    # S = diag(1/2, 8) and D = diag(2, 2), so inv(S) - inv(D) = diag(3/2, -3/8).
    pairs = as_pairs(np.array([[1.0, 0], [0, 4], [2, 0], [0, 2]]))
    model = KISSME(ridge=1e-12).fit_pairs(pairs, [1, 1, 0, 0])
    np.testing.assert_allclose(model.get_mahalanobis_matrix(), np.diag([1.5, 0]), atol=1e-9)


def test_agrees_with_maximum_likelihood_and_projection_by_cvxpy():
    rng = np.random.default_rng(1000)
    same, different = (rng.normal(size=(40, 3)) @ (np.eye(3) + 0.3 * rng.normal(size=(3, 3))) for _ in "ab")

    def precision(z):
        P = cp.Variable((3, 3), PSD=True)
        cp.Problem(cp.Maximize(cp.log_det(P) - cp.trace(z.T @ z @ P) / len(z))).solve(solver="CLARABEL")
        return P.value

    M = cp.Variable((3, 3), PSD=True)
    cp.Problem(cp.Minimize(cp.sum_squares(M - precision(same) + precision(different)))).solve(
        solver="CLARABEL"
    )
    model = KISSME(ridge=1e-10).fit_pairs(as_pairs(np.vstack([same, different])), np.arange(80) < 40)

    np.testing.assert_allclose(model.get_mahalanobis_matrix(), M.value, atol=2e-3)
    assert 0 < np.linalg.matrix_rank(M.value, tol=1e-3) < 3


def test_a_weight_of_two_repeats_a_pair():
    pairs, similar = np.random.default_rng(1000).normal(size=(30, 2, 3)), np.arange(30) % 2
    rows = np.r_[0:30, 0:7]
    weighted = KISSME().fit_pairs(pairs, similar, sample_weight=np.bincount(rows))
    repeated = KISSME().fit_pairs(pairs[rows], similar[rows])
    np.testing.assert_allclose(weighted.get_mahalanobis_matrix(), repeated.get_mahalanobis_matrix())


def test_a_ridge_of_zero_is_refused():
    with pytest.raises(ValueError, match="ridge"):
        KISSME(ridge=0).fit(np.eye(4), [0, 0, 1, 1])


def test_the_ridge_rises_where_pairs_are_few_for_the_features():
    X, y = np.random.default_rng(0).normal(size=(200, 60)), np.arange(200) % 4
    assert KISSME().fit(X, y).ridge_ == 1
    assert KISSME().fit(X[:, :10], y).ridge_ == 1e-3
