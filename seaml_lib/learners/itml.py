"""ITML, and SEA-ITML: the same solver with the shrinkage-expansion bounds."""

from typing import Any, ClassVar

from seaml_lib.bounds import AdaptiveBounds, BoundRule, FixedBounds, apply_rule
from seaml_lib.checks import check_count, check_number
from seaml_lib.learners.base import PairLearner
from seaml_lib.learners.validation import PairData
from seaml_lib.linalg import Array, components_from_metric, squared_norms


class _LogDetLearner(PairLearner):
    _default_rule: ClassVar[FixedBounds | AdaptiveBounds]
    gamma: float
    bounds: BoundRule | None
    tol: float
    max_iter: int

    def _check_parameters(self) -> None:
        check_number(self.gamma, "gamma", above=0)
        check_number(self.tol, "tol", above=0)
        check_count(self.max_iter, "max_iter")
        if self.d_max is not None:
            check_number(self.d_max, "d_max", above=0)

    def _solve(self, pairs: PairData) -> tuple[Array, bool, int]:
        from seaml_lib.solvers.baselines.itml import solve_itml  # loads numba

        rule = self._default_rule if self.bounds is None else self.bounds
        result = solve_itml(
            pairs.differences,
            pairs.similar,
            apply_rule(rule, squared_norms(pairs.differences), pairs.similar),
            gamma=self.gamma * pairs.weights,
            tol=self.tol,
            max_iter=self.max_iter,
        )
        self.gap_ = result.gap
        return components_from_metric(result.metric), result.converged, result.n_iter


class ITML(_LogDetLearner):
    """Information-theoretic metric learning (Davis, Kulis, Jain, Sra and Dhillon, 2007).

    Stays as near to the Euclidean metric as it can, in LogDet divergence, while similar pairs come within
    one squared distance and dissimilar pairs move beyond another. The metric has full rank.

    Parameters
    ----------
    gamma : float
        The price of missing a bound. The time grows with 1 + gamma.
    bounds : bound rule, optional
        In the data's own units. By default ``FixedBounds()``.
    pair_rule : {"random", "near"}
    n_pairs : int, optional
        How ``fit`` draws pairs from class labels; see ``sample_pairs``.
    tol : float
        The relative duality gap at which to stop.
    max_iter : int
        The most sweeps over the pairs.
    random_state : int, optional
        Seeds the drawing of pairs.
    """

    _default_rule = FixedBounds()
    d_max = None  # percentile bounds follow the data's units by themselves

    def __init__(
        self,
        *,
        gamma: float = 1.0,
        bounds: BoundRule | None = None,
        pair_rule: str = "random",
        n_pairs: int | None = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
        random_state: Any = None,
    ) -> None:
        self.gamma = gamma
        self.bounds = bounds
        self.pair_rule = pair_rule
        self.n_pairs = n_pairs
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state


class SEAITML(_LogDetLearner):
    """ITML with the shrinkage-expansion bounds: Eq. (12), with each pair's slack starting at f_s or f_d.

    Parameters
    ----------
    gamma : float
        The price of missing a bound. The time grows with 1 + gamma.
    bounds : bound rule, optional
        Applied after the scaling to ``d_max``. By default ``AdaptiveBounds()``, which is Eq. (4).
    d_max : float or None
        The pairs are scaled to this largest squared distance, on which Eq. (4) depends. None takes the
        data as it is.
    pair_rule : {"random", "near"}
    n_pairs : int, optional
        How ``fit`` draws pairs from class labels; see ``sample_pairs``.
    tol : float
        The relative duality gap at which to stop.
    max_iter : int
        The most sweeps over the pairs.
    random_state : int, optional
        Seeds the drawing of pairs.
    """

    _default_rule = AdaptiveBounds()
    _minds_units = True

    def __init__(
        self,
        *,
        gamma: float = 1.0,
        bounds: BoundRule | None = None,
        d_max: float | None = 20.0,
        pair_rule: str = "random",
        n_pairs: int | None = None,
        tol: float = 1e-4,
        max_iter: int = 1000,
        random_state: Any = None,
    ) -> None:
        self.gamma = gamma
        self.bounds = bounds
        self.d_max = d_max
        self.pair_rule = pair_rule
        self.n_pairs = n_pairs
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state
