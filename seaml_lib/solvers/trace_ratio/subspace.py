"""A Lanczos basis that is kept with its images under A and B, so that it serves every rho."""

from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.trace_ratio.dense import top_eigenpairs
from seaml_lib.solvers.trace_ratio.problem import EPS, Problem


class Ritz(NamedTuple):
    """The best approximations in a basis to the top eigenpairs of A - rho B, the largest first."""

    rho: float
    values: Array
    coefficients: Array  # one column for each pair, which combines the basis
    c_vectors: Array  # the row Cx for each vector x
    residuals: Array  # the rows (A - rho B)x - value Cx
    gram: Array  # the residuals' inner products, taken with the inverse of C
    slope: float  # Tr(W'BW) for the first d vectors, which is -f'(rho)
    noise: float  # the length of a residual that is only rounding

    @property
    def norms(self) -> Array:
        """The length of each pair's residual."""
        return np.sqrt(np.abs(self.gram.diagonal()))


class Subspace:
    """Rows V with VCV' = I, their images under A and B, and the projections ``a`` = VAV' and ``b`` = VBV'.

    This V is the transpose of the V in ``lanczos.py``. Because the two images are kept apart, a new rho costs
    no product and loses nothing that has been found.
    """

    def __init__(self, problem: Problem, capacity: int) -> None:
        self.problem = problem
        self.capacity = min(capacity, problem.size)
        self.size = 0
        self.a = self.b = np.empty((0, 0))
        self.latest: Ritz | None = None  # kept until the basis changes
        self._solve_c = problem.C.solve if problem.C else np.asarray
        self._stores = np.empty((4 if problem.C else 3, self.capacity, problem.size))
        self._V, self._AV, self._BV = self._stores[:3]
        self._CV = self._stores[3] if problem.C else self._V

    def extend(self, rows: Array) -> int:
        """Add what is new in ``rows``, as far as there is room, and say how many directions that was."""
        rows, c_rows = self._new_directions(rows)
        if len(rows) == 0:
            return 0
        new = slice(self.size, self.size + len(rows))
        self.size = new.stop
        self.latest = None
        columns = np.ascontiguousarray(rows.T)
        self._V[new] = rows
        if self.problem.C:
            self._CV[new] = c_rows
        self._AV[new] = (self.problem.A @ columns).T
        self._BV[new] = (self.problem.B @ columns).T
        self.a = _bordered(self.a, self._AV[new] @ self._V[: self.size].T)
        self.b = _bordered(self.b, self._BV[new] @ self._V[: self.size].T)
        return len(rows)

    def _new_directions(self, rows: Array) -> tuple[Array, Array]:
        """Orthonormal rows for the part of ``rows`` outside the basis, and their images under C."""
        C = self.problem.C
        for _ in range(2):
            rows = unit_rows(rows)
            overlap = rows @ self._CV[: self.size].T
            rows -= overlap @ self._V[: self.size]
            c_rows = (C @ rows.T).T if C else rows
            gram = rows @ c_rows.T
            square_before = (gram.diagonal() + (overlap**2).sum(axis=1)).max()
            squares, axes = np.linalg.eigh(gram)
            above_rounding = np.flatnonzero(squares > 1e-13 * square_before)
            kept = above_rounding[::-1][: self.capacity - self.size]  # the longest, as far as there is room
            whitening = (axes[:, kept] / np.sqrt(squares[kept])).T
            rows = whitening @ rows
            if (squares[kept] > 0.5 * square_before).all():
                break  # little cancelled, so one pass has left them orthonormal
        return rows, (whitening @ c_rows if C else rows)

    def add_krylov_space(self, rho: float, row: Array, steps: int) -> Array:
        """Take so many steps of single-vector Lanczos on A - rho B, and return the row to go on from."""
        for _ in range(steps):
            if not self.extend(row[None]):
                break  # the Krylov space is complete
            last = self.size - 1
            image = self._AV[last] - rho * self._BV[last]
            row = self._solve_c(image[:, None])[:, 0]
        return row

    def top(self, rho: float, count: int) -> Array:
        """The coefficients of the ``count`` best approximations to the top eigenvectors of A - rho B."""
        return top_eigenpairs(self.a - rho * self.b, min(count, self.size))[1]

    def ritz(self, rho: float, count: int) -> Ritz:
        """The basis's best ``count`` approximations to the top eigenpairs of A - rho B, with residuals."""
        problem = self.problem
        size = self.size
        values, coefficients = top_eigenpairs(self.a - rho * self.b, min(count, size))
        c_vectors = coefficients.T @ self._CV[:size]
        residuals = coefficients.T @ self._AV[:size]
        residuals -= (rho * coefficients).T @ self._BV[:size]
        residuals -= values[:, None] * c_vectors
        gram = residuals @ self._solve_c(residuals.T)
        wanted = coefficients[:, : problem.d]
        slope = float(np.vdot(wanted, self.b @ wanted))
        size_of_a = problem.A.norm + np.linalg.norm(self.a)
        size_of_b = problem.B.norm + np.linalg.norm(self.b)
        noise = float(4 * EPS * (size_of_a + abs(rho) * size_of_b))
        return Ritz(rho, values, coefficients, c_vectors, residuals, gram, slope, noise)

    def restart(self, coefficients: Array) -> Array:
        """Shrink to the span of the given combinations, and return them in the new basis."""
        rotation, triangle = np.linalg.qr(coefficients)
        for store in self._stores:
            store[: rotation.shape[1]] = rotation.T @ store[: self.size]
        self.a = rotation.T @ self.a @ rotation
        self.b = rotation.T @ self.b @ rotation
        self.size = rotation.shape[1]
        self.latest = None
        return triangle

    def vectors(self, coefficients: Array) -> Array:
        """The vectors, as columns, that the columns of ``coefficients`` combine from the basis."""
        return (coefficients.T @ self._V[: self.size]).T


def unit_rows(rows: Array) -> Array:
    """Each row divided by its length; a row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return rows / np.maximum(lengths, 1e-300)[:, None]


def _bordered(matrix: Array, new_rows: Array) -> Array:
    """The symmetric ``matrix``, grown by ``new_rows`` below and by their transpose on the right."""
    old = len(matrix)
    corner = new_rows[:, old:]
    return np.block([[matrix, new_rows[:, :old].T], [new_rows[:, :old], (corner + corner.T) / 2]])
