"""The checked and scaled problem that every route is given, and what a route returns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from scipy.sparse.linalg import LinearOperator, cg, splu

from seaml_lib import limits
from seaml_lib.checks import as_finite_floats, check_count, check_finite
from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter, row_products, span_basis

EPS = float(np.finfo(float).eps)
SMALL = 500  # up to this size, a few dense eigendecompositions beat everything else
_ASYMMETRY = 1e-7  # lets through the rounding of single precision
_NOT_SYMMETRIC = "{0} must be symmetric. If its symmetric part is meant, pass ({0} + {0}.T) / 2."
_C_NOT_DEFINITE = "C must be positive definite, so that W'CW = I bounds W. Add a small multiple of I to it."


class IllPosed(ValueError):
    """The matrices break a condition under which the trace ratio has a maximum."""


class Matrix:
    """A symmetric array, sparse matrix or operator, divided by ``scale``, that counts its products."""

    def __init__(self, source: Any, name: str, *, scale: float | None = None) -> None:
        """A matrix that comes with its ``scale`` is one of ours, and is not checked again."""
        self.name, self.products = name, 0
        self.source = source if scale else _checked(source, name)
        self.size: int = self.source.shape[0]
        self.scale = scale or self._measure()

    def _measure(self) -> float:
        """A power of two near the size of the entries. Refuses an operator that is not symmetric."""
        if isinstance(self.source, LinearOperator):
            probes = np.random.default_rng(0).standard_normal((self.size, 3))
            images = as_finite_floats(self.source @ probes, f"The product of {self.name} with a vector")
            self.products += 3
            largest, small = np.abs(images).max(), probes.T @ images
            if np.abs(small - small.T).max() > 100 * _ASYMMETRY * np.abs(small).max():
                raise IllPosed(_NOT_SYMMETRIC.format(self.name))
        else:
            largest = max(self.source.max(), -self.source.min())
        return float(np.ldexp(1.0, np.frexp(largest)[1] - 1))

    def __matmul__(self, block: Array) -> Array:
        self.products += block.shape[1]
        return np.asarray(self.source @ block) / self.scale

    def toarray(self) -> Array:
        """A new dense array."""
        if isinstance(self.source, np.ndarray):
            return self.source / self.scale
        limits.check_dense_size(self.size, self.name)
        if sp.issparse(self.source) or isinstance(self.source, Scatter):
            return self.source.toarray() / self.scale
        matrix = self @ np.eye(self.size)
        return (matrix + matrix.T) / 2

    def diagonal(self) -> Array | None:
        """The diagonal, where it can be had without products."""
        weights = getattr(self.source, "weights", None)
        opaque = isinstance(weights, LinearOperator) and not hasattr(weights, "members")
        known = hasattr(self.source, "diagonal") and not opaque
        return self.source.diagonal() / self.scale if known else None

    @cached_property
    def solve(self) -> Any:
        """A function that applies the inverse to a block. Refuses a C that is not positive definite."""
        if sp.issparse(self.source):
            # With every pivot on the diagonal, LU is Cholesky's method, and the pivots show definiteness.
            matrix, options = sp.csc_array(self.source / self.scale), {"SymmetricMode": True}
            try:
                factors = splu(matrix, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
            except RuntimeError:
                raise IllPosed(_C_NOT_DEFINITE) from None
            pivots = factors.U.diagonal()
            if (factors.perm_r != factors.perm_c).any() or pivots.min() <= EPS * pivots.max():
                raise IllPosed(_C_NOT_DEFINITE)
            return factors.solve
        if isinstance(self.source, np.ndarray) or self.size <= 1_000:
            lower = self.cholesky()
            return lambda block: scipy.linalg.cho_solve((lower, True), block, check_finite=False)
        return lambda block: np.column_stack([self._conjugate_gradients(column) for column in block.T])

    def _conjugate_gradients(self, vector: Array) -> Array:
        solution, failed = cg(self.source, vector, rtol=1e-8)
        if failed or solution @ vector < 0:
            raise IllPosed(_C_NOT_DEFINITE)
        return solution * self.scale

    def cholesky(self) -> Array:
        """The lower Cholesky factor. Refuses a C that is not positive definite."""
        matrix = self.toarray()
        lower, failed = scipy.linalg.lapack.dpotrf(matrix, lower=True)
        if failed or (lower.diagonal() ** 2 <= self.size * EPS * matrix.diagonal()).any():
            raise IllPosed(_C_NOT_DEFINITE)
        return lower


def _taking_blocks(operator: LinearOperator) -> LinearOperator:
    """The operator, wrapped if its ``matvec`` takes only flat vectors, as for ARPACK."""
    try:
        operator.matmat(np.zeros((operator.shape[0], 2)))
    except (ValueError, IndexError):
        return LinearOperator(operator.shape, lambda column: operator.matvec(column.ravel()), dtype=float)
    return operator


def _checked(source: Any, name: str) -> Any:
    if sp.issparse(source) or isinstance(source, LinearOperator):
        if np.issubdtype(source.dtype, np.complexfloating):
            raise ValueError(f"{name} must be real, but holds complex numbers.")
    else:
        source = as_finite_floats(source, name)
    if len(source.shape) != 2 or source.shape[0] != source.shape[1] or source.shape[0] == 0:
        raise ValueError(f"{name} must be a square matrix with at least one row; got shape {source.shape}.")
    if isinstance(source, LinearOperator):
        return source if isinstance(source, Scatter) else _taking_blocks(source)
    if sp.issparse(source):
        source = sp.csr_array(source, dtype=np.float64, copy=True)
        check_finite(source.data, f"The stored part of {name}")
    skew = source - source.T
    if skew.max() > 10 * _ASYMMETRY * max(source.max(), -source.min()):
        raise IllPosed(_NOT_SYMMETRIC.format(name))
    return source - skew / 2 if skew.max() > 0 else source


@dataclass(frozen=True)
class Problem:
    """Maximise tr(W'AW) / tr(W'BW) over W with ``d`` columns and W'CW = I."""

    A: Matrix
    B: Matrix
    d: int
    C: Matrix | None = None

    @classmethod
    def checked(cls, A: Any, B: Any, n_components: int, C: Any = None) -> "Problem":
        """The caller's matrices, each scaled to entries of about 1."""
        first, second, third = Matrix(A, "A"), Matrix(B, "B"), None if C is None else Matrix(C, "C")
        for other in (second, third):
            if other and other.size != first.size:
                raise ValueError(f"A has {first.size} rows, but {other.name} has {other.size}.")
        return cls(first, second, check_count(n_components, "n_components", at_most=first.size), third)

    @classmethod
    def derived(cls, A: Any, B: Any, d: int) -> "Problem":
        """A smaller or simpler form of a checked problem, in the same units."""
        return cls(Matrix(A, "A", scale=1.0), Matrix(B, "B", scale=1.0), d)

    @property
    def size(self) -> int:
        return self.A.size

    @property
    def unit(self) -> float:
        """What turns a ratio of the scaled matrices into the caller's."""
        return self.A.scale / self.B.scale

    @cached_property
    def rank_of_a(self) -> int | None:
        """The rank of A, if both matrices are scatter matrices, C = I, and A has few rows and no ridge."""
        A, B = self.A.source, self.B.source
        if self.C or not (isinstance(A, Scatter) and isinstance(B, Scatter)):
            return None
        if A.ridge or A.weights is not None or A.rows.shape[0] > 2 * self.d:
            return None
        return span_basis(row_products(A.rows, A.rows))[0].shape[1]

    def standard_form(self) -> tuple[Array, Array, Array | None]:
        """Dense A and B for the constraint V'V = I, and the factor L of C, with V = L'W."""
        A, B = self.A.toarray(), self.B.toarray()
        if self.C is None:
            return A, B, None
        lower = self.C.cholesky()
        halves = [np.tril(scipy.linalg.lapack.dsygst(matrix, lower, lower=True)[0]) for matrix in (A, B)]
        A, B = (half + np.tril(half, -1).T for half in halves)
        return A, B, lower


