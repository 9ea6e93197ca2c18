"""Newton's method with dense eigenvectors: the reference, and the fastest route for small matrices."""

import numpy as np
import scipy.linalg

from seaml_lib.linalg import Array
from seaml_lib.solvers.trace_ratio.problem import EPS, Solution, check_spectrum, magnitude


def top_eigenpairs(symmetric: Array, count: int) -> tuple[Array, Array]:
    """The ``count`` algebraically largest eigenvalues, the largest first, and their eigenvectors."""
    size = len(symmetric)
    if size > 4 * count and size > 40:
        try:
            values, vectors = scipy.linalg.eigh(symmetric, subset_by_index=(size - count, size - 1))
            if len(values) == count:
                return values[::-1], vectors[:, ::-1].copy()
        except np.linalg.LinAlgError:
            pass  # LAPACK's partial solver can fail, or return too few, inside a tight cluster
    values, vectors = np.linalg.eigh(symmetric)
    return values[: -count - 1 : -1], vectors[:, : -count - 1 : -1].copy()


def ratio(A: Array, B: Array, W: Array) -> float:
    """tr(W'AW) / tr(W'BW)."""
    return float(np.vdot(W, A @ W) / np.vdot(W, B @ W))


def checked_spectrum(B: Array, d: int) -> Array:
    """The ascending eigenvalues of a B that makes the problem well posed."""
    values = np.linalg.eigvalsh(B)
    check_spectrum(values, values[-1], len(B), d)
    return values


def newton_dense(A: Array, B: Array, d: int, start: Array | None, tol: float, max_iter: int) -> Solution:
    """Iterate rho := tr(W'AW) / tr(W'BW), with W the top eigenvectors of A - rho B.

    f falls at least as fast as the sum of B's d smallest eigenvalues, so f(rho) over that sum bounds the
    distance to the root.
    """
    spectrum = checked_spectrum(B, d)
    least_slope, size_of_a = spectrum[:d].sum(), np.linalg.norm(A)
    if start is None:
        # tr(A) / tr(B) is the ratio of an average W, so the root is not below it.
        start = top_eigenpairs(A - np.trace(A) / np.trace(B) * B, d)[1]
    W, history, upper = start, [ratio(A, B, start)], np.inf
    for _ in range(max_iter):
        rho = history[-1]
        values, vectors = top_eigenpairs(A - rho * B, d)
        f, new = abs(values.sum()), ratio(A, B, vectors)
        upper = min(upper, rho + f / least_slope)
        if new >= rho - 8 * EPS * magnitude(rho):
            W = vectors
            history.append(max(new, rho))
        allowed = tol * magnitude(rho)
        rounding = 32 * d * EPS * (size_of_a + abs(rho) * spectrum[-1])
        if upper - history[-1] <= allowed or (new - rho <= allowed and f <= rounding):
            return Solution(W, history, upper, True, "dense")
    return Solution(W, history, upper, False, "dense")
