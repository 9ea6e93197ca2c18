"""Newton's method with dense eigenvectors: the reference, and the fastest route for small matrices."""

import numpy as np

from seaml_lib.linalg import Array, largest_eigenpairs
from seaml_lib.solvers.trace_ratio.problem import EPS, check_spectrum, magnitude
from seaml_lib.solvers.trace_ratio.progress import Progress, Solution


def newton_dense(A: Array, B: Array, d: int, W: Array | None, progress: Progress) -> Solution:
    """Iterate rho := tr(W'AW) / tr(W'BW), with W the top eigenvectors of A - rho B.

    f falls at least as fast as the sum of B's d smallest eigenvalues, so f(rho) over that sum bounds the
    distance to the root.
    """
    spectrum = checked_spectrum(B, d)
    least_slope = spectrum[:d].sum()
    size_of_a = np.linalg.norm(A)
    if W is None:
        # tr(A) / tr(B) is the ratio of an average W, so the root is not below it.
        W = top_eigenpairs(A - np.trace(A) / np.trace(B) * B, d)[1]
    rho = ratio(A, B, W)
    progress.begin(rho)
    upper = np.inf
    converged = False
    while progress.may_continue and not converged:
        values, vectors = top_eigenpairs(A - rho * B, d)
        f = abs(values.sum())
        upper = min(upper, rho + f / least_slope)
        allowed = progress.tol * magnitude(rho)
        rounding = 32 * d * EPS * (size_of_a + abs(rho) * spectrum[-1])
        rise = ratio(A, B, vectors) - rho
        if rise >= -8 * EPS * magnitude(rho):  # a worse W can come only from rounding
            W = vectors
            rho += max(rise, 0.0)
        progress.add_step(rho, residual_norm(A, B, rho, W))
        converged = bool(upper - rho <= allowed or (rise <= allowed and f <= rounding))
    return Solution(W, upper, converged, "dense")


def top_eigenpairs(symmetric: Array, count: int) -> tuple[Array, Array]:
    """The ``count`` algebraically largest eigenvalues, the largest first, and their eigenvectors."""
    if len(symmetric) > max(4 * count, 40):
        values, vectors = largest_eigenpairs(symmetric, count)
    else:
        values, vectors = np.linalg.eigh(symmetric)
    return values[::-1][:count], vectors[:, ::-1][:, :count].copy()


def ratio(A: Array, B: Array, W: Array) -> float:
    """tr(W'AW) / tr(W'BW)."""
    return float(np.vdot(W, A @ W) / np.vdot(W, B @ W))


def residual_norm(A: Array, B: Array, rho: float, W: Array) -> float:
    """The 2-norm of the part of (A - rho B)W that lies outside the span of W."""
    image = A @ W - rho * (B @ W)
    residuals = image - W @ (W.T @ image)
    return float(np.sqrt(np.linalg.eigvalsh(residuals.T @ residuals)[-1]))


def checked_spectrum(B: Array, d: int) -> Array:
    """The ascending eigenvalues of a B that makes the problem well posed."""
    values = np.linalg.eigvalsh(B)
    check_spectrum(values, values[-1], len(B), d)
    return values
