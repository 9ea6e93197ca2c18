"""The checked and scaled problem that every route is given."""

from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, cg

from seaml_lib import limits, linalg
from seaml_lib.checks import as_finite_floats, check_count, check_finite
from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio.factors import Solve, sparse_inverse

MatrixLike: TypeAlias = ArrayLike | sp.sparray | LinearOperator
EPS = float(np.finfo(float).eps)
INDEFINITE = (
    "B must be positive semidefinite, but it has a negative eigenvalue (it is indefinite or "
    "negative), so tr(W'BW) can reach or pass zero. Add a ridge (a multiple of I) to B."
)
SINGULAR = (
    "B is singular, with {d} or more zero eigenvalues, but its null space must have fewer dimensions than "
    "n_components = {d}, or tr(W'BW) can be zero. Add a ridge (a multiple of I) to B, or remove its null "
    "space with PCA."
)
_NOT_SYMMETRIC = "{0} must be symmetric. If its symmetric part is meant, pass ({0} + {0}.T) / 2."
_C_NOT_DEFINITE = "C must be positive definite, so that W'CW = I bounds W. Add a small multiple of I to it."
_ASYMMETRY = 1e-6  # lets through the rounding of single precision
_TILE = 200  # a square of this side fits in the processor's cache


class IllPosed(ValueError):
    """The matrices break a condition under which the trace ratio has a maximum."""


class Matrix:
    """A checked symmetric array, sparse matrix or operator that counts its products.

    It stands for ``source / scale``, whose entries are about 1 and whose norm is at most about ``norm``.
    """

    def __init__(self, source: MatrixLike, name: str, scale: float | None = None) -> None:
        self.name = name
        self.products = 0
        self.source: linalg.Matrix = as_square(source, name)
        self.size: int = self.source.shape[0]
        self.is_dense = isinstance(self.source, np.ndarray)
        self.is_sparse = sp.issparse(self.source)
        sample = self._symmetrised_entries() if self.is_dense or self.is_sparse else self._probe()
        largest = max(sample.max(initial=0.0), -sample.min(initial=0.0))
        power_of_two = float(np.ldexp(0.5, np.frexp(largest)[1]))  # near the largest; it divides exactly
        self.scale = scale or power_of_two
        if self.is_sparse:
            self.norm = float(abs(self.source).sum(axis=1).max() / self.scale)
        else:
            self.norm = float(scipy.linalg.norm(sample.ravel("K"), check_finite=False) / self.scale)

    def _symmetrised_entries(self) -> Array:
        """The stored entries. A slight asymmetry is first averaged out of ``source``, and more is refused."""
        matrix = self.source
        skew = _dense_asymmetry(matrix) if self.is_dense else abs(matrix - matrix.T).max()
        largest = max(matrix.max(), -matrix.min())
        if skew > _ASYMMETRY * largest:
            raise IllPosed(_NOT_SYMMETRIC.format(self.name))
        if skew > 8 * EPS * largest:
            self.source = matrix / 2 + matrix.T / 2
        return self.source if self.is_dense else self.source.data

    def _probe(self) -> Array:
        """The image of a random vector. Refuses an operator that is not symmetric."""
        if not isinstance(self.source, Scatter):
            self.source = taking_blocks(self.source)
            self.products += 1
        probes = np.random.default_rng(0).standard_normal((self.size, 3))
        images = as_finite_floats(self.source @ probes, f"The product of {self.name} with a vector")
        self.products += 3
        projected = probes.T @ images
        if np.abs(projected - projected.T).max() > 10 * _ASYMMETRY * np.abs(projected).max():
            raise IllPosed(_NOT_SYMMETRIC.format(self.name))
        return images[:, 0]

    def __matmul__(self, block: Array) -> Array:
        self.products += block.shape[1]
        return np.asarray(self.source @ block) / self.scale

    def toarray(self) -> Array:
        """A new dense array."""
        if self.is_dense:
            return self.source / self.scale
        limits.check_dense_size(self.size, self.name)
        if self.is_sparse or isinstance(self.source, Scatter):
            return self.source.toarray() / self.scale
        matrix = self @ np.eye(self.size)
        return (matrix + matrix.T) / 2

    def as_dense(self) -> "Matrix":
        """This matrix if it is dense, and otherwise a dense copy with the scale already divided out."""
        return self if self.is_dense else Matrix(self.toarray(), self.name, scale=1.0)

    @cached_property
    def solve(self) -> Solve:
        """A function that applies the inverse. Used for C, and refuses one that is not positive definite."""
        if self.is_sparse:
            matrix = self.source / self.scale
            inverse = sparse_inverse(matrix - 8 * EPS * sp.diags_array(matrix.diagonal()))
            if inverse is None:
                raise IllPosed(_C_NOT_DEFINITE)
            return inverse
        if self.is_dense or self.size <= 1_000:
            lower = self.cholesky()
            return lambda block: scipy.linalg.cho_solve((lower, True), block, check_finite=False)
        return lambda block: np.column_stack([self._conjugate_gradients(column) for column in block.T])

    def _conjugate_gradients(self, vector: Array) -> Array:
        """The inverse of the scaled operator C times ``vector``. Refuses a C found not to be definite."""
        solution, failed = cg(self.source, vector, rtol=1e-8)
        if failed or solution @ vector < 0:
            raise IllPosed(_C_NOT_DEFINITE)
        return solution * self.scale

    def cholesky(self) -> Array:
        """For C: the lower Cholesky factor. Refuses a C that is not positive definite."""
        matrix = self.toarray()
        lower, failed = scipy.linalg.lapack.dpotrf(matrix, lower=True)
        if failed or (lower.diagonal() ** 2 <= self.size * EPS * matrix.diagonal()).any():
            raise IllPosed(_C_NOT_DEFINITE)
        return lower


