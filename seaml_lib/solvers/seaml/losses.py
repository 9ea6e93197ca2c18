"""The losses r_2 of Eq. (5), as functions of each pair's violation v = f - l * D_M and its cost C."""

from typing import Protocol

import numpy as np
from scipy.special import expit, xlogy

from seaml_lib.linalg import Array


class Loss(Protocol):
    def total(self, violations: Array, costs: Array) -> float:
        """The loss, summed over the pairs."""

    def conjugate(self, multipliers: Array, costs: Array) -> float:
        """Its convex conjugate, which the dual subtracts."""

    def feasible(self, multipliers: Array, costs: Array) -> Array:
        """The nearest multipliers at which the conjugate is finite."""

    def smoothed(
        self, violations: Array, costs: Array, centre: Array, stiffness: Array
    ) -> tuple[float, Array]:
        """A differentiable total and its slopes, which are feasible multipliers."""

    def curvature(self, slopes: Array, costs: Array, stiffness: Array) -> Array:
        """The second derivatives of ``smoothed`` where it has these slopes."""

    def ceiling(self, costs: Array, objective: float) -> Array:
        """An upper bound on the optimal multipliers, given the objective at any metric."""

    def conjugate_derivatives(self, multipliers: Array, headroom: Array, costs: Array) -> tuple[Array, Array]:
        """The conjugate's first and second derivatives at multipliers ``headroom`` below their ceiling."""


class Hinge:
    """C * max(v, 0): Eq. (6). The augmented Lagrangian smooths it around the multipliers ``centre``."""

    def total(self, violations: Array, costs: Array) -> float:
        return float(costs @ np.maximum(violations, 0.0))

    def conjugate(self, multipliers: Array, costs: Array) -> float:
        return 0.0

    def feasible(self, multipliers: Array, costs: Array) -> Array:
        return np.minimum(np.maximum(multipliers, 0.0), costs)

    def smoothed(
        self, violations: Array, costs: Array, centre: Array, stiffness: Array
    ) -> tuple[float, Array]:
        slopes = self.feasible(centre + stiffness * violations, costs)
        moved = slopes - centre
        return float(slopes @ violations - moved @ (moved / stiffness) / 2), slopes

    def curvature(self, slopes: Array, costs: Array, stiffness: Array) -> Array:
        return stiffness * ((slopes > 0) & (slopes < costs))

    def ceiling(self, costs: Array, objective: float) -> Array:
        return costs

    def conjugate_derivatives(self, multipliers: Array, headroom: Array, costs: Array) -> tuple[Array, Array]:
        return np.zeros_like(costs), np.zeros_like(costs)


class SquaredHinge:
    """C * max(v, 0)**2."""

    def total(self, violations: Array, costs: Array) -> float:
        return float(costs @ np.maximum(violations, 0.0) ** 2)

    def conjugate(self, multipliers: Array, costs: Array) -> float:
        return float(multipliers @ (multipliers / costs) / 4)

    def feasible(self, multipliers: Array, costs: Array) -> Array:
        return np.maximum(multipliers, 0.0)

    def smoothed(
        self, violations: Array, costs: Array, centre: Array, stiffness: Array
    ) -> tuple[float, Array]:
        slopes = 2 * costs * np.maximum(violations, 0.0)
        return float(slopes @ violations / 2), slopes

    def curvature(self, slopes: Array, costs: Array, stiffness: Array) -> Array:
        return 2 * costs * (slopes > 0)

    def ceiling(self, costs: Array, objective: float) -> Array:
        # At the optimum b = 2Cv and Cv^2 <= objective. Twice that bound is never reached.
        return 4 * np.sqrt(costs * objective)

    def conjugate_derivatives(self, multipliers: Array, headroom: Array, costs: Array) -> tuple[Array, Array]:
        return multipliers / (2 * costs), 1 / (2 * costs)


class Logistic:
    """C * ln(1 + exp(v))."""

    def total(self, violations: Array, costs: Array) -> float:
        return float(costs @ (np.maximum(violations, 0.0) + np.log1p(np.exp(-np.abs(violations)))))

    def conjugate(self, multipliers: Array, costs: Array) -> float:
        share = multipliers / costs
        return float(costs @ (xlogy(share, share) + xlogy(1 - share, 1 - share)))

    def feasible(self, multipliers: Array, costs: Array) -> Array:
        return np.clip(multipliers, 0.0, costs)

    def smoothed(
        self, violations: Array, costs: Array, centre: Array, stiffness: Array
    ) -> tuple[float, Array]:
        return self.total(violations, costs), costs * expit(violations)

    def curvature(self, slopes: Array, costs: Array, stiffness: Array) -> Array:
        return slopes * (1 - slopes / costs)

    def ceiling(self, costs: Array, objective: float) -> Array:
        return costs

    def conjugate_derivatives(self, multipliers: Array, headroom: Array, costs: Array) -> tuple[Array, Array]:
        return np.log(multipliers / headroom), 1 / multipliers + 1 / headroom


LOSSES: dict[str, Loss] = {"hinge": Hinge(), "squared_hinge": SquaredHinge(), "logistic": Logistic()}
