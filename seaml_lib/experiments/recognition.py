"""Recognition against dimension: PCA, LDA, graph embedding and their trace-ratio versions, treated alike."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy.linalg

from seaml_lib.learners.ridge_search import RIDGES, best_ridge, ridge_path
from seaml_lib.learners.selection import inner_folds
from seaml_lib.linalg import Array
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.scatter import class_scatter, graph_scatter
from seaml_lib.solvers.trace_ratio import ratio_trace, solve_trace_ratio

TEST_ROWS = 2_000


class Family(NamedTuple):
    """The two methods that share one scatter."""

    ratio_trace: str
    trace_ratio: str


FAMILIES = {
    "classes": Family("LDA", "trace-ratio LDA"),
    "graph": Family("graph embedding", "trace-ratio graph"),
}


class Score(NamedTuple):
    """A method's 1-NN accuracy in percent at one dimension, and the ridge that it chose. PCA has none."""

    method: str
    dimension: int
    accuracy: float
    ridge: float


class Projection(NamedTuple):
    """A method's matrix W, which maps rows to ``dimension`` columns, and the ridge that gave it."""

    method: str
    dimension: int
    ridge: float
    W: Array


class Split(NamedTuple):
    """Training and test rows, along all principal axes of the training rows, the strongest first."""

    train: Array
    train_labels: Array
    test: Array
    test_labels: Array
    n_features: int  # before the change of axes, which sets the unit of a ridge

    @classmethod
    def of(cls, X: Array, y: Array, train: Array, test: Array, n_features: int) -> "Split":
        """The rows of X at ``train`` and at ``test``, centred and rotated to the training rows' axes."""
        mean = X[train].mean(axis=0)
        centred = X[train] - mean
        rounding_level = np.sqrt(min(centred.shape) * np.finfo(float).eps)
        axes = scipy.linalg.orth(centred.T, rcond=rounding_level)
        return cls(centred @ axes, y[train], (X[test] - mean) @ axes, y[test], n_features)

    def accuracy(self, W: Array) -> float:
        """The share of test rows that their nearest training row classifies correctly, after W."""
        return knn_accuracy(self.train @ W, self.train_labels, self.test @ W, self.test_labels, k=1)

    def scatter(self, name: str) -> tuple[Array, Array]:
        """The training rows' between and within scatters, of the "classes" or of the neighbour "graph"."""
        build = class_scatter if name == "classes" else graph_scatter
        between, within = build(self.train, self.train_labels)
        return between.toarray(), within.toarray()

    def with_ridge(self, B: Array, ridge: float) -> Array:
        """B with ``ridge`` times its mean eigenvalue over the original features added to the diagonal."""
        return B + ridge * np.trace(B) / self.n_features * np.eye(len(B))


def recognition_split(
    X: Array,
    y: Array,
    per_class: int,
    dimensions: Sequence[int],
    seed: int,
    ridges: Sequence[float] | None = None,
) -> list[Score]:
    """Score each method at each dimension, on one random split.

    ``per_class`` rows of each class train, and up to 2,000 of the others test. Every method works in the span
    of the training rows, and has its ridge chosen for each dimension by three folds of them. LDA has no
    directions beyond one less than the number of classes, and no result there.

    ``ridges`` repeats an earlier choice: one for each score, in order, in place of the folds' best.
    """
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(y))
    train = np.concatenate([order[y[order] == label][:per_class] for label in np.unique(y)])
    test = order[~np.isin(order, train)][:TEST_ROWS]
    split = Split.of(X, y, train, test, X.shape[1])
    folds = [
        Split.of(split.train, split.train_labels, fit, held, X.shape[1])
        for fit, held in inner_folds(split.train_labels, rng)
    ]
    rank = split.train.shape[1]
    dimensions = [d for d in dimensions if d <= rank]
    projections = [Projection("PCA", d, np.nan, np.eye(rank, d)) for d in dimensions]
    for scatter, family in FAMILIES.items():
        A, B = split.scatter(scatter)
        for (method, d), best in _best_ridges(scatter, folds, dimensions).items():
            ridge = best if ridges is None else ridges[len(projections)]
            if method == family.ratio_trace:
                W = ratio_trace(A, split.with_ridge(B, ridge), d).W
            else:
                W = solve_trace_ratio(A, split.with_ridge(B, ridge), d, tol=1e-9).W
            projections.append(Projection(method, d, ridge, W))
    return [Score(method, d, 100 * split.accuracy(W), ridge) for method, d, ridge, W in projections]


def _best_ridges(scatter: str, folds: list[Split], dimensions: list[int]) -> dict[tuple[str, int], float]:
    """The ridge that the folds choose for each method and dimension, on a scatter of ``FAMILIES``."""
    # The folds' summed accuracies, by method and dimension, and then by ridge.
    totals: dict[tuple[str, int], dict[float, float]] = defaultdict(lambda: defaultdict(float))
    for fold in folds:
        for method, d, ridge, W in _candidates(scatter, fold, dimensions):
            totals[method, d][ridge] += fold.accuracy(W)
    return {key: best_ridge(by_ridge) for key, by_ridge in totals.items()}


def _candidates(scatter: str, fold: Split, dimensions: list[int]) -> Iterator[Projection]:
    """Both methods' projections for a scatter of ``FAMILIES``, at every ridge and dimension."""
    family = FAMILIES[scatter]
    A, B = fold.scatter(scatter)
    n_classes = len(np.unique(fold.train_labels))
    for ridge in RIDGES:
        W = ratio_trace(A, fold.with_ridge(B, ridge), len(A)).W
        for d in dimensions:
            if scatter == "graph" or d < n_classes:
                yield Projection(family.ratio_trace, d, ridge, W[:, :d])
    for d in dimensions:
        for ridge, components in ridge_path(A, B, d, fold.n_features):
            yield Projection(family.trace_ratio, d, ridge, components.T)
