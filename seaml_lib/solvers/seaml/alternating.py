"""Algorithm 1 of the SEAML paper, which maximises the dual, Eq. (9), over beta and over Y in turn.

``iterate`` is the body of its loop, ``BoxQP`` is Eq. (10), and ``solve_alternating`` is the loop with two
speed-ups. The symbols are the paper's: each pair ij has z = x_i - x_j, Z = z z', a label l (-1 if similar), a
signed bound f, a cost C and a multiplier beta. One symbol is ours: S is the sum of beta l Z over the pairs.
The bounds, Eq. (4), are in ``seaml_lib/bounds.py``, and ``certificate.py`` decides when line 1 has converged.
A prior or a trace penalty, which the paper does not have, only adds a constant matrix to S.
"""

import numpy as np

from seaml_lib.linalg import Array, positive_factor, project_psd
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.problem import Problem, Start

_STEPS_BETWEEN_CHECKS = 30  # a check of the gap reads all pairs, and forms Eq. (10) anew
_BLOCK_PAIRS = 600  # a block's Gram matrix then takes 3 MB, and stays in the processor's cache
_GRAM_ENTRIES = 10_000_000  # with very many pairs the blocks shrink, to 80 MB in all


def iterate(qp: "BoxQP", beta: Array, S: Array, Y: Array) -> tuple[Array, Array, Array]:
    """Lines 2 to 4 of Algorithm 1. Returns the new beta, its S, and the new Y."""
    beta, S = qp.maximise(beta, S, Y)  # line 2: Eq. (10) for a fixed Y; one pass, where the paper solves it
    Y_hat = -S  # line 3: minus the sum of beta l Z
    # Line 4: Eq. (11), for a fixed beta. The paper says "SVD", but only eigenvalues have signs to clip.
    Sigma, U = np.linalg.eigh(Y_hat)
    Y = (U * np.maximum(Sigma, 0)) @ U.T  # U Sigma_+ V', where V = U
    return beta, S, Y


class BoxQP:
    """Eq. (10) over the pairs ``rows``: maximise g'beta - beta'K beta / 2 subject to 0 <= beta <= C.

    Here g = f - l <Z, Y>, and K has the entries l_ij l_pq <Z_ij, Z_pq>. The paper calls an SVM solver. We use
    coordinate ascent, as such solvers do, one block of pairs at a time, so that only the diagonal blocks of K
    are formed.
    """

    def __init__(self, problem: Problem, rows: Array) -> None:
        self.z, self.f, self.C = problem.differences[rows], problem.targets[rows], problem.costs[rows]
        l = problem.signs[rows]  # noqa: E741 (the paper's symbol)
        self.lz = l[:, None] * self.z
        size = int(np.clip(_GRAM_ENTRIES // len(rows), 16, _BLOCK_PAIRS))
        self.blocks = [slice(start, start + size) for start in range(0, len(rows), size)]
        # l_ij l_pq <Z_ij, Z_pq>, where <Z_ij, Z_pq> is the square of z_ij'z_pq.
        self.K = [np.outer(l[b], l[b]) * (self.z[b] @ self.z[b].T) ** 2 for b in self.blocks]

    def scatter(self, beta: Array, block: slice = slice(None)) -> Array:
        """The sum of beta l Z over a block of the pairs."""
        used = beta.nonzero()[0]
        return (self.lz[block].take(used, 0).T * beta[used]) @ self.z[block].take(used, 0)

    def maximise(self, beta: Array, S: Array, Y: Array) -> tuple[Array, Array]:
        """A better beta, and its S. One pass over the blocks is enough, since Y changes next."""
        from seaml_lib.solvers.seaml.sweeps import ascend  # loads numba

        new = beta.copy()
        for block, K in zip(self.blocks, self.K, strict=True):
            # Eq. (10)'s gradient is g - K beta. Here g = f - l <Z, Y> and K beta = l <Z, S>, which needs no
            # row of the whole K.
            gradient = self.f[block] - np.einsum("ij,ij->i", self.z[block] @ (S + Y), self.lz[block])
            ascend(K, gradient, self.C[block], new[block])
            S = S + self.scatter(new[block] - beta[block], block)
        return new, S


def solve_alternating(
    problem: Problem, certificate: Certificate, start: Start | None, *, accelerate: bool = True
) -> None:
    """Repeat ``iterate`` until the duality gap is within the certificate's tolerance.

    Two speed-ups surround it. Between two checks of the gap, only a working set of pairs is ever updated.
    With ``accelerate``, each iteration starts from a point extrapolated along the last step: Algorithm 1
    is a proximal gradient method on Y, so momentum applies, and it restarts whenever the dual falls.
    """
    n_pairs, d = problem.shape
    all_beta = np.zeros(n_pairs) if start is None else start[1].copy()
    S = problem.scatter(all_beta)
    Y = last_Y = np.eye(d) if start is None else project_psd(-S)  # the input Y_0 = I
    rows, all_steps, streak = np.arange(n_pairs), np.zeros(n_pairs), 0
    while not certificate.finished:  # line 1
        qp, beta, step, dual = BoxQP(problem, rows), all_beta[rows], all_steps[rows], -np.inf
        last_S = S - qp.scatter(step)  # S one step ago, for the momentum
        # Early checks come sooner, since an easy problem needs only a few iterations.
        count = min(_STEPS_BETWEEN_CHECKS, 1 + certificate.n_iter // 2, certificate.iterations_left)
        for _ in range(count):  # line 5 counts these
            # The momentum nears 1 over a streak of rises of the dual. Without ``accelerate`` it stays zero,
            # so that "ahead" is the iterate itself, as in the paper.
            momentum = streak / (streak + 0.5)
            unclipped = beta + momentum * step
            beta_ahead = np.clip(unclipped, 0.0, qp.C)
            S_ahead = S + momentum * (S - last_S) + qp.scatter(beta_ahead - unclipped)  # S is linear in beta
            Y_ahead = Y + momentum * (Y - last_Y)
            last_beta, last_S, last_Y, last_dual = beta, S, Y, dual

            beta, S, Y = iterate(qp, beta_ahead, S_ahead, Y_ahead)  # lines 2 to 4
            M = S + Y  # line 8's formula, here only to evaluate the dual
            dual = qp.f @ beta - np.vdot(M, M) / 2  # Eq. (9), less a constant for the pairs left out

            step, streak = beta - last_beta, streak + 1 if accelerate and dual >= last_dual else 0
        all_beta[rows], all_steps = beta, np.zeros(n_pairs)
        all_steps[rows] = step
        # Lines 7 and 8. Y is the positive part of -S, so M = S + Y is that of S. The certificate keeps the
        # best M, as L with M = LL', and that is the output.
        point = certificate.offer(positive_factor(S), all_beta, iterations=count)
        S, rows = point.S, _working_set(problem, point.violations, all_beta)


def _working_set(problem: Problem, violations: Array, beta: Array) -> Array:
    """The pairs whose beta is not settled at 0 or C, and those that may come loose before the next check.

    A violation is f - l D_M. At the optimum it is zero wherever 0 < beta < C, so the unsettled pairs' typical
    violation estimates how far any pair's may still move.
    """
    margins = problem.margins(violations, beta)
    unsettled = (violations / problem.units)[margins <= 0]
    typical = np.linalg.norm(unsettled) / np.sqrt(max(len(unsettled), 1))
    return np.flatnonzero(margins <= max(typical, margins.min()))
