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
    problem = _Problem(differences, np.where(similar, -1.0, 1.0), costs)
    start = np.eye(differences.shape[1]) / np.sqrt(squared_norms(problem.whitened).mean())

    def within_tol(factor: Array, values: list[float]) -> bool:
        return len(values) % _STEPS_BETWEEN_CHECKS == 0 and problem.certify(factor)[-1] <= tol

    factor, n_iter = minimise_factor(problem.evaluate, start, max_iter, within_tol)
    metric, bias, objective, gap = problem.certify(factor)
    return BaselineResult(metric, objective, gap, gap <= tol, max(n_iter, 1), bias)


class _Problem:
    """The objective as a function of a factor in whitened coordinates, where it is far better conditioned."""

    def __init__(self, differences: Array, signs: Array, costs: Array) -> None:
        self.differences, self.signs, self.costs = differences, signs, costs
        spread, axes = np.linalg.eigh((differences.T * costs) @ differences / costs.sum())
        # Along axes of little spread the ridge, not the loss, sets the curvature.
        self.whitening = axes / np.sqrt(np.maximum(spread, 0) + costs.sum() ** -0.5)
        self.whitened = differences @ self.whitening

    def evaluate(self, whitened_factor: Array) -> tuple[float, Array]:
        factor = self.whitening @ whitened_factor
        mapped = self.differences @ factor
        _, loss, errors = self._fit_bias(squared_norms(mapped))
        gram = factor.T @ factor
        pull = self.differences.T @ (mapped * (self.costs * errors * self.signs)[:, None])
        return np.sum(gram**2) / 2 + loss, 2 * self.whitening.T @ (factor @ gram - pull)

    def certify(self, whitened_factor: Array) -> tuple[Array, float, float, float]:
        factor = self.whitening @ whitened_factor
        mapped = self.differences @ factor
        bias, loss, errors = self._fit_bias(squared_norms(mapped))
        metric = factor @ factor.T
        primal = float(np.sum(metric**2) / 2 + loss)
        pull = (self.differences.T * (self.costs * errors * self.signs)) @ self.differences
        positive = np.linalg.eigvalsh(pull).clip(0)
        dual = self.costs @ (entr(errors) + entr(1 - errors)) - np.sum(positive**2) / 2
        return metric, bias, primal, float((primal - dual) / primal)

    def _fit_bias(self, distances: Array) -> tuple[float, float, Array]:
        """The best bias, the loss there, and each pair's probability of the wrong label."""

        def slope(bias: float) -> float:
            return (self.costs * self.signs) @ expit(self.signs * (bias - distances))

        reach = 50 + np.log(self.costs.sum() / self.costs.min())
        bias = brentq(slope, -reach, 2 * distances.max() + reach, maxiter=500)
        margins = self.signs * (bias - distances)
        return bias, self.costs @ np.logaddexp(0, margins), expit(margins)
