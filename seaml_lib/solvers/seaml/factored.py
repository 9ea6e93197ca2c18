"""An augmented Lagrangian method on a factor M = LL', which needs only matrix products.

Each round minimises the smoothed objective over L by L-BFGS, and takes the loss's slopes as the new
multipliers. Pairs far from their bounds sit the round out, and L keeps only the columns that M needs.
"""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from seaml_lib.linalg import Array, positive_factor, squared_norms
from seaml_lib.solvers.seaml.certificate import Certificate, Point
from seaml_lib.solvers.seaml.lbfgs import descend
from seaml_lib.solvers.seaml.losses import Hinge
from seaml_lib.solvers.seaml.problem import Problem

_ROUND_EVALUATIONS = 50
_EASY_ROUND = 15
_FIRST_WIDTH, _LEAST_WIDTH = 1.0, 1e-9
# What Python adds to one evaluation, in floating-point operations.
_OVERHEAD = 4e6


class FactoredSolver:
    """The state between rounds.

    Attributes
    ----------
    point : Point
        The current iterate.
    width : float
        The hinge's corner is rounded over this many of the problem's ``units``.
    reach : float
        How many units a violation is expected to move in the next round.
    work : float
        The floating-point operations spent.
    """

    def __init__(self, problem: Problem, certificate: Certificate, start: tuple[Array, Array] | None) -> None:
        self.problem, self.certificate = problem, certificate
        self.point = certificate.offer(*(start or _cold_start(problem)))
        self.width = _FIRST_WIDTH  # a warm start too ends sooner if it begins smooth
        self.reach = np.inf
        self.work = 0.0
        self._inner_share = 0.006
        self._smoothing_error = np.inf

    def near_bound(self, at_least: int) -> Array:
        """The pairs whose multipliers may change in the next round."""
        if not isinstance(self.problem.loss, Hinge):
            return np.arange(self.problem.shape[0])
        room = self.problem.room(self.point.violations, self.point.multipliers)
        last = min(at_least, len(room)) - 1
        return np.flatnonzero(room <= max(self.reach, np.partition(room, last)[last]))

    def round(self) -> None:
        problem, certificate, old = self.problem, self.certificate, self.point
        (n_pairs, d), loss = problem.shape, problem.loss
        stiffness = problem.costs / (self.width * problem.units)
        old_value, slopes = loss.smoothed(old.violations, problem.costs, old.multipliers, stiffness)
        start, precondition = _prepare(problem, old, loss.curvature(slopes, problem.costs, stiffness))

        rows = self.near_bound(4 * d)
        if 3 * len(rows) > 2 * n_pairs:
            part, centre, part_stiffness = problem, old.multipliers, stiffness
        else:
            part = problem.restricted(rows, old.multipliers, old.pull)
            centre, part_stiffness = old.multipliers[rows], stiffness[rows]
        factor, evaluations = descend(
            _smoothed_objective(part, centre, part_stiffness),
            start,
            precondition,
            enough=self._inner_share * certificate.gap * certificate.size,
            max_evaluations=min(_ROUND_EVALUATIONS, certificate.max_iter - certificate.n_iter),
        )
        self.work += evaluations * (4 * part.shape[0] * factor.size + _OVERHEAD) + 3 * n_pairs * d * d

        violations = problem.violations(factor)
        value, slopes = loss.smoothed(violations, problem.costs, old.multipliers, stiffness)
        rise = value + problem.regulariser(factor) - old_value - problem.regulariser(old.factor)
        moved = np.linalg.norm((violations - old.violations) / problem.units) / np.sqrt(n_pairs)
        if part is not problem and rise > 0.1 * certificate.gap * certificate.size:
            # Some pairs should not have sat out: repeat the round with more.
            self.reach = max(3 * self.reach, moved)
            certificate.n_iter += evaluations
            return
        gap_before = certificate.gap
        self.point = certificate.offer(factor, slopes, iterations=evaluations, violations=violations)
        # Two groups of pairs can take turns at sitting out wrongly, so an idle round reaches further.
        idle = part is not problem and certificate.gap > 0.99 * gap_before
        self.reach = max(2 * moved, 0.0 if self.reach == np.inf else self.reach * (2 if idle else 0.25))
        self._tighten(evaluations)

    def _tighten(self, evaluations: int) -> None:
        """The gap is the smoothing's error plus the inner solve's. Tighten whichever is to blame."""
        problem, (_, violations, slopes, _, gap) = self.problem, self.point
        error = problem.loss.total(violations, problem.costs) + problem.loss.conjugate(slopes, problem.costs)
        error -= float(slopes @ violations)
        if error > 0.6 * gap:
            # A narrower corner makes rounds harder, so keep the width while it still brings progress.
            if evaluations < _EASY_ROUND or error > self._smoothing_error / 2:
                self.width = max(0.4 * self.width, _LEAST_WIDTH)
        elif evaluations < _ROUND_EVALUATIONS:
            self._inner_share *= 0.3
        self._smoothing_error = error


