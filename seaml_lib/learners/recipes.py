"""The variants of SEAML that ``AutoMetric`` chooses among."""

import warnings
from typing import Any, NamedTuple

from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import Pipeline

from seaml_lib.bounds import AdaptiveBounds
from seaml_lib.checks import DataWarning
from seaml_lib.learners.seaml import SEAML
from seaml_lib.linalg import Array

_LANDMARKS = 80


class Recipe(NamedTuple):
    """SEAML's settings, and what it is given.

    With ``sharpness``, it sees Nystroem features of a Gaussian kernel, whose gamma is that multiple of one
    over the mean squared distance. With ``in_learned_metric``, it uses a first SEAML's distance.
    """

    ingredient: str
    label: str
    C_factor: float
    settings: tuple[tuple[str, Any], ...] = ()
    rank_share: float = 1.0
    sharpness: float = 0.0
    in_learned_metric: bool = False

    @property
    def name(self) -> str:
        return f"{self.label}, C x {self.C_factor:g}"


def _with(ingredient: str, label: str, C_factor: float, **settings: Any) -> Recipe:
    return Recipe(ingredient, label, C_factor, tuple(settings.items()))


def _kernel(C_factor: float, sharpness: float, in_learned_metric: bool) -> Recipe:
    label = f"kernel {sharpness:g} on {'learned' if in_learned_metric else 'Euclidean'} distance"
    return Recipe("kernel", label, C_factor, sharpness=sharpness, in_learned_metric=in_learned_metric)


def _bounds(C_factor: float, d_max: float, **constants: float) -> Recipe:
    label = ", ".join(f"{name} = {value:g}" for name, value in {"D_max": d_max, **constants}.items())
    return _with("bounds", label, C_factor, d_max=d_max, bounds=AdaptiveBounds(**constants))


# A budget of n tries the first n, so every ingredient appears early.
RECIPES = (
    _with("paper", "near pairs", 3),
    _with("paper", "random pairs", 3000, pair_rule="random"),
    _kernel(30, 1, False),
    _with("prior", "Euclidean prior", 3, prior=3.0),
    _kernel(30, 1, True),
    _with("loss", "squared hinge", 30, loss="squared_hinge"),
    _bounds(30, 50, D_c=10, N_d=30),
    _with("low rank", "trace penalty 10", 3, trace_penalty=10.0),
    _with("paper", "near pairs", 30),
    _kernel(3, 4, True),
    _with("paper", "random pairs", 30, pair_rule="random"),
    _with("paper", "near pairs", 0.3),
    _with("prior", "Euclidean prior", 30, prior=3.0),
    _kernel(3, 1, False),
    _kernel(3, 1, True),
    _with("loss", "squared hinge", 3, loss="squared_hinge"),
    _with("loss", "squared hinge, random pairs", 3000, loss="squared_hinge", pair_rule="random"),
    _bounds(3, 50, D_c=10, N_d=30),
    _bounds(10, 50, D_c=10, N_s=2, N_d=3),
    _bounds(3, 5),
    _with("loss", "logistic", 10, loss="logistic"),
    Recipe("low rank", "half the directions", 10, rank_share=0.5),
)


class Fitter:
    """Fits recipes on one centred training set, sharing the steps that they have in common."""

    def __init__(self, X: Array, classes: Array, seed: int, **solver_options: Any) -> None:
        self.X, self.classes, self.seed, self.solver_options = X, classes, seed, solver_options
        self._fitted: dict[Recipe, Pipeline] = {}
        self._inputs: dict[tuple[float, bool], tuple[list[tuple[str, Any]], Array]] = {}

    def fit(self, recipe: Recipe) -> Pipeline:
        if recipe not in self._fitted:
            steps, features = self._input(recipe.sharpness, recipe.in_learned_metric)
            settings: dict[str, Any] = {"pair_rule": "near", **dict(recipe.settings), **self.solver_options}
            rank = max(1, round(recipe.rank_share * features.shape[1]))
            learner = SEAML(
                C_factors=[recipe.C_factor], n_components=rank, random_state=self.seed, **settings
            )
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DataWarning)  # AutoMetric says so, once
                learner.fit(features, self.classes)
            self._fitted[recipe] = Pipeline([*steps, ("seaml", learner)])
        return self._fitted[recipe]

    def _input(self, sharpness: float, in_learned_metric: bool) -> tuple[list[tuple[str, Any]], Array]:
        if not sharpness:
            return [], self.X
        key = sharpness, in_learned_metric
        if key not in self._inputs:
            steps = [("linear", self.fit(RECIPES[0])[-1])] if in_learned_metric else []
            points = steps[0][1].transform(self.X) if steps else self.X
            kernel = Nystroem(
                gamma=float(sharpness / (2 * points.var(axis=0).sum())),
                n_components=min(_LANDMARKS, len(points)),
                random_state=self.seed,
            )
            self._inputs[key] = [*steps, ("kernel", kernel)], kernel.fit_transform(points)
        return self._inputs[key]
