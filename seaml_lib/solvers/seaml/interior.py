"""A primal-dual interior-point method, started near the solution.

Mehrotra's predictor and corrector with Nesterov-Todd scaling. The iteration count hardly depends on C or on
the data's scale, but each iteration factors a matrix of side min(n_pairs, d(d + 1)/2), so it gets few pairs.

The optimality conditions are M = G + S(b) + Y and v(M) - conjugate'(b) = slack - room, with the products
b * room, (ceiling - b) * slack and MY driven to zero together. The hinge has the ceiling C and conjugate 0.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dpotrf, dpotrs

from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.problem import Problem

_TO_BOUNDARY = 0.98
_MAX_STEPS = 80


class _State(NamedTuple):
    """An iterate or a direction: M, Y, the rows (b, ceiling - b), and the rows (room, slack)."""

    metric: Array
    cone: Array
    duals: Array
    margins: Array

    def moved(self, direction: "_State", length: float) -> "_State":
        return _State(*(here + length * change for here, change in zip(self, direction, strict=True)))

    def complementarity(self) -> float:
        return float(np.vdot(self.metric, self.cone) + np.vdot(self.duals, self.margins))


def step_cost(n_pairs: int, d: int) -> float:
    """The floating-point operations of one iteration, overheads included."""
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
        yield state.metric, state.cone, state.duals[0], state.complementarity() + infeasibility


def without_barrier(metric: Array, cone: Array) -> Array:
    """A factor of M less the small eigenvalues that only the barrier keeps above zero."""
    values, vectors = np.linalg.eigh(metric)
    opposed = np.einsum("ij,ij->j", vectors, cone @ vectors)
    keep = values / values[-1] > opposed / opposed.max()
    keep[-1] = True
    return vectors[:, keep] * np.sqrt(values[keep])


def _centred_start(
    problem: Problem, ceiling: Array, factor: Array, multipliers: Array, product: float
) -> _State:
    """A point near the given one at which every complementary product is about ``product``."""
    metric = factor @ factor.T
    cone_factor = positive_factor(metric - problem.pull(multipliers))
    cone = cone_factor @ cone_factor.T
    floor = np.sqrt(product)
    balance = (np.trace(metric) + floor) / (np.trace(cone) + np.trace(metric) + floor)
    values, vectors = np.linalg.eigh(metric - balance * cone)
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
    metric, cone, duals, margins = state
    differences, signs = problem.differences, problem.signs

    # Nesterov-Todd scaling R: inv(R) M inv(R)' = R'YR = diag(spectrum).
    lower, cone_lower = np.linalg.cholesky(metric), np.linalg.cholesky(cone)
    left, spectrum, right = np.linalg.svd(cone_lower.T @ lower)
    root = np.sqrt(spectrum)
    scaling, unscaling = lower @ right.T / root, (cone_lower @ left / root).T
    slope, bend = problem.loss.conjugate_derivatives(duals[0], duals[1], problem.costs)
    solve = _newton_system(problem, scaling, (margins / duals).sum(axis=0) + bend)

    def scatter(multipliers: Array) -> Array:
        return (differences.T * (multipliers * signs)) @ differences

    stationarity = problem.offset + scatter(duals[0]) + cone - metric
    feasibility = problem.targets - signs * np.einsum("ij,ij->i", differences @ metric, differences)
    feasibility += margins[0] - margins[1] - slope

    def direction(cone_target: Array, pair_targets: Array) -> tuple[_State, Array, float]:
        """The Newton direction, its matrix parts in the scaled space, and the longest step along it."""
        per_dual = pair_targets / duals
        matrix_side = stationarity + unscaling.T @ cone_target @ unscaling
        d_metric, d_multipliers = solve(matrix_side, feasibility + per_dual[0] - per_dual[1])
        d_cone = d_metric - scatter(d_multipliers) - stationarity
        d_duals = np.array([d_multipliers, -d_multipliers])
        d_margins = per_dual - margins * d_duals / duals
        scaled = np.array([unscaling @ d_metric @ unscaling.T, scaling.T @ d_cone @ scaling])
        worst = np.linalg.eigvalsh(scaled / np.outer(root, root)).min()
        worst = min(worst, (d_duals / duals).min(), (d_margins / margins).min())
        return _State(d_metric, d_cone, d_duals, d_margins), scaled, -1 / min(worst, -_TO_BOUNDARY)

    predictor, scaled, length = direction(-np.diag(spectrum), -duals * margins)
    before = state.complementarity()
    target = (state.moved(predictor, min(length, 1.0)).complementarity() / before) ** 2 * before / n_products
    cross = scaled[0] @ scaled[1]
    cone_target = np.diag(target / spectrum - spectrum) - (cross + cross.T) / np.add.outer(spectrum, spectrum)
    corrector, _, length = direction(
        cone_target, target - duals * margins - predictor.duals * predictor.margins
    )
    return state.moved(corrector, _TO_BOUNDARY * length), _TO_BOUNDARY * length


def _newton_system(
    problem: Problem, scaling: Array, softness: Array
) -> Callable[[Array, Array], tuple[Array, Array]]:
    """A solver of X + inv(W) X inv(W) - S(b) = R and l_k z_k'X z_k + softness_k b_k = h_k, where W = RR'.

    In W's eigenbasis the first operator acts entry by entry, which leaves a ridge regression on the pairs.
    """
    n_pairs, d = problem.shape
    basis, singular, _ = np.linalg.svd(scaling)
    products = np.outer(singular, singular) ** 2
    gains = np.sqrt(products / (1 + products) * (2 - np.eye(d)))
    upper = np.triu(np.ones((d, d), dtype=bool))
    packed_gains, row_scale = gains[upper], 1 / np.sqrt(softness)

    rotated = basis.T @ problem.differences.T
    weighted = rotated * (problem.signs * row_scale)
    features, first = np.empty((len(packed_gains), n_pairs)), 0
    for row in range(d):
        np.multiply(rotated[row:], weighted[row], out=features[first : first + d - row])
        first += d - row
    features *= packed_gains[:, None]

    by_pairs = n_pairs < len(features)
    gram = features.T @ features if by_pairs else features @ features.T
    gram.flat[:: len(gram) + 1] += 1
    cholesky, failed = dpotrf(gram.T, lower=True, overwrite_a=True, clean=False)
    if failed:
        raise np.linalg.LinAlgError

    def solve(matrix_side: Array, pair_side: Array) -> tuple[Array, Array]:
        packed, pair_side = packed_gains * (basis.T @ matrix_side @ basis)[upper], row_scale * pair_side
        if by_pairs:
            residual = dpotrs(cholesky, pair_side - packed @ features, lower=True)[0]
            packed = packed + features @ residual
        else:
            packed = dpotrs(cholesky, packed + features @ pair_side, lower=True)[0]
            residual = pair_side - packed @ features
        half = np.zeros((d, d))
        half[upper] = packed * packed_gains / 2
        half = basis @ half @ basis.T
        return half + half.T, row_scale * residual

    return solve
