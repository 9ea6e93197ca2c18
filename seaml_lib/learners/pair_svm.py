"""The SVM baseline of the paper's Table 5."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from seaml_lib.checks import check_number
from seaml_lib.learners.validation import all_or_nothing, check_pair_points
from seaml_lib.learners.verifier import PairClassifier
from seaml_lib.linalg import Array


class PairSVM(PairClassifier):
    """A linear SVM on each pair's absolute differences and products, feature by feature (Kumar et al., 2009).

    It learns no metric. The loss is the squared hinge, as in the KISSME study that Table 5 copies. Points
    are centred and scaled by one factor to a mean variance of 1, so the data's units do not matter.

    Parameters
    ----------
    C : float
        The weight of the loss.

    Attributes
    ----------
    svm_ : LinearSVC
    """

    def __init__(self, *, C: float = 1.0) -> None:
        self.C = C

    @all_or_nothing
    def fit(self, pairs: ArrayLike, similar: ArrayLike, *, X: Any = None) -> Self:
        """Learn from pairs. ``similar`` is true, or 1, for a same-class pair."""
        check_number(self.C, "C", above=0)
        points, indices, labels = self._start_fit(pairs, similar, X)
        used = points[indices.ravel()]
        self.centre_, self.spread_ = used.mean(axis=0), float(np.sqrt(used.var(axis=0).mean())) or 1.0
        self.svm_ = LinearSVC(C=self.C, dual=False).fit(self._describe(points, indices), labels)
        return self

    def decision_function(self, pairs: ArrayLike, *, X: Any = None) -> Array:
        """The SVM's margin, positive for a similar pair."""
        check_is_fitted(self, "svm_")
        return self.svm_.decision_function(self._describe(*check_pair_points(self, pairs, X, reset=False)))

    def _describe(self, points: Array, indices: Array) -> Array:
        first, second = ((points - self.centre_) / self.spread_)[indices.T]
        return np.hstack([np.abs(first - second), first * second])
