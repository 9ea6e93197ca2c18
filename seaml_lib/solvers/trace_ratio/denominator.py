"""The check that B makes the problem well posed, whose work also gives a rough inverse of B."""

import numpy as np
import scipy.sparse as sp

from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio.dense import checked_spectrum
from seaml_lib.solvers.trace_ratio.factors import Solve, dense_inverse, is_cheap_to_factor, sparse_inverse
from seaml_lib.solvers.trace_ratio.preconditioners import (
    Preconditioner,
    damped_scaling,
    deflation,
    inner_solve,
    scaling,
)
from seaml_lib.solvers.trace_ratio.problem import (
    EPS,
    INDEFINITE,
    SINGULAR,
    IllPosed,
    Matrix,
    Problem,
    check_spectrum,
)
from seaml_lib.solvers.trace_ratio.subspace import Subspace

_FIRST_STEPS = 30
_SURVEY_STEPS = 100
_COUNTING_STEPS = 200


def checked_inverse(B: Matrix, d: int) -> Preconditioner:
    """A rough inverse of B. Refuses an indefinite or too singular B, by a factorisation or by Lanczos."""
    source = B.source
    if B.is_dense or (B.is_sparse and is_cheap_to_factor(source)):
        solve = _dense_factor(B, d) if B.is_dense else _sparse_factor(B, d)
        return lambda rows, _: solve(rows.T).T
    if isinstance(source, Scatter) and source.ridge > 0 and source.has_diagonal:
        return inner_solve(B, source.ridge / B.scale, damped_scaling(source.diagonal() / B.scale))
    if isinstance(source, Scatter) and source.ridge == 0 and source.rows.shape[0] <= B.size - d:
        raise IllPosed(SINGULAR.format(d=d))
    floor, damp_large = _survey(B, d)
    if B.is_sparse:
        diagonal = source.diagonal() / B.scale
        check_spectrum(np.sort(diagonal), B.norm, size=8, d=d)  # each zero on the diagonal is a null vector
        return inner_solve(B, floor, scaling(np.maximum(diagonal, EPS)))
    return inner_solve(B, floor, damp_large)


def _dense_factor(B: Matrix, d: int) -> Solve:
    """A rough inverse of a dense B, by Cholesky. Refuses a B that is indefinite or too singular."""
    noise = max(B.size, 8) * EPS * B.norm
    single_noise = 4 * float(np.finfo(np.float32).eps) * abs(B.source.trace()) / B.scale

    def inverse(shift: float, dtype: type) -> Solve | None:
        matrix = np.divide(B.source, B.scale, out=np.empty_like(B.source, dtype=dtype))
        matrix[np.diag_indices(B.size)] += shift
        return dense_inverse(matrix)

    # B is definite if Cholesky succeeds with rounding's share taken off. Single precision is faster.
    solve = inverse(-single_noise, np.float32) or inverse(-noise, np.float64)
    if solve is None:
        checked_spectrum(B.toarray(), d)
        solve = inverse(200 * noise, np.float64)
    if solve is None:
        raise IllPosed(INDEFINITE)
    return solve


def _sparse_factor(B: Matrix, d: int) -> Solve:
    """A rough inverse of a sparse B. Refuses one with a negative eigenvalue, or with d zero ones."""
    matrix = B.source / B.scale
    noise = 64 * EPS * max(B.norm, 1.0) * sp.eye_array(B.size)
    solve = sparse_inverse(matrix - noise)
    if solve is not None:
        return solve
    solve = sparse_inverse(matrix + 100 * noise)
    if solve is None:
        raise IllPosed(INDEFINITE)
    if sparse_inverse(matrix - noise, negatives=d - 1) is None:
        raise IllPosed(SINGULAR.format(d=d))
    return solve


def _survey(B: Matrix, d: int) -> tuple[float, Solve]:
    """A floor under B's eigenvalues, and a map that damps the large ones, from a short Lanczos run on B."""
    # With A = 0 and rho = 1, the largest Ritz values of A - rho B are minus the smallest of B.
    only_b = Problem(Matrix(sp.csr_array(B.source.shape), "A"), B, d)
    space = Subspace(only_b, _SURVEY_STEPS)
    row = space.add_krylov_space(1.0, np.random.default_rng(1).standard_normal(B.size), _FIRST_STEPS)
    values = np.linalg.eigvalsh(space.b)
    if values[-1] > 10 * values[0]:  # otherwise so few steps have already seen both ends
        space.add_krylov_space(1.0, row, _SURVEY_STEPS - _FIRST_STEPS)
    values, coefficients = np.linalg.eigh(space.b)
    check_spectrum(values, values[-1], B.size, d)
    if values[0] <= 1e-6 * values[-1]:
        _check_null_space(only_b, values[-1])
    floor = max(values[0] - space.ritz(1.0, 1).norms[0], 0.0)
    # All but the lowest seventh are deflated. Those are the least exact, and too near to the floor.
    large = values > max(values[len(values) // 7], floor + 1e-6 * values[-1])
    if not large.any():
        return floor, np.copy
    return floor, deflation(values[large] - floor, space.vectors(coefficients[:, large]))


def _check_null_space(only_b: Problem, largest: float) -> None:
    """Refuse a B with d zero eigenvalues. Counting them takes Lanczos on a block of d vectors."""
    d, size = only_b.d, only_b.size
    space = Subspace(only_b, max(5 * d, 40))
    space.extend(np.random.default_rng(2).standard_normal((d, size)))
    for _ in range(_COUNTING_STEPS):
        ritz = space.ritz(1.0, d)
        check_spectrum(-ritz.values, largest, size, d)
        eigenvalue_d = -ritz.values[-1]  # B's d-th smallest
        if ritz.norms[-1] < 0.01 * eigenvalue_d:  # known well enough not to be zero
            return
        if space.size + d > space.capacity:
            space.restart(space.top(1.0, space.capacity // 2))
        space.extend(ritz.residuals)
