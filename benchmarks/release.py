"""The other benchmarks' own fits and redraws, beside the same calls in the release 0.1.0.

The release is taken from git. Each version has a process of its own. The two take turns call by call,
because a virtual machine's speed drifts by more than the differences in question.
"""

import pickle
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfTransformer

from benchmarks import seaml_problems as problems
from benchmarks.explorers import sweeps
from benchmarks.peers import pair_problems, training_part
from benchmarks.timing import COLUMNS
from seaml_lib.datasets import is_available, load_dataset
from seaml_lib.experiments.trace_ratio_cost import dense_problem

RELEASE = "70adf03"
ROOT = Path(__file__).parents[1]
FEWEST_TURNS, MOST_TURNS, SECONDS = 3, 41, 6
WORKER = """
import pickle, sys, time, seaml_lib, threadpoolctl
from benchmarks.explorers import sweeps
threadpoolctl.threadpool_limits(1)
moves = [(explorer.controls[name], list(values)) for explorer, name, values in sweeps()]
def redraw(sweep):
    control, values = moves[sweep]
    control.value = values.pop(0)
while sys.stdin.buffer.peek(1):
    call, data = pickle.load(sys.stdin.buffer)
    start = time.process_time()
    eval(call, vars(seaml_lib), {"data": data, "redraw": redraw})
    print(time.process_time() - start, flush=True)
"""


@contextmanager
def released_tree() -> Iterator[str]:
    """A temporary folder with the release's library and benchmarks."""
    with tempfile.TemporaryDirectory() as folder:
        archive = Path(folder, "release.zip")
        command = ["git", "archive", "--output", str(archive), RELEASE, "seaml_lib", "benchmarks"]
        subprocess.check_call(command, cwd=ROOT)
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(folder)
        yield folder


def start_worker(tree: str | Path) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-c", WORKER]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=tree)


def seconds_in(worker: Any, call: str, data: Any) -> float:
    pickle.dump((call, data), worker.stdin)
    worker.stdin.flush()
    return float(worker.stdout.readline())


def calls() -> Iterator[tuple[str, str, tuple[Any, ...]]]:
    """A name, a call that both versions understand, and its data."""
    small = [problems.wine(), problems.wine(100), problems.breast()]
    large = [problems.digits(), problems.lfw(), problems.letter()]
    for solver, cases in (("auto", small + large), ("alternating", small)):
        for case in cases:
            data = case.differences, case.similar, case.C, solver, 1e-6
            yield f"{solver}: {case.name}", "solve_seaml(*data)", data
    many = problems.synthetic(100_000, 32)
    yield f"auto: {many.name}", "solve_seaml(*data, tol=1e-3)", (many.differences, many.similar, many.C)
    for name, pairs, similar in pair_problems():
        yield f"ITML, {name}", "ITML().fit_pairs(*data)", (pairs, similar)
    for name in ("wine", "breast", "digits"):
        yield f"LMNN, {name}", "LMNN().fit(*data)", training_part(name)
    yield "trace ratio, dense m = 2000", "solve_trace_ratio(*data, 10)", dense_problem(2_000, 20, seed=0)
    if is_available("orl"):
        orl = load_dataset("orl")
        yield "trace ratio, ORL", "TraceRatio(39).fit(*data)", (orl.X, orl.y)
    if is_available("20newsgroups"):
        news = load_dataset("20newsgroups")
        documents = TfidfTransformer().fit_transform(news.X)
        yield "trace ratio, 20 Newsgroups", "TraceRatio(15, ridge=1.0).fit(*data)", (documents, news.y)


def row(case: str, turns: list[list[float]]) -> tuple[Any, ...]:
    """The median times, and the median of the turns' ratios."""
    ours, theirs = np.transpose(turns)
    return case, "release", np.median(ours), np.median(theirs), "CPU s", np.median(ours / theirs), "<= 1.15"


def run() -> pd.DataFrame:
    rows = []
    with released_tree() as release, start_worker(ROOT) as ours, start_worker(release) as theirs:

        def turn(call: str, data: Any) -> list[float]:
            return [seconds_in(worker, call, data) for worker in (ours, theirs)]

        for case, call, data in calls():
            turn(call, data)  # compiles
            turns: list[list[float]] = []
            while len(turns) < FEWEST_TURNS or (len(turns) < MOST_TURNS and np.sum(turns) < SECONDS):
                turns.append(turn(call, data))
            rows.append(row(case, turns))
        for sweep, (explorer, name, values) in enumerate(sweeps()):
            case = f"{type(explorer).__name__}, moving {name}"
            rows.append(row(case, [turn("redraw(data)", sweep) for _ in values]))
    return pd.DataFrame(rows, columns=COLUMNS)
