"""The linear algebra of one interior-point step.

It calls LAPACK directly, since at these sizes numpy's wrappers take as long as the routines themselves.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dgesvd, dpotrf, dpotrs, dsyev, dsygv

from seaml_lib.linalg import Array
from seaml_lib.solvers.seaml.problem import Problem


class Scaling(NamedTuple):
    """A change of basis R in which M and Y are the same matrix, diag(spectrum)."""

    R: Array
    R_inverse: Array
    spectrum: Array

    def of_M(self, M: Array) -> Array:
        """M, or a change of M, in the scaled basis."""
        return self.R_inverse @ M @ self.R_inverse.T

    def of_Y(self, Y: Array) -> Array:
        """Y, or a change of Y, in the scaled basis."""
        return self.R.T @ Y @ self.R


def nesterov_todd(M: Array, Y: Array) -> Scaling:
    """The change of basis in which the positive definite M and Y become the same diagonal matrix."""
    squares, vectors, status = dsygv(Y, M, itype=3)
    _check_status(status)
    if not squares[0] > 0:
        raise np.linalg.LinAlgError("Y is not positive definite.")
    spectrum = np.sqrt(squares)
    R = vectors / np.sqrt(spectrum)
    return Scaling(R, (Y @ R / spectrum).T, spectrum)


def eigenvalues(symmetric: Array) -> Array:
    """The eigenvalues in rising order, straight from LAPACK, which is quicker for small matrices."""
    values, _, status = dsyev(symmetric, compute_v=False)
    _check_status(status)
    return values


def _check_status(status: int) -> None:
    if status != 0:
        raise np.linalg.LinAlgError(f"LAPACK ended with status {status}.")


class NewtonSystem:
    """The equations X + inv(W) X inv(W) - S(b) = H and l_k z_k'X z_k + softness_k b_k = h_k, with W = RR'.

    In W's eigenbasis the first operator acts entry by entry. That leaves a ridge regression with an example
    for each pair and a feature for each entry of X's upper triangle. It is factored in the smaller space.
    """

    def __init__(self, problem: Problem, R: Array, softness: Array) -> None:
        self.basis, singular_values, _, status = dgesvd(R)
        _check_status(status)
        self.rows, self.columns, counts = _upper_triangle(len(R))
        products = (singular_values[self.rows] * singular_values[self.columns]) ** 2
        self.entry_scales = np.sqrt(products / (1 + products) * counts)
        self.pair_scales = 1 / np.sqrt(softness)

        rotated = self.basis.T @ problem.differences.T
        self.features = _packed_outer_products(rotated * (problem.signs * self.pair_scales), rotated)
        self.features *= self.entry_scales[:, None]

        n_entries, n_pairs = self.features.shape
        self.by_pairs = n_pairs < n_entries
        gram = self.features.T @ self.features if self.by_pairs else self.features @ self.features.T
        gram.flat[:: len(gram) + 1] += 1  # the ridge, on the diagonal
        self.cholesky, status = dpotrf(gram.T, lower=True, overwrite_a=True, clean=False)
        _check_status(status)

    def solve(self, H: Array, h: Array) -> tuple[Array, Array]:
        """The X and b that solve the class's equations for the right-hand sides ``H`` and ``h``."""
        rotated_H = self.basis.T @ H @ self.basis
        centre = self.entry_scales * rotated_H[self.rows, self.columns]
        entries, residuals = self._regress(centre, self.pair_scales * h)

        half = np.zeros_like(H)
        half[self.rows, self.columns] = entries * self.entry_scales / 2
        half = self.basis @ half @ self.basis.T
        return half + half.T, self.pair_scales * residuals

    def _regress(self, centre: Array, targets: Array) -> tuple[Array, Array]:
        """The coefficients and residuals of a ridge regression on ``features`` that pulls to ``centre``."""
        if self.by_pairs:
            residuals, _ = dpotrs(self.cholesky, targets - centre @ self.features, lower=True)
            return centre + self.features @ residuals, residuals
        coefficients, _ = dpotrs(self.cholesky, centre + self.features @ targets, lower=True)
        return coefficients, targets - coefficients @ self.features


@cache
def _upper_triangle(d: int) -> tuple[Array, Array, Array]:
    """The rows and columns of a d x d upper triangle, and each entry's count in the symmetric matrix."""
    rows, columns = np.triu_indices(d)
    return rows, columns, np.where(rows == columns, 1.0, 2.0)


def _packed_outer_products(left: Array, right: Array) -> Array:
    """Column k holds the upper triangle of the outer product of the two matrices' columns k, row by row."""
    d, n_pairs = left.shape
    packed = np.empty((d * (d + 1) // 2, n_pairs))
    first = 0
    for row in range(d):
        end = first + d - row
        np.multiply(right[row:], left[row], out=packed[first:end])
        first = end
    return packed
