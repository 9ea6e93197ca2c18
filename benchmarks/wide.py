"""Fits on hundreds of features, beside the release 0.1.0 and scikit-learn's NCA.

The release is taken from git and runs in a process of its own. This takes ten minutes, nearly all of them in
the release.
"""

import pickle
import subprocess
import sys
from typing import Any

import numpy as np
import pandas as pd
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.preprocessing import normalize, scale

from benchmarks.release import released_tree
from benchmarks.timing import timed
from seaml_lib import SEAML, AutoMetric, solve_seaml
from seaml_lib.linalg import Array
from seaml_lib.neighbours import knn_accuracy

# It also times SEAML's last call of the solver, and returns that problem.
RELEASE_SCRIPT = """
import pickle, sys, time, threadpoolctl, seaml_lib, seaml_lib.learners.seaml as estimator
name, X, y, X_test = pickle.load(sys.stdin.buffer)
threadpoolctl.threadpool_limits(1)
solve, last = estimator.solve_seaml, {}
def watched(differences, similar, C, *arguments, **options):
    start = time.process_time()
    result = solve(differences, similar, C, *arguments, **options)
    last.update(problem=(differences, similar, C), seconds=time.process_time() - start)
    return result
estimator.solve_seaml = watched
start = time.process_time()
model = getattr(seaml_lib, name)(random_state=0).fit(X, y)
seconds = time.process_time() - start
pickle.dump((seconds, model.transform(X), model.transform(X_test), last), sys.stdout.buffer)
"""
Split = tuple[Array, Array, Array, Array]


def noisy_table(rng: np.random.Generator) -> Split:
    """1,000 x 300: five Gaussian classes that differ in six features."""
    y = np.arange(3_000) % 5
    X = rng.normal(size=(3_000, 300))
    X[:, :6] += 1.3 * rng.normal(size=(5, 6))[y]
    X = scale(X)
    return X[:1_000], y[:1_000], X[1_000:], y[1_000:]


def synthetic_embeddings(rng: np.random.Generator) -> Split:
    """3,000 x 384, of unit length: 60 classes, whose noise has its own few strong directions."""
    y, spreads = np.arange(5_000) % 60, 1 / np.sqrt(1 + np.arange(384))
    axes = np.linalg.qr(rng.normal(size=(384, 384)))[0]
    X = normalize(
        0.4 * (rng.normal(size=(60, 384)) * spreads @ axes)[y] + rng.normal(size=(5_000, 384)) * spreads
    )
    return X[:3_000], y[:3_000], X[3_000:], y[3_000:]


def fit_release(name: str, split: Split) -> Any:
    with released_tree() as tree:
        command, given = [sys.executable, "-c", RELEASE_SCRIPT], pickle.dumps((name, *split[:3]))
        return pickle.loads(subprocess.check_output(command, input=given, cwd=tree))


def fit(model: Any, split: Split) -> tuple[float, float]:
    """CPU seconds, and 3-NN accuracy on fresh rows in percent."""
    X, y, X_test, y_test = split
    seconds = timed(lambda: model.fit(X, y))[0]
    return seconds, 100 * knn_accuracy(model.transform(X), y, model.transform(X_test), y_test)


def compare(learner: Any, split: Split, target: float) -> list[tuple[Any, ...]]:
    name, (X, y, _, y_test) = learner.__name__, split
    case = f"{name}(), {len(X):,} x {X.shape[1]}"
    seconds, accuracy = fit(learner(random_state=0), split)
    old_seconds, train, test, last = fit_release(name, split)
    nca_seconds, nca_accuracy = fit(NeighborhoodComponentsAnalysis(), split)
    rows = [
        (case, "release", seconds, old_seconds, target, accuracy, 100 * knn_accuracy(train, y, test, y_test)),
        (case, "NCA", seconds, nca_seconds, np.nan, accuracy, nca_accuracy),
    ]
    if learner is SEAML:
        seconds, result = timed(lambda: solve_seaml(*last["problem"], tol=1e-5))
        if not result.converged:
            raise RuntimeError("solve_seaml did not close the gap")
        rows.append(("solve_seaml on that last fit", "release", seconds, last["seconds"], 2, np.nan, np.nan))
    return rows


def run() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    rows = compare(SEAML, noisy_table(rng), 5) + compare(AutoMetric, synthetic_embeddings(rng), 4)
    columns = ["case", "against", "our_seconds", "their_seconds", "target", "our_accuracy", "their_accuracy"]
    table = pd.DataFrame(rows, columns=columns)
    table.insert(4, "ratio", table["their_seconds"] / table["our_seconds"])
    return table
