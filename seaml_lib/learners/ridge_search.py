"""Choosing the ridge of ``TraceRatio`` by cross-validation on the training data."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.stats import rankdata

from seaml_lib.learners.selection import N_FOLDS, SEARCH_ROWS, cross_validate
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.scatter import Scatter, row_products, span_basis, without_offset
from seaml_lib.solvers.trace_ratio.dense import ratio, top_eigenpairs

# In units of the within scatter's mean eigenvalue. A large ridge is the safe side: it tends to the principal
# directions of the between scatter, where a small one can spend every column on directions without variance.
RIDGES = (100.0, 10.0, 1.0, 0.1, 1e-2, 1e-4, 1e-6)
SAFE_RIDGE = 10.0
_WIDE_ROWS = 600

MakeScatter = Callable[[Any, Array], tuple[Scatter, Scatter]]


def ridge_for_classes(X: Any, classes: Array, make: MakeScatter, d: int, rng: np.random.Generator) -> float:
    """The ridge with the best held-out 3-NN score, on a subset of the rows if there are many."""
    rows = _subset(X, rng, classes)

    def candidates(train: Array, train_classes: Array) -> Iterator[tuple[float, Array]]:
        between, within = make(train, train_classes)
        return ridge_path(between.toarray(), within.toarray(), d, X.shape[1])

    return best_ridge(cross_validate(_narrow(without_offset(X[rows])), classes[rows], candidates, rng))


def ridge_for_pairs(differences: Any, similar: Array, d: int, rng: np.random.Generator) -> float:
    """The ridge under which a held-out dissimilar pair is most often longer than a similar one."""
    rows = _subset(differences, rng)
    rows = rows[np.argsort(similar[rows], kind="stable")]
    points, similar, fold = _narrow(differences[rows]), similar[rows], np.arange(len(rows)) % N_FOLDS
    if min(similar.sum(), (~similar).sum()) < N_FOLDS:
        return SAFE_RIDGE
    scores: dict[float, float] = {}
    for held in (fold == index for index in range(N_FOLDS)):
        between, within = Scatter(points[~held & ~similar]), Scatter(points[~held & similar])
        for ridge, components in ridge_path(between.toarray(), within.toarray(), d, differences.shape[1]):
            ranks = rankdata(squared_norms(points[held] @ components.T))
            scores[ridge] = scores.get(ridge, 0.0) + ranks[~similar[held]].mean() / len(ranks)
    return best_ridge(scores)


def best_ridge(scores: dict[float, float]) -> float:
    """The best ridge; among equals, the one nearest to the safe one."""
    return max(scores, key=lambda r: (round(scores[r], 9), -abs(np.log(r / SAFE_RIDGE))), default=SAFE_RIDGE)


def _subset(X: Any, rng: np.random.Generator, classes: Array | None = None) -> Array:
    count = SEARCH_ROWS if X.shape[1] <= _WIDE_ROWS / 2 else _WIDE_ROWS
    rows = rng.permutation(X.shape[0])
    if classes is not None and classes.max() >= count // 6:
        # Of very many classes, take some, so that each keeps enough rows to have neighbours.
        rows = rows[np.isin(classes[rows], rng.permutation(classes.max() + 1)[: count // 6])]
    return rows[:count]


def _narrow(X: Any) -> Array:
    """Dense coordinates of the rows, with the same inner products and no more columns than rows."""
    if X.shape[1] <= X.shape[0]:
        return X.toarray() if sp.issparse(X) else X
    return np.pad(span_basis(row_products(X, X))[0], ((0, 0), (0, 1)))


def ridge_path(A: Array, B: Array, d: int, n_features: int) -> Iterator[tuple[float, Array]]:
    """Each ridge with a rough solution, which starts Newton's method for the next."""
    if np.trace(A) <= 0 or np.trace(B) <= 1e-12 * np.trace(A):
        return
    A, B = A / np.trace(A), B * (n_features / np.trace(B))
    identity = np.eye(len(A))
    W = top_eigenpairs(A, min(d, len(A)))[1]
    for ridge in RIDGES:
        shifted = B + ridge * identity
        for _ in range(8):
            rho = ratio(A, shifted, W)
            W = top_eigenpairs(A - rho * shifted, W.shape[1])[1]
            if ratio(A, shifted, W) <= 1.2 * rho:
                break
        yield ridge, W.T
