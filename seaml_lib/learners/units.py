"""The ``standardize`` parameter: whether a learner divides each column by its standard deviation first."""

from typing import Literal

import numpy as np
import scipy.sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from seaml_lib.checks import is_auto
from seaml_lib.learners.outliers import stray_rows
from seaml_lib.linalg import Array, Matrix

Standardize = bool | Literal["auto"]

# Standardised features, pixels and principal components stay well below this ratio of ranges.
_UNLIKE_RANGES = 100
_ROUNDING = 1e-13


def check_standardize(value: object) -> None:
    """Refuse anything but "auto", True and False."""
    if not is_auto(value) and not isinstance(value, bool | np.bool_):
        raise ValueError(f"standardize must be 'auto', True or False; got {value!r}.")


def column_scales(X: Matrix, standardize: Standardize) -> Array | None:
    """What to divide each column by, or None if the columns keep their own units."""
    if not standardize:
        return None
    if scipy.sparse.issparse(X):
        # Sparse columns are counts or weights of one kind, in which a rare word is no other unit.
        return None if standardize == "auto" else _sparse_scales(X)
    is_stray = stray_rows(X)
    typical = X[~is_stray] if is_stray.any() else X
    low = typical.min(axis=0)
    high = typical.max(axis=0)
    varies = _varying_columns(low, high)
    if standardize == "auto" and not _are_unlike((high - low)[varies]):
        return None
    return _fill_constants(typical.std(axis=0), varies)


def divide_columns(X: Matrix, scales: Array | None) -> Matrix:
    """X in the units that ``column_scales`` chose. Sparse X stays sparse."""
    if scales is None:
        return X
    if scipy.sparse.issparse(X):
        return X @ scipy.sparse.diags_array(1 / scales, format="csr")
    return X / scales


def _are_unlike(ranges: Array) -> bool:
    """Whether the widest column spans a hundred times as much as the narrowest quarter of the others."""
    ranges = np.sort(ranges)
    if len(ranges) < 2:
        return False
    narrow = np.quantile(ranges[:-1], 0.25)
    return bool(ranges[-1] > _UNLIKE_RANGES * narrow)


def _varying_columns(low: Array, high: Array) -> Array:
    """Whether each column, with these extremes, holds more than a constant and its rounding errors."""
    ranges = high - low
    own_size = np.maximum(np.abs(low), np.abs(high))
    # The widest column is no yardstick, since beside a time in nanoseconds all others look like rounding.
    second_widest = np.sort(ranges)[-2:][0]
    return ranges > _ROUNDING * np.maximum(own_size, second_widest)


def _sparse_scales(X: Matrix) -> Array:
    """The standard deviation of each column of a sparse matrix, or the largest for a constant column."""
    _, variances = mean_variance_axis(X, axis=0)
    return _fill_constants(np.sqrt(variances), variances > _ROUNDING**2 * variances.max())


def _fill_constants(deviations: Array, varies: Array) -> Array:
    """The deviations, with the largest for each constant column, so that its rounding errors stay small."""
    return np.where(varies, deviations, deviations.max() or 1.0)
