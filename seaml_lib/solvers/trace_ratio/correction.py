"""Preconditioners: multiplying the residual of a Ritz value theta by roughly (theta / rho + B)^-1."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio.problem import Matrix, Problem

Correction = Callable[[Array, Array], Array]
# A rough inner solve is enough, since it only proposes a direction: so many steps, or so much less residual.
_INNER_STEPS = 25
_INNER_REDUCTION = 0.25
_LARGE_ENTRIES = 500_000  # below this many stored entries, single precision saves no time


def unit_rows(rows: Array) -> Array:
    """Each row divided by its length; a row of zeros stays as it is."""
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)


def choose_correction(problem: Problem, floor: float) -> Correction | None:
    """A map from residuals (rows) and their theta / rho to new directions, if B's structure offers one.

    ``floor`` is about the smallest eigenvalue of a matrix-free B, and zero if that is unknown.
    """
    if problem.C:
        return None
    diagonal = problem.B.diagonal()
    if floor > 0:
        diagonal = np.ones(problem.size) if diagonal is None else diagonal
        return partial(_inner_solve, problem.B, floor, diagonal)
    if diagonal is None:
        return None
    # Davidson's correction, kept positive definite.
    rank = min(problem.d, problem.size - 1)
    least = max(0.1 * np.partition(diagonal, rank)[rank], 1e-8 * diagonal.mean())
    return lambda rows, shifts: rows / np.maximum(shifts[:, None] + diagonal, least)


def _inner_solve(B: Matrix, floor: float, diagonal: Array, rows: Array, shifts: Array) -> Array:
    """A few steps towards the inverse, which cost a product each and none of the work of keeping a basis."""
    # They only propose directions, so single precision will do, unless the data's scale is beyond it.
    large = isinstance(B.source, Scatter) and getattr(B.source.rows, "nnz", 0) >= _LARGE_ENTRIES
    dtype = np.float32 if large and 1e-15 < B.scale < 1e15 else np.float64

    def multiply(block: Array) -> Array:
        if dtype == np.float64:
            return B @ block
        B.products += block.shape[1]
        return B.source.multiply(block, dtype=dtype) / B.scale

    shifts = np.maximum(shifts, -0.97 * floor)  # B + shift must stay definite
    columns, shifts, diagonal = (array.astype(dtype) for array in (unit_rows(rows).T, shifts, diagonal))
    solution = conjugate_gradients(multiply, columns, shifts, diagonal, _INNER_REDUCTION, _INNER_STEPS)
    return solution.T.astype(np.float64)


def conjugate_gradients(
    multiply: Callable[[Array], Array],
    columns: Array,
    shifts: Array,
    diagonal: Array,
    reduction: float,
    max_steps: int,
) -> Array:
    """Solve (B + shift)x = column for all columns at once, until squared residuals fall by ``reduction``."""
    residual, tiny = np.array(columns, order="C"), np.finfo(columns.dtype).tiny
    # Only the frequent features are scaled down: scaling the rare ones up would spread the spectrum.
    weights = 1 / (diagonal[:, None] + 2 * diagonal.mean() + np.maximum(shifts, -diagonal.mean()))
    solution, direction = np.zeros_like(residual), residual * weights
    first = energy = np.maximum(np.einsum("ij,ij->j", residual, direction), tiny)
    for step in range(max_steps):
        image = multiply(direction)
        image += shifts * direction
        curvature = np.einsum("ij,ij->j", direction, image)
        # Negative curvature means that a shift has passed B's smallest eigenvalue; the direction shows where.
        if (curvature < 0).any():
            return np.where((curvature < 0) | (step == 0), direction, solution)
        length = energy / np.maximum(curvature, tiny)
        solution += length * direction
        residual -= length * image
        scaled = residual * weights
        previous, energy = energy, np.maximum(np.einsum("ij,ij->j", residual, scaled), tiny)
        direction *= energy / previous
        direction += scaled
        if np.mean(energy / first) <= reduction:
            break
    return solution + length * direction  # one more step, of the last length, costs no product
