"""Block Lanczos with thick restarts, on a basis that is kept with its images so that it serves every rho.

``Subspace`` is the basis and the Lanczos step. ``Lanczos`` adds what Newton's method needs of it: a good
start, and eigenvectors that are only as exact as each Newton step can use.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.trace_ratio.correction import Correction, choose_correction, unit_rows
from seaml_lib.solvers.trace_ratio.dense import top_eigenpairs
from seaml_lib.solvers.trace_ratio.problem import Problem

GUARDS = 2  # Ritz vectors beyond the d wanted, which show where the rest of the spectrum begins
_STEPS_PER_NEWTON = 30
_TIGHTENING = 0.2  # a Newton step's Lanczos steps end once the residual has fallen to this fraction
_PROBE_STEPS = 50


class Ritz(NamedTuple):
    """Approximate eigenpairs of A - rho B, the largest first, with one row of ``residuals`` for each.

    ``slope`` is Tr(W'BW) for the first d, which is -f'(rho). ``pending`` is ``norms``, the residuals'
    lengths, with a zero for each guard that lies clearly below the wanted values and so needs no more work.
    """

    values: Array
    coefficients: Array
    residuals: Array
    norms: Array
    pending: Array
    slope: float


class Subspace:
    """Rows V with VCV' = I, their images under A and B, and the projections ``a`` = VAV' and ``b`` = VBV'.

    This V is the transpose of the V in ``lanczos.py``.

    Adding the residuals of the top ``block`` Ritz vectors is a step of block Lanczos with full
    reorthogonalisation. Because the two images are kept apart, a new rho costs no product and loses nothing
    that has been found.
    """

    def __init__(self, problem: Problem, block: int, capacity: int = 0) -> None:
        self.problem, self.block, self.size = problem, block, 0
        self.capacity = min(capacity or max(5 * block, 40), problem.size)
        self._solve: Any = problem.C.solve if problem.C else np.asarray  # refuses a C that is not definite
        self._stores = np.empty((4 if problem.C else 3, self.capacity, problem.size))
        self._V, self._AV, self._BV = self._stores[:3]
        self._CV = self._stores[3] if problem.C else self._V
        self.a = self.b = np.empty((0, 0))

    def extend(self, rows: Array) -> int:
        """Add what is new in ``rows``, and say how many directions that was."""
        old, C = self.size, self.problem.C
        for _ in range(2):
            lengths = np.linalg.norm(rows, axis=1)
            rows = rows[lengths > 0] / lengths[lengths > 0, None]
            overlap = rows @ self._CV[:old].T
            rows -= overlap @ self._V[:old]
            images = (C @ rows.T).T if C and len(rows) else rows
            gram = rows @ images.T
            values, vectors = np.linalg.eigh(gram)
            before = (gram.diagonal() + (overlap**2).sum(axis=1)).max(initial=0.0)
            keep = np.flatnonzero(values > 1e-13 * before)[::-1][: self.capacity - old]
            if len(keep) == 0:
                return 0
            whitening = (vectors[:, keep] / np.sqrt(values[keep])).T
            rows = whitening @ rows
            if values[keep[-1]] > 0.01 * before:
                break  # little cancelled, so one pass has left them orthonormal
        self.size = end = old + len(rows)
        self._V[old:end] = rows
        if C:
            self._CV[old:end] = whitening @ images
        columns = np.ascontiguousarray(rows.T)
        self._AV[old:end] = (self.problem.A @ columns).T
        self._BV[old:end] = (self.problem.B @ columns).T
        self.a = _bordered(self.a, self._AV[old:end] @ self._V[:end].T)
        self.b = _bordered(self.b, self._BV[old:end] @ self._V[:end].T)
        return len(rows)

    def top(self, rho: float, count: int) -> Array:
        """The coefficients of the ``count`` best approximations to the top eigenvectors of A - rho B."""
        return top_eigenpairs(self.a - rho * self.b, min(count, self.size))[1]

    def ritz(self, rho: float) -> Ritz:
        """The top Ritz pairs. With a C, residuals are multiplied by its inverse and measured in that norm."""
        k, d = self.size, self.problem.d
        values, coefficients = top_eigenpairs(self.a - rho * self.b, min(self.block, k))
        residuals = coefficients.T @ self._AV[:k]
        residuals -= (rho * coefficients).T @ self._BV[:k]
        residuals -= (values * coefficients).T @ self._CV[:k]
        solved = self._solve(residuals.T).T
        norms = np.sqrt(np.abs(np.einsum("ij,ij->i", solved, residuals)))
        pending = np.where(norms >= 0.25 * (values[:d].min() - values), norms, 0.0)
        slope = float(np.vdot(coefficients[:, :d], self.b @ coefficients[:, :d]))
        return Ritz(values, coefficients, solved, norms, pending, slope)

    def steps(self, rho: float, correct: Correction | None = None) -> Iterator[Ritz]:
        """Ever better Ritz pairs of A - rho B, one Lanczos step apart. ``correct`` is a preconditioner."""
        previous = None
        while True:
            ritz = self.ritz(rho)
            yield ritz
            # Vectors whose residuals are far smaller than the largest can wait.
            active = ritz.pending >= 0.03 * ritz.pending[: self.problem.d + 1].max()
            directions, current = ritz.residuals[active], ritz.coefficients
            if correct and rho > 0:
                directions = correct(directions, ritz.values[active] / rho)
            if self.size + len(directions) > self.capacity and self.capacity < self.problem.size:
                # The Ritz vectors of the step before carry the three-term recurrence across the restart.
                kept = [self.top(rho, max(self.block, self.capacity // 4))]
                if previous is not None:
                    kept.append(np.pad(previous, ((0, self.size - len(previous)), (0, 0)))[:, active])
                current = self.restart(np.hstack(kept))[:, : self.block]
            previous = current
            if not self.extend(directions):
                self.extend(ritz.residuals)

    def restart(self, coefficients: Array) -> Array:
        """Shrink to the span of the given combinations, and return them in the new basis."""
        rotation, triangle = np.linalg.qr(coefficients)
        for store in self._stores:
            store[: rotation.shape[1]] = rotation.T @ store[: self.size]
        self.a, self.b = rotation.T @ self.a @ rotation, rotation.T @ self.b @ rotation
        self.size = rotation.shape[1]
        return triangle

    def vectors(self, coefficients: Array) -> Array:
        """Combinations of the basis, as columns."""
        return (coefficients.T @ self._V[: self.size]).T


class Lanczos(Subspace):
    """The eigensolver that ``newton_lanczos`` calls.

    The first d columns of ``start`` are a guess at W, and any others join the first basis. ``floor`` is from
    ``check_denominator``, and ``max_steps`` limits the Lanczos steps of the whole run.
    """

    def __init__(
        self, problem: Problem, start: Array | None, floor: float, max_steps: float = np.inf
    ) -> None:
        super().__init__(problem, min(problem.d + GUARDS, problem.size))
        self.steps_left, self._rng = max_steps, np.random.default_rng(0)
        # Every starting vector has a random part. Without it the basis could stay in an invariant subspace,
        # or miss copies of a repeated eigenvalue, and stop at a W that is not the global optimum.
        noise = unit_rows(self._rng.standard_normal((self.block, problem.size)))
        guess = unit_rows((problem.A @ noise.T).T)
        if start is not None:
            guess[: problem.d] = 10 * unit_rows(start[:, : problem.d].T)
        self.extend(guess + 0.1 * noise)
        if start is not None:
            self.extend(start[:, problem.d :].T)
        while self.size < self.block:
            self.extend(self._rng.standard_normal((self.block - self.size, problem.size)))
        self._correct = choose_correction(problem, floor)

    def refine(self, rho: float, is_accurate: Callable[[float, Ritz], bool]) -> bool:
        """Take Lanczos steps on A - rho B, as many as one Newton step can use. Returns ``is_accurate``."""
        target, limit = 0.0, min(_STEPS_PER_NEWTON, self.steps_left)
        for step, ritz in enumerate(self.steps(rho, self._correct)):
            accurate = is_accurate(rho, ritz)
            # The tolerance is a fraction of the residual that the last Newton step left, so it tightens.
            residual = float(np.linalg.norm(ritz.pending[: self.problem.d + 1]))
            target = target or _TIGHTENING * residual
            if (accurate and step > 0) or residual < target or step >= limit:
                break
        self.steps_left -= step
        return accurate

    def add_missed(self, rho: float, margin: float) -> bool:
        """Look afresh for an eigenvector that belongs in the block, and add it to the basis if there is one.

        Restarts can lose a copy of a repeated eigenvalue. So this runs single-vector Lanczos from a random
        start, orthogonal to the Ritz vectors, and asks whether it beats the last of them by ``margin``.
        """
        ritz, probe = self.ritz(rho), Subspace(self.problem, 1, self.block + _PROBE_STEPS)
        known = probe.extend(self.vectors(ritz.coefficients).T)
        row = self._rng.standard_normal((1, self.problem.size))
        while probe.extend(row):  # until the probe is full, or its Krylov space is complete
            image = probe._AV[probe.size - 1] - rho * probe._BV[probe.size - 1]
            row = self._solve(image[:, None]).T
        values, vectors = np.linalg.eigh((probe.a - rho * probe.b)[known:, known:])
        if not (values > ritz.values[-1] + margin).any():
            return False
        self.restart(self.top(rho, 2 * self.block))
        return self.extend(vectors[:, -1:].T @ probe._V[known : probe.size]) > 0


def _bordered(matrix: Array, new_rows: Array) -> Array:
    old = len(matrix)
    corner = new_rows[:, old:]
    return np.block([[matrix, new_rows[:, :old].T], [new_rows[:, :old], (corner + corner.T) / 2]])