def from_standard_form(V: Array, lower: Array | None) -> Array:
    """W, for the V and L of ``Problem.standard_form``."""
    return V if lower is None else scipy.linalg.solve_triangular(lower, V, lower=True, trans="T")


class Solution(NamedTuple):
    """A route's answer for the scaled problem. ``history`` ends with the ratio that W reaches."""

    W: Array
    history: list[float]
    upper_bound: float
    converged: bool
    route: str


def magnitude(rho: float) -> float:
    """What errors in a scaled ratio are relative to: its size, unless it is nearly zero."""
    return max(abs(rho), 1e-4)


def check_spectrum(smallest: Array, largest: float, size: int, d: int) -> None:
    """Refuse a B whose ascending eigenvalues, or Ritz values, break the condition for a finite maximum."""
    noise = max(size, 8) * EPS * max(largest, -smallest[0])
    if smallest[0] < -100 * noise:
        raise IllPosed(
            "B must be positive semidefinite, but it has a negative eigenvalue (it is indefinite or "
            "negative), so tr(W'BW) can reach or pass zero. Add a ridge (a multiple of I) to B."
        )
    if len(smallest) >= d and (smallest[d - 1] <= noise or smallest[:d].sum() <= 0):
        raise IllPosed(
            f"B is singular, with {d} or more zero eigenvalues, but its null space must have fewer "
            f"dimensions than n_components = {d}, or tr(W'BW) can be zero. Add a "
            "ridge (a multiple of I) to B, or remove its null space with PCA."
        )
