"""The losses r_2 of Eq. (5), as functions of each pair's violation v = f - l D_M and its cost C.

A loss's slopes at the optimum are the multipliers beta of the dual, Eq. (9).
"""

from typing import Protocol

import numpy as np
from scipy.special import expit, xlogy

from seaml_lib.linalg import Array


class Loss(Protocol):
    """What the solvers need to know of a loss. The defaults suit one whose slopes lie between 0 and C."""

    def total(self, v: Array, C: Array) -> float:
        """The loss, summed over the pairs."""

    def conjugate(self, beta: Array, C: Array) -> float:
        """Its convex conjugate, which the dual subtracts."""

    def conjugate_derivatives(self, beta: Array, headroom: Array, C: Array) -> tuple[Array, Array]:
        """The conjugate's first and second derivatives at a beta that is ``headroom`` below its ceiling."""

    def smoothed(self, v: Array, C: Array, centre: Array, stiffness: Array) -> tuple[float, Array]:
        """A differentiable total and its slopes, which are feasible multipliers."""

    def curvature(self, slopes: Array, C: Array, stiffness: Array) -> Array:
        """The second derivatives of ``smoothed`` where it has these slopes."""

    def feasible(self, beta: Array, C: Array) -> Array:
        """The nearest multipliers at which the conjugate is finite."""
        return np.minimum(np.maximum(beta, 0.0), C)

    def ceiling(self, C: Array, objective: float) -> Array:
        """An upper bound on the optimal multipliers, given the objective at any metric."""
        return C


class Hinge(Loss):
    """C * max(v, 0): Eq. (6). The augmented Lagrangian smooths it around the multipliers ``centre``."""

    def total(self, v: Array, C: Array) -> float:
        return float(C @ np.maximum(v, 0.0))

    def conjugate(self, beta: Array, C: Array) -> float:
        return 0.0

    def conjugate_derivatives(self, beta: Array, headroom: Array, C: Array) -> tuple[Array, Array]:
        return np.zeros_like(C), np.zeros_like(C)

    def smoothed(self, v: Array, C: Array, centre: Array, stiffness: Array) -> tuple[float, Array]:
        """The hinge with its corner rounded, and its slopes: ``centre + stiffness * v``, kept in [0, C]."""
        slopes = self.feasible(centre + stiffness * v, C)
        moved = slopes - centre
        return float(slopes @ v - moved @ (moved / stiffness) / 2), slopes

    def curvature(self, slopes: Array, C: Array, stiffness: Array) -> Array:
        return stiffness * ((slopes > 0) & (slopes < C))


class SquaredHinge(Loss):
    """C * max(v, 0)**2."""

    def total(self, v: Array, C: Array) -> float:
        return float(C @ np.maximum(v, 0.0) ** 2)

    def conjugate(self, beta: Array, C: Array) -> float:
        return float(beta @ (beta / C) / 4)

    def conjugate_derivatives(self, beta: Array, headroom: Array, C: Array) -> tuple[Array, Array]:
        return beta / (2 * C), 1 / (2 * C)

    def smoothed(self, v: Array, C: Array, centre: Array, stiffness: Array) -> tuple[float, Array]:
        slopes = 2 * C * np.maximum(v, 0.0)
        return float(slopes @ v / 2), slopes

    def curvature(self, slopes: Array, C: Array, stiffness: Array) -> Array:
        return 2 * C * (slopes > 0)

    def feasible(self, beta: Array, C: Array) -> Array:
        return np.maximum(beta, 0.0)

    def ceiling(self, C: Array, objective: float) -> Array:
        # At the optimum beta = 2Cv and Cv^2 <= objective. Twice that bound is never reached.
        return 4 * np.sqrt(C * objective)


class Logistic(Loss):
    """C * ln(1 + exp(v))."""

    def total(self, v: Array, C: Array) -> float:
        return float(C @ (np.maximum(v, 0.0) + np.log1p(np.exp(-np.abs(v)))))

    def conjugate(self, beta: Array, C: Array) -> float:
        share = beta / C
        return float(C @ (xlogy(share, share) + xlogy(1 - share, 1 - share)))

    def conjugate_derivatives(self, beta: Array, headroom: Array, C: Array) -> tuple[Array, Array]:
        return np.log(beta / headroom), 1 / beta + 1 / headroom

    def smoothed(self, v: Array, C: Array, centre: Array, stiffness: Array) -> tuple[float, Array]:
        return self.total(v, C), C * expit(v)

    def curvature(self, slopes: Array, C: Array, stiffness: Array) -> Array:
        return slopes * (1 - slopes / C)


LOSSES: dict[str, Loss] = {"hinge": Hinge(), "squared_hinge": SquaredHinge(), "logistic": Logistic()}
