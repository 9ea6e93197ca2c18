"""Bound rules that each take one property away from Eq. (4), to show what that property is worth."""

import numpy as np

from seaml_lib.bounds import AdaptiveBounds
from seaml_lib.linalg import Array


def mean_bounds(distances: Array, similar: Array) -> Array:
    """A bound for each pair: the mean adaptive bound (Eq. 4) of its kind, similar or dissimilar."""
    adaptive = AdaptiveBounds()(distances, similar)
    upper = adaptive[similar].mean()
    if upper == 0:  # every similar pair joins identical points, and ITML needs a positive bound
        upper = 1.0
    lower = adaptive[~similar].mean()
    return np.where(similar, upper, lower)


def shuffled_bounds(distances: Array, similar: Array) -> Array:
    """The adaptive bounds (Eq. 4), shuffled among the similar pairs and among the dissimilar ones."""
    rng = np.random.default_rng(0)
    bounds = AdaptiveBounds()(distances, similar)
    for kind in (similar, ~similar):
        bounds[kind] = rng.permutation(bounds[kind])
    return bounds


def adaptive_upper_bounds(distances: Array, similar: Array) -> Array:
    """Eq. (4) for the similar pairs, and the mean of its bounds for the dissimilar ones."""
    return np.where(similar, AdaptiveBounds()(distances, similar), mean_bounds(distances, similar))


def adaptive_lower_bounds(distances: Array, similar: Array) -> Array:
    """Eq. (4) for the dissimilar pairs, and the mean of its bounds for the similar ones."""
    return np.where(similar, mean_bounds(distances, similar), AdaptiveBounds()(distances, similar))
