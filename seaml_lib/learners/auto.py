"""The self-tuning estimator."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from seaml_lib.checks import check_count
from seaml_lib.learners.recipes import RECIPES, Fitter, Recipe
from seaml_lib.learners.seaml import SEARCH_OPTIONS
from seaml_lib.learners.selection import inner_folds, neighbour_score
from seaml_lib.learners.validation import (
    all_or_nothing,
    check_classes,
    check_features,
    make_generator,
    warn_of_unlike_units,
)
from seaml_lib.limits import check_metric_size
from seaml_lib.linalg import Array
from seaml_lib.solvers.threads import threads_for

N_MEMBERS = 3
FINAL_TOL = 1e-3


class AutoMetric(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """The best metric that this library can find for nearest neighbours, with nothing to set.

    Scores variants of SEAML by three-fold 3-NN cross-validation on at most 1,500 training rows: other losses
    and bounds, a prior, a low rank, and Nystroem kernel features. It refits the best three and adds their
    squared distances, which is steadier than trusting the winner. The map may be nonlinear, so there is
    no Mahalanobis matrix. Standardise features that have different units first.

    Parameters
    ----------
    budget : int
        How many variants to try, from 1 to 22. Each costs three rough fits.
    random_state : int, Generator or None
        Seeds the folds, the pairs and the kernel's landmarks.

    Attributes
    ----------
    scores_ : dict
        Each variant's cross-validated score, by name; empty if the data was too small to split.
    chosen_ : list of str
        The names of the variants in use, the best first.
    members_ : list of Pipeline
        Their fitted maps, which take ``X - mean_``.
    weights_ : array
        The factor on each map, which makes its spread within the classes 1.
    mean_ : array of shape (n_features,)
    converged_ : bool

    Examples
    --------
    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(120, noise=0.1, factor=0.3, random_state=0)
    >>> len(AutoMetric(budget=6, random_state=0).fit(X, y).chosen_)
    3
    """

    def __init__(self, *, budget: int = 22, random_state: Any = None) -> None:
        self.budget = budget
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Choose and fit the variants from the class labels ``y``."""
        X = check_features(self, X, reset=True)
        classes = check_classes(y, len(X))
        check_metric_size(X.shape[1])
        recipes = RECIPES[: check_count(self.budget, "budget", at_most=len(RECIPES))]
        warn_of_unlike_units(self, X)
        mean = X.mean(axis=0)
        with threads_for(X.shape[1]), config_context(transform_output="default"):
            scores, fitter = search(X - mean, classes, recipes, make_generator(self.random_state))
            chosen = best(recipes, scores, N_MEMBERS)
            members = [fitter.fit(recipe) for recipe in chosen]
            self.weights_ = np.array([weight(member, fitter) for member in members])
        self.scores_ = {recipe.name: score for recipe, score in scores.items()}
        self.chosen_ = [recipe.name for recipe in chosen]
        self.converged_ = all(member[-1].converged_ for member in members)
        self.mean_, self.members_ = mean, members
        return self

    def transform(self, X: Any) -> Array:
        """Map ``X`` to the space in which Euclidean distance is the learned distance."""
        check_is_fitted(self)
        centred = check_features(self, X, reset=False) - self.mean_
        with config_context(transform_output="default"):
            maps = zip(self.weights_, self.members_, strict=True)
            return np.hstack([factor * member.transform(centred) for factor, member in maps])

    @property
    def _n_features_out(self) -> int:
        return sum(len(member[-1].components_) for member in self.members_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "members_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def search(
    X: Array, classes: Array, recipes: Sequence[Recipe], rng: np.random.Generator
) -> tuple[dict[Recipe, float], Fitter]:
    """Each recipe's mean held-out score, and a fitter for all of ``X``."""
    seed, found = int(rng.integers(2**31)), []
    for train, held in inner_folds(classes, rng) if len(recipes) > 1 else ():
        if (X[train] == X[train[0]]).all():
            continue
        fitter = Fitter(X[train], classes[train], seed, **SEARCH_OPTIONS)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # rough fits stop short
            maps = [fitter.fit(recipe).transform for recipe in recipes]
        found.append([neighbour_score(f(X[train]), classes[train], f(X[held]), classes[held]) for f in maps])
    scores = dict(zip(recipes, np.mean(found, axis=0).tolist(), strict=True)) if found else {}
    return scores, Fitter(X, classes, seed, tol=FINAL_TOL)


def best(recipes: Sequence[Recipe], scores: dict[Recipe, float], count: int) -> list[Recipe]:
    """The highest scoring recipes, the earlier among equals; just the first if there are no scores."""
    return sorted(recipes, key=lambda recipe: -scores[recipe])[:count] if scores else [recipes[0]]


def weight(member: Pipeline, fitter: Fitter) -> float:
    """One over the root mean squared distance of the mapped training points from their class means."""
    mapped, classes = member.transform(fitter.X), fitter.classes
    means = np.zeros((classes.max() + 1, mapped.shape[1]))
    np.add.at(means, classes, mapped)
    within = np.sum((mapped - (means / np.bincount(classes)[:, None])[classes]) ** 2) / len(mapped)
    spread = max(within, 1e-6 * mapped.var(axis=0).sum())  # a map may collapse each class to a point
    return float(spread**-0.5) if spread else 0.0
