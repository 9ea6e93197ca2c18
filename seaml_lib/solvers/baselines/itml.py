"""ITML's Bregman projections, for any bounds: fixed ones give ITML, adaptive ones SEA-ITML (Eq. 12)."""

from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.baselines.result import BaselineResult
from seaml_lib.solvers.compiled import compiled


class _Pairs(NamedTuple):
    differences: Array
    signs: Array  # +1 for a similar pair, -1 for a dissimilar one
    targets: Array
    gammas: Array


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
    pairs = _movable_pairs(differences, similar, targets, gamma)
    metric = np.eye(differences.shape[1])
    multipliers = np.zeros(len(pairs.signs))
    rng = np.random.default_rng(0)

    best = metric.copy()
    lower, upper = 0.0, np.inf  # they enclose the optimum
    for sweeps in range(max_iter + 1):
        # Each pair's squared distance over its bound.
        ratios = np.einsum("ij,ij->i", pairs.differences @ metric, pairs.differences) / pairs.targets
        excess = pairs.signs * (ratios - 1)
        violated = excess > 0
        eigenvalues = np.linalg.eigvalsh(metric)
        value = _divergence(eigenvalues, 1.0) + _divergence(ratios[violated], pairs.gammas[violated])
        if value < upper:
            best = metric.copy()
            upper = value
        lower = max(lower, _dual_value(pairs, multipliers, eigenvalues, stops_above=(1 - tol) * upper))
        gap = max(upper - lower, 0.0) / upper if upper > 0 else 0.0
        if gap <= tol or sweeps == max_iter:
            break
        # A satisfied pair without a multiplier would not move the metric. The margin keeps rounding from
        # deciding for a pair that lies on its bound, which would change the whole order.
        working = np.flatnonzero((excess > 1e-9) | (multipliers > 0))
        order = rng.permutation(working)
        sweep(metric, multipliers, pairs.differences, pairs.signs, pairs.targets, pairs.gammas, order)
    return BaselineResult((best + best.T) / 2, upper, gap, gap <= tol, max(sweeps, 1))


def _movable_pairs(differences: Array, similar: Array, targets: Array, gamma: float | Array) -> _Pairs:
    """Leave out the pairs of identical points, which no metric moves."""
    apart = differences.any(axis=1)
    if not apart.all():  # otherwise spare the copy
        differences = differences[apart]
    targets = targets[apart]
    if (targets <= 0).any():
        raise ValueError(f"ITML needs positive bounds, but one is {targets.min():g}. Use another bound rule.")
    return _Pairs(
        differences=np.ascontiguousarray(differences, dtype=float),
        signs=np.where(similar[apart], 1.0, -1.0),
        targets=targets,
        gammas=np.broadcast_to(gamma, apart.shape)[apart].astype(float),
    )


def _dual_value(pairs: _Pairs, multipliers: Array, eigenvalues: Array, stops_above: float) -> float:
    """A lower bound on the optimum, from the multipliers and the eigenvalues of their metric."""
    weights = pairs.signs * multipliers
    slack_term = pairs.gammas @ _log(1 - weights * pairs.targets / pairs.gammas)
    value = slack_term - _log(eigenvalues).sum()
    if value < stops_above:
        return float(value)
    # Before the run stops, rebuild inv(M) from the multipliers, so that drift cannot flatter the bound.
    inverse = np.eye(len(eigenvalues)) + (pairs.differences.T * weights) @ pairs.differences
    return float(slack_term + _log(np.linalg.eigvalsh(inverse)).sum())


def _log(values: Array) -> Array:
    """The logarithm, with minus infinity outside its domain."""
    return np.log(values, out=np.full(len(values), -np.inf), where=values > 0)


def _divergence(ratios: Array, weights: float | Array) -> float:
    """The LogDet divergence of diag(ratios) from the identity, with a weight on each term."""
    return float(np.sum(weights * (ratios - 1 - _log(ratios))))


@compiled(fastmath=True, error_model="numpy")
def sweep(
    metric: Array,
    multipliers: Array,
    differences: Array,
    signs: Array,
    targets: Array,
    gammas: Array,
    order: Array,
) -> None:
    """Project onto each pair's constraint in turn, changing `metric` and `multipliers` in place."""
    d = len(metric)
    image = np.empty(d)  # Mz
    for pair in order:
        distance = 0.0
        for row in range(d):
            total = 0.0
            for column in range(d):
                total += metric[row, column] * differences[pair, column]
            image[row] = total
            distance += total * differences[pair, row]
        if distance <= 0:
            continue
        sign = signs[pair]
        gamma = gammas[pair]
        inverse_slack = 1 / targets[pair] - sign * multipliers[pair] / gamma
        # The step that meets the constraint, unless it would make the multiplier negative.
        step = min(multipliers[pair], sign * gamma / (gamma + 1) * (1 / distance - inverse_slack))
        if step == 0:
            continue
        multipliers[pair] -= step
        # M += rank_one * (Mz)(Mz)'
        rank_one = sign * step / (1 - sign * step * distance)
        for row in range(d):
            scaled = rank_one * image[row]
            for column in range(d):
                metric[row, column] += scaled * image[column]
