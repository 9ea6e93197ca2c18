"""What one round of ``factored.py`` hands to L-BFGS: a smooth objective, a start and a preconditioner."""

from typing import NamedTuple

import numpy as np
import scipy.linalg

from seaml_lib.linalg import Array, positive_factor, squared_norms
from seaml_lib.solvers.seaml.certificate import Point
from seaml_lib.solvers.seaml.default.lbfgs import Preconditioner
from seaml_lib.solvers.seaml.problem import Problem


class _Block(NamedTuple):
    """As many pairs as stay in the processor's cache."""

    differences: Array
    signs: Array
    targets: Array
    costs: Array
    centre: Array
    stiffness: Array


class SmoothedObjective:
    """Eq. (7) as a function of L, with the loss smoothed around the multipliers ``centre``."""

    def __init__(self, problem: Problem, centre: Array, stiffness: Array) -> None:
        self.problem = problem
        whole = _Block(problem.differences, problem.signs, problem.targets, problem.costs, centre, stiffness)
        self._blocks = []
        for rows in problem.blocks(len(centre)):
            self._blocks.append(_Block._make(array[rows] for array in whole))

    def __call__(self, L: Array) -> tuple[float, Array]:
        """The value, up to a constant, and the gradient 2(M - S)L, where S is the scatter of the slopes."""
        gram = L.T @ L
        SL = self.problem.offset @ L
        value = float(np.vdot(gram, gram) / 2 - np.vdot(L, SL))
        for differences, signs, targets, costs, centre, stiffness in self._blocks:
            mapped = differences @ L
            violations = targets - signs * squared_norms(mapped)
            loss, slopes = self.problem.loss.smoothed(violations, costs, centre, stiffness)
            value += loss
            mapped *= (slopes * signs)[:, None]
            SL += differences.T @ mapped
        return value, 2 * (L @ gram - SL)


def start_and_preconditioner(
    problem: Problem, point: Point, curvature: Array
) -> tuple[Array, Preconditioner]:
    """A factor of the right rank near ``point``, and an approximate inverse Hessian there.

    ``curvature`` is the second derivative of each pair's smoothed loss.
    """
    M = point.factor @ point.factor.T
    # L-BFGS cannot revive a zero column. A short projected gradient step on M adds and removes columns.
    # The trace of the Hessian bounds its largest eigenvalue; sqrt(d) allows for the pairs' unlike directions.
    lipschitz = 1 + curvature @ problem.distances**2 / np.sqrt(len(M))
    L = positive_factor(M + (point.S - M) / lipschitz)
    if L.size == 0:
        return L, lambda gradient: gradient

    learned_distances = np.maximum(problem.signs * (problem.targets - point.violations), 0.0)
    loss_part = problem.weighted_scatter(curvature * learned_distances)
    return L, _preconditioner(L, loss_part, Y=M - point.S)


def _preconditioner(L: Array, loss_part: Array, Y: Array) -> Preconditioner:
    """A function that multiplies a gradient by an approximate inverse Hessian at ``L``.

    Column j of L has a Hessian of about share_j * common + 2Y, and one basis diagonalises them all.
    """
    # The second value keeps the matrix definite despite rounding.
    regulariser_part = max(3 * np.vdot(L, L), 1e-13 * np.abs(loss_part).sum())
    common = 4 * loss_part + regulariser_part * np.eye(len(L))
    sizes = squared_norms(L.T)
    shares = sizes / sizes.sum() + 0.02 / len(sizes)  # the floor keeps a tiny column from taking huge steps
    values, basis = scipy.linalg.eigh(Y, common, check_finite=False)
    inverse = 1 / (shares + 2 * np.abs(values)[:, None])
    return lambda gradient: basis @ (inverse * (basis.T @ gradient))
