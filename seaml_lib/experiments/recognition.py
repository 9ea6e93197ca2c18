"""Recognition against dimension: PCA, LDA, graph embedding and their trace-ratio versions, treated alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import scipy.linalg

from seaml_lib.learners.ridge_search import RIDGES, best_ridge, ridge_path
from seaml_lib.learners.selection import inner_folds
from seaml_lib.linalg import Array
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.scatter import class_scatter, graph_scatter
from seaml_lib.solvers.trace_ratio.analysis import ratio_trace
from seaml_lib.solvers.trace_ratio.solve import solve_trace_ratio

# For each scatter: the ratio-trace method, and the trace-ratio one.
FAMILIES = {"classes": ("LDA", "trace-ratio LDA"), "graph": ("graph embedding", "trace-ratio graph")}
_TEST_ROWS = 2_000


def recognition_split(
    X: Array, y: Array, per_class: int, dimensions: Sequence[int], seed: int
) -> list[dict[str, Any]]:
    """1-NN accuracy in percent of each method at each dimension, on one random split.

    ``per_class`` rows of each class train, and up to 2,000 of the others test. Every method works in the span
    of the training rows, and has its ridge chosen for each dimension by three folds of them. LDA has no
    directions beyond one less than the number of classes, and no result there.

    Returns one dict for each method and dimension, with its ``accuracy`` and the ``ridge`` that was chosen.
    """
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(y))
    train = np.concatenate([order[y[order] == label][:per_class] for label in np.unique(y)])
    test = order[~np.isin(order, train)][:_TEST_ROWS]
    known, unknown = _principal_coordinates(X[train], X[test])
    labels, n_features = y[train], X.shape[1]

    def row(method: str, d: int, W: Array, ridge: float = np.nan) -> dict[str, Any]:
        accuracy = 100 * knn_accuracy(known @ W, labels, unknown @ W, y[test], k=1)
        return {"method": method, "dimension": d, "accuracy": accuracy, "ridge": ridge, "seed": seed}

    dimensions = [d for d in dimensions if d <= known.shape[1]]
    rows = [row("PCA", d, np.eye(known.shape[1], d)) for d in dimensions]
    folds = inner_folds(labels, rng)
    for scatter, (greedy, _) in FAMILIES.items():
        scores: dict[tuple[str, int], dict[float, float]] = defaultdict(lambda: defaultdict(float))
        for fit, held in folds:
            inner, outer = _principal_coordinates(known[fit], known[held])
            for method, d, ridge, W in _candidates(scatter, inner, labels[fit], dimensions, n_features):
                scores[method, d][ridge] += knn_accuracy(inner @ W, labels[fit], outer @ W, labels[held], 1)
        A, B = _scatter(scatter, known, labels)
        for (method, d), by_ridge in scores.items():
            ridge = best_ridge(by_ridge)
            shifted = _with_ridge(B, ridge, n_features)
            if method == greedy:
                rows.append(row(method, d, ratio_trace(A, shifted, d).W, ridge))
            else:
                rows.append(row(method, d, solve_trace_ratio(A, shifted, d, tol=1e-9).W, ridge))
    return rows


def _principal_coordinates(train: Array, other: Array) -> tuple[Array, Array]:
    """Both sets along all principal axes of the first, the strongest first."""
    mean = train.mean(axis=0)
    axes = scipy.linalg.orth((train - mean).T, rcond=np.sqrt(min(train.shape) * np.finfo(float).eps))
    return (train - mean) @ axes, (other - mean) @ axes


def _scatter(name: str, X: Array, labels: Array) -> tuple[Array, Array]:
    between, within = (class_scatter if name == "classes" else graph_scatter)(X, labels)
    return between.toarray(), within.toarray()


def _with_ridge(B: Array, ridge: float, n_features: int) -> Array:
    return B + ridge * np.trace(B) / n_features * np.eye(len(B))


def _candidates(
    scatter: str, X: Array, labels: Array, dimensions: Sequence[int], n_features: int
) -> Iterator[tuple[str, int, float, Array]]:
    """(method, dimension, ridge, W) for the two methods that share one scatter."""
    greedy, exact = FAMILIES[scatter]
    A, B = _scatter(scatter, X, labels)
    for ridge in RIDGES:
        W = ratio_trace(A, _with_ridge(B, ridge, n_features), len(A)).W
        for d in dimensions:
            if scatter == "graph" or d < len(np.unique(labels)):
                yield greedy, d, ridge, W[:, :d]
    for d in dimensions:
        for ridge, components in ridge_path(A, B, d, n_features):
            yield exact, d, ridge, components.T
