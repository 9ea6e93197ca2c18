"""The baselines and conditions behind the paper's printed numbers, as far as they are known.

These learners exist to explain the paper. For any other purpose, use ``ITML`` and ``LDML``.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator

from seaml_lib.bounds import AdaptiveBounds
from seaml_lib.datasets.faces.benchmark import PairBenchmark, PairList
from seaml_lib.datasets.faces.loading import load_attribute_array
from seaml_lib.experiments.fold_scores import D_MAX
from seaml_lib.experiments.folds import Fold, make_fold
from seaml_lib.experiments.tasks import Source
from seaml_lib.learners.verifier import PairClassifier
from seaml_lib.linalg import Array, components_from_metric, squared_norms


@dataclass(repr=False, eq=False)
class OriginalITML(BaseEstimator):
    """ITML as its authors' MATLAB code runs it.

    The bounds lie 4.5% and 94.5% of the way along the range of 100 random squared distances. The pairs are
    projected in the order given, until a sweep changes the multipliers by less than ``tol`` or ends after
    ``max_projections``. ``shuffle`` takes them in a random order instead, and ``adaptive`` puts Eq. (4) in
    place of the bounds. From c classes it draws 40c(c - 1) random pairs.
    """

    gamma: float = 1.0
    shuffle: bool = False
    adaptive: bool = False
    tol: float = 1e-2
    max_projections: int = 100_000
    random_state: int | None = None

    def fit(self, X: Array, y: Array) -> Self:
        classes, rng = len(np.unique(y)), np.random.default_rng(self.random_state)
        pairs = rng.integers(len(X), size=(40 * classes * (classes - 1), 2))
        return self.fit_pairs(pairs, y[pairs[:, 0]] == y[pairs[:, 1]], X=X)

    def fit_pairs(self, pairs: Array, similar: Array, *, X: Array) -> Self:
        from seaml_lib.solvers.baselines.itml import sweep  # loads numba

        rng = np.random.default_rng(self.random_state)
        differences = X[pairs[:, 0]] - X[pairs[:, 1]]
        apart = differences.any(axis=1)
        differences, similar = differences[apart], similar[apart]
        if self.adaptive:
            differences *= np.sqrt(D_MAX / squared_norms(differences).max())
            targets = AdaptiveBounds()(squared_norms(differences), similar)
        else:
            sample = squared_norms(np.subtract(*X[rng.integers(len(X), size=(2, 100))]))
            targets = sample.min() + np.ptp(sample) * np.where(similar, 0.045, 0.945)
        count, signs = len(similar), np.where(similar, 1.0, -1.0)
        metric, multipliers, gammas = np.eye(X.shape[1]), np.zeros(count), np.full(count, float(self.gamma))
        for _ in range(self.max_projections // count + 1):
            last, order = multipliers.copy(), rng.permutation(count) if self.shuffle else np.arange(count)
            sweep(metric, multipliers, differences, signs, targets, gammas, order)
            size = np.linalg.norm(multipliers) + np.linalg.norm(last)
            self.converged_ = bool(np.abs(multipliers - last).sum() <= self.tol * size)
            if self.converged_:
                break
        self.components_ = components_from_metric((metric + metric.T) / 2)
        return self

    def transform(self, X: Array) -> Array:
        return X @ self.components_.T


class OriginalLDML(PairClassifier):
    """LDML with no ridge and no PSD constraint: logistic regression on z'Mz, by 200 steps of L-BFGS."""

    def fit(self, pairs: Array, similar: Array, *, X: Array) -> Self:
        differences, d = X[pairs[:, 0]] - X[pairs[:, 1]], X.shape[1]
        unit = squared_norms(differences).mean()

        def loss(values: Array) -> tuple[float, Array]:
            self.metric_, self.bias_ = values[1:].reshape(d, d) / unit, values[0]
            scores = self.decision_function(pairs, X=X)
            slopes = expit(scores) - similar
            gradient = np.append(slopes.sum(), -(differences.T * slopes) @ differences / unit)
            return np.sum(np.logaddexp(0, scores) - similar * scores), gradient

        start = np.append(1.0, np.eye(d))
        loss(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x)  # keeps the best
        return self

    def decision_function(self, pairs: Any, *, X: Any = None) -> Array:
        differences = X[pairs[:, 0]] - X[pairs[:, 1]]
        return self.bias_ - np.einsum("ij,ij->i", differences @ self.metric_, differences)


def load_pubfig_like(source: Source, name: str, fold: int, draw: int) -> Fold:
    """PubFig's protocol on LFW's 140 most photographed people, for a set of attributes.

    Each of ten folds has its own 14 people, and lists 1,000 similar and then 1,000 dissimilar pairs.
    """
    features, rng = load_attribute_array(name, source.data_dir, source.download), np.random.default_rng(draw)
    rows = defaultdict(list)
    for row, image in enumerate(features):
        rows[image.rpartition("_")[0]].append(row)
    most = sorted(rows.values(), key=len, reverse=True)[:140]
    indices: list[Any] = []
    for people in rng.permutation(140).reshape(10, 14):
        indices += [rng.choice(most[person], 2, replace=False) for person in rng.choice(people, 1000)]
        indices += [
            [rng.choice(most[each]) for each in rng.choice(people, 2, replace=False)] for _ in range(1000)
        ]
    place = np.arange(len(indices))
    pairs = PairList(tuple(features), np.array(indices), place % 2000 < 1000, place // 2000)
    X = np.array(list(features.values()))
    return make_fold(PairBenchmark(name, pairs, X, np.ones(len(X), dtype=bool), X.shape[1]), fold - 1, source)
