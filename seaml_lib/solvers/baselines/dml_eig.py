"""DML-eig (Ying and Li, 2012): push the closest dissimilar pairs apart at a fixed spread of similar ones."""

from functools import partial

import numpy as np

from seaml_lib.linalg import Array, squared_norms
from seaml_lib.solvers.baselines.lbfgs import minimise_factor
from seaml_lib.solvers.baselines.result import BaselineResult

_NEGLIGIBLE_WEIGHT = 1e-9
_STEPS_BETWEEN_CHECKS = 25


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
    close, shares = differences[similar], counts[~similar] / counts[~similar].sum()
    spread, axes = np.linalg.eigh((close.T * counts[similar]) @ close / counts[similar].sum())
    typical = spread.mean() or np.mean(differences**2)
    whitening = axes / np.sqrt(np.maximum(spread, 0) + ridge * typical)
    apart = differences[~similar] @ whitening
    temperature = smoothing * (shares @ squared_norms(apart)) / d

    factor = np.eye(d) / np.sqrt(d)
    best, lower, upper, n_iter = factor, -np.inf, np.inf, 0
    working = np.zeros(len(apart), dtype=bool)
    stalled = False
    while True:
        distances = squared_norms(apart @ factor)
        value, weights = _soft_minimum(distances, shares, temperature)
        if value > lower:
            best, lower = factor, value
        heavy = weights > _NEGLIGIBLE_WEIGHT / len(weights)
        steepest = np.linalg.eigvalsh((apart[heavy].T * weights[heavy]) @ apart[heavy])[-1]
        upper = min(upper, value + steepest - weights @ distances)
        gap = max(upper - lower, 0.0) / upper
        if gap <= tol or n_iter >= max_iter or stalled:
            metric = whitening @ best @ (whitening @ best).T
            return BaselineResult(metric, lower, float(gap), bool(gap <= tol), max(n_iter, 1))
        # The working set leaves out pairs that together carry far less weight than `tol`.
        working |= weights > tol / (10 * len(weights))
        loss = partial(_loss, apart[working], shares[working], temperature)
        budget = min(max(_STEPS_BETWEEN_CHECKS, n_iter // 2), max_iter - n_iter)
        factor, steps = minimise_factor(loss, factor, budget)
        factor = factor / np.linalg.norm(factor)
        n_iter, stalled = n_iter + steps, steps == 0


def _soft_minimum(distances: Array, shares: Array, temperature: float) -> tuple[float, Array]:
    """The soft minimum and its gradient; shifted by the true minimum, or every term would underflow."""
    smallest = distances.min()
    exponents = np.maximum((smallest - distances) / temperature, -200)  # denormal numbers are slow
    terms = shares * np.exp(exponents)
    total = terms.sum()
    return float(smallest - temperature * np.log(total)), terms / total


def _loss(apart: Array, shares: Array, temperature: float, factor: Array) -> tuple[float, Array]:
    """Minus the soft minimum under M = LL' / tr(LL'), in units of the temperature, and its gradient."""
    images, trace = apart @ factor, np.vdot(factor, factor)
    distances = squared_norms(images) / trace
    value, weights = _soft_minimum(distances, shares, temperature)
    images *= weights[:, None]
    gradient = 2 / trace * (apart.T @ images - (weights @ distances) * factor)
    return -value / temperature, gradient / -temperature
