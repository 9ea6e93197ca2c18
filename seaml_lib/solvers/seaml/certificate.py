"""The duality gap that certifies every solver, and the record that every solver returns."""

import time
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.problem import Problem


class Step(NamedTuple):
    """The best bounds on the optimum after ``iteration`` iterations and ``seconds`` of processor time."""

    iteration: int
    seconds: float
    objective: float
    dual_objective: float
    gap: float


@dataclass(frozen=True)
class SEAMLResult:
    """What ``solve_seaml`` returns: a metric, with the proof of how near to optimal it is.

    Attributes
    ----------
    metric : ndarray of shape (d, d)
        M, positive semidefinite.
    objective : float
        The objective at ``metric``.
    dual_objective : float
        The dual at ``multipliers``. No metric has a lower objective.
    gap : float
        The relative duality gap, ``abs(objective - dual_objective) / objective``.
    converged : bool
        Whether ``gap <= tol``.
    multipliers : ndarray of shape (n_pairs,)
        The beta of Eq. (9). For the hinge it is 0 where a bound is met with room, and C where it is violated.
    C : float
        The cost of violations that was given.
    solver : str
        The solver that was asked for.
    n_iter : int
        The iterations taken.
    history : tuple of Step
        The ``iteration``, ``seconds``, ``objective``, ``dual_objective`` and ``gap`` at each check.

    Examples
    --------
    >>> from seaml_lib import solve_seaml
    >>> result = solve_seaml([[2.0, 0.0], [0.0, 2.0]], [True, False])
    >>> round(result.dual_objective, 4), round(result.objective, 4), result.gap <= 1e-6
    (0.9557, 0.9557, True)
    """

    metric: Array = field(repr=False)
    objective: float
    dual_objective: float
    gap: float
    converged: bool
    multipliers: Array = field(repr=False)
    C: float
    solver: str
    n_iter: int
    history: tuple[Step, ...] = field(repr=False)


class Point(NamedTuple):
    """A factor L of M = LL' with its violations, multipliers b with S = G + S(b), and their own gap."""

    factor: Array
    violations: Array
    multipliers: Array
    S: Array
    absolute_gap: float


class Certificate:
    """Keeps the best metric and the best multipliers that a solver offers.

    Any PSD M bounds the optimum from above and any feasible b bounds it from below, so the gap between the
    two is computed here from the problem alone, whatever the solver believes.
    """

    def __init__(self, problem: Problem, tol: float, max_iter: int) -> None:
        self.problem = problem
        self.tol = tol
        self.max_iter = max_iter
        # Start from M = 0, or from a prior that meets every bound, which iterations would only approach.
        self.factor = positive_factor(problem.offset)
        if (problem.violations(self.factor) > 0).any():
            self.factor = self.factor[:, :0]
        self.objective = problem.primal(self.factor, problem.violations(self.factor))
        self.multipliers = np.zeros(problem.shape[0])
        self.dual_objective = problem.dual(self.multipliers, problem.offset)
        self.n_iter = 0
        self.history: list[Step] = []
        self._start = time.process_time()

    @property
    def size(self) -> float:
        """The divisor of the relative gap: the best objective so far, kept above zero."""
        rounding = 1e-20 * float(np.vdot(self.problem.prior, self.problem.prior))
        return max(self.objective, rounding, 1e-300)

    @property
    def gap(self) -> float:
        """The relative gap. If rounding puts the dual above the objective, the excess counts as a gap."""
        return abs(self.objective - self.dual_objective) / self.size

    @property
    def converged(self) -> bool:
        return self.gap <= self.tol

    @property
    def iterations_left(self) -> int:
        return self.max_iter - self.n_iter

    @property
    def finished(self) -> bool:
        return self.converged or self.iterations_left <= 0

    def offer(
        self,
        factor: Array,
        multipliers: Array,
        *,
        iterations: int = 0,
        violations: Array | None = None,
        S: Array | None = None,
    ) -> Point:
        """Keep L and the multipliers if they beat the best so far, and return them with their own gap.

        ``violations`` and ``S`` are computed unless the caller already has them.
        """
        problem = self.problem
        multipliers = problem.loss.feasible(multipliers, problem.costs)
        if violations is None:
            violations = problem.violations(factor)
        if S is None:
            S = problem.scatter(multipliers)

        objective = problem.primal(factor, violations)
        if objective < self.objective:
            self.factor = factor
            self.objective = objective
        dual_objective = problem.dual(multipliers, S)
        if dual_objective > self.dual_objective:
            self.multipliers = multipliers
            self.dual_objective = dual_objective

        self.n_iter += iterations
        seconds = time.process_time() - self._start
        self.history.append(Step(self.n_iter, seconds, self.objective, self.dual_objective, self.gap))
        return Point(factor, violations, multipliers, S, objective - dual_objective)

    def result(self, C: float, solver: str) -> SEAMLResult:
        return SEAMLResult(
            metric=self.factor @ self.factor.T,
            objective=self.objective,
            dual_objective=self.dual_objective,
            gap=self.gap,
            converged=self.converged,
            multipliers=self.multipliers,
            C=C,
            solver=solver,
            n_iter=self.n_iter,
            history=tuple(self.history),
        )
