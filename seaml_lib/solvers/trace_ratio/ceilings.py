"""Ceilings on the eigenvalues of A - rho B: estimated from Ritz pairs, and proved by factorisation."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.linalg.blas import daxpy, dsyrk

from seaml_lib.linalg import Array
from seaml_lib.solvers.trace_ratio.factors import Solve, dense_inverse, is_cheap_to_factor, sparse_inverse
from seaml_lib.solvers.trace_ratio.problem import Matrix, Problem
from seaml_lib.solvers.trace_ratio.subspace import Ritz


class Ceiling(NamedTuple):
    """At most ``n_above`` eigenvalues exceed ``level``. As B is semidefinite, that lasts from ``rho`` up."""

    rho: float
    n_above: int
    level: float
    proved: bool = False


def reach(ritz: Ritz, count: int, d: int, caution: float = 1.0) -> float:
    """How high the eigenvalues after the first ``count`` can lie, unless Lanczos has missed one.

    Each is taken to lie within ``caution`` residual lengths of its Ritz value (Lanczos's estimate of it).
    """
    reaches = ritz.values + caution * ritz.norms + ritz.noise
    return float(reaches[count : max(count, d) + 1].max())


def estimate_ceiling(ritz: Ritz, count: int, d: int, caution: float = 1.0) -> Ceiling:
    """A level that at most ``count`` eigenvalues exceed, judged from the Ritz pairs and not proved."""
    level = reach(ritz, count, d, caution)
    if count >= d:
        level = max(level, (level + ritz.values[count - 1]) / 2)  # halfway across the gap is safer
    return Ceiling(ritz.rho, count, float(level))


class ShiftedFactor:
    """Factors of level C - (A - rho B), for a B that can be factored.

    Once the Ritz vectors above the level are accounted for, that matrix is definite only if no other
    eigenvalue lies above the level. So a factor proves a ceiling. It is also the best preconditioner for
    the eigenvalues near the level, which are the slow ones. An A that is an operator is left out of the
    matrix, and the factor is then only a preconditioner.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.solve: Solve = np.copy
        self.ceiling = Ceiling(np.inf, 0, np.inf)
        self._steps_since = 0
        self._caution = 0.1  # Ritz values are usually much more exact than their residuals guarantee
        A, B, C = problem.A, problem.B, problem.C
        self._includes_c = C is None or C.is_sparse or (C.is_dense and B.is_dense)
        self._includes_a = A.is_sparse or (A.is_dense and B.is_dense)
        if B.is_sparse:
            pattern = abs(B.source) + (abs(C.source) if C and C.is_sparse else 0)
            self._includes_c = self._includes_c and is_cheap_to_factor(pattern)
            self._includes_a = self._includes_a and is_cheap_to_factor(pattern + abs(A.source))
        self.is_possible = self._includes_c and (B.is_dense or B.is_sparse)
        self.can_prove = self.is_possible and self._includes_a

    def follow(self, ritz: Ritz) -> None:
        """Factor afresh, if enough steps have passed and the level can come much nearer to eigenvalue d."""
        d = self.problem.d
        self._steps_since += 1
        n_pairs = len(ritz.values)
        if not self.is_possible or n_pairs <= d:
            return
        if self._steps_since <= self._steps_per_factorisation(n_pairs):
            return
        ceiling = estimate_ceiling(ritz, d, d, self._caution)
        while ceiling.n_above > 0 and ritz.values[ceiling.n_above - 1] <= ceiling.level:
            ceiling = estimate_ceiling(ritz, ceiling.n_above - 1, d, self._caution)
        first_unwanted = ritz.values[d]
        is_much_nearer = ceiling.level - first_unwanted < 0.1 * abs(self.ceiling.level - first_unwanted)
        if is_much_nearer:
            holds = self.factor(ritz, ceiling)
            self._caution *= 0.25 if holds else 4

    def _steps_per_factorisation(self, block: int) -> float:
        """About how many Lanczos steps on so many vectors cost as much as one factorisation."""
        return min(2 + self.problem.size / (40 * block), 7) if self.problem.B.is_dense else 7

    def serves(self, ritz: Ritz) -> Array:
        """For each Ritz pair, whether this factor is a better preconditioner than the inverse of B."""
        level = self.ceiling.level
        has_factor = level < np.inf
        if not has_factor or ritz.rho <= 0:
            return np.full(len(ritz.values), has_factor)
        # Each suits values at one distance from the rest of the spectrum. Divide at the geometric mean.
        factor_distance = abs(level - ritz.values[-1])
        b_distance = ritz.rho * ritz.slope / self.problem.d
        return np.abs(ritz.values - level) <= np.sqrt(factor_distance * b_distance)

    def factor(self, ritz: Ritz, ceiling: Ceiling) -> bool:
        """Factor at the ceiling's level, and say whether the ceiling holds."""
        self._steps_since = 0
        if self.problem.B.is_sparse:
            solve = sparse_inverse(self._sparse_shifted(ceiling), negatives=ceiling.n_above)
        else:
            solve = dense_inverse(_lifted(self._dense_shifted(ceiling), ritz, ceiling))
        if solve is not None:
            self.solve = solve
            self.ceiling = ceiling._replace(proved=self.can_prove)
        return solve is not None

    def _sparse_shifted(self, ceiling: Ceiling) -> sp.csr_array:
        """The sparse matrix level C - (A - rho B), at the ceiling's level and rho."""
        A, B, C = self.problem.A, self.problem.B, self.problem.C
        constraint = C.source / C.scale if C else sp.eye_array(B.size)
        matrix = ceiling.level * constraint + ceiling.rho / B.scale * B.source
        return matrix - A.source / A.scale if self._includes_a else matrix

    def _dense_shifted(self, ceiling: Ceiling) -> Array:
        """The array level C - (A - rho B). Its memory is reused, as allocating costs as much as Cholesky."""
        A, B, C = self.problem.A, self.problem.B, self.problem.C
        matrix = np.multiply(B.source, ceiling.rho / B.scale, out=self._workspace)
        if self._includes_a:
            _add_in_place(matrix, A, -1.0)
        if C:
            _add_in_place(matrix, C, ceiling.level)
        else:
            matrix[np.diag_indices(B.size)] += ceiling.level
        return matrix

    @cached_property
    def _workspace(self) -> Array:
        return np.empty((self.problem.size, self.problem.size))


def _add_in_place(array: Array, matrix: Matrix, weight: float) -> None:
    """Add ``weight`` times the scaled symmetric ``matrix`` to ``array``, by BLAS."""
    entries = matrix.source if matrix.is_dense else matrix.source.toarray()
    daxpy(entries.ravel("K"), array.ravel(), a=weight / matrix.scale)


def _lifted(matrix: Array, ritz: Ritz, ceiling: Ceiling) -> Array:
    """One triangle of ``matrix``, plus a term that makes it positive on the Ritz vectors above the ceiling.

    That term has rank ``n_above``, so it can remove no more than so many negative eigenvalues.
    """
    if ceiling.n_above == 0:
        return matrix
    above = slice(ceiling.n_above)
    heights = (ritz.values[above] - ceiling.level)[:, None]
    rows = (ritz.residuals[above] + heights * ritz.c_vectors[above]) / np.sqrt(heights)
    # matrix + 2 rows'rows, in place. BLAS works by columns, hence the transposes.
    return dsyrk(2.0, rows.T, beta=1.0, c=matrix.T, lower=True, overwrite_c=True).T