def _cold_start(problem: Problem) -> tuple[Array, Array]:
    """The best multiple of the identity on a coarse grid, and multipliers in the middle of their box."""
    identity = np.eye(problem.shape[1])
    natural = np.abs(problem.targets).sum() / problem.distances.sum()
    signed = problem.signs * problem.distances
    size = min(
        natural * 4.0 ** np.arange(-4, 2),
        key=lambda size: problem.primal(np.sqrt(size) * identity, problem.targets - size * signed),
    )
    return np.sqrt(size) * identity, problem.costs / 2


def _smoothed_objective(
    problem: Problem, centre: Array, stiffness: Array
) -> Callable[[Array], tuple[float, Array]]:
    arrays = problem.differences, problem.signs, problem.targets, problem.costs, centre, stiffness
    blocks = [tuple(array[block] for array in arrays) for block in problem.blocks()]

    def value_and_gradient(factor: Array) -> tuple[float, Array]:
        gram, pulled = factor.T @ factor, problem.offset @ factor
        value = float(np.vdot(gram, gram) / 2 - np.vdot(factor, pulled))
        for differences, signs, targets, *smoothing in blocks:
            mapped = differences @ factor
            total, slopes = problem.loss.smoothed(targets - signs * squared_norms(mapped), *smoothing)
            value += total
            mapped *= (slopes * signs)[:, None]
            pulled += differences.T @ mapped
        return value, 2 * (factor @ gram - pulled)

    return value_and_gradient


def _prepare(problem: Problem, point: Point, curvature: Array) -> tuple[Array, Callable[[Array], Array]]:
    """A factor of the right rank to start from, and an approximate inverse Hessian there."""
    d = problem.shape[1]
    metric = point.factor @ point.factor.T
    learned = np.maximum(problem.signs * (problem.targets - point.violations), 0.0)
    data = problem.weighted_scatter(curvature * learned)

    # L-BFGS cannot revive a zero column. A short projected gradient step on M adds and removes columns.
    lipschitz = 1 + curvature @ problem.distances**2 / np.sqrt(d)
    factor = positive_factor(metric + (point.pull - metric) / lipschitz)
    if factor.size == 0:
        return factor, lambda gradient: gradient

    # Column j's Hessian is about share_j * stiff + 2Y, with Y of Eq. (9). One basis diagonalises them all.
    stiff = 4 * data + max(3 * np.vdot(factor, factor), 1e-13 * np.abs(data).sum()) * np.eye(d)
    share = squared_norms(factor.T)
    share = share / share.sum() + 0.02 / len(share)
    values, basis = scipy.linalg.eigh(metric - point.pull, stiff, check_finite=False)
    inverse = 1 / (share + 2 * np.abs(values)[:, None])
    return factor, lambda gradient: basis @ (inverse * (basis.T @ gradient))
