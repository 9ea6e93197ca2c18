"""The paper's Algorithm 1: alternate the box QP over b, Eq. (10), with the PSD projection for Y, Eq. (11).

The QP is improved by coordinate ascent rather than solved to the end, over the pairs near their bounds, and
in blocks, so that no N x N matrix is formed. The iteration is a proximal gradient method on Y, so momentum
applies; it restarts whenever the dual falls.
"""

import numpy as np

from seaml_lib.linalg import Array, positive_factor, project_psd
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.problem import Problem

_STEPS_BETWEEN_CHECKS = 30
_BLOCK_PAIRS = 600
_GRAM_ENTRIES = 10_000_000


class _BoxQP:
    """Eq. (10) over the pairs ``rows``, with the Gram matrix's diagonal blocks."""

    def __init__(self, problem: Problem, rows: Array) -> None:
        self.differences, self.targets = problem.differences[rows], problem.targets[rows]
        self.costs, signs = problem.costs[rows], problem.signs[rows]
        self.signed = self.differences * signs[:, None]
        size = int(np.clip(_GRAM_ENTRIES // len(rows), 16, _BLOCK_PAIRS))
        self.blocks = [slice(start, start + size) for start in range(0, len(rows), size)]
        self.grams = []
        for block in self.blocks:
            # l_i l_j (z_i'z_j)^2
            products = self.differences[block] @ self.signed[block].T
            self.grams.append(products * products.T)

    def scatter(self, multipliers: Array, block: slice = slice(None)) -> Array:
        used = multipliers.nonzero()[0]
        return (self.signed[block].take(used, 0).T * multipliers[used]) @ self.differences[block].take(
            used, 0
        )

    def improve(self, multipliers: Array, pull: Array, cone: Array) -> Array:
        """Raise the dual over ``multipliers``, in place, for Y = ``cone``. Returns the new G + S(b)."""
        from seaml_lib.solvers.seaml.sweeps import ascend

        for block, gram in zip(self.blocks, self.grams, strict=True):
            before = multipliers[block].copy()
            learned = np.einsum("ij,ij->i", self.differences[block] @ (pull + cone), self.signed[block])
            ascend(gram, self.targets[block] - learned, self.costs[block], multipliers[block])
            pull = pull + self.scatter(multipliers[block] - before, block)
        return pull


def solve_alternating(
    problem: Problem, certificate: Certificate, start: tuple[Array, Array] | None, *, accelerate: bool = True
) -> None:
    n_pairs, d = problem.shape
    multipliers = np.zeros(n_pairs) if start is None else start[1].copy()
    pull = problem.pull(multipliers)
    cone = previous_cone = np.eye(d) if start is None else project_psd(-pull)
    rows, velocity, age = np.arange(n_pairs), np.zeros(n_pairs), 0
    while not certificate.finished:
        qp, free, moved, dual = _BoxQP(problem, rows), multipliers[rows], velocity[rows], -np.inf
        steps = min(
            _STEPS_BETWEEN_CHECKS, 1 + certificate.n_iter // 2, certificate.max_iter - certificate.n_iter
        )
        previous_pull = pull - qp.scatter(moved)
        for _ in range(steps):
            momentum = age / (age + 0.5)
            ahead = free + momentum * moved
            before, free = free, np.clip(ahead, 0.0, qp.costs)
            # S is linear, so only the multipliers that the box stopped need a product.
            previous_pull, pull = pull, pull + momentum * (pull - previous_pull) + qp.scatter(free - ahead)
            pull = qp.improve(free, pull, cone + momentum * (cone - previous_cone))  # Eq. (10)
            factor = positive_factor(pull)
            metric = factor @ factor.T
            previous_cone, cone, moved = cone, metric - pull, free - before  # Eq. (11)
            previous_dual, dual = dual, qp.targets @ free - np.vdot(metric, metric) / 2
            age = age + 1 if accelerate and dual >= previous_dual else 0

        multipliers[rows], velocity[:] = free, 0.0
        velocity[rows] = moved
        _, violations, _, pull, _ = certificate.offer(factor, multipliers, iterations=steps)
        # Keep the pairs whose room is within the error that the unsettled pairs still have.
        room = problem.room(violations, multipliers)
        unsettled = room <= 0
        error = np.linalg.norm((violations / problem.units)[unsettled]) / np.sqrt(
            max(int(unsettled.sum()), 1)
        )
        rows = np.flatnonzero(room <= max(error, room.min()))
