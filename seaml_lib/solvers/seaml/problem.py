"""Eq. (7) and its dual, Eq. (9), as one value that every solver takes.

With l_k = -1 for a similar pair and +1 for a dissimilar one, the problem is

    minimise  ||M - M_0||^2 / 2 + lambda tr(M) + sum_k C_k loss(f_k - l_k z_k'M z_k)  over PSD M.

The paper has M_0 = 0, lambda = 0 and the hinge. Write S(b) = sum_k b_k l_k z_k z_k' and G = M_0 - lambda I.
The best Y of Eq. (9) is known in closed form, which leaves the dual

    maximise  f'b - conjugate(b) - ||[G + S(b)]_+||^2 / 2 + ||M_0||^2 / 2.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array, positive_factor, squared_norms
from seaml_lib.solvers.seaml.losses import Loss

# Pairs are taken in blocks of this many numbers, which stay in the processor's cache.
_BLOCK_ENTRIES = 2**16


class Start(NamedTuple):
    """Where a solver begins: a factor L of M = LL', and the multipliers."""

    factor: Array
    multipliers: Array


@dataclass(frozen=True)
class Problem:
    """The pairs and the terms of the objective, with their symbols above."""

    differences: Array  # z, one row a pair
    signs: Array  # l
    targets: Array  # f
    costs: Array  # C
    loss: Loss
    offset: Array  # G
    prior: Array  # M_0
    trace_penalty: float  # lambda

    @property
    def shape(self) -> tuple[int, int]:
        """The number of pairs, and of features."""
        return len(self.differences), len(self.offset)

    @cached_property
    def distances(self) -> Array:
        """The squared Euclidean distances D."""
        return squared_norms(self.differences)

    @cached_property
    def units(self) -> Array:
        """Each pair's scale for violations: about the geometric mean of its squared distance and the mean."""
        typical = self.distances.mean()
        return np.sqrt(typical * (self.distances + 1e-6 * typical))

    def margins(self, violations: Array, multipliers: Array) -> Array:
        """How many ``units`` each violation may move before its hinge multiplier must leave 0 or C."""
        slack_at_ceiling = violations * (multipliers == self.costs)
        return np.where(multipliers == 0, -violations, slack_at_ceiling) / self.units

    def blocks(self, n_rows: int) -> Iterator[slice]:
        """Slices that cut ``n_rows`` pairs into blocks."""
        step = max(256, _BLOCK_ENTRIES // self.shape[1])
        return (slice(start, start + step) for start in range(0, n_rows, step))

    def violations(self, factor: Array) -> Array:
        """By how much M = LL' misses each pair's bound; negative where the bound is met."""
        learned = np.empty(self.shape[0])
        for block in self.blocks(len(learned)):
            learned[block] = squared_norms(self.differences[block] @ factor)
        return self.targets - self.signs * learned

    def weighted_scatter(self, weights: Array) -> Array:
        """sum_k weights_k z_k z_k'."""
        total = np.zeros_like(self.offset)
        # One sign at a time, the product is of a matrix with itself, which costs half.
        for sign in (1.0, -1.0):
            rows = np.flatnonzero(sign * weights > 0)
            roots = np.sqrt(sign * weights[rows])
            for block in self.blocks(len(rows)):
                scaled = self.differences.take(rows[block], axis=0)
                scaled *= roots[block, None]
                total += sign * (scaled.T @ scaled)
        return total

    def scatter(self, multipliers: Array) -> Array:
        """``offset`` plus the pairs' sum of multiplier * sign * zz'. Its positive part is the optimal M."""
        return self.offset + self.weighted_scatter(multipliers * self.signs)

    def regulariser(self, factor: Array) -> float:
        """The terms of the objective that do not depend on the pairs, at M = LL'."""
        away = factor @ factor.T - self.prior
        return float(np.vdot(away, away) / 2 + self.trace_penalty * np.vdot(factor, factor))

    def primal(self, factor: Array, violations: Array) -> float:
        """The objective at M = LL', given its violations."""
        return self.regulariser(factor) + self.loss.total(violations, self.costs)

    def dual(self, multipliers: Array, S: Array) -> float:
        """The dual at these multipliers, given their ``scatter``."""
        conjugate = self.loss.conjugate(multipliers, self.costs)
        if self.prior.any():
            # The dual's two norms would cancel. It is also the Lagrangian, Eq. (8), at M = [S]_+.
            factor = positive_factor(S)
            return self.regulariser(factor) + float(multipliers @ self.violations(factor)) - conjugate
        positive = np.maximum(np.linalg.eigvalsh(S), 0.0)
        return float(self.targets @ multipliers - conjugate - positive @ positive / 2)

    def restricted(self, rows: Array, multipliers: Array, S: Array) -> "Problem":
        """The problem over the pairs ``rows``, with all other multipliers held where they are.

        ``S`` is ``self.scatter(multipliers)``. The held pairs' losses become linear in M and join the offset.
        """
        part = replace(
            self,
            differences=self.differences.take(rows, axis=0),
            signs=self.signs[rows],
            targets=self.targets[rows],
            costs=self.costs[rows],
        )
        own_scatter = part.weighted_scatter(multipliers[rows] * part.signs)
        return replace(part, offset=S - own_scatter)
