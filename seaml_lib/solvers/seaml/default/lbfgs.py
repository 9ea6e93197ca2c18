"""Preconditioned L-BFGS on a matrix.

scipy's takes no preconditioner, and its own work an iteration exceeds one evaluation of a small problem.
"""

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from seaml_lib.linalg import Array

Objective = Callable[[Array], tuple[float, Array]]  # gives the value and the gradient
Preconditioner = Callable[[Array], Array]  # multiplies a gradient by an approximate inverse Hessian

_MEMORY = 8  # the textbook range is 3 to 20
_SUFFICIENT_DECREASE = 1e-4  # Armijo's condition, at its usual value
_MAX_TRIALS = 30  # of one line search; each at least halves the step


class _Secant(NamedTuple):
    """A past step s, the change y of the gradient along it, and 1 / s'y."""

    step: Array
    change: Array
    weight: float


class _Move(NamedTuple):
    """A step that a line search accepted, with the value and the gradient at its end."""

    step: Array
    value: float
    gradient: Array


def descend(
    function: Objective, start: Array, precondition: Preconditioner, *, enough: float, max_evaluations: int
) -> tuple[Array, int]:
    """Minimise until a step promises a decrease below ``enough``. Returns the point and the evaluations."""
    point = start
    value, gradient = function(point)
    evaluations = 1
    hessian = _InverseHessian(precondition)
    while evaluations < max_evaluations:
        uphill = hessian.times(gradient)
        promise = float(np.vdot(gradient, uphill))
        needed = enough if len(hessian.memory) > 1 else 0.0  # the first promises are too rough to stop on
        if not promise > needed:
            break
        max_trials = min(_MAX_TRIALS, max_evaluations - evaluations)
        move, trials = _line_search(function, point, value, uphill, promise, max_trials)
        evaluations += trials
        if move is None:
            break
        hessian.update(move.step, move.gradient - gradient)
        point = point + move.step
        value, gradient = move.value, move.gradient
    return point, evaluations


def _line_search(
    function: Objective, point: Array, value: float, uphill: Array, slope: float, max_trials: int
) -> tuple[_Move | None, int]:
    """A step against ``uphill`` that lowers the function enough, or None, and the evaluations spent."""
    length = 1.0
    for trial in range(1, max_trials + 1):
        step = -length * uphill
        new_value, new_gradient = function(point + step)
        above_tangent = new_value - value + length * slope
        if above_tangent <= (1 - _SUFFICIENT_DECREASE) * length * slope:
            return _Move(step, new_value, new_gradient), trial
        # Near the optimum the values differ by rounding only, while the gradients are still accurate.
        is_level = abs(new_value - value) <= 1e-12 * abs(value)
        if is_level and np.vdot(new_gradient, step) <= 0.8 * length * slope:
            return _Move(step, new_value, new_gradient), trial
        # Go to the minimum of the parabola through what is known, within a tenth to a half of this step.
        to_minimum = length * slope / (2 * above_tangent) if above_tangent > 0 else 0.5
        length *= min(0.5, max(0.1, to_minimum))
    return None, max_trials


class _InverseHessian:
    """A multiple of the preconditioner, corrected to agree with the last few steps."""

    def __init__(self, precondition: Preconditioner) -> None:
        self.precondition = precondition
        self.scale = 1.0
        self.memory: deque[_Secant] = deque(maxlen=_MEMORY)

    def update(self, step: Array, change: Array) -> None:
        """Learn from a step, and from the change of the gradient along it."""
        curvature = float(np.vdot(step, change))
        if curvature > 0:
            self.memory.append(_Secant(step.ravel(), change.ravel(), 1 / curvature))
            self.scale = curvature / float(np.vdot(change, self.precondition(change)))
        else:  # the function bends down here, so longer steps will pay
            self.scale *= 4

    def times(self, gradient: Array) -> Array:
        """The approximate inverse Hessian times ``gradient``, by L-BFGS's two-loop recursion."""
        flat = gradient.flatten()
        shares = []
        for step, change, weight in reversed(self.memory):
            share = weight * ddot(step, flat)
            flat = daxpy(change, flat, a=-share)  # flat -= share * change, in place
            shares.append(share)
        flat = self.scale * self.precondition(flat.reshape(gradient.shape)).ravel()
        for step, change, weight in self.memory:
            share = shares.pop()
            flat = daxpy(step, flat, a=share - weight * ddot(change, flat))
        return flat.reshape(gradient.shape)
