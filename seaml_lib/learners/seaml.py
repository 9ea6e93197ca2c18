"""SEAML as a scikit-learn estimator."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from seaml_lib.bounds import BoundRule, apply_rule
from seaml_lib.checks import as_finite_floats, check_choice, check_count, check_number
from seaml_lib.learners.base import PairLearner, draw_pairs
from seaml_lib.learners.selection import cross_validate
from seaml_lib.learners.validation import PairData, check_labelled, make_generator
from seaml_lib.linalg import Array, components_from_metric, squared_norms
from seaml_lib.pairs import PAIR_RULES
from seaml_lib.solvers.seaml import SEAMLResult, solve_seaml

# The values of C that the search tries, as multiples of ``natural_C``.
C_FACTORS = (0.1, 1.0, 10.0, 100.0)
SEARCH_TOL = 1e-2


def natural_C(pairs: PairData, bounds: BoundRule | None) -> float:
    """The C at which the regulariser of a metric that meets the lower bounds on average equals their cost."""
    distances, dissimilar = squared_norms(pairs.differences), ~pairs.similar
    weights = pairs.weights[dissimilar]
    demand = weights @ apply_rule(bounds, distances, pairs.similar)[dissimilar]
    stretch = demand / (weights @ distances[dissimilar])
    return float(stretch**2 * pairs.differences.shape[1] / demand)


class SEAML(PairLearner):
    """Shrinkage-expansion adaptive metric learning: Eq. (6) of Wang, Zuo, Zhang and Li (2014)."""

    def __init__(
        self,
        *,
        C: float | str = "auto",
        pair_rule: str = "auto",
        n_pairs: int | None = None,
        bounds: BoundRule | None = None,
        d_max: float | None = 20.0,
        n_components: int | None = None,
        loss: str = "hinge",
        trace_penalty: float = 0.0,
        prior: ArrayLike | None = None,
        solver: str = "auto",
        tol: float = 1e-4,
        max_iter: int = 20_000,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.pair_rule = pair_rule
        self.n_pairs = n_pairs
        self.bounds = bounds
        self.d_max = d_max
        self.n_components = n_components
        self.loss = loss
        self.trace_penalty = trace_penalty
        self.prior = prior
        self.solver = solver
        self.tol = tol
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from pairs drawn from the class labels ``y``."""
        X, classes = check_labelled(self, X, y)
        self._check_ready()
        rng = make_generator(self.random_state)
        rule = "random" if self.pair_rule == "auto" else self.pair_rule
        return self._fit_checked(draw_pairs(X, classes, rule, self.n_pairs, rng))

    def _check_parameters(self) -> None:
        if self.C != "auto":
            check_number(self.C, "C", above=0)

    def _solve(self, pairs: PairData) -> tuple[Array, bool, int]:
        C = 10 * natural_C(pairs, self.bounds) if self.C == "auto" else self.C
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            r = solve_seaml(pairs.differences, pairs.similar, C, self.solver, self.tol, bounds=self.bounds, max_iter=self.max_iter,
                sample_weight=pairs.weights, loss=self.loss, trace_penalty=self.trace_penalty, prior=self.prior)
        self.C_, self.gap_ = C, r.gap
        return components_from_metric(r.metric)[: self.n_components], r.converged, r.n_iter
