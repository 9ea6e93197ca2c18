"""The candidates of ``AutoMetric``: short chains of steps, in three families."""

import warnings
from typing import Any

import numpy as np
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from seaml_lib.learners.base import Learner
from seaml_lib.learners.kissme import KISSME
from seaml_lib.learners.rca import RCA
from seaml_lib.learners.robust import RobustColumns
from seaml_lib.learners.seaml import SEAML
from seaml_lib.learners.supervision import LabelledRows, Supervision
from seaml_lib.linalg import Array

# A recipe is its steps in order. A step is a method and its one setting, which ``make_step`` explains.
Recipe = tuple[tuple[str, float], ...]
_NEAR, _WHITEN, _LDA, _UNIT = ("SEAML", 3), ("whitening", 1), ("LDA", 0.1), ("unit length", 0)

# Each recipe with its family. The families err in different places, so the best of each is kept.
# A budget of n tries the first n, so every family and every method appears early.
RECIPES: dict[Recipe, str] = {
    (_NEAR,): "linear",
    (("small kernel", 1), ("SEAML", 30)): "kernel SEAML",
    (_WHITEN, ("kernel", 1.5), _LDA): "kernel LDA",
    (): "linear",
    (_WHITEN, _NEAR): "linear",
    (("LDA", 1), _UNIT, ("kernel", 1.5), ("LDA", 1), _UNIT): "kernel LDA",
    (_WHITEN, _UNIT, ("mixed SEAML", 30), _UNIT): "linear",
    (_NEAR, ("small kernel", 1), ("SEAML", 10)): "kernel SEAML",
    (("kernel", 0.7), _LDA): "kernel LDA",
    (("kernel", 3), _LDA): "kernel LDA",
    (_LDA,): "linear",
}
# Given pairs are not chosen for being hard, and often join classes that will never be seen again. They call
# for a smaller C and for fuller whitening.
_FOR_PAIRS = {(("whitening", ridge), _UNIT, ("SEAML", 0.3)): "linear" for ridge in (0.3, 0.03)}
# These two decide whether to standardise. A table's own units can flatter Euclidean distance and still hide
# a narrow feature, which LDA finds.
PROBES: tuple[Recipe, ...] = ((), (_LDA,))
# SEAML's time grows with the square of the features, so above _WIDE it sees principal components instead.
_WIDE, _PCA = 200, ("PCA", 128)


def recipes_for(data: Supervision, budget: int) -> dict[Recipe, str]:
    """The first ``budget`` recipes that suit the data, each with its family."""
    recipes = RECIPES if isinstance(data, LabelledRows) else _FOR_PAIRS | RECIPES
    start = (_PCA,) if data.X.shape[1] > _WIDE else ()
    chosen = list(recipes)[:budget]
    return {(start + each if "SEAML" in describe(each) else each): recipes[each] for each in chosen}


def describe(recipe: Recipe) -> str:
    return ", ".join(f"{name} ({value:g})" if value else name for name, value in recipe) or "Euclidean"


def make_step(name: str, value: float, data: Supervision, seed: int, **solver_options: Any) -> Any:
    """The unfitted step for the rows that it will see.

    ``value`` is the ridge of whitening and of LDA, the dimension of PCA, SEAML's multiple of the natural C,
    and a Gaussian kernel's gamma as a multiple of one over the mean squared distance.
    """
    n_rows, n_features = data.X.shape
    match name, data:
        case "PCA", _:
            return PCA(min(int(value), n_rows), random_state=seed)
        case "whitening", _:
            return RCA(ridge=value, standardize=False)
        case "unit length", _:
            return make_pipeline(StandardScaler(with_std=False), Normalizer())
        case "LDA", LabelledRows():
            return RCA(
                ridge=value, n_components=min(len(set(data.classes)) - 1, n_features), standardize=False
            )
        case "LDA", _:  # pairs do not say how many classes there are, and KISSME finds the rank itself
            return KISSME(ridge=value, standardize=False)
        case "kernel" | "small kernel", _:
            # SEAML's time grows quickly with the features, so it gets fewer landmarks than LDA.
            landmarks, spread = 400 if name == "kernel" else 80, float(data.X.var(axis=0).sum()) or 1.0
            return Nystroem(
                gamma=value / (2 * spread), n_components=min(landmarks, n_rows), random_state=seed
            )
    rule = "auto" if not isinstance(data, LabelledRows) else "mixed" if name == "mixed SEAML" else "near"
    return SEAML(C_factors=[value], pair_rule=rule, standardize=False, random_state=seed, **solver_options)


class Fitter:
    """Fits recipes on one training set and scores them on held-out data. They share their first steps."""

    def __init__(self, train: Supervision, held: Any, standardise: bool, **options: Any) -> None:
        self.train, self.held, self.options = train, held, options
        first = RobustColumns(standardise).fit(train.X)
        rows = train.X if held is None else np.vstack([train.X, held.X])
        # For each recipe so far: its fitted steps, and the training and held-out rows after them.
        self._done: dict[Recipe, tuple[list[Any], Array]] = {(): ([first], first.transform(rows))}
        self._scores: dict[Recipe, float] = {}

    def fit(self, recipe: Recipe) -> tuple[list[Any], Array]:
        if recipe not in self._done:
            steps, rows = self.fit(recipe[:-1])
            data = self.mapped(recipe[:-1])
            step = make_step(*recipe[-1], data, **self.options)
            try:
                # Rough fits stop short, and doubts about the prepared rows would mean nothing to the user.
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    data.teach(step) if isinstance(step, Learner) else step.fit(data.X)
            except ValueError:  # the data was checked, so an earlier step has left nothing to separate
                return steps, rows
            self._done[recipe] = [*steps, step], step.transform(rows)
        return self._done[recipe]

    def mapped(self, recipe: Recipe) -> Supervision:
        """The training data after the recipe."""
        return self.train._replace(X=self.fit(recipe)[1][: len(self.train.X)])

    def score(self, recipe: Recipe) -> float:
        if recipe not in self._scores:
            held = self.held._replace(X=self.fit(recipe)[1][len(self.train.X) :])
            self._scores[recipe] = self.mapped(recipe).score(held, np.asarray)
        return self._scores[recipe]

    def weight(self, recipe: Recipe) -> float:
        """The factor that brings the recipe's scatter within the classes to 1 for each row."""
        data = self.mapped(recipe)
        between, within = (scatter.diagonal().sum() / len(data.X) for scatter in data.scatter())
        spread = max(within, 1e-6 * between)  # a map may collapse each class to a point
        return float(spread**-0.5) if spread else 0.0
