"""ITML, and SEA-ITML: the same solver with the shrinkage-expansion bounds."""

from dataclasses import dataclass

from seaml_lib.bounds import AdaptiveBounds, BoundRule, FixedBounds, apply_rule
from seaml_lib.learners.base import PairLearner
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.solvers.baselines.result import BaselineResult


@dataclass(kw_only=True, eq=False, repr=False)
class _LogDetLearner(PairLearner):
    """What ITML and SEA-ITML share. Each gives its own ``_default_rule`` for the bounds."""

    gamma: float = 1.0
    bounds: BoundRule | None = None
    tol: float = 1e-4
    max_iter: int = 1000

    _positive = ("gamma", "tol")
    _counts = ("max_iter",)

    def _solve(self, differences: Array, similar: Array, weights: Array) -> BaselineResult:
        from seaml_lib.solvers.baselines.itml import solve_itml  # loads numba

        rule = self._default_rule if self.bounds is None else self.bounds
        bounds = apply_rule(rule, squared_norms(differences), similar)
        gamma = self.gamma * weights
        return solve_itml(differences, similar, bounds, gamma=gamma, tol=self.tol, max_iter=self.max_iter)


@dataclass(kw_only=True, eq=False, repr=False)
class ITML(_LogDetLearner):
    """Information-theoretic metric learning.

    Stays as near to the Euclidean metric as it can, in LogDet divergence, while similar pairs come within
    one squared distance and dissimilar pairs move beyond another. The metric has full rank, so choose it
    when Euclidean distance is already fair and pairs are few.

    Parameters
    ----------
    gamma : float, default=1.0
        The price of missing a bound. The time grows with 1 + gamma.
    bounds : callable, default=None
        The bound rule, which sees the pairs after any standardising. None means ``FixedBounds()``.
    tol : float, default=1e-4
        The relative duality gap at which to stop.
    max_iter : int, default=1000
        The most sweeps over the pairs.
    n_components : int, default=None
        Keep only this many directions: those in which the classes lie furthest apart under the metric.
    pair_rule : {"random", "near", "mixed"}, default="random"
        How ``fit`` draws pairs from class labels; see ``sample_pairs``.
    n_pairs : int, default=None
        How many pairs ``fit`` draws. The default depends on the rule and the rows.
    standardize : "auto" or bool, default="auto"
        Whether to divide each column by its standard deviation before learning. The division is folded into
        the metric. "auto" does so if the columns' ranges differ a hundredfold.
    random_state : int, Generator or None, default=None
        Seeds the drawing of pairs.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The linear map, in the data's own units: ``transform(X)`` is ``X @ components_.T``.
    column_scales_ : ndarray of shape (n_features,) or None
        What the columns were divided by; None if they kept their units.
    scale_ : float
        A pair has shrunk if its learned squared distance is below ``scale_`` times the Euclidean one, taken
        after that division.
    gap_ : float
        The relative duality gap that was reached.
    converged_ : bool
        Whether the solver reached its tolerance.
    n_iter_ : int
        The solver's iterations.

    References
    ----------
    J. V. Davis, B. Kulis, P. Jain, S. Sra and I. S. Dhillon, "Information-theoretic metric learning",
    ICML 2007.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from seaml_lib import ITML
    >>> X, y = load_iris(return_X_y=True)
    >>> learner = ITML(random_state=0).fit(X, y)
    >>> learner.transform(X).shape, learner.converged_
    ((150, 4), True)
    """

    _default_rule = FixedBounds()
    d_max = None  # percentile bounds follow the data's units by themselves


@dataclass(kw_only=True, eq=False, repr=False)
class SEAITML(_LogDetLearner):
    """ITML with the shrinkage-expansion bounds: Eq. (12), with each pair's slack starting at f_s or f_d.

    Choose it to see what the adaptive bounds change when the regulariser is ITML's.

    Parameters
    ----------
    gamma : float, default=1.0
        The price of missing a bound. The time grows with 1 + gamma.
    bounds : callable, default=None
        The bound rule, applied after the scaling to ``d_max``. None means ``AdaptiveBounds()``, Eq. (4).
    d_max : float or None, default=20.0
        The pairs are scaled to this largest squared distance, on which Eq. (4) depends. None takes the
        data as it is.
    tol : float, default=1e-4
        The relative duality gap at which to stop.
    max_iter : int, default=1000
        The most sweeps over the pairs.
    n_components : int, default=None
        Keep only this many directions: those in which the classes lie furthest apart under the metric.
    pair_rule : {"random", "near", "mixed"}, default="random"
        How ``fit`` draws pairs from class labels; see ``sample_pairs``.
    n_pairs : int, default=None
        How many pairs ``fit`` draws. The default depends on the rule and the rows.
    standardize : "auto" or bool, default="auto"
        Whether to divide each column by its standard deviation before learning. The division is folded into
        the metric. "auto" does so if the columns' ranges differ a hundredfold, unless d_max is None.
    random_state : int, Generator or None, default=None
        Seeds the drawing of pairs.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The linear map, in the data's own units: ``transform(X)`` is ``X @ components_.T``.
    column_scales_ : ndarray of shape (n_features,) or None
        What the columns were divided by; None if they kept their units.
    scale_ : float
        A pair has shrunk if its learned squared distance is below ``scale_`` times the Euclidean one, taken
        after that division.
    gap_ : float
        The relative duality gap that was reached.
    converged_ : bool
        Whether the solver reached its tolerance.
    n_iter_ : int
        The solver's iterations.

    References
    ----------
    Q. Wang, W. Zuo, L. Zhang and P. Li, "Shrinkage expansion adaptive metric learning", ECCV 2014.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from seaml_lib import SEAITML
    >>> X, y = load_iris(return_X_y=True)
    >>> learner = SEAITML(random_state=0).fit(X, y)
    >>> learner.transform(X).shape, learner.converged_
    ((150, 4), True)
    """

    d_max: float | None = 20.0

    _default_rule = AdaptiveBounds()
