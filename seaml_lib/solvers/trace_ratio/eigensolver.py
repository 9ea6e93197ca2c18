"""The Lanczos algorithm as Newton's method needs it: well started, and only as exact as each step can use.

Adding the residuals of the top Ritz vectors to the basis is a step of block Lanczos. Here they first pass
through a preconditioner, as in Davidson's method.
"""

from collections.abc import Callable

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.trace_ratio.ceilings import Ceiling, ShiftedFactor, reach
from seaml_lib.solvers.trace_ratio.preconditioners import Preconditioner
from seaml_lib.solvers.trace_ratio.problem import Problem, magnitude
from seaml_lib.solvers.trace_ratio.subspace import Ritz, Subspace, unit_rows

_STEPS_PER_NEWTON = 30
# A Newton step's Lanczos steps end once the residual has fallen to this fraction,
_TIGHTENING = 0.2
# or once rho can rise by this fraction, since exact eigenvectors for a rho that far off are of no use.
_LARGE_STEP = 1e-3
_PROBE_STEPS = 50


class Lanczos(Subspace):
    """The eigensolver that ``newton_lanczos`` calls, with a ``budget`` of products for the whole run."""

    def __init__(
        self, problem: Problem, start: Array | None, precondition: Preconditioner, budget: float
    ) -> None:
        # Guards are Ritz vectors beyond the d wanted, which show where the rest of the spectrum begins.
        # Beside a dense product, more guards and a larger basis cost little.
        guards = 6 if problem.B.is_dense else 2
        room = 110 if problem.B.is_dense else _PROBE_STEPS  # for basis vectors beyond the first block
        self.block = min(problem.d + guards, problem.size)
        super().__init__(problem, capacity=max(4 * self.block, self.block + room))
        self._most_products = problem.products + budget
        self.factor = ShiftedFactor(problem)
        self._precondition = precondition
        self._rng = np.random.default_rng(0)
        self._previous = np.empty((0, 0))  # the coefficients of the Ritz vectors of the step before
        self._begin(start)

    def _begin(self, start: Array | None) -> None:
        """Start from the caller's guess, and from B^-1 A times random vectors, which leans towards LDA's W.

        Without their random part the basis could stay in an invariant subspace, or miss copies of a repeated
        eigenvalue, and stop at a W that is not the global optimum.
        """
        if start is not None:
            self.extend(start.T)
        noise = unit_rows(self._random_rows(self.block))
        guess = unit_rows((self.problem.A @ noise.T).T)
        self.extend(self._precondition(guess + 0.1 * noise, np.zeros(self.block)))
        while self.size < self.block:
            self.extend(self._random_rows(self.block - self.size))

    @property
    def has_budget(self) -> bool:
        return self.problem.products < self._most_products

    def _random_rows(self, count: int) -> Array:
        return self._rng.standard_normal((count, self.problem.size))

    def top_pairs(self, rho: float) -> Ritz:
        """The Ritz pairs for the d wanted eigenvalues of A - rho B, and for the guards."""
        if self.latest is None or self.latest.rho != rho:
            self.latest = self.ritz(rho, self.block)
        return self.latest

    def residual_norm(self, rho: float) -> float:
        """The 2-norm of the residuals of the d wanted pairs."""
        d = self.problem.d
        return float(np.sqrt(np.linalg.norm(self.top_pairs(rho).gram[:d, :d], 2)))

    def refine(self, rho: float, is_accurate: Callable[[Ritz], bool]) -> bool:
        """Take as many Lanczos steps as one Newton step can use. Returns ``is_accurate`` of the result."""
        ritz = self.top_pairs(rho)
        target = _TIGHTENING * np.linalg.norm(self._pending_residuals(ritz))
        for _ in range(_STEPS_PER_NEWTON):
            self._step(ritz)
            ritz = self.top_pairs(rho)
            if is_accurate(ritz):
                return True
            is_tighter = np.linalg.norm(self._pending_residuals(ritz)) < target
            newton_step = ritz.values[: self.problem.d].sum() / ritz.slope
            if is_tighter or newton_step > _LARGE_STEP * magnitude(rho) or not self.has_budget:
                break
        return False

    def _pending_residuals(self, ritz: Ritz) -> Array:
        """The residuals' lengths, with a zero for each pair that lies clearly below the d wanted values."""
        depths = ritz.values[self.problem.d - 1] - ritz.values
        return np.where(ritz.norms >= 0.25 * depths, ritz.norms, 0.0)

    def _step(self, ritz: Ritz) -> None:
        """One Lanczos step: add the preconditioned residuals to the basis, which first shrinks if full."""
        pending = self._pending_residuals(ritz)
        active = pending >= 0.05 * pending[: self.problem.d + 1].max()  # far smaller residuals can wait
        directions = self._directions(ritz, active)
        current = ritz.coefficients
        if self.size + len(directions) > self.capacity and self.capacity < self.problem.size:
            # The Ritz vectors of the step before carry the three-term recurrence across the restart.
            best = self.top(ritz.rho, max(self.block, self.capacity // 4))
            previous = np.pad(self._previous, ((0, self.size - len(self._previous)), (0, 0)))
            current = self.restart(np.hstack([best, previous]))[:, : self.block]
        self._previous = current[:, active]
        if not self.extend(directions):
            self.extend(ritz.residuals)

    def _directions(self, ritz: Ritz, active: Array) -> Array:
        """The active residuals, each times roughly the inverse of (its Ritz value) C - (A - rho B)."""
        self.factor.follow(ritz)
        rows = unit_rows(ritz.residuals[active])
        values = ritz.values[active]
        use_factor = self.factor.serves(ritz)[active]
        if use_factor.any():
            rows[use_factor] = self.factor.solve(rows[use_factor].T).T
        if ritz.rho <= 0:  # then the wanted eigenvectors are not those on which B is small
            rows[~use_factor] = self._solve_c(rows[~use_factor].T).T
        elif not use_factor.all():
            shifts = np.zeros_like(values) if self.problem.C else values / ritz.rho
            rows[~use_factor] = self._precondition(rows[~use_factor], shifts[~use_factor])
        return rows

    def confirm(self, ritz: Ritz, ceiling: Ceiling) -> bool:
        """Whether an estimated ceiling holds: by a factorisation, or else by a search for a missed vector."""
        if self.factor.can_prove and self.factor.factor(ritz, ceiling):
            return True
        has_found_more = self._search_afresh(ritz)
        if self.factor.can_prove:
            return False  # the factorisation has refuted it, and the search may have added what was missing
        after = self.top_pairs(ritz.rho)
        return not has_found_more or reach(after, ceiling.n_above, self.problem.d) <= ceiling.level

    def _search_afresh(self, ritz: Ritz) -> bool:
        """Run Lanczos from a random vector, orthogonal to the Ritz vectors. Does it beat the last of them?

        Restarts can lose a copy of a repeated eigenvalue. What this finds stays in the basis.
        """
        self.restart(ritz.coefficients)
        self._previous = np.empty((0, 0))
        self.add_krylov_space(ritz.rho, self._random_rows(1)[0], _PROBE_STEPS)
        fresh = (self.a - ritz.rho * self.b)[self.block :, self.block :]
        to_beat = ritz.values[-1] + 1e3 * ritz.noise
        return bool((np.linalg.eigvalsh(fresh) > to_beat).any())
