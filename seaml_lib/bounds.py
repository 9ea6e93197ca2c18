"""Bound rules: the squared distance that each pair should stay below or above.

A rule is called with the pairs' squared Euclidean distances and their labels, and returns one bound a pair:
an upper bound where the pair is similar, a lower bound where it is not. Any such function will do.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from seaml_lib.checks import check_number
from seaml_lib.linalg import Array

BoundRule = Callable[[Array, Array], Array]


@dataclass(frozen=True, kw_only=True)
class AdaptiveBounds:
    """The shrinkage-expansion rule, Eq. (3). With no arguments it is Eq. (4).

    A similar pair at squared distance D should shrink to ``f_s = D - D**(1/N_s) / D_c``, and a dissimilar one
    should expand to ``f_d = D + D_c / D**(1/N_d)``. Choose it when C cannot be tuned: it limits
    the harm of too large a C, most of all where a class has several clusters.

    The rule depends on the data's scale, which estimators fix with ``d_max``.

    Parameters
    ----------
    D_c : float, default=None
        At least 1. None means the largest squared distance of the pairs, D_max.
    N_s : float, default=1.0
        At least 1. Larger values shrink distances above 1 less.
    N_d : float, default=None
        Positive. None means ``1 / ln(D_c / (D_c - 2))``, which needs D_c > 2. From a D_c of about 2.1, it
        makes f_d exceed D_c.

    See Also
    --------
    FixedBounds : One bound for each kind of pair.

    References
    ----------
    Q. Wang, W. Zuo, L. Zhang and P. Li, "Shrinkage expansion adaptive metric learning", ECCV 2014.

    Examples
    --------
    >>> from seaml_lib import AdaptiveBounds
    >>> AdaptiveBounds()([1.0, 10.0, 1.0], [True, True, False]).tolist()
    [0.9, 9.0, 11.0]
    """

    D_c: float | None = None
    N_s: float = 1.0
    N_d: float | None = None

    def __post_init__(self) -> None:
        check_number(self.N_s, "N_s", at_least=1)
        if self.D_c is not None:
            check_number(self.D_c, "D_c", at_least=1)
        if self.N_d is not None:
            check_number(self.N_d, "N_d", above=0)

    def constants(self, d_max: float) -> tuple[float, float, float]:
        """D_c, N_s and N_d for pairs whose largest squared distance is ``d_max``."""
        D_c = d_max if self.D_c is None else self.D_c
        if self.N_d is not None and D_c >= 1:
            return D_c, self.N_s, self.N_d
        if D_c <= 2:
            source = "the largest squared pair distance" if self.D_c is None else "D_c"
            raise ValueError(
                f"The shrinkage-expansion rule is undefined here: {source} is {D_c:.4g}, and Eq. (4) needs "
                "it above 2. Scale the data up, or give D_c and N_d."
            )
        return D_c, self.N_s, float(-1 / np.log1p(-2 / D_c))

    def __call__(self, distances: Array, similar: Array) -> Array:
        distances = np.asarray(distances, dtype=float)
        D_c, N_s, N_d = self.constants(float(distances.max()))
        with np.errstate(divide="ignore", over="ignore"):  # a similar pair may have D = 0
            expanded = distances + D_c / distances ** (1 / N_d)
        shrunk = distances - distances ** (1 / N_s) / D_c
        return np.where(similar, shrunk, expanded)


@dataclass(frozen=True, kw_only=True)
class FixedBounds:
    """One bound for all similar pairs and one for all dissimilar pairs: Eq. (2).

    This is ITML's rule, and what the paper compares its own with. Choose it when each class can be drawn into
    one compact cluster.

    Parameters
    ----------
    upper : float, default=None
        u, the squared distance that similar pairs should stay below. None means the 5th percentile of the
        pairs' non-zero squared distances.
    lower : float, default=None
        l, the squared distance that dissimilar pairs should stay above. None means their 95th percentile.

    See Also
    --------
    AdaptiveBounds : A bound that depends on each pair's own distance.

    References
    ----------
    J. Davis, B. Kulis, P. Jain, S. Sra and I. Dhillon, "Information-theoretic metric learning", ICML 2007.

    Examples
    --------
    >>> from seaml_lib import FixedBounds
    >>> FixedBounds(upper=2.0, lower=8.0)([1.0, 10.0, 1.0], [True, True, False]).tolist()
    [2.0, 2.0, 8.0]
    """

    upper: float | None = None
    lower: float | None = None

    def __post_init__(self) -> None:
        if self.upper is not None:
            check_number(self.upper, "upper", at_least=0)
        if self.lower is not None:
            check_number(self.lower, "lower", above=0)

    def __call__(self, distances: Array, similar: Array) -> Array:
        distances = np.asarray(distances, dtype=float)
        low, high = np.percentile(distances[distances > 0], [5, 95])
        upper = low if self.upper is None else self.upper
        lower = high if self.lower is None else self.lower
        return np.where(similar, upper, lower)


@dataclass(frozen=True, kw_only=True)
class DrawnBounds:
    """Two curves given by their heights at a few knots: the playground's freehand rule.

    The knots are evenly spaced in plain distance, from zero to the longest pair, and the curves are straight
    between them in plain distance. The rule scales with the data.

    Parameters
    ----------
    upper_curve, lower_curve : sequence of float
        The squared bounds of similar and of dissimilar pairs at the knots, as multiples of D_max.

    Examples
    --------
    >>> rule = DrawnBounds(upper_curve=[0, 0.25], lower_curve=[1, 4])
    >>> rule(np.array([4.0, 16.0]), np.array([True, False])).tolist()
    [1.0, 64.0]
    """

    upper_curve: Sequence[float]
    lower_curve: Sequence[float]

    def __call__(self, distances: Array, similar: Array) -> Array:
        d_max = np.max(distances)
        positions = np.sqrt(distances / d_max)
        upper = _height_at(positions, self.upper_curve)
        lower = _height_at(positions, self.lower_curve)
        return d_max * np.where(similar, upper, lower)


def _height_at(positions: Array, curve: Sequence[float]) -> Array:
    """A drawn curve at positions from 0 to 1. It is straight between its knots before it is squared."""
    knots = np.linspace(0, 1, len(curve))
    return np.interp(positions, knots, np.sqrt(curve)) ** 2


def apply_rule(rule: BoundRule | None, distances: Array, similar: Array) -> Array:
    """One finite bound a pair, from ``rule`` or, if it is None, from ``AdaptiveBounds()``."""
    if rule is None:
        rule = AdaptiveBounds()
    if not callable(rule) or isinstance(rule, type):
        raise ValueError(f"bounds must be a rule such as AdaptiveBounds() or FixedBounds(), got {rule!r}.")
    values = np.asarray(rule(distances, similar), dtype=float)
    if values.shape != distances.shape:
        raise ValueError(f"The bound rule returned shape {values.shape} for {len(distances)} pairs.")
    if not np.isfinite(values).all():
        pair = int(np.isfinite(values).argmin())
        raise ValueError(
            f"The bound rule gives {values[pair]} for pair {pair}, whose squared distance is "
            f"{distances[pair]:.3g}. Leave that pair out, or use another rule."
        )
    return values
