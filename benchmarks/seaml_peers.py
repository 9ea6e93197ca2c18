"""The SEAML solvers against cvxpy and against scipy's L-BFGS-B on the smooth dual.

A peer's answer counts only if its objective, recomputed from its matrix, is within 1e-6 of the optimum.
"""

import time
import warnings
from contextlib import suppress
from functools import partial
from typing import Any

import cvxpy as cp
import numpy as np
import pandas as pd
from scipy.optimize import Bounds, minimize
from scipy.stats import gmean

from benchmarks import seaml_problems as problems
from benchmarks.seaml_problems import Case
from benchmarks.timing import COLUMNS, timed
from seaml_lib.linalg import Array, positive_factor, squared_norms

TOL = 1e-6
TIME_LIMIT = 60.0


def with_cvxpy(case: Case, solver: str, accuracy: float, seconds: float) -> Array | None:
    z, d = case.differences, case.differences.shape[1]
    M = cp.Variable((d, d), PSD=True)
    outer = (z[:, :, None] * z[:, None, :]).reshape(len(z), -1) * case.signs[:, None]
    loss = cp.sum(cp.pos(case.targets - outer @ cp.vec(M, order="C")))
    options: dict[str, Any] = {"eps": accuracy, "time_limit_secs": seconds}
    if solver == "CLARABEL":
        options = {"tol_gap_rel": accuracy, "tol_feas": accuracy, "time_limit": seconds, "max_threads": 1}
    with warnings.catch_warnings(action="ignore"), suppress(cp.SolverError):
        cp.Problem(cp.Minimize(cp.sum_squares(cp.vec(M, order="C")) / 2 + case.C * loss)).solve(
            solver=solver, **options
        )
    return M.value


def cvxpy_seconds(case: Case, optimum: float) -> tuple[float, str]:
    """The faster solver, each at the loosest tolerance that is good enough; failed tries are not counted."""
    best = TIME_LIMIT, "cvxpy (no answer within the limit)"
    for solver, name in (("CLARABEL", "Clarabel"), ("SCS", "SCS")):
        for accuracy in (1e-5, 1e-6, 1e-7, 1e-8):
            seconds, metric = timed(partial(with_cvxpy, case, solver, accuracy, best[0]))
            if seconds >= best[0]:
                break
            if metric is not None and case.objective(metric) <= optimum * (1 + TOL):
                best = seconds, f"cvxpy ({name})"
                break
    return best


def with_lbfgsb(case: Case) -> Array:
    """Maximise the dual, with each multiplier scaled by its pair's distance, until the gap is TOL."""
    z, unit = case.differences, np.maximum(case.distances, 1e-12)
    best: dict[str, Any] = {"primal": np.inf, "dual": 0.0}
    deadline = time.process_time() + TIME_LIMIT

    def negative_dual(scaled: Array) -> tuple[float, Array]:
        multipliers = scaled / unit
        factor = positive_factor((z.T * (multipliers * case.signs)) @ z)
        violations = case.targets - case.signs * squared_norms(z @ factor)
        regulariser = np.sum((factor.T @ factor) ** 2) / 2
        primal = regulariser + case.C * np.maximum(violations, 0).sum()
        dual = case.targets @ multipliers - regulariser
        if primal < best["primal"]:
            best.update(primal=primal, factor=factor)
        best["dual"] = max(best["dual"], dual)
        if best["dual"] >= best["primal"] * (1 - TOL) or time.process_time() > deadline:
            raise StopIteration
        return -dual, -violations / unit

    options = {"maxiter": 10**7, "maxfun": 10**7, "ftol": 0, "gtol": 0}
    with suppress(StopIteration):
        box = Bounds(0, case.C * unit)
        minimize(negative_dual, np.zeros(len(z)), jac=True, method="L-BFGS-B", bounds=box, options=options)
    return best["factor"] @ best["factor"].T


def our_seconds(case: Case, solver: str) -> tuple[float, float]:
    """The time, and the objective reached."""
    seconds, result = timed(partial(case.solve, solver), budget=2)
    if case.objective(result.metric) * (1 - 1.001 * TOL) > result.dual_objective:
        raise RuntimeError(f"{solver} missed the gap on {case.name}.")
    return seconds, result.objective


def run() -> pd.DataFrame:
    small = [problems.wine(0.01), problems.wine(), problems.wine(100), problems.breast()]
    problems.wine().solve("alternating")  # compiles
    groups: dict[tuple[str, str, float], list[tuple[str, str, float, float]]] = {}
    for case in [*small, problems.wine(raw=True), problems.digits(), problems.lfw(), problems.letter()]:
        auto, optimum = our_seconds(case, "auto")
        theirs, metric = timed(partial(with_lbfgsb, case), budget=2)
        peer = "L-BFGS-B" + (
            " (stopped short)" if case.objective(metric) > optimum * (1 + 1.01 * TOL) else ""
        )
        groups.setdefault(("auto", "L-BFGS-B", 3), []).append((case.name, peer, auto, theirs))
        if any(case is other for other in small):
            theirs, peer = cvxpy_seconds(case, optimum)
            for solver, target in (("auto", 50), ("alternating", 10)):
                ours = our_seconds(case, solver)[0]
                groups.setdefault((solver, "cvxpy", target), []).append((case.name, peer, ours, theirs))

    rows: list[tuple[Any, ...]] = []
    for (solver, against, goal), found in groups.items():
        rows += [(f"{solver}: {name}", peer, a, b, "CPU s", b / a, None) for name, peer, a, b in found]
        ours, theirs = gmean([row[2:] for row in found])
        rows.append((f"{solver}: geometric mean", against, ours, theirs, "CPU s", theirs / ours, goal))
    return pd.DataFrame(rows, columns=COLUMNS)
