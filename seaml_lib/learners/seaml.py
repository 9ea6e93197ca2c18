"""SEAML as a scikit-learn estimator."""

import warnings
from collections.abc import Iterator, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from seaml_lib.bounds import BoundRule, apply_rule
from seaml_lib.checks import check_choice, check_count, check_number
from seaml_lib.learners.base import PairLearner, draw_pairs
from seaml_lib.learners.selection import cross_validate, cross_validate_pairs
from seaml_lib.learners.validation import PairData, all_or_nothing, check_labelled, make_generator
from seaml_lib.linalg import Array, components_from_metric, squared_norms
from seaml_lib.pairs import PAIR_RULES
from seaml_lib.solvers.seaml import SOLVERS, SEAMLResult, solve_seaml
from seaml_lib.solvers.seaml.losses import LOSSES
from seaml_lib.solvers.threads import threads_for

# The values of C that the search tries, as multiples of ``natural_C``, by the origin of the pairs.
C_FACTORS = {
    "near": (0.3, 3.0, 30.0, 300.0),
    "random": (3.0, 30.0, 300.0, 3000.0),
    "given": (0.3, 3.0, 30.0, 300.0),
}
# Neighbours settle long before the objective does, so the search solves roughly.
SEARCH_OPTIONS = {"tol": 2e-2, "max_iter": 50}


def natural_C(pairs: PairData, bounds: BoundRule | None, loss: str = "hinge") -> float:
    """The C that balances the two terms of Eq. (6), whatever the number of pairs and their scale.

    At this C, stretching the Euclidean metric until it meets the lower bounds on average costs about as much
    as violating them in full.
    """
    distances, dissimilar = squared_norms(pairs.differences), ~pairs.similar
    weights, lower = pairs.weights[dissimilar], apply_rule(bounds, distances, pairs.similar)[dissimilar]
    stretch = (weights @ lower) / (weights @ distances[dissimilar])
    return float(stretch**2 * pairs.differences.shape[1] / LOSSES[loss].total(lower, weights))


