"""A learned map together with the training rows that vote in its space."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from seaml_lib.linalg import Array
from seaml_lib.neighbours import majority

_FAR_OUT = 10  # in units of the training rows' widest range


class NeighbourPipeline(ClassifierMixin, Pipeline):
    """A pipeline of transformers that also classifies, by the three nearest training rows in its space.

    This is the model that ``seaml compare`` writes. Choose it over a pipeline that ends in
    ``KNeighborsClassifier(3)`` when the model is to be saved with ``save_model``, or is to ``transform`` too.
    The two predict alike, except that the nearest row decides here when all three disagree.

    Parameters
    ----------
    steps : list of (str, transformer)
        The transformers, in order.
    transform_input : list of str, default=None
        As in scikit-learn's ``Pipeline``.
    memory : str or joblib.Memory, default=None
        A cache for the fitted steps.
    verbose : bool, default=False
        Print the time that each step takes to fit.

    Attributes
    ----------
    rows_ : ndarray of shape (n_samples, n_components)
        The mapped training rows. They are part of a saved model.
    labels_, ids_ : ndarray of shape (n_samples,)
        Their classes and their names.

    References
    ----------
    Cover and Hart (1967). Nearest neighbor pattern classification. IEEE Trans. Information Theory 13(1).

    Examples
    --------
    >>> from sklearn.preprocessing import StandardScaler
    >>> model = NeighbourPipeline([("scale", StandardScaler())]).fit([[0], [1], [8], [9]], list("aabb"))
    >>> model.predict([[7]]).tolist(), model.nearest_rows([[7]]).tolist()
    (['b'], [[2, 3, 1]])
    """

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """Fit the steps as ``Pipeline.fit`` does, keep the rows ``X`` of classes ``y``, and return self."""
        return super().fit(X, y, **params).keep_rows(X, y)

    def fit_transform(self, X: Any, y: Any, **params: Any) -> Any:
        """Fit as ``fit`` does, and return the mapped rows."""
        return self.fit(X, y, **params).transform(X)

    def keep_rows(self, X: Any, y: Any, ids: Any = None) -> Self:
        """Replace the rows that vote, and leave the steps as they are.

        Parameters
        ----------
        X : array-like or DataFrame of shape (n_samples, n_features)
            The rows.
        y : array-like of shape (n_samples,)
            Their classes.
        ids : array-like of shape (n_samples,), default=None
            Their names. By default, their positions.

        Returns
        -------
        self : object
            The pipeline.
        """
        check_consistent_length(X, y, ids)
        self.rows_, self.labels_ = np.asarray(self.transform(X)), np.array(y)
        self.ids_ = np.arange(len(y)) if ids is None else np.array(ids)
        return self

    def nearest_rows(self, X: Any) -> Array:
        """Return, for each row of ``X``, the positions in ``rows_`` of its three nearest, nearest first.

        A row that lies far outside the training rows, where a wrong unit or a code for "unknown" may put it,
        is named in a warning.
        """
        check_is_fitted(self, "rows_")
        search = NearestNeighbors(n_neighbors=min(3, len(self.rows_))).fit(self.rows_)
        distances, positions = search.kneighbors(np.asarray(self.transform(X)))
        if far := np.flatnonzero(distances[:, 0] > _FAR_OUT * np.ptp(self.rows_, axis=0).max()).tolist():
            message = f"{len(far):,} row(s) lie far outside the training rows: {far[:5]}, counted from 0."
            warnings.warn(f"{message} Check their values and units.", stacklevel=2)
        return positions

    def predict(self, X: Any) -> Array:
        """Return the class that wins the vote for each row of ``X``."""
        voters = self.nearest_rows(X)
        return majority(self.labels_[voters])

    @property
    def classes_(self) -> Array:
        """The sorted classes."""
        return np.unique(self.labels_)
