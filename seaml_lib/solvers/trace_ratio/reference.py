"""Two other ways to the same optimum, for comparison: bisection, and a semidefinite program."""

import warnings
from typing import Any

import numpy as np

from seaml_lib.checks import check_count, check_number
from seaml_lib.limits import check_sdp_size
from seaml_lib.solvers.trace_ratio.analysis import spectral_ends
from seaml_lib.solvers.trace_ratio.dense import checked_spectrum, top_eigenpairs
from seaml_lib.solvers.trace_ratio.problem import Problem, Solution, from_standard_form, magnitude
from seaml_lib.solvers.trace_ratio.solve import TraceRatioResult, to_result


def bisect_trace_ratio(
    A: Any, B: Any, n_components: int, *, C: Any = None, tol: float = 1e-12, max_iter: int = 200
) -> TraceRatioResult:
    """Find the root of f by halving ``spectral_interval``: one dense eigendecomposition a binary digit.

    The result's ``history`` holds the interval's lower end.
    """
    tol, max_iter = check_number(tol, "tol", above=0), check_count(max_iter, "max_iter")
    problem = Problem.checked(A, B, n_components, C)
    A, B, factor = problem.standard_form()
    lower, upper = spectral_ends(A, B, problem.d)
    history = [lower]
    while upper - lower > tol * magnitude(lower) and len(history) <= max_iter:
        middle = (lower + upper) / 2
        if top_eigenpairs(A - middle * B, problem.d)[0].sum() >= 0:
            lower = middle
        else:
            upper = middle
        history.append(lower)
    W = from_standard_form(top_eigenpairs(A - lower * B, problem.d)[1], factor)
    converged = upper - lower <= tol * magnitude(lower)
    return to_result(problem, Solution(W, history, upper, converged, "bisection"))


def sdp_trace_ratio(A: Any, B: Any, n_components: int, *, C: Any = None) -> float:
    """The optimal ratio by cvxpy, to about six digits, with no use of f or of Newton's method.

    The convex hull of the rank-d projectors WW' is {P : 0 <= P <= I, tr P = d}, and a ratio of linear
    functions peaks at an extreme point. With Z = tP and t = 1 / tr(BP), that is a semidefinite program.
    """
    import cvxpy as cp

    problem = Problem.checked(A, B, n_components, C)
    check_sdp_size(1, problem.size, instead="solve_trace_ratio")
    A, B, _ = problem.standard_form()
    if problem.d == problem.size:  # the hull is the single point I, which has no interior for the solver
        return float(np.trace(A) / checked_spectrum(B, problem.d).sum() * problem.unit)
    size_of_a, size_of_b = np.abs(A).max() or 1.0, checked_spectrum(B, problem.d).mean()
    Z, t = cp.Variable(A.shape, PSD=True), cp.Variable(nonneg=True)
    constraints = [
        cp.trace(B / size_of_b @ Z) == 1,
        cp.trace(Z) == problem.d * t,
        t * np.eye(problem.size) - Z >> 0,
    ]
    program = cp.Problem(cp.Maximize(cp.trace(A / size_of_a @ Z)), constraints)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        program.solve(solver=cp.CLARABEL)
    if program.status not in (cp.OPTIMAL, cp.OPTIMAL_INACCURATE):
        raise ValueError(f"cvxpy ended with the status {program.status!r}. Use solve_trace_ratio instead.")
    return float(program.value * size_of_a / size_of_b * problem.unit)
