"""The SEAML solvers against cvxpy and against scipy's L-BFGS-B on the smooth dual.

A peer's answer counts only if its objective, recomputed from its matrix, is within 1e-6 of the optimum.
"""

import time
import warnings
from functools import partial
from typing import NamedTuple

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


class Race(NamedTuple):
    """The CPU seconds of one of our solvers and of a peer on one case."""

    case: str
    peer: str
    ours: float
    theirs: float


def with_cvxpy(case: Case, solver: str, accuracy: float, seconds: float) -> Array | None:
    """The metric, or None if the solver gives none within ``seconds``."""
    z = case.differences
    n_pairs, d = z.shape
    M = cp.Variable((d, d), PSD=True)
    entries = cp.vec(M, order="C")
    signed_outer_products = (z[:, :, None] * z[:, None, :]).reshape(n_pairs, -1) * case.signs[:, None]
    loss = cp.sum(cp.pos(case.targets - signed_outer_products @ entries))
    program = cp.Problem(cp.Minimize(cp.sum_squares(entries) / 2 + case.C * loss))
    if solver == "Clarabel":
        options = {"tol_gap_rel": accuracy, "tol_feas": accuracy, "time_limit": seconds, "max_threads": 1}
    else:
        options = {"eps": accuracy, "time_limit_secs": seconds}
    try:
        with warnings.catch_warnings(action="ignore"):  # the caller judges the answer
            program.solve(solver=solver.upper(), **options)
    except cp.SolverError:
        return None
    return M.value


def cvxpy_seconds(case: Case, optimum: float) -> tuple[float, str]:
    """The faster solver, each at the loosest tolerance that is good enough; failed tries are not counted."""
    least = TIME_LIMIT
    winner = "no answer within the limit"
    for solver in ("Clarabel", "SCS"):
        for accuracy in (1e-5, 1e-6, 1e-7, 1e-8):
            seconds, metric = timed(partial(with_cvxpy, case, solver, accuracy, least))
            if seconds >= least:
                break
            if metric is not None and case.objective(metric) <= optimum * (1 + TOL):
                least = seconds
                winner = solver
                break
    return least, f"cvxpy ({winner})"


class NegativeDual:
    """What L-BFGS-B minimises, with each multiplier scaled by its pair's distance. Keeps the best metric."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.units = np.maximum(case.distances, 1e-12)
        self.deadline = time.process_time() + TIME_LIMIT
        self.best_primal = np.inf
        self.best_dual = 0.0
        self.best_factor = np.zeros((case.differences.shape[1], 0))

    def __call__(self, scaled: Array) -> tuple[float, Array]:
        case = self.case
        z = case.differences
        multipliers = scaled / self.units
        factor = positive_factor((z.T * (multipliers * case.signs)) @ z)
        violations = case.targets - case.signs * squared_norms(z @ factor)
        regulariser = np.sum((factor.T @ factor) ** 2) / 2
        primal = regulariser + case.C * np.maximum(violations, 0).sum()
        dual = case.targets @ multipliers - regulariser
        if primal < self.best_primal:
            self.best_primal = primal
            self.best_factor = factor
        self.best_dual = max(self.best_dual, dual)
        return -dual, -violations / self.units

    def stop_if_finished(self, intermediate_result: object) -> None:
        """A callback for scipy, which ends its run on this exception."""
        if self.best_dual >= self.best_primal * (1 - TOL) or time.process_time() > self.deadline:
            raise StopIteration


def with_lbfgsb(case: Case) -> Array:
    """Maximise the dual until the gap is TOL."""
    function = NegativeDual(case)
    minimize(
        function,
        np.zeros(len(case.similar)),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(0, case.C * function.units),
        callback=function.stop_if_finished,
        options={"maxiter": 10**7, "maxfun": 10**7, "ftol": 0, "gtol": 0},
    )
    return function.best_factor @ function.best_factor.T


def our_seconds(case: Case, solver: str) -> float:
    seconds, result = timed(partial(case.solve, solver), budget=2)
    if case.objective(result.metric) * (1 - 1.001 * TOL) > result.dual_objective:
        raise RuntimeError(f"{solver} missed the gap on {case.name}.")
    return seconds


def race_lbfgsb(case: Case) -> Race:
    theirs, metric = timed(partial(with_lbfgsb, case), budget=2)
    stopped_short = case.objective(metric) > case.solve().objective * (1 + 1.01 * TOL)
    peer = "L-BFGS-B (stopped short)" if stopped_short else "L-BFGS-B"
    return Race(case.name, peer, our_seconds(case, "auto"), theirs)


def table_of(races: list[Race], solver: str, against: str, target: float) -> pd.DataFrame:
    """A row for each race, and one for their geometric mean, which has the target."""
    rows = []
    for case, peer, ours, theirs in races:
        rows.append([f"{solver}: {case}", peer, ours, theirs, "CPU s", theirs / ours, None])
    ours = gmean([race.ours for race in races])
    theirs = gmean([race.theirs for race in races])
    rows.append([f"{solver}: geometric mean", against, ours, theirs, "CPU s", theirs / ours, target])
    return pd.DataFrame(rows, columns=COLUMNS)


def run() -> pd.DataFrame:
    small = [problems.wine(0.01), problems.wine(), problems.wine(100), problems.breast()]
    hard = [problems.wine(raw=True), problems.digits(), problems.lfw(), problems.letter()]
    problems.wine().solve("alternating")  # compiles

    lbfgsb_races = [race_lbfgsb(case) for case in small + hard]
    auto_races = []
    alternating_races = []
    for case in small:
        theirs, peer = cvxpy_seconds(case, optimum=case.solve().objective)
        auto_races.append(Race(case.name, peer, our_seconds(case, "auto"), theirs))
        alternating_races.append(Race(case.name, peer, our_seconds(case, "alternating"), theirs))
    tables = [
        table_of(lbfgsb_races, "auto", "L-BFGS-B", target=3),
        table_of(auto_races, "auto", "cvxpy", target=50),
        table_of(alternating_races, "alternating", "cvxpy", target=10),
    ]
    return pd.concat(tables, ignore_index=True)
