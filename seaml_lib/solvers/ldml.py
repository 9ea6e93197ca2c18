"""LDML (Guillaumin, Verbeek and Schmid, 2009): logistic regression on a pair's learned distance."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import OptimizeResult, brentq, minimize
from scipy.special import entr, expit

from seaml_lib.linalg import Array, squared_norms

_STEPS_BETWEEN_CHECKS = 10


@dataclass(frozen=True)
class LDMLResult:
    """The metric, the bias b, the objective and its relative duality gap."""

    metric: Array
    bias: float
    objective: float
    gap: float
    converged: bool
    n_iter: int


def solve_ldml(
    differences: Array, similar: Array, costs: Array, *, tol: float = 1e-3, max_iter: int = 2000
) -> LDMLResult:
    """Minimise ||M||^2 / 2 - sum_k costs_k log p_k over PSD M and a bias b.

    p_k is the probability of pair k's label, where P(similar) = sigmoid(b - z'Mz). The ridge gives separable
    pairs an optimum. L-BFGS works on a square factor of M, with b solved exactly at each step; the losses'
    slopes are then a feasible dual point, so the run stops on a duality gap.
    """
    problem = _Problem(differences, np.where(similar, -1.0, 1.0), costs)
    factor = np.eye(differences.shape[1]).ravel() / np.sqrt(squared_norms(problem.whitened).mean())
    n_iter = 0

    def stop_at_tol(intermediate_result: OptimizeResult) -> None:
        nonlocal n_iter
        n_iter += 1
        if n_iter % _STEPS_BETWEEN_CHECKS == 0 and problem.certify(intermediate_result.x)[-1] <= tol:
            raise StopIteration

    options = {"maxiter": max_iter, "maxfun": 20 * max_iter, "ftol": 0, "gtol": 0}
    found = minimize(
        problem.evaluate, factor, jac=True, method="L-BFGS-B", callback=stop_at_tol, options=options
    )
    metric, bias, objective, gap = problem.certify(found.x)
    return LDMLResult(metric, bias, objective, gap, gap <= tol, max(n_iter, 1))


class _Problem:
    """The objective as a function of a factor in whitened coordinates, where it is far better conditioned."""

    def __init__(self, differences: Array, signs: Array, costs: Array) -> None:
        self.differences, self.signs, self.costs = differences, signs, costs
        spread, axes = np.linalg.eigh((differences.T * costs) @ differences / costs.sum())
        # Along axes of little spread the ridge, not the loss, sets the curvature.
        self.whitening = axes / np.sqrt(np.maximum(spread, 0) + costs.sum() ** -0.5)
        self.whitened = differences @ self.whitening

    def evaluate(self, flat: Array) -> tuple[float, Array]:
        factor, mapped = self._map(flat)
        _, loss, errors = self._fit_bias(squared_norms(mapped))
        gram = factor.T @ factor
        pull = self.differences.T @ (mapped * (self.costs * errors * self.signs)[:, None])
        return np.sum(gram**2) / 2 + loss, (2 * self.whitening.T @ (factor @ gram - pull)).ravel()

    def certify(self, flat: Array) -> tuple[Array, float, float, float]:
        factor, mapped = self._map(flat)
        bias, loss, errors = self._fit_bias(squared_norms(mapped))
        metric = factor @ factor.T
        primal = float(np.sum(metric**2) / 2 + loss)
        pull = (self.differences.T * (self.costs * errors * self.signs)) @ self.differences
        dual = (
            self.costs @ (entr(errors) + entr(1 - errors)) - np.sum(np.linalg.eigvalsh(pull).clip(0) ** 2) / 2
        )
        return metric, bias, primal, float((primal - dual) / primal)

    def _map(self, flat: Array) -> tuple[Array, Array]:
        factor = self.whitening @ flat.reshape(self.whitening.shape)
        return factor, self.differences @ factor

    def _fit_bias(self, distances: Array) -> tuple[float, float, Array]:
        """The best bias, the loss there, and each pair's probability of the wrong label."""

        def slope(bias: float) -> float:
            return (self.costs * self.signs) @ expit(self.signs * (bias - distances))

        reach = 50 + np.log(self.costs.sum() / self.costs.min())
        bias = brentq(slope, -reach, 2 * distances.max() + reach, maxiter=500)
        margins = self.signs * (bias - distances)
        return bias, self.costs @ np.logaddexp(0, margins), expit(margins)
