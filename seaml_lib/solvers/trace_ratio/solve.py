"""The one way into the trace-ratio solvers, and the choice among them."""

import warnings
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from seaml_lib import limits
from seaml_lib.checks import as_finite_floats, check_choice, check_count, check_number
from seaml_lib.linalg import Array, fix_signs
from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio.denominator import checked_inverse
from seaml_lib.solvers.trace_ratio.dense import newton_dense
from seaml_lib.solvers.trace_ratio.eigensolver import Lanczos
from seaml_lib.solvers.trace_ratio.factors import Solve
from seaml_lib.solvers.trace_ratio.lanczos import newton_lanczos
from seaml_lib.solvers.trace_ratio.preconditioners import from_caller
from seaml_lib.solvers.trace_ratio.problem import Matrix, MatrixLike, Problem, magnitude
from seaml_lib.solvers.trace_ratio.progress import Progress, Solution, Step
from seaml_lib.solvers.trace_ratio.span import Span, span_size

SOLVERS = ("auto", "lanczos", "dense")
_SMALL = 500  # up to this size, a few dense eigendecompositions beat everything else
_BUDGET = 3  # products for each row: about the cost of the next route, which is then taken instead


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
    steps : tuple of Step
        For each Newton step: its ``rho``, the ``residual`` of its eigenvectors, and its ``products_a`` and
        ``products_b``, of which ``products_certificate`` only checked the answer.
    route : str
        "dense" or "lanczos", after "span+" if the problem was first cut to the span of the data.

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
    steps: tuple[Step, ...]
    route: str

    @property
    def n_iter(self) -> int:
        """The number of Newton steps."""
        return len(self.steps)

    @property
    def n_products(self) -> int:
        """Products of A or B, as given, with one vector. Factorisations are not counted."""
        return sum(step.products_a + step.products_b for step in self.steps)


