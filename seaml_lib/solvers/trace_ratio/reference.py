"""Two other ways to the same optimum, for comparison: bisection, and a semidefinite program."""

import warnings

import numpy as np

from seaml_lib.checks import check_count, check_number
from seaml_lib.limits import check_sdp_size
from seaml_lib.linalg import Array
from seaml_lib.solvers.trace_ratio.analysis import spectral_ends
from seaml_lib.solvers.trace_ratio.dense import checked_spectrum, residual_norm, top_eigenpairs
from seaml_lib.solvers.trace_ratio.problem import MatrixLike, Problem, magnitude
from seaml_lib.solvers.trace_ratio.progress import Progress, Solution
from seaml_lib.solvers.trace_ratio.solve import TraceRatioResult, to_result


def bisect_trace_ratio(
    A: MatrixLike,
    B: MatrixLike,
    n_components: int,
    *,
    C: MatrixLike | None = None,
    tol: float = 1e-12,
    max_iter: int = 200,
) -> TraceRatioResult:
    """Find the root of f by halving ``spectral_interval``: one dense eigendecomposition a binary digit.

    It is for comparison: ``solve_trace_ratio`` needs far fewer.

    Parameters
    ----------
    A, B : array, sparse matrix or LinearOperator of shape (m, m)
        Symmetric. B must be positive semidefinite, with fewer than ``n_components`` zero eigenvalues.
    n_components : int
        The number of columns of W, called d.
    C : array, sparse matrix or LinearOperator of shape (m, m), default=None
        Positive definite. None means the identity.
    tol : float, default=1e-12
        The interval's relative width at which to stop.
    max_iter : int, default=200
        The most halvings. Reaching it gives a ``ConvergenceWarning``.

    Returns
    -------
    TraceRatioResult
        Its ``history`` holds the interval's lower end.

    Examples
    --------
    >>> import numpy as np
    >>> A, B = np.diag([4.0, 3.0, 1.0]), np.diag([1.0, 3.0, 2.0])
    >>> round(bisect_trace_ratio(A, B, 2).rho, 9)
    1.75
    """
    problem = Problem.checked(A, B, n_components, C)
    progress = Progress(problem, check_number(tol, "tol", above=0), check_count(max_iter, "max_iter"))
    A, B = problem.standard_form()
    lower, upper = spectral_ends(A, B, problem.d)
    W = top_eigenpairs(A - lower * B, problem.d)[1]
    progress.begin(lower)
    converged = False
    while progress.may_continue and not converged:
        middle = (lower + upper) / 2
        values, vectors = top_eigenpairs(A - middle * B, problem.d)
        if values.sum() >= 0:
            lower = middle
            W = vectors
        else:
            upper = middle
        progress.add_step(lower, residual_norm(A, B, lower, W))
        converged = upper - lower <= tol * magnitude(lower)
    return to_result(Solution(problem.from_standard_form(W), upper, converged, "bisection"), progress)


def sdp_trace_ratio(A: MatrixLike, B: MatrixLike, n_components: int, *, C: MatrixLike | None = None) -> float:
    """Find the optimal ratio by cvxpy, as an independent reference for small matrices.

    The convex hull of the rank-d projectors WW' is {P : 0 <= P <= I, tr P = d}, and a ratio of linear
    functions peaks at an extreme point. With Z = tP and t = 1 / tr(BP), that is a semidefinite program. It
    makes no use of Newton's method, and uses f only to check its answer.

    Parameters
    ----------
    A, B : array, sparse matrix or LinearOperator of shape (m, m)
        Symmetric. B must be positive semidefinite, with fewer than ``n_components`` zero eigenvalues.
    n_components : int
        The number of columns of W, called d.
    C : array, sparse matrix or LinearOperator of shape (m, m), default=None
        Positive definite. None means the identity.

    Returns
    -------
    float
        The optimal ratio, to five digits or more.

    Raises
    ------
    ValueError
        If f does not change its sign within a relative 1e-5 of the answer.

    Examples
    --------
    >>> import numpy as np
    >>> A, B = np.diag([4.0, 3.0, 1.0]), np.diag([1.0, 3.0, 2.0])
    >>> round(sdp_trace_ratio(A, B, 2), 4)
    1.75
    """
    problem = Problem.checked(A, B, n_components, C)
    check_sdp_size(1, problem.size, instead="solve_trace_ratio")
    A, B = problem.standard_form()
    d = problem.d
    spectrum = checked_spectrum(B, d)
    if d == problem.size:  # the hull is the single point I, which has no interior for the solver
        return float(np.trace(A) / spectrum.sum() * problem.unit)
    axes = np.linalg.eigh(B)[1]
    # Clarabel needs numbers near 1, but tr(BP) at the optimum may be anywhere between these two sums.
    for guess in np.geomspace(spectrum[:d].sum(), spectrum[-d:].sum(), 3):
        rho = _semidefinite_program(axes.T @ A @ axes / guess, spectrum / guess, d)
        if rho is not None and _is_root(A, B, d, rho):
            return float(rho * problem.unit)
    raise ValueError(
        "cvxpy's answer fails its check, as B is too badly conditioned. Standardise the features, or use "
        "solve_trace_ratio instead."
    )


def _is_root(A: Array, B: Array, d: int, rho: float) -> bool:
    """Whether f changes its sign within a relative 1e-5 of ``rho``."""
    margin = 1e-5 * magnitude(rho)
    below = top_eigenpairs(A - (rho - margin) * B, d)[0].sum()
    above = top_eigenpairs(A - (rho + margin) * B, d)[0].sum()
    return bool(below >= 0 >= above)


def _semidefinite_program(A: Array, b: Array, d: int) -> float | None:
    """Maximise tr(AZ) subject to tr(BZ) = 1, tr Z = dt and 0 <= Z <= tI, for B = diag(b), if cvxpy can."""
    import cvxpy as cp

    # Z[i, i] is at most about 1 / (1 + b[i]). The unknown is N = Z / sizes, whose entries are of like size.
    sizes = 1 / np.sqrt(np.outer(1 + b, 1 + b))
    N = cp.Variable(A.shape, PSD=True)
    t = cp.Variable()
    Z = cp.multiply(sizes, N)
    largest = np.abs(A * sizes).max() or 1.0
    constraints = [b @ cp.diag(Z) == 1, cp.trace(Z) == d * t, t * np.eye(len(b)) - Z >> 0]
    program = cp.Problem(cp.Maximize(cp.sum(cp.multiply(A / largest, Z))), constraints)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # the caller checks the answer
            program.solve(solver=cp.CLARABEL, equilibrate_enable=False)  # its own scaling would undo ours
    except cp.SolverError:
        return None
    return None if N.value is None else float(program.value * largest)
