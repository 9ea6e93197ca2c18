"""The one way into the trace-ratio solvers, and the choice among them."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from sklearn.exceptions import ConvergenceWarning

from seaml_lib import limits
from seaml_lib.checks import as_finite_floats, check_choice, check_count, check_number
from seaml_lib.linalg import Array, fix_signs
from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio import structured
from seaml_lib.solvers.trace_ratio.denominator import check_denominator
from seaml_lib.solvers.trace_ratio.dense import newton_dense
from seaml_lib.solvers.trace_ratio.lanczos import newton_lanczos
from seaml_lib.solvers.trace_ratio.problem import SMALL, Problem, Solution, from_standard_form, magnitude
from seaml_lib.solvers.trace_ratio.subspace import GUARDS, Lanczos

SOLVERS = ("auto", "lanczos", "dense")


@dataclass(frozen=True)
class TraceRatioResult:
    """The solution of a trace-ratio problem, with its certificate.

    Attributes
    ----------
    W : array of shape (m, n_components)
        With W'CW = I, in the order of the eigenvalues of A - rho B, the largest first.
    rho : float
        tr(W'AW) / tr(W'BW).
    upper_bound : float
        The global optimum lies between ``rho`` and this, up to rounding. It is infinite for a Lanczos run
        that stopped short, which has proved nothing.
    residual : float
        (upper_bound - rho) / abs(rho). For rho near zero the divisor is 1e-4 times A's size over B's.
    converged : bool
        Whether ``residual`` is within ``tol``, or as small as rounding allows for these matrices.
    history : array
        rho at the start and after each Newton step. It never falls.
    n_products : int
        Products of A or B, as given, with one vector. Dense factorisations are not counted.
    route : str
        "dense", "lanczos" or "low-rank", after "span+" if the problem was first cut to the span of the data.

    Examples
    --------
    >>> import numpy as np
    >>> from seaml_lib import solve_trace_ratio
    >>> result = solve_trace_ratio(np.diag([4.0, 3.0, 1.0]), np.diag([1.0, 3.0, 1.0]), 2)
    >>> result.W.shape, round(result.rho, 9), round(result.upper_bound, 9), result.route
    ((3, 2), 2.5, 2.5, 'dense')
    """

    W: Array
    rho: float
    upper_bound: float
    residual: float
    converged: bool
    history: Array
    n_products: int
    route: str

    @property
    def n_iter(self) -> int:
        """The number of Newton steps."""
        return len(self.history) - 1


def solve_trace_ratio(
    A: Any,
    B: Any,
    n_components: int,
    C: Any = None,
    solver: str = "auto",
    *,
    tol: float = 1e-12,
    max_iter: int = 100,
    start: Any = None,
) -> TraceRatioResult:
    """Maximise tr(W'AW) / tr(W'BW) subject to W'CW = I, globally.

    The optimum is the root of f(rho), the sum of the ``n_components`` largest eigenvalues of A - rho B. As
    f is convex and decreasing, Newton's method rises to it from any W.

    Parameters
    ----------
    A, B : array, sparse matrix or LinearOperator of shape (m, m)
        Symmetric. B must be positive semidefinite, with fewer than ``n_components`` zero eigenvalues.
    n_components : int
        The number of columns of W.
    C : array, sparse matrix or LinearOperator of shape (m, m), default=None
        Positive definite. None means the identity.
    solver : {"auto", "lanczos", "dense"}, default="auto"
        "dense" takes a dense eigendecomposition a step. "lanczos" needs only products, and slows down as
        eigenvalue ``n_components`` comes close to the next, relative to the spread of the spectrum. "auto"
        chooses, and also exploits a low-rank A and a ``Scatter`` of fewer samples than features.
    tol : float, default=1e-12
        The relative distance from the optimum at which to stop.
    max_iter : int, default=100
        The most Newton steps. Reaching it gives a ``ConvergenceWarning`` and the best W found.
    start : array of shape (m, n_components), default=None
        A guess at W. The routes that change basis make their own.

    Returns
    -------
    TraceRatioResult
        W, its ratio, and an upper bound on the optimum.

    Raises
    ------
    IllPosed
        A ``ValueError``, if a matrix breaks one of the conditions above.

    See Also
    --------
    TraceRatio : The estimator, which builds A and B from data and chooses a ridge.

    References
    ----------
    T. T. Ngo, M. Bellalij and Y. Saad, "The trace ratio optimization problem", SIAM Review 54, 2012.

    Examples
    --------
    >>> import numpy as np
    >>> from seaml_lib import solve_trace_ratio
    >>> result = solve_trace_ratio(np.diag([4.0, 3.0, 1.0]), np.diag([1.0, 3.0, 1.0]), 2)
    >>> round(result.rho, 9), result.converged
    (2.5, True)
    """
    check_choice(solver, "solver", SOLVERS)
    tol, max_iter = check_number(tol, "tol", above=0), check_count(max_iter, "max_iter")
    problem = Problem.checked(A, B, n_components, C)
    if start is not None:
        start = _checked_start(problem, start)
    if solver == "dense":
        solution = _dense(problem, start, tol, max_iter, exploit=False)
    elif solver == "lanczos":
        solution = newton_lanczos(Lanczos(problem, start, check_denominator(problem)), tol, max_iter)
    else:
        solution = _auto(problem, start, tol, max_iter)
    return to_result(problem, solution)


def to_result(problem: Problem, solution: Solution) -> TraceRatioResult:
    """A route's answer in the caller's units, with its ratio taken afresh from the caller's matrices."""
    W = fix_signs(_orthonormal(problem, solution.W).T).T
    rho = float(np.vdot(W, problem.A @ W) / np.vdot(W, problem.B @ W))
    upper = max(solution.upper_bound, rho)
    history = np.minimum([*solution.history[:-1], rho], rho)
    if not solution.converged:
        message = (
            f"The trace ratio stopped after {len(history) - 1} steps, short of tol. Raise max_iter or tol."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return TraceRatioResult(
        W=W / np.sqrt(problem.C.scale) if problem.C else W,
        rho=rho * problem.unit,
        upper_bound=float(upper * problem.unit),
        residual=float((upper - rho) / magnitude(rho)),
        converged=solution.converged,
        history=history * problem.unit,
        n_products=problem.A.products + problem.B.products,
        route=solution.route,
    )


def _orthonormal(problem: Problem, W: Array) -> Array:
    """The nearest matrix to W that meets the constraint."""
    values, vectors = np.linalg.eigh(W.T @ (problem.C @ W if problem.C else W))
    return W @ ((vectors / np.sqrt(values)) @ vectors.T)


def _checked_start(problem: Problem, start: Any) -> Array:
    start, shape = as_finite_floats(start, "start"), (problem.size, problem.d)
    if start.shape != shape or np.linalg.matrix_rank(start) < problem.d:
        raise ValueError(f"start must have shape {shape} and independent columns; got shape {start.shape}.")
    return np.linalg.qr(start)[0]


def _auto(problem: Problem, start: Array | None, tol: float, max_iter: int) -> Solution:
    """Take the cheapest route that the matrices' size and form allow."""
    size, sources = structured.span_size(problem), (problem.A.source, problem.B.source)
    given_dense = all(isinstance(source, np.ndarray) for source in sources)
    if size > limits.MAX_METRIC_FEATURES and not given_dense:
        return newton_lanczos(Lanczos(problem, start, check_denominator(problem)), tol, max_iter)
    if _worth_iterating(size, problem.d) and not all(map(_is_dense, sources)):
        floor = check_denominator(problem)
        steps = _budget(size, problem.d) // (3 if floor > 0 else 1)  # inner solves make a step dearer
        attempt = newton_lanczos(Lanczos(problem, start, floor, steps), tol, max_iter)
        if attempt.converged:
            return attempt
        start = attempt.W
    if size < problem.size:
        small, lift = structured.restrict_to_span(problem)
        solution = _dense(small, None, tol, max_iter, exploit=True)
        return solution._replace(W=lift(solution.W), route=f"span+{solution.route}")
    return _dense(problem, start, tol, max_iter, exploit=True)


def _is_dense(source: Any) -> bool:
    return isinstance(source, np.ndarray) or (isinstance(source, Scatter) and not sp.issparse(source.rows))


def _worth_iterating(size: int, d: int) -> bool:
    return size > max(SMALL, 12 * (d + GUARDS))


def _budget(size: int, d: int) -> int:
    """Lanczos steps that cost about as much as solving densely, after which that is done instead."""
    return min(2 * size // (d + GUARDS), size // 8)


def _dense(problem: Problem, start: Array | None, tol: float, max_iter: int, *, exploit: bool) -> Solution:
    """Solve with dense matrices. With ``exploit``, a large A of low rank is first tried by Lanczos."""
    A, B, lower = problem.standard_form()
    d, solution = problem.d, None
    if start is not None and lower is not None:
        start = np.linalg.qr(lower.T @ start)[0]
    if exploit and _worth_iterating(len(A), d) and (factors := structured.low_rank_factors(A)):
        diagonal, guess, lift = structured.diagonalise(*factors, B, d)
        found = newton_lanczos(Lanczos(diagonal, guess, 0.0, 2 * _budget(len(A), d)), tol, max_iter)
        start = lift(found.W)
        if found.converged and not structured.misses_an_eigenvalue(diagonal, found.W, found.history[-1]):
            solution = found._replace(W=start, route="low-rank")
    solution = solution or newton_dense(A, B, d, start, tol, max_iter)
    return solution._replace(W=from_standard_form(solution.W, lower))
