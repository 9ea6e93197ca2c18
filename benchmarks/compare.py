"""`seaml compare` from start to end with every learner, on 1,000 and on 10,000 rows of 20 features."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.timing import COLUMNS


def measure(n_rows: int) -> tuple[float, float]:
    """CPU seconds of the command and its kernel on one core, and the larger one's peak megabytes."""
    X, y = make_classification(n_rows, 20, n_informative=6, n_classes=4, random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "table.csv")
        pd.DataFrame(X).add_prefix("x").assign(kind=y).to_csv(file, index=False)
        command = ["compare", str(file), "--label", "kind", "--out", folder, "--jobs", "1"]
        process = subprocess.Popen([sys.executable, "-m", "seaml_lib", *command], stdout=sys.stderr)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError("seaml compare failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def run() -> pd.DataFrame:
    (seconds, megabytes), (more_seconds, more_megabytes) = measure(1_000), measure(10_000)
    rows = [
        ("compare, 1,000 x 20", "a minute", seconds, 60, "CPU s"),
        ("compare, 10,000 x 20", "10 times 1,000 x 20", more_seconds, 10 * seconds, "CPU s"),
        ("compare, 10,000 x 20", "10 times 1,000 x 20", more_megabytes, 10 * megabytes, "MB"),
    ]
    return pd.DataFrame([(*row, row[3] / row[2], 1) for row in rows], columns=COLUMNS)
