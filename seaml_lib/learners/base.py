"""What all learners share: one linear map, and two front ends to learning it from pairs."""

import warnings
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from seaml_lib.learners.validation import (
    PairData,
    all_or_nothing,
    check_differences,
    check_features,
    check_labelled,
    check_pair_points,
    make_generator,
    warn_of_unlike_units,
    warn_of_unused_sampling,
)
from seaml_lib.limits import check_metric_size
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.pairs import sample_pairs


class MetricLearner(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A learned linear map. Every distance derives from ``components_``.

    Attributes
    ----------
    components_ : array of shape (n_components, n_features)
        The map G, in the data's own units. The metric is M = G'G.
    scale_ : float
        The factor by which squared distances were multiplied before learning. It is already part of
        ``components_``: a pair has shrunk if its learned distance is below ``scale_`` times the Euclidean.
    converged_ : bool
    n_iter_ : int
    """

    components_: Array
    scale_: float
    converged_: bool
    n_iter_: int

    def transform(self, X: Any) -> Array:
        """Map ``X`` to the space in which Euclidean distance is the learned distance."""
        check_is_fitted(self, "components_")
        X = check_features(self, X, reset=False, sparse=self.__sklearn_tags__().input_tags.sparse)
        return X @ self.components_.T

    def get_mahalanobis_matrix(self) -> Array:
        """M, such that the learned squared distance is (x - y)'M(x - y)."""
        check_is_fitted(self, "components_")
        return self.components_.T @ self.components_

    def squared_distances(self, pairs: ArrayLike, *, X: Any = None) -> Array:
        """The learned squared distance of each pair, given as points or as row indices into ``X``."""
        check_is_fitted(self, "components_")
        points, indices = check_pair_points(self, pairs, X, reset=False)
        return squared_norms((points[indices[:, 0]] - points[indices[:, 1]]) @ self.components_.T)

    def _store(self, components: Array, *, scale: float, converged: bool, n_iter: int) -> Self:
        """Keep a map learned on squared distances times ``scale``, and warn if it stopped short."""
        self.components_ = components * np.sqrt(scale)
        self.scale_, self.converged_, self.n_iter_ = float(scale), bool(converged), int(n_iter)
        if not converged:
            warnings.warn(
                f"{type(self).__name__} stopped after {n_iter} iterations without reaching tol, and keeps "
                "its best iterate. Raise max_iter or tol, or standardise the features.",
                ConvergenceWarning,
                stacklevel=3,
            )
        elif not components.any():
            warnings.warn(
                f"{type(self).__name__} found no direction that separates the classes: the metric is zero. "
                "Weaken any penalty, or try another learner.",
                stacklevel=3,
            )
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class PairLearner(MetricLearner):
    """A learner that needs only pairs. Subclasses implement ``_check_parameters`` and ``_solve``."""

    pair_rule: str
    n_pairs: int | None
    random_state: Any
    # Pairs are scaled to this largest squared distance, so that the data's units do not matter.
    d_max: Any = 1.0
    # Whether the method does badly on features of unlike units.
    _minds_units = False

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Learn from pairs drawn from the class labels ``y``."""
        X, classes = check_labelled(self, X, y)
        self._check_ready(X)
        pairs = draw_pairs(X, classes, self.pair_rule, self.n_pairs, make_generator(self.random_state))
        return self._fit_checked(pairs)

    @all_or_nothing
    def fit_pairs(
        self, pairs: ArrayLike, similar: ArrayLike, *, X: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn from given pairs.

        Parameters
        ----------
        pairs : array of shape (n_pairs, 2, n_features), or (n_pairs, 2) of row indices into ``X``
        similar : array of shape (n_pairs,)
            True, or 1, for a same-class pair; False, 0 or -1 otherwise.
        X : array of shape (n_samples, n_features), optional
        sample_weight : array of shape (n_pairs,), optional
            How much each pair counts.
        """
        points, indices = check_pair_points(self, pairs, X, reset=True)
        self._check_ready(points)
        warn_of_unused_sampling(self, "pair_rule", "n_pairs")
        differences = points[indices[:, 0]] - points[indices[:, 1]]
        return self._fit_checked(check_differences(differences, similar, sample_weight))

    def _check_ready(self, points: Array) -> None:
        check_metric_size(self.n_features_in_)
        self._check_parameters()
        if self._minds_units and self.d_max is not None:
            warn_of_unlike_units(self, points)

    def _fit_checked(self, pairs: PairData) -> Self:
        scaled, scale = pairs.scaled_to(self.d_max)
        components, converged, n_iter = self._solve(scaled)
        return self._store(components, scale=scale, converged=converged, n_iter=n_iter)

    def _check_parameters(self) -> None:
        """Refuse parameters that are out of range."""
        raise NotImplementedError

    def _solve(self, pairs: PairData) -> tuple[Array, bool, int]:
        """The map for scaled pairs, whether the solver converged, and its iteration count."""
        raise NotImplementedError


def draw_pairs(
    X: Array, classes: Array, rule: str, n_pairs: int | None, rng: np.random.Generator
) -> PairData:
    """Checked training pairs from class codes."""
    if np.bincount(classes).max() < 2:
        raise ValueError("Every class has one member, so there is no similar pair to learn from.")
    pairs = sample_pairs(X, classes, rule=rule, n_pairs=n_pairs, random_state=rng)
    if rule == "near" and (pairs.similar.all() or not pairs.similar.any()):
        # Classes made of copies of one point have no near pairs, but they do have pairs.
        pairs = sample_pairs(X, classes, rule="random", n_pairs=n_pairs, random_state=rng)
    if pairs.similar.all():
        raise ValueError("The classes consist of identical points, so no metric can separate them.")
    return check_differences(pairs.differences(X), pairs.similar)
