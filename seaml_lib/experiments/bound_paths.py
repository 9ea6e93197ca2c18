"""One bound rule on one split, for a rising list of C. These are the fits of ``what_bounds_do``."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.linalg
from sklearn.model_selection import StratifiedKFold

from seaml_lib.bounds import BoundRule
from seaml_lib.experiments.folds import Fold
from seaml_lib.experiments.splits import Split
from seaml_lib.linalg import Array, positive_factor, squared_norms
from seaml_lib.neighbours import majority, neighbour_labels
from seaml_lib.pairs import sample_pairs, scaled_to
from seaml_lib.solvers.seaml import solve_seaml


class Trial(NamedTuple):
    """Pairs to learn from, and ``score(M)``, which rates a metric on other data, in percent."""

    differences: Array
    similar: Array
    score: Callable[[Array], float]


class Trials(NamedTuple):
    """The ``inner`` trials see only training data, and serve to choose C. ``test`` has ``n_test`` cases."""

    inner: list[Trial]
    test: Trial
    n_test: int


def trials_on_rows(split: Split, pairs: str, seed: int) -> Trials:
    """The trials of a split: three inner folds and the test, each rated by a vote of three neighbours.

    ``pairs`` is the rule that draws pairs from the training rows, "random" or "near".
    """
    X, y = split.X_train, split.y_train
    inner = []
    for kept, held in StratifiedKFold(3).split(X, y):
        inner_split = Split(X[kept], y[kept], X[held], y[held])
        inner.append(_neighbour_trial(inner_split, pairs, seed, _smooth_accuracy))
    return Trials(inner, _neighbour_trial(split, pairs, seed, _accuracy), len(split.y_test))


def _neighbour_trial(split: Split, pairs: str, seed: int, rate: Callable[[Array, Array], float]) -> Trial:
    """Pairs drawn from the training rows, and a score that applies ``rate`` to the test rows' votes."""
    drawn = sample_pairs(split.X_train, split.y_train, rule=pairs, random_state=seed)

    def score(metric: Array) -> float:
        L = _factor(metric)
        votes = neighbour_labels(split.X_train @ L, split.y_train, split.X_test @ L)
        return rate(votes, split.y_test)

    return Trial(drawn.differences(split.X_train), drawn.similar, score)


def _accuracy(votes: Array, classes: Array) -> float:
    """The percentage of rows whose class wins the vote. ``votes`` holds each row's neighbours' classes."""
    return 100 * float(np.mean(majority(votes) == classes))


def _smooth_accuracy(votes: Array, classes: Array) -> float:
    """The mean of the accuracy and the percentage of right votes, as in ``SEAML()``: it ties less."""
    right_votes = 100 * float(np.mean(votes == classes[:, None]))
    return (_accuracy(votes, classes) + right_votes) / 2


def trials_on_faces(fold: Fold, pairs: str) -> Trials:
    """A face fold's validation and test trials, on all its pairs ("random") or the "near" half."""
    inner = _threshold_trial(fold, fold.train & ~fold.validation, fold.validation, pairs)
    return Trials([inner], _threshold_trial(fold, fold.train, fold.test, pairs), int(fold.test.sum()))


def _threshold_trial(fold: Fold, train: Array, held: Array, pairs: str) -> Trial:
    """The pairs of the mask ``train``, and as score the accuracy of a threshold on those of ``held``."""
    points = fold.points()
    differences = points[fold.indices[:, 0]] - points[fold.indices[:, 1]]

    def score(metric: Array) -> float:
        distances = squared_norms(differences @ _factor(metric))
        threshold = np.median(distances[train])  # half of the pairs are similar
        return 100 * float(np.mean((distances[held] <= threshold) == fold.similar[held]))

    used = np.flatnonzero(train)
    if pairs == "near":
        used = used[nearer_half(squared_norms(differences[used]), fold.similar[used])]
    return Trial(differences[used], fold.similar[used], score)


def nearer_half(distances: Array, similar: Array) -> Array:
    """Whether each pair is no longer than the median pair of its kind."""
    medians = np.where(similar, np.median(distances[similar]), np.median(distances[~similar]))
    return distances <= medians


