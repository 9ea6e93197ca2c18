"""Decide whether two points belong to the same class, by any learned metric."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from seaml_lib.checks import as_finite_floats, as_similar, as_weights, check_number
from seaml_lib.decisions import best_delta, best_threshold, two_step_scores
from seaml_lib.learners.supervision import PairedRows
from seaml_lib.learners.units import divide_columns
from seaml_lib.learners.validation import all_or_nothing, check_pair_points
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.pairs import Pairs


class PairClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of pairs, given as points (n_pairs, 2, d) or as row indices (n_pairs, 2) with ``X=``."""

    classes_: Array

    def decision_function(self, pairs: ArrayLike, *, X: Any = None) -> Array:
        """A score for each pair, positive if it is taken to be similar."""
        raise NotImplementedError

    def predict(self, pairs: ArrayLike, *, X: Any = None) -> Array:
        """Decide whether each pair is similar.

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2, n_features) or (n_pairs, 2)
            The pairs' points, or their row indices into ``X``.
        X : array-like of shape (n_samples, n_features), default=None
            The rows that index pairs refer to.

        Returns
        -------
        ndarray of shape (n_pairs,)
            In the coding (bool, 0/1 or -1/+1) that ``fit`` was given.
        """
        accepted = self.decision_function(pairs, X=X) > 0
        return self.classes_[accepted.astype(int)]

    def score(
        self, pairs: ArrayLike, similar: ArrayLike, sample_weight: ArrayLike | None = None, *, X: Any = None
    ) -> float:
        """Compute the accuracy on labelled pairs.

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2, n_features) or (n_pairs, 2)
            The pairs' points, or their row indices into ``X``.
        similar : array-like of shape (n_pairs,)
            True, or 1, for a same-class pair; False, 0 or -1 otherwise.
        sample_weight : array-like of shape (n_pairs,), default=None
            How much each pair counts.
        X : array-like of shape (n_samples, n_features), default=None
            The rows that index pairs refer to.

        Returns
        -------
        float
            The share of the pairs that are decided rightly.
        """
        accepted = self.decision_function(pairs, X=X) > 0
        truth = as_similar(similar, len(accepted), need_both=False)
        return float(accuracy_score(truth, accepted, sample_weight=sample_weight))

    def _start_fit(
        self, pairs: ArrayLike, similar: ArrayLike, X: Any, weights: ArrayLike | None
    ) -> PairedRows:
        points, indices = check_pair_points(self, pairs, X, reset=True)
        labels = as_similar(similar, len(indices))
        self.classes_ = np.unique(np.asarray(similar).tolist())
        return PairedRows(points, Pairs(indices, labels), as_weights(weights, len(labels)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        tags.classifier_tags.multi_class = False
        return tags


class PairVerifier(PairClassifier):
    """Decide whether two points are of one class, by a threshold on a learned distance.

    This is section 4 of the SEAML paper. A pair is similar if its learned squared distance is at most b. If
    that distance is within delta of b, the pair is instead similar if learning shrank it, by Eq. (13). Both
    numbers maximise accuracy on the training pairs. Choose it for verification: faces, duplicates, matches.

    Parameters
    ----------
    learner : estimator, default=None
        A learner with ``fit_pairs``, or a Pipeline that ends in one. Earlier steps learn from the pairs if
        they can, as ``RCA`` does, and otherwise from the pairs' distinct points, as scaling and PCA do. A
        metric learned from class labels (LMNN, NCA) must be fitted already, and is only calibrated. Wrap any
        fitted learner in scikit-learn's ``FrozenEstimator`` to keep it as it is, through a grid search too.
        None is Euclidean distance.
    delta_range : float, default=0.5
        The largest delta tried, in standard deviations of the training pairs' learned distances. 0 gives a
        plain threshold.

    Attributes
    ----------
    learner_ : estimator or None
        The fitted copy of ``learner``.
    threshold_ : float
        b, as a learned squared distance.
    delta_ : float
        The half-width of the band round b, in the same units.
    classes_ : ndarray of shape (2,)
        The labels for dissimilar and for similar.

    References
    ----------
    Q. Wang, W. Zuo, L. Zhang and P. Li, "Shrinkage expansion adaptive metric learning", ECCV 2014.

    Examples
    --------
    >>> from seaml_lib import PairVerifier
    >>> verifier = PairVerifier().fit([[[0.0], [1.0]], [[0.0], [3.0]]], [True, False])
    >>> verifier.threshold_, verifier.predict([[[7.0], [9.0]]]).tolist()
    (5.0, [True])
    """

    def __init__(self, learner: Any = None, *, delta_range: float = 0.5) -> None:
        self.learner = learner
        self.delta_range = delta_range

    @all_or_nothing
    def fit(
        self, pairs: ArrayLike, similar: ArrayLike, *, X: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Learn the metric, then b and delta.

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2, n_features) or (n_pairs, 2)
            The pairs' points, or their row indices into ``X``.
        similar : array-like of shape (n_pairs,)
            True, or 1, for a same-class pair; False, 0 or -1 otherwise.
        X : array-like of shape (n_samples, n_features), default=None
            The rows that index pairs refer to.
        sample_weight : array-like of shape (n_pairs,), default=None
            How much each pair counts.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        check_number(self.delta_range, "delta_range", at_least=0)
        data = self._start_fit(pairs, similar, X, sample_weight)
        self.learner_ = _fit_learner(self.learner, data, getattr(self, "feature_names_in_", None))
        return self.calibrate(pairs, similar, X=X, sample_weight=sample_weight)

    def calibrate(
        self, pairs: ArrayLike, similar: ArrayLike, *, X: Any = None, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Choose b and delta again and keep the metric: on held-out pairs, if the learner overfits.

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2, n_features) or (n_pairs, 2)
            The pairs' points, or their row indices into ``X``.
        similar : array-like of shape (n_pairs,)
            True, or 1, for a same-class pair; False, 0 or -1 otherwise.
        X : array-like of shape (n_samples, n_features), default=None
            The rows that index pairs refer to.
        sample_weight : array-like of shape (n_pairs,), default=None
            How much each pair counts.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        before, after = self.distances(pairs, X=X)
        labels, weights = as_similar(similar, len(after)), as_weights(sample_weight, len(after))
        before, after, labels, weights = (each[weights > 0] for each in (before, after, labels, weights))
        largest = check_number(self.delta_range, "delta_range", at_least=0) * np.sort(after).std()
        self.threshold_ = best_threshold(after, as_similar(labels, len(labels)), weights)
        self.delta_ = best_delta(before, after, labels, self.threshold_, largest, weights)
        return self

    def distances(self, pairs: ArrayLike, *, X: Any = None) -> tuple[Array, Array]:
        """Compute each pair's squared distance before and after learning.

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2, n_features) or (n_pairs, 2)
            The pairs' points, or their row indices into ``X``.
        X : array-like of shape (n_samples, n_features), default=None
            The rows that index pairs refer to.

        Returns
        -------
        before : ndarray of shape (n_pairs,)
            What the learner saw: after a pipeline's earlier steps, times the learner's ``scale_``.
        after : ndarray of shape (n_pairs,)
            The learned squared distances.
        """
        check_is_fitted(self, "learner_")
        points, indices = check_pair_points(self, pairs, X, reset=False)
        steps = steps_of(self.learner_)
        for step in steps[:-1]:
            points = self._apply(step, points, first=step is steps[0])
        mapped = self._apply(steps[-1], points, first=len(steps) == 1) if steps else points
        scale = getattr(steps[-1], "scale_", 1.0) if steps else 1.0
        if steps:
            points = divide_columns(points, getattr(steps[-1], "column_scales_", None))
        before, after = (
            squared_norms(rows[indices[:, 0]] - rows[indices[:, 1]]) for rows in (points, mapped)
        )
        if not (np.isfinite(before).all() and np.isfinite(after).all()):
            raise ValueError("The pairs' distances are too large to be squared. Rescale the data.")
        # A scaler has a scale_ too, one for each column, which means something else.
        return before * (scale if np.isscalar(scale) else 1.0), after

    def decision_function(self, pairs: ArrayLike, *, X: Any = None) -> Array:
        """Score pairs: b less the learned distance, with the band near b re-sorted by Eq. (13).

        Parameters
        ----------
        pairs : array-like of shape (n_pairs, 2, n_features) or (n_pairs, 2)
            The pairs' points, or their row indices into ``X``.
        X : array-like of shape (n_samples, n_features), default=None
            The rows that index pairs refer to.

        Returns
        -------
        ndarray of shape (n_pairs,)
            Positive for the pairs that are taken to be similar.
        """
        before, after = self.distances(pairs, X=X)
        return two_step_scores(before, after, self.threshold_, self.delta_)

    def _apply(self, step: Any, points: Array, *, first: bool) -> Array:
        names = getattr(step, "feature_names_in_", None)
        if names is None:
            return _transform(step, points)
        # The step was fitted on a DataFrame, and warns at a bare array.
        ours = getattr(self, "feature_names_in_", names) if first else names
        return _transform(step, _named(points, ours))


def _named(points: Array, names: Array | None) -> Any:
    return points if names is None else pd.DataFrame(points, columns=names)


def _transform(step: Any, points: Any) -> Array:
    return as_finite_floats(step.transform(points), f"The output of {type(step).__name__}")


def steps_of(learner: Any) -> list[Any]:
    """The transformers of a learner or pipeline, in order."""
    if isinstance(learner, FrozenEstimator) and isinstance(learner.estimator, Pipeline):
        return [FrozenEstimator(step) for step in steps_of(learner.estimator)]
    if isinstance(learner, Pipeline):
        return [inner for _, step in learner.steps for inner in steps_of(step)]
    return [] if learner is None or learner == "passthrough" else [learner]


def _fit_learner(learner: Any, data: PairedRows, names: Array | None) -> Any:
    steps = steps_of(learner)
    if not steps:
        return None
    if any(isinstance(step, type) or not hasattr(step, "transform") for step in steps):
        raise ValueError(f"learner must be a metric learner such as SEAML(), or a Pipeline; got {learner!r}.")
    if isinstance(steps[-1], FrozenEstimator) or not hasattr(steps[-1], "fit_pairs"):
        try:
            for step in steps:
                check_is_fitted(step)
        except NotFittedError:
            raise ValueError(
                f"{type(step).__name__} is not fitted, and this learner cannot learn from pairs. Fit it on "
                "class labels first and pass FrozenEstimator(fitted), or use a pair learner such as SEAML()."
            ) from None
        return deepcopy(learner)
    learner, last = clone(learner), len(steps) - 1
    data = data.distinct() if last else data.take(np.arange(len(data.weights)))
    for number, step in enumerate(steps_of(learner)):
        table = _named(data.X, names if number == 0 < last else None)  # columns may be picked by name
        if hasattr(step, "fit_pairs"):
            weights = {} if (data.weights == 1).all() else {"sample_weight": data.weights}
            step.fit_pairs(*data.pairs, X=table, **weights)
        else:
            step.fit(table, None)
        if number < last:
            data = data._replace(X=_transform(step, table))
    return learner
