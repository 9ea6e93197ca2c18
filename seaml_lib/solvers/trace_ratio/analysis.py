"""The slides' objects, computed with dense matrices: f(rho), the two intervals, and the ratio trace."""

from typing import NamedTuple

import numpy as np
import scipy.linalg
from numpy.typing import ArrayLike

from seaml_lib.checks import as_finite_floats
from seaml_lib.linalg import Array, fix_signs
from seaml_lib.solvers.trace_ratio.dense import checked_spectrum
from seaml_lib.solvers.trace_ratio.problem import EPS, IllPosed, MatrixLike, Problem


class TraceDifference(NamedTuple):
    """f and f' at each rho, and all eigenvalues of A - rho B along the last axis, the largest first."""

    value: Array
    derivative: Array
    eigenvalues: Array


class Interval(NamedTuple):
    """Bounds on the optimal ratio."""

    lower: float
    upper: float


class RatioTrace(NamedTuple):
    """The top generalized eigenpairs of (A, B), with W'BW = I."""

    W: Array
    eigenvalues: Array


def trace_ratio_value(A: MatrixLike, B: MatrixLike, W: ArrayLike) -> float:
    """tr(W'AW) / tr(W'BW) for any W, such as another method's.

    Parameters
    ----------
    A, B : array, sparse matrix or LinearOperator of shape (m, m)
        Symmetric.
    W : array-like of shape (m, n_components)
        The projection. It need not be orthonormal.

    Returns
    -------
    float
        The ratio.

    Examples
    --------
    >>> import numpy as np
    >>> A, B = np.diag([4.0, 3.0, 1.0]), np.diag([1.0, 3.0, 2.0])
    >>> trace_ratio_value(A, B, np.eye(3, 2))
    1.75
    """
    W = as_finite_floats(W, "W")
    problem = Problem.checked(A, B, 1)
    if W.ndim != 2 or len(W) != problem.size:
        raise ValueError(f"W must have shape ({problem.size}, n_components); got {W.shape}.")
    denominator = np.vdot(W, problem.B @ W)
    if denominator == 0:
        raise IllPosed("tr(W'BW) is zero for this W, so the ratio is undefined.")
    return float(np.vdot(W, problem.A @ W) / denominator * problem.unit)


def trace_difference(
    A: MatrixLike, B: MatrixLike, n_components: int, rho: ArrayLike, *, C: MatrixLike | None = None
) -> TraceDifference:
    """f(rho) = max tr(W'(A - rho B)W) over W'CW = I, and f'(rho) = -tr(W'BW), for one rho or an array.

    Where eigenvalue ``n_components`` ties with the next, f has a kink, and the derivative is one of its
    subgradients. B may be any symmetric matrix.

    Parameters
    ----------
    A, B : array, sparse matrix or LinearOperator of shape (m, m)
        Symmetric.
    n_components : int
        The number of columns of W, called d.
    rho : float or array-like
        Where to evaluate f.
    C : array, sparse matrix or LinearOperator of shape (m, m), default=None
        Positive definite. None means the identity.

    Returns
    -------
    TraceDifference
        ``value`` and ``derivative`` have the shape of ``rho``, and ``eigenvalues`` has one more axis.

    Examples
    --------
    >>> import numpy as np
    >>> A, B = np.diag([4.0, 3.0, 1.0]), np.diag([1.0, 3.0, 2.0])
    >>> f = trace_difference(A, B, 2, [0.0, 1.75])
    >>> f.value.tolist(), f.derivative.tolist()
    ([7.0, 0.0], [-4.0, -4.0])
    """
    problem = Problem.checked(A, B, n_components, C)
    points = as_finite_floats(rho, "rho")
    A, B = problem.standard_form()
    eigenvalues = np.empty((*points.shape, problem.size))
    slopes = np.empty(points.shape)
    for index in np.ndindex(points.shape):
        values, vectors = np.linalg.eigh(A - points[index] / problem.unit * B)
        W = vectors[:, -problem.d :]
        eigenvalues[index] = values[::-1] * problem.eigenvalue_unit
        slopes[index] = -np.vdot(W, B @ W) * problem.eigenvalue_unit / problem.unit
    return TraceDifference(eigenvalues[..., : problem.d].sum(axis=-1), slopes[()], eigenvalues)


