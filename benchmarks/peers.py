"""ITML and LMNN beside metric-learn, judged by objectives recomputed from the returned matrices.

metric-learn needs an older scikit-learn, so it runs in an environment of its own. That is built in a
temporary folder, unless METRIC_LEARN_PYTHON names an interpreter that has it.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from benchmarks.timing import COLUMNS, timed
from seaml_lib import ITML, LMNN, FixedBounds, sample_pairs
from seaml_lib.datasets import load_dataset
from seaml_lib.experiments.splits import make_split, protocol_for
from seaml_lib.learners.lmnn import target_neighbours
from seaml_lib.linalg import Array, squared_norms

PEER_REQUIREMENTS = ("metric-learn==0.7.0", "scikit-learn==1.7.2")
PEER_SWEEPS = 100  # its default of 1,000 takes minutes, and would only raise the ratios
PEER_SCRIPT = """
import pickle, sys, time, tracemalloc, warnings
import metric_learn, numpy, threadpoolctl
name, parameters, arrays, trace = pickle.load(sys.stdin.buffer)
arrays = [numpy.array(values) for values in arrays]
threadpoolctl.threadpool_limits(1)
warnings.simplefilter("ignore", FutureWarning)
if trace:
    tracemalloc.start()
start = time.process_time()
model = getattr(metric_learn, name)(**parameters).fit(*arrays)
cost = tracemalloc.get_traced_memory()[1] / 1e6 if trace else time.process_time() - start
pickle.dump((cost, model.get_mahalanobis_matrix().tolist()), sys.stdout.buffer)
"""
COMPILE_SCRIPT = """
import time, numba, seaml_lib, sklearn.datasets
X, y = sklearn.datasets.load_iris(return_X_y=True)
start = time.process_time()
seaml_lib.{}().fit(X, y)
print(time.process_time() - start)
"""
Row = tuple[str, str, float, float, str, float, float]


def run() -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as folder:
        peer = partial(_fit_peer, os.environ.get("METRIC_LEARN_PYTHON") or _install_peer(Path(folder)))
        rows = [*_itml_rows(peer), *_lmnn_rows(peer), *_compile_rows(Path(folder))]
    return pd.DataFrame(rows, columns=COLUMNS)


def _install_peer(folder: Path) -> str:
    subprocess.run([sys.executable, "-m", "venv", folder / "peer"], check=True)
    python = str(folder / "peer" / "bin" / "python")
    subprocess.run([python, "-m", "pip", "install", "--quiet", *PEER_REQUIREMENTS], check=True)
    return python


def _fit_peer(
    python: str, name: str, parameters: dict[str, Any], *arrays: Array, trace: bool = False
) -> tuple[float, Array]:
    """Seconds, or megabytes with ``trace``, and the metric. Lists travel between any numpy versions."""
    request = pickle.dumps((name, parameters, [array.tolist() for array in arrays], trace))
    done = subprocess.run([python, "-c", PEER_SCRIPT], input=request, stdout=subprocess.PIPE, check=True)
    cost, metric = pickle.loads(done.stdout)
    return cost, np.array(metric)


def _seconds_to_match(
    fit: Callable[[float], ITML | LMNN], objective: Callable[[Array], float], goal: float
) -> float:
    """Our time at the loosest tolerance that reaches ``goal`` to nine digits; NaN if none does."""
    fit(0.1)  # loads the compiled code
    for tol in 10.0 ** -np.arange(2, 11):
        seconds, model = timed(partial(fit, tol))
        if objective(model.get_mahalanobis_matrix()) <= goal * (1 + 1e-9):
            return seconds
    return np.nan


def training_part(name: str) -> tuple[Array, Array]:
    """With a little noise, so that no two neighbours tie and both sides choose the same targets."""
    X, y = make_split(protocol_for(load_dataset(name)), 0)[:2]
    return X + 0.01 * np.random.default_rng(0).normal(size=X.shape), y


def pair_problems() -> Iterator[tuple[str, Array, Array]]:
    for name, n_pairs in (("wine", 600), ("breast", 2000), ("digits", 3600)):
        X, y = training_part(name)
        indices, similar = sample_pairs(X, y, n_pairs=n_pairs, random_state=0)
        yield name, X[indices], similar
    rng = np.random.default_rng(0)
    similar = np.arange(5400) % 2 == 0
    people = rng.normal(size=(5400, 2, 100))
    people[similar, 1] = people[similar, 0]
    yield "synthetic", people + rng.normal(size=people.shape) * np.linspace(0.5, 3, 100), similar


def _itml_objective(metric: Array, differences: Array, similar: Array, bounds: Array) -> float:
    ratios = np.sum(differences @ metric * differences, axis=1) / np.where(similar, *bounds)
    terms = np.concatenate([np.linalg.eigvalsh(metric), ratios[(ratios > 1) == similar]])
    return float(np.sum(terms - 1 - np.log(terms)))


def _fit_itml(pairs: Array, similar: Array, bounds: Array | None, tol: float) -> ITML:
    rule = None if bounds is None else FixedBounds(upper=bounds[0], lower=bounds[1])
    return ITML(bounds=rule, tol=tol).fit_pairs(pairs, similar)


def _itml_rows(peer: Callable[..., tuple[float, Array]]) -> Iterator[Row]:
    for name, pairs, similar in pair_problems():
        differences = pairs[:, 0] - pairs[:, 1]
        labels = np.where(similar, 1, -1)
        bounds = np.percentile(squared_norms(differences), [5, 95])
        objective = partial(_itml_objective, differences=differences, similar=similar, bounds=bounds)
        theirs, metric = peer("ITML", {"max_iter": PEER_SWEEPS}, pairs, labels, bounds)
        ours = _seconds_to_match(partial(_fit_itml, pairs, similar, bounds), objective, objective(metric))
        case = f"ITML, {name}, {len(pairs)} x {pairs.shape[2]}"
        yield case, "metric-learn", ours, theirs, "s", theirs / ours, 20
    yield from _itml_memory_rows(peer, case, pairs, similar, bounds)  # on the last problem, the largest


def _itml_memory_rows(
    peer: Callable[..., tuple[float, Array]], case: str, pairs: Array, similar: Array, bounds: Array
) -> Iterator[Row]:
    labels = np.where(similar, 1, -1)
    for kind, given in (("given", bounds), ("default", None)):
        arrays = (pairs, labels) if given is None else (pairs, labels, given)
        theirs = peer("ITML", {"max_iter": 1}, *arrays, trace=True)[0]
        tracemalloc.start()
        _fit_itml(pairs, similar, given, 1e-4)
        ours = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        yield f"{case}, peak allocation, {kind} bounds", "metric-learn", ours, theirs, "MB", theirs / ours, 10


def _lmnn_objective(metric: Array, X: Array, y: Array) -> float:
    values, vectors = np.linalg.eigh(metric)
    images = X @ vectors * np.sqrt(np.maximum(values, 0))
    distances = cdist(images, images, "sqeuclidean")
    pulls = np.take_along_axis(distances, target_neighbours(X, y, 3), axis=1)
    pushes = sum(np.maximum(1 + pull[:, None] - distances, 0)[y[:, None] != y].sum() for pull in pulls.T)
    return float(pulls.sum() + pushes) / 2


def _fit_lmnn(X: Array, y: Array, tol: float) -> LMNN:
    return LMNN(tol=tol).fit(X, y)


def _lmnn_rows(peer: Callable[..., tuple[float, Array]]) -> Iterator[Row]:
    for name in ("wine", "breast", "digits"):
        X, y = training_part(name)
        objective = partial(_lmnn_objective, X=X, y=y)
        theirs, metric = peer("LMNN", {"init": "identity"}, X, y)
        ours = _seconds_to_match(partial(_fit_lmnn, X, y), objective, objective(metric))
        yield f"LMNN, {name}, {len(X)} x {X.shape[1]}", "metric-learn", ours, theirs, "s", theirs / ours, 10


def _compile_rows(folder: Path) -> Iterator[Row]:
    for name in ("ITML", "LMNN"):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "numba")}
        printed = subprocess.check_output(
            [sys.executable, "-c", COMPILE_SCRIPT.format(name)], env=environment
        )
        yield f"{name}, first call with compilation", "", float(printed), np.nan, "s", np.nan, np.nan
