"""The other benchmarks' own fits and redraws, beside the same calls in the release 0.1.0.

The release is taken from git. Each version runs in fresh processes, in turn, and its least time counts.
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
from benchmarks.peers import pair_problems, training_part
from benchmarks.timing import COLUMNS
from seaml_lib.datasets import is_available, load_dataset
from seaml_lib.experiments.trace_ratio_cost import dense_problem

RELEASE = "70adf03"
ROOT = Path(__file__).parents[1]
ROUNDS = 3
SCRIPT = """
import pickle, sys, seaml_lib
from benchmarks import explorers
from benchmarks.timing import cpu_seconds
times = {}
for case, call, data in pickle.load(sys.stdin.buffer):
    times[case] = cpu_seconds(lambda: eval(call, vars(seaml_lib), {"data": data}), budget=1.5)
redraws = explorers.run()
pickle.dump(times | dict(zip(redraws["case"], redraws["ours"] / 1000)), sys.stdout.buffer)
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


def run_in(tree: str | Path, script: str, given: Any) -> Any:
    """Run a script on the library in ``tree``. It unpickles ``given`` from stdin, and pickles its answer."""
    command = [sys.executable, "-c", script]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(given), cwd=tree))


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


def run() -> pd.DataFrame:
    given = list(calls())
    with released_tree() as release:
        rounds = [[run_in(tree, SCRIPT, given) for tree in (ROOT, release)] for _ in range(ROUNDS)]
    rows = []
    for case in rounds[0][0]:
        ours, theirs = np.min([[times[case] for times in both] for both in rounds], axis=0)
        rows.append((case, "release", ours, theirs, "CPU s", ours / theirs, "<= 1.15"))
    return pd.DataFrame(rows, columns=COLUMNS)
