"""A slice of the paper profile on two jobs against one, start-up and drawing included.

Unlike the other benchmarks this one measures wall time, so it needs two idle cores. It uses the data sets in
SEAML_DATA. Equal CPU time on both sides shows that no threads compete.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.timing import COLUMNS


def table2(profile: str, runs: int, jobs: int) -> tuple[float, float, bytes]:
    """Wall seconds, CPU seconds and the table, from an empty cache."""
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "seaml_lib", "run", "table2", "--out", out]
        command += ["-p", "profile", profile, "-p", "runs", str(runs), "-p", "jobs", str(jobs)]
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        wall = time.perf_counter() - start
        manifest = json.loads(Path(out, "manifests", "table2.json").read_bytes())
        return wall, manifest["cpu_seconds"], Path(out, "table2.csv").read_bytes()


def run(runs: int = 10, profile: str = "paper") -> pd.DataFrame:
    table2("quick", 1, 1)  # fills numba's cache, which the first side would otherwise pay for
    wall_one, cpu_one, numbers_one = table2(profile, runs, jobs=1)
    wall_two, cpu_two, numbers_two = table2(profile, runs, jobs=2)
    if numbers_one != numbers_two:
        raise RuntimeError("Two jobs gave other numbers than one.")
    case = f"Table 2, {profile} profile, {runs} runs, 2 jobs"
    rows = [
        (case, "1 job", wall_two, wall_one, "wall s", wall_one / wall_two, 1.8),
        (case, "1 job", cpu_two, cpu_one, "CPU s", cpu_one / cpu_two, None),
    ]
    return pd.DataFrame(rows, columns=COLUMNS)
