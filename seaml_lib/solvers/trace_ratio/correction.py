"""Preconditioners: multiplying the residual of a Ritz value theta by roughly (theta / rho + B)^-1."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio.problem import Problem

Correction = Callable[[Array, Array], Array]
_INNER_STEPS = 25
_INNER_REDUCTION = 0.1


def choose_correction(problem: Problem) -> Correction | None:
    """A map from residuals (rows) and their theta / rho to new directions, if B's structure offers one."""
    A, B = problem.A.source, problem.B.source
    diagonal = None if problem.C else problem.B.diagonal()
    if diagonal is None:
        return None
    few_rows = isinstance(A, Scatter) and 10 * A.rows.shape[0] <= problem.size
    if few_rows and isinstance(B, Scatter) and B.ridge > 0 and sp.issparse(B.rows):
        # A has low rank, so the eigenvectors are (theta / rho + B)^-1 times its range. Inner steps towards
        # that inverse cost a sparse product each, and none of the work of keeping a basis orthogonal.
        least_shift = -0.97 * B.ridge / problem.B.scale
        # They only propose directions, so single precision will do, unless the data's scale is beyond it.
        dtype = np.float32 if 1e-15 < problem.B.scale < 1e15 else np.float64

        def multiply(block: Array) -> Array:
            problem.B.products += block.shape[1]
            return B.multiply(block, dtype=dtype) / problem.B.scale

        def correct(rows: Array, shifts: Array) -> Array:
            columns = (rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)).T
            shifts = np.maximum(shifts, least_shift)
            return conjugate_gradients(multiply, columns, shifts, diagonal, _INNER_REDUCTION, _INNER_STEPS).T

        return correct
    # Davidson's correction, kept positive definite.
    rank = min(problem.d, problem.size - 1)
    least = max(0.1 * np.partition(diagonal, rank)[rank], 1e-8 * diagonal.mean())
    return lambda rows, shifts: rows / np.maximum(shifts[:, None] + diagonal, least)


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
    weights = 1 / (diagonal[:, None] + 2 * diagonal.mean() + shifts)
    solution, direction = np.zeros_like(residual), residual * weights
    first = energy = np.maximum(np.einsum("ij,ij->j", residual, direction), 1e-300)
    for _ in range(max_steps):
        image = multiply(direction)
        image += shifts * direction
        length = energy / np.maximum(np.einsum("ij,ij->j", direction, image), 1e-300)
        solution += length * direction
        residual -= length * image
        scaled = residual * weights
        previous, energy = energy, np.maximum(np.einsum("ij,ij->j", residual, scaled), 1e-300)
        direction *= energy / previous
        direction += scaled
        if np.mean(energy / first) <= reduction:
            break
    return solution + length * direction  # one more step, of the last length, costs no product
