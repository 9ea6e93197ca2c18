"""The LDML estimator."""

from typing import Any

from seaml_lib.checks import check_count, check_number
from seaml_lib.learners.base import PairLearner
from seaml_lib.learners.validation import PairData
from seaml_lib.linalg import Array, components_from_metric
from seaml_lib.solvers.baselines.ldml import solve_ldml


class LDML(PairLearner):
    """Logistic discriminant metric learning (Guillaumin, Verbeek and Schmid, 2009), with a ridge.

    A pair at learned squared distance D is similar with probability ``sigmoid(bias_ - D)``. The fit minimises
    ``||M||^2 / 2`` plus C times the negative log-likelihood, over PSD M, on pairs scaled to a largest squared
    distance of 10. The authors' model is the limit of large C, which has no optimum on separable pairs.

    Parameters
    ----------
    C : float
        The weight of the likelihood.
    tol : float
        The relative duality gap at which to stop.
    max_iter : int
        The most L-BFGS steps.
    pair_rule : {"random", "near"}
        How ``fit`` draws pairs from class labels.
    n_pairs : int, optional
        How many pairs ``fit`` draws.
    random_state : int, optional
        Seeds the drawing of pairs.

    Attributes
    ----------
    bias_ : float
    gap_ : float
        The relative duality gap reached.
    """

    d_max = 10.0
    _minds_units = True

    def __init__(
        self,
        *,
        C: float = 1.0,
        tol: float = 1e-4,
        max_iter: int = 2000,
        pair_rule: str = "random",
        n_pairs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.tol = tol
        self.max_iter = max_iter
        self.pair_rule = pair_rule
        self.n_pairs = n_pairs
        self.random_state = random_state

    def _check_parameters(self) -> None:
        check_number(self.C, "C", above=0)
        check_number(self.tol, "tol", above=0)
        check_count(self.max_iter, "max_iter")

    def _solve(self, pairs: PairData) -> tuple[Array, bool, int]:
        result = solve_ldml(
            pairs.differences, pairs.similar, self.C * pairs.weights, tol=self.tol, max_iter=self.max_iter
        )
        self.bias_, self.gap_ = result.bias, result.gap
        return components_from_metric(result.metric), result.converged, result.n_iter
