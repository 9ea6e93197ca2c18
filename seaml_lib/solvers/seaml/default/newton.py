"""Newton's method on the dual, for the hinge on wide data.

The dual, f'beta - ||[S]_+||^2 / 2, has one unknown a pair. With fewer pairs than M has entries it is the
smaller and the better conditioned problem, even at a large C. Its gradient is the violations of M = [S]_+.
Its Hessian is never formed: a product with it costs two thin matrix products.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.optimize import Bounds, minimize

from seaml_lib.linalg import Array
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.problem import Problem

_MAX_STEPS = 30  # a problem that suits the method takes 5 to 20
_FIRST_PRODUCTS = 8  # about a step's other costs; later steps get more, since their model is more exact
_LENGTHS = (1.0, 0.5, 0.25, 0.125)  # if no such share of a step raises the dual, the model is of no use


class _DualPoint(NamedTuple):
    """Multipliers, their S with its eigenvalues and eigenvectors, and the dual there."""

    beta: Array
    S: Array
    values: Array
    vectors: Array
    dual: float

    @property
    def factor(self) -> Array:
        """L with LL' = [S]_+."""
        positive = self.values > 0
        return self.vectors[:, positive] * np.sqrt(self.values[positive])


def newton_on_dual(problem: Problem, certificate: Certificate, beta: Array) -> None:
    """Offer Newton's iterates from ``beta``. Returns early if the problem does not suit the method."""
    values = np.linalg.eigvalsh(problem.weighted_scatter(beta * problem.signs))
    rank = np.sum(np.abs(values) > 0.01 * np.abs(values).mean())  # the dimensions that the pairs really use
    free_entries_of_M = rank * (rank + 1) / 2
    if len(beta) > free_entries_of_M:
        return
    # Start from the best multiple of beta, since at a large C the multipliers stay far below it.
    gain = problem.targets @ beta
    cost = np.sum(values[values > 0] ** 2)
    if 0 < gain < cost:
        beta = beta * (gain / cost)

    point = _dual_point(problem, beta)
    products = 1
    for step in range(_MAX_STEPS):
        gradient = certificate.offer(point.factor, point.beta, iterations=products, S=point.S).violations
        if certificate.finished:
            return
        max_products = min(_FIRST_PRODUCTS + 2 * step, certificate.iterations_left)
        goal, products = _newton_point(problem, point, gradient, max_products)
        better = _line_search(problem, point, goal)
        if better is None:
            return
        point = better


def _dual_point(problem: Problem, beta: Array) -> _DualPoint:
    """The dual's value at the multipliers ``beta``, with their scatter S and its eigenpairs."""
    S = problem.scatter(beta)
    values, vectors = np.linalg.eigh(S)
    dual = problem.targets @ beta - np.sum(values[values > 0] ** 2) / 2
    return _DualPoint(beta, S, values, vectors, dual)


def _line_search(problem: Problem, point: _DualPoint, goal: Array) -> _DualPoint | None:
    """The furthest point on the way to ``goal`` at which the dual is no lower, if there is one."""
    rounding = 1e-13 * abs(point.dual)  # the last steps close the gap, yet gain no more than this
    for length in _LENGTHS:
        trial = _dual_point(problem, goal + (1 - length) * (point.beta - goal))
        if trial.dual > point.dual - rounding:
            return trial
    return None


def _newton_point(
    problem: Problem, point: _DualPoint, gradient: Array, max_products: int
) -> tuple[Array, int]:
    """Roughly the maximum of the dual's quadratic model within 0 <= beta <= C, and the products spent."""
    can_follow_gradient = np.where(gradient > 0, point.beta < problem.costs, point.beta > 0)
    free = can_follow_gradient & (problem.distances > 0)
    hessian_times = _hessian(problem, point, free)

    # In these units of beta the slope has length 1 and the Hessian's diagonal is at most 1, as scipy expects.
    D = problem.distances[free]
    size = np.linalg.norm(gradient[free] / D) or 1.0
    slope = gradient[free] / D / size
    start = point.beta[free] * D / size
    scaled_costs = problem.costs[free] * D / size

    def negative_model(scaled_beta: Array) -> tuple[float, Array]:
        change = scaled_beta - start
        curved = hessian_times(change)
        return change @ (curved / 2 - slope), curved - slope

    options = {"maxfun": max_products, "ftol": 1e-3, "gtol": 0.0}
    found = minimize(
        negative_model, start, jac=True, method="L-BFGS-B", bounds=Bounds(0, scaled_costs), options=options
    )
    goal = problem.costs * (gradient > 0)  # where the other pairs are, or, if of zero length, belong
    goal[free] = problem.costs[free] * (found.x / scaled_costs)  # exactly 0 or C on a bound
    return goal, min(found.nfev, max_products)


def _hessian(problem: Problem, point: _DualPoint, free: Array) -> Callable[[Array], Array]:
    """The product with minus the dual's Hessian, for the ``free`` pairs brought to unit length."""
    # In S's eigenbasis, the derivative of [S]_+ multiplies entry (a, b) by 1 if both eigenvalues are
    # positive, by 0 if neither is, and else by the positive one over their difference. Only the columns of
    # the positive ones are kept, so the mixed entries count twice.
    positive = point.values > 0
    positive_values = point.values[positive]
    negative_parts = np.minimum(point.values, 0)[:, None]
    counts = np.where(positive, 1, 2)[:, None]
    derivative = positive_values / (positive_values - negative_parts) * counts

    # A step only has to be roughly right, so single precision will do.
    derivative = derivative.astype(np.float32)
    directions = problem.differences[free] / np.sqrt(problem.distances[free])[:, None]
    rotated = np.matmul(directions, point.vectors, dtype=np.float32)
    signed = np.multiply(rotated[:, positive], problem.signs[free, None], dtype=np.float32, order="C")

    def times(change: Array) -> Array:
        change_of_S = rotated.T @ (signed * change.astype(np.float32)[:, None])
        change_of_M = derivative * change_of_S
        return np.einsum("ij,ij->i", rotated @ change_of_M, signed)

    return times
