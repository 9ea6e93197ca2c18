"""The SVM baseline of the paper's Table 5."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import LinearSVC
from sklearn.utils.validation import check_is_fitted

from seaml_lib.checks import check_number
from seaml_lib.learners.units import Standardize, check_standardize, column_scales
from seaml_lib.learners.validation import all_or_nothing, check_pair_points
from seaml_lib.learners.verifier import PairClassifier
from seaml_lib.linalg import Array


class PairSVM(PairClassifier):
    """A linear SVM on each pair's absolute differences and products, feature by feature.

    It learns no metric, so choose it as a baseline for ``PairVerifier``. The loss is the squared hinge, as in
    the KISSME study that the paper's Table 5 copies. Points are centred and scaled by one factor to a mean
    variance of 1.

    Parameters
    ----------
    C : float, default=1.0
        The weight of the loss.
    standardize : "auto" or bool, default="auto"
        Whether each column gets a factor of its own, which makes its variance 1. "auto" does so if the
        columns' ranges differ a hundredfold.

    Attributes
    ----------
    svm_ : LinearSVC
        The fitted SVM.
    classes_ : ndarray of shape (2,)
        The labels for dissimilar and for similar.

    References
    ----------
    N. Kumar, A. C. Berg, P. N. Belhumeur and S. K. Nayar, "Attribute and simile classifiers for face
    verification", ICCV 2009.

    Examples
    --------
    >>> from seaml_lib import PairSVM
    >>> pairs = [[[0.0], [1.0]], [[5.0], [4.0]], [[0.0], [5.0]], [[4.0], [0.0]]]
    >>> PairSVM().fit(pairs, [1, 1, 0, 0]).predict(pairs).tolist()
    [1, 1, 0, 0]
    """

    def __init__(self, *, C: float = 1.0, standardize: Standardize = "auto") -> None:
        self.C = C
        self.standardize = standardize

    @all_or_nothing
    def fit(
        self,
        pairs: ArrayLike,
        similar: ArrayLike,
        *,
        X: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from labelled pairs.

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
        check_number(self.C, "C", above=0)
        check_standardize(self.standardize)
        data = self._start_fit(pairs, similar, X, sample_weight)
        used = data.X[data.pairs.indices[data.weights > 0].ravel()]
        self.centre_ = used.mean(axis=0)
        scales = column_scales(used, self.standardize)
        common_scale = float(np.sqrt(used.var(axis=0).mean())) or 1.0
        self.spread_ = common_scale if scales is None else scales
        features = self._pair_features(data.X, data.pairs.indices)
        self.svm_ = LinearSVC(C=self.C, dual=False).fit(features, data.pairs.similar, data.weights)
        return self

    def decision_function(self, pairs: ArrayLike, *, X: ArrayLike | None = None) -> Array:
        """Score pairs by the SVM's margin.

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
        check_is_fitted(self, "svm_")
        points, indices = check_pair_points(self, pairs, X, reset=False)
        return self.svm_.decision_function(self._pair_features(points, indices))

    def _pair_features(self, points: Array, indices: Array) -> Array:
        """One row for each index pair: the scaled points' absolute differences, then their products."""
        scaled = (points - self.centre_) / self.spread_
        first, second = scaled[indices.T]
        return np.hstack([np.abs(first - second), first * second])
