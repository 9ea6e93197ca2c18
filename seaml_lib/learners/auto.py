"""The self-tuning estimator."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from sklearn import config_context
from sklearn.pipeline import make_pipeline

from seaml_lib.learners.base import FitsPairs
from seaml_lib.learners.recipes import PROBES, Fitter, Recipe, describe, recipes_for
from seaml_lib.learners.seaml import SEARCH_OPTIONS
from seaml_lib.learners.selection import best
from seaml_lib.learners.supervision import PairedRows, Supervision, separating_axes
from seaml_lib.learners.units import Standardize
from seaml_lib.learners.validation import make_generator
from seaml_lib.linalg import Array
from seaml_lib.solvers.threads import threads_for

FINAL_TOL = 1e-2  # a smaller duality gap gives the same neighbours
# After each fold, a candidate is dropped if it is this many standard errors behind the best of its family,
# or behind the best of all.
_BEHIND_FAMILY, _BEHIND_ALL = 1.0, 4.0


@dataclass(kw_only=True, eq=False, repr=False)
class AutoMetric(FitsPairs):
    """A metric for nearest neighbours, retrieval and verification, with nothing to set.

    This is the learner to try first, on tables and on embeddings, with class labels or with pairs. It clips
    gross outliers, and standardises the features if that scores better than their own units. It then scores
    a few candidates by cross-validation on at most 1,500 rows or 15,000 pairs, dropping poor ones after each
    fold. They come in three families: linear maps (Euclidean distance, LDA, and SEAML with or without
    whitening and unit length), SEAML on kernel features, and LDA on kernel features. The best of each family
    that is left is fitted on all the data, and their squared distances are added.

    The map is not linear, so there is no Mahalanobis matrix. Use ``SEAML`` or ``RCA`` if you need one.

    Parameters
    ----------
    n_components : int, default=None
        Keep at most this many directions of the output: those in which the classes lie furthest apart.
    budget : int, default=22
        The most candidates to try. There are 11 for class labels and 13 for pairs.
    verbose : bool, default=False
        Print each candidate's mean score as the folds go by.
    random_state : int, Generator or None, default=None
        Seeds the folds, the pairs and the kernels' landmarks.

    Attributes
    ----------
    scores_ : dict
        Each candidate's mean score over the folds that it took part in, by name: a 3-NN score for class
        labels, and the area under the ROC curve for pairs. Empty if the data was too small to split.
    chosen_ : list of str
        The names of the candidates in use, the best first.
    members_ : list of Pipeline
        Their fitted maps, which take ``X - mean_``.
    weights_ : ndarray of shape (n_members,)
        The factor on each map, which makes their spreads within the classes equal.
    mean_ : ndarray of shape (n_features,)
        The centre of the training rows: each column's median, which an outlier cannot move.
    projection_ : ndarray of shape (n_components, n_member_outputs) or None
        The directions that ``n_components`` keeps.
    converged_ : bool
        Whether every member's solver reached its tolerance.

    References
    ----------
    O. Maron and A. W. Moore, "The racing algorithm: model selection for lazy learners", Artificial
    Intelligence Review 11, 1997.

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> from seaml_lib import AutoMetric, retrieval_scores
    >>> X, y = make_circles(200, noise=0.1, factor=0.3, random_state=0)
    >>> learner = AutoMetric(random_state=0).fit(X[:100], y[:100])
    >>> round(retrieval_scores(X[100:], y[100:]).map_at_r, 1)
    0.6
    >>> retrieval_scores(learner.transform(X[100:]), y[100:]).map_at_r > 0.9
    True
    """

    n_components: int | None = None
    standardize: Standardize = "auto"
    original_weight: float | str = "auto"
    budget: int = 22
    verbose: bool = False
    random_state: Any = None

    _counts = ("budget",)
    projection_ = cast(Any, None)  # files saved before there was n_components have none

    def _fit(self, data: Supervision) -> None:
        with threads_for(data.X.shape[1]), config_context(transform_output="default"):
            search = Search(data, make_generator(self.random_state), self.verbose)
            chosen, scores = search.race(recipes_for(data, self.budget))
            self.members_, self.weights_ = search.refit(chosen)
        self.mean_, self.chosen_, self.projection_ = search.centre, list(map(describe, chosen)), None
        self.scores_ = {describe(recipe): score for recipe, score in scores.items()}
        self.converged_ = all(getattr(step, "converged_", True) for each in self.members_ for step in each)
        if self.n_components is not None:
            between, within = data._replace(X=self._map(data.X)).scatter()
            self.projection_ = separating_axes(between.toarray(), within.toarray(), self.n_components)

    def _map(self, X: Array) -> Array:
        mapped = blend(self.members_, self.weights_, X - self.mean_)
        return mapped if self.projection_ is None else mapped @ self.projection_.T

    @property
    def _n_features_out(self) -> int:
        return self._map(self.mean_[None]).shape[1]


def blend(members: list[Any], weights: Array, centred: Array) -> Array:
    """The members' maps side by side, so that their squared distances add up."""
    with config_context(transform_output="default"):
        return np.hstack(
            [weight * each.transform(centred) for weight, each in zip(weights, members, strict=True)]
        )


