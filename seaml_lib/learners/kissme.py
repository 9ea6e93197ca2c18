"""The KISSME estimator."""

from typing import Any

from seaml_lib.checks import check_number
from seaml_lib.learners.base import PairLearner
from seaml_lib.learners.validation import PairData
from seaml_lib.linalg import Array, components_from_metric
from seaml_lib.solvers.baselines.kissme import solve_kissme


class KISSME(PairLearner):
    """The closed-form metric of Köstinger et al. (2012): M = [inv(S) - inv(D)]_+.

    S and D are the second moments of the similar and the dissimilar pairs' differences. It is the quickest
    learner here, and needs several times more pairs of each kind than features.

    Parameters
    ----------
    ridge : float
        Added to the diagonals of S and D, as a fraction of each feature's mean squared difference.
    pair_rule : {"random", "near"}
        How ``fit`` draws pairs from class labels.
    n_pairs : int, optional
        How many pairs ``fit`` draws.
    random_state : int, optional
        Seeds the drawing of pairs.
    """

    def __init__(
        self,
        *,
        ridge: float = 1e-3,
        pair_rule: str = "random",
        n_pairs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.ridge = ridge
        self.pair_rule = pair_rule
        self.n_pairs = n_pairs
        self.random_state = random_state

    def _check_parameters(self) -> None:
        check_number(self.ridge, "ridge", above=0)

    def _solve(self, pairs: PairData) -> tuple[Array, bool, int]:
        metric = solve_kissme(pairs.differences, pairs.similar, pairs.weights, ridge=self.ridge).metric
        return components_from_metric(metric), True, 1
