"""Tests for accuracies that were measured on overlapping splits of the same data."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from seaml_lib.linalg import Array

LEVEL = 0.05
_ROUNDING = 1e-6  # accuracies closer than this are equal


def corrected_t_test(differences: ArrayLike, test_to_train: float) -> tuple[float, float]:
    """The standard error and two-sided p-value of a mean paired difference (Nadeau and Bengio, 2003).

    Splits share rows, so the plain t-test finds any difference significant if given enough of them. The
    correction adds the ratio of test to training size to the usual 1/n.

    The same gain on every split has no spread to scale it by, so its p-value is the sign test's. With one
    split, or no difference on any, there is nothing to test, and both results are NaN.
    """
    values = np.asarray(differences, dtype=float)
    n = len(values)
    if n < 2 or np.abs(values).max() < _ROUNDING:
        return np.nan, np.nan
    if np.ptp(values) < _ROUNDING:
        return 0.0, 2 * 0.5**n
    error = float(np.sqrt((1 / n + test_to_train) * values.var(ddof=1)))
    t = values.mean() / error
    return error, float(2 * stats.t.sf(abs(t), df=n - 1))


def holm(p_values: ArrayLike) -> Array:
    """Holm's adjustment for making all these tests at once. A NaN counts as no test."""
    values = np.array(p_values, dtype=float)
    n_tests = np.count_nonzero(~np.isnan(values))
    smallest_first = np.argsort(values)[:n_tests]  # NaN sorts last
    tests_left = np.arange(n_tests, 0, -1)
    adjusted = np.maximum.accumulate(values[smallest_first] * tests_left)
    values[smallest_first] = np.minimum(adjusted, 1)
    return values


def signed_rank_test(differences: ArrayLike) -> float:
    """Wilcoxon's two-sided p-value for one difference a data set; 1 if all are zero."""
    values = np.round(np.asarray(differences, dtype=float), 6)
    if not values.any():
        return 1.0
    return float(stats.wilcoxon(values[values != 0]).pvalue)
