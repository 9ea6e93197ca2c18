import cvxpy as cp
import numpy as np
import pytest

from seaml_lib.solvers.baselines.dml_eig import solve_dml_eig

RIDGE = 0.01
rng = np.random.default_rng(0)
SIMILAR = np.arange(60) < 30
DIFFERENCES = rng.normal(size=(60, 4)) * np.where(SIMILAR[:, None], [0.3, 0.6, 1, 3], 1.0)
APART = DIFFERENCES[~SIMILAR]
SCATTER = DIFFERENCES[SIMILAR].T @ DIFFERENCES[SIMILAR] / 30
SCATTER += RIDGE * np.trace(SCATTER) / 4 * np.eye(4)


def solve(differences, similar, **options):
    usual = {"counts": np.ones(len(similar)), "smoothing": 0.3, "ridge": 0.3, "max_iter": 2000}
    return solve_dml_eig(differences, similar, **usual | options)


def optimum(objective):
    metric = cp.Variable((4, 4), PSD=True)
    distances = cp.sum(cp.multiply(APART @ metric, APART), axis=1)
    return cp.Problem(cp.Maximize(objective(distances)), [cp.trace(SCATTER @ metric) == 1]).solve("CLARABEL")


@pytest.mark.parametrize("smoothing", [0.01, 0.1, 1.0])
def test_matches_the_convex_program(smoothing):
    t = smoothing * np.mean(np.sum(APART @ np.linalg.inv(SCATTER) * APART, axis=1)) / 4
    expected = optimum(lambda distances: -t * (cp.log_sum_exp(-distances / t) - np.log(30)))
    result = solve(DIFFERENCES, SIMILAR, smoothing=smoothing, ridge=RIDGE, tol=1e-6)
    distances = np.sum(APART @ result.metric * APART, axis=1)
    assert result.converged
    assert np.trace(SCATTER @ result.metric) == pytest.approx(1)
    assert -t * np.log(np.mean(np.exp(-distances / t))) == pytest.approx(expected, rel=1e-5)
    assert result.objective == pytest.approx(expected, rel=1e-5)

    early = solve(DIFFERENCES, SIMILAR, smoothing=smoothing, ridge=RIDGE, tol=1e-6, max_iter=2)
    assert not early.converged
    assert early.objective <= expected <= early.objective / (1 - early.gap)


def test_little_smoothing_gives_the_max_min_problem_without_underflow():
    metric = solve(DIFFERENCES, SIMILAR, smoothing=1e-5, ridge=RIDGE, tol=1e-3).metric
    assert np.sum(APART @ metric * APART, axis=1).min() == pytest.approx(optimum(cp.min), rel=2e-3)


def test_a_weight_counts_as_repeats():
    counts = 1 + np.arange(60) % 3
    weighted = solve(DIFFERENCES, SIMILAR, counts=counts.astype(float), tol=1e-7)
    repeated = solve(DIFFERENCES.repeat(counts, axis=0), SIMILAR.repeat(counts), tol=1e-7)
    np.testing.assert_allclose(weighted.metric, repeated.metric, atol=1e-4)
