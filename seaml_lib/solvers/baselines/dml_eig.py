"""DML-eig (Ying and Li, 2012): push the closest dissimilar pairs apart at a fixed spread of similar ones."""

from functools import partial
from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array, squared_norms
from seaml_lib.solvers.baselines.lbfgs import minimise_factor
from seaml_lib.solvers.baselines.result import BaselineResult

_NEGLIGIBLE_WEIGHT = 1e-9
_STEPS_BETWEEN_CHECKS = 25


class _Maximum(NamedTuple):
    factor: Array
    value: float
    gap: float
    n_iter: int


def solve_dml_eig(
    differences: Array,
    similar: Array,
    counts: Array,
    *,
    smoothing: float,
    ridge: float,
    tol: float,
    max_iter: int,
) -> BaselineResult:
    """Maximise -t log mean exp(-z'Mz / t) over the dissimilar pairs, subject to <S, M> = 1 and M PSD.

    S is the mean of zz' over the similar pairs, plus `ridge` times its mean eigenvalue. The temperature t
    is `smoothing` times the mean dissimilar distance under M = inv(S) / d; as it falls, the objective
    becomes the smallest dissimilar distance. `differences` is (n_pairs, d) and `similar` is boolean;
    `counts` weights the means.

    After whitening by S the constraint is tr M = 1, so the gradient's largest eigenvalue bounds the
    optimum. The authors step along its eigenvector (Frank-Wolfe); L-BFGS on a factor of M reaches the
    same optimum in far fewer steps, and the eigenvalue certifies it.
    """
    d = differences.shape[1]
    whitening = _whiten_similar_pairs(differences, similar, counts, ridge)
    apart = differences[~similar] @ whitening
    shares = counts[~similar] / counts[~similar].sum()
    temperature = smoothing * (shares @ squared_norms(apart)) / d

    result = _maximise_soft_minimum(apart, shares, temperature, tol, max_iter)
    factor = whitening @ result.factor
    return BaselineResult(factor @ factor.T, result.value, result.gap, result.gap <= tol, result.n_iter)


def _whiten_similar_pairs(differences: Array, similar: Array, counts: Array, ridge: float) -> Array:
    """The matrix that maps differences so that the similar pairs' scatter, with its ridge, is I."""
    close = differences[similar]
    scatter = (close.T * counts[similar]) @ close / counts[similar].sum()
    spread, axes = np.linalg.eigh(scatter)
    typical = spread.mean() or np.mean(differences**2)
    return axes / np.sqrt(np.maximum(spread, 0) + ridge * typical)


def _maximise_soft_minimum(
    apart: Array, shares: Array, temperature: float, tol: float, max_iter: int
) -> _Maximum:
    """The factor L, with tr(LL') = 1, that maximises the soft minimum of the dissimilar pairs' distances.

    `apart` holds their whitened differences, and `shares` their weights, which add up to one.
    """
    d = apart.shape[1]
    factor = np.eye(d) / np.sqrt(d)
    best = factor
    lower, upper = -np.inf, np.inf  # they enclose the optimum
    working = np.zeros(len(apart), dtype=bool)
    n_iter = 0
    stalled = False
    while True:
        distances = squared_norms(apart @ factor)
        value, weights = _soft_minimum(distances, shares, temperature)
        if value > lower:
            best = factor
            lower = value
        upper = min(upper, value + _steepest_slope(apart, weights) - weights @ distances)
        gap = float(max(upper - lower, 0.0) / upper)
        if gap <= tol or n_iter >= max_iter or stalled:
            return _Maximum(best, lower, gap, max(n_iter, 1))

        # The working set leaves out pairs that together carry far less weight than `tol`.
        working |= weights > tol / (10 * len(weights))
        loss = partial(_loss, apart[working], shares[working], temperature)
        budget = min(max(_STEPS_BETWEEN_CHECKS, n_iter // 2), max_iter - n_iter)
        factor, steps = minimise_factor(loss, factor, budget)
        factor = factor / np.linalg.norm(factor)
        n_iter += steps
        stalled = steps == 0


def _steepest_slope(apart: Array, weights: Array) -> float:
    """The largest eigenvalue of the gradient, which is the weighted scatter of the pairs."""
    heavy = weights > _NEGLIGIBLE_WEIGHT / len(weights)
    gradient = (apart[heavy].T * weights[heavy]) @ apart[heavy]
    return np.linalg.eigvalsh(gradient)[-1]


def _soft_minimum(distances: Array, shares: Array, temperature: float) -> tuple[float, Array]:
    """A smooth minimum of the distances, -t log sum(shares exp(-distances / t)), and its gradient."""
    smallest = distances.min()  # without this shift, every term would underflow
    exponents = np.maximum((smallest - distances) / temperature, -200)  # denormal numbers are slow
    terms = shares * np.exp(exponents)
    total = terms.sum()
    return float(smallest - temperature * np.log(total)), terms / total


def _loss(apart: Array, shares: Array, temperature: float, factor: Array) -> tuple[float, Array]:
    """Minus the soft minimum under M = LL' / tr(LL'), in units of the temperature, and its gradient."""
    images = apart @ factor
    trace = np.vdot(factor, factor)
    distances = squared_norms(images) / trace
    value, weights = _soft_minimum(distances, shares, temperature)
    images *= weights[:, None]
    gradient = 2 / trace * (apart.T @ images - (weights @ distances) * factor)
    return -value / temperature, gradient / -temperature
