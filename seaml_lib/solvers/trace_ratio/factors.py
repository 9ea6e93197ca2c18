"""Cholesky's method, which shows that a symmetric matrix is positive definite and gives its inverse."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from numpy.typing import DTypeLike
from scipy.linalg import cho_solve, get_lapack_funcs
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from seaml_lib.linalg import Array

Solve = Callable[[Array], Array]  # applies an inverse to a block of columns
_MOST_WORK_AN_ENTRY = 20_000  # admits a two-dimensional grid of 100,000 points, but no random graph


def dense_inverse(matrix: Array, precision: DTypeLike = np.float32) -> Solve | None:
    """A function that applies the inverse in ``precision``; None if not definite. Overwrites ``matrix``."""
    cholesky = get_lapack_funcs("potrf", (matrix,))
    lower, failed = cholesky(matrix.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        return None
    lower = lower.astype(precision, copy=False)
    return lambda block: cho_solve((lower, True), block.astype(precision), check_finite=False).astype(float)


def sparse_inverse(matrix: sp.sparray, negatives: int = 0) -> Solve | None:
    """The inverse, or None if the matrix is singular or has more than so many negative eigenvalues.

    With every pivot on the diagonal, LU is LDL', and the pivots have the signs of the eigenvalues.
    """
    try:
        lu = splu(sp.csc_array(matrix), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    except RuntimeError:  # a pivot is exactly zero
        return None
    pivoted_off_diagonal = (lu.perm_r != lu.perm_c).any()
    if pivoted_off_diagonal or (lu.U.diagonal() < 0).sum() > negatives:
        return None
    return lu.solve


def is_cheap_to_factor(matrix: sp.csr_array) -> bool:
    """Whether the factor stays sparse, judged by the width of the band to which reordering brings it."""
    order = reverse_cuthill_mckee(matrix, symmetric_mode=True)
    banded = matrix[order][:, order].tocoo()
    widths = np.zeros(len(order))
    np.maximum.at(widths, banded.row, banded.row - banded.col)
    return bool(widths @ widths <= _MOST_WORK_AN_ENTRY * matrix.nnz)
