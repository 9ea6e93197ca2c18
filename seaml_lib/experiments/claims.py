"""From an effect and its interval to a verdict on a claim. The ``report`` notebook lists the claims."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from seaml_lib.experiments.significance import LEVEL, corrected_t_test

HOLDS, FAILS, INCONCLUSIVE, UNTESTED = "confirmed", "contradicted", "inconclusive", "untested"


class Effect(NamedTuple):
    """An estimate with a 90% interval, so that each end is a one-sided test at the 5% level.

    Examples
    --------
    >>> gain = Effect.over_sets([1.0, 2.0, 3.0])
    >>> print(gain, gain.verdict(), gain.verdict(claimed=2), gain.verdict(claimed=4))
    +2.0 (+0.3 to +3.7) confirmed inconclusive contradicted
    """

    estimate: float = np.nan
    low: float = np.nan
    high: float = np.nan

    @classmethod
    def from_error(cls, estimate: float, error: float, count: int) -> "Effect":
        """From the standard error of a mean of ``count`` differences. NaN stands for no spread at all."""
        reach = stats.t.ppf(1 - LEVEL, count - 1) * np.nan_to_num(error)
        return cls(float(estimate), float(estimate - reach), float(estimate + reach))

    @classmethod
    def over_sets(cls, differences: ArrayLike) -> "Effect":
        """From one paired difference for each data set."""
        values = np.asarray(differences, dtype=float)
        return cls.from_error(values.mean(), stats.sem(values), len(values))

    @classmethod
    def over_folds(cls, differences: ArrayLike) -> "Effect":
        """From one paired difference for each fold, corrected for the folds' shared training pairs."""
        values = np.asarray(differences, dtype=float)
        return cls.from_error(values.mean(), corrected_t_test(values, 1 / (len(values) - 1))[0], len(values))

    def verdict(self, claimed: float = 0.0) -> str:
        """On the claim that the effect exceeds ``claimed``. Only an interval below that contradicts it."""
        if np.isnan(self.estimate):
            return UNTESTED
        return HOLDS if self.low > claimed else FAILS if self.high < claimed else INCONCLUSIVE

    def __str__(self) -> str:
        return "{:+.1f} ({:+.1f} to {:+.1f})".format(*self)
