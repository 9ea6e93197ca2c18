"""An augmented Lagrangian method on a factor M = LL', which needs only matrix products.

Each round minimises the smoothed objective over L by L-BFGS, and takes the loss's slopes as the new
multipliers. Only the working set of pairs takes part, and L keeps only the columns that M needs.
"""

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.default.lbfgs import descend
from seaml_lib.solvers.seaml.default.smoothed import SmoothedObjective, start_and_preconditioner
from seaml_lib.solvers.seaml.losses import Hinge
from seaml_lib.solvers.seaml.problem import Problem, Start

# The numbers in this file were set by timing the problems in benchmarks/. None affects what is certified.
_ROUND_EVALUATIONS = 50  # about what a round's set-up costs; after that, new multipliers gain more
_EASY_ROUND = 15  # a round that ends this soon can afford a sharper corner
_FIRST_WIDTH = 1.0  # about a pair's own distance
_LEAST_WIDTH = 1e-9  # the reach of rounding
_OVERHEAD = 4e6  # what Python adds to one evaluation, in floating-point operations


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
        self.problem = problem
        self.certificate = certificate
        if start is None:
            start = _cold_start(problem)
        self.point = certificate.offer(start.factor, start.multipliers)
        self.width = _FIRST_WIDTH  # a warm start too ends sooner if it begins smooth
        self.reach = np.inf
        self.work = 0.0
        self._inner_share = 0.006  # a round ends when a step promises less than this share of the gap
        self._last_smoothing_gap = np.inf

    def working_set(self, at_least: int) -> Array:
        """The pairs whose multipliers may change in the next round, and no fewer than ``at_least``."""
        if not isinstance(self.problem.loss, Hinge):  # a smooth loss moves every multiplier
            return np.arange(self.problem.shape[0])
        margins = self.problem.margins(self.point.violations, self.point.multipliers)
        last = min(at_least, len(margins)) - 1
        margin_of_last = np.partition(margins, last)[last]
        return np.flatnonzero(margins <= max(self.reach, margin_of_last))

    def round(self) -> None:
        """Minimise the smoothed objective over L, then move the multipliers to its slopes."""
        problem = self.problem
        certificate = self.certificate
        old = self.point
        stiffness = problem.costs / (self.width * problem.units)
        old_loss, old_slopes = problem.loss.smoothed(
            old.violations, problem.costs, old.multipliers, stiffness
        )

        objective = self._objective(stiffness)
        curvature = problem.loss.curvature(old_slopes, problem.costs, stiffness)
        factor, evaluations = self._minimise(objective, curvature)

        violations = problem.violations(factor)
        loss, slopes = problem.loss.smoothed(violations, problem.costs, old.multipliers, stiffness)
        rise = loss + problem.regulariser(factor) - old_loss - problem.regulariser(old.factor)
        moves = (violations - old.violations) / problem.units
        moved = float(np.linalg.norm(moves) / np.sqrt(len(slopes)))  # the root mean square
        left_pairs_out = objective.problem is not problem
        if left_pairs_out and rise > 0.1 * certificate.gap * certificate.size:
            # Those pairs undid over a tenth of the gap: repeat the round with more.
            self.reach = max(3 * self.reach, moved)
            certificate.n_iter += evaluations
            return

        gap_before = certificate.gap
        self.point = certificate.offer(factor, slopes, iterations=evaluations, violations=violations)
        self._update_reach(moved, stalled=left_pairs_out and certificate.gap > 0.99 * gap_before)
        self._tighten(evaluations)

    def _objective(self, stiffness: Array) -> SmoothedObjective:
        """The objective over the working set, smoothed around the current multipliers."""
        n_pairs, d = self.problem.shape
        multipliers = self.point.multipliers
        rows = self.working_set(at_least=4 * d)
        if 3 * len(rows) > 2 * n_pairs:  # copying more than two thirds of the pairs costs more than it saves
            return SmoothedObjective(self.problem, multipliers, stiffness)
        part = self.problem.restricted(rows, multipliers, self.point.S)
        return SmoothedObjective(part, multipliers[rows], stiffness[rows])

    def _minimise(self, objective: SmoothedObjective, curvature: Array) -> tuple[Array, int]:
        """The factor that L-BFGS reaches, and the evaluations that it took."""
        certificate = self.certificate
        start, precondition = start_and_preconditioner(self.problem, self.point, curvature)
        factor, evaluations = descend(
            objective,
            start,
            precondition,
            enough=self._inner_share * certificate.gap * certificate.size,
            max_evaluations=min(_ROUND_EVALUATIONS, certificate.iterations_left),
        )
        n_pairs, d = self.problem.shape
        set_up = 3 * n_pairs * d * d
        one_evaluation = 4 * objective.problem.shape[0] * factor.size + _OVERHEAD
        self.work += evaluations * one_evaluation + set_up
        return factor, evaluations

    def _update_reach(self, moved: float, stalled: bool) -> None:
        """Set how far violations are expected to move next: twice as far as they just ``moved``, or more."""
        if self.reach == np.inf:  # the first round
            least = 0.0
        elif stalled:  # two groups of pairs can be left out wrongly in turn
            least = 2 * self.reach
        else:
            least = self.reach / 4
        self.reach = max(2 * moved, least)

    def _tighten(self, evaluations: int) -> None:
        """Narrow the hinge's rounded corner, or ask more of L-BFGS, whichever causes more of the gap."""
        loss = self.problem.loss
        costs = self.problem.costs
        point = self.point
        smoothing_gap = loss.total(point.violations, costs) + loss.conjugate(point.multipliers, costs)
        smoothing_gap -= float(point.multipliers @ point.violations)
        if smoothing_gap > 0.6 * point.absolute_gap:  # mostly the smoothing
            # A narrower corner makes rounds harder, so keep the width while the error still halves.
            if evaluations < _EASY_ROUND or smoothing_gap > self._last_smoothing_gap / 2:
                self.width = max(0.4 * self.width, _LEAST_WIDTH)
        elif evaluations < _ROUND_EVALUATIONS:  # mostly the inner solve, which stopped of its own accord
            self._inner_share *= 0.3
        self._last_smoothing_gap = smoothing_gap


def _cold_start(problem: Problem) -> Start:
    """The best multiple of the identity on a coarse grid, and multipliers in the middle of their box."""
    identity = np.eye(problem.shape[1])
    signed_distances = problem.signs * problem.distances

    def objective_at(size: float) -> float:
        return problem.primal(np.sqrt(size) * identity, problem.targets - size * signed_distances)

    size_of_bounds = np.abs(problem.targets).sum() / problem.distances.sum()
    sizes = size_of_bounds * 4.0 ** np.arange(-4, 2)  # at a small C the regulariser wants far less
    best_size = min(sizes, key=objective_at)
    return Start(np.sqrt(best_size) * identity, problem.costs / 2)
