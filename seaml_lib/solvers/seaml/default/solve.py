"""The default route: the choice among the methods that ``__init__.py`` outlines."""

import numpy as np

from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.default.factored import FactoredSolver
from seaml_lib.solvers.seaml.default.interior import interior_point, step_cost, without_barrier
from seaml_lib.solvers.seaml.default.newton import newton_on_dual
from seaml_lib.solvers.seaml.losses import Hinge
from seaml_lib.solvers.seaml.problem import Problem, Start
from seaml_lib.solvers.threads import WIDE

_EXPECTED_STEPS = 10  # of the interior-point method, which takes about as many on every problem
_MAX_FINISH_ENTRIES = 20_000_000  # its matrix of n_pairs x d(d + 1)/2 numbers then takes 160 MB


def solve_auto(problem: Problem, certificate: Certificate, start: Start | None) -> None:
    """Choices rest on operation counts, never on the clock, so that a run repeats exactly."""
    d = problem.shape[1]
    if d > WIDE and isinstance(problem.loss, Hinge):
        newton_on_dual(problem, certificate, problem.costs if start is None else start[1])
        if certificate.finished:
            return
        if certificate.gap < 0.5:  # anything worse is a poorer start than a cold one
            start = certificate.factor, certificate.multipliers
    factored = FactoredSolver(problem, certificate, start)
    while not certificate.finished:
        factored.round()
        if certificate.finished:
            return
        # At most one pair for each free entry of the factor sits on its bound at the optimum. Twice that
        # many leaves room for those that the rounds have not yet placed.
        rows = factored.working_set(2 * factored.point.factor.size + 4 * d)
        # Guess that the rounds would cost as much again for each digit that they still lack.
        work_left = factored.work * max(np.log10(certificate.gap / certificate.tol), 0.5)
        if _fits(rows, d) and work_left > _EXPECTED_STEPS * step_cost(len(rows), d):
            _finish(problem, certificate, factored, rows)
            factored.work = 0.0


def _fits(rows: Array, d: int) -> bool:
    return len(rows) * d * (d + 1) // 2 <= _MAX_FINISH_ENTRIES


def _finish(problem: Problem, certificate: Certificate, factored: FactoredSolver, rows: Array) -> None:
    """Solve exactly over ``rows``, and again with more pairs while some turn out to be missing from them."""
    while _fits(rows, problem.shape[1]):
        wrong = _solve_part(problem, certificate, factored, rows)
        if certificate.finished or not len(wrong):
            return
        rows = np.union1d(rows, np.union1d(wrong, factored.working_set(2 * len(rows))))


def _solve_part(problem: Problem, certificate: Certificate, factored: FactoredSolver, rows: Array) -> Array:
    """Run the interior-point method on ``rows``. Returns the other pairs whose multipliers must change."""
    factor, _, held, S, _ = factored.point
    # A start too near the boundary makes short steps, so it is placed at ten times the tolerance or more.
    gap = max(certificate.gap, 10 * certificate.tol) * certificate.size
    part = problem.restricted(rows, held, S)
    ceiling = problem.loss.ceiling(part.costs, certificate.size)
    for M, Y, beta, estimate in interior_point(part, ceiling, factor, held[rows], gap):
        certificate.n_iter += 1
        allowed = certificate.tol * certificate.size
        # Checking all pairs is dear, so wait for the estimate, which is not reliable below 1e-9.
        if estimate > max(allowed, 1e-9 * certificate.size) and not certificate.finished:
            continue
        multipliers = held.copy()
        multipliers[rows] = beta
        certificate.offer(without_barrier(M, Y), multipliers)
        if certificate.finished:
            break
        violations = certificate.offer(positive_factor(M), multipliers).violations
        errors = problem.costs * np.maximum(violations, 0.0) - multipliers * violations
        errors[rows] = 0.0
        if certificate.finished or errors.sum() > allowed / 2:
            return np.flatnonzero(errors > 0)
    return np.empty(0, dtype=int)