def ratio_trace(A: MatrixLike, B: MatrixLike, n_components: int) -> RatioTrace:
    """Maximise tr((W'BW)^-1 W'AW), as LDA does: the generalized eigenproblem Aw = lambda Bw.

    Parameters
    ----------
    A, B : array, sparse matrix or LinearOperator of shape (m, m)
        Symmetric. B must be positive definite.
    n_components : int
        The number of columns of W, called d.

    Returns
    -------
    RatioTrace
        ``W``, with W'BW = I, and its ``eigenvalues``, the largest first.

    Examples
    --------
    >>> import numpy as np
    >>> A, B = np.diag([4.0, 3.0, 1.0]), np.diag([1.0, 3.0, 2.0])
    >>> ratio_trace(A, B, 2).eigenvalues.round(9).tolist()
    [4.0, 1.0]
    """
    problem = Problem.checked(A, B, n_components)
    A, B = problem.standard_form()
    spread = B.diagonal()
    # Judged at a unit diagonal, so that features in very different units are not taken for a null space.
    if spread.min() <= 0 or np.linalg.eigvalsh(B / np.sqrt(np.outer(spread, spread)))[0] <= len(B) * EPS:
        raise IllPosed("The eigenvalues of the pair (A, B) need a positive definite B. Add a ridge to B.")
    values, vectors = scipy.linalg.eigh(A, B)
    top = np.arange(problem.size)[::-1][: problem.d]
    W = fix_signs(vectors[:, top].T).T / np.sqrt(problem.B.scale)
    return RatioTrace(W, values[top] * problem.unit)


def pencil_interval(A: MatrixLike, B: MatrixLike, n_components: int) -> Interval:
    """[lambda_d, lambda_1] of the pair (A, B), which holds the optimal ratio for every C.

    Parameters
    ----------
    A, B : array, sparse matrix or LinearOperator of shape (m, m)
        Symmetric. B must be positive definite.
    n_components : int
        The number of columns of W, called d.

    Returns
    -------
    Interval
        Its ``lower`` and ``upper`` ends.

    Examples
    --------
    >>> import numpy as np
    >>> A, B = np.diag([4.0, 3.0, 1.0]), np.diag([1.0, 3.0, 2.0])
    >>> np.round(pencil_interval(A, B, 2), 9).tolist()
    [1.0, 4.0]
    """
    values = ratio_trace(A, B, n_components).eigenvalues
    return Interval(float(values[-1]), float(values[0]))


def spectral_interval(
    A: MatrixLike, B: MatrixLike, n_components: int, *, C: MatrixLike | None = None
) -> Interval:
    """The sum of A's d largest eigenvalues, over the sums of B's d largest and d smallest.

    The slides put the first quotient below the second, which needs a numerator that is not negative. With a
    negative one the two change places, and they are returned in their true order.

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
    Interval
        The ``lower`` and ``upper`` ends, which hold the optimal ratio.

    Examples
    --------
    >>> import numpy as np
    >>> A, B = np.diag([4.0, 3.0, 1.0]), np.diag([1.0, 3.0, 2.0])
    >>> np.round(spectral_interval(A, B, 2), 3).tolist()
    [1.4, 2.333]
    """
    problem = Problem.checked(A, B, n_components, C)
    A, B = problem.standard_form()
    ends = spectral_ends(A, B, problem.d)
    return Interval(ends.lower * problem.unit, ends.upper * problem.unit)


def spectral_ends(A: Array, B: Array, d: int) -> Interval:
    """``spectral_interval`` for dense matrices with C = I."""
    spectrum = checked_spectrum(B, d)
    top_of_a = np.linalg.eigvalsh(A)[-d:].sum()
    ends = (float(top_of_a / spectrum[-d:].sum()), float(top_of_a / spectrum[:d].sum()))
    return Interval(min(ends), max(ends))
