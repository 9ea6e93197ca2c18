"""Preconditioners: multiplying the residual of a Ritz value theta by roughly (theta / rho + B)^-1."""

from collections.abc import Callable
from functools import partial

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio.problem import Matrix, Problem

Correction = Callable[[Array, Array], Array]
_INNER_STEPS = 25
_INNER_REDUCTION = 0.1


def choose_correction(problem: Problem, floor: float) -> Correction | None:
    """A map from residuals (rows) and their theta / rho to new directions, if B's structure offers one.

    ``floor`` is about the smallest eigenvalue of a matrix-free B, and zero if that is unknown.
    """
    if problem.C:
        return None
    diagonal = problem.B.diagonal()
    if floor > 0:
        return partial(
            _inner_solve, problem.B, floor, np.ones(problem.size) if diagonal is None else diagonal
        )
    if diagonal is None:
        return None
    # Davidson's correction, kept positive definite.
    rank = min(problem.d, problem.size - 1)
    least = max(0.1 * np.partition(diagonal, rank)[rank], 1e-8 * diagonal.mean())
    return lambda rows, shifts: rows / np.maximum(shifts[:, None] + diagonal, least)


def _inner_solve(B: Matrix, floor: float, diagonal: Array, rows: Array, shifts: Array) -> Array:
    """A few steps towards the inverse, which cost a product each and none of the work of keeping a basis."""

    def multiply(block: Array) -> Array:
        # They only propose directions, so single precision will do, unless the data's scale is beyond it.
        if isinstance(B.source, Scatter) and 1e-15 < B.scale < 1e15:
            B.products += block.shape[1]
            return B.source.multiply(block, dtype=np.float32) / B.scale
        return B @ block

    columns = (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)).T
    shifts = np.maximum(shifts, -0.97 * floor)
    return conjugate_gradients(multiply, columns, shifts, diagonal, _INNER_REDUCTION, _INNER_STEPS).T


def conjugate_gradients(
    multiply: Callable[[Array], Array],
    columns: Array,
    shifts: Array,
    diagonal: Array,
    reduction: float,
    max_steps: int,
) -> Array:
    """Solve (B + shift)x = column for all columns at once, until squared residuals fall by ``reduction``."""
    residual = np.array(columns, order="C")
    # Only the frequent features are scaled down: scaling the rare ones up would spread the spectrum.
    weights = 1 / (diagonal[:, None] + 2 * diagonal.mean() + np.maximum(shifts, -diagonal.mean()))
    solution, direction = np.zeros_like(residual), residual * weights
    first = energy = np.maximum(np.einsum("ij,ij->j", residual, direction), 1e-300)
    for step in range(max_steps):
        image = multiply(direction)
        image += shifts * direction
        curvature = np.einsum("ij,ij->j", direction, image)
        if (
            curvature < 0
        ).any():  # a shift has passed B's smallest eigenvalue, and this direction shows where
            return np.where((curvature < 0) | (step == 0), direction, solution)
        length = energy / np.maximum(curvature, 1e-300)
        solution += length * direction
        residual -= length * image
        scaled = residual * weights
        previous, energy = energy, np.maximum(np.einsum("ij,ij->j", residual, scaled), 1e-300)
        direction *= energy / previous
        direction += scaled
        if np.mean(energy / first) <= reduction:
            break
    return solution + length * direction  # one more step, of the last length, costs no product
