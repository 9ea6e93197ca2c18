"""Small pieces of linear algebra that the solvers share."""

from contextlib import suppress
from typing import Any

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Array = NDArray[Any]
# A dense array or a sparse CSR matrix. scipy's sparse classes have no types that a checker could use.
Matrix = Any


def squared_norms(rows: Array) -> Array:
    """The squared Euclidean length of each row."""
    return np.einsum("ij,ij->i", rows, rows)


def typical_sizes(centred: Array) -> Array:
    """The median non-zero absolute value of each column. A column of zeros gets the largest such median."""
    sizes = np.array([np.median(column[column > 0]) if column.any() else 0 for column in np.abs(centred).T])
    return np.where(sizes > 0, sizes, sizes.max())


def largest_eigenpairs(symmetric: Array, count: int, metric: Array | None = None) -> tuple[Array, Array]:
    """The ``count`` largest eigenvalues, the largest last, with their eigenvectors as columns.

    With a positive definite ``metric`` B, the problem is ``symmetric @ v = value * B @ v``.
    """
    size = len(symmetric)
    count = min(count, size)
    # LAPACK's drivers for a part of the spectrum are quicker. But on repeated eigenvalues they can fail, or
    # return too few pairs without a word, and then the whole spectrum is computed.
    with suppress(np.linalg.LinAlgError):
        values, vectors = scipy.linalg.eigh(symmetric, metric, subset_by_index=(size - count, size - 1))
        if len(values) == count:
            return values, vectors
    values, vectors = scipy.linalg.eigh(symmetric, metric, driver="evd" if metric is None else "gvd")
    return values[-count:], vectors[:, -count:]


def positive_factor(symmetric: Array) -> Array:
    """L such that LL' is the positive semidefinite matrix nearest to ``symmetric``.

    L has one column for each positive eigenvalue, the largest last.
    """
    values, vectors = np.linalg.eigh(symmetric)
    first_positive = np.searchsorted(values, 0.0, side="right")
    return vectors[:, first_positive:] * np.sqrt(values[first_positive:])


def project_psd(symmetric: Array) -> Array:
    """The nearest positive semidefinite matrix in the Frobenius norm: Eq. (11)."""
    factor = positive_factor(symmetric)
    return factor @ factor.T


def fix_signs(rows: Array) -> Array:
    """Make the largest entry of each row positive, since an eigenvector's sign is arbitrary."""
    largest = rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)]
    return rows * np.where(largest < 0, -1.0, 1.0)[:, None]


def components_from_metric(metric: Array) -> Array:
    """A square G with G'G = M: orthogonal rows, the longest first.

    Eigenvalues below zero by rounding give rows of zeros. A truly indefinite M is refused.
    """
    values, vectors = np.linalg.eigh((metric + metric.T) / 2)
    rounding = np.sqrt(np.finfo(float).eps) * np.abs(values).max()
    if values[0] < -rounding:
        raise ValueError(f"The metric is not positive semidefinite: it has the eigenvalue {values[0]:.3g}.")
    shortest_first = (vectors * np.sqrt(np.maximum(values, 0.0))).T
    return fix_signs(shortest_first[::-1])
