"""The SEAML solvers against themselves: warm starts, many pairs, memory and first calls."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from benchmarks import seaml_problems as problems
from benchmarks.seaml_problems import Case
from benchmarks.timing import COLUMNS, cpu_seconds, peak_megabytes
from seaml_lib import solve_seaml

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


def first_calls() -> list[tuple[Any, ...]]:
    rows = []
    with tempfile.TemporaryDirectory() as cache:
        for what in ("compiling", "loading the compiled code"):
            environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
            printed = subprocess.check_output([sys.executable, "-c", FIRST_CALL], env=environment, text=True)
            first, second = map(float, printed.split())
            rows.append(
                (f"alternating: first call, {what}", "second call", first, second, "CPU s", None, None)
            )
    return rows


def run() -> pd.DataFrame:
    rows: list[tuple[Any, ...]] = []
    lfw = problems.lfw()
    for tol, case in product((1e-6, 1e-2), (problems.wine(), problems.breast(), problems.digits(), lfw)):
        warm, cold = (cpu_seconds(partial(solve_path, case, tol, start)) for start in (True, False))
        name = f"8 values of C, warm, gap {tol:g}: {case.data}"
        rows.append((name, "8 cold fits", warm, cold, "CPU s", cold / warm, 2))

    problems.wine().solve("alternating")  # compiles
    slow, fast = (cpu_seconds(partial(lfw.solve, solver, 1e-4)) for solver in ("alternating", "auto"))
    rows.append(
        (f"alternating, gap 1e-4: {lfw.name}", "auto", slow, fast, "CPU s", slow / fast, "at most 10")
    )

    many, few = (cpu_seconds(partial(problems.synthetic(n, 32).solve, tol=1e-3)) for n in (10**6, 10**5))
    rows.append(("1,000,000 x 32, gap 1e-3", "100,000 x 32", many, few, "CPU s", many / few, "at most 15"))
    for n_pairs, d, tol, limit in ((10**6, 32, 1e-3, 1200), (5_400, 100, 1e-6, 500)):
        code = "from benchmarks.seaml_problems import synthetic\n"
        code += f"assert synthetic({n_pairs}, {d}).solve(tol={tol}).converged"
        name = f"peak memory, {n_pairs:,} x {d}, gap {tol:g}"
        rows.append((name, "", peak_megabytes(code), None, "MB", None, f"at most {limit}"))
    return pd.DataFrame(rows + first_calls(), columns=COLUMNS)