class Search:
    """One training set's folds. Fits and scores are kept, so that several races can share them."""

    def __init__(self, data: Supervision, rng: np.random.Generator, verbose: bool = False) -> None:
        data = data.distinct() if isinstance(data, PairedRows) else data
        self.centre, self.say = np.median(data.X, axis=0), print if verbose else lambda line: None
        data, seed = data._replace(X=data.X - self.centre), int(rng.integers(2**31))
        folds: list[tuple[Any, Any]] = list(data.folds(rng))
        rough = {
            standardise: [Fitter(*fold, standardise, seed=seed, **SEARCH_OPTIONS) for fold in folds]
            for standardise in (True, False)
        }
        scores = {
            (key, probe): sum(fold.score(probe) for fold in rough[key]) for key in rough for probe in PROBES
        }
        standardise = best(scores, (True, ()))[0]
        self.say("Standardising the features" if standardise else "Keeping the features' own units")
        self.folds, self.final = rough[standardise], Fitter(data, None, standardise, seed=seed, tol=FINAL_TOL)

    def race(self, families: Mapping[Recipe, str]) -> tuple[list[Recipe], dict[Recipe, float]]:
        """The winner of each family that keeps up, the best first, and every recipe's mean score."""
        left, scores, n_held = list(families), dict[Recipe, float](), 0
        for count, fold in enumerate(self.folds, start=1):
            for recipe in left:
                scores[recipe] = sum(each.score(recipe) for each in self.folds[:count]) / count
                self.say(f"Fold {count} of {len(self.folds)}: {scores[recipe]:.3f} for {describe(recipe)}")
            left.sort(key=lambda recipe: -round(scores[recipe], 9))
            n_held += len(fold.held.weights if isinstance(fold.held, PairedRows) else fold.held.classes)
            top = scores[left[0]]
            # One more mistake is counted, so that a perfect score on a few rows still has an error.
            error = np.sqrt((top * (1 - top) + 1 / n_held) / n_held)
            leaders = {families[recipe]: scores[recipe] for recipe in reversed(left)}
            least = {
                name: max(lead - _BEHIND_FAMILY * error, top - _BEHIND_ALL * error)
                for name, lead in leaders.items()
            }
            left = [recipe for recipe in left if scores[recipe] >= least[families[recipe]]]
        winners = {families[recipe]: recipe for recipe in reversed(left if scores else left[:1])}
        return [recipe for recipe in left if recipe in winners.values()], scores

    def refit(self, recipes: list[Recipe]) -> tuple[list[Any], Array]:
        """The recipes fitted on all the data, and their weights."""
        self.say(f"Fitting on all the data: {'; '.join(map(describe, recipes))}")
        members = [make_pipeline(*self.final.fit(recipe)[0]) for recipe in recipes]
        return members, np.array([self.final.weight(recipe) for recipe in recipes])
