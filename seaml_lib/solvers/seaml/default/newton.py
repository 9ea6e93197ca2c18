"""Newton's method on the dual, for the hinge on wide data.

The dual, f'beta - ||[S]_+||^2 / 2, has one unknown a pair. With fewer pairs than M has entries it is the
smaller and the better conditioned problem, even at a large C. Its gradient is the violations of M = [S]_+.
Its Hessian is never formed: a product with it costs two thin matrix products.
"""

import numpy as np
from scipy.optimize import Bounds, minimize

from seaml_lib.linalg import Array
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.problem import Problem

_MAX_STEPS = 30  # a problem that suits the method takes 5 to 20
_FIRST_PRODUCTS = 8  # about a step's other costs; later steps get more, since their model is more exact
_LENGTHS = (1.0, 0.5, 0.25, 0.125)  # if no such share of a step raises the dual, the model is of no use


def newton_on_dual(problem: Problem, certificate: Certificate, beta: Array) -> None:
    """Offer Newton's iterates from ``beta``. Returns early if the problem does not suit the method."""
    values = np.linalg.eigvalsh(problem.weighted_scatter(beta * problem.signs))
    rank = np.sum(np.abs(values) > 0.01 * np.abs(values).mean())  # the dimensions that the pairs really use
    if len(beta) > rank * (rank + 1) / 2:
        return
    # Start from the best multiple of beta, since at a large C the multipliers stay far below it.
    gain, cost = problem.targets @ beta, np.sum(values[values > 0] ** 2)
    goal, dual, products = beta * (gain / cost if 0 < gain < cost else 1.0), -np.inf, 1
    for step in range(_MAX_STEPS):
        for length in _LENGTHS:
            trial = goal + (1 - length) * (beta - goal)
            values, vectors = np.linalg.eigh(S := problem.scatter(trial))
            reached = problem.targets @ trial - np.sum(values[values > 0] ** 2) / 2
            if reached > dual - 1e-13 * abs(dual):  # the last steps close the gap, yet gain only rounding
                break
        else:
            return
        beta, dual, factor = trial, reached, vectors[:, values > 0] * np.sqrt(values[values > 0])
        gradient = certificate.offer(factor, beta, iterations=products, S=S).violations
        if certificate.finished:
            return
        limit = min(_FIRST_PRODUCTS + 2 * step, certificate.iterations_left)
        goal, products = _newton_point(problem, beta, gradient, values, vectors, limit)


def _newton_point(
    problem: Problem, beta: Array, gradient: Array, values: Array, vectors: Array, max_products: int
) -> tuple[Array, int]:
    """Roughly the maximum of the dual's quadratic model within 0 <= beta <= C, and the products spent."""
    free = np.where(gradient > 0, beta < problem.costs, beta > 0) & (problem.distances > 0)
    D, positive = problem.distances[free], values > 0
    # In S's eigenbasis, the derivative of [S]_+ multiplies entry (a, b) by 1 if both eigenvalues are
    # positive, by 0 if neither is, and else by the positive one over their difference. Only the columns of
    # the positive ones are kept, so the mixed entries count twice.
    shares = values[positive] / (values[positive] - np.minimum(values, 0)[:, None]) * (2 - positive[:, None])
    # A step only has to be roughly right, so single precision will do, on pairs of unit length.
    directions = problem.differences[free] / np.sqrt(D)[:, None]
    U, shares = np.matmul(directions, vectors, dtype=np.float32), shares.astype(np.float32)
    V = np.multiply(U[:, positive], problem.signs[free, None], dtype=np.float32, order="C")
    # In these units of beta the slope has length 1 and the Hessian's diagonal is at most 1, as scipy expects.
    size = np.linalg.norm(gradient[free] / D) or 1.0
    slope, start, top = gradient[free] / D / size, beta[free] * D / size, problem.costs[free] * D / size

    def loss(point: Array) -> tuple[float, Array]:
        change = point - start
        curved = np.einsum("ij,ij->i", U @ (shares * (U.T @ (V * change.astype(np.float32)[:, None]))), V)
        return change @ (curved / 2 - slope), curved - slope

    options = {"maxfun": max_products, "ftol": 1e-3, "gtol": 0.0}
    found = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=Bounds(0, top), options=options)
    goal = problem.costs * (gradient > 0)  # where the other pairs are, or, if of zero length, belong
    goal[free] = problem.costs[free] * (found.x / top)  # exactly 0 or C on a bound
    return goal, min(found.nfev, max_products)
