"""The reference: Eq. (7) handed to cvxpy, to be read beside the paper."""

import warnings

import numpy as np

from seaml_lib.limits import check_sdp_size
from seaml_lib.linalg import Array, positive_factor
from seaml_lib.solvers.seaml.certificate import Certificate
from seaml_lib.solvers.seaml.losses import Hinge, SquaredHinge
from seaml_lib.solvers.seaml.problem import Problem


def solve_sdp(problem: Problem, certificate: Certificate, start: tuple[Array, Array] | None) -> None:
    import cvxpy as cp

    n_pairs, d = problem.shape
    check_sdp_size(n_pairs, d)

    # Conic solvers need numbers near 1. So the unknown is N, with M = N * outer(scale, scale); constraints
    # are divided by a typical bound, and the objective by its value at M = 0.
    unit = np.abs(problem.targets).mean()
    spread = np.sqrt(np.mean(problem.differences**2, axis=0))
    largest_entry = np.sqrt(certificate.objective)
    scale = 1 / np.sqrt(d * spread**2 / unit + 1 / largest_entry)
    z = problem.differences * scale
    outer_products = (z[:, :, None] * z[:, None, :]).reshape(n_pairs, d * d)

    N = cp.Variable((d, d), PSD=True)
    slack = cp.Variable(n_pairs)
    M = cp.multiply(np.outer(scale, scale), N)
    distances = outer_products / unit @ cp.vec(N, order="C")
    bounds_hold = cp.multiply(problem.signs, distances) >= problem.targets / unit - slack
    if isinstance(problem.loss, Hinge):
        losses = unit * cp.pos(slack)
    elif isinstance(problem.loss, SquaredHinge):
        losses = unit**2 * cp.square(slack)
    else:
        losses = cp.logistic(unit * slack)
    objective = cp.sum_squares(M) / 2 - cp.sum(cp.multiply(problem.offset, M)) + problem.costs @ losses

    certificate.offer(certificate.factor, certificate.multipliers)
    for accuracy in (1e-2 * certificate.tol, 1e-5 * certificate.tol):
        # A second solve knows the optimum's size, which may be far below the value at M = 0.
        size = certificate.objective
        program = cp.Problem(cp.Minimize(objective / size), [bounds_hold])
        settings = dict.fromkeys(("tol_gap_abs", "tol_gap_rel", "tol_feas"), min(accuracy, 1e-8))
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Solution may be inaccurate")  # the certificate is the judge
            try:
                steps = min(certificate.max_iter - certificate.n_iter, 200)
                program.solve(solver=cp.CLARABEL, max_iter=steps, **settings)
            except cp.SolverError:
                return
        if M.value is None:
            return
        multipliers = bounds_hold.dual_value * size / unit
        certificate.offer(
            positive_factor(M.value), multipliers, iterations=program.solver_stats.num_iters or 0
        )
        if certificate.finished:
            return
