"""The reference solver: Eq. (7) of the SEAML paper, handed to cvxpy.

``equation_7`` is the paper's model. ``solve_sdp`` only rescales it, adds the options of Eq. (5), and runs it.
Eq. (7) is Eq. (6) with its two kinds of constraint in one. The bounds, Eq. (4), are in
``seaml_lib/bounds.py``.
"""

# ruff: noqa: E741 (l is the paper's symbol)

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from seaml_lib.limits import check_sdp_size
from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.losses import Hinge, SquaredHinge
from seaml_lib.solvers.seaml.problem import Problem, Start

if TYPE_CHECKING:  # cvxpy is slow to load, so each function imports it when called
    import cvxpy as cp


def equation_7(
    M: cp.Expression, xi: cp.Variable, z: Array, l: Array, f: Array, C: Array
) -> tuple[cp.Expression, list[cp.Constraint]]:
    """The objective and the constraints of Eq. (7), in the cvxpy unknowns ``M`` and ``xi``.

    Each pair ij has a row z = x_i - x_j, a label l (-1 if similar, +1 if dissimilar), a signed bound f
    (-f_s if similar, f_d if dissimilar), a cost C (the same for all in the paper) and a slack xi. So
    l D_M >= f - xi is Eq. (6)'s D_M <= f_s + xi for a similar pair, and D_M >= f_d - xi for a dissimilar one.

    Examples
    --------
    >>> import cvxpy as cp
    >>> M, xi = cp.Variable((2, 2), symmetric=True), cp.Variable(2)
    >>> z, l, f, C = 2 * np.eye(2), np.array([-1, 1]), np.array([-3, 6]), np.ones(2)
    >>> objective, constraints = equation_7(M, xi, z, l, f, C)
    >>> round(float(cp.Problem(cp.Minimize(objective), constraints).solve(cp.CLARABEL)), 3)
    1.125
    """
    import cvxpy as cp

    Z = np.einsum("ka,kb->kab", z, z).reshape(len(z), -1)  # Z_ij = z z', flattened to one row a pair
    D_M = Z @ cp.vec(M, order="C")  # Eq. (1), as the inner product <Z_ij, M>
    objective = cp.sum_squares(M) / 2 + C @ xi
    return objective, [cp.multiply(l, D_M) >= f - xi, xi >= 0, M >> 0]


class _Model(NamedTuple):
    """Eq. (7) for cvxpy, with distances in multiples of ``unit``. The first constraint is the pairs'."""

    M: cp.Expression
    unit: float
    objective: cp.Expression
    constraints: list[cp.Constraint]


def solve_sdp(problem: Problem, certificate: Certificate, start: Start | None) -> None:
    """Solve with Clarabel, and offer its M and its multipliers to the certificate. It takes no warm start."""
    import cvxpy as cp

    check_sdp_size(*problem.shape)
    # ||M||^2 / 2 is part of the objective, so the root of the objective's size roughly bounds M's entries.
    model = _well_scaled_model(problem, largest_entry=np.sqrt(certificate.size))
    certificate.offer(certificate.factor, certificate.multipliers)  # the first entry of the history
    for accuracy in (1e-2 * certificate.tol, 1e-5 * certificate.tol):
        if certificate.finished:
            return
        # The objective is divided by its best known value. A second solve knows that value better.
        size = certificate.objective
        program = cp.Problem(cp.Minimize(model.objective / size), model.constraints)
        tolerances = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), min(accuracy, 1e-8))
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # the certificate judges
                program.solve(
                    solver=cp.CLARABEL, max_iter=min(certificate.iterations_left, 200), **tolerances
                )
        except cp.SolverError:
            return  # the gap stays open, and solve_seaml warns of that
        if model.M.value is None:
            return
        beta = model.constraints[0].dual_value * size / model.unit  # Eq. (8)'s multipliers of the pairs
        iterations = program.solver_stats.num_iters or 0
        certificate.offer(positive_factor(model.M.value), beta, iterations=iterations)


def _well_scaled_model(problem: Problem, largest_entry: float) -> _Model:
    """The problem with all its numbers near 1, as Clarabel needs."""
    import cvxpy as cp

    z = problem.differences
    n_pairs, d = z.shape
    # Measuring distances, bounds and slacks in units of a typical bound leaves the best M as it is.
    unit = np.abs(problem.targets).mean()
    # The unknown is N = M / (s s'), where s_a^2 is about the largest value that M_aa can take.
    s = 1 / np.sqrt(d * np.mean(z**2, axis=0) / unit + 1 / largest_entry)
    N = cp.Variable((d, d), symmetric=True)
    M = cp.multiply(np.outer(s, s), N)
    xi = cp.Variable(n_pairs)
    objective, (bounds_hold, slacks_positive, _) = equation_7(
        M, xi, z / np.sqrt(unit), problem.signs, problem.targets / unit, problem.costs * unit
    )
    semidefinite = N >> 0  # the same as M >> 0

    if isinstance(problem.loss, Hinge):
        constraints = [bounds_hold, slacks_positive, semidefinite]
    else:
        # Another loss r_2 in Eq. (5). The square does not need xi >= 0, and the logistic loss falls below it.
        constraints = [bounds_hold, semidefinite]
        r_2 = unit**2 * cp.square(xi) if isinstance(problem.loss, SquaredHinge) else cp.logistic(unit * xi)
        objective = cp.sum_squares(M) / 2 + problem.costs @ r_2
    # A prior or a trace penalty adds a linear term. In the paper the offset is zero.
    objective = objective - cp.sum(cp.multiply(problem.offset, M))
    return _Model(M, unit, objective, constraints)
