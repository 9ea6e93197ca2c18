"""Relevant component analysis: whitening by the scatter within the classes."""

from dataclasses import dataclass

import numpy as np

from seaml_lib.checks import check_number
from seaml_lib.learners.base import FitsPairs, MetricLearner
from seaml_lib.learners.supervision import LabelledRows, Supervision
from seaml_lib.learners.units import Standardize
from seaml_lib.linalg import fix_signs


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

    def _fit(self, data: Supervision) -> None:
        # A difference of two rows has twice the covariance of one row.
        count = len(data.X) if isinstance(data, LabelledRows) else 2 * data.weights[data.pairs.similar].sum()
        between, within = data.scatter()
        values, vectors = np.linalg.eigh(within.toarray() / count)
        # Where each class is one repeated point, the scatter between them sets the ridge's unit.
        unit = max(values.mean(), 1e-12 * between.diagonal().mean() / count)
        values += check_number(self.ridge, "ridge", at_least=0) * unit
        if values[0] <= 1e-14 * values[-1]:
            raise ValueError(
                f"The covariance within the classes is singular at ridge={self.ridge}. Raise it."
            )
        scale = np.mean(1 / values)
        components = self._reduce(fix_signs((vectors / np.sqrt(values * scale)).T), data)
        self._store(components, scale=scale, converged=True, n_iter=1)
