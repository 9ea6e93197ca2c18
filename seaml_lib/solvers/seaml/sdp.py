"""The reference solver: Eq. (7) of the SEAML paper, handed to cvxpy.

``equation_7`` is the paper's model. ``solve_sdp`` only rescales it, adds the options of Eq. (5), and runs it.
Eq. (7) is Eq. (6) with its two kinds of constraint in one. The bounds, Eq. (4), are in
``seaml_lib/bounds.py``.
"""

# ruff: noqa: E741 (l is the paper's symbol)

import warnings
from typing import Any

import numpy as np

from seaml_lib.limits import check_sdp_size
from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.losses import Hinge, SquaredHinge
from seaml_lib.solvers.seaml.problem import Problem, Start


def equation_7(M: Any, xi: Any, z: Array, l: Array, f: Array, C: Array) -> tuple[Any, list[Any]]:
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


def solve_sdp(problem: Problem, certificate: Certificate, start: Start | None) -> None:
    """Solve with Clarabel, and offer its M and its multipliers to the certificate. It takes no warm start."""
    import cvxpy as cp

    check_sdp_size(*problem.shape)
    # ||M||^2 / 2 is part of the objective, so the root of the objective's size roughly bounds M's entries.
    M, unit, objective, constraints = _well_scaled_model(problem, np.sqrt(certificate.size))
    certificate.offer(certificate.factor, certificate.multipliers)  # the first entry of the history
    for accuracy in (1e-2 * certificate.tol, 1e-5 * certificate.tol):
        if certificate.finished:
            return
        # The objective is divided by its best known value. A second solve knows that value better.
        size, steps = certificate.objective, min(certificate.iterations_left, 200)
        program = cp.Problem(cp.Minimize(objective / size), constraints)
        settings = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), min(accuracy, 1e-8))
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # the certificate judges
                program.solve(solver=cp.CLARABEL, max_iter=steps, **settings)
        except cp.SolverError:
            return
        if M.value is None:
            return
        beta = constraints[0].dual_value * size / unit  # Eq. (8)'s multipliers of the pairs, rescaled
        certificate.offer(positive_factor(M.value), beta, iterations=program.solver_stats.num_iters or 0)


def _well_scaled_model(problem: Problem, largest_entry: float) -> tuple[Any, float, Any, list[Any]]:
    """M, the unit of distance, the objective and the constraints, with numbers near 1, as Clarabel needs."""
    import cvxpy as cp

    z, l, f, C = problem.differences, problem.signs, problem.targets, problem.costs
    n_pairs, d = z.shape
    # Measuring distances, bounds and slacks in units of a typical bound leaves the best M as it is.
    unit = np.abs(f).mean()
    # The unknown is N = M / (s s'), where s_a^2 is about the largest value that M_aa can take.
    s = 1 / np.sqrt(d * np.mean(z**2, axis=0) / unit + 1 / largest_entry)
    N, xi = cp.Variable((d, d), symmetric=True), cp.Variable(n_pairs)
    M = cp.multiply(np.outer(s, s), N)
    objective, constraints = equation_7(M, xi, z / np.sqrt(unit), l, f / unit, C * unit)
    constraints[2] = N >> 0  # the same as M >> 0

    # Beyond the paper's model: another loss r_2 in Eq. (5), and the linear term of a prior or trace penalty.
    if not isinstance(problem.loss, Hinge):
        r_2 = unit**2 * cp.square(xi) if isinstance(problem.loss, SquaredHinge) else cp.logistic(unit * xi)
        objective = cp.sum_squares(M) / 2 + C @ r_2
        del constraints[1]  # xi >= 0: the square does not need it, and the logistic loss falls below it
    # offset = M_0 - lambda I, for a prior M_0 and a trace penalty lambda. In the paper it is zero.
    return M, unit, objective - cp.sum(cp.multiply(problem.offset, M)), constraints
