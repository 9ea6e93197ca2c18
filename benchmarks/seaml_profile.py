"""The share of ``auto``'s time spent inside BLAS and LAPACK, sampled by py-spy (Linux, with OpenBLAS)."""

import pickle
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks import seaml_problems as problems
from benchmarks.seaml_problems import Case
from benchmarks.timing import COLUMNS

REPEAT = """
import pickle, sys, time
case = pickle.load(open(sys.argv[1], "rb"))
end = time.process_time() + 5
while time.process_time() < end:
    case.solve()
"""


def percent_in_blas(case: Case) -> float:
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder, "case")
        problem.write_bytes(pickle.dumps(case))
        stacks = Path(folder, "stacks")
        command = ["py-spy", "record", "--native", "--rate", "60", "--format", "raw", "--output", str(stacks)]
        subprocess.run([*command, "--", sys.executable, "-c", REPEAT, problem], capture_output=True)
        lines = stacks.read_text().splitlines()

    in_solver = 0
    in_blas = 0
    for line in lines:
        stack, samples = line.rsplit(" ", 1)
        if "solve_auto" in stack:
            in_solver += int(samples)
            if "openblas" in stack:
                in_blas += int(samples)
    return 100 * in_blas / in_solver


def run() -> pd.DataFrame:
    if not shutil.which("py-spy"):
        print("Skipped: this needs py-spy on the PATH (pip install py-spy).")
        return pd.DataFrame(columns=COLUMNS)
    cases = [problems.wine(), problems.breast(), problems.digits(), problems.lfw(), problems.letter()]
    rows = [{"case": case.name, "ours": percent_in_blas(case), "unit": "% in BLAS"} for case in cases]
    return pd.DataFrame(rows, columns=COLUMNS)
