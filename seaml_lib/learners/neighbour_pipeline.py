"""A learned map together with the training rows that vote in its space."""

import warnings
from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, assert_all_finite, get_tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from seaml_lib.learners.categories import Rows, feature_names, find_features
from seaml_lib.learners.inputs import Inputs, inputs_of
from seaml_lib.learners.verifier import steps_of
from seaml_lib.linalg import Array
from seaml_lib.neighbours import exact_nearest, majority

N_VOTERS = 3
_BLOCK_ROWS = 4_096  # new rows are mapped this many at a time, since a map can be much wider than its input
_FAR_OUT = 10  # in units of the training rows' widest range

Steps = list[tuple[str, BaseEstimator]]


class NeighbourPipeline(ClassifierMixin, Pipeline):
    """A pipeline of transformers that also classifies, by the three nearest training rows in its space.

    This is the model that ``seaml compare`` writes. Choose it over a pipeline that ends in
    ``KNeighborsClassifier(3)`` when the model is to be saved with ``save_model``, or is to ``transform`` too.
    The two predict alike, except that the nearest row decides here when all three disagree, as it
    does there with ``weights=lambda distances: np.ones_like(distances) * [4, 3, 2]``.
    The features of a DataFrame are found by name, and its other columns are ignored.

    Parameters
    ----------
    steps : list of (str, transformer)
        The transformers, in order. ``fit`` fits copies of them, and ``model[0]`` is then the first copy.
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
    medians_ : ndarray or None
        The median of each numeric feature in the training rows. None if they were sparse.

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

    medians_: Array | None = None  # a model that was saved by version 0.1.0 has none

    # A Pipeline fits its own parameter ``steps``, which scikit-learn's checks forbid a classifier. So the
    # parameter stays as it was given, and the attribute shows the fitted copies once there are any.
    @property
    def steps(self) -> Steps:
        """The steps with their names, fitted if the pipeline is."""
        return self._fitted_steps or self._given_steps

    @steps.setter
    def steps(self, steps: Steps) -> None:
        self._given_steps = steps
        self._fitted_steps: Steps = []

    def get_params(self, deep: bool = True) -> dict[str, object]:
        """Return the parameters, with the steps as they were given."""
        return self._as_given().get_params(deep)

    def _as_given(self) -> Pipeline:
        """A plain ``Pipeline`` of the steps that the user gave, not of their fitted copies."""
        return Pipeline(
            self._given_steps, transform_input=self.transform_input, memory=self.memory, verbose=self.verbose
        )

    def set_output(self, *, transform: str | None = None) -> Self:
        """Set the kind of table that ``transform`` returns, as ``Pipeline.set_output`` does."""
        self._as_given().set_output(transform=transform)
        return super().set_output(transform=transform)

    def fit(self, X: Rows, y: ArrayLike, **params: object) -> Self:
        """Fit the steps as ``Pipeline.fit`` does, keep the rows ``X`` of classes ``y``, and return self."""
        y = _check_classes(y)
        self._fitted_steps = clone(self._as_given()).fit(X, y, **params).steps
        return self.keep_rows(X, y)

    def fit_transform(self, X: Rows, y: ArrayLike, **params: object) -> Array:
        """Fit as ``fit`` does, and return the mapped rows."""
        return self.fit(X, y, **params).transform(X)

    def keep_rows(self, X: Rows, y: ArrayLike, ids: ArrayLike | None = None) -> Self:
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
        labels = _check_classes(y)
        rows = np.vstack(list(self._mapped_blocks(X)))
        check_consistent_length(rows, labels, ids)
        self.rows_ = rows
        self.labels_ = labels
        self.ids_ = np.arange(len(labels)) if ids is None else np.array(ids)
        self.medians_ = None if scipy.sparse.issparse(X) else self._numeric_medians(X)
        return self

    def transform(self, X: Rows, **params: object) -> Array:
        """Return the rows ``X`` in the model's space."""
        mapped = super().transform(self._features(X), **params)
        assert_all_finite(mapped, input_name="X")
        return mapped

    def nearest_rows(self, X: Rows) -> Array:
        """Return, for each row of ``X``, the positions in ``rows_`` of its three nearest, nearest first.

        A row that lies far outside the training rows, where a wrong unit or a code for "unknown" may put it,
        is named in a warning.
        """
        check_is_fitted(self, "rows_")
        nearest = []
        distances = []
        for mapped in self._mapped_blocks(X):
            with np.errstate(over="ignore", invalid="ignore"):  # such a row is named below
                positions = exact_nearest(mapped, self.rows_, N_VOTERS)
                distances.append(np.linalg.norm(mapped - self.rows_[positions[:, 0]], axis=1))
            nearest.append(positions)
        widest_range = np.ptp(self.rows_, axis=0).max()
        far = np.flatnonzero(np.concatenate(distances) > _FAR_OUT * widest_range)
        if far.size:
            warnings.warn(
                f"{far.size:,} row(s) lie far outside the training rows: {far[:5].tolist()}, counted from 0. "
                "Check their values and units.",
                stacklevel=2,
            )
        return np.vstack(nearest)

    def predict(self, X: Rows) -> Array:
        """Return the class that wins the vote for each row of ``X``."""
        voters = self.nearest_rows(X)
        return majority(self.labels_[voters])

    @property
    def classes_(self) -> Array:
        """The sorted classes."""
        return np.unique(self.labels_)

    @property
    def expects(self) -> Inputs:
        """The features that the fitted model takes, and what it does about gaps in them."""
        return inputs_of(self, self.medians_)

    def _features(self, X: Rows) -> pd.DataFrame | Array:
        """``X`` in a form that can be cut into blocks, with a DataFrame's features picked by name."""
        if scipy.sparse.issparse(X):
            return scipy.sparse.csr_array(X)
        if not isinstance(X, pd.DataFrame):
            return np.asanyarray(X)
        steps = steps_of(self)
        return find_features(X, feature_names(steps[0]) if steps else [])

    def _mapped_blocks(self, X: Rows) -> Iterator[Array]:
        """The rows of ``X`` in the model's space, as dense arrays of a few thousand rows each."""
        rows = self._features(X)
        n_rows = max(np.shape(rows)[0], 1)  # an empty X is left for a step to refuse
        for start in range(0, n_rows, _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            mapped = self.transform(rows.iloc[block] if isinstance(rows, pd.DataFrame) else rows[block])
            if scipy.sparse.issparse(mapped):
                mapped = scipy.sparse.csr_array(mapped).toarray()
            yield np.asarray(mapped, dtype=float)

    def _numeric_medians(self, X: Rows) -> Array:
        """The median of each numeric or boolean feature, with gaps left out."""
        features = self._features(X)
        frame = features if isinstance(features, pd.DataFrame) else pd.DataFrame(features).infer_objects()
        return frame.select_dtypes(["number", "bool"]).astype(float).median().to_numpy()

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        parts = self.get_params().values()
        tags.input_tags.allow_nan = any(isinstance(part, SimpleImputer) for part in parts)
        tags.input_tags.string = any(get_tags(step).input_tags.string for step in steps_of(self)[:1])
        return tags


def _check_classes(y: ArrayLike) -> Array:
    """A copy of ``y`` as a vector, after checking that it holds class labels."""
    if y is None:
        raise ValueError("NeighbourPipeline requires y to be passed, but the target y is None.")
    labels = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    return np.array(labels)
