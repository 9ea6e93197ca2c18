"""Algorithm 1 of the SEAML paper, which maximises the dual, Eq. (9), over beta and over Y in turn.

The symbols are the paper's: each pair ij has z = x_i - x_j, Z = z z', a label l (-1 if similar), a signed
bound f, a cost C and a multiplier beta. One symbol is ours: S is the sum of beta l Z over the pairs. A prior
or a trace penalty, which the paper does not have, only adds a constant matrix to S.

The bounds, Eq. (4), are in ``seaml_lib/bounds.py``. The paper leaves "converge" open, and ``certificate.py``
defines it. Everything that only makes the algorithm faster is in ``speedups.py``.
"""

from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.seaml.problem import Problem

_BLOCK_PAIRS = 600  # a block's Gram matrix then takes 3 MB, and stays in the processor's cache
_GRAM_ENTRIES = 10_000_000  # with very many pairs the blocks shrink, to 80 MB in all


class Iterate(NamedTuple):
    """Where Algorithm 1 stands. Its input is beta = 0, and so S = 0, with Y = I."""

    beta: Array
    S: Array
    Y: Array

    @property
    def M(self) -> Array:
        """Line 8: the sum of beta l Z, plus Y."""
        return self.S + self.Y


def algorithm_1(qp: "BoxQP", start: Iterate, iterations: int) -> Iterate:
    """The paper's loop. The caller tests for convergence, and goes on from the result if need be."""
    beta, S, Y = start
    for _ in range(iterations):  # lines 1, 5 and 6
        # Line 2: fix Y, and solve Eq. (10) for beta.
        beta, S = qp.maximise(beta, S, Y)
        # Line 3: minus the sum of beta l Z.
        Y_hat = -S
        # Line 4: fix beta, and solve Eq. (11) for Y. The paper says "SVD", but only eigenvalues have signs.
        Sigma, U = np.linalg.eigh(Y_hat)
        Y = (U * np.maximum(Sigma, 0)) @ U.T
    return Iterate(beta, S, Y)  # line 7


class BoxQP:
    """Eq. (10) over the pairs ``rows``: maximise g'beta - beta'K beta / 2 subject to 0 <= beta <= C.

    Here g = f - l <Z, Y>, and K has the entries l_ij l_pq <Z_ij, Z_pq>. The paper calls an SVM solver. We use
    coordinate ascent, as such solvers do, one block of pairs at a time, so that only the diagonal blocks of K
    are formed.
    """

    def __init__(self, problem: Problem, rows: Array) -> None:
        self.z = problem.differences[rows]
        self.f = problem.targets[rows]
        self.C = problem.costs[rows]
        self.l = problem.signs[rows]
        self.lz = self.l[:, None] * self.z
        block_size = int(np.clip(_GRAM_ENTRIES // len(rows), 16, _BLOCK_PAIRS))
        self.blocks = [slice(first, first + block_size) for first in range(0, len(rows), block_size)]
        self.K = [self._gram(block) for block in self.blocks]

    def _gram(self, block: slice) -> Array:
        """One diagonal block of K. <Z_ij, Z_pq> is the square of z_ij'z_pq."""
        z = self.z[block]
        return np.outer(self.l[block], self.l[block]) * (z @ z.T) ** 2

    def scatter(self, beta: Array, block: slice = slice(None)) -> Array:
        """The sum of beta l Z over a block of the pairs."""
        used = beta.nonzero()[0]
        z = self.z[block].take(used, axis=0)
        lz = self.lz[block].take(used, axis=0)
        return (lz.T * beta[used]) @ z

    def maximise(self, beta: Array, S: Array, Y: Array) -> tuple[Array, Array]:
        """A better beta, and its S. The paper solves the QP, but one pass is enough, since Y changes next."""
        from seaml_lib.solvers.seaml.sweeps import ascend  # loads numba

        new_beta = beta.copy()
        for block, K in zip(self.blocks, self.K, strict=True):
            # The gradient is g - K beta, and K beta = l <Z, S>, which needs no row of the whole K.
            signed_distances = np.einsum("ij,ij->i", self.z[block] @ (S + Y), self.lz[block])
            gradient = self.f[block] - signed_distances
            ascend(K, gradient, self.C[block], new_beta[block])
            S = S + self.scatter(new_beta[block] - beta[block], block)
        return new_beta, S
