"""Running Algorithm 1 until its duality gap is closed, with two speed-ups that the paper does not have.

The working set: between two checks of the gap, only the pairs whose beta may still change take part.
Momentum: each iteration starts from a point further along the last step.
"""

import numpy as np

from seaml_lib.linalg import Array, positive_factor, project_psd
from seaml_lib.solvers.seaml.alternating import BoxQP, Iterate, algorithm_1
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.problem import Problem, Start

_STEPS_BETWEEN_CHECKS = 30  # a check of the gap reads all pairs, and forms Eq. (10) anew


def solve_alternating(
    problem: Problem, certificate: Certificate, start: Start | None, *, accelerate: bool = True
) -> None:
    """Run Algorithm 1 on a working set, check the gap on all pairs, and repeat until the gap is closed."""
    beta, S, Y = _first_iterate(problem, start)
    momentum = Momentum(len(beta), Y)
    rows = np.arange(len(beta))
    while not certificate.finished:
        # Early checks come sooner, since an easy problem needs only a few iterations.
        iterations = min(_STEPS_BETWEEN_CHECKS, 1 + certificate.n_iter // 2, certificate.iterations_left)
        qp = BoxQP(problem, rows)
        iterate = Iterate(beta[rows], S, Y)
        if accelerate:
            iterate = momentum.run(qp, rows, iterate, iterations)
        else:
            iterate = algorithm_1(qp, iterate, iterations)
        beta[rows] = iterate.beta
        Y = iterate.Y
        # Y is the positive part of -S, so M = S + Y is that of S. The certificate keeps the best M.
        checked = certificate.offer(positive_factor(iterate.S), beta, iterations=iterations)
        S = checked.S  # summed afresh, without the rounding of all the updates
        rows = _working_set(problem, checked.violations, beta)


def _first_iterate(problem: Problem, start: Start | None) -> Iterate:
    """Where Algorithm 1 begins: beta = 0 and Y = I, or a warm start's beta with the best Y for it."""
    if start is None:
        n_pairs, d = problem.shape
        beta = np.zeros(n_pairs)
        return Iterate(beta, problem.scatter(beta), Y=np.eye(d))
    S = problem.scatter(start.multipliers)
    return Iterate(start.multipliers.copy(), S, Y=project_psd(-S))


def _working_set(problem: Problem, violations: Array, beta: Array) -> Array:
    """The pairs whose beta is not settled at 0 or C, and those that may come loose before the next check.

    A violation is f - l D_M. At the optimum it is zero wherever 0 < beta < C, so the unsettled pairs' typical
    violation estimates how far any pair's may still move.
    """
    margins = problem.margins(violations, beta)
    unsettled = (violations / problem.units)[margins <= 0]
    typical = np.linalg.norm(unsettled) / np.sqrt(max(len(unsettled), 1))
    return np.flatnonzero(margins <= max(typical, margins.min()))


class Momentum:
    """Algorithm 1 is a proximal gradient method on Y, so momentum applies. It restarts if the dual falls.

    The last step and the streak of rises of the dual are kept from one working set to the next.
    """

    def __init__(self, n_pairs: int, Y: Array) -> None:
        self.beta_step = np.zeros(n_pairs)
        self.Y_step = np.zeros_like(Y)
        self.streak = 0

    def run(self, qp: BoxQP, rows: Array, iterate: Iterate, iterations: int) -> Iterate:
        """Like ``algorithm_1`` on the pairs ``rows``, but each iteration starts ahead of the last one."""
        beta_step = self.beta_step[rows]
        S_before = iterate.S - qp.scatter(beta_step)
        step = Iterate(beta_step, iterate.S - S_before, self.Y_step)
        last_dual = -np.inf
        for _ in range(iterations):
            new = algorithm_1(qp, self._ahead(qp, iterate, step), iterations=1)
            step = Iterate(new.beta - iterate.beta, new.S - iterate.S, new.Y - iterate.Y)
            iterate = new

            M = iterate.M
            dual = qp.f @ iterate.beta - np.vdot(M, M) / 2  # Eq. (9), less a constant for the other pairs
            self.streak = self.streak + 1 if dual >= last_dual else 0
            last_dual = dual
        self.beta_step[:] = 0.0
        self.beta_step[rows] = step.beta
        self.Y_step = step.Y
        return iterate

    def _ahead(self, qp: BoxQP, iterate: Iterate, step: Iterate) -> Iterate:
        """``iterate`` moved on by a share of the last ``step``, with beta kept between 0 and C."""
        share = self.streak / (self.streak + 0.5)  # of the last step; it nears 1 while the dual rises
        unclipped = iterate.beta + share * step.beta
        beta = np.clip(unclipped, 0.0, qp.C)
        S = iterate.S + share * step.S + qp.scatter(beta - unclipped)  # S is linear in beta
        return Iterate(beta, S, iterate.Y + share * step.Y)
