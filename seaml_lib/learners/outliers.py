"""Rows that lie so far from the rest that they alone would decide a metric."""

import warnings

import numpy as np
import scipy.sparse

from seaml_lib.checks import DataWarning
from seaml_lib.learners.supervision import Supervision
from seaml_lib.linalg import Array, Matrix, squared_norms

# In units of the median distance from the centre. The skewed tables of Table 1 stay below it.
_FAR_OUT = 30
# If a larger share of the rows is far out, they are a cluster or a long tail, and no accident.
_STRAY_SHARE = 0.02
_CENTRE_SAMPLE_ROWS = 200


def without_strays(data: Supervision) -> Supervision:
    """The data without the few rows that lie far out, with a warning. A whole far class stays."""
    strays = data.used_rows[stray_rows(data.used_X)]
    others = data.without_rows(strays) if len(strays) else None
    if others is None:
        return data
    warnings.warn(
        f"Left out {len(strays)} row(s) that lie over {_FAR_OUT} times as far from the centre as a typical "
        f"one, starting with row {strays[0]} (counted from 0). Check their values.",
        DataWarning,
        stacklevel=5,
    )
    return others


def stray_rows(X: Matrix) -> Array:
    """Whether each row is one of a few that lie thirty times as far from the centre as a typical one."""
    n_rows = X.shape[0]
    if scipy.sparse.issparse(X):
        return np.zeros(n_rows, dtype=bool)  # sparse rows are counts, and a long document is no accident
    # A rough centre will do, and the median of all rows would slow a quick fit by a fifth.
    centre = np.median(X[:: n_rows // _CENTRE_SAMPLE_ROWS + 1], axis=0)
    lengths = np.sqrt(squared_norms(X - centre))
    if not lengths.any():
        return np.zeros(n_rows, dtype=bool)
    is_far = lengths > _FAR_OUT * np.median(lengths[lengths > 0])
    if is_far.sum() > max(1, _STRAY_SHARE * n_rows):
        return np.zeros(n_rows, dtype=bool)
    return is_far
