"""The paper's Algorithm 1: alternate the box QP over b, Eq. (10), with the PSD projection for Y, Eq. (11).

The QP is only improved, by a sweep of coordinate ascent, rather than solved. The iteration is a proximal
gradient method on Y, so momentum applies; it restarts whenever the dual falls.
"""

import numpy as np

from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.problem import Problem
from seaml_lib.solvers.seaml.factored import K
K.update(ns=1,mb=0,chk=10,keep=1.0)

def solve_alternating(
    problem: Problem, certificate: Certificate, start: tuple[Array, Array] | None, *, accelerate: bool = True
) -> None:
    from seaml_lib.solvers.seaml.sweeps import sweep

    n_pairs, d = problem.shape
    multipliers = np.zeros(n_pairs) if start is None else start[1].copy()
    pull = problem.pull(multipliers)
    factor = positive_factor(pull)
    cone = np.eye(d) if start is None else factor @ factor.T - pull
    curvatures = np.maximum(problem.distances**2, np.finfo(float).tiny)
    arrays = problem.differences, problem.signs, problem.targets, problem.costs, curvatures
    rng = np.random.default_rng(0)
    rows, ahead, age, dual = np.arange(n_pairs), cone, 0, -np.inf
    while not certificate.finished:
        steps = min(K["chk"], certificate.max_iter - certificate.n_iter)
        for _ in range(steps):
            metric = pull + ahead
            for _ in range(K["ns"]):
                rng.shuffle(rows)
                sweep(*arrays, multipliers, metric, rows)
            pull = metric - ahead
            factor = positive_factor(pull)
            metric = factor @ factor.T
            previous, cone = cone, metric - pull
            last, dual = dual, problem.targets @ multipliers - np.vdot(metric, metric) / 2
            age = age + 1 if accelerate and dual >= last else 0
            ahead = cone + age / (age + 3) * (cone - previous)
        _, violations, _, pull = certificate.offer(factor, multipliers.copy(), iterations=steps)
        room = np.where(multipliers == 0, -violations, violations * (multipliers == problem.costs))
        free = room <= 0
        margin = K["keep"] * np.sqrt(np.mean((violations[free] / np.sqrt(curvatures[free])) ** 2)) if free.any() else np.inf
        rows = np.flatnonzero(room <= margin * problem.distances)
