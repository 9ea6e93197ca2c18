"""Give any learner the inner search that SEAML runs for itself."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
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

    ``widen`` gives further values of a parameter. While the best setting has the smallest or largest value
    tried, the search tries the next one beyond it, on the same folds and pairs.
    """

    def __init__(
        self,
        learner: Any,
        settings: Sequence[Mapping[str, Any]],
        *,
        search_tol: float,
        widen: Mapping[str, Sequence[float]] | None = None,
        random_state: Any = None,
    ) -> None:
        self.learner = learner
        self.settings = settings
        self.search_tol = search_tol
        self.widen = widen
        self.random_state = random_state

    def fit(self, X: Array, y: Array) -> Self:
        """Search and refit. ``y`` holds class numbers from 0."""
        rng = make_generator(self.random_state)
        uses_pairs = isinstance(self.learner, PairLearner)
        start, tried = deepcopy(rng), list(self.settings)
        rules = PAIR_RULES if uses_pairs else ("",)

        def search(indices: range, chosen: Sequence[str], rng: Any) -> dict[tuple[str, int], float]:
            def candidates(points: Array, classes: Array) -> Iterator[tuple[tuple[str, int], Array]]:
                for rule in rules:  # all pairs are drawn, so that a later search draws the same ones
                    pairs = sample_pairs(points, classes, rule=rule, random_state=rng) if rule else None
                    for index in indices if rule in chosen else ():
                        model = clone(self.learner).set_params(tol=self.search_tol, **tried[index])
                        model = model.fit_pairs(*pairs, X=points) if pairs else model.fit(points, classes)
                        yield (rule, index), model.components_

            return cross_validate(X, y, candidates, rng)

        scores = search(range(len(tried)), rules, rng)
        rule, index = max(scores, key=scores.__getitem__)
        while further := beyond_the_edge(tried[index], tried, self.widen or {}):
            tried.append(further)
            scores |= search(range(len(tried) - 1, len(tried)), [rule], deepcopy(start))
            rule, index = max(scores, key=scores.__getitem__)
        self.best_params_ = dict(tried[index])
        self.model_ = clone(self.learner)
        if uses_pairs:
            self.best_params_["pair_rule"] = rule
            self.model_.set_params(random_state=rng)
        self.converged_ = self.model_.set_params(**self.best_params_).fit(X, y).converged_
        return self

    def transform(self, X: Array) -> Array:
        return self.model_.transform(X)


def beyond_the_edge(
    best: Mapping[str, Any], tried: Sequence[Mapping[str, Any]], widen: Mapping[str, Sequence[float]]
) -> dict[str, Any] | None:
    """``best`` moved one of ``widen``'s values outwards, if it lies on an edge of what was ``tried``."""
    for name, values in widen.items():
        seen = [setting[name] for setting in tried]
        if best[name] == max(seen) and (above := [value for value in values if value > best[name]]):
            return {**best, name: min(above)}
        if best[name] == min(seen) and (below := [value for value in values if value < best[name]]):
            return {**best, name: max(below)}
    return None
