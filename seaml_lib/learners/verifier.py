"""Decide whether two points belong to the same class, by any learned metric."""

from copy import deepcopy
from typing import Self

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
from seaml_lib.learners.validation import all_or_nothing, check_pair_labels, check_pair_points
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.pairs import Pairs


class PairClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of pairs, given as points (n_pairs, 2, d) or as row indices (n_pairs, 2) with ``X=``."""

    classes_: Array

    def decision_function(self, pairs: ArrayLike, *, X: ArrayLike | None = None) -> Array:
        """A score for each pair, positive if it is taken to be similar."""
        raise NotImplementedError

    def predict(self, pairs: ArrayLike, *, X: ArrayLike | None = None) -> Array:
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
        self,
        pairs: ArrayLike,
        similar: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        X: ArrayLike | None = None,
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
        self, pairs: ArrayLike, similar: ArrayLike, X: ArrayLike | None, weights: ArrayLike | None
    ) -> PairedRows:
        """The checked training pairs. This also notes their columns, and their labels in ``classes_``."""
        points, indices = check_pair_points(self, pairs, X, reset=True)
        labels = check_pair_labels(similar, len(indices))
        self.classes_ = np.unique(np.asarray(similar).tolist())
        return PairedRows(points, Pairs(indices, labels), as_weights(weights, len(labels)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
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

    def __init__(self, learner: BaseEstimator | None = None, *, delta_range: float = 0.5) -> None:
        self.learner = learner
        self.delta_range = delta_range

    @all_or_nothing
    def fit(
        self,
        pairs: ArrayLike,
        similar: ArrayLike,
        *,
        X: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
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
        self,
        pairs: ArrayLike,
        similar: ArrayLike,
        *,
        X: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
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
        delta_range = check_number(self.delta_range, "delta_range", at_least=0)
        before, after = self.distances(pairs, X=X)
        labels = as_similar(similar, len(after))
        weights = as_weights(sample_weight, len(after))

        has_weight = weights > 0
        before, after = before[has_weight], after[has_weight]
        labels = check_pair_labels(labels[has_weight], has_weight.sum())
        weights = weights[has_weight]

        # Sorted, so that rounding cannot make the result depend on the pairs' order.
        largest_delta = delta_range * np.sort(after).std()
        self.threshold_ = best_threshold(after, labels, weights)
        self.delta_ = best_delta(before, after, labels, self.threshold_, largest_delta, weights)
        return self

    def distances(self, pairs: ArrayLike, *, X: ArrayLike | None = None) -> tuple[Array, Array]:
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
            What the learner saw: after a pipeline's earlier steps and any standardising,
            times the learner's ``scale_``.
        after : ndarray of shape (n_pairs,)
            The learned squared distances.
        """
        check_is_fitted(self, "learner_")
        points, indices = check_pair_points(self, pairs, X, reset=False)
        seen, mapped = self._rows_before_and_after(points)
        first, second = indices.T
        before = squared_norms(seen[first] - seen[second])
        after = squared_norms(mapped[first] - mapped[second])
        if not (np.isfinite(before).all() and np.isfinite(after).all()):
            raise ValueError("The pairs' distances are too large to be squared. Rescale the data.")
        return before * self._learners_scale(), after

    def decision_function(self, pairs: ArrayLike, *, X: ArrayLike | None = None) -> Array:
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

    def _rows_before_and_after(self, points: Array) -> tuple[Array, Array]:
        """The points as the learner's last step sees them, after any standardising, and as it maps them."""
        steps = steps_of(self.learner_)
        if not steps:
            return points, points
        mapped = points
        names = getattr(self, "feature_names_in_", None)
        for step in steps:
            seen = mapped
            mapped = _transform(step, _as_step_expects(step, seen, names))
            names = None  # later steps have columns of their own
        return divide_columns(seen, getattr(steps[-1], "column_scales_", None)), mapped

    def _learners_scale(self) -> float:
        """The factor by which the last step multiplied squared distances before it learned."""
        steps = steps_of(self.learner_)
        scale = getattr(steps[-1], "scale_", 1.0) if steps else 1.0
        # A scaler has a scale_ too, one for each column, which means something else.
        return scale if isinstance(scale, float) else 1.0


def steps_of(learner: BaseEstimator | str | None) -> list[BaseEstimator]:
    """The transformers of a learner or pipeline, in order."""
    if learner is None or learner == "passthrough":
        return []
    if isinstance(learner, FrozenEstimator) and isinstance(learner.estimator, Pipeline):
        return [FrozenEstimator(step) for step in steps_of(learner.estimator)]
    if isinstance(learner, Pipeline):
        return [inner for _, step in learner.steps for inner in steps_of(step)]
    return [learner]


def _as_step_expects(step: BaseEstimator, points: Array, names: Array | None) -> Array | pd.DataFrame:
    """The points as a DataFrame if the step was fitted on one, since it would warn at a bare array.

    The columns are called ``names``, which the step then checks, or else what the step calls them.
    """
    if not hasattr(step, "feature_names_in_"):
        return points
    return pd.DataFrame(points, columns=step.feature_names_in_ if names is None else names)


def _transform(step: BaseEstimator, points: Array | pd.DataFrame) -> Array:
    """The step's output for these points, refused unless it is dense and finite."""
    return as_finite_floats(step.transform(points), f"The output of {type(step).__name__}")


def _fit_learner(
    learner: BaseEstimator | None, data: PairedRows, names: Array | None
) -> BaseEstimator | None:
    """A copy of the learner: fitted on the pairs if it can learn from them, and otherwise as it is."""
    steps = steps_of(learner)
    if not steps:
        return None
    if any(isinstance(step, type) or not hasattr(step, "transform") for step in steps):
        raise ValueError(f"learner must be a metric learner such as SEAML(), or a Pipeline; got {learner!r}.")
    if isinstance(steps[-1], FrozenEstimator) or not hasattr(steps[-1], "fit_pairs"):
        for step in steps:
            _check_fitted_already(step)
        return deepcopy(learner)
    fitted = clone(learner)
    _fit_steps(steps_of(fitted), data, names)
    return fitted


def _check_fitted_already(step: BaseEstimator) -> None:
    """Refuse a step that is not fitted, in a learner that cannot be fitted on pairs."""
    try:
        check_is_fitted(step)
    except NotFittedError:
        raise ValueError(
            f"{type(step).__name__} is not fitted, and this learner cannot learn from pairs. Fit it on "
            "class labels first and pass FrozenEstimator(fitted), or use a pair learner such as SEAML()."
        ) from None


def _fit_steps(steps: list[BaseEstimator], data: PairedRows, names: Array | None) -> None:
    """Fit each step in place, on the output of the one before it. ``names`` are the input's columns."""
    *earlier_steps, last_step = steps
    # Both drop the rows in no pair. A scaler or PCA must also count each point once, however often it occurs.
    data = data.distinct() if earlier_steps else data.take(np.arange(data.n_examples))
    for step in earlier_steps:
        table = data.X if names is None else pd.DataFrame(data.X, columns=names)
        _fit_step(step, data.with_rows(table))
        data = data.with_rows(_transform(step, table))
        names = None  # only the first step may pick columns by name
    _fit_step(last_step, data)


def _fit_step(step: BaseEstimator, data: PairedRows) -> None:
    """Fit a step in place: on the pairs if it has ``fit_pairs``, and otherwise on their points."""
    if not hasattr(step, "fit_pairs"):
        step.fit(data.X, None)
    elif (data.weights == 1).all():  # a user's own learner need not take weights
        step.fit_pairs(data.pairs.indices, data.pairs.similar, X=data.X)
    else:
        data.teach(step)
