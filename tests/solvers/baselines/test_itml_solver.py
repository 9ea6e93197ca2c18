import cvxpy as cp
import numpy as np
import pytest

from seaml_lib import AdaptiveBounds, FixedBounds
from seaml_lib.solvers.baselines.itml import solve_itml


def solve(*problem, **options):
    return solve_itml(*problem, **{"gamma": 1.0, "tol": 1e-4, "max_iter": 1000} | options)


def problem(rule, n=40, d=4):
    rng = np.random.default_rng(0)
    similar = np.arange(n) % 2 == 0
    differences = rng.normal(size=(n, d)) * np.where(similar[:, None], np.linspace(0.2, 1.5, d), 1.0)
    return differences, similar, rule(np.sum(differences**2, axis=1), similar)


@pytest.mark.parametrize("rule", [FixedBounds(), AdaptiveBounds()])
@pytest.mark.parametrize("gamma", [0.05, 1.0, 20.0, np.linspace(0.1, 3, 40)])
def test_matches_the_convex_program(rule, gamma):
    differences, similar, targets = problem(rule)
    metric, ratios = cp.Variable((4, 4), PSD=True), cp.Variable(40)
    learned = cp.sum(cp.multiply(differences @ metric, differences), axis=1) / targets
    cost = cp.trace(metric) - cp.log_det(metric) - 4 + cp.sum(cp.multiply(gamma, ratios - cp.log(ratios) - 1))
    constraints = [learned[similar] <= ratios[similar], learned[~similar] >= ratios[~similar]]
    optimum = cp.Problem(cp.Minimize(cost), constraints).solve(solver="CLARABEL")

    result = solve(differences, similar, targets, gamma=gamma, tol=1e-11)
    assert result.converged
    assert result.objective == pytest.approx(optimum, rel=1e-6)
    np.testing.assert_allclose(result.metric, metric.value, atol=1e-3)
    assert np.abs(result.metric - np.eye(4)).max() > 0.1

    early = solve(differences, similar, targets, gamma=gamma, tol=1e-11, max_iter=2)
    assert not early.converged
    assert early.objective * (1 - early.gap) <= result.objective <= early.objective


def test_bounds_that_already_hold_leave_the_euclidean_metric():
    result = solve(*problem(FixedBounds(upper=1e3, lower=1e-3)))
    assert result.converged
    np.testing.assert_array_equal(result.metric, np.eye(4))


def test_a_similar_pair_of_identical_points_changes_nothing():
    differences, similar, targets = problem(AdaptiveBounds())
    padded = solve(np.vstack([differences, np.zeros(4)]), np.append(similar, True), np.append(targets, 0))
    np.testing.assert_array_equal(padded.metric, solve(differences, similar, targets).metric)


def test_refuses_a_bound_of_zero():
    with pytest.raises(ValueError, match="positive bounds"):
        solve(*problem(FixedBounds(upper=0)))
