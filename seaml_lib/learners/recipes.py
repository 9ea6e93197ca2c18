"""The candidates of ``AutoMetric``. Each is a recipe: a short chain of steps, in one of three families."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.decomposition import PCA
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler

from seaml_lib.learners.kissme import KISSME
from seaml_lib.learners.rca import RCA
from seaml_lib.learners.seaml import SEAML
from seaml_lib.learners.supervision import LabelledRows, Supervision

# SEAML's time grows with the square of the features, so beyond this many it sees principal components.
_MOST_SEAML_FEATURES = 200
_PRINCIPAL_COMPONENTS = 128


class Effort(NamedTuple):
    """How closely a step is fitted: SEAML's ``tol`` and ``max_iter``."""

    tol: float
    max_iter: int


class Step:
    """One transformation in a recipe. Its ``str`` is the name that ``AutoMetric.chosen_`` shows."""

    def fit(self, data: Supervision, seed: int, effort: Effort) -> BaseEstimator:
        """A transformer, fitted on the data as the earlier steps have left it."""
        raise NotImplementedError


@dataclass(frozen=True)
class Components(Step):
    """The leading principal components."""

    count: int

    def fit(self, data: Supervision, seed: int, effort: Effort) -> BaseEstimator:
        return PCA(min(self.count, len(data.X)), random_state=seed).fit(data.X)

    def __str__(self) -> str:
        return f"PCA ({self.count})"


@dataclass(frozen=True)
class Whitening(Step):
    """Make the scatter within the classes round. A larger ridge does less."""

    ridge: float

    def fit(self, data: Supervision, seed: int, effort: Effort) -> BaseEstimator:
        return data.teach(RCA(ridge=self.ridge, standardize=False))

    def __str__(self) -> str:
        return f"whitening ({self.ridge:g})"


@dataclass(frozen=True)
class UnitLength(Step):
    """Centre the rows, and scale each to length 1."""

    def fit(self, data: Supervision, seed: int, effort: Effort) -> BaseEstimator:
        return make_pipeline(StandardScaler(with_std=False), Normalizer()).fit(data.X)

    def __str__(self) -> str:
        return "unit length"


@dataclass(frozen=True)
class Discriminant(Step):
    """LDA with shrinkage: whiten, and keep the directions in which the classes differ."""

    ridge: float

    def fit(self, data: Supervision, seed: int, effort: Effort) -> BaseEstimator:
        if not isinstance(data, LabelledRows):
            # Pairs do not say how many classes there are, and KISSME finds the rank itself.
            return data.teach(KISSME(ridge=self.ridge, standardize=False))
        rank = min(len(np.unique(data.classes)) - 1, data.X.shape[1])
        return data.teach(RCA(ridge=self.ridge, n_components=rank, standardize=False))

    def __str__(self) -> str:
        return f"LDA ({self.ridge:g})"


@dataclass(frozen=True)
class Kernel(Step):
    """Nystroem features of a Gaussian kernel, whose gamma is ``sharpness`` over the mean squared distance."""

    sharpness: float
    n_landmarks = 400

    def fit(self, data: Supervision, seed: int, effort: Effort) -> BaseEstimator:
        variance = float(data.X.var(axis=0).sum()) or 1.0
        mean_squared_distance = 2 * variance
        gamma = self.sharpness / mean_squared_distance
        n_landmarks = min(self.n_landmarks, len(data.X))
        return Nystroem(gamma=gamma, n_components=n_landmarks, random_state=seed).fit(data.X)

    def __str__(self) -> str:
        return f"kernel ({self.sharpness:g})"


class SmallKernel(Kernel):
    """Fewer kernel features, for SEAML, whose time grows with their square."""

    n_landmarks = 80

    def __str__(self) -> str:
        return f"small kernel ({self.sharpness:g})"


@dataclass(frozen=True)
class Seaml(Step):
    """SEAML at one multiple of the natural C. ``pair_rule`` says how it draws pairs from class labels."""

    C_factor: float
    pair_rule: str = "near"

    def fit(self, data: Supervision, seed: int, effort: Effort) -> BaseEstimator:
        learner = SEAML(
            C_factors=[self.C_factor],
            pair_rule=self.pair_rule if isinstance(data, LabelledRows) else "auto",
            standardize=False,
            tol=effort.tol,
            max_iter=effort.max_iter,
            random_state=seed,
        )
        return data.teach(learner)

    def __str__(self) -> str:
        name = "SEAML" if self.pair_rule == "near" else f"{self.pair_rule} SEAML"
        return f"{name} ({self.C_factor:g})"


Steps = tuple[Step, ...]


@dataclass(frozen=True)
class Recipe:
    """A candidate: its family, and its steps in order."""

    family: str
    steps: Steps

    @property
    def name(self) -> str:
        return ", ".join(str(step) for step in self.steps) or "Euclidean"

    def has(self, kind: type[Step]) -> bool:
        """Whether one of the steps is of this class."""
        return any(isinstance(step, kind) for step in self.steps)


EUCLIDEAN = Recipe("linear", ())
LDA = Recipe("linear", (Discriminant(ridge=0.1),))

# The families err in different places, so the best of each is kept. A budget of n tries the first n recipes,
# so every family and every step appears early.
RECIPES = (
    Recipe("linear", (Seaml(C_factor=3),)),
    Recipe("kernel SEAML", (SmallKernel(sharpness=1), Seaml(C_factor=30))),
    Recipe("kernel LDA", (Whitening(ridge=1), Kernel(sharpness=1.5), Discriminant(ridge=0.1))),
    EUCLIDEAN,
    Recipe("linear", (Whitening(ridge=1), Seaml(C_factor=3))),
    Recipe(
        "kernel LDA",
        (Discriminant(ridge=1), UnitLength(), Kernel(sharpness=1.5), Discriminant(ridge=1), UnitLength()),
    ),
    Recipe("linear", (Whitening(ridge=1), UnitLength(), Seaml(C_factor=30, pair_rule="mixed"), UnitLength())),
    Recipe("kernel SEAML", (Seaml(C_factor=3), SmallKernel(sharpness=1), Seaml(C_factor=10))),
    Recipe("kernel LDA", (Kernel(sharpness=0.7), Discriminant(ridge=0.1))),
    Recipe("kernel LDA", (Kernel(sharpness=3), Discriminant(ridge=0.1))),
    LDA,
)
# Given pairs are not chosen for being hard, and often join classes that will never be seen again. They call
# for a smaller C and for fuller whitening.
RECIPES_FOR_PAIRS = (
    Recipe("linear", (Whitening(ridge=0.3), UnitLength(), Seaml(C_factor=0.3))),
    Recipe("linear", (Whitening(ridge=0.03), UnitLength(), Seaml(C_factor=0.3))),
    *RECIPES,
)


def recipes_for(data: Supervision, budget: int) -> list[Recipe]:
    """The first ``budget`` candidates for this kind of data. On wide data, PCA comes before any SEAML."""
    listed = RECIPES if isinstance(data, LabelledRows) else RECIPES_FOR_PAIRS
    is_wide = data.X.shape[1] > _MOST_SEAML_FEATURES
    recipes = []
    for recipe in listed[:budget]:
        if is_wide and recipe.has(Seaml):
            recipe = replace(recipe, steps=(Components(_PRINCIPAL_COMPONENTS), *recipe.steps))
        recipes.append(recipe)
    return recipes
