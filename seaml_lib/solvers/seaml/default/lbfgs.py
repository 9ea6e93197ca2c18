"""Preconditioned L-BFGS on a matrix.

scipy's takes no preconditioner, and its own work an iteration exceeds one evaluation of a small problem.
"""

from collections import deque
from collections.abc import Callable

import numpy as np
from scipy.linalg.blas import daxpy, ddot

from seaml_lib.linalg import Array

Preconditioner = Callable[[Array], Array]  # multiplies a gradient by an approximate inverse Hessian
Memory = deque[tuple[Array, Array, float]]  # recent steps s, their changes y of the gradient, and 1 / s'y
_MEMORY = 8  # the textbook range is 3 to 20
_SUFFICIENT_DECREASE = 1e-4  # Armijo's condition, at its usual value


def descend(
    function: Callable[[Array], tuple[float, Array]],
    start: Array,
    precondition: Preconditioner,
    *,
    enough: float,
    max_evaluations: int,
) -> tuple[Array, int]:
    """Minimise until a step promises a decrease below ``enough``. Returns the point and the evaluations."""
    point, (value, gradient), evaluations = start, function(start), 1
    memory: Memory = deque(maxlen=_MEMORY)
    scale = 1.0
    while evaluations < max_evaluations:
        direction = _two_loops(gradient, memory, scale, precondition)
        slope = float(np.vdot(gradient, direction))
        if not slope > (enough if len(memory) > 1 else 0.0):
            break
        length = 1.0
        for _ in range(min(30, max_evaluations - evaluations)):
            step = -length * direction
            new_value, new_gradient = function(point + step)
            evaluations += 1
            rise = new_value - value + length * slope
            if rise <= (1 - _SUFFICIENT_DECREASE) * length * slope:
                break
            # Near the optimum the values differ by rounding only, while the gradients are still accurate.
            overshoot = float(np.vdot(new_gradient, step))
            if abs(new_value - value) <= 1e-12 * abs(value) and overshoot <= 0.8 * length * slope:
                break
            length *= min(0.5, max(0.1, length * slope / (2 * rise) if rise > 0 else 0.5))
        else:
            break
        change = new_gradient - gradient
        curvature = float(np.vdot(step, change))
        if curvature > 0:
            memory.append((step.ravel(), change.ravel(), 1 / curvature))
            scale = curvature / float(np.vdot(change, precondition(change)))
        else:
            scale *= 4
        point, value, gradient = point + step, new_value, new_gradient
    return point, evaluations


def _two_loops(gradient: Array, memory: Memory, scale: float, precondition: Preconditioner) -> Array:
    """The inverse Hessian that ``memory`` implies, times the gradient."""
    flat, shares = gradient.flatten(), []
    for step, change, weight in reversed(memory):
        shares.append(weight * ddot(step, flat))
        flat = daxpy(change, flat, a=-shares[-1])
    flat = scale * precondition(flat.reshape(gradient.shape)).ravel()
    for step, change, weight in memory:
        flat = daxpy(step, flat, a=shares.pop() - weight * ddot(change, flat))
    return flat.reshape(gradient.shape)
