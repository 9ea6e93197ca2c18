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
        problem, stacks = Path(folder, "case"), Path(folder, "stacks")
        problem.write_bytes(pickle.dumps(case))
        command = ["py-spy", "record", "--native", "--rate", "60", "--format", "raw", "--output", str(stacks)]
        subprocess.run([*command, "--", sys.executable, "-c", REPEAT, problem], capture_output=True)
        lines = [line.rsplit(" ", 1) for line in stacks.read_text().splitlines() if "solve_auto" in line]
    return 100 * sum(int(n) for stack, n in lines if "openblas" in stack) / sum(int(n) for _, n in lines)


def run() -> pd.DataFrame:
    if not shutil.which("py-spy"):
        print("Skipped: this needs py-spy on the PATH (pip install py-spy).")
        return pd.DataFrame(columns=COLUMNS)
    cases = [problems.wine(), problems.breast(), problems.digits(), problems.lfw(), problems.letter()]
    return pd.DataFrame(
        [(case.name, "", percent_in_blas(case), None, "% in BLAS", None, None) for case in cases],
        columns=COLUMNS,
    )
