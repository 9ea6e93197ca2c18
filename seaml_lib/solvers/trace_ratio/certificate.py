"""When Newton-Lanczos may stop: once the Ritz residuals show that f is not positive just above rho."""

import numpy as np

from seaml_lib.scatter import Scatter, row_products
from seaml_lib.solvers.trace_ratio.ceilings import Ceiling, estimate_ceiling
from seaml_lib.solvers.trace_ratio.eigensolver import Lanczos
from seaml_lib.solvers.trace_ratio.problem import EPS, Problem, magnitude
from seaml_lib.solvers.trace_ratio.subspace import Ritz

_WORTH_OF_A_PROOF = 30  # a proved ceiling is used until its error is this many times an estimated one's
_OVERSHOOT = 1.5  # so many Newton steps should land beyond the root


class Certificate:
    """Seeks an ``upper_bound`` on the optimal ratio within ``tol`` of rho; infinite until one is found."""

    def __init__(self, lanczos: Lanczos, tol: float) -> None:
        self.lanczos = lanczos
        self.problem = lanczos.problem
        self.tol = tol
        self.upper_bound = np.inf
        self._goal = tol  # for the eigenvectors; halved whenever they have met it
        self._rank_of_a = _rank_of_a(self.problem)

    @property
    def converged(self) -> bool:
        return self.upper_bound < np.inf

    def is_accurate(self, ritz: Ritz) -> bool:
        """Whether these Ritz pairs give f(rho) so exactly that ``check`` may succeed."""
        error = error_in_f(ritz, self._best_ceiling(ritz), self.problem.d)
        return error <= self._allowed_error(ritz, self._goal)

    def check(self, rho: float) -> None:
        """Look just past ``rho`` for a point at which f is not positive, and so above the root."""
        self._goal /= 2
        d = self.problem.d
        least_shift = 4 * EPS * magnitude(rho)
        ritz = self.lanczos.top_pairs(rho)
        most_shift = max(4 * self._allowed_error(ritz, self.tol) / ritz.slope, least_shift)
        f_bound = ritz.values[:d].sum() + error_in_f(ritz, self._best_ceiling(ritz), d)
        shift = max(_OVERSHOOT * f_bound / ritz.slope, least_shift)
        while shift <= most_shift:
            ritz = self.lanczos.top_pairs(rho + shift)
            ceiling = self._best_ceiling(ritz)
            f_bound = ritz.values[:d].sum() + error_in_f(ritz, ceiling, d)
            if f_bound <= self._rounding(rho):
                if ceiling.proved or self.lanczos.confirm(ritz, ceiling):
                    self.upper_bound = float(ritz.rho + max(f_bound, 0.0) / ritz.slope)
                return
            shift = 2 * shift + _OVERSHOOT * f_bound / ritz.slope

    def _best_ceiling(self, ritz: Ritz) -> Ceiling:
        """Of the known bounds on the unwanted eigenvalues, the one that leaves the least error in f."""
        d = self.problem.d
        block = len(ritz.values)
        if block == self.problem.size:
            return Ceiling(ritz.rho, block, -np.inf, proved=True)
        ceilings = [estimate_ceiling(ritz, count, d) for count in range(block)]
        if self.lanczos.factor.ceiling.rho <= ritz.rho:
            ceilings.append(self.lanczos.factor.ceiling)
        if self._rank_of_a is not None and ritz.rho > 0:
            # Past the rank of A, no eigenvalue exceeds what B's ridge gives. That settles the huge tie among
            # directions that the data does not reach.
            level = -ritz.rho * self.problem.B.source.ridge / self.problem.B.scale
            ceilings.append(Ceiling(ritz.rho, self._rank_of_a, level, proved=True))

        def discounted_error(ceiling: Ceiling) -> float:
            return error_in_f(ritz, ceiling, d) / (_WORTH_OF_A_PROOF if ceiling.proved else 1)

        return min(ceilings, key=discounted_error)

    def _allowed_error(self, ritz: Ritz, tol: float) -> float:
        """The error in f that moves its root by a quarter of ``tol``, or that rounding causes anyway."""
        return max(tol * magnitude(ritz.rho) * ritz.slope / 4, self._rounding(ritz.rho))

    def _rounding(self, rho: float) -> float:
        """About the largest error that rounding causes in f(rho)."""
        size = np.linalg.norm(self.lanczos.a) + magnitude(rho) * np.linalg.norm(self.lanczos.b)
        return float(16 * self.problem.d * EPS * size)


def error_in_f(ritz: Ritz, ceiling: Ceiling, d: int) -> float:
    """How far f(rho) can lie above the sum of the top d Ritz values, up to rounding, if the ceiling holds.

    By Lehmann's bounds, the eigenvalues above the ceiling exceed their Ritz values by no more, in sum, than
    each squared residual over its height above the ceiling. The other eigenvalues reach the ceiling at most.
    """
    heights = ritz.values[: ceiling.n_above] - ceiling.level
    if (heights <= 0).any():
        return np.inf
    norms = np.maximum(ritz.norms[: ceiling.n_above] - ritz.noise, 0.0)
    depths = np.maximum(ceiling.level - ritz.values[ceiling.n_above : d] - 3 * ritz.noise, 0.0)
    return float((norms**2 / heights).sum() + depths.sum())


def _rank_of_a(problem: Problem) -> int | None:
    """The rank of A, if it is at most d, both matrices are scatter matrices, and C = I."""
    A, B = problem.A.source, problem.B.source
    if problem.C or not (isinstance(A, Scatter) and isinstance(B, Scatter)):
        return None
    if A.ridge or A.weights is not None or A.rows.shape[0] > 2 * problem.d:
        return None
    rank = int(np.linalg.matrix_rank(row_products(A.rows, A.rows), hermitian=True))
    return rank if rank <= problem.d else None
