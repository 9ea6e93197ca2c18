"""Choosing the ridge of ``TraceRatio`` by cross-validation on the training data."""

from collections.abc import Callable, Iterator

import numpy as np
import scipy.sparse as sp

from seaml_lib.learners.selection import SEARCH_ROWS, cross_validate, linear_map
from seaml_lib.learners.supervision import LabelledRows, Map, PairedRows, Supervision
from seaml_lib.linalg import Array, Matrix
from seaml_lib.pairs import Pairs
from seaml_lib.scatter import Scatter, row_products, span_basis, without_offset
from seaml_lib.solvers.trace_ratio.dense import ratio, top_eigenpairs

# In units of the within scatter's mean eigenvalue. A large ridge is the safe side: it tends to the principal
# directions of the between scatter, where a small one can spend every column on directions without variance.
RIDGES = (100.0, 10.0, 1.0, 0.1, 1e-2, 1e-4, 1e-6)
SAFE_RIDGE = 10.0
_WIDE_ROWS = 600  # the sample of wide data is smaller, since its rows set the size of the eigenproblems
_ROWS_A_CLASS = 6
_MOST_NEWTON_STEPS = 8

MakeScatter = Callable[[Supervision], tuple[Scatter, Scatter]]


def choose_ridge(data: Supervision, make: MakeScatter, d: int, rng: np.random.Generator) -> float:
    """The ridge whose projection to ``d`` dimensions has the best held-out score, on a sample.

    ``make`` gives the between and the within scatter of a training fold.
    """
    sample = _sample_of_rows(data, rng) if isinstance(data, LabelledRows) else _sample_of_pairs(data, rng)
    shuffler = rng if isinstance(sample, LabelledRows) else None  # the pairs are shuffled already
    folds: list[tuple[Supervision, Supervision]] = list(sample.folds(shuffler))

    def candidates(train: Supervision) -> Iterator[tuple[float, Map]]:
        """Each ridge, with the projection that it gives on this fold."""
        between, within = make(train)
        for ridge, components in ridge_path(between.toarray(), within.toarray(), d, data.X.shape[1]):
            yield ridge, linear_map(components)

    return best_ridge(cross_validate(folds, candidates))


def best_ridge(scores: dict[float, float]) -> float:
    """The ridge with the highest score; among equals, the one nearest to ``SAFE_RIDGE``."""

    def merit(ridge: float) -> tuple[float, float]:
        distance_from_safe = abs(np.log(ridge / SAFE_RIDGE))
        return round(scores[ridge], 9), -distance_from_safe

    return max(scores, key=merit, default=SAFE_RIDGE)


def _sample_of_rows(data: LabelledRows, rng: np.random.Generator) -> LabelledRows:
    """A random sample of the rows, centred, dense, and narrow enough for a quick search."""
    count = _sample_size(data.X)
    rows = rng.permutation(len(data.classes))
    n_classes = data.classes.max() + 1
    most_classes = count // _ROWS_A_CLASS
    if n_classes > most_classes:
        # Of very many classes, take some, so that each keeps enough rows to have neighbours.
        chosen = rng.permutation(n_classes)[:most_classes]
        rows = rows[np.isin(data.classes[rows], chosen)]
    rows = rows[:count]
    return LabelledRows(_narrow(without_offset(data.X[rows])), data.classes[rows])


def _sample_of_pairs(data: PairedRows, rng: np.random.Generator) -> PairedRows:
    """A random sample of the pairs, dense, and narrow enough for a quick search."""
    chosen = rng.permutation(len(data.weights))[: _sample_size(data.X)]
    # Only the differences matter, so each becomes a pair with the origin, which is put in row 0.
    points = np.pad(_narrow(data.take(chosen).differences), ((1, 0), (0, 0)))
    indices = np.column_stack([1 + np.arange(len(chosen)), np.zeros_like(chosen)])
    return PairedRows(points, Pairs(indices, data.pairs.similar[chosen]), data.weights[chosen])


def _sample_size(X: Matrix) -> int:
    """How many rows or pairs the search uses: fewer if X has many columns."""
    return SEARCH_ROWS if X.shape[1] <= _WIDE_ROWS / 2 else _WIDE_ROWS


def _narrow(X: Matrix) -> Array:
    """Dense coordinates of the rows, with the same inner products and no more columns than rows."""
    if X.shape[1] <= X.shape[0]:
        return X.toarray() if sp.issparse(X) else X
    coordinates = span_basis(row_products(X, X))[0]
    return np.pad(coordinates, ((0, 0), (0, 1)))  # the extra column stands for the directions outside


def ridge_path(A: Array, B: Array, d: int, n_features: int) -> Iterator[tuple[float, Array]]:
    """Each of ``RIDGES`` with a rough W' of ``d`` rows that maximises tr(W'AW) / tr(W'(B + ridge I)W).

    Each solution starts Newton's method for the next. There are none if A or B is zero. B is first scaled
    to a mean eigenvalue of 1 over the data's ``n_features``, which may be more than its own size.
    """
    if np.trace(A) <= 0 or np.trace(B) <= 1e-12 * np.trace(A):
        return
    A = A / np.trace(A)
    B = B * (n_features / np.trace(B))
    identity = np.eye(len(A))
    W = top_eigenpairs(A, min(d, len(A)))[1]
    for ridge in RIDGES:
        shifted = B + ridge * identity
        for _ in range(_MOST_NEWTON_STEPS):
            rho = ratio(A, shifted, W)
            W = top_eigenpairs(A - rho * shifted, W.shape[1])[1]
            if ratio(A, shifted, W) <= 1.2 * rho:  # near enough to compare ridges
                break
        yield ridge, W.T
