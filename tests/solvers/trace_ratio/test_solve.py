from functools import partial

import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.exceptions import ConvergenceWarning

from seaml_lib import solve_trace_ratio
from seaml_lib.scatter import Scatter, class_scatter, graph_scatter
from seaml_lib.solvers.trace_ratio import bisect_trace_ratio, reference, sdp_trace_ratio
from tests.solvers.trace_ratio.problems import assert_optimal, make_problem

SOLVERS = ["auto", "dense", "lanczos"]
KINDS = ["plain", "indefinite", "negative", "singular", "ties", "clusters", "d=1", "d=m", "with C", "zero A"]


@pytest.mark.parametrize("solver", SOLVERS)
def test_reference_optima(solver):
    X, y = load_wine(return_X_y=True)
    A, B = class_scatter((X - X.mean(axis=0)) / X.std(axis=0), y)
    assert solve_trace_ratio(A, B, 2, solver=solver).rho == pytest.approx(6.412237021051, abs=1e-10)
    A, B = class_scatter(*load_digits(return_X_y=True))
    for pair in ((A, B.regularised(1e-3)), (A.toarray(), B.regularised(1e-3).toarray())):
        result = solve_trace_ratio(*pair, 9, solver=solver)
        assert result.converged and result.rho == pytest.approx(7.359785248472, abs=1e-10)


