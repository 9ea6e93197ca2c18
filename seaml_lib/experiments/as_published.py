"""The baselines and conditions behind the paper's printed numbers, as far as they are known.

These learners exist to explain the paper. For any other purpose, use ``ITML`` and ``LDML``.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.base import BaseEstimator

from seaml_lib.bounds import AdaptiveBounds
from seaml_lib.datasets.faces.benchmark import PairBenchmark, PairList
from seaml_lib.datasets.faces.loading import load_attribute_array
from seaml_lib.experiments.folds import Fold, make_fold, person_in
from seaml_lib.experiments.tasks import Source
from seaml_lib.experiments.verification_methods import D_MAX
from seaml_lib.learners.verifier import PairClassifier
from seaml_lib.linalg import Array, components_from_metric, squared_norms

# The shape of PubFig's benchmark.
_FOLDS = 10
_PEOPLE_A_FOLD = 14
_PAIRS_OF_A_KIND = 1000  # in each fold
PUBFIG_FOLD_SIZE = 2 * _PAIRS_OF_A_KIND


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
        """Learn the metric from random pairs of rows, which are similar if their classes agree."""
        rng = np.random.default_rng(self.random_state)
        n_classes = len(np.unique(y))
        n_pairs = 40 * n_classes * (n_classes - 1)
        pairs = rng.integers(len(X), size=(n_pairs, 2))
        similar = y[pairs[:, 0]] == y[pairs[:, 1]]
        return self.fit_pairs(pairs, similar, X=X)

    def fit_pairs(self, pairs: Array, similar: Array, *, X: Array) -> Self:
        """Learn the metric from pairs of positions in X, and whether each pair is similar."""
        rng = np.random.default_rng(self.random_state)
        differences = X[pairs[:, 0]] - X[pairs[:, 1]]
        apart = differences.any(axis=1)  # no metric moves a pair of identical points
        differences, similar = differences[apart], similar[apart]
        if self.adaptive:
            differences *= np.sqrt(D_MAX / squared_norms(differences).max())
            bounds = AdaptiveBounds()(squared_norms(differences), similar)
        else:
            first, second = X[rng.integers(len(X), size=(2, 100))]
            random_distances = squared_norms(first - second)
            share_of_range = np.where(similar, 0.045, 0.945)
            bounds = random_distances.min() + np.ptp(random_distances) * share_of_range
        metric, self.converged_ = self._project(differences, similar, bounds, rng)
        self.components_ = components_from_metric((metric + metric.T) / 2)
        return self

    def transform(self, X: Array) -> Array:
        return X @ self.components_.T

    def _project(
        self, differences: Array, similar: Array, bounds: Array, rng: np.random.Generator
    ) -> tuple[Array, bool]:
        """The metric after ITML's projections onto each pair's bound, and whether they converged."""
        from seaml_lib.solvers.baselines.itml import sweep  # loads numba

        n_pairs, d = differences.shape
        signs = np.where(similar, 1.0, -1.0)
        gammas = np.full(n_pairs, float(self.gamma))
        metric = np.eye(d)
        multipliers = np.zeros(n_pairs)
        for _ in range(self.max_projections // n_pairs + 1):
            last = multipliers.copy()
            order = rng.permutation(n_pairs) if self.shuffle else np.arange(n_pairs)
            sweep(metric, multipliers, differences, signs, bounds, gammas, order)
            size = np.linalg.norm(multipliers) + np.linalg.norm(last)
            if np.abs(multipliers - last).sum() <= self.tol * size:
                return metric, True
        return metric, False


class OriginalLDML(PairClassifier):
    """LDML with no ridge and no PSD constraint: logistic regression on z'Mz, by 200 steps of L-BFGS.

    In many dimensions the training pairs are separable and there is no optimum, so ``converged_`` is false.
    """

    def fit(self, pairs: Array, similar: Array, *, X: Array) -> Self:
        """Learn ``bias_`` and ``metric_`` from pairs of positions in X, and whether each is similar."""
        differences = X[pairs[:, 0]] - X[pairs[:, 1]]
        d = X.shape[1]
        unit = squared_norms(differences).mean()  # so that the start suits data in any units

        def unpack(values: Array) -> tuple[float, Array]:
            """The bias and the metric that the optimiser's flat vector stands for."""
            return values[0], values[1:].reshape(d, d) / unit

        def loss_and_gradient(values: Array) -> tuple[float, Array]:
            """The logistic loss of the training pairs, and its gradient as a flat vector."""
            scores = _log_odds(differences, *unpack(values))
            slopes = expit(scores) - similar
            metric_gradient = -(differences.T * slopes) @ differences / unit
            loss = np.sum(np.logaddexp(0, scores) - similar * scores)
            return loss, np.append(slopes.sum(), metric_gradient)

        start = np.append(1.0, np.eye(d))
        result = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 200})
        self.bias_, self.metric_ = unpack(result.x)
        is_separated = np.array_equal(_log_odds(differences, self.bias_, self.metric_) > 0, similar)
        self.converged_ = bool(result.success) and not is_separated
        return self

    def decision_function(self, pairs: ArrayLike, *, X: ArrayLike | None = None) -> Array:
        """The log-odds that each pair of positions in X is similar."""
        points = np.asarray(X)
        first, second = np.asarray(pairs).T
        return _log_odds(points[first] - points[second], self.bias_, self.metric_)


def _log_odds(differences: Array, bias: float, metric: Array) -> Array:
    """The log-odds that each pair is similar: the bias less its squared distance under the metric."""
    return bias - np.einsum("ij,ij->i", differences @ metric, differences)


def load_pubfig_like(source: Source, name: str, fold: int, draw: int) -> Fold:
    """PubFig's protocol on LFW's 140 most photographed people, for a set of attributes.

    Each of ten folds has its own 14 people, and lists 1,000 similar and then 1,000 dissimilar pairs.
    """
    features = load_attribute_array(name, source.data_dir, source.download)
    people = _most_photographed(features, _FOLDS * _PEOPLE_A_FOLD)
    rng = np.random.default_rng(draw)
    indices = []
    for members in rng.permutation(len(people)).reshape(_FOLDS, _PEOPLE_A_FOLD):
        for person in rng.choice(members, _PAIRS_OF_A_KIND):
            indices.append(list(rng.choice(people[person], 2, replace=False)))
        for _ in range(_PAIRS_OF_A_KIND):
            one, other = rng.choice(members, 2, replace=False)
            indices.append([rng.choice(people[one]), rng.choice(people[other])])

    folds, places = np.divmod(np.arange(len(indices)), PUBFIG_FOLD_SIZE)
    pairs = PairList(tuple(features), np.array(indices), similar=places < _PAIRS_OF_A_KIND, folds=folds)
    X = np.array(list(features.values()))
    benchmark = PairBenchmark(name, pairs, X, present=np.ones(len(X), dtype=bool), dimension=X.shape[1])
    return make_fold(benchmark, fold - 1, source)


def _most_photographed(images: Iterable[str], count: int) -> list[list[int]]:
    """For each of the people with the most images, the positions of those images."""
    rows = defaultdict(list)
    for row, image in enumerate(images):
        rows[person_in(image)].append(row)
    return sorted(rows.values(), key=len, reverse=True)[:count]
