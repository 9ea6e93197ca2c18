"""The time of `seaml compare` and the memory of `seaml predict`, on tables of 20 features.

``python -m benchmarks.compare CHECKOUT`` sets `compare` beside that of another checkout of the project.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from sklearn.datasets import make_classification

from benchmarks.timing import COLUMNS
from seaml_lib import save_model
from seaml_lib.own_data.models import fit_model
from seaml_lib.own_data.problem import read_problem

ROOT = Path(__file__).resolve().parents[1]


class Cost(NamedTuple):
    cpu_seconds: float
    megabytes: float


def write_table(n_rows: int, folder: str) -> str:
    X, y = make_classification(n_rows, 20, n_informative=6, n_classes=4, random_state=0)
    file = f"{folder}/{n_rows}.csv"
    pd.DataFrame(X).add_prefix("x").assign(kind=y).to_csv(file, index=False)
    return file


def cost_of(arguments: list[str], checkout: Path = ROOT) -> Cost:
    """The CPU time and peak memory of a fresh interpreter, with the processes that it starts."""
    # A small process in between, since a child starts from its parent's peak memory.
    launcher = (
        "import os, subprocess, sys; child = subprocess.Popen(sys.argv[1:], stdout=sys.stderr); "
        "_, status, used = os.wait4(child.pid, 0); print(used.ru_utime + used.ru_stime, used.ru_maxrss); "
        "sys.exit(status != 0)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *arguments]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    seconds, kilobytes = subprocess.check_output(command, cwd=checkout, env=environment, text=True).split()
    return Cost(float(seconds), int(kilobytes) * 1024 / 1e6)


def measure_compare(n_rows: int, checkout: Path = ROOT) -> tuple[Cost, float]:
    """The cost of `seaml compare` on one core, and the best accuracy that it finds."""
    with tempfile.TemporaryDirectory() as folder:
        options = ["--label", "kind", "--out", folder, "--jobs", "1"]
        cost = cost_of(["-m", "seaml_lib", "compare", write_table(n_rows, folder), *options], checkout)
        return cost, pd.read_csv(f"{folder}/scores.csv")["mean"].max()


def measure_predict(n_rows: int) -> tuple[Cost, Cost]:
    """The cost of `seaml predict` with an AutoMetric model of 1,000 rows, and that of reading its table."""
    with tempfile.TemporaryDirectory() as folder:
        problem = read_problem(write_table(1_000, folder), label="kind")
        save_model(fit_model(problem, "AutoMetric"), f"{folder}/model.npz")
        file = write_table(n_rows, folder)
        predicting = cost_of(
            ["-m", "seaml_lib", "predict", f"{folder}/model.npz", file, "--out", f"{folder}/out.csv"]
        )
        reading = cost_of(["-c", "import sys, seaml_lib; seaml_lib.load_table(sys.argv[1], 'kind')", file])
    return predicting, reading


def run() -> pd.DataFrame:
    small, _ = measure_compare(1_000)
    large, _ = measure_compare(10_000)
    rows = [
        (
            "compare, 10,000 x 20",
            "10 times 1,000 x 20",
            large.cpu_seconds,
            10 * small.cpu_seconds,
            "CPU s",
            1.0,
        ),
        ("compare, 10,000 x 20", "10 times 1,000 x 20", large.megabytes, 10 * small.megabytes, "MB", 1.0),
    ]
    for n_rows in (20_000, 200_000):
        predicting, reading = measure_predict(n_rows)
        rows.append(
            (f"predict, {n_rows:,} x 20", "reading it", predicting.megabytes, reading.megabytes, "MB", 0.8)
        )
    table = pd.DataFrame(rows, columns=["case", "against", "ours", "theirs", "unit", "target"])
    return table.assign(ratio=table["theirs"] / table["ours"])[COLUMNS]


if __name__ == "__main__":
    for checkout in (ROOT, Path(sys.argv[1])):
        cost, accuracy = measure_compare(1_000, checkout)
        print(
            f"{checkout}: {cost.cpu_seconds:.1f} CPU s, {cost.megabytes:.0f} MB, best score {accuracy:.1f}%"
        )
