"""The basis of block Lanczos with thick restarts, kept with its images so that it serves every rho."""

from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.trace_ratio.dense import top_eigenpairs
from seaml_lib.solvers.trace_ratio.problem import Problem

_PROBE_STEPS = 50


class Ritz(NamedTuple):
    """Approximate eigenpairs of A - rho B, the largest first. ``residuals`` has one row for each."""

    values: Array
    coefficients: Array
    residuals: Array
    norms: Array


class Subspace:
    """Rows V with VCV' = I, their images under A and B, and the projections ``a`` = VAV' and ``b`` = VBV'.

    Adding the residuals of the Ritz vectors is a step of block Lanczos with full reorthogonalisation. Because
    the two images are kept apart, a new rho costs no product and loses nothing that has been found.
    """

    def __init__(self, problem: Problem, capacity: int) -> None:
        self.problem, self.capacity, self.size = problem, min(capacity, problem.size), 0
        self.solve = problem.C.solver() if problem.C else None
        self._stores = np.empty((4 if problem.C else 3, self.capacity, problem.size))
        self._V, self._AV, self._BV = self._stores[:3]
        self._CV = self._stores[3] if problem.C else self._V
        self.a = self.b = np.empty((0, 0))

    def extend(self, rows: Array) -> int:
        """Add what is new in ``rows``, and say how many directions that was."""
        old, C = self.size, self.problem.C
        for _ in range(2):
            lengths = np.linalg.norm(rows, axis=1)
            rows = rows[lengths > 0] / lengths[lengths > 0, None]
            overlap = rows @ self._CV[:old].T
            rows -= overlap @ self._V[:old]
            images = (C @ rows.T).T if C and len(rows) else rows
            gram = rows @ images.T
            values, vectors = np.linalg.eigh(gram)
            before = (gram.diagonal() + (overlap**2).sum(axis=1)).max(initial=0.0)
            keep = np.flatnonzero(values > 1e-13 * before)[::-1][: self.capacity - old]
            if len(keep) == 0:
                return 0
            whitening = (vectors[:, keep] / np.sqrt(values[keep])).T
            rows = whitening @ rows
            if values[keep[-1]] > 0.01 * before:
                break  # little cancelled, so one pass has left them orthonormal
        self.size = end = old + len(rows)
        self._V[old:end] = rows
        if C:
            self._CV[old:end] = whitening @ images
        columns = np.ascontiguousarray(rows.T)
        self._AV[old:end] = (self.problem.A @ columns).T
        self._BV[old:end] = (self.problem.B @ columns).T
        self.a = _bordered(self.a, self._AV[old:end] @ self._V[:end].T)
        self.b = _bordered(self.b, self._BV[old:end] @ self._V[:end].T)
        return len(rows)

    def ritz(self, rho: float, count: int) -> Ritz:
        """The top Ritz pairs. With a C, residuals are multiplied by its inverse and measured in that norm."""
        k = self.size
        values, coefficients = top_eigenpairs(self.a - rho * self.b, min(count, k))
        residuals = coefficients.T @ self._AV[:k]
        residuals -= (rho * coefficients).T @ self._BV[:k]
        residuals -= (values * coefficients).T @ self._CV[:k]
        solved = self.solve(residuals.T).T if self.solve else residuals
        return Ritz(values, coefficients, solved, np.sqrt(np.abs(np.einsum("ij,ij->i", solved, residuals))))

    def restart(self, coefficients: Array) -> Array:
        """Shrink to the span of the given combinations, and return them in the new basis."""
        rotation, triangle = np.linalg.qr(coefficients)
        for store in self._stores:
            store[: rotation.shape[1]] = rotation.T @ store[: self.size]
        self.a, self.b = rotation.T @ self.a @ rotation, rotation.T @ self.b @ rotation
        self.size = rotation.shape[1]
        return triangle

    def probe(self, rho: float, ritz: Ritz, rng: np.random.Generator) -> tuple[float, Array]:
        """The top Ritz pair of a fresh single-vector Lanczos run, orthogonal to the given Ritz vectors."""
        A, B, C, known = self.problem.A, self.problem.B, self.problem.C, len(ritz.values)
        steps = min(_PROBE_STEPS, self.problem.size - known)
        V = np.empty((known + steps, self.problem.size))
        CV = np.empty_like(V) if C else V
        V[:known], CV[:known] = (ritz.coefficients.T @ store[: self.size] for store in (self._V, self._CV))
        projected, vector = np.zeros((steps, steps)), rng.standard_normal((self.problem.size, 1))
        for step in range(steps):
            row, before = known + step, np.linalg.norm(vector)
            for _ in range(2):
                vector = vector - V[:row].T @ (CV[:row] @ vector)
            if np.linalg.norm(vector) <= 1e-10 * before:  # the Krylov space is complete
                steps = step
                break
            image = C @ vector if C else vector
            length = np.sqrt(np.vdot(vector, image))
            V[row], CV[row] = vector[:, 0] / length, image[:, 0] / length
            vector = A @ V[row, :, None] - rho * (B @ V[row, :, None])
            first = max(step - 1, 0)
            projected[step, first : step + 1] = V[known + first : row + 1] @ vector[:, 0]
            vector = self.solve(vector) if self.solve else vector
        if steps == 0:
            return -np.inf, V[:0]
        values, vectors = np.linalg.eigh(projected[:steps, :steps])
        return float(values[-1]), vectors[:, -1:].T @ V[known : known + steps]

    def vectors(self, coefficients: Array) -> Array:
        """Combinations of the basis, as columns."""
        return (coefficients.T @ self._V[: self.size]).T


def _bordered(matrix: Array, new_rows: Array) -> Array:
    old = len(matrix)
    corner = new_rows[:, old:]
    return np.block([[matrix, new_rows[:, :old].T], [new_rows[:, :old], (corner + corner.T) / 2]])
