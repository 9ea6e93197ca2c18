"""From an effect and its interval to a verdict on a claim. The ``report`` notebook lists the claims."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from seaml_lib.experiments.significance import LEVEL, corrected_t_test

HOLDS = "confirmed"
FAILS = "contradicted"
NO_GAIN = "no gain above"
INCONCLUSIVE = "inconclusive"
UNTESTED = "untested"
NARROW = 1.0  # an interval within this many points of zero is a finding, and not a lack of evidence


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
        half_width = stats.t.ppf(1 - LEVEL, count - 1) * np.nan_to_num(error)
        return cls(float(estimate), float(estimate - half_width), float(estimate + half_width))

    @classmethod
    def over_sets(cls, differences: ArrayLike) -> "Effect":
        """From one paired difference for each data set."""
        values = np.asarray(differences, dtype=float)
        return cls.from_error(values.mean(), stats.sem(values), len(values))

    @classmethod
    def over_folds(cls, differences: ArrayLike) -> "Effect":
        """From one paired difference for each fold, corrected for the folds' shared training pairs."""
        values = np.asarray(differences, dtype=float)
        error, _ = corrected_t_test(values, test_to_train=1 / (len(values) - 1))
        return cls.from_error(values.mean(), error, len(values))

    def verdict(self, claimed: float = 0.0) -> str:
        """Judge the claim that the effect exceeds ``claimed``, by one rule for success and failure."""
        if np.isnan(self.estimate):
            return UNTESTED
        if self.low > claimed:
            return HOLDS
        if self.high < claimed:
            return FAILS
        if claimed == 0 and max(-self.low, self.high) <= NARROW:
            return f"{NO_GAIN} {self.ceiling:.1f}"
        return INCONCLUSIVE

    @property
    def ceiling(self) -> float:
        """The interval's upper end, rounded up to a tenth."""
        return math.ceil(10 * self.high) / 10

    def __str__(self) -> str:
        return f"{self.estimate:+z.1f} ({self.low:+z.1f} to {self.high:+z.1f})"


def covering(effects: Sequence[Effect]) -> Effect:
    """The effect when any of several conditions could be the paper's.

    The interval covers them all, so a verdict has to hold under each. The estimate is their median.
    """
    estimate = np.median([effect.estimate for effect in effects])
    low = min(effect.low for effect in effects)
    high = max(effect.high for effect in effects)
    return Effect(float(estimate), low, high)


def least(effects: Sequence[Effect], count: int) -> Effect:
    """The smallest of several effects, for a claim that all are large. Each rests on ``count`` differences.

    To confirm the claim, every comparison has to succeed. One failure would contradict it, and many
    comparisons give many chances of one, so the upper end has Bonferroni's correction.
    """
    widening = stats.t.ppf(1 - LEVEL / len(effects), count - 1) / stats.t.ppf(1 - LEVEL, count - 1)
    estimate = min(effect.estimate for effect in effects)
    low = min(effect.low for effect in effects)
    high = min(effect.estimate + widening * (effect.high - effect.estimate) for effect in effects)
    return Effect(estimate, low, float(high))


def greatest(effects: Sequence[Effect], count: int) -> Effect:
    """The largest of several effects, for a claim that some are large. It is the mirror image of `least`."""
    return _negated(least([_negated(effect) for effect in effects], count))


def _negated(effect: Effect) -> Effect:
    return Effect(-effect.estimate, -effect.high, -effect.low)
