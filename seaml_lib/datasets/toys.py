"""Synthetic points in the plane, on which a metric can be seen. Each function returns X and y."""

import numpy as np

from seaml_lib.linalg import Array


def stripes(*, n_per_class: int = 40, random_state: int = 0) -> tuple[Array, Array]:
    """Three long, thin, tilted classes. Position along a stripe is noise, and it dominates the distance."""
    rng = np.random.default_rng(random_state)
    y = np.repeat(np.arange(3), n_per_class)
    along = rng.uniform(-4, 4, len(y))
    across = 0.55 * (y - 1) + rng.normal(0, 0.1, len(y))
    cos, sin = np.cos(np.pi / 6), np.sin(np.pi / 6)
    return np.column_stack([cos * along - sin * across, sin * along + cos * across]), y


def arcs(*, n_per_class: int = 60, random_state: int = 0) -> tuple[Array, Array]:
    """Two curves, one above the other, like two people's faces as the head turns."""
    rng = np.random.default_rng(random_state)
    y = np.repeat(np.arange(2), n_per_class)
    pose = rng.uniform(-3, 3, len(y))
    height = 0.8 * y - 0.08 * pose**2 + rng.normal(0, 0.1, len(y))
    return np.column_stack([pose, height]), y


def rings(*, n_per_class: int = 60, random_state: int = 0) -> tuple[Array, Array]:
    """One class around another. No direction is better than any other, so no linear map helps."""
    rng = np.random.default_rng(random_state)
    y = np.repeat(np.arange(2), n_per_class)
    angle = rng.uniform(0, 2 * np.pi, len(y))
    radius = 1.5 + y + rng.normal(0, 0.2, len(y))
    return radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]), y
