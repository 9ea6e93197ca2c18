"""What every route writes down as it goes, and what it returns."""

from typing import NamedTuple

import numpy as np

from seaml_lib.linalg import Array
from seaml_lib.solvers.trace_ratio.problem import Problem


class Step(NamedTuple):
    """One Newton step, in the caller's units.

    Attributes
    ----------
    rho : float
        The ratio after the step.
    residual : float
        The 2-norm of GW - W(W'GW), for G = A - rho B. It is zero when W spans eigenvectors of G.
    products_a, products_b : int
        The step's products of one vector with A, and with B. The first step includes the checks of the
        input, so the sums over all steps are what a counting operator sees.
    products_certificate : int
        How many of those, added, only checked the answer.
    """

    rho: float
    residual: float
    products_a: int
    products_b: int
    products_certificate: int


class Progress:
    """The steps of one run, which may pass from route to route."""

    def __init__(self, problem: Problem, tol: float, max_iter: int) -> None:
        self.problem = problem
        self.tol = tol
        self.max_iter = max_iter
        self.first_rho = np.inf
        self.steps: list[Step] = []
        self._steps_before_route = 0

    @property
    def may_continue(self) -> bool:
        """Whether the current route (method of solving) has taken fewer than ``max_iter`` steps."""
        return len(self.steps) - self._steps_before_route < self.max_iter

    def begin(self, rho: float) -> None:
        """Start a route, from a W with this ratio."""
        self._steps_before_route = len(self.steps)
        if not self.steps:
            self.first_rho = rho * self.problem.unit

    def add_step(self, rho: float, residual: float) -> None:
        """Note a Newton step on the scaled problem, with the products that it took."""
        problem = self.problem
        before = self.steps[-1].rho if self.steps else self.first_rho
        rho = max(rho * problem.unit, before)  # a new route may start lower than the last one ended
        self.steps.append(Step(rho, residual * problem.eigenvalue_unit, *self._new_products(), 0))

    def add_check(self) -> None:
        """Charge the products since the last step to that step's certificate."""
        last = self.steps[-1]
        with_a, with_b = self._new_products()
        self.steps[-1] = last._replace(
            products_a=last.products_a + with_a,
            products_b=last.products_b + with_b,
            products_certificate=last.products_certificate + with_a + with_b,
        )

    def finish(self, rho: float) -> None:
        """End the history at the final ``rho``, lowering any earlier ratio that rounding put above it."""
        rho *= self.problem.unit
        self.add_check()
        self.first_rho = min(self.first_rho, rho)
        self.steps = [step._replace(rho=min(step.rho, rho)) for step in self.steps]
        self.steps[-1] = self.steps[-1]._replace(rho=rho)

    def _new_products(self) -> tuple[int, int]:
        """How many products with A, and with B, no step has been charged for yet."""
        with_a = self.problem.A.products - sum(step.products_a for step in self.steps)
        with_b = self.problem.B.products - sum(step.products_b for step in self.steps)
        return with_a, with_b


class Solution(NamedTuple):
    """A route's answer for the scaled problem."""

    W: Array
    upper_bound: float
    converged: bool
    route: str
