"""SEAML as a scikit-learn estimator."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from seaml_lib.bounds import BoundRule, apply_rule
from seaml_lib.checks import as_finite_floats, check_choice, check_count, check_number, is_auto
from seaml_lib.learners.base import PairLearner
from seaml_lib.learners.selection import cross_validate, linear_map
from seaml_lib.learners.supervision import LabelledRows, Map, PairedRows, Supervision
from seaml_lib.learners.validation import make_generator
from seaml_lib.linalg import Array, components_from_metric, squared_norms
from seaml_lib.pairs import ALL_PAIR_RULES, PAIR_RULES, scaled_to
from seaml_lib.solvers.seaml import SOLVERS, SEAMLResult, solve_seaml
from seaml_lib.solvers.seaml.losses import LOSSES
from seaml_lib.solvers.threads import WIDE, threads_for

# The values of C that the search tries, as multiples of the natural C, by the origin of the pairs.
C_FACTORS = {
    "near": (0.3, 3.0, 30.0, 300.0),
    "random": (3.0, 30.0, 300.0, 3000.0),
    "mixed": (3.0, 30.0, 300.0, 3000.0),
    "given": (0.3, 3.0, 30.0, 300.0),
}
# Neighbours settle long before the objective does, so the search solves roughly.
SEARCH_TOL = 2e-2
SEARCH_MAX_ITER = 50
# Above WIDE features a fit is dear. The search is rougher still, and stops at a fold of 300 held-out rows.
_WIDE_SEARCH_TOL = 0.1
_ROWS_FOR_ONE_FOLD = 900


class ScaledPairs(NamedTuple):
    """What the solver learns from: the pairs, with their differences scaled to ``d_max``."""

    differences: Array
    similar: Array
    weights: Array


class Setting(NamedTuple):
    """A point of the search: where the pairs come from, and C as a multiple of the natural C."""

    pair_rule: str
    C_factor: float


@dataclass(kw_only=True, eq=False, repr=False)
class SEAML(PairLearner):
    """Shrinkage-expansion adaptive metric learning.

    Learns the Mahalanobis metric of the paper's Eq. (6): each similar pair's squared distance should shrink
    and each dissimilar pair's expand, to bounds that depend on the pair's own distance. With no arguments it
    chooses C and the pair rule by three-fold cross-validation on the training data. Choose it for the
    paper's method, or for one matrix with a certificate of optimality; ``AutoMetric`` is usually more
    accurate.

    Parameters
    ----------
    C : float or "auto", default="auto"
        The cost of violated bounds. "auto" tries four values: by 3-NN on at most 1,500 rows in ``fit``, and
        by the area under the ROC curve in ``fit_pairs``. With more than 200 features and at least 900 rows,
        ``fit`` scores one of the three folds.
    C_factors : sequence of float, default=None
        The values that "auto" tries instead, as multiples of the C that balances the two terms of Eq. (6) on
        the pairs at hand. One value sets C with no search.
    pair_rule : {"auto", "near", "random", "mixed"}, default="auto"
        How ``fit`` draws pairs from labels; see ``sample_pairs``. "auto" tries "near" and "random".
    n_pairs : int, default=None
        How many pairs ``fit`` draws. The default depends on the rule and the rows.
    bounds : callable, default=None
        The bound rule, applied to the scaled pairs. None means ``AdaptiveBounds()``, Eq. (4).
    d_max : float or None, default=50.0
        Eq. (4) depends on the data's scale, so one factor brings the largest squared pair distance to this
        value, and is folded into the metric. None takes the data as it is.
    n_components : int, default=None
        Keep only this many directions: those of the metric's largest eigenvalues.
    loss : {"hinge", "squared_hinge", "logistic"}, default="hinge"
        The cost of a violation. The paper uses the hinge.
    trace_penalty : float, default=0.0
        Adds ``trace_penalty * tr(M)``, on the scaled pairs, which lowers the rank.
    prior : float or array of shape (n_features, n_features), default=None
        Pull M, on the scaled pairs, towards this metric instead of zero. A number multiplies the identity.
    solver : {"auto", "alternating", "alternating_plain", "sdp"}, default="auto"
        The solver of the final fit; see ``solve_seaml``. The search always uses "auto".
    tol : float, default=1e-5
        The relative duality gap of the final fit.
    max_iter : int, default=20000
        The limit on the solver's iterations.
    standardize : "auto" or bool, default="auto"
        Whether to divide each column by its standard deviation before learning. The division is folded into
        the metric. "auto" does so if the columns' ranges differ a hundredfold, unless d_max is None.
    random_state : int, Generator or None, default=None
        Seeds the pairs and the folds.

    Attributes
    ----------
    components_ : ndarray of shape (n_components, n_features)
        The linear map, in the data's own units: ``transform(X)`` is ``X @ components_.T``.
    column_scales_ : ndarray of shape (n_features,) or None
        What the columns were divided by; None if they kept their units.
    scale_ : float
        A pair has shrunk if its learned squared distance is below ``scale_`` times the Euclidean one, taken
        after that division.
    C_ : float
        The C that was used.
    C_factor_ : float
        The entry of ``C_factors`` that the search chose; 1 if C was given.
    pair_rule_ : str or None
        The pair rule that was used; None after ``fit_pairs``.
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
    >>> from seaml_lib import SEAML
    >>> X, y = load_iris(return_X_y=True)
    >>> SEAML(n_components=2, random_state=0).fit_transform(X, y).shape
    (150, 2)
    """

    C: float | str = "auto"
    C_factors: Sequence[float] | None = None
    pair_rule: str = "auto"
    bounds: BoundRule | None = None
    d_max: float | None = 50.0
    loss: str = "hinge"
    trace_penalty: float = 0.0
    prior: ArrayLike | None = None
    solver: str = "auto"
    tol: float = 1e-5
    max_iter: int = 20_000

    _positive = ("tol",)
    _counts = ("max_iter",)

    def _fit(self, data: Supervision) -> None:
        """Choose the pair rule and C by cross-validation, and then fit on all the data."""
        with threads_for(data.X.shape[1]):
            if isinstance(data, LabelledRows):
                rng = make_generator(self.random_state)
                # The search has its own stream, so that a refit with C_ and pair_rule_ draws the same pairs.
                search_rng = np.random.default_rng(rng.integers(2**63))
                rules = PAIR_RULES if self.pair_rule == "auto" else (self.pair_rule,)
                chosen = self._search(data, rules, search_rng)
                data = data.draw_pairs(chosen.pair_rule, self.n_pairs, rng)
            else:
                # Given pairs leave nothing else to chance, so the folds repeat even without a seed.
                chosen = self._search(data, ("given",), make_generator(self.random_state or 0))
        self.pair_rule_ = None if chosen.pair_rule == "given" else chosen.pair_rule
        self.C_factor_ = chosen.C_factor
        super()._fit(data)

    def _search(self, data: Supervision, rules: Sequence[str], rng: np.random.Generator) -> Setting:
        """The setting with the best score in cross-validation; the first one if the data cannot be split."""
        settings = [Setting(rule, factor) for rule in rules for factor in self._factors(rule)]
        if len(settings) == 1:
            return settings[0]
        folds: list[tuple[Supervision, Supervision]] = list(data.folds(rng))
        if not folds:
            return settings[0]
        if self._is_wide and isinstance(data, LabelledRows) and len(data.X) >= _ROWS_FOR_ONE_FOLD:
            folds = folds[:1]
        scores = cross_validate(folds, partial(self._rough_maps, rules=rules, n_rows=len(data.X), rng=rng))

        def merit(setting: Setting) -> tuple[float, int, float]:
            # Among equals the earlier rule wins, and then the smaller C. But on wide data equals share one
            # fit, and the largest wins: the final fit has more pairs, and needs it to meet their bounds.
            preferred_C = setting.C_factor if self._is_wide else -setting.C_factor
            return scores[setting], -rules.index(setting.pair_rule), preferred_C

        return max(settings, key=merit)

    def _rough_maps(
        self, train: Supervision, rules: Sequence[str], n_rows: int, rng: np.random.Generator
    ) -> list[tuple[Setting, Map]]:
        """Each setting with its map, fitted roughly on ``train``, a fold of data with ``n_rows`` in all."""
        # A fold draws its share of the pairs that were asked for.
        n_pairs = None if self.n_pairs is None else max(self.n_pairs * len(train.X) // n_rows, 2)
        maps = []
        for rule in rules:
            paired = train if isinstance(train, PairedRows) else train.draw_pairs(rule, n_pairs, rng)
            factors = self._factors(rule)
            for factor, result in zip(factors, self._rough_path(paired, factors), strict=True):
                components = components_from_metric(result.metric)[: self.n_components]
                maps.append((Setting(rule, factor), linear_map(components)))
        return maps

    def _rough_path(self, data: PairedRows, factors: Sequence[float]) -> list[SEAMLResult]:
        """A rough solution for each of the rising factors of C, each started from the last."""
        differences, _ = scaled_to(data.differences, self.d_max)
        pairs = ScaledPairs(differences, data.pairs.similar, data.weights)
        tol = _WIDE_SEARCH_TOL if self._is_wide else SEARCH_TOL
        may_stop_early = self._is_wide and self.loss == "hinge"
        path: list[SEAMLResult] = []
        for factor in factors:
            last = path[-1] if path else None
            if last is not None and may_stop_early and _meets_most_bounds(last, pairs.weights):
                path.append(last)  # a larger C would change little
            else:
                path.append(self._solve_at(pairs, factor, "auto", tol, SEARCH_MAX_ITER, warm_start=last))
        return path

    @property
    def _is_wide(self) -> bool:
        return self.n_features_in_ > WIDE

    def _factors(self, pair_rule: str) -> Sequence[float]:
        """The multiples of ``_natural_C`` that the search tries with this pair rule, in rising order."""
        if not is_auto(self.C):
            return [1.0]  # one fit, at the given C
        return C_FACTORS[pair_rule] if self.C_factors is None else sorted(self.C_factors)

    def _solve(self, differences: Array, similar: Array, weights: Array) -> SEAMLResult:
        """The final solution, at the C that the search chose."""
        pairs = ScaledPairs(differences, similar, weights)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # _store gives ours
            result = self._solve_at(pairs, self.C_factor_, self.solver, self.tol, self.max_iter)
        self.C_ = result.C
        return result

    def _solve_at(
        self,
        pairs: ScaledPairs,
        C_factor: float,
        solver: str,
        tol: float,
        max_iter: int,
        warm_start: SEAMLResult | None = None,
    ) -> SEAMLResult:
        """The solver's result at the user's C or, for "auto", at ``C_factor`` times ``_natural_C``."""
        C = C_factor * self._natural_C(pairs) if is_auto(self.C) else float(self.C)
        return solve_seaml(
            pairs.differences,
            pairs.similar,
            C,
            solver=solver,
            tol=tol,
            max_iter=max_iter,
            bounds=self.bounds,
            sample_weight=pairs.weights,
            loss=self.loss,
            trace_penalty=self.trace_penalty,
            prior=self._prior_matrix(),
            warm_start=warm_start,
        )

    def _prior_matrix(self) -> Array | None:
        """The prior as a matrix, for the columns as the solver sees them."""
        if self.prior is None:
            return None
        if isinstance(self.prior, Real):
            return float(self.prior) * np.eye(self.n_features_in_)
        prior = as_finite_floats(self.prior, "prior")
        if self.column_scales_ is None or prior.shape != (self.n_features_in_,) * 2:
            return prior  # the solver refuses a wrong shape
        return prior * np.outer(self.column_scales_, self.column_scales_)

    def _natural_C(self, pairs: ScaledPairs) -> float:
        """The C that balances the two terms of Eq. (6), whatever the number of pairs and their scale.

        At this C, stretching the Euclidean metric until it meets the lower bounds on average costs about as
        much as violating them in full.
        """
        distances = squared_norms(pairs.differences)
        dissimilar = ~pairs.similar
        weights = pairs.weights[dissimilar]
        lower_bounds = apply_rule(self.bounds, distances, pairs.similar)[dissimilar]
        stretch = (weights @ lower_bounds) / (weights @ distances[dissimilar])
        cost_of_stretching = stretch**2 * self.n_features_in_
        return float(cost_of_stretching / LOSSES[self.loss].total(lower_bounds, weights))

    def _reduce(self, components: Array, data: Supervision) -> Array:
        """The first ``n_components`` rows of the map, which have the metric's largest eigenvalues."""
        return components[: self.n_components]

    def _check_parameters(self) -> None:
        super()._check_parameters()
        if not is_auto(self.C):
            check_number(self.C, "C, if not 'auto',", above=0)
        if self.C_factors is not None:
            if not is_auto(self.C) or np.ndim(self.C_factors) != 1 or not len(self.C_factors):
                raise ValueError("C_factors must be a list of at least one number, and needs C='auto'.")
            for factor in self.C_factors:
                check_number(factor, "Each of C_factors", above=0)
        check_choice(self.pair_rule, "pair_rule", ("auto", *ALL_PAIR_RULES))
        check_choice(self.loss, "loss", LOSSES)
        check_choice(self.solver, "solver", SOLVERS)
        if self.n_pairs is not None:
            check_count(self.n_pairs, "n_pairs", at_least=2)
        if isinstance(self.prior, Real):
            check_number(self.prior, "prior", at_least=0)


def _meets_most_bounds(result: SEAMLResult, weights: Array) -> bool:
    """Whether the pairs that miss their bounds hold under a fifth of the sum of the Lagrange multipliers.

    With the hinge loss, these are the pairs whose multiplier has reached its cap, C times their weight.
    """
    multipliers = result.multipliers
    is_violated = multipliers > 0.99 * result.C * weights
    return bool(multipliers[is_violated].sum() < 0.2 * multipliers.sum())
