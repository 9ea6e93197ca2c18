"""The SEAML solvers against themselves: warm starts, many pairs, memory and first calls."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import seaml_problems as problems
from benchmarks.seaml_problems import Case
from benchmarks.timing import COLUMNS, cpu_seconds, peak_megabytes
from seaml_lib import solve_seaml

Row = dict[str, object]  # some of COLUMNS

PATH = np.geomspace(0.01, 100, 8)
FIRST_CALL = """
import time
from benchmarks.seaml_problems import wine
case = wine()
for _ in range(2):
    start = time.process_time()
    case.solve("alternating")
    print(time.process_time() - start)
"""


def solve_path(case: Case, tol: float, warm: bool) -> None:
    result = None
    for C in PATH:
        result = solve_seaml(case.differences, case.similar, C, tol=tol, warm_start=result if warm else None)
        if not result.converged:
            raise RuntimeError(f"No certificate for {case.name} at C = {C:g}.")


def times_row(case: str, against: str, ours: float, theirs: float) -> Row:
    return {"case": case, "against": against, "ours": ours, "theirs": theirs, "unit": "CPU s"}


def warm_starts(cases: list[Case]) -> list[Row]:
    rows = []
    for tol, case in product((1e-6, 1e-2), cases):
        warm = cpu_seconds(partial(solve_path, case, tol, warm=True))
        cold = cpu_seconds(partial(solve_path, case, tol, warm=False))
        row = times_row(f"8 values of C, warm, gap {tol:g}: {case.data}", "8 cold fits", warm, cold)
        rows.append(row | {"ratio": cold / warm, "target": 2})
    return rows


def alternating_against_auto(case: Case) -> Row:
    problems.wine().solve("alternating")  # compiles
    alternating = cpu_seconds(partial(case.solve, "alternating", 1e-4))
    auto = cpu_seconds(partial(case.solve, "auto", 1e-4))
    row = times_row(f"alternating, gap 1e-4: {case.name}", "auto", alternating, auto)
    return row | {"ratio": alternating / auto, "target": "at most 10"}


def ten_times_the_pairs() -> Row:
    many = cpu_seconds(partial(problems.synthetic(10**6, 32).solve, tol=1e-3))
    few = cpu_seconds(partial(problems.synthetic(10**5, 32).solve, tol=1e-3))
    row = times_row("1,000,000 x 32, gap 1e-3", "100,000 x 32", many, few)
    return row | {"ratio": many / few, "target": "at most 15"}


def peak_memory(n_pairs: int, d: int, tol: float, limit: int) -> Row:
    code = "from benchmarks.seaml_problems import synthetic\n"
    code += f"assert synthetic({n_pairs}, {d}).solve(tol={tol}).converged"
    name = f"peak memory, {n_pairs:,} x {d}, gap {tol:g}"
    return {"case": name, "ours": peak_megabytes(code), "unit": "MB", "target": f"at most {limit}"}


def first_calls() -> list[Row]:
    rows = []
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        for what in ("compiling", "loading the compiled code"):
            printed = subprocess.check_output([sys.executable, "-c", FIRST_CALL], env=environment, text=True)
            first, second = map(float, printed.split())
            rows.append(times_row(f"alternating: first call, {what}", "second call", first, second))
    return rows


def run() -> pd.DataFrame:
    lfw = problems.lfw()
    rows = [
        *warm_starts([problems.wine(), problems.breast(), problems.digits(), lfw]),
        alternating_against_auto(lfw),
        ten_times_the_pairs(),
        peak_memory(10**6, 32, tol=1e-3, limit=1200),
        peak_memory(5_400, 100, tol=1e-6, limit=500),
        *first_calls(),
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
