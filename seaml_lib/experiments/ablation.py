"""Fixed bound rules that stand in for Eq. (4) when everything else is held equal."""

import numpy as np

from seaml_lib.bounds import AdaptiveBounds
from seaml_lib.linalg import Array


def mean_bounds(distances: Array, similar: Array) -> Array:
    """Fixed bounds at the means of Eq. (4)'s: the same demand on the whole, but none of its adaptation."""
    adaptive = AdaptiveBounds()(distances, similar)
    return np.where(similar, adaptive[similar].mean() or 1.0, adaptive[~similar].mean())
