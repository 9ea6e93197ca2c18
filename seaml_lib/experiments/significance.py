"""Tests for accuracies that were measured on overlapping splits of the same data."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from seaml_lib.linalg import Array

LEVEL = 0.05


def corrected_t_test(differences: ArrayLike, test_to_train: float) -> tuple[float, float]:
    """The standard error and two-sided p-value of a mean paired difference (Nadeau and Bengio, 2003).

    Splits share rows, so the plain t-test finds any difference significant if given enough of them. The
    correction adds the ratio of test to training size to the usual 1/n. Both are NaN if the differences
    show no spread, as for a single split.
    """
    values = np.asarray(differences, dtype=float)
    if len(values) < 2 or np.ptp(values) < 1e-6:
        return np.nan, np.nan
    error = float(np.sqrt((1 / len(values) + test_to_train) * values.var(ddof=1)))
    return error, float(2 * stats.t.sf(abs(values.mean()) / error, len(values) - 1))


def holm(p_values: ArrayLike) -> Array:
    """Holm's adjustment for making all these tests at once. A NaN counts as no test."""
    values = np.array(p_values, dtype=float)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    values[order] = np.minimum(np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1)), 1)
    return values


def signed_rank_test(differences: ArrayLike) -> float:
    """Wilcoxon's two-sided p-value for one difference a data set; 1 if all are zero."""
    values = np.round(np.asarray(differences, dtype=float), 6)
    return float(stats.wilcoxon(values[values != 0]).pvalue) if values.any() else 1.0
