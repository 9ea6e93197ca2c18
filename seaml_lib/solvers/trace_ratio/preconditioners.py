"""Rough inverses of B + shift I, for a B that cannot be factored."""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator

from seaml_lib.checks import as_finite_floats
from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio.factors import Solve
from seaml_lib.solvers.trace_ratio.problem import Matrix, MatrixLike, as_square, taking_blocks
from seaml_lib.solvers.trace_ratio.subspace import unit_rows

Preconditioner = Callable[[Array, Array], Array]  # from rows, and a shift for each, to new rows
# A rough inner solve is enough, since it only proposes a direction: so many steps, or so much less residual.
_INNER_STEPS = 25
_INNER_REDUCTION = 0.1
_LARGE_ENTRIES = 500_000  # below this many stored entries, single precision saves no time


def from_caller(inverse: MatrixLike | Solve, size: int) -> Preconditioner:
    """The caller's rough inverse of B as a ``Preconditioner``, with its size and its results checked."""
    if callable(inverse) and not isinstance(inverse, LinearOperator):
        inverse = _as_operator(inverse, size)
    matrix = as_square(inverse, "preconditioner")
    if matrix.shape[0] != size:
        raise ValueError(f"A has {size} rows, but preconditioner has {matrix.shape[0]}.")
    if isinstance(matrix, LinearOperator):
        matrix = taking_blocks(matrix)
    return lambda rows, _: as_finite_floats(matrix @ rows.T, "The product of preconditioner with a vector").T


def _as_operator(function: Solve, size: int) -> LinearOperator:
    """``function`` as an operator: on blocks of columns if it takes them, else on one vector at a time."""

    def apply(argument: Array) -> Array:
        result = np.asarray(function(argument))
        if result.shape != argument.shape:
            raise ValueError(f"preconditioner must return the shape {argument.shape}; got {result.shape}.")
        return result

    try:
        apply(np.ones((size, 2)))
    except (ValueError, IndexError):
        return LinearOperator((size, size), lambda column: apply(column.ravel()), dtype=float)
    return LinearOperator((size, size), apply, matmat=apply, dtype=float)


def scaling(diagonal: Array) -> Solve:
    """A function that divides each row of a block by its entry of ``diagonal``: Jacobi's preconditioner."""
    weights = (1 / diagonal)[:, None].astype(np.float32)
    return lambda block: block * weights


def damped_scaling(diagonal: Array) -> Solve:
    """``scaling`` by a raised diagonal, since scaling up a scatter's rare features spreads its spectrum."""
    return scaling(diagonal + 2 * diagonal.mean())


def deflation(values: Array, vectors: Array) -> Solve:
    """A function that scales eigenvectors so that their ascending ``values`` all fall to the first."""
    weights = (values[0] / values - 1)[:, None]
    return lambda block: block + vectors @ (weights * (vectors.T @ block))


def inner_solve(B: Matrix, floor: float, rough_inverse: Solve) -> Preconditioner:
    """A preconditioner that roughly solves (B + shift I)x = row by a few conjugate-gradient steps.

    ``floor`` is about B's smallest eigenvalue, or less. ``rough_inverse`` preconditions those steps in turn.
    """
    # They only propose directions, so single precision will do, unless the data's scale is beyond it.
    is_large = isinstance(B.source, Scatter) and B.source.rows.size >= _LARGE_ENTRIES
    dtype = np.float32 if is_large and 1e-15 < B.scale < 1e15 else np.float64
    least_shift = 1e-12 * B.norm - 0.97 * floor  # B + shift must stay definite

    def multiply(block: Array) -> Array:
        if dtype == np.float64:
            return B @ block
        B.products += block.shape[1]
        return B.source.multiply(block, dtype=dtype) / B.scale

    def precondition(rows: Array, shifts: Array) -> Array:
        shifts = np.maximum(shifts, least_shift).astype(dtype)
        columns = unit_rows(rows).T.astype(dtype, order="C")
        solved = conjugate_gradients(multiply, columns, shifts, rough_inverse, _INNER_REDUCTION, _INNER_STEPS)
        return solved.T.astype(np.float64, order="C")

    return precondition


def conjugate_gradients(
    multiply: Solve, columns: Array, shifts: Array, rough_inverse: Solve, reduction: float, max_steps: int
) -> Array:
    """Solve (B + shift)x = column for all columns at once, until squared residuals fall by ``reduction``."""
    tiny = np.finfo(columns.dtype).tiny
    solution = np.zeros_like(columns)
    residual = columns.copy()
    direction = rough_inverse(residual)
    first_energy = energy = np.maximum(np.einsum("ij,ij->j", residual, direction), tiny)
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
        scaled = rough_inverse(residual)
        previous_energy = energy
        energy = np.maximum(np.einsum("ij,ij->j", residual, scaled), tiny)
        direction *= energy / previous_energy
        direction += scaled
        if np.mean(energy / first_energy) <= reduction:
            break
    return solution + length * direction  # one more step, of the last length, costs no product
