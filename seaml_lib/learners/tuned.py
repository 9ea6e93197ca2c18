"""Give any transformer the inner search that SEAML runs for itself."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.model_selection import ParameterGrid

from seaml_lib.learners.base import Learner, PairLearner
from seaml_lib.learners.selection import quiet_fits
from seaml_lib.learners.supervision import LabelledRows, Supervision
from seaml_lib.learners.units import divide_columns
from seaml_lib.learners.validation import RandomState, make_generator, missing_seeds, sampling_settings
from seaml_lib.linalg import Array, Matrix
from seaml_lib.pairs import PAIR_RULES

Setting = Mapping[str, object]
Settings = Sequence[Setting] | Mapping[str, Sequence[object]]


class Fold(NamedTuple):
    """A split of the rows, with the examples of its training part: pairs by one rule, or else the rows."""

    train: LabelledRows
    held: LabelledRows
    examples: Supervision


class Trial(NamedTuple):
    """A setting, the rule that drew its pairs if the search did, and its mean score over the folds."""

    setting: Setting
    pair_rule: str | None
    score: float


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
        The learner, fitted with ``best_params_``. A clone of it repeats that fit.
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

    learner: BaseEstimator
    settings: Settings
    _: KW_ONLY
    search_tol: float | None = None
    widen: Mapping[str, Sequence[float]] | None = None
    random_state: RandomState = None

    def _check_ready(self, X: Matrix) -> None:
        """Refuse a learner that is no transformer, and empty settings. The learner checks the rows itself."""
        if isinstance(self.learner, type) or not hasattr(self.learner, "transform"):
            raise ValueError(f"learner must be a transformer, such as ITML(); got {self.learner!r}.")
        if not len(self.settings):
            raise ValueError("settings is empty. Give at least one, such as [{'gamma': 1.0}].")

    def _fit(self, data: Supervision) -> None:
        """Cross-validate the settings on a seeded copy of the learner, and fit the winner on all rows."""
        assert isinstance(data, LabelledRows)
        rng = make_generator(self.random_state)
        settings = listed_settings(self.settings)
        learner = clone(self.learner)
        draws_pairs = self._draws_pairs(settings)
        if draws_pairs:
            learner.set_params(random_state=rng)
        elif missing_seeds(learner):
            learner.set_params(**dict.fromkeys(missing_seeds(learner), rng.integers(2**31)))

        with quiet_fits():
            folds = _folds_with_pairs(data, learner, rng) if draws_pairs else _folds_with_labels(data, rng)
            winner = self._search(learner, settings, folds)
        self.best_params_ = dict(winner.setting)
        if winner.pair_rule is not None:
            self.best_params_["pair_rule"] = winner.pair_rule

        rng_before_fit = deepcopy(rng)
        self.model_ = data.teach(learner.set_params(**self.best_params_))
        if self.model_.get_params().get("random_state") is rng:
            self.model_.set_params(random_state=rng_before_fit)  # so that a clone repeats this fit
        self.converged_ = getattr(self.model_, "converged_", True)

    def _draws_pairs(self, settings: Sequence[Setting]) -> bool:
        """Whether the search chooses the pair rule, as it does unless the user said how to draw pairs."""
        models = [clone(self.learner).set_params(**setting) for setting in settings]
        user_chose = any(sampling_settings(model) for model in models)
        return isinstance(self.learner, PairLearner) and not user_chose

    def _search(
        self, learner: BaseEstimator, settings: list[Setting], folds: Mapping[str | None, list[Fold]]
    ) -> Trial:
        """The trial with the best score, and the earliest among equals. ``folds`` are by pair rule."""
        if not any(folds.values()):
            return Trial(settings[0], None, np.nan)
        trials = [self._try(learner, setting, rule, folds[rule]) for rule in folds for setting in settings]
        while True:
            winner = max(trials, key=lambda trial: trial.score)
            tried = [trial.setting for trial in trials]
            further = _beyond_the_edge(winner.setting, tried, self.widen or {})
            if further is None:
                return winner
            trials.append(self._try(learner, further, winner.pair_rule, folds[winner.pair_rule]))

    def _try(
        self, learner: BaseEstimator, setting: Setting, pair_rule: str | None, folds: list[Fold]
    ) -> Trial:
        """One setting with its mean held-out score over ``folds``, whose pairs ``pair_rule`` drew."""
        model = clone(learner).set_params(**setting)
        if self.search_tol is not None:
            model.set_params(tol=self.search_tol)
        scores = []
        for fold in folds:
            fitted = fold.examples.teach(clone(model))
            scores.append(fold.train.score(fold.held, fitted.transform))
        return Trial(setting, pair_rule, float(np.mean(scores)))

    def _map(self, X: Array) -> Array:
        return self.model_.transform(X)

    @property
    def _n_features_out(self) -> int:
        return len(self.model_.get_feature_names_out())


def listed_settings(settings: Settings) -> list[Setting]:
    """One dict for each candidate, from either form that ``Tuned`` takes."""
    return list(ParameterGrid(settings) if isinstance(settings, Mapping) else settings)


def _folds_with_labels(data: LabelledRows, rng: np.random.Generator) -> dict[str | None, list[Fold]]:
    """The folds for a learner that is given class labels, under the key None: there is no pair rule."""
    return {None: [Fold(train, held, examples=train) for train, held in data.folds(rng)]}


def _folds_with_pairs(
    data: LabelledRows, learner: PairLearner, rng: np.random.Generator
) -> dict[str | None, list[Fold]]:
    """For each pair rule, the folds with their pairs, which all the settings then share."""
    # Which pairs are near depends on the units, so they are drawn in those that the learner will use.
    scales = learner._column_scales(data.X)
    folds: dict[str | None, list[Fold]] = {rule: [] for rule in PAIR_RULES}
    for train, held in data.folds(rng):
        scaled = train.with_rows(divide_columns(train.X, scales))
        for rule in PAIR_RULES:
            pairs = scaled.draw_pairs(rule, None, rng)
            folds[rule].append(Fold(train, held, examples=pairs.with_rows(train.X)))
    return folds


def _beyond_the_edge(
    chosen: Setting, tried: Sequence[Setting], widen: Mapping[str, Sequence[float]]
) -> Setting | None:
    """The next setting to try if ``chosen`` has the largest or smallest value ``tried``; otherwise None.

    It is ``chosen`` with that parameter moved outwards, to the nearest of its values in ``widen``.
    """
    for name, further_values in widen.items():
        if not all(name in setting for setting in tried):
            raise ValueError(f"To widen {name}, every one of the settings must give it a value.")
        seen = np.array([setting[name] for setting in tried])
        above = [value for value in further_values if value > seen.max()]
        below = [value for value in further_values if value < seen.min()]
        if above and chosen[name] == seen.max():
            return {**chosen, name: min(above)}
        if below and chosen[name] == seen.min():
            return {**chosen, name: max(below)}
    return None