def as_square(source: MatrixLike, name: str) -> Array | sp.csr_array | LinearOperator:
    """``source`` as a float array, a CSR array or an operator. Refuses one that is not real and square."""
    is_array = not (sp.issparse(source) or isinstance(source, LinearOperator))
    matrix: linalg.Matrix = as_finite_floats(source, name) if is_array else source
    if np.iscomplexobj(matrix):
        raise ValueError(f"{name} must be real, but holds complex numbers.")
    shape = matrix.shape
    if len(shape) != 2 or shape[0] != shape[1] or shape[0] == 0:
        raise ValueError(f"{name} must be a square matrix with at least one row; got shape {shape}.")
    if sp.issparse(matrix):
        matrix = sp.csr_array(matrix, dtype=np.float64, copy=True)
        check_finite(matrix.data, f"The stored part of {name}")
    return matrix


def taking_blocks(operator: LinearOperator) -> LinearOperator:
    """The operator, wrapped if its ``matvec`` takes only flat vectors, as for ARPACK. Costs one product."""
    try:
        operator.matmat(np.zeros((operator.shape[0], 1)))
    except (ValueError, IndexError, MemoryError):
        return LinearOperator(operator.shape, lambda column: operator.matvec(column.ravel()), dtype=float)
    return operator


def _dense_asymmetry(matrix: Array) -> float:
    """The largest entry of ``matrix - matrix.T``. Tile by tile, that is several times faster."""
    tiles = [slice(start, start + _TILE) for start in range(0, len(matrix), _TILE)]
    largest = 0.0
    for index, rows in enumerate(tiles):
        for columns in tiles[index:]:
            largest = max(largest, np.abs(matrix[rows, columns] - matrix[columns, rows].T).max())
    return largest


@dataclass(frozen=True)
class Problem:
    """Maximise tr(W'AW) / tr(W'BW) over W with ``d`` columns and W'CW = I."""

    A: Matrix
    B: Matrix
    d: int
    C: Matrix | None = None

    @classmethod
    def checked(
        cls, A: MatrixLike, B: MatrixLike, n_components: int, C: MatrixLike | None = None
    ) -> "Problem":
        """The caller's matrices, each scaled to entries of about 1."""
        numerator = Matrix(A, "A")
        denominator = Matrix(B, "B")
        constraint = None if C is None else Matrix(C, "C")
        for other in (denominator, constraint):
            if other and other.size != numerator.size:
                raise ValueError(f"A has {numerator.size} rows, but {other.name} has {other.size}.")
        d = check_count(n_components, "n_components", at_most=numerator.size)
        return cls(numerator, denominator, d, constraint)

    @property
    def size(self) -> int:
        return self.A.size

    @property
    def products(self) -> int:
        return self.A.products + self.B.products

    @property
    def unit(self) -> float:
        """What turns a ratio of the scaled matrices into the caller's."""
        return self.A.scale / self.B.scale

    @property
    def eigenvalue_unit(self) -> float:
        """What turns an eigenvalue of A - rho B, or the length of its residual, into the caller's."""
        return self.A.scale / self.C.scale if self.C else self.A.scale

    def with_arrays(self) -> "Problem":
        """The same scaled problem, with each matrix formed once as an array."""
        A, B = self.A.as_dense(), self.B.as_dense()
        return Problem(A, B, self.d, self.C.as_dense() if self.C else None)

    def standard_form(self) -> tuple[Array, Array]:
        """Dense A and B for the constraint V'V = I, where V = L'W and C = LL'."""
        A, B = self.A.toarray(), self.B.toarray()
        if self.C is None:
            return A, B
        return self._whitened(A), self._whitened(B)

    def from_standard_form(self, V: Array) -> Array:
        """W, for the V of ``standard_form``."""
        return scipy.linalg.solve_triangular(self.factor_of_c, V, lower=True, trans="T") if self.C else V

    @cached_property
    def factor_of_c(self) -> Array:
        """The L of ``standard_form``."""
        return self.C.cholesky() if self.C else np.eye(self.size)

    def _whitened(self, matrix: Array) -> Array:
        """inv(L) matrix inv(L)', where C = LL'. LAPACK gives only its lower triangle."""
        half = np.tril(scipy.linalg.lapack.dsygst(matrix, self.factor_of_c, lower=True)[0])
        return half + np.tril(half, -1).T


def magnitude(rho: float) -> float:
    """The size of ``rho``, kept away from zero, to which errors in it are relative."""
    return max(abs(rho), 1e-4)


def check_spectrum(smallest: Array, largest: float, size: int, d: int) -> None:
    """Refuse a B whose ascending eigenvalues, or Ritz values, break the condition for a finite maximum."""
    noise = max(size, 8) * EPS * max(largest, -smallest[0])
    if smallest[0] < -100 * noise:
        raise IllPosed(INDEFINITE)
    if len(smallest) >= d and (smallest[d - 1] <= noise or smallest[:d].sum() <= 0):
        raise IllPosed(SINGULAR.format(d=d))
