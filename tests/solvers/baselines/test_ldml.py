import cvxpy as cp
import numpy as np
import pytest

from seaml_lib.solvers.baselines.ldml import solve_ldml


@pytest.fixture(scope="module")
def problem():
    rng = np.random.default_rng(1000)
    similar = np.arange(80) < 30
    # The last feature varies more within similar pairs, which makes the PSD constraint active.
    differences = rng.normal(size=(80, 3)) * np.where(similar[:, None], [0.5, 0.8, 2], [1.5, 1, 0.5])
    return differences, similar, rng.uniform(0.5, 2, 80)


@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_agrees_with_cvxpy(problem, C):
    z, similar, weights = problem
    M, bias = cp.Variable((3, 3), PSD=True), cp.Variable()
    margins = cp.multiply(np.where(similar, -1, 1), bias - cp.sum(cp.multiply(z @ M, z), axis=1))
    reference = cp.Problem(
        cp.Minimize(cp.sum_squares(cp.vec(M, order="C")) / 2 + C * weights @ cp.logistic(margins))
    )
    reference.solve(solver="CLARABEL")

    result = solve_ldml(z, similar, C * weights, tol=1e-9)

    assert result.converged and result.gap > -1e-12
    assert result.objective == pytest.approx(reference.value, rel=1e-6)
    np.testing.assert_allclose(result.metric, M.value, atol=2e-3)
    assert result.bias == pytest.approx(bias.value, abs=2e-3)
    smallest, _, largest = np.linalg.eigvalsh(result.metric)
    assert smallest < 1e-5 < 0.05 < largest


def test_the_gap_bounds_the_error_of_a_run_cut_short(problem):
    early, final = solve_ldml(*problem, max_iter=2), solve_ldml(*problem, tol=1e-9)
    assert not early.converged
    assert 0 < early.objective - final.objective <= early.gap * early.objective
