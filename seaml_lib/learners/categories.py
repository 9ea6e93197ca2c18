"""The first step for a table that has columns of categories."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from seaml_lib.linalg import Array
from seaml_lib.spelling import name_key


@dataclass(eq=False, repr=False)
class CategoryEncoder(TransformerMixin, BaseEstimator):
    """One-hot encode a DataFrame's columns of text, and pass its numbers through a transformer.

    The output is that of a ``ColumnTransformer`` with ``numbers`` for the numeric columns, followed by
    ``SimpleImputer(strategy="most_frequent")`` and ``OneHotEncoder(handle_unknown="ignore")`` for the others.
    Choose this class when the model is to be saved with ``save_model``, or when new rows may spell a category
    differently. An unknown category becomes a row of zeros and is named in a warning.

    Parameters
    ----------
    numbers : transformer
        For the numeric columns, such as ``StandardScaler()``. It must give one column for each that it takes.

    Attributes
    ----------
    numbers_ : transformer or None
        The fitted copy of ``numbers``, or None if no column is numeric.
    categories_ : dict of str to list of str
        The sorted categories of each column of text.
    commonest_ : dict of str to str
        The category that fills an empty cell.
    sources_ : list of str
        For each output column, the input column that it comes from.

    See Also
    --------
    load_table : Its result's ``frame`` is the input that this class takes.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn.preprocessing import StandardScaler
    >>> birds = pd.DataFrame({"island": ["Dream", "Biscoe"], "mass": [3000, 5000]})
    >>> CategoryEncoder(StandardScaler()).fit_transform(birds).tolist()
    [[-1.0, 0.0, 1.0], [1.0, 1.0, 0.0]]
    """

    numbers: Any

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the categories, and fit ``numbers``.

        Parameters
        ----------
        X : DataFrame
            Every column that is neither numeric nor boolean holds categories.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted encoder.
        """
        numbers = self._check(X, reset=True).select_dtypes(["number", "bool"])
        text = {name: cells.dropna().astype(str) for name, cells in X.items() if name not in numbers}
        self.numbers_: Any = clone(self.numbers).fit(numbers) if numbers.size else None
        self.categories_ = {name: sorted(set(cells)) for name, cells in text.items()}
        self.commonest_ = {name: min(cells.mode(), default="") for name, cells in text.items()}
        self.sources_ = [*numbers, *(name for name, known in self.categories_.items() for _ in known)]
        return self

    def transform(self, X: Any) -> Array:
        """Encode rows.

        Parameters
        ----------
        X : DataFrame
            Rows with the training data's columns.

        Returns
        -------
        ndarray of shape (n_samples, len(sources_))
            The transformed numbers, then a column of 0 and 1 for each category.
        """
        check_is_fitted(self)
        numbers = self._check(X, reset=False).drop(columns=list(self.categories_))
        parts = [self.numbers_.transform(numbers)] if numbers.size else []
        for name, known in self.categories_.items():
            cells = X[name].astype(str).where(X[name].notna(), self.commonest_[name])
            alike = {name_key(category): category for category in known}
            meant = {cell: cell if cell in known else alike.get(name_key(cell)) for cell in cells.unique()}
            if unknown := [cell for cell in meant if meant[cell] is None]:
                message = f"Column {name!r} has categories that the model has not seen: {unknown[:10]}."
                warnings.warn(f"{message} They count as none of the known ones.", stacklevel=2)
            parts.append(np.equal.outer(cells.map(meant).to_numpy(object), np.array(known, dtype=object)))
        return np.hstack(parts, dtype=float)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """Return the names of the output columns, such as ``mass`` and ``island=Dream``."""
        encoded = [f"{name}={category}" for name, known in self.categories_.items() for category in known]
        return np.array([name for name in self.sources_ if name not in self.categories_] + encoded, object)

    def _check(self, X: Any, *, reset: bool) -> Any:
        if not hasattr(X, "select_dtypes"):
            raise ValueError("X must be a DataFrame, such as the frame of a table from load_table.")
        return validate_data(self, X, reset=reset, skip_check_array=True)
