"""The image-restricted protocol: each fold is tested once, and all else is fitted on the other folds."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score

from seaml_lib.checks import check_count
from seaml_lib.datasets.faces.benchmark import PairBenchmark
from seaml_lib.decisions import two_step_scores
from seaml_lib.experiments.runner import run_tasks
from seaml_lib.learners.verifier import PairClassifier, PairVerifier
from seaml_lib.linalg import Array

MAX_DIMENSION = 200
# Few pairs are cheap to solve tightly, and their results then do not depend on a solver's path.
_FEW_PAIRS, _TIGHT_GAP = 1000, 1e-6


@dataclass(frozen=True, eq=False)
class Split:
    """One fold to test, with every image in the principal components of the other folds' images.

    ``train``, ``validation`` and ``test`` are masks over the pairs. The validation pairs are a third of the
    training folds: those just before the test fold, counting round.
    """

    fold: int
    components: Array = field(repr=False)
    spreads: Array = field(repr=False)
    normalise: bool
    people: Array = field(repr=False)
    indices: Array = field(repr=False)
    similar: Array = field(repr=False)
    train: Array = field(repr=False)
    validation: Array = field(repr=False)
    test: Array = field(repr=False)

    def points(self, dimension: int) -> Array:
        """What the learners see of each image."""
        check_count(dimension, "dimension", at_most=len(self.spreads))
        points = self.components[:, :dimension].astype(float)
        if self.normalise:
            points /= np.sqrt(self.spreads[:dimension])
            points /= np.linalg.norm(points, axis=1, keepdims=True)
        return points


@dataclass(frozen=True, eq=False)
class Outcome:
    """One fitted model's view of every pair, with a score that is positive for "similar".

    ``before`` and ``after`` are squared distances; they are NaN where the model is not one metric.
    """

    scores: Array = field(repr=False)
    before: Array = field(repr=False)
    after: Array = field(repr=False)
    similar: Array = field(repr=False)
    train: Array = field(repr=False)
    test: Array = field(repr=False)
    threshold: float = np.nan
    delta: float = np.nan
    rank: float = np.nan
    converged: bool = True

    @property
    def accuracy(self) -> float:
        """On the test pairs, in percent."""
        return 100 * float(np.mean(self.right[self.test]))

    @property
    def right(self) -> Array:
        return (self.scores > 0) == self.similar

    @property
    def auc(self) -> float:
        return 100 * float(roc_auc_score(self.similar[self.test], self.scores[self.test]))

    @property
    def standard_scores(self) -> Array:
        """The scores in training standard deviations, in which folds and features can be combined."""
        return self.scores / (self.scores[self.train].std() or 1.0)

    def two_step(self) -> "Outcome":
        """The same fit, decided by section 4's rule instead of the threshold alone."""
        return replace(self, scores=two_step_scores(self.before, self.after, self.threshold, self.delta))


def principal_components(X: Array, training_rows: Array) -> tuple[Array, Array]:
    """All rows in the leading components of the training rows, and those components' spreads."""
    large = X.shape[1] > 2 * MAX_DIMENSION
    X = X.astype(np.float32 if large else np.float64)
    count = min(MAX_DIMENSION, X.shape[1], len(training_rows))
    pca = PCA(count, svd_solver="randomized" if large else "full", random_state=0)
    return pca.fit(X[training_rows]).transform(X), np.sqrt(pca.explained_variance_)


def fit_split(split: Split, model: Any, dimension: int, validate: bool) -> Outcome:
    """Fit a learner (None: Euclidean) or a pair classifier. With ``validate`` the test fold plays no part."""
    train, test = (
        (split.train & ~split.validation, split.validation) if validate else (split.train, split.test)
    )
    points = split.points(dimension)
    if len(split.similar) < _FEW_PAIRS and hasattr(model, "tol"):
        model = clone(model).set_params(tol=_TIGHT_GAP)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # kept as `converged`, and counted in the tables
        warnings.filterwarnings("ignore", "Left out .* identical points")
        if isinstance(model, PairClassifier):
            fitted = clone(model).fit(split.indices[train], split.similar[train], X=points)
            scores = fitted.decision_function(split.indices, X=points)
            return Outcome(scores, scores * np.nan, scores * np.nan, split.similar, train, test)
        if model is not None and not hasattr(model, "fit_pairs"):
            rows = np.unique(split.indices[train])
            model = clone(model).fit(points[rows], split.people[rows])
        verifier = PairVerifier(model).fit(split.indices[train], split.similar[train], X=points)
    before, after = verifier.distances(split.indices, X=points)
    lengths = np.linalg.svd(getattr(verifier.learner_, "components_", np.eye(dimension)), compute_uv=False)
    return Outcome(
        two_step_scores(before, after, verifier.threshold_, 0),
        before,
        after,
        split.similar,
        train,
        test,
        verifier.threshold_,
        verifier.delta_,
        rank=int(np.sum(lengths > 1e-3 * lengths[0])),
        converged=getattr(verifier.learner_, "converged_", True),
    )


class Study:
    """A benchmark's splits, and models fitted on each of them.

    ``map_tasks(function, tasks)`` does the work. Give it ``Run.map`` to cache each PCA and each fit, which
    all notebooks then share.
    """

    def __init__(self, benchmark: PairBenchmark, map_tasks: Callable[..., list[Any]] = run_tasks) -> None:
        self.benchmark, self.label, self._map = benchmark, benchmark.label, map_tasks
        pairs, usable, n_folds = benchmark.pairs, benchmark.usable, benchmark.pairs.n_folds
        if n_folds < 3:
            raise ValueError(
                f"The protocol needs 3 folds or more, to train, validate and test; got {n_folds}."
            )
        trains = [usable & (pairs.folds != fold) for fold in range(n_folds)]
        reduced = map_tasks(
            principal_components,
            [
                (benchmark.features(fold), np.unique(pairs.indices[train]))
                for fold, train in enumerate(trains)
            ],
        )
        people = np.unique([image.rpartition("_")[0] for image in pairs.images], return_inverse=True)[1]
        self.splits = [
            Split(
                fold,
                components,
                spreads,
                benchmark.normalise,
                people,
                pairs.indices,
                pairs.similar,
                train,
                validation=train & ((fold - pairs.folds) % n_folds <= n_folds // 3),
                test=usable & (pairs.folds == fold),
            )
            for fold, (train, (components, spreads)) in enumerate(zip(trains, reduced, strict=True))
        ]
        self.dimension = min(benchmark.dimension, *(len(split.spreads) for split in self.splits))

    def choose(self, candidates: Sequence[Any], dimension: int | None = None) -> list[Any]:
        """For each split, the candidate with the best AUC on its validation pairs."""
        if len(candidates) == 1:
            return list(candidates) * len(self.splits)
        tasks = [
            (split, model, dimension or self.dimension, True) for split in self.splits for model in candidates
        ]
        aucs = np.reshape([outcome.auc for outcome in self._map(fit_split, tasks)], (len(self.splits), -1))
        return [candidates[best] for best in aucs.argmax(axis=1)]

    def test(self, models: Sequence[Any], dimension: int | None = None) -> list[Outcome]:
        """Each split's own model, fitted on all its training folds."""
        chosen = zip(self.splits, models, strict=True)
        return self._map(
            fit_split, [(split, model, dimension or self.dimension, False) for split, model in chosen]
        )

    def run(self, candidates: Sequence[Any], dimension: int | None = None) -> list[Outcome]:
        """Choose, then test."""
        return self.test(self.choose(candidates, dimension), dimension)
