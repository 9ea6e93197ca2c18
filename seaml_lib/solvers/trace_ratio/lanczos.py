"""Newton-Lanczos: Newton's method on f, with eigenvectors that are only as exact as each step needs."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import scipy.sparse as sp

from seaml_lib.linalg import Array
from seaml_lib.scatter import Scatter
from seaml_lib.solvers.trace_ratio.correction import Correction, choose_correction
from seaml_lib.solvers.trace_ratio.dense import checked_spectrum, ratio, top_eigenpairs
from seaml_lib.solvers.trace_ratio.problem import EPS, Matrix, Problem, Solution, check_spectrum, magnitude
from seaml_lib.solvers.trace_ratio.subspace import Ritz, Subspace

GUARDS = 2  # Ritz vectors beyond the d wanted, which show where the rest of the spectrum begins
STEPS_PER_NEWTON = 30
_TIGHTENING = 0.2


def newton_lanczos(
    problem: Problem,
    start: Array | None,
    tol: float,
    max_iter: int,
    *,
    floor: float = 0.0,
    max_steps: int | None = None,
) -> Solution:
    """Solve by products with A and B alone, within ``max_iter`` Newton and ``max_steps`` Lanczos steps.

    The first d columns of ``start`` are a guess at W, and any others are added to the first basis.
    """
    d, block = problem.d, min(problem.d + GUARDS, problem.size)
    rng = np.random.default_rng(0)
    noise = _unit_rows(rng.standard_normal((block, problem.size)))
    space = Subspace(problem, max(5 * block, 40))
    # Every starting vector has a random part. Without it the basis could stay in an invariant subspace, or
    # miss copies of a repeated eigenvalue, and stop at a W that is not the global optimum.
    guess = _unit_rows((problem.A @ noise.T).T)
    if start is not None:
        guess[:d] = 10 * _unit_rows(start[:, :d].T)
    space.extend(guess + 0.1 * noise)
    if start is not None:
        space.extend(start[:, d:].T)
    while space.size < block:
        space.extend(rng.standard_normal((block - space.size, problem.size)))

    history = [_projected_newton(space, float(np.trace(space.a) / np.trace(space.b)))]
    correct = choose_correction(problem, floor)
    steps_left, upper, caution = max_steps or max_iter * STEPS_PER_NEWTON, np.inf, 1.0
    for _ in range(max_iter):
        rho, target = history[-1], 0.0
        for step, ritz in enumerate(_lanczos_steps(space, rho, block, correct)):
            error = _error_in_f(problem, rho, ritz)
            accurate = error <= _allowance(space, rho, ritz, caution * tol)
            # The tolerance is a fraction of the residual that the last Newton step left, so it tightens.
            residual = np.linalg.norm(_pending(ritz, d)[: d + 1])
            target = target or _TIGHTENING * residual
            if (accurate and step > 0) or residual < target or step >= min(STEPS_PER_NEWTON, steps_left):
                break
        steps_left -= step
        history.append(_projected_newton(space, rho))
        if accurate:
            upper, caution = _certify(space, history[-1], block, tol), caution / 2
        if upper < np.inf and _add_what_was_missed(space, history[-1], block, rng):
            upper = _certify(space, history[-1], block, tol)
        if upper < np.inf or steps_left <= 0:
            break
    top = top_eigenpairs(space.a - history[-1] * space.b, d)[1]
    return Solution(space.vectors(top), history, upper, bool(upper < np.inf), "lanczos")


def _unit_rows(rows: Array) -> Array:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)


def _pending(ritz: Ritz, d: int) -> Array:
    """The residual norms that still matter. A guard is done once it lies clearly below the wanted values."""
    gaps = ritz.values[:d].min() - ritz.values
    return np.where(ritz.norms >= 0.25 * gaps, ritz.norms, 0.0)


def _lanczos_steps(space: Subspace, rho: float, block: int, correct: Correction | None) -> Iterator[Ritz]:
    """Ever better Ritz pairs of A - rho B. ``correct`` preconditions the new directions."""
    d, previous = space.problem.d, None
    while True:
        ritz = space.ritz(rho, block)
        yield ritz
        pending = _pending(ritz, d)
        active = pending >= 0.03 * pending[: d + 1].max()
        directions, current = ritz.residuals[active], ritz.coefficients
        if correct and rho > 0:
            directions = correct(directions, ritz.values[active] / rho)
        if space.size + len(directions) > space.capacity and space.capacity < space.problem.size:
            # The Ritz vectors of the step before carry the three-term recurrence across the restart.
            kept = [top_eigenpairs(space.a - rho * space.b, max(block, space.capacity // 4))[1]]
            if previous is not None:
                kept.append(np.pad(previous, ((0, space.size - len(previous)), (0, 0)))[:, active])
            current = space.restart(np.hstack(kept))[:, :block]
        previous = current
        if not space.extend(directions):
            space.extend(ritz.residuals)


def _projected_newton(space: Subspace, rho: float) -> float:
    """Newton steps within the subspace, which cost no product."""
    d, spectrum = space.problem.d, np.linalg.eigvalsh(space.b)
    check_spectrum(spectrum, max(spectrum[-1], 0.0), 8, d)
    for _ in range(50):
        new = ratio(space.a, space.b, top_eigenpairs(space.a - rho * space.b, d)[1])
        rho, change = max(rho, new), new - rho
        if change <= 1e-8 * magnitude(rho):
            break
    return rho


def _error_in_f(problem: Problem, rho: float, ritz: Ritz) -> float:
    """How far f(rho) can lie above the sum of the top d Ritz values.

    With k Ritz pairs (Theta, R) and the rest of the spectrum below mu, A - rho B is at most
    diag(Theta + R'R/t, mu + t) for any t > 0. The next Ritz value plus its residual stands for mu.
    """
    d, values, norms = problem.d, ritz.values, ritz.norms
    if len(values) == problem.size:
        return 0.0

    def bound(count: int, k: int, mu: float) -> float:
        squares, gap = (norms[:k] ** 2).sum(), values[count - 1] - mu
        t = max(gap, np.sqrt(squares / count), 1e-300)
        return squares / t + count * max(t - gap, 0.0)

    bounds = [bound(d, k, values[k] + norms[k]) for k in range(d, len(values))]
    rank = problem.rank_of_a
    if rank and rank <= d and rho > 0:
        # Past the rank of A, no eigenvalue exceeds what B's ridge gives. That settles the huge tie among
        # directions that the data does not reach.
        ceiling = -rho * problem.B.source.ridge / problem.B.scale
        bounds.append(bound(rank, rank, ceiling) + np.abs(ceiling - values[rank:d]).sum())
    return float(min(bounds))


def _allowance(space: Subspace, rho: float, ritz: Ritz, tol: float) -> float:
    """The error in f that moves its root by a quarter of ``tol``, or that rounding causes anyway."""
    top = ritz.coefficients[:, : space.problem.d]
    return max(tol * magnitude(rho) * float(np.vdot(top, space.b @ top)) / 4, _rounding(space, rho))


def _rounding(space: Subspace, rho: float) -> float:
    size = np.linalg.norm(space.a) + magnitude(rho) * np.linalg.norm(space.b)
    return float(16 * space.problem.d * EPS * size)


def _certify(space: Subspace, rho: float, block: int, tol: float) -> float:
    """A point just past ``rho`` where f is not positive, so above the root; infinity if none is found."""
    problem, shift, limit = space.problem, 0.0, 0.0
    for _ in range(8):
        ritz = space.ritz(rho + shift, block)
        top = ritz.coefficients[:, : problem.d]
        slope = np.vdot(top, space.b @ top)
        f = ritz.values[: problem.d].sum() + _error_in_f(problem, rho + shift, ritz)
        if f <= _rounding(space, rho) and shift > 0:
            return float(rho + shift + max(f, 0.0) / slope)
        limit = limit or 4 * _allowance(space, rho, ritz, tol) / float(slope)
        shift = max(2 * shift + 1.5 * f / slope, 4 * EPS * magnitude(rho))
        if shift > max(limit, 4 * EPS * magnitude(rho)):
            break
    return np.inf


def _add_what_was_missed(space: Subspace, rho: float, block: int, rng: np.random.Generator) -> bool:
    """Look afresh for an eigenvector that belongs in the block, and add it to the subspace if there is one.

    The certificate trusts the Ritz values to be the largest, but restarts can lose a copy of a repeated one.
    """
    ritz = space.ritz(rho, block)
    value, vector = space.probe(rho, ritz, rng)
    if value <= ritz.values[-1] + 1e3 * _rounding(space, rho):
        return False
    space.restart(top_eigenpairs(space.a - rho * space.b, min(space.size, 2 * block))[1])
    return space.extend(vector) > 0


def check_denominator(problem: Problem) -> float:
    """Refuse a B that is indefinite or too singular: for certain if it is dense or small, else by Lanczos.

    Returns the ``floor`` for ``newton_lanczos``: about B's smallest eigenvalue if B is matrix-free, or zero.
    """
    B, d = problem.B, problem.d
    if isinstance(B.source, Scatter) and B.source.ridge > 0:
        return B.source.ridge / B.scale
    if isinstance(B.source, np.ndarray) or problem.size <= 500:
        if not _clearly_definite(B.toarray()):
            checked_spectrum(B.toarray(), d)
        return 0.0
    if sp.issparse(B.source):
        # A semidefinite matrix has a null vector for each zero on its diagonal.
        diagonal = np.sort(B.source.diagonal())
        check_spectrum(diagonal, diagonal[-1], 8, d)
    if isinstance(B.source, Scatter) and B.source.rows.shape[0] <= problem.size - d:
        check_spectrum(np.zeros(d), 1.0, problem.size, d)
    probe = Problem(Matrix(sp.csr_array(B.source.shape), "A", scale=1.0), B, d)
    for block, steps in ((1, 60), (min(d + 1, problem.size), 200)):
        space, largest = Subspace(probe, max(5 * block, 40)), 0.0
        space.extend(np.random.default_rng(1).standard_normal((block, problem.size)))
        for step, ritz in enumerate(islice(_lanczos_steps(space, 1.0, block, None), steps)):
            largest = max(largest, float(np.linalg.norm(space.b)))
            check_spectrum(-ritz.values, largest, problem.size, d)
            wanted = min(block, d) - 1
            settled = ritz.norms[: wanted + 1].max() < -0.1 * ritz.values[wanted]
            if step >= 30 and settled and -ritz.values[wanted] > problem.size * EPS * largest:
                return float(-ritz.values[0] - ritz.norms[0])
    return 0.0


def _clearly_definite(matrix: Array) -> bool:
    """Whether Cholesky succeeds with room to spare, at a tenth of the cost of the eigenvalues."""
    matrix[np.diag_indices(len(matrix))] -= max(len(matrix), 8) * EPS * np.linalg.norm(matrix)
    try:
        np.linalg.cholesky(matrix)
    except np.linalg.LinAlgError:
        return False
    return True
