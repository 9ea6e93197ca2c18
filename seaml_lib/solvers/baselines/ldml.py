"""LDML (Guillaumin, Verbeek and Schmid, 2009): logistic regression on a pair's learned distance."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import entr, expit

from seaml_lib.linalg import Array, squared_norms
from seaml_lib.solvers.baselines.lbfgs import minimise_factor
from seaml_lib.solvers.baselines.result import BaselineResult

_STEPS_BETWEEN_CHECKS = 10


class _Problem(NamedTuple):
    differences: Array
    signs: Array  # -1 for a similar pair, +1 for a dissimilar one
    costs: Array


class _BiasFit(NamedTuple):
    bias: float
    loss: float
    errors: Array  # each pair's probability of the wrong label


def solve_ldml(
    differences: Array, similar: Array, costs: Array, *, tol: float = 1e-3, max_iter: int = 2000
) -> BaselineResult:
    """Minimise ||M||^2 / 2 - sum_k costs_k log p_k over PSD M and a bias b.

    p_k is the probability of pair k's label, where P(similar) = sigmoid(b - z'Mz). The ridge gives separable
    pairs an optimum. L-BFGS works on a square factor of M, with b solved exactly at each step; the losses'
    slopes are then a feasible dual point, so the run stops on a duality gap.
    """
    problem = _Problem(differences, np.where(similar, -1.0, 1.0), costs)
    whitening = _whitening(differences, costs)
    start = np.eye(len(whitening)) / np.sqrt(squared_norms(differences @ whitening).mean())

    def evaluate(whitened_factor: Array) -> tuple[float, Array]:
        value, half_gradient = _objective(problem, whitening @ whitened_factor)
        return value, 2 * whitening.T @ half_gradient

    def within_tol(whitened_factor: Array, values: list[float]) -> bool:
        """Whether the duality gap is within `tol`. It is computed only every few steps."""
        if len(values) % _STEPS_BETWEEN_CHECKS:
            return False
        return _certify(problem, whitening @ whitened_factor, tol, len(values)).converged

    whitened_factor, n_iter = minimise_factor(evaluate, start, max_iter, within_tol)
    return _certify(problem, whitening @ whitened_factor, tol, n_iter)


def _whitening(differences: Array, costs: Array) -> Array:
    """The matrix that maps differences to about unit spread, where L-BFGS needs far fewer steps."""
    spread, axes = np.linalg.eigh((differences.T * costs) @ differences / costs.sum())
    # Along axes of little spread the ridge, not the loss, sets the curvature.
    return axes / np.sqrt(np.maximum(spread, 0) + costs.sum() ** -0.5)


def _objective(problem: _Problem, factor: Array) -> tuple[float, Array]:
    """The objective at M = LL', and half its gradient with respect to L."""
    mapped = problem.differences @ factor
    gram = factor.T @ factor
    fit = _fit_bias(problem, squared_norms(mapped))
    slopes = problem.costs * fit.errors * problem.signs
    pull = problem.differences.T @ (mapped * slopes[:, None])
    return np.sum(gram**2) / 2 + fit.loss, factor @ gram - pull


def _certify(problem: _Problem, factor: Array, tol: float, n_iter: int) -> BaselineResult:
    """The result at M = LL', with its duality gap."""
    fit = _fit_bias(problem, squared_norms(problem.differences @ factor))
    metric = factor @ factor.T
    primal = float(np.sum(metric**2) / 2 + fit.loss)

    slopes = problem.costs * fit.errors * problem.signs
    eigenvalues = np.linalg.eigvalsh((problem.differences.T * slopes) @ problem.differences)
    entropy = problem.costs @ (entr(fit.errors) + entr(1 - fit.errors))
    dual = entropy - np.sum(eigenvalues.clip(0) ** 2) / 2

    gap = float((primal - dual) / primal)
    return BaselineResult(metric, primal, gap, gap <= tol, max(n_iter, 1), fit.bias)


def _fit_bias(problem: _Problem, distances: Array) -> _BiasFit:
    """Find the bias at which the loss of these distances is least."""

    def slope(bias: float) -> float:
        return (problem.costs * problem.signs) @ expit(problem.signs * (bias - distances))

    reach = 50 + np.log(problem.costs.sum() / problem.costs.min())  # far enough for the slope to change sign
    bias = brentq(slope, -reach, 2 * distances.max() + reach, maxiter=500)
    margins = problem.signs * (bias - distances)
    return _BiasFit(bias, loss=problem.costs @ np.logaddexp(0, margins), errors=expit(margins))
