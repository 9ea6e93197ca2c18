"""Relevant component analysis: whitening by the scatter within the classes."""

from dataclasses import dataclass

import numpy as np

from seaml_lib.checks import NothingToSeparate, check_number
from seaml_lib.learners.base import FitsPairs, MetricLearner
from seaml_lib.learners.supervision import LabelledRows, Supervision
from seaml_lib.learners.units import Standardize
from seaml_lib.linalg import Array, fix_signs


@dataclass(kw_only=True, eq=False, repr=False)
class RCA(FitsPairs, MetricLearner):
    """Relevant component analysis: M is the inverse of the covariance within the classes.

    Directions in which members of one class differ count for less. It is a closed form, and ``fit_pairs``
    needs only similar pairs. Choose it for a quick first metric, or as a step before another learner: on
    embeddings, follow it with scaling to unit length. With ``n_components`` it is LDA with shrinkage.

    Parameters
    ----------
    ridge : float, default=0.1
        Added to the covariance's diagonal, in units of its mean eigenvalue. Raise it towards 1 when there
        are few rows or pairs for the number of features. 0 whitens exactly.
    n_components : int, default=None
        Keep only this many directions: those in which the classes lie furthest apart after whitening.
    standardize : "auto" or bool, default="auto"
        Whether to divide each column by its standard deviation before learning. The division is folded into
        the metric. "auto" does so if the columns' ranges differ a hundredfold.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The linear map, in the data's own units: ``transform(X)`` is ``X @ components_.T``.
    column_scales_ : ndarray of shape (n_features,) or None
        What the columns were divided by; None if they kept their units.
    scale_ : float
        A pair has shrunk if its learned squared distance is below ``scale_`` times the Euclidean one, taken
        after that division.

    References
    ----------
    A. Bar-Hillel, T. Hertz, N. Shental and D. Weinshall, "Learning a Mahalanobis metric from equivalence
    constraints", Journal of Machine Learning Research 6, 2005.

    Examples
    --------
    >>> from seaml_lib import RCA
    >>> pairs = [[[0, 0], [2, 0]], [[0, 5], [0, 6]]]
    >>> RCA(ridge=0).fit_pairs(pairs, [True, True]).get_mahalanobis_matrix().diagonal().round(3).tolist()
    [1.0, 4.0]
    """

    ridge: float = 0.1
    n_components: int | None = None
    standardize: Standardize = "auto"

    _needs_dissimilar = False

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number(self.ridge, "ridge", at_least=0)

    def _fit(self, data: Supervision) -> None:
        """Store the map that whitens the covariance within the classes."""
        variances, axes = self._covariance_within(data)
        is_singular = variances[0] <= 1e-14 * variances[-1]
        if is_singular:
            raise ValueError(
                f"The covariance within the classes is singular at ridge={self.ridge}. Raise it."
            )
        scale = float(np.mean(1 / variances))
        whitening = fix_signs((axes / np.sqrt(variances * scale)).T)
        self._store(self._reduce(whitening, data), scale=scale, converged=True, n_iter=1)

    def _covariance_within(self, data: Supervision) -> tuple[Array, Array]:
        """The eigenvalues of the covariance within the classes, plus the ridge, and its eigenvectors."""
        count = _rows_in_scatter(data)
        between, within = data.scatter()
        variances, axes = np.linalg.eigh(within.toarray() / count)
        # Where each class is one repeated point, the scatter between them sets the ridge's unit.
        unit = max(variances.mean(), 1e-12 * between.diagonal().mean() / count)
        if unit == 0:
            raise NothingToSeparate("All pairs join identical points, so there is nothing to learn from.")
        return variances + self.ridge * unit, axes


def _rows_in_scatter(data: Supervision) -> float:
    """What the scatter within the classes is divided by, to give the covariance of one row."""
    if isinstance(data, LabelledRows):
        return len(data.X)
    # A difference of two rows has twice the covariance of one row.
    return 2 * data.weights[data.pairs.similar].sum()
