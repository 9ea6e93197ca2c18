"""The first step for a table that has columns of categories."""

import warnings
from dataclasses import dataclass
from numbers import Real
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from seaml_lib.linalg import Array
from seaml_lib.spelling import category_key, name_key, plain_spelling

Rows = pd.DataFrame | ArrayLike


@dataclass(eq=False, repr=False)
class CategoryEncoder(TransformerMixin, BaseEstimator):
    """One-hot encode a DataFrame's columns of text, and pass its numbers through a transformer.

    The output is that of a ``ColumnTransformer`` with ``numbers`` for the numeric columns, followed by
    ``SimpleImputer(strategy="most_frequent")`` and ``OneHotEncoder(handle_unknown="ignore")`` for the others.
    Choose this class when the model is to be saved with ``save_model``, or when new rows may spell a category
    differently: in another letter case, without accents, or as 2.0 for 2. An unknown category becomes a row
    of zeros and is named in a warning.

    Parameters
    ----------
    numbers : transformer or "passthrough"
        For the numeric columns, such as ``StandardScaler()``. It must give one column for each that it takes.

    Attributes
    ----------
    numbers_ : transformer or None
        The fitted copy of ``numbers``, or None for "passthrough" and if no column is numeric.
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

    numbers: BaseEstimator | Literal["passthrough"]

    def fit(self, X: Rows, y: ArrayLike | None = None) -> Self:
        """Find the categories, and fit ``numbers``.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Every column that is neither numeric nor boolean holds categories.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted encoder.
        """
        frame = self._as_frame(X, reset=True)
        numbers = frame.select_dtypes(["number", "bool"])
        self.numbers_: BaseEstimator | None = None
        if numbers.size and self.numbers != "passthrough":
            self.numbers_ = clone(self.numbers).fit(numbers)
        self.categories_: dict[str, list[str]] = {}
        self.commonest_: dict[str, str] = {}
        self.sources_ = list(numbers.columns)
        for name in frame.columns.drop(numbers.columns):
            cells = frame[name].astype(object).dropna().map(_as_text)
            self.categories_[name] = sorted(set(cells))
            self.commonest_[name] = min(cells.mode(), default="")
            self.sources_ += [name] * len(self.categories_[name])
        return self

    def transform(self, X: Rows) -> Array:
        """Encode rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            New rows. A DataFrame's features are found by name, and its other columns are ignored.

        Returns
        -------
        ndarray of shape (n_samples, n_features_out)
            The transformed numbers, then a column of 0 and 1 for each category.
        """
        check_is_fitted(self)
        frame = self._as_frame(X, reset=False)
        numbers = frame.drop(columns=list(self.categories_))
        mapped = numbers if self.numbers_ is None else self.numbers_.transform(numbers)
        encoded = [self._one_hot(name, frame[name]) for name in self.categories_]
        return np.hstack([np.asarray(mapped, dtype=float), *encoded])

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Array:
        """Return the names of the output columns, such as ``mass`` and ``island=Dream``."""
        check_is_fitted(self)
        names = [str(name) for name in self.sources_ if name not in self.categories_]
        for name, known in self.categories_.items():
            names += [f"{name}={category}" for category in known]
        return np.array(names, dtype=object)

    def _as_frame(self, X: Rows, *, reset: bool) -> pd.DataFrame:
        """X as a checked frame. ``reset`` notes its columns, for a fit; otherwise they must be the fit's."""
        if isinstance(X, pd.DataFrame):
            if not reset:
                X = find_features(X, feature_names(self))
            frame = validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            cells = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite="allow-nan")
            frame = pd.DataFrame(cells).infer_objects()
        names = feature_names(self)
        return frame.set_axis(names, axis="columns") if names else frame

    def _one_hot(self, name: str, cells: pd.Series) -> Array:
        """A boolean column for each known category of column ``name``. Gaps count as the commonest."""
        known = self.categories_[name]
        filled = cells.astype(object).where(cells.notna(), self.commonest_[name])
        codes, values = pd.factorize(filled)
        positions = np.array([_find_category(value, known) for value in values], dtype=int)
        unknown = [_as_text(value) for value in values[positions < 0]]
        if unknown:
            warnings.warn(
                f"Column {name!r} has categories that the model has not seen: {unknown[:10]}. They count as "
                "none of the known ones.",
                stacklevel=4,
            )
        return np.equal.outer(positions[codes], np.arange(len(known)))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        tags.input_tags.allow_nan = True
        return tags


def _as_text(value: object) -> str:
    """A category's name. A gap turns a column of integers into floats, so 2.0 is called 2."""
    return plain_spelling(str(value))


def _find_category(value: object, known: list[str]) -> int:
    """The position of the category that a value spells, or -1."""
    text = _as_text(value)
    if text in known:
        return known.index(text)
    for position, category in enumerate(known):
        if category_key(category) == category_key(text):
            return position
    if isinstance(value, Real):  # pandas reads the codes 007 and 1.50 as numbers
        as_numbers = list(pd.to_numeric(pd.Series(known), errors="coerce"))
        if value in as_numbers:
            return as_numbers.index(value)
    return -1


def feature_names(step: BaseEstimator) -> list[str]:
    """The names of the columns that a step was fitted on. Empty if they had none."""
    return list(step.feature_names_in_) if hasattr(step, "feature_names_in_") else []


def find_features(X: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """The columns that have these names, in their order. With no names, all of them.

    As in ``load_table``, letter case, spaces and underscores do not matter.
    """
    if not names or list(X.columns) == names:
        return X
    headings = [str(heading) for heading in X.columns]
    positions = []
    for name in names:
        matches = [j for j, heading in enumerate(headings) if heading == name]
        if not matches:
            matches = [j for j, heading in enumerate(headings) if name_key(heading) == name_key(name)]
        if len(matches) != 1:
            raise ValueError(
                f"X needs one column named {name!r}, but has {len(matches)}. Its columns: {headings[:30]}."
            )
        positions.append(matches[0])
    return X.iloc[:, positions].set_axis(names, axis="columns")
