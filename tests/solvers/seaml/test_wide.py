"""Newton's method on the dual, which ``solver="auto"`` tries first above 200 features."""

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning

from seaml_lib import SEAML, FixedBounds, solve_seaml
from seaml_lib.learners import seaml as estimator
from seaml_lib.solvers.seaml.default import solve as default


def pairs(n_pairs, d, seed=0):
    """Similar pairs are short in a third of the features, and long in another third."""
    rng = np.random.default_rng(seed)
    z, similar = rng.normal(size=(n_pairs, d)), np.arange(n_pairs) % 2 == 0
    z[similar] *= np.resize([0.5, 1.0, 1.5], d)
    return z * np.sqrt(50 / (z**2).sum(axis=1).max()), similar


@pytest.fixture
def newton_alone(monkeypatch):
    monkeypatch.setattr(default, "WIDE", 0)
    monkeypatch.setattr(default, "FactoredSolver", lambda *_: pytest.fail("Newton's method gave up"))


@pytest.mark.parametrize("C", [0.003, 0.1, 10.0])
@pytest.mark.parametrize(
    "options",
    [{}, {"trace_penalty": 0.1}, {"prior": np.eye(18) / 2}, {"sample_weight": np.resize([1, 2, 5], 40)}],
    ids=list,
)
def test_it_agrees_with_cvxpy(C, options, newton_alone):
    z, similar = pairs(40, 18)
    result, reference = (solve_seaml(z, similar, C, solver, **options) for solver in ("auto", "sdp"))
    assert result.objective == pytest.approx(reference.objective, rel=2e-6)
    assert result.dual_objective <= reference.objective * (1 + 1e-12)
    assert np.linalg.norm(result.metric - reference.metric) <= 0.01 * np.linalg.norm(reference.metric)


@pytest.mark.parametrize("scale", [1.0, 1e-25, 1e25])
def test_a_wide_problem_meets_the_optimality_conditions_in_any_units(scale, newton_alone):
    z, similar = pairs(600, 210)
    z[0] = 0  # a similar pair of identical points
    C, bounds = 0.03, FixedBounds(upper=10 * scale**2, lower=40 * scale**2)
    result = solve_seaml(scale * z, similar, C / scale**2, tol=1e-8, bounds=bounds)
    M, beta, signs = result.metric, result.multipliers * scale**2, np.where(similar, -1, 1)
    values, vectors = np.linalg.eigh((z.T * (signs * beta)) @ z)
    assert values[0] < -0.1, "the PSD constraint is not active"
    np.testing.assert_allclose(M, (vectors * np.maximum(values, 0)) @ vectors.T, atol=1e-6)
    violations = np.where(similar, -10, 40) - signs * ((z @ M) * z).sum(axis=1)
    assert (violations > 1e-3).any()
    np.testing.assert_allclose(beta[violations > 1e-3], C)
    np.testing.assert_array_equal(beta[violations < -1e-3], 0)


def test_a_warm_start_saves_iterations_and_the_limit_on_them_holds(newton_alone):
    z, similar = pairs(600, 210)
    cold = solve_seaml(z, similar, 0.03)
    assert solve_seaml(z, similar, 0.031, warm_start=cold).n_iter < cold.n_iter
    with pytest.warns(ConvergenceWarning, match="stopped after 12 iterations"):
        short = solve_seaml(z, similar, 0.03, max_iter=12)
    assert short.dual_objective < cold.objective < short.objective


def test_wide_pairs_in_a_thin_subspace_give_the_thin_problems_optimum():
    z, similar = pairs(100, 6)
    basis = np.linalg.qr(np.random.default_rng(1).normal(size=(210, 6)))[0]
    wide, thin = solve_seaml(z @ basis.T, similar), solve_seaml(z, similar)
    assert wide.objective == pytest.approx(thin.objective, rel=2e-6)


@pytest.mark.parametrize("seed", range(30))
def test_the_rounds_finish_whatever_newtons_method_leaves(seed, monkeypatch):
    monkeypatch.setattr(default, "WIDE", 0)
    rng = np.random.default_rng(seed)
    z, similar = pairs(rng.choice([2, 6, 40]), 12, seed)
    z *= 10 ** rng.uniform(0, 1.5, 12) * (1 + rng.lognormal(size=(len(z), 1)))
    assert solve_seaml(z, similar, 10.0 ** rng.integers(-6, 5)).converged


def test_the_search_on_wide_data_spares_fits_that_would_change_nothing(monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(900, 201)), np.arange(900) % 3
    X[:, :3] += 3 * np.eye(3)[y]
    fits = []
    monkeypatch.setattr(estimator, "solve_seaml", lambda *a, **k: fits.append(a[2]) or solve_seaml(*a, **k))
    model = SEAML(pair_rule="random", n_pairs=600, C_factors=[100, 1_000, 10_000], random_state=0).fit(X, y)
    assert len(fits) == 2, "one fold, on which the first C meets the bounds, and the final fit"
    assert model.C_factor_ == 10_000
    assert model.gap_ <= 1e-5
