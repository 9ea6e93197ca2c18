"""When Newton-Lanczos may stop: once the Ritz residuals show that f is not positive just above rho."""

import numpy as np

from seaml_lib.solvers.trace_ratio.problem import EPS, magnitude
from seaml_lib.solvers.trace_ratio.subspace import Lanczos, Ritz


class Certificate:
    """Seeks an ``upper_bound`` on the optimal ratio within ``tol`` of rho; infinite until one is found."""

    def __init__(self, lanczos: Lanczos, tol: float) -> None:
        self.lanczos, self.problem, self.tol = lanczos, lanczos.problem, tol
        self.upper_bound, self.converged = np.inf, False
        self._goal = tol  # for the eigenvectors; halved whenever they have met it

    def is_accurate(self, rho: float, ritz: Ritz) -> bool:
        """Whether these Ritz pairs give f(rho) so exactly that ``check`` may succeed."""
        return self._error_in_f(rho, ritz) <= self._allowed_error(rho, ritz, self._goal)

    def check(self, rho: float) -> None:
        """Try to bound the root from above, and doubt the bound if Lanczos has missed an eigenvector."""
        self.upper_bound, self._goal = self._bound_above(rho), self._goal / 2
        if self.upper_bound < np.inf and self.lanczos.add_missed(rho, 1e3 * self._rounding(rho)):
            self.upper_bound = self._bound_above(rho)
        self.converged = self.upper_bound < np.inf

    def _bound_above(self, rho: float) -> float:
        """A point just past ``rho`` where f is not positive, so above the root; infinity if none is found."""
        shift, limit = 0.0, 0.0
        for _ in range(8):
            ritz = self.lanczos.ritz(rho + shift)
            f = ritz.values[: self.problem.d].sum() + self._error_in_f(rho + shift, ritz)
            if f <= self._rounding(rho) and shift > 0:
                return float(rho + shift + max(f, 0.0) / ritz.slope)
            limit = limit or 4 * self._allowed_error(rho, ritz, self.tol) / ritz.slope
            shift = max(2 * shift + 1.5 * f / ritz.slope, 4 * EPS * magnitude(rho))
            if shift > max(limit, 4 * EPS * magnitude(rho)):
                break
        return np.inf

    def _error_in_f(self, rho: float, ritz: Ritz) -> float:
        """How far f(rho) can lie above the sum of the top d Ritz values.

        With k Ritz pairs (Theta, R) and the rest of the spectrum below mu, A - rho B is at most
        diag(Theta + R'R/t, mu + t) for any t > 0. The next Ritz value plus its residual stands for mu.
        """
        problem, d, values, norms = self.problem, self.problem.d, ritz.values, ritz.norms
        if len(values) == problem.size:
            return 0.0

        def bound(count: int, k: int, mu: float) -> float:
            squares, gap = (norms[:k] ** 2).sum(), values[count - 1] - mu
            t = max(gap, np.sqrt(squares / count), 1e-300)
            return squares / t + count * max(t - gap, 0.0)

        bounds = [bound(d, k, values[k] + norms[k]) for k in range(d, len(values))]
        rank = problem.rank_of_a
        if rank and rank <= d and rho > 0:
            # Past the rank of A, no eigenvalue exceeds what B's ridge gives. That settles the huge tie among
            # directions that the data does not reach.
            ceiling = -rho * problem.B.source.ridge / problem.B.scale
            bounds.append(bound(rank, rank, ceiling) + np.abs(ceiling - values[rank:d]).sum())
        return float(min(bounds))

    def _allowed_error(self, rho: float, ritz: Ritz, tol: float) -> float:
        """The error in f that moves its root by a quarter of ``tol``, or that rounding causes anyway."""
        return max(tol * magnitude(rho) * ritz.slope / 4, self._rounding(rho))

    def _rounding(self, rho: float) -> float:
        size = np.linalg.norm(self.lanczos.a) + magnitude(rho) * np.linalg.norm(self.lanczos.b)
        return float(16 * self.problem.d * EPS * size)
