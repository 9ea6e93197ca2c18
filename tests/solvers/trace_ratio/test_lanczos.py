"""The Lanczos route: its factors, its certificate, the caller's preconditioner, and the record of steps."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, aslinearoperator, splu

from seaml_lib import solve_trace_ratio
from seaml_lib.solvers.trace_ratio import IllPosed, solve
from seaml_lib.solvers.trace_ratio.ceilings import Ceiling, ShiftedFactor
from seaml_lib.solvers.trace_ratio.certificate import error_in_f
from seaml_lib.solvers.trace_ratio.dense import top_eigenpairs
from seaml_lib.solvers.trace_ratio.factors import is_cheap_to_factor
from seaml_lib.solvers.trace_ratio.problem import Problem
from seaml_lib.solvers.trace_ratio.subspace import Subspace
from tests.solvers.trace_ratio.problems import assert_optimal, make_problem, with_spectrum

FORMS = [np.array, sp.csr_array, aslinearoperator]


class Counting(LinearOperator):
    def __init__(self, matrix):
        super().__init__(float, matrix.shape)
        self.matrix = matrix
        self.count = 0

    def _matmat(self, block):
        self.count += block.shape[1]
        return self.matrix @ block


def tridiagonal(m):
    return sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(m, m))


def tridiagonal_spectrum(m):
    return 4 * np.sin(np.arange(1, m + 1) * np.pi / (2 * m + 2)) ** 2


@pytest.mark.parametrize(
    ("rank", "d", "signs", "zeros"),
    [(8, 3, 1, 0), (8, 20, 1, 0), (8, 6, -1, 0), (8, 12, 1, 4), (600, 6, 1, 0)],
)
def test_large_arrays_take_few_products(rank, d, signs, zeros):
    rng = np.random.default_rng(d)
    U = rng.standard_normal((520, rank))
    F = rng.standard_normal((700, 520))
    F[:, :zeros] = 0
    A = (U * signs ** np.arange(rank)) @ U.T
    result = solve_trace_ratio(A, F.T @ F, d)
    assert result.route == "lanczos" and result.n_products < 60 * (d + 6)
    assert_optimal(result, A, F.T @ F, d)


@pytest.mark.parametrize(("sign", "ridge"), [(1, 0.0), (1, 0.1), (-1, 0.0)])
def test_a_tridiagonal_b_is_factored(sign, ridge):
    m, d = 8000, 4
    spectrum = tridiagonal_spectrum(m)[::sign] + ridge
    result = solve_trace_ratio(sign * sp.eye_array(m), tridiagonal(m) + ridge * sp.eye_array(m), d)
    assert result.converged and result.residual < 1e-10 and result.n_products < 1000
    assert result.rho == pytest.approx(sign * d / spectrum[:d].sum(), rel=1e-10)


def test_a_grid_whose_eigenvalue_d_is_double():
    spectrum = np.sort(np.add.outer(tridiagonal_spectrum(40), tridiagonal_spectrum(40)).ravel())
    result = solve_trace_ratio(sp.eye_array(1600), sp.kronsum(tridiagonal(40), tridiagonal(40)), 2)
    assert result.converged and result.rho == pytest.approx(2 / spectrum[:2].sum(), rel=1e-11)


def test_a_sparse_laplacian_may_have_fewer_than_d_components():
    path = tridiagonal(300).tolil()
    path[0, 0] = path[-1, -1] = 1
    B = sp.block_diag([path] * 3)
    assert_optimal(solve_trace_ratio(sp.eye_array(900), B, 4), np.eye(900), B.toarray(), 4)
    with pytest.raises(IllPosed, match="3 or more zero eigenvalues"):
        solve_trace_ratio(sp.eye_array(900), B, 3)
    with pytest.raises(IllPosed, match="semidefinite"):
        solve_trace_ratio(sp.eye_array(900), B - 1e-9 * sp.eye_array(900), 4)


def test_a_random_graph_is_not_factored():
    edges = sp.random_array((4000, 4000), density=1e-3, rng=np.random.default_rng(0))
    A = sp.csr_array(edges + edges.T)
    B = sp.csr_array(sp.diags_array(A.sum(axis=1) + 1) - A)
    assert not is_cheap_to_factor(B)
    result = solve_trace_ratio(A, B, 2, solver="lanczos")
    top = sp.linalg.eigsh(A - result.rho * B, 2, which="LA", v0=np.ones(4000))[0]
    assert result.converged and abs(top.sum()) < 1e-10


def test_auto_forms_the_matrices_and_then_turns_to_dense_newton_when_lanczos_is_slow(monkeypatch):
    monkeypatch.setattr(solve, "_BUDGET", 0.05)
    rng = np.random.default_rng(0)
    A = Counting(with_spectrum(rng.uniform(0, 1, 510), rng))
    B = Counting(with_spectrum(np.geomspace(1e-3, 1, 510), rng))
    result = solve_trace_ratio(A, B, 3)
    assert result.route == "dense" and result.n_products == A.count + B.count
    assert_optimal(result, A.matrix, B.matrix, 3)


@pytest.mark.parametrize("form", FORMS)
def test_a_start_that_is_stationary_but_not_optimal_is_left(form):
    a = np.r_[np.full(3, 5.0), np.linspace(4, 1, 197)]
    result = solve_trace_ratio(
        form(np.diag(a)), form(np.eye(200)), 3, None, "lanczos", start=np.eye(200, 3, -2)
    )
    assert result.converged and result.rho == pytest.approx(5.0, rel=1e-12)


@pytest.mark.parametrize("form", [np.array, sp.csr_array])
def test_a_factor_refuses_a_ceiling_that_an_unseen_eigenvalue_breaks(form):
    problem = Problem.checked(form(np.diag([1.9, 1.5, 1.0, 0.5, 0.1])), form(np.eye(5)), 2)
    for rows, holds in (([0, 1], True), ([0, 2], False)):
        space = Subspace(problem, 5)
        space.extend(np.eye(5)[rows])
        ritz = space.ritz(0.0, 2)
        ceiling = Ceiling(0.0, 2, ritz.values[1] - 0.2)
        assert ShiftedFactor(problem).factor(ritz, ceiling) is holds


def test_the_error_bound_holds_under_every_true_ceiling():
    rng = np.random.default_rng(0)
    ratios = []
    for _ in range(30):
        A = with_spectrum(rng.uniform(0, 1, 12), rng)
        problem = Problem.checked(A, np.eye(12), 3)
        values, vectors = top_eigenpairs(A / problem.A.scale, 6)
        space = Subspace(problem, 5)
        space.extend(vectors.T[:5] + 10 ** rng.uniform(-3, -1) * rng.standard_normal((5, 12)))
        ritz = space.ritz(0.0, 5)
        error = values[:3].sum() - ritz.values[:3].sum()
        ratios += [error / error_in_f(ritz, Ceiling(0.0, count, values[count]), 3) for count in range(6)]
    assert 0.5 < max(ratios) <= 1


@pytest.mark.parametrize(
    "kind", ["array", "sparse", "operator", "function", "flat function", "block function"]
)
def test_a_preconditioner_saves_products_and_keeps_the_answer(kind):
    b = np.geomspace(1e-5, 1, 300)
    A = with_spectrum(np.r_[3.0, 2, 1, np.zeros(297)], np.random.default_rng(0))
    inverse = {
        "array": np.diag(1 / b),
        "sparse": sp.diags_array(1 / b),
        "operator": aslinearoperator(np.diag(1 / b)),
        "function": splu(sp.diags_array(b).tocsc()).solve,
        "flat function": lambda vector: vector / b,
        "block function": lambda block: block / b[:, None],
    }[kind]
    result = solve_trace_ratio(aslinearoperator(A), aslinearoperator(np.diag(b)), 2, preconditioner=inverse)
    assert result.route == "lanczos" and sum(step.products_a for step in result.steps) < 200
    assert_optimal(result, A, np.diag(b), 2)


@pytest.mark.parametrize("useless", [np.zeros((60, 60)), -np.eye(60), np.ones((60, 60))])
def test_a_useless_preconditioner_keeps_the_answer(useless):
    A, B, d, _ = make_problem("plain", 60, 0)
    assert_optimal(solve_trace_ratio(A, B, d, preconditioner=useless), A, B, d)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preconditioner": np.eye(4)}, "preconditioner has 4"),
        ({"preconditioner": "cholesky"}, "preconditioner must be"),
        ({"preconditioner": lambda vector: vector * np.nan}, "product of preconditioner"),
        ({"preconditioner": lambda vector: vector[:2]}, "preconditioner must return"),
        ({"preconditioner": np.eye(3), "solver": "dense"}, "preconditioner acts only"),
    ],
)
def test_a_bad_preconditioner_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        solve_trace_ratio(np.eye(3), np.eye(3), 2, **options)


@pytest.mark.parametrize("solver", ["auto", "dense", "lanczos"])
@pytest.mark.parametrize("kind", ["plain", "singular", "with C"])
def test_the_steps_count_what_a_counting_operator_sees(kind, solver):
    A, B, d, C = make_problem(kind, 150, 0)
    A, B = Counting(1e3 * A), Counting(B)
    result = solve_trace_ratio(A, B, d, C, solver)
    assert sum(step.products_a for step in result.steps) == A.count
    assert sum(step.products_b for step in result.steps) == B.count
    assert result.n_products == A.count + B.count
    assert 0 < sum(step.products_certificate for step in result.steps) < result.n_products / 2
    assert [step.rho for step in result.steps] == list(result.history[1:])


@pytest.mark.parametrize("solver", ["dense", "lanczos"])
@pytest.mark.parametrize("kind", ["plain", "with C"])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_the_residual_of_a_step_is_that_of_its_w(kind, solver):
    A, B, d, C = make_problem(kind, 150, 0)
    C = 50 * (np.eye(150) if C is None else C)
    result = solve_trace_ratio(1e3 * A, 1e-2 * B, d, C, solver, max_iter=2)
    image = (1e3 * A - result.rho * 1e-2 * B) @ result.W
    residuals = scipy.linalg.solve(np.linalg.cholesky(C), image - C @ result.W @ (result.W.T @ image))
    assert result.steps[-1].residual == pytest.approx(np.linalg.norm(residuals, 2), rel=1e-6)


@pytest.mark.parametrize("copies", [4, 32, 120])
def test_the_top_eigenpairs_are_complete_among_repeated_eigenvalues(copies):
    centring = np.eye(copies + 40) - 1 / (copies + 40)
    for count in (1, 3, 10):
        values, vectors = top_eigenpairs(4 * centring, count)
        np.testing.assert_allclose(values, np.full(count, 4.0))
        np.testing.assert_allclose(vectors.T @ centring @ vectors, np.eye(count), atol=1e-12)
