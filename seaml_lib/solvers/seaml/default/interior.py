"""A primal-dual interior-point method, started near the solution.

Mehrotra's predictor and corrector with Nesterov-Todd scaling. The iteration count hardly depends on C or on
the data's scale, but each iteration factors a matrix of side min(n_pairs, d(d + 1)/2), so it gets few pairs.

The optimality conditions are M = G + S(b) + Y and v(M) - conjugate'(b) = slack - room, with the products
b * room, (ceiling - b) * slack and MY driven to zero together. The hinge has the ceiling C and conjugate 0.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg.lapack import dgesvd, dpotrf, dpotrs, dsyev, dsygv

from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.problem import Problem

_TO_BOUNDARY = 0.98  # the share of the way to the boundary that a step may go, as usual in such methods
_MAX_STEPS = 80  # far more than a run that makes progress needs
_UP_AND_DOWN = np.array([[1.0], [-1.0]])  # how a change of b moves b and ceiling - b


class _State(NamedTuple):
    """An iterate or a direction: M, Y, the rows (b, ceiling - b), and the rows (room, slack)."""

    M: Array
    Y: Array
    duals: Array
    margins: Array

    def moved(self, direction: "_State", length: float) -> "_State":
        return _State(*(here + length * change for here, change in zip(self, direction, strict=True)))

    def complementarity(self) -> float:
        return float(np.vdot(self.M, self.Y) + np.vdot(self.duals, self.margins))


def step_cost(n_pairs: int, d: int) -> float:
    """The floating-point operations of one iteration, overheads included.

    The terms are the Gram matrix and its Cholesky factor, then, fitted to timings, building the features,
    the d x d decompositions, and Python itself.
    """
    small, large = sorted((n_pairs, d * (d + 1) // 2))
    return small * small * (large + small / 2) + 100 * small * large + 300 * d**3 + 1e7


def interior_point(
    problem: Problem, ceiling: Array, factor: Array, multipliers: Array, gap: float
) -> Iterator[tuple[Array, Array, Array, float]]:
    """Yield (M, Y, b, estimated absolute gap) after each step, from a point whose gap is about ``gap``."""
    n_products = 2 * problem.shape[0] + problem.shape[1]
    state = _centred_start(problem, ceiling, factor, multipliers, gap / n_products)
    infeasibility = gap
    for _ in range(_MAX_STEPS):
        try:
            state, length = _step(problem, state, n_products)
        except np.linalg.LinAlgError:  # rounding has reached the boundary: nothing more to gain
            return
        infeasibility *= 1 - length
        yield state.M, state.Y, state.duals[0], state.complementarity() + infeasibility


def without_barrier(M: Array, Y: Array) -> Array:
    """A factor of M less the small eigenvalues that only the barrier keeps above zero."""
    values, vectors = np.linalg.eigh(M)
    opposed = np.einsum("ij,ij->j", vectors, Y @ vectors)
    keep = values / values[-1] > opposed / opposed.max()
    keep[-1] = True
    return vectors[:, keep] * np.sqrt(values[keep])


def _centred_start(
    problem: Problem, ceiling: Array, factor: Array, multipliers: Array, product: float
) -> _State:
    """A point near the given one at which every complementary product is about ``product``."""
    M = factor @ factor.T
    Y_factor = positive_factor(M - problem.scatter(multipliers))
    Y = Y_factor @ Y_factor.T
    floor = np.sqrt(product)
    balance = (np.trace(M) + floor) / (np.trace(Y) + np.trace(M) + floor)
    values, vectors = np.linalg.eigh(M - balance * Y)
    larger = (np.abs(values) + np.sqrt(values**2 + 4 * product * balance)) / 2
    values = np.where(values > 0, larger, product * balance / larger)

    violations = problem.violations(factor)
    margins = np.maximum(np.array([-violations, violations]), 0.0)
    least = product / (margins + 4 * product / ceiling)
    multipliers = np.clip(multipliers, least[0], ceiling - least[1])
    duals = np.array([multipliers, np.maximum(ceiling - multipliers, least[1])])
    violations -= problem.loss.conjugate_derivatives(duals[0], duals[1], problem.costs)[0]
    margins = np.maximum(np.array([-violations, violations]), product / duals)
    return _State((vectors * values) @ vectors.T, (vectors * (product / values)) @ vectors.T, duals, margins)


def _step(problem: Problem, state: _State, n_products: int) -> tuple[_State, float]:
    M, Y, duals, margins = state
    differences, signs = problem.differences, problem.signs
    scaling, unscaling, spectrum = _nesterov_todd(M, Y)
    slope, bend = problem.loss.conjugate_derivatives(duals[0], duals[1], problem.costs)
    softness = margins / duals
    solve = _newton_system(problem, scaling, softness[0] + softness[1] + bend)

    def scatter(multipliers: Array) -> Array:
        return (differences.T * (multipliers * signs)) @ differences

    stationarity = problem.offset + scatter(duals[0]) + Y - M
    shortfall = problem.targets - signs * np.einsum("ij,ij->i", differences @ M, differences) - slope
    point, roots = np.diag(spectrum), np.sqrt(spectrum[:, None] * spectrum)

    def longest(worst_eigenvalue: float, d_duals: Array, d_margins: Array) -> float:
        return -1 / min(worst_eigenvalue, (d_duals / duals).min(), (d_margins / margins).min(), -_TO_BOUNDARY)

    # The predictor aims at zero products. In the scaled space its changes of M and Y add up to -point.
    d_M, d_beta = solve(stationarity - Y, shortfall)
    d_duals = _UP_AND_DOWN * d_beta
    d_margins = -margins - softness * d_duals
    scaled = unscaling @ d_M @ unscaling.T
    values = _eigenvalues(scaled / roots)
    length = min(longest(min(values[0], -1 - values[-1]), d_duals, d_margins), 1.0)
    cross, pair_cross = scaled @ (-point - scaled), d_duals * d_margins
    before = state.complementarity()
    after = (1 - length) * before + length**2 * (cross.trace() + pair_cross.sum())

    # The corrector aims at products of the size that the predictor showed to be in reach.
    target = (after / before) ** 2 * before / n_products
    Y_target = np.diag(target / spectrum) - (cross + cross.T) / (spectrum[:, None] + spectrum)
    aims = (target - pair_cross) / duals
    matrix_side = stationarity - Y + unscaling.T @ Y_target @ unscaling
    d_M, d_beta = solve(matrix_side, shortfall + aims[0] - aims[1])
    d_Y = d_M - scatter(d_beta) - stationarity
    d_duals = _UP_AND_DOWN * d_beta
    d_margins = aims - margins - softness * d_duals
    worst = min(
        _eigenvalues(unscaling @ d_M @ unscaling.T / roots)[0],
        _eigenvalues(scaling.T @ d_Y @ scaling / roots)[0],
    )
    length = _TO_BOUNDARY * longest(worst, d_duals, d_margins)
    return state.moved(_State(d_M, d_Y, d_duals, d_margins), length), length


def _nesterov_todd(M: Array, Y: Array) -> tuple[Array, Array, Array]:
    """R, inv(R) and s such that inv(R) M inv(R)' = R'YR = diag(s)."""
    squares, vectors = _lapack(dsygv, Y, M, itype=3)
    if not squares[0] > 0:
        raise np.linalg.LinAlgError
    spectrum = np.sqrt(squares)
    scaling = vectors / np.sqrt(spectrum)
    return scaling, (Y @ scaling / spectrum).T, spectrum


def _eigenvalues(symmetric: Array) -> Array:
    return _lapack(dsyev, symmetric, compute_v=False)[0]


def _lapack(routine: Callable[..., Any], *matrices: Array, **options: Any) -> list[Array]:
    """At these sizes numpy's wrappers take as long as the routines themselves."""
    *results, failed = routine(*matrices, **options)
    if failed:
        raise np.linalg.LinAlgError
    return results


