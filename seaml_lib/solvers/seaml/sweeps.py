"""The compiled inner loop of Algorithm 1: coordinate ascent on the box QP of Eq. (10)."""

import numba
import numpy as np

from seaml_lib.linalg import Array


@numba.njit(cache=True, fastmath=True)
def sweep(
    differences: Array,
    signs: Array,
    targets: Array,
    costs: Array,
    curvatures: Array,
    multipliers: Array,
    metric: Array,
    rows: Array,
) -> None:
    """Maximise over each multiplier in ``rows`` in turn, keeping ``metric`` equal to G + S(b) + Y.

    Holding that d x d sum makes a step cost d**2, with no Gram matrix of the pairs.
    """
    d = len(metric)
    image = np.empty(d)
    for k in rows:
        z = differences[k]
        image[:] = 0.0
        for i in range(d):
            for j in range(d):
                image[j] += z[i] * metric[i, j]
        distance = 0.0
        for j in range(d):
            distance += image[j] * z[j]
        best = min(max(multipliers[k] + (targets[k] - signs[k] * distance) / curvatures[k], 0.0), costs[k])
        change = signs[k] * (best - multipliers[k])
        if change != 0.0:
            multipliers[k] = best
            for i in range(d):
                for j in range(d):
                    metric[i, j] += change * z[i] * z[j]
