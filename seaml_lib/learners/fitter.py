"""Fitting ``AutoMetric``'s recipes on one training set, and joining the fitted maps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline, make_pipeline

from seaml_lib.checks import NothingToSeparate
from seaml_lib.learners.recipes import EUCLIDEAN, Effort, Recipe, Steps
from seaml_lib.learners.robust import RobustColumns
from seaml_lib.learners.seaml import SEARCH_MAX_ITER, SEARCH_TOL
from seaml_lib.learners.selection import quiet_fits
from seaml_lib.learners.supervision import Supervision
from seaml_lib.linalg import Array

ROUGH = Effort(tol=SEARCH_TOL, max_iter=SEARCH_MAX_ITER)
FINAL = Effort(tol=1e-2, max_iter=20_000)  # a smaller duality gap gives the same neighbours


class Blend(NamedTuple):
    """Fitted maps, each with a name and a factor. Their squared distances add up."""

    names: list[str]
    members: list[Pipeline]
    weights: list[float]

    def transform(self, X: Array) -> Array:
        """The members' outputs, side by side."""
        with config_context(transform_output="default"):
            outputs = [member.transform(X) for member in self.members]
        return np.hstack([weight * output for weight, output in zip(self.weights, outputs, strict=True)])

    def including(self, name: str, member: Pipeline, weight: float) -> "Blend":
        """A new blend, with one more fitted map at the end."""
        return Blend([*self.names, name], [*self.members, member], [*self.weights, weight])


class Fitted(NamedTuple):
    """Some fitted steps, and what they make of the training rows, followed by any held-out rows."""

    transformers: list[BaseEstimator]
    rows: Array


class Fitter:
    """Fits recipes on one training set. Recipes that begin alike share those steps.

    Every recipe starts with ``RobustColumns``, which clips outliers and, with ``standardize``, scales.
    """

    def __init__(
        self, train: Supervision, held: Supervision | None, *, standardize: bool, seed: int, effort: Effort
    ) -> None:
        """Fit the first step, which all recipes share. ``held`` is the data to score on, if any."""
        self.train = train
        self.held = held
        self.seed = seed
        self.effort = effort
        columns = RobustColumns(standardize).fit(train.X)
        rows = train.X if held is None else np.vstack([train.X, held.X])
        self._fitted: dict[Steps, Fitted] = {(): Fitted([columns], columns.transform(rows))}
        self._scores: dict[Recipe, float] = {}

    def can_fit(self, recipe: Recipe) -> bool:
        """Whether the recipe can be fitted: not if one of its steps leaves the next nothing to separate."""
        try:
            self._fit(recipe.steps)
        except NothingToSeparate:
            return False
        return True

    def score(self, recipe: Recipe) -> float:
        """The recipe's score on the held-out data."""
        assert self.held is not None
        if recipe not in self._scores:
            train = self._train_after(recipe.steps)
            held_rows = self._fit(recipe.steps).rows[len(self.train.X) :]
            held = self.held.with_rows(held_rows)
            self._scores[recipe] = train.score(held, transform=lambda rows: rows)  # both are mapped already
        return self._scores[recipe]

    def blend(self, recipes: Sequence[Recipe]) -> Blend:
        """The fitted maps of those recipes that can be fitted, or else Euclidean distance alone."""
        usable = [recipe for recipe in recipes if self.can_fit(recipe)] or [EUCLIDEAN]
        return Blend(
            names=[recipe.name for recipe in usable],
            members=[make_pipeline(*self._fit(recipe.steps).transformers) for recipe in usable],
            weights=[self._weight(recipe) for recipe in usable],
        )

    def _fit(self, steps: Steps) -> Fitted:
        """The fitted steps and their output. Results are kept, so no chain of steps is fitted twice."""
        if steps not in self._fitted:
            earlier_steps, last_step = steps[:-1], steps[-1]
            earlier = self._fit(earlier_steps)
            with quiet_fits():
                transformer = last_step.fit(self._train_after(earlier_steps), self.seed, self.effort)
            rows = transformer.transform(earlier.rows)
            self._fitted[steps] = Fitted([*earlier.transformers, transformer], rows)
        return self._fitted[steps]

    def _train_after(self, steps: Steps) -> Supervision:
        """The training data, with its rows as these steps map them."""
        return self.train.with_rows(self._fit(steps).rows[: len(self.train.X)])

    def _weight(self, recipe: Recipe) -> float:
        """The factor that brings the recipe's scatter within the classes to 1 for each row."""
        data = self._train_after(recipe.steps)
        between, within = (scatter.diagonal().sum() / len(data.X) for scatter in data.scatter())
        spread = max(within, 1e-6 * between)  # a map may collapse each class to a point
        return float(spread**-0.5) if spread else 0.0
