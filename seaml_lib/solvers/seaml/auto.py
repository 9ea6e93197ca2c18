"""The default route: cheap first-order rounds, then an interior-point finish if that is the cheaper way."""

import numpy as np

from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.factored import FactoredSolver, K
from seaml_lib.solvers.seaml.interior import interior_point, step_cost, without_barrier
from seaml_lib.solvers.seaml.losses import Hinge
from seaml_lib.solvers.seaml.problem import Problem

_MAX_FEATURE_ENTRIES = 15_000_000
K.update(sw=10, mu=1.0, al=2)


def solve_auto(problem: Problem, certificate: Certificate, start: tuple[Array, Array] | None) -> None:
    d = problem.shape[1]
    factored = FactoredSolver(problem, certificate, start)
    may_finish = isinstance(problem.loss, Hinge)
    while not certificate.finished:
        factored.round()
        if may_finish and not certificate.finished:
            rows = factored.near_bound(int(K["al"] * factored.point.factor.size) + 4 * d)
            fits = len(rows) * d * (d + 1) // 2 <= _MAX_FEATURE_ENTRIES
            # Guess that the rounds would cost as much again for every digit that they still lack.
            digits = np.log10(certificate.gap / certificate.tol)
            if fits and factored.work * max(digits, 0.5) > K["sw"] * step_cost(len(rows), d):
                if _finish(problem, certificate, factored, rows):
                    return
                factored.work = 0.0


def _finish(problem: Problem, certificate: Certificate, factored: FactoredSolver, rows: Array) -> bool:
    """Solve exactly over ``rows``, and again with any other pairs that turn out to be on the wrong side."""
    start = factored.point
    gap = max(certificate.gap, 10 * certificate.tol) * certificate.objective
    for _ in range(4):
        part = problem.restricted(rows, start.multipliers, start.pull)
        wrong = np.empty(0, dtype=int)
        steps = 0
        for metric, cone, free, estimate in interior_point(part, start.factor, start.multipliers[rows], K["mu"] * gap):
            certificate.n_iter += 1
            steps += 1
            if estimate > certificate.tol * certificate.objective and not certificate.finished:
                continue
            multipliers = start.multipliers.copy()
            multipliers[rows] = free
            certificate.offer(without_barrier(metric, cone), multipliers)
            if not certificate.converged:
                violations = certificate.offer(positive_factor(metric), multipliers).violations
                errors = problem.costs * np.maximum(violations, 0.0) - multipliers * violations
                errors[rows] = 0.0
                if errors.sum() > certificate.tol * certificate.objective / 2:
                    wrong = np.flatnonzero(errors > 0)
            if certificate.finished or len(wrong):
                break
        if K.get("v"): print("ipm", len(rows), steps, len(wrong), certificate.gap)
        if certificate.finished or not len(wrong):
            break
        factored.reach *= 2
        rows = np.union1d(wrong, factored.near_bound(2 * len(rows)))
    return certificate.finished
