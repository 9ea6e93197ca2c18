"""DML-eig as an estimator."""

from typing import Any

from seaml_lib.checks import check_count, check_number
from seaml_lib.learners.base import PairLearner
from seaml_lib.learners.validation import PairData
from seaml_lib.linalg import Array, components_from_metric
from seaml_lib.solvers.baselines.dml_eig import solve_dml_eig


class DMLEig(PairLearner):
    """Distance metric learning with eigenvalue optimisation (Ying and Li, 2012).

    Maximises a soft minimum of the dissimilar pairs' squared distances while the similar pairs' mean
    squared distance is held fixed.

    Parameters
    ----------
    smoothing : float
        The soft minimum's temperature, relative to a typical dissimilar distance. Towards 0 only the closest
        pairs count; as it grows, all count alike and the metric falls to rank 1.
    ridge : float
        Added to the similar pairs' scatter, relative to its mean eigenvalue.
    pair_rule : {"random", "near"}
    n_pairs : int, optional
        How ``fit`` draws pairs from class labels; see ``sample_pairs``.
    tol : float
        The relative duality gap at which to stop.
    max_iter : int
        The most L-BFGS steps.
    random_state : int, optional
        Seeds the drawing of pairs.
    """

    _minds_units = True

    def __init__(
        self,
        *,
        smoothing: float = 0.3,
        ridge: float = 0.3,
        pair_rule: str = "random",
        n_pairs: int | None = None,
        tol: float = 1e-3,
        max_iter: int = 2000,
        random_state: Any = None,
    ) -> None:
        self.smoothing = smoothing
        self.ridge = ridge
        self.pair_rule = pair_rule
        self.n_pairs = n_pairs
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def _check_parameters(self) -> None:
        check_number(self.smoothing, "smoothing", above=0)
        check_number(self.ridge, "ridge", above=0)
        check_number(self.tol, "tol", above=0)
        check_count(self.max_iter, "max_iter")

    def _solve(self, pairs: PairData) -> tuple[Array, bool, int]:
        result = solve_dml_eig(
            pairs.differences,
            pairs.similar,
            sample_weight=pairs.weights,
            smoothing=self.smoothing,
            ridge=self.ridge,
            tol=self.tol,
            max_iter=self.max_iter,
        )
        self.gap_ = result.gap
        return components_from_metric(result.metric), result.converged, result.n_iter
