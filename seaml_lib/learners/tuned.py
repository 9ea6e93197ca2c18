"""Give any transformer the inner search that SEAML runs for itself."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from typing import Any

from sklearn.base import clone
from sklearn.model_selection import ParameterGrid

from seaml_lib.learners.base import Learner, PairLearner
from seaml_lib.learners.selection import best, cross_validate
from seaml_lib.learners.supervision import LabelledRows, Map, Supervision
from seaml_lib.learners.units import divide_columns
from seaml_lib.learners.validation import make_generator, missing_seeds, sampling_settings
from seaml_lib.linalg import Array
from seaml_lib.pairs import PAIR_RULES


@dataclass(eq=False, repr=False)
class Tuned(Learner):
    """A transformer with the settings that serve nearest neighbours best on the training data.

    Each setting is scored by three-fold 3-NN cross-validation on at most 1,500 rows, and the winner is
    fitted on all rows. ``SEAML`` runs the same search for itself, so wrap any other method in ``Tuned`` to
    compare the two fairly. This library's pair learners try each setting with near and with random pairs,
    unless the learner or a setting says how to draw pairs.

    Parameters
    ----------
    learner : estimator
        Any scikit-learn transformer or pipeline of transformers that takes dense arrays.
    settings : list of dict, or dict of lists
        The parameters to try: one dict for each candidate, or a grid as in ``GridSearchCV``.
    search_tol : float, default=None
        The learner's ``tol`` during the search, where rough fits will do. The last fit keeps its own.
    widen : dict of lists, default=None
        Further values of a parameter. While the best setting has the smallest or the largest value tried, the
        search tries the next one beyond it, on the same folds and pairs.
    random_state : int, Generator or None, default=None
        Seeds the folds and the pairs, and a learner that has no seed of its own.

    Attributes
    ----------
    best_params_ : dict
        The winning setting; the first one if the data is too small to split.
    model_ : estimator
        The learner, fitted with ``best_params_``.
    converged_ : bool
        The same attribute of ``model_``; true if it has none.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    >>> from seaml_lib import Tuned
    >>> X, y = load_iris(return_X_y=True)
    >>> grid = {"shrinkage": [0.0, 1.0]}
    >>> tuned = Tuned(LinearDiscriminantAnalysis(solver="eigen"), grid, random_state=0).fit(X, y)
    >>> list(tuned.best_params_), tuned.transform(X).shape
    (['shrinkage'], (150, 2))
    """

    learner: Any
    settings: Sequence[Mapping[str, Any]] | Mapping[str, Sequence[Any]]
    _: KW_ONLY
    search_tol: float | None = None
    widen: Mapping[str, Sequence[float]] | None = None
    random_state: Any = None

    def _check_ready(self, X: Any) -> None:
        """What the rows may be is for the learner to say."""
        if isinstance(self.learner, type) or not hasattr(self.learner, "transform"):
            raise ValueError(f"learner must be a transformer, such as ITML(); got {self.learner!r}.")
        if not len(self.settings):
            raise ValueError("settings is empty. Give at least one, such as [{'gamma': 1.0}].")

    def _fit(self, data: LabelledRows) -> None:
        rng, learner = make_generator(self.random_state), clone(self.learner)
        settings = listed_settings(self.settings)
        models = [clone(learner).set_params(**setting) for setting in settings]
        shares_pairs = isinstance(learner, PairLearner) and not any(map(sampling_settings, models))
        rough = {} if self.search_tol is None else {"tol": self.search_tol}
        seed: dict[str, Any] = {"random_state": rng} if shares_pairs else {}
        if not shares_pairs and (unseeded := missing_seeds(learner)):
            seed = dict.fromkeys(unseeded, rng.integers(2**31))

        rules, start = PAIR_RULES if shares_pairs else ("",), deepcopy(rng)

        def search(first: int, wanted: Sequence[str], rng: Any) -> dict[tuple[str, int], float]:
            def candidates(train: LabelledRows) -> Iterator[tuple[tuple[str, int], Map]]:
                for rule in rules:  # all pairs are drawn, so that a later search draws the same ones
                    examples: Supervision = train
                    if rule:
                        scaled = train._replace(X=divide_columns(train.X, learner._scales_for(data.X)))
                        examples = scaled.draw_pairs(rule, None, rng)._replace(X=train.X)
                    for index in range(first, len(settings)) if rule in wanted else ():
                        model = clone(learner).set_params(**dict(settings[index]) | rough | seed)
                        yield (rule, index), examples.teach(model).transform

            return cross_validate(data.folds(rng), candidates)

        scores = search(0, rules, rng)
        rule, index = best(scores, ("", 0))
        while scores and (further := _beyond_the_edge(settings[index], settings, self.widen or {})):
            settings.append(further)
            scores |= search(len(settings) - 1, [rule], deepcopy(start))
            rule, index = best(scores, ("", 0))
        self.best_params_ = dict(settings[index]) | ({"pair_rule": rule} if rule else {})
        self.model_ = data.teach(learner.set_params(**seed | self.best_params_))
        self.converged_ = getattr(self.model_, "converged_", True)

    def _map(self, X: Array) -> Array:
        return self.model_.transform(X)

    @property
    def _n_features_out(self) -> int:
        return len(self.model_.get_feature_names_out())


def listed_settings(settings: Any) -> list[Mapping[str, Any]]:
    """One dict for each candidate, from either form that ``Tuned`` takes."""
    return list(ParameterGrid(settings) if isinstance(settings, Mapping) else settings)


def _beyond_the_edge(
    chosen: Mapping[str, Any], tried: Sequence[Mapping[str, Any]], widen: Mapping[str, Sequence[float]]
) -> dict[str, Any] | None:
    """``chosen`` moved one of ``widen``'s values outwards, if it lies on an edge of what was ``tried``."""
    for name, values in widen.items():
        if not all(name in setting for setting in tried):
            raise ValueError(f"To widen {name}, every one of the settings must give it a value.")
        seen = [setting[name] for setting in tried]
        if chosen[name] == max(seen) and (above := [value for value in values if value > chosen[name]]):
            return {**chosen, name: min(above)}
        if chosen[name] == min(seen) and (below := [value for value in values if value < chosen[name]]):
            return {**chosen, name: max(below)}
    return None
