"""The image-restricted protocol: each fold is tested once, and all else is fitted on the other folds."""

import functools
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator

from seaml_lib.checks import DataWarning, check_count
from seaml_lib.datasets.faces.benchmark import PairBenchmark
from seaml_lib.datasets.faces.loading import load_benchmark
from seaml_lib.decisions import best_delta, two_step_scores
from seaml_lib.experiments.tasks import Source
from seaml_lib.learners.validation import missing_seeds
from seaml_lib.learners.verifier import PairClassifier, PairVerifier, steps_of
from seaml_lib.linalg import Array

MAX_DIMENSION = 200
_RANK_CUTOFF = 1e-3  # a direction counts if it is stretched by more than this share of the largest stretch


@dataclass(frozen=True, eq=False)
class Fold:
    """One fold to test, with every image in the principal components of the other folds' images.

    ``train``, ``validation`` and ``test`` are masks over the pairs. The validation pairs are a third of the
    training folds: those just before the test fold, counting round.
    """

    dimension: int
    components: Array = field(repr=False)
    spreads: Array = field(repr=False)
    normalise: bool
    images: tuple[str, ...] = field(repr=False)
    indices: Array = field(repr=False)
    similar: Array = field(repr=False)
    train: Array = field(repr=False)
    validation: Array = field(repr=False)
    test: Array = field(repr=False)

    def points(self, dimension: int | None = None) -> Array:
        """A row for each image: its leading components, rescaled if ``normalise`` is set."""
        dimension = check_count(dimension or self.dimension, "dimension", at_most=len(self.spreads))
        points = self.components[:, :dimension].astype(float)
        if self.normalise:
            points /= np.sqrt(self.spreads[:dimension])
            points /= np.linalg.norm(points, axis=1, keepdims=True)
        return points

    def training_differences(self, dimension: int | None = None) -> Array:
        """The difference of the two points of each training pair."""
        points = self.points(dimension)
        first, second = self.indices[self.train].T
        return points[first] - points[second]

    def for_validation(self) -> "Fold":
        """The fold that a search sees: it tests on the validation pairs, and the test pairs play no part."""
        return replace(self, train=self.train & ~self.validation, test=self.validation)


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
        """A mask of the pairs that are decided correctly."""
        return (self.scores > 0) == self.similar

    @property
    def standard_scores(self) -> Array:
        """The scores in training standard deviations, in which folds and features can be combined."""
        return self.scores / (self.scores[self.train].std() or 1.0)

    def near_threshold(self, among: Array) -> Array:
        """The positions of the quarter of the pairs in the mask ``among`` nearest to the threshold."""
        pairs = np.flatnonzero(among)
        nearest_first = np.argsort(np.abs(self.after[pairs] - self.threshold))
        return pairs[nearest_first[: len(pairs) // 4]]

    def two_step(self) -> "Outcome":
        """The same fit under the paper's two-step rule: near the threshold, a pair that shrank is similar."""
        return replace(self, scores=two_step_scores(self.before, self.after, self.threshold, self.delta))


def load_fold(source: Source, name: str, fold: int, plain: bool = False) -> Fold:
    """Fold ``fold`` (from 1) of the feature set ``name``. ``plain`` skips whitening and unit length."""
    loaded = make_fold(_benchmark(name, source), fold - 1, source)
    return replace(loaded, normalise=False) if plain else loaded


@functools.lru_cache(maxsize=4)
def _benchmark(name: str, source: Source) -> PairBenchmark:
    """A feature set's pairs and features, cached because all its folds need them."""
    return load_benchmark(name, source.data_dir, source.download)


def make_fold(benchmark: PairBenchmark, number: int, source: Source) -> Fold:
    """The ``Fold`` that tests on fold ``number`` (from 0), with PCA fitted on the other folds' images."""
    pairs = benchmark.pairs
    if pairs.n_folds < 3:
        raise ValueError(f"The protocol needs 3 folds, to train, validate and test; got {pairs.n_folds}.")
    train = benchmark.usable & (pairs.folds != number)
    folds_before_test = (number - pairs.folds) % pairs.n_folds
    reduction = {"X": benchmark.features(number), "training_rows": np.unique(pairs.indices[train])}
    components, spreads = source.map(principal_components, [reduction])[0]
    return Fold(
        dimension=min(benchmark.dimension, len(spreads)),
        components=components,
        spreads=spreads,
        normalise=benchmark.normalise,
        images=pairs.images,
        indices=pairs.indices,
        similar=pairs.similar,
        train=train,
        validation=train & (folds_before_test <= pairs.n_folds // 3),
        test=benchmark.usable & (pairs.folds == number),
    )


def principal_components(X: Array, training_rows: Array) -> tuple[Array, Array]:
    """All rows in the training rows' leading components, and each component's standard deviation."""
    count = min(MAX_DIMENSION, X.shape[1], len(training_rows))
    if X.shape[1] > 2 * MAX_DIMENSION:
        X = X.astype(np.float32)
        pca = PCA(count, svd_solver="randomized", random_state=0)
    else:
        X = X.astype(np.float64)
        pca = PCA(count, svd_solver="full")
    pca.fit(X[training_rows])
    return pca.transform(X), np.sqrt(pca.explained_variance_)


def fit_fold(fold: Fold, model: BaseEstimator | None, dimension: int | None = None) -> Outcome:
    """Fit a learner (None: Euclidean) or a pair classifier on the training pairs, and score every pair."""
    points = fold.points(dimension)
    if model is not None:  # a model without a seed would not repeat
        model = clone(model).set_params(**dict.fromkeys(missing_seeds(model), 0))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # kept as `converged`, and counted in the tables
        warnings.simplefilter("ignore", DataWarning)  # such as pairs of identical points
        if isinstance(model, PairClassifier):
            return _fit_classifier(fold, model, points)
        if needs_identities(model):
            model = _fitted_on_identities(fold, model, points)
        return _fit_metric(fold, model, points)


def needs_identities(model: BaseEstimator | None) -> bool:
    """Whether a learner can learn only from class labels, which the image-restricted protocol withholds."""
    if model is None or isinstance(model, PairClassifier):
        return False
    return not hasattr(steps_of(model)[-1], "fit_pairs")


def person_in(image: str) -> str:
    """Who an image such as "Aaron_Peirsol_0001" shows."""
    return image.rpartition("_")[0]


def _fitted_on_identities(fold: Fold, learner: BaseEstimator, points: Array) -> FrozenEstimator:
    """The learner fitted on the training images with people as classes, and frozen against refitting."""
    rows = np.unique(fold.indices[fold.train])
    _, people = np.unique([person_in(fold.images[row]) for row in rows], return_inverse=True)
    return FrozenEstimator(learner.fit(points[rows], people))


def _fit_classifier(fold: Fold, classifier: BaseEstimator, points: Array) -> Outcome:
    """Fit a pair classifier on the training pairs, and score every pair. It has no distances."""
    classifier.fit(fold.indices[fold.train], fold.similar[fold.train], X=points)
    scores = classifier.decision_function(fold.indices, X=points)
    unknown = np.full(len(scores), np.nan)
    converged = getattr(classifier, "converged_", True)
    return Outcome(scores, unknown, unknown, fold.similar, fold.train, fold.test, converged=converged)


def _fit_metric(fold: Fold, learner: BaseEstimator | None, points: Array) -> Outcome:
    """Fit a metric and a threshold on the training pairs, and score every pair by that threshold."""
    verifier = PairVerifier(learner).fit(fold.indices[fold.train], fold.similar[fold.train], X=points)
    before, after = verifier.distances(fold.indices, X=points)
    components = getattr(verifier.learner_, "components_", np.eye(points.shape[1]))
    stretches = np.linalg.svd(components, compute_uv=False)
    return Outcome(
        scores=two_step_scores(before, after, verifier.threshold_, delta=0),
        before=before,
        after=after,
        similar=fold.similar,
        train=fold.train,
        test=fold.test,
        threshold=verifier.threshold_,
        delta=verifier.delta_,
        rank=int(np.sum(stretches > _RANK_CUTOFF * stretches[0])),
        converged=getattr(verifier.learner_, "converged_", True),
    )


def fuse(outcomes: Sequence[Outcome]) -> Outcome:
    """Add the standardised scores of several features on one fold, on the pairs that all of them cover."""
    scores = np.sum([outcome.standard_scores for outcome in outcomes], axis=0)
    train = np.all([outcome.train for outcome in outcomes], axis=0)
    test = np.all([outcome.test for outcome in outcomes], axis=0)
    converged = all(outcome.converged for outcome in outcomes)
    unknown = np.full(len(scores), np.nan)
    return Outcome(scores, unknown, unknown, outcomes[0].similar, train, test, converged=converged)


def recentred(outcome: Outcome) -> Outcome:
    """The outcome under the two-step rule, after rescaling the distances ``before`` learning.

    The scale makes about half of the training pairs near the threshold count as shrunk. This gives the
    rule, Eq. (13), its best chance, whatever the overall size of the learned metric.
    """
    train = outcome.train
    near = outcome.near_threshold(train)
    before = outcome.before * outcome.threshold / np.median(outcome.before[near])
    train_after = outcome.after[train]
    widest_delta = train_after.std() / 2
    delta = best_delta(before[train], train_after, outcome.similar[train], outcome.threshold, widest_delta)
    return replace(outcome, before=before, delta=delta).two_step()
