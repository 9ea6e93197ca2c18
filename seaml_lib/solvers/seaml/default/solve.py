"""The default route: the choice among the methods that ``__init__.py`` outlines."""

import numpy as np

from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.certificate import Certificate, Point
from seaml_lib.solvers.seaml.default.factored import FactoredSolver
from seaml_lib.solvers.seaml.default.interior import interior_point, step_cost, without_barrier
from seaml_lib.solvers.seaml.default.newton import newton_on_dual
from seaml_lib.solvers.seaml.losses import Hinge
from seaml_lib.solvers.seaml.problem import Problem, Start
from seaml_lib.solvers.threads import WIDE

_EXPECTED_STEPS = 10  # of the interior-point method, which takes about as many on every problem
_MAX_FINISH_ENTRIES = 20_000_000  # its matrix of n_pairs x d(d + 1)/2 numbers then takes 160 MB


def solve_auto(problem: Problem, certificate: Certificate, start: Start | None) -> None:
    """Run Newton's method if the data is wide, and then rounds, until the gap is closed."""
    if problem.shape[1] > WIDE and isinstance(problem.loss, Hinge):
        beta = problem.costs if start is None else start.multipliers
        newton_on_dual(problem, certificate, beta)
        if certificate.finished:
            return
        if certificate.gap < 0.5:  # anything worse is a poorer start than a cold one
            start = Start(certificate.factor, certificate.multipliers)
    factored = FactoredSolver(problem, certificate, start)
    while not certificate.finished:
        factored.round()
        if not certificate.finished:
            _finish_if_cheaper(problem, certificate, factored)


def _finish_if_cheaper(problem: Problem, certificate: Certificate, factored: FactoredSolver) -> None:
    """Switch to the interior-point method if it should take fewer operations than further rounds.

    The choice never rests on the clock, so that a run repeats exactly.
    """
    d = problem.shape[1]
    # At most one pair for each free entry of the factor sits on its bound at the optimum. Twice that many
    # leaves room for those that the rounds have not yet placed.
    rows = factored.working_set(at_least=2 * factored.point.factor.size + 4 * d)
    # Guess that the rounds would cost as much again for each digit that they still lack.
    digits_left = max(np.log10(certificate.gap / certificate.tol), 0.5)
    cost_of_rounds = factored.work * digits_left
    cost_of_finish = _EXPECTED_STEPS * step_cost(len(rows), d)
    if _fits_in_memory(rows, d) and cost_of_finish < cost_of_rounds:
        _finish(problem, certificate, factored, rows)
        factored.work = 0.0


def _fits_in_memory(rows: Array, d: int) -> bool:
    """Whether the interior-point method's largest matrix, for the pairs ``rows``, is within its limit."""
    return len(rows) * d * (d + 1) // 2 <= _MAX_FINISH_ENTRIES


def _finish(problem: Problem, certificate: Certificate, factored: FactoredSolver, rows: Array) -> None:
    """Solve exactly over ``rows``, and again with more pairs while some turn out to be missing from them."""
    while _fits_in_memory(rows, problem.shape[1]):
        missing = _solve_part(problem, certificate, factored.point, rows)
        if certificate.finished or len(missing) == 0:
            return
        wider = factored.working_set(at_least=2 * len(rows))
        rows = np.unique(np.concatenate([rows, missing, wider]))


def _solve_part(problem: Problem, certificate: Certificate, point: Point, rows: Array) -> Array:
    """Run the interior-point method on ``rows``. Returns the other pairs whose multipliers must change."""
    # A start too near the boundary makes short steps, so it is placed at ten times the tolerance or more.
    gap = max(certificate.gap, 10 * certificate.tol) * certificate.size
    part = problem.restricted(rows, point.multipliers, point.S)
    ceiling = problem.loss.ceiling(part.costs, certificate.size)
    start = Start(point.factor, point.multipliers[rows])
    for state, estimated_gap in interior_point(part, ceiling, start, gap):
        certificate.n_iter += 1
        allowed_gap = certificate.tol * certificate.size
        # Checking all pairs is dear, so wait for the estimate, which is not reliable below 1e-9.
        if estimated_gap > max(allowed_gap, 1e-9 * certificate.size) and not certificate.finished:
            continue
        multipliers = point.multipliers.copy()
        multipliers[rows] = state.beta
        certificate.offer(without_barrier(state.M, state.Y), multipliers)
        if certificate.finished:
            break
        violations = certificate.offer(positive_factor(state.M), multipliers).violations
        gaps_of_others = problem.costs * np.maximum(violations, 0.0) - multipliers * violations
        gaps_of_others[rows] = 0.0
        if certificate.finished or gaps_of_others.sum() > allowed_gap / 2:
            return np.flatnonzero(gaps_of_others > 0)
    return np.empty(0, dtype=int)