def solve_trace_ratio(
    A: MatrixLike,
    B: MatrixLike,
    n_components: int,
    C: MatrixLike | None = None,
    solver: str = "auto",
    *,
    tol: float = 1e-12,
    max_iter: int = 100,
    start: ArrayLike | None = None,
    preconditioner: MatrixLike | Solve | None = None,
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
        "dense" takes a dense eigendecomposition a step. "lanczos" factors a B that is a matrix, and needs
        only products with one that is an operator. "auto" chooses; it may form the matrices of operators with
        up to 5,000 rows, and exploits a ``Scatter`` of fewer samples than features.
    tol : float, default=1e-12
        The relative distance from the optimum at which to stop.
    max_iter : int, default=100
        The most Newton steps of a route. If the last route reaches it, there is a ``ConvergenceWarning``, and
        the result holds the best W found.
    start : array of shape (m, n_components), default=None
        A guess at W. A problem that is cut to the span of the data makes its own.
    preconditioner : array, sparse matrix, LinearOperator or function, default=None
        Acts on a vector roughly as the inverse of B, in place of the solver's own choice. With one, "auto"
        means "lanczos". It changes the cost, and never the answer. It is used while rho is positive.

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
    if solver == "dense" and preconditioner is not None:
        raise ValueError("preconditioner acts only with solver='lanczos' or 'auto'.")
    problem = Problem.checked(A, B, n_components, C)
    progress = Progress(problem, check_number(tol, "tol", above=0), check_count(max_iter, "max_iter"))
    guess = None if start is None else _checked_start(problem, start)
    if solver == "dense":
        solution = _with_arrays(problem, guess, progress, try_lanczos=False)
    elif solver == "lanczos" or preconditioner is not None:
        solution = _lanczos(problem, guess, progress, preconditioner=preconditioner)
    else:
        solution = _auto(problem, guess, progress)
    return to_result(solution, progress)


def to_result(solution: Solution, progress: Progress) -> TraceRatioResult:
    """A route's answer in the caller's units, with its ratio taken afresh from the caller's matrices."""
    problem = progress.problem
    W = fix_signs(_orthonormal(problem, solution.W).T).T
    rho = float(np.vdot(W, problem.A @ W) / np.vdot(W, problem.B @ W))
    upper = max(solution.upper_bound, rho)
    progress.finish(rho)
    if not solution.converged:
        message = (
            f"The trace ratio stopped after {len(progress.steps)} steps, short of tol. Raise max_iter or tol."
        )
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return TraceRatioResult(
        W=W / np.sqrt(problem.C.scale) if problem.C else W,
        rho=rho * problem.unit,
        upper_bound=float(upper * problem.unit),
        residual=float((upper - rho) / magnitude(rho)),
        converged=solution.converged,
        history=np.array([progress.first_rho, *(step.rho for step in progress.steps)]),
        steps=tuple(progress.steps),
        route=solution.route,
    )


def _orthonormal(problem: Problem, W: Array) -> Array:
    """The nearest matrix to W that meets the constraint."""
    values, vectors = np.linalg.eigh(W.T @ (problem.C @ W if problem.C else W))
    return W @ ((vectors / np.sqrt(values)) @ vectors.T)


def _checked_start(problem: Problem, start: ArrayLike) -> Array:
    """An orthonormal basis of the caller's guess at W, which must have W's shape and full rank."""
    guess = as_finite_floats(start, "start")
    shape = (problem.size, problem.d)
    if guess.shape != shape or np.linalg.matrix_rank(guess) < problem.d:
        raise ValueError(f"start must have shape {shape} and independent columns; got shape {guess.shape}.")
    return np.linalg.qr(guess)[0]


def _auto(problem: Problem, start: Array | None, progress: Progress) -> Solution:
    """Work with the matrices as they are given while that is cheap, and otherwise form them as arrays."""
    size = span_size(problem)
    given = (problem.A, problem.B)
    if size > limits.MAX_METRIC_FEATURES and not all(matrix.is_dense for matrix in given):
        return _lanczos(problem, start, progress)
    if _is_worth_iterating(size, problem.d) and not all(map(_has_dense_entries, given)):
        attempt = _lanczos(problem, start, progress, budget=_BUDGET * size)
        if attempt.converged:
            return attempt
        start = attempt.W
    if size == problem.size:
        return _with_arrays(problem, start, progress, try_lanczos=True)
    span = Span(problem)
    solution = _with_arrays(span.problem, None, progress, try_lanczos=True)
    return solution._replace(W=span.lift(solution.W), route=f"span+{solution.route}")


def _with_arrays(problem: Problem, start: Array | None, progress: Progress, *, try_lanczos: bool) -> Solution:
    """Solve with dense matrices: by Lanczos if that is quick, and otherwise by dense Newton."""
    d = problem.d
    if try_lanczos and _is_worth_iterating(problem.size, d):
        problem = problem.with_arrays()
        attempt = _lanczos(problem, start, progress, budget=_BUDGET * problem.size)
        if attempt.converged:
            return attempt
        start = attempt.W
    if start is not None and problem.C:
        start = np.linalg.qr(problem.factor_of_c.T @ start)[0]
    solution = newton_dense(*problem.standard_form(), d, start, progress)
    return solution._replace(W=problem.from_standard_form(solution.W))


def _lanczos(
    problem: Problem,
    start: Array | None,
    progress: Progress,
    *,
    preconditioner: MatrixLike | Solve | None = None,
    budget: float = np.inf,
) -> Solution:
    """Check B, and solve by Newton-Lanczos with about ``budget`` products with A and B at most."""
    precondition = checked_inverse(problem.B, problem.d)
    if preconditioner is not None:
        precondition = from_caller(preconditioner, problem.size)
    return newton_lanczos(Lanczos(problem, start, precondition, budget), progress)


def _has_dense_entries(matrix: Matrix) -> bool:
    """Whether the matrix is an array, or a ``Scatter`` of dense rows."""
    return matrix.is_dense or (isinstance(matrix.source, Scatter) and not sp.issparse(matrix.source.rows))


def _is_worth_iterating(size: int, d: int) -> bool:
    """Whether the matrices are large enough, and d small enough, for Lanczos to beat dense eigenvectors."""
    return size > max(_SMALL, 12 * (d + 2))
