"""An augmented Lagrangian method on a factor M = LL', which needs only matrix products.

Each round minimises the smoothed objective over L by L-BFGS, and takes the loss's slopes as the new
multipliers. Only the working set of pairs takes part, and L keeps only the columns that M needs.
"""

from collections.abc import Callable

import numpy as np
import scipy.linalg

from seaml_lib.linalg import Array, positive_factor, squared_norms
from seaml_lib.solvers.seaml.certificate import Certificate, Point
from seaml_lib.solvers.seaml.default.lbfgs import descend
from seaml_lib.solvers.seaml.losses import Hinge
from seaml_lib.solvers.seaml.problem import Problem, Start

# The numbers in this file were set by timing the problems in benchmarks/. None affects what is certified.
_ROUND_EVALUATIONS = 50  # about what a round's set-up costs; after that, new multipliers gain more
_EASY_ROUND = 15  # a round that ends this soon can afford a sharper corner
_FIRST_WIDTH, _LEAST_WIDTH = 1.0, 1e-9  # from about a pair's own distance down to the reach of rounding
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

    def __init__(self, problem: Problem, certificate: Certificate, start: Start | None) -> None:
        self.problem, self.certificate = problem, certificate
        self.point = certificate.offer(*(start or _cold_start(problem)))
        self.width = _FIRST_WIDTH  # a warm start too ends sooner if it begins smooth
        self.reach = np.inf
        self.work = 0.0
        self._inner_share = 0.006  # a round ends when a step promises less than this share of the gap
        self._smoothing_error = np.inf

    def working_set(self, at_least: int) -> Array:
        """The pairs whose multipliers may change in the next round, and no fewer than ``at_least``."""
        if not isinstance(self.problem.loss, Hinge):
            return np.arange(self.problem.shape[0])
        margins = self.problem.margins(self.point.violations, self.point.multipliers)
        last = min(at_least, len(margins)) - 1
        return np.flatnonzero(margins <= max(self.reach, np.partition(margins, last)[last]))

    def round(self) -> None:
        """Minimise the smoothed objective over L, then move the multipliers to its slopes."""
        problem, certificate, old = self.problem, self.certificate, self.point
        (n_pairs, d), loss = problem.shape, problem.loss
        stiffness = problem.costs / (self.width * problem.units)
        old_value, slopes = loss.smoothed(old.violations, problem.costs, old.multipliers, stiffness)
        start, precondition = _prepare(problem, old, loss.curvature(slopes, problem.costs, stiffness))

        rows = self.working_set(4 * d)
        if 3 * len(rows) > 2 * n_pairs:  # copying more than two thirds of the pairs costs more than it saves
            part, centre, part_stiffness = problem, old.multipliers, stiffness
        else:
            part = problem.restricted(rows, old.multipliers, old.S)
            centre, part_stiffness = old.multipliers[rows], stiffness[rows]
        factor, evaluations = descend(
            _smoothed_objective(part, centre, part_stiffness),
            start,
            precondition,
            enough=self._inner_share * certificate.gap * certificate.size,
            max_evaluations=min(_ROUND_EVALUATIONS, certificate.iterations_left),
        )
        self.work += evaluations * (4 * part.shape[0] * factor.size + _OVERHEAD) + 3 * n_pairs * d * d

        violations = problem.violations(factor)
        value, slopes = loss.smoothed(violations, problem.costs, old.multipliers, stiffness)
        rise = value + problem.regulariser(factor) - old_value - problem.regulariser(old.factor)
        moved = np.linalg.norm((violations - old.violations) / problem.units) / np.sqrt(n_pairs)
        if part is not problem and rise > 0.1 * certificate.gap * certificate.size:
            # Pairs outside the working set undid over a tenth of the gap: repeat the round with more.
            self.reach = max(3 * self.reach, moved)
            certificate.n_iter += evaluations
            return
        gap_before = certificate.gap
        self.point = certificate.offer(factor, slopes, iterations=evaluations, violations=violations)
        # Expect violations to move at most twice as far as they just did, and shrink the reach by at most 4.
        # Two groups of pairs can be left out wrongly in turn, so a round without progress doubles it.
        idle = part is not problem and certificate.gap > 0.99 * gap_before
        self.reach = max(2 * moved, 0.0 if self.reach == np.inf else self.reach * (2 if idle else 0.25))
        self._tighten(evaluations)

    def _tighten(self, evaluations: int) -> None:
        """The gap is the smoothing's error plus the inner solve's. Tighten whichever is to blame."""
        problem, (_, violations, slopes, _, gap) = self.problem, self.point
        error = problem.loss.total(violations, problem.costs) + problem.loss.conjugate(slopes, problem.costs)
        error -= float(slopes @ violations)
        if error > 0.6 * gap:  # mostly the smoothing
            # A narrower corner makes rounds harder, so keep the width while the error still halves.
            if evaluations < _EASY_ROUND or error > self._smoothing_error / 2:
                self.width = max(0.4 * self.width, _LEAST_WIDTH)
        elif evaluations < _ROUND_EVALUATIONS:  # mostly the inner solve, which stopped of its own accord
            self._inner_share *= 0.3
        self._smoothing_error = error


def _cold_start(problem: Problem) -> tuple[Array, Array]:
    """The best multiple of the identity on a coarse grid, and multipliers in the middle of their box."""
    identity = np.eye(problem.shape[1])
    natural = np.abs(problem.targets).sum() / problem.distances.sum()
    signed = problem.signs * problem.distances
    size = min(  # at a small C the regulariser wants far less than the bounds do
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
    # The trace of the Hessian bounds its largest eigenvalue; sqrt(d) allows for the pairs' unlike directions.
    lipschitz = 1 + curvature @ problem.distances**2 / np.sqrt(d)
    factor = positive_factor(metric + (point.S - metric) / lipschitz)
    if factor.size == 0:
        return factor, lambda gradient: gradient

    # Column j's Hessian is about share_j * stiff + 2Y, with Y of Eq. (9). One basis diagonalises them all.
    # The terms in the identity stand for the regulariser, and keep the matrix definite despite rounding.
    stiff = 4 * data + max(3 * np.vdot(factor, factor), 1e-13 * np.abs(data).sum()) * np.eye(d)
    share = squared_norms(factor.T)
    share = share / share.sum() + 0.02 / len(share)  # the floor keeps a tiny column from taking huge steps
    values, basis = scipy.linalg.eigh(metric - point.S, stiff, check_finite=False)
    inverse = 1 / (share + 2 * np.abs(values)[:, None])
    return factor, lambda gradient: basis @ (inverse * (basis.T @ gradient))