@cache
def _triangle(d: int) -> tuple[Array, Array, Array]:
    """The rows and columns of the upper triangle, and how often each entry occurs in the whole matrix."""
    rows, columns = np.triu_indices(d)
    return rows, columns, np.where(rows == columns, 1.0, 2.0)


def _newton_system(
    problem: Problem, scaling: Array, softness: Array
) -> Callable[[Array, Array], tuple[Array, Array]]:
    """A solver of X + inv(W) X inv(W) - S(b) = R and l_k z_k'X z_k + softness_k b_k = h_k, where W = RR'.

    In W's eigenbasis the first operator acts entry by entry, which leaves a ridge regression on the pairs.
    """
    n_pairs, d = problem.shape
    basis, singular, _ = _lapack(dgesvd, scaling)
    rows, columns, counts = _triangle(d)
    products = (singular[rows] * singular[columns]) ** 2
    gains, row_scale = np.sqrt(products / (1 + products) * counts), 1 / np.sqrt(softness)

    rotated = basis.T @ problem.differences.T
    weighted = rotated * (problem.signs * row_scale)
    features, first = np.empty((len(gains), n_pairs)), 0
    for row in range(d):
        np.multiply(rotated[row:], weighted[row], out=features[first : first + d - row])
        first += d - row
    features *= gains[:, None]

    by_pairs = n_pairs < len(features)
    gram = features.T @ features if by_pairs else features @ features.T
    gram.ravel()[:: len(gram) + 1] += 1
    (cholesky,) = _lapack(dpotrf, gram.T, lower=True, overwrite_a=True, clean=False)

    def solve(matrix_side: Array, pair_side: Array) -> tuple[Array, Array]:
        packed, pair_side = gains * (basis.T @ matrix_side @ basis)[rows, columns], row_scale * pair_side
        if by_pairs:
            residual = dpotrs(cholesky, pair_side - packed @ features, lower=True)[0]
            packed = packed + features @ residual
        else:
            packed = dpotrs(cholesky, packed + features @ pair_side, lower=True)[0]
            residual = pair_side - packed @ features
        half = np.zeros((d, d))
        half[rows, columns] = packed * gains / 2
        half = basis @ half @ basis.T
        return half + half.T, row_scale * residual

    return solve
