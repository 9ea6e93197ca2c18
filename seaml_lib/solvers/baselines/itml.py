"""ITML's Bregman projections, for any bounds: fixed ones give ITML, adaptive ones SEA-ITML (Eq. 12)."""

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.baselines.result import BaselineResult
from seaml_lib.solvers.compiled import compiled


def solve_itml(
    differences: Array, similar: Array, targets: Array, gamma: float | Array, tol: float, max_iter: int
) -> BaselineResult:
    """Minimise D_ld(M, I) + gamma D_ld(diag(xi), diag(targets)), D_ld being the LogDet divergence.

    The constraints are z'Mz <= xi for a similar pair and z'Mz >= xi for a dissimilar one. `differences`
    is (n_pairs, d), `similar` is boolean, and `targets` holds each pair's bound on its squared distance.
    `gamma` may differ from pair to pair.

    Each projection maximises the dual over one multiplier. Taken in a fresh random order, they need
    about (1 + gamma) log(1 / tol) sweeps however many pairs there are; a fixed order can need hundreds
    of times more. The optimum is unique, so the order has its own constant seed.
    """
    apart = differences.any(axis=1)  # no metric moves a pair of identical points
    differences = np.ascontiguousarray(differences if apart.all() else differences[apart], dtype=float)
    signs, targets = np.where(similar[apart], 1.0, -1.0), targets[apart]
    if (targets <= 0).any():
        raise ValueError(f"ITML needs positive bounds, but one is {targets.min():g}. Use another bound rule.")
    gammas = np.broadcast_to(gamma, apart.shape)[apart].astype(float)
    metric = np.eye(differences.shape[1])
    multipliers = np.zeros(len(signs))
    order = np.random.default_rng(0)

    best, upper, lower = metric.copy(), np.inf, 0.0
    for sweeps in range(max_iter + 1):
        ratios = np.einsum("ij,ij->i", differences @ metric, differences) / targets
        violated = signs * (ratios - 1) > 0
        eigenvalues = np.linalg.eigvalsh(metric)
        value = _divergence(eigenvalues, 1.0) + _divergence(ratios[violated], gammas[violated])
        if value < upper:
            best, upper = metric.copy(), value
        weights = signs * multipliers
        slack_term = gammas @ _log(1 - weights * targets / gammas)
        bound = slack_term - _log(eigenvalues).sum()
        if not bound < (1 - tol) * upper:
            # Before stopping, rebuild inv(M) from the multipliers, so that drift cannot flatter the bound.
            inverse = np.eye(len(metric)) + (differences.T * weights) @ differences
            bound = slack_term + _log(np.linalg.eigvalsh(inverse)).sum()
        lower = max(lower, float(bound))
        gap = max(upper - lower, 0.0) / upper if upper > 0 else 0.0
        if gap <= tol or sweeps == max_iter:
            break
        # A satisfied pair without a multiplier would not move the metric. The margin keeps rounding from
        # deciding for a pair that lies on its bound, which would change the whole order.
        working = order.permutation(np.flatnonzero((signs * (ratios - 1) > 1e-9) | (multipliers > 0)))
        sweep(metric, multipliers, differences, signs, targets, gammas, working)
    return BaselineResult((best + best.T) / 2, upper, gap, gap <= tol, max(sweeps, 1))


def _log(values: Array) -> Array:
    """The logarithm, with minus infinity outside its domain."""
    return np.log(values, out=np.full(len(values), -np.inf), where=values > 0)


def _divergence(ratios: Array, weights: float | Array) -> float:
    return float(np.sum(weights * (ratios - 1 - _log(ratios))))


@compiled(fastmath=True, error_model="numpy")
def sweep(
    metric: Array,
    multipliers: Array,
    differences: Array,
    signs: Array,
    targets: Array,
    gammas: Array,
    working: Array,
) -> None:
    d = len(metric)
    image = np.empty(d)
    for pair in working:
        distance = 0.0
        for row in range(d):
            total = 0.0
            for column in range(d):
                total += metric[row, column] * differences[pair, column]
            image[row] = total
            distance += total * differences[pair, row]
        if distance <= 0:
            continue
        sign, gamma = signs[pair], gammas[pair]
        inverse_slack = 1 / targets[pair] - sign * multipliers[pair] / gamma
        step = min(multipliers[pair], sign * gamma / (gamma + 1) * (1 / distance - inverse_slack))
        if step == 0:
            continue
        multipliers[pair] -= step
        rank_one = sign * step / (1 - sign * step * distance)
        for row in range(d):
            scaled = rank_one * image[row]
            for column in range(d):
                metric[row, column] += scaled * image[column]
