"""The first step of ``AutoMetric``, which tames outliers, heavy tails and unlike units."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from seaml_lib.linalg import Array, typical_sizes

# asinh is nearly linear up to this many median deviations, which is 2.7 standard deviations of normal data.
_LINEAR_RANGE = 4


@dataclass(eq=False, repr=False)
class RobustColumns(TransformerMixin, BaseEstimator):
    """Clip columns whose medians are zero; with ``standardise``, compress their tails and scale them too.

    Each column is clipped at twice the range of its middle 98%, which leaves normal data untouched.
    """

    standardise: bool = True

    def fit(self, X: Array, y: None = None) -> Self:
        """Find each column's clipping limits, and its spread after clipping and compression."""
        # Rounding inwards leaves out at least one row at each end, however few rows there are.
        low = np.quantile(X, 0.01, axis=0, method="higher")
        high = np.quantile(X, 0.99, axis=0, method="lower")
        ranges = high - low
        # A column that is nearly constant has no range of its own, but its rare values may matter.
        widest = ranges.max() or np.inf
        margins = np.where(ranges > 0, ranges, widest) / 2
        self.low_ = low - margins
        self.high_ = high + margins
        self.unit_ = _LINEAR_RANGE * typical_sizes(X)
        spreads = self._compress(self._clip(X)).std(axis=0)
        self.spread_ = np.where(spreads > 0, spreads, 1.0)
        return self

    def transform(self, X: Array) -> Array:
        """The clipped rows; with ``standardise``, also compressed and scaled to unit variance."""
        clipped = self._clip(X)
        return self._compress(clipped) / self.spread_ if self.standardise else clipped

    def _clip(self, X: Array) -> Array:
        return np.clip(X, self.low_, self.high_)

    def _compress(self, X: Array) -> Array:
        """X with its tails drawn in: nearly linear below ``unit_``, and logarithmic beyond."""
        return np.arcsinh(X / self.unit_)
