"""The compiled inner loop of Algorithm 1: coordinate ascent on the box QP of Eq. (10)."""

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.compiled import compiled

# A fixed order converges slowly on such correlated columns. Prime strides reorder a block at no cost.
_STRIDES = np.array([2003, 3571, 4999, 6007, 7919, 9973, 12007, 15013, 17389, 20011, 27449])
_ENOUGH = 0.05  # of the first sweep's gain; a more exact beta is wasted, since Y changes next


@compiled(fastmath=True)
def ascend(gram: Array, gradient: Array, costs: Array, multipliers: Array) -> None:
    """Raise a concave quadratic over 0 <= b <= costs, updating ``multipliers`` and ``gradient`` in place.

    Its Hessian is ``-gram``. Stops when a sweep gains only a small share of what the first one did.
    """
    n = len(gradient)
    first_gain = 0.0
    for stride in _STRIDES:
        gain = 0.0
        for position in range(n):
            k = position * stride % n
            held_at_zero = gradient[k] <= 0 and multipliers[k] == 0
            held_at_cost = gradient[k] >= 0 and multipliers[k] == costs[k]
            if held_at_zero or held_at_cost:
                continue
            curvature = max(gram[k, k], 1e-200)  # zero for a pair of identical points
            best = min(max(multipliers[k] + gradient[k] / curvature, 0.0), costs[k])
            change = best - multipliers[k]
            multipliers[k] = best
            gain += change * gradient[k]
            for other in range(n):
                gradient[other] -= change * gram[k, other]
        if first_gain == 0:
            first_gain = gain
        if gain <= _ENOUGH * first_gain:
            return