def _factor(metric: Array) -> Array:
    """L with M = LL'. A metric that has collapsed to zero keeps one column, so that it can be rated."""
    if not metric.any():
        return np.zeros((len(metric), 1))
    return positive_factor(metric)


def scatters(differences: Array, similar: Array, weights: Array | float = 1.0) -> tuple[Array, Array]:
    """The weighted sums of zz' over the differences z of dissimilar pairs (S_D) and similar ones (S_S)."""
    weighted = differences.T * weights
    return weighted[:, ~similar] @ differences[~similar], weighted[:, similar] @ differences[similar]


def cosine(first: Array, second: Array) -> float:
    """The cosine between two matrices: 1 if they differ only in size, 0 if they share no direction."""
    sizes = np.linalg.norm(first) * np.linalg.norm(second)
    return float(np.vdot(first, second) / sizes) if sizes > 0 else 0.0


def natural_C(differences: Array, similar: Array, bounds: BoundRule) -> float:
    """The weight C at which the loss and the regulariser of SEAML's objective, Eq. (6), balance.

    ``SEAML()`` too searches in multiples of it.
    """
    distances = squared_norms(differences)
    lower_total = bounds(distances, similar)[~similar].sum()
    stretch = lower_total / distances[~similar].sum()  # takes dissimilar pairs to their bounds, on average
    return float(stretch**2 * differences.shape[1] / lower_total)


@dataclass(frozen=True)
class RulePath:
    """SEAML's fits under one bound rule, for a rising list of C.

    ``d_max`` is the largest squared distance after scaling, and ``factors`` are multiples of ``natural_C``.
    ``tol`` is the gap to reach, and the metric is pulled towards ``prior`` times the identity.
    """

    bounds: BoundRule
    d_max: float
    factors: Sequence[float]
    tol: float
    prior: float

    def metrics(self, trial: Trial) -> list[Array]:
        """The optimum of Eq. (6) at each C. Each solve starts from the last."""
        differences, _ = scaled_to(trial.differences, self.d_max)
        unit = natural_C(differences, trial.similar, self.bounds)
        prior = self.prior * np.eye(differences.shape[1])
        metrics = []
        result = None
        for factor in self.factors:
            result = solve_seaml(
                differences,
                trial.similar,
                factor * unit,
                tol=self.tol,
                bounds=self.bounds,
                prior=prior,
                warm_start=result,
            )
            metrics.append(result.metric)
        return metrics

    def scores(self, trial: Trial) -> Array:
        """The trial's score at each C."""
        return np.array([trial.score(metric) for metric in self.metrics(trial)])


def score_path(trials: Trials, path: RulePath) -> dict[str, object]:
    """A record's row: the ``validation`` score and test ``accuracy`` at each C, and the Euclidean one's."""
    validation = np.mean([path.scores(trial) for trial in trials.inner], axis=0)
    identity = np.eye(trials.test.differences.shape[1])
    return {
        "n_test": trials.n_test,
        "euclidean": round(trials.test.score(identity), 3),
        "validation": validation.round(3),
        "accuracy": path.scores(trials.test).round(3),
    }


def collapse_risk(trials: Trials) -> float:
    """The points of accuracy by which Euclidean distance beats a metric like the one that fixed bounds learn.

    It needs no solver and no test data. That metric keeps the directions in which dissimilar pairs spread
    more than similar ones, measured against the spread of all pairs, and drops the others.
    """
    losses = []
    for trial in trials.inner:
        S_D, S_S = scatters(trial.differences, trial.similar)
        identity = np.eye(len(S_D))
        spread = S_D + S_S
        ridge = 1e-3 * np.trace(spread) / len(spread)  # constant columns have no spread
        values, directions = scipy.linalg.eigh(S_D - S_S, spread + ridge * identity)
        collapsed = (directions * np.maximum(values, 0)) @ directions.T
        losses.append(trial.score(identity) - trial.score(collapsed))
    return float(np.mean(losses))