@pytest.mark.parametrize("solver", ["dense", "lanczos"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_root_of_f_is_found(kind, solver):
    for seed, m in enumerate([8, 8, 20, 45, 70, 110]):
        A, B, d, C = make_problem(kind, m, seed)
        assert_optimal(solve_trace_ratio(A, B, d, C, solver), A, B, d, C)


@pytest.mark.parametrize("kind", KINDS)
def test_the_sdp_and_bisection_agree(kind):
    for seed in range(3):
        A, B, d, C = make_problem(kind, 9, seed)
        rho = solve_trace_ratio(A, B, d, C, "lanczos").rho
        assert sdp_trace_ratio(A, B, d, C=C) == pytest.approx(rho, rel=1e-5, abs=1e-7)
        assert bisect_trace_ratio(A, B, d, C=C).rho == pytest.approx(rho, rel=1e-10, abs=1e-13)


def test_the_sdp_finds_the_largest_generalised_eigenvalue_of_raw_breast_cancer():
    A, B = class_scatter(*load_breast_cancer(return_X_y=True))
    assert sdp_trace_ratio(A, B, 1) == pytest.approx(3.4311, abs=1e-4)


@pytest.mark.parametrize("d", [1, 2, 5])
@pytest.mark.parametrize("spread", [1e2, 1e5])
def test_the_sdp_is_right_on_features_of_unlike_units(spread, d):
    A, B, _, _ = make_problem("plain", 8, 0)
    units = np.outer(*[np.geomspace(1, spread, 8)] * 2)
    best = solve_trace_ratio(A * units, B * units, d).rho
    assert sdp_trace_ratio(A * units, B * units, d) == pytest.approx(best, rel=1e-5)


@pytest.mark.parametrize("answer", [None, 2.499, 2.501])
def test_the_sdp_refuses_an_answer_that_is_not_the_root_of_f(answer, monkeypatch):
    # Both matrices have the largest entry 1, so the solver's units are the caller's. The optimum is 2.5.
    monkeypatch.setattr(reference, "_semidefinite_program", lambda *_: answer)
    with pytest.raises(ValueError, match="fails its check"):
        sdp_trace_ratio(np.diag([1.0, 0.5]), np.diag([0.4, 1.0]), 1)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("form", [np.array, sp.csr_matrix, sp.coo_array, aslinearoperator])
def test_every_form_of_input(form, solver):
    A, B, d, C = make_problem("with C", 60, 0)
    for matrix in (A, B, C):
        matrix.setflags(write=False)
    assert_optimal(solve_trace_ratio(form(A), form(B), d, form(C), solver), A, B, d, C)


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(("a", "b", "c"), [(1e-150, 1e100, 1), (1e200, 1e170, 1e-30), (1e-9, 1e-9, 1e12)])
def test_any_scale(a, b, c, solver):
    A, B, d, C = make_problem("with C", 50, 1)
    result, plain = solve_trace_ratio(a * A, b * B, d, c * C, solver), solve_trace_ratio(A, B, d, C)
    assert result.converged and result.rho / (a / b) == pytest.approx(plain.rho, rel=1e-11)
    np.testing.assert_allclose(c * result.W @ result.W.T, plain.W @ plain.W.T, atol=1e-5)


@pytest.mark.parametrize(("m", "d"), [(2000, 6), (400, 6), (600, 3), (600, 11)])
def test_every_copy_of_an_eigenvalue_that_a_does_not_reach_is_found(m, d):
    a, b = np.zeros(m), np.linspace(1, 2, m)
    a[:12], b[1 - d :] = np.linspace(3, 1, 12), 0.01
    best = max(a[:k].sum() / (b[:k].sum() + 0.01 * (d - k)) for k in range(1, d + 1))
    forms = [(sp.csr_array, "lanczos"), (aslinearoperator, "lanczos"), (sp.dia_array.toarray, "auto")]
    for form, solver in forms[: 3 if m < 1000 else 2]:
        result = solve_trace_ratio(form(sp.diags_array(a)), form(sp.diags_array(b)), d, solver=solver)
        assert result.converged and result.rho == pytest.approx(best, rel=1e-11)


def test_operators_that_take_only_flat_vectors():
    a, b = np.r_[9.0, 8, np.zeros(698)], np.linspace(1, 2, 700)
    A, B = (LinearOperator((700, 700), matvec=values.__mul__, dtype=float) for values in (a, b))
    assert solve_trace_ratio(A, B, 2).rho == pytest.approx(17 / b[:2].sum(), rel=1e-11)


def test_a_large_operator_as_c():
    rng = np.random.default_rng(0)
    a, b, c = rng.uniform(1, 2, (3, 1100))
    a[:2] = 20
    matrices = [aslinearoperator(sp.diags_array(values)) for values in (a, b, c)]
    result = solve_trace_ratio(*matrices[:2], 2, matrices[2], "lanczos")
    assert result.rho == pytest.approx((a / c)[:2].sum() / (b / c)[:2].sum(), rel=1e-11)
    np.testing.assert_allclose(result.W.T @ (c[:, None] * result.W), np.eye(2), atol=1e-10)


@pytest.mark.parametrize("form", [np.array, sp.csr_array])
@pytest.mark.parametrize("scatter", [class_scatter, graph_scatter])
@pytest.mark.parametrize("d", [2, 8, 40])
def test_span_route_keeps_the_directions_outside_the_data(d, scatter, form):
    X, y = np.random.default_rng(0).poisson(0.5, (24, 90)), np.arange(24) % 4
    A, B = scatter(form(X), y)
    B = B.regularised(0.1)
    result = solve_trace_ratio(A, B, d)
    assert result.route == "span+dense"
    assert_optimal(result, A.toarray(), B.toarray(), d)
    assert np.linalg.matrix_rank((X - X.mean(axis=0)) @ result.W, tol=1e-6) <= min(d, 3 + (d > 3))


@pytest.mark.parametrize("d", [2, 3, 7])
def test_sparse_wide_data_matrix_free(d):
    X = sp.random_array((150, 600), density=0.03, rng=np.random.default_rng(0))
    A, B = class_scatter(X, np.arange(150) % 4)
    B = B.regularised(1.0)
    result = solve_trace_ratio(A, B, d, solver="lanczos")
    assert_optimal(result, A.toarray(), B.toarray(), d)
    assert 0 < result.n_products < 3000


@pytest.mark.parametrize("solver", [*SOLVERS, "bisection"])
def test_a_run_that_stops_short_warns(solver):
    A, B, d, _ = make_problem("plain", 80, 0)
    solve = bisect_trace_ratio if solver == "bisection" else partial(solve_trace_ratio, solver=solver)
    with pytest.warns(ConvergenceWarning, match="stopped after 1 steps") as caught:
        assert not solve(A, B, d, max_iter=1).converged
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("solver", ["dense", "lanczos"])
def test_the_residual_bounds_the_error_of_any_run(solver):
    stopped_short = 0
    for seed, kind in enumerate(["plain", "indefinite", "singular", "with C", "ties", "clusters"]):
        A, B, d, C = make_problem(kind, 80, seed)
        best = solve_trace_ratio(A, B, d, C, "dense").rho
        for options in ({"max_iter": 1}, {"tol": 1e-2}, {"tol": 1e-5}):
            result = solve_trace_ratio(A, B, d, C, solver, **options)
            assert -1e-12 <= (best - result.rho) / abs(result.rho) <= result.residual + 1e-12
            assert result.converged == (result.residual <= options.get("tol", 1e-11))
            stopped_short += not result.converged
    assert stopped_short >= 4


@pytest.mark.parametrize("solver", ["dense", "lanczos"])
def test_a_good_start_saves_steps(solver):
    A, B, d, _ = make_problem("plain", 200, 0)
    cold = solve_trace_ratio(A, B, d, solver=solver)
    warm = solve_trace_ratio(A, B, d, solver=solver, start=cold.W)
    assert warm.rho == pytest.approx(cold.rho, rel=1e-11) and warm.n_iter < cold.n_iter


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("form", [np.array, sp.csr_array, aslinearoperator])
@pytest.mark.parametrize(
    ("A", "B", "C", "message"),
    [
        (np.eye(3), np.diag([1.0, 0, 0]), None, "2 or more zero eigenvalues"),
        (np.eye(3), np.zeros((3, 3)), None, "2 or more zero eigenvalues"),
        (np.eye(2), [[0.0, 1], [1, 0]], None, "positive semidefinite"),
        ([[1.0, 2], [0, 1]], np.eye(2), None, "A must be symmetric"),
        (np.eye(2), [[1.0, 0.1], [0, 1]], None, "B must be symmetric"),
        (np.eye(2), np.eye(2), np.diag([1.0, -1]), "C must be positive definite"),
        (np.eye(2), np.eye(2), np.ones((2, 2)), "C must be positive definite"),
        (np.diag([1, np.nan]), np.eye(2), None, "NaN"),
        (np.eye(2) * 1j, np.eye(2), None, "real"),
        (np.ones((2, 3)), np.eye(2), None, "square"),
        (np.eye(2), np.eye(3), None, "A has 2 rows, but B has 3"),
        (np.eye(1), np.eye(1), None, "n_components must be between 1 and 1"),
    ],
)
def test_refusals(A, B, C, message, form, solver):
    A, B, C = (None if matrix is None else form(np.array(matrix)) for matrix in (A, B, C))
    with pytest.raises(ValueError, match=message):
        solve_trace_ratio(A, B, 2, C, solver)


@pytest.mark.parametrize(("low", "message"), [([-0.05], "semidefinite"), ([0, 0, 0], "zero eigenvalues")])
def test_a_large_ill_posed_operator_is_refused_even_where_a_does_not_look(low, message):
    b = np.r_[low, np.linspace(0.1, 1, 6000 - len(low))]
    A = sp.diags_array(np.r_[-np.ones(10), np.zeros(5987), 9, 8, 7])
    with pytest.raises(ValueError, match=message):
        solve_trace_ratio(A, aslinearoperator(sp.diags_array(b)), 3)


@pytest.mark.parametrize(
    "options",
    [{"solver": "x"}, {"tol": 0}, {"max_iter": 0}, {"start": np.ones((3, 2))}, {"start": np.eye(3)}],
)
def test_bad_options(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        solve_trace_ratio(np.eye(3), np.eye(3), 2, **options)


def test_a_huge_operator_is_never_made_dense():
    wide = Scatter(sp.eye_array(3, 30_000), ridge=1.0)
    with pytest.raises(ValueError, match="limit of 5,000 rows for being made dense"):
        solve_trace_ratio(wide, wide, 2, solver="dense")


@pytest.mark.parametrize("unit", [1, 1e-40, 1e40])
def test_single_precision_inner_steps_leave_the_optimum_exact(monkeypatch, unit):
    X = sp.random_array((200, 300), density=0.05, rng=np.random.default_rng(0)) * unit
    A, B = class_scatter(X, np.arange(200) % 6)
    B = B.regularised(0.5)
    expected = solve_trace_ratio(A, B, 4, solver="dense").rho
    monkeypatch.setattr("seaml_lib.solvers.trace_ratio.preconditioners._LARGE_ENTRIES", 0)
    result = solve_trace_ratio(A, B, 4, solver="lanczos")
    assert result.converged and result.rho == pytest.approx(expected, rel=1e-12)
