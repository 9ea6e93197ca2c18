"""Give any learner the inner search that SEAML runs for itself."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from sklearn.base import BaseEstimator, clone

from seaml_lib.learners.base import PairLearner
from seaml_lib.learners.selection import cross_validate
from seaml_lib.learners.validation import make_generator
from seaml_lib.linalg import Array
from seaml_lib.pairs import PAIR_RULES, sample_pairs


class Tuned(BaseEstimator):
    """``learner`` with the best of ``settings`` by three-fold 3-NN cross-validation on the training data.

    A pair learner tries each setting with near and with random pairs. The search stops its fits at
    ``search_tol``; the last fit, on all training rows, keeps the learner's own ``tol``.
    """

    def __init__(
        self,
        learner: Any,
        settings: Sequence[Mapping[str, Any]],
        *,
        search_tol: float,
        random_state: Any = None,
    ) -> None:
        self.learner = learner
        self.settings = settings
        self.search_tol = search_tol
        self.random_state = random_state

    def fit(self, X: Array, y: Array) -> Self:
        """Search and refit. ``y`` holds class numbers from 0."""
        rng = make_generator(self.random_state)
        uses_pairs = isinstance(self.learner, PairLearner)

        def candidates(points: Array, classes: Array) -> Iterator[tuple[tuple[str, int], Array]]:
            for rule in PAIR_RULES if uses_pairs else ("",):
                pairs = sample_pairs(points, classes, rule=rule, random_state=rng) if uses_pairs else None
                for index, setting in enumerate(self.settings):
                    model = clone(self.learner).set_params(tol=self.search_tol, **setting)
                    model = model.fit(points, classes) if pairs is None else model.fit_pairs(*pairs, X=points)
                    yield (rule, index), model.components_

        scores = cross_validate(X, y, candidates, rng)
        rule, index = max(scores, key=scores.__getitem__)
        self.best_params_ = dict(self.settings[index])
        self.model_ = clone(self.learner)
        if uses_pairs:
            self.best_params_["pair_rule"] = rule
            self.model_.set_params(random_state=rng)
        self.converged_ = self.model_.set_params(**self.best_params_).fit(X, y).converged_
        return self

    def transform(self, X: Array) -> Array:
        return self.model_.transform(X)
