"""Decide whether two points belong to the same class, by any learned metric."""

from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.metrics import accuracy_score
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from seaml_lib.checks import as_finite_floats, as_similar, check_number
from seaml_lib.decisions import best_delta, best_threshold, two_step_scores
from seaml_lib.learners.validation import all_or_nothing, check_pair_points
from seaml_lib.linalg import Array, squared_norms


class PairClassifier(ClassifierMixin, BaseEstimator):
    """A classifier of pairs, given as points (n_pairs, 2, d) or as row indices (n_pairs, 2) with ``X=``."""

    classes_: Array

    def decision_function(self, pairs: ArrayLike, *, X: Any = None) -> Array:
        """A score for each pair, positive if it is taken to be similar."""
        raise NotImplementedError

    def predict(self, pairs: ArrayLike, *, X: Any = None) -> Array:
        """Whether each pair is similar, in the coding (bool, 0/1 or -1/+1) that ``fit`` was given."""
        accepted = self.decision_function(pairs, X=X) > 0
        return self.classes_[accepted.astype(int)]

    def score(
        self, pairs: ArrayLike, similar: ArrayLike, sample_weight: ArrayLike | None = None, *, X: Any = None
    ) -> float:
        """The share of pairs decided rightly. ``similar`` may be in any of the three codings."""
        accepted = self.decision_function(pairs, X=X) > 0
        truth = as_similar(similar, len(accepted), need_both=False)
        return float(accuracy_score(truth, accepted, sample_weight=sample_weight))

    def _start_fit(self, pairs: ArrayLike, similar: ArrayLike, X: Any) -> tuple[Array, Array, Array]:
        points, indices = check_pair_points(self, pairs, X, reset=True)
        labels = as_similar(similar, len(indices))
        self.classes_ = np.unique(np.asarray(similar).tolist())
        return points, indices, labels

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, True
        tags.classifier_tags.multi_class = False
        return tags


class PairVerifier(PairClassifier):
    """The paper's section 4: a threshold b on the learned distance, and Eq. (13) within delta of it.

    A pair is similar if its learned squared distance is at most b. If that distance is within delta of b, the
    pair is instead similar if learning shrank it. Both numbers maximise accuracy on the training pairs.

    Parameters
    ----------
    learner : estimator, optional
        A learner with ``fit_pairs``, or a Pipeline that ends in one; earlier steps, such as scaling or PCA,
        are fitted on the distinct points of the training pairs. A metric learned from class labels (LMNN,
        NCA) must be fitted already, and is only calibrated. Wrap any fitted learner in scikit-learn's
        ``FrozenEstimator`` to keep it as it is, through a grid search too. By default, Euclidean distance.
    delta_range : float
        The largest delta tried, in standard deviations of the training pairs' learned distances. 0 gives a
        plain threshold.

    Attributes
    ----------
    learner_ : estimator or None
        The fitted copy of ``learner``.
    threshold_, delta_ : float
        In learned squared distances.
    classes_ : array of shape (2,)
        The labels for dissimilar and for similar.

    Examples
    --------
    >>> import numpy as np
    >>> pairs = np.array([[[0.0], [1.0]], [[0.0], [3.0]]])
    >>> PairVerifier().fit(pairs, [True, False]).threshold_
    5.0
    """

    def __init__(self, learner: Any = None, *, delta_range: float = 0.5) -> None:
        self.learner = learner
        self.delta_range = delta_range

    @all_or_nothing
    def fit(self, pairs: ArrayLike, similar: ArrayLike, *, X: Any = None) -> Self:
        """Learn the metric, then b and delta. ``similar`` is true, or 1, for a same-class pair."""
        check_number(self.delta_range, "delta_range", at_least=0)
        points, indices, labels = self._start_fit(pairs, similar, X)
        names = getattr(self, "feature_names_in_", None)
        self.learner_ = _fit_learner(self.learner, points, indices, labels, names)
        return self.calibrate(pairs, labels, X=X)

    def calibrate(self, pairs: ArrayLike, similar: ArrayLike, *, X: Any = None) -> Self:
        """Choose b and delta again and keep the metric: on held-out pairs, if the learner overfits."""
        before, after = self.distances(pairs, X=X)
        labels = as_similar(similar, len(after))
        largest = check_number(self.delta_range, "delta_range", at_least=0) * np.sort(after).std()
        self.threshold_ = best_threshold(after, labels)
        self.delta_ = best_delta(before, after, labels, self.threshold_, largest)
        return self

    def distances(self, pairs: ArrayLike, *, X: Any = None) -> tuple[Array, Array]:
        """Each pair's squared distance before and after learning.

        "Before" is what the learner saw: after a pipeline's earlier steps, times the learner's ``scale_``.
        """
        check_is_fitted(self, "learner_")
        points, indices = check_pair_points(self, pairs, X, reset=False)
        steps = steps_of(self.learner_)
        for step in steps[:-1]:
            points = self._apply(step, points)
        mapped = self._apply(steps[-1], points) if steps else points
        scale = getattr(steps[-1], "scale_", 1.0) if steps else 1.0
        before, after = (
            squared_norms(rows[indices[:, 0]] - rows[indices[:, 1]]) for rows in (points, mapped)
        )
        if not (np.isfinite(before).all() and np.isfinite(after).all()):
            raise ValueError("The pairs' distances are too large to be squared. Rescale the data.")
        # A scaler has a scale_ too, one for each column, which means something else.
        return before * (scale if np.isscalar(scale) else 1.0), after

    def decision_function(self, pairs: ArrayLike, *, X: Any = None) -> Array:
        """b less the learned distance, with the band of the two-step rule re-sorted by Eq. (13)."""
        before, after = self.distances(pairs, X=X)
        return two_step_scores(before, after, self.threshold_, self.delta_)

    def _apply(self, step: Any, points: Array) -> Array:
        names = getattr(step, "feature_names_in_", None)
        if names is None:
            return _transform(step, points)
        # The step was fitted on a DataFrame, and warns at a bare array.
        ours = getattr(self, "feature_names_in_", names) if step is steps_of(self.learner_)[0] else names
        return _transform(step, _named(points, ours))


def _named(points: Array, names: Array | None) -> Any:
    if names is None:
        return points
    import pandas as pd

    return pd.DataFrame(points, columns=names)


def _transform(step: Any, points: Any) -> Array:
    return as_finite_floats(step.transform(points), f"The output of {type(step).__name__}")


def steps_of(learner: Any) -> list[Any]:
    """The transformers of a learner or pipeline, in order."""
    if isinstance(learner, FrozenEstimator) and isinstance(learner.estimator, Pipeline):
        return [FrozenEstimator(step) for step in steps_of(learner.estimator)]
    if isinstance(learner, Pipeline):
        return [inner for _, step in learner.steps for inner in steps_of(step)]
    return [] if learner is None or learner == "passthrough" else [learner]


def _fit_learner(learner: Any, points: Array, indices: Array, similar: Array, names: Array | None) -> Any:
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
    learner = clone(learner)
    *earlier, last = steps_of(learner)
    used, indices = np.unique(indices, return_inverse=True)
    points, indices = points[used], indices.reshape(-1, 2)
    if earlier:
        # A point counts once, however many pairs it is in and in whichever form they were given.
        points, position = np.unique(points, axis=0, return_inverse=True)
        indices = position.ravel()[indices]
    for step in earlier:
        table = _named(points, names)  # a ColumnTransformer may pick its columns by name
        points, names = _transform(step.fit(table, None), table), None
    last.fit_pairs(indices, similar, X=points)
    return learner