class SEAML(PairLearner):
    """Shrinkage-expansion adaptive metric learning (Wang, Zuo, Zhang and Li, ECCV 2014).

    Learns the Mahalanobis metric of Eq. (6): each similar pair's squared distance should shrink and each
    dissimilar pair's expand, to bounds that depend on the pair's own distance. With no arguments it chooses C
    and the pair rule by three-fold cross-validation on the training data. Standardise features that have
    different units first.

    Parameters
    ----------
    C : float or "auto"
        The cost of violated bounds. "auto" tries four values: by 3-NN on at most 1,500 rows in ``fit``, and
        by the area under the ROC curve in ``fit_pairs``.
    C_factors : sequence of float, optional
        The values that "auto" tries instead, as multiples of the C that balances the two terms of Eq. (6) on
        the pairs at hand. One value sets C with no search.
    pair_rule : {"auto", "near", "random"}
        How ``fit`` draws pairs from labels; see ``sample_pairs``. "auto" tries both.
    n_pairs : int, optional
        How many pairs ``fit`` draws.
    bounds : callable, optional
        The bound rule, applied to the scaled pairs. By default ``AdaptiveBounds()``, Eq. (4).
    d_max : float or None
        Eq. (4) depends on the data's scale, so one factor brings the largest squared pair distance to this
        value, and is folded into the metric. None takes the data as it is.
    n_components : int, optional
        Keep only this many of the metric's leading directions.
    loss : {"hinge", "squared_hinge", "logistic"}
        The paper uses the hinge.
    trace_penalty : float
        Adds ``trace_penalty * tr(M)``, on the scaled pairs, which lowers the rank.
    prior : float or array of shape (n_features, n_features), optional
        Pull M, on the scaled pairs, towards this metric instead of zero. A number multiplies the identity.
    solver : {"auto", "alternating", "alternating_plain", "sdp"}
        See ``solve_seaml``. The search always uses "auto".
    tol : float
        The relative duality gap of the final fit.
    max_iter : int
        The limit on the solver's iterations.
    random_state : int, Generator or None
        Seeds the pairs and the folds.

    Attributes
    ----------
    C_ : float
        The C that was used.
    pair_rule_ : str or None
        The pair rule that was used; None after ``fit_pairs``.
    gap_ : float
        The relative duality gap that was reached.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> X, y = load_iris(return_X_y=True)
    >>> SEAML(n_components=2, random_state=0).fit_transform(X, y).shape
    (150, 2)
    """

    _minds_units = True

    def __init__(
        self,
        *,
        C: float | str = "auto",
        C_factors: Sequence[float] | None = None,
        pair_rule: str = "auto",
        n_pairs: int | None = None,
        bounds: BoundRule | None = None,
        d_max: float | None = 50.0,
        n_components: int | None = None,
        loss: str = "hinge",
        trace_penalty: float = 0.0,
        prior: ArrayLike | None = None,
        solver: str = "auto",
        tol: float = 1e-5,
        max_iter: int = 20_000,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.C_factors = C_factors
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

    @all_or_nothing
    def fit(self, X: Any, y: Any) -> Self:
        """Learn from pairs drawn from the class labels ``y``."""
        X, classes = check_labelled(self, X, y)
        self._check_ready(X)
        rng = make_generator(self.random_state)
        # The search has its own stream, so that a refit with C_ and pair_rule_ draws the same pairs.
        search_rng = np.random.default_rng(rng.integers(2**63))
        with threads_for(X.shape[1]):
            rule, factor = self._search(X, classes, search_rng)
            pairs = draw_pairs(X, classes, rule, self.n_pairs, rng)
        self.pair_rule_: str | None = rule
        return self._fit_final(pairs, factor)

    def _fit_checked(self, pairs: PairData) -> Self:
        factors, scores = self._factors("given"), {}
        if len(factors) > 1:
            # Given pairs leave nothing else to chance, so the folds repeat even without a seed.
            rng = make_generator(0 if self.random_state is None else self.random_state)
            scores = cross_validate_pairs(pairs, lambda part: self._path(part, factors), rng)
        self.pair_rule_ = None
        return self._fit_final(pairs, max(scores, key=scores.__getitem__, default=factors[0]))

    def _fit_final(self, pairs: PairData, factor: float) -> Self:
        scaled, scale = pairs.scaled_to(self.d_max)
        result = self._solve_at(scaled, factor, solver=self.solver, tol=self.tol, max_iter=self.max_iter)
        self.C_, self.gap_ = result.C, result.gap
        return self._store(
            self._components(result), scale=scale, converged=result.converged, n_iter=result.n_iter
        )

    def _search(self, X: Array, classes: Array, rng: np.random.Generator) -> tuple[str, float]:
        """The pair rule, and the multiple of the natural C, which counts only if C is "auto"."""
        rules = PAIR_RULES if self.pair_rule == "auto" else (self.pair_rule,)
        grid = {rule: self._factors(rule) for rule in rules}

        def candidates(points: Array, labels: Array) -> Iterator[tuple[tuple[str, float], Array]]:
            share = None if self.n_pairs is None else max(self.n_pairs * len(points) // len(X), 2)
            for rule, factors in grid.items():
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", ".* pairs were asked for")  # the final draw says so
                    pairs = draw_pairs(points, labels, rule, share, rng)
                yield from (((rule, factor), components) for factor, components in self._path(pairs, factors))

        scores = cross_validate(X, classes, candidates, rng) if sum(map(len, grid.values())) > 1 else {}
        return max(scores, key=scores.__getitem__, default=(rules[0], grid[rules[0]][0]))

    def _factors(self, origin: str) -> Sequence[float]:
        if self.C != "auto":
            return [1.0]  # one fit, at the given C
        return C_FACTORS[origin] if self.C_factors is None else sorted(self.C_factors)

    def _path(self, pairs: PairData, factors: Sequence[float]) -> Iterator[tuple[float, Array]]:
        """Rough fits for rising C, each started from the last."""
        scaled, result = pairs.scaled_to(self.d_max)[0], None
        for factor in factors:
            result = self._solve_at(scaled, factor, warm_start=result, **SEARCH_OPTIONS)
            yield factor, self._components(result)

    def _solve_at(self, pairs: PairData, factor: float, **options: Any) -> SEAMLResult:
        C = factor * natural_C(pairs, self.bounds, self.loss) if self.C == "auto" else float(self.C)
        prior = (
            float(self.prior) * np.eye(self.n_features_in_) if isinstance(self.prior, Real) else self.prior
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the final fit gives its own
            return solve_seaml(
                pairs.differences,
                pairs.similar,
                C,
                bounds=self.bounds,
                sample_weight=pairs.weights,
                loss=self.loss,
                trace_penalty=self.trace_penalty,
                prior=prior,
                **options,
            )

    def _components(self, result: SEAMLResult) -> Array:
        return components_from_metric(result.metric)[: self.n_components]

    def _check_parameters(self) -> None:
        if not (isinstance(self.C, str) and self.C == "auto"):
            check_number(self.C, "C, if not 'auto',", above=0)
        if self.C_factors is not None:
            if self.C != "auto" or np.ndim(self.C_factors) != 1 or not len(self.C_factors):
                raise ValueError("C_factors must be a list of at least one number, and needs C='auto'.")
            for factor in self.C_factors:
                check_number(factor, "Each of C_factors", above=0)
        check_choice(self.pair_rule, "pair_rule", ("auto", *PAIR_RULES))
        check_choice(self.loss, "loss", LOSSES)
        check_choice(self.solver, "solver", SOLVERS)
        check_number(self.tol, "tol", above=0)
        check_count(self.max_iter, "max_iter")
        if self.n_pairs is not None:
            check_count(self.n_pairs, "n_pairs", at_least=2)
        if self.d_max is not None:
            check_number(self.d_max, "d_max", above=0)
        if self.n_components is not None:
            check_count(self.n_components, "n_components", at_most=self.n_features_in_)
        if isinstance(self.prior, Real):
            check_number(self.prior, "prior", at_least=0)
