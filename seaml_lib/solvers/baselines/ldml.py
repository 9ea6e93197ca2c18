"""LDML (Guillaumin, Verbeek and Schmid, 2009): logistic regression on a pair's learned distance."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import entr, expit

from seaml_lib.linalg import Array, squared_norms
from seaml_lib.solvers.baselines.lbfgs import minimise_factor
from seaml_lib.solvers.baselines.result import BaselineResult

_STEPS_BETWEEN_CHECKS = 10


def solve_ldml(
    differences: Array, similar: Array, costs: Array, *, tol: float = 1e-3, max_iter: int = 2000
) -> BaselineResult:
    """Minimise ||M||^2 / 2 - sum_k costs_k log p_k over PSD M and a bias b.

    p_k is the probability of pair k's label, where P(similar) = sigmoid(b - z'Mz). The ridge gives separable
    pairs an optimum. L-BFGS works on a square factor of M, with b solved exactly at each step; the losses'
    slopes are then a feasible dual point, so the run stops on a duality gap.
    """
    signs = np.where(similar, -1.0, 1.0)
    # L-BFGS works in whitened coordinates, where the problem is far better conditioned. Along axes of little
    # spread the ridge, not the loss, sets the curvature.
    spread, axes = np.linalg.eigh((differences.T * costs) @ differences / costs.sum())
    whitening = axes / np.sqrt(np.maximum(spread, 0) + costs.sum() ** -0.5)
    start = np.eye(len(axes)) / np.sqrt(squared_norms(differences @ whitening).mean())

    def evaluate(whitened_factor: Array) -> tuple[float, Array]:
        factor = whitening @ whitened_factor
        mapped, gram = differences @ factor, factor.T @ factor
        _, loss, errors = _fit_bias(squared_norms(mapped), signs, costs)
        pull = differences.T @ (mapped * (costs * errors * signs)[:, None])
        return np.sum(gram**2) / 2 + loss, 2 * whitening.T @ (factor @ gram - pull)

    def certify(whitened_factor: Array, n_iter: int) -> BaselineResult:
        factor = whitening @ whitened_factor
        bias, loss, errors = _fit_bias(squared_norms(differences @ factor), signs, costs)
        metric = factor @ factor.T
        primal = float(np.sum(metric**2) / 2 + loss)
        positive = np.linalg.eigvalsh((differences.T * (costs * errors * signs)) @ differences).clip(0)
        dual = costs @ (entr(errors) + entr(1 - errors)) - np.sum(positive**2) / 2
        gap = float((primal - dual) / primal)
        return BaselineResult(metric, primal, gap, gap <= tol, max(n_iter, 1), bias)

    def within_tol(factor: Array, values: list[float]) -> bool:
        return len(values) % _STEPS_BETWEEN_CHECKS == 0 and certify(factor, len(values)).converged

    return certify(*minimise_factor(evaluate, start, max_iter, within_tol))


def _fit_bias(distances: Array, signs: Array, costs: Array) -> tuple[float, float, Array]:
    """The best bias, the loss there, and each pair's probability of the wrong label."""

    def slope(bias: float) -> float:
        return (costs * signs) @ expit(signs * (bias - distances))

    reach = 50 + np.log(costs.sum() / costs.min())
    bias = brentq(slope, -reach, 2 * distances.max() + reach, maxiter=500)
    margins = signs * (bias - distances)
    return bias, costs @ np.logaddexp(0, margins), expit(margins)
