"""How ``AutoMetric`` chooses among its recipes: cross-validation that drops poor ones after each fold."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from seaml_lib.checks import is_auto
from seaml_lib.learners.fitter import FINAL, ROUGH, Blend, Fitter
from seaml_lib.learners.recipes import EUCLIDEAN, LDA, Recipe
from seaml_lib.learners.supervision import Supervision
from seaml_lib.learners.units import Standardize

# A recipe is dropped if it is this many standard errors behind the best of its family, or the best of all.
_BEHIND_FAMILY = 1.0
_BEHIND_ALL = 4.0


class Standings(NamedTuple):
    """The winner of each family that kept up, the best first, and the mean score of every recipe."""

    winners: list[Recipe]
    scores: dict[Recipe, float]


class Race:
    """The folds of one training set, whose columns have a median of zero.

    Fits and scores are kept, so several runs with other recipes cost little more than one.
    """

    def __init__(
        self,
        data: Supervision,
        rng: np.random.Generator,
        *,
        standardize: Standardize = "auto",
        verbose: bool = False,
    ) -> None:
        """Split the data into folds and, for "auto", standardise unless that lowers a quick score."""
        self.verbose = verbose
        self.seed = int(rng.integers(2**31))
        self._splits: list[tuple[Supervision, Supervision]] = list(data.folds(rng))
        if is_auto(standardize):
            scaled = self._make_fitters(standardize=True)
            unscaled = self._make_fitters(standardize=False)
            self.standardize = quick_score(scaled) >= quick_score(unscaled)
            self._fitters = scaled if self.standardize else unscaled
        else:
            self.standardize = bool(standardize)
            self._fitters = self._make_fitters(standardize=self.standardize)
        self.say("Standardising the features" if self.standardize else "Keeping the features' own units")
        self._final = Fitter(data, None, standardize=self.standardize, seed=self.seed, effort=FINAL)

    def run(self, recipes: Sequence[Recipe]) -> Standings:
        """The best recipes and all mean scores, found fold by fold, dropping recipes that fall behind.

        If the data was too small to split, the first recipe wins.
        """
        if not self._fitters:
            return Standings(list(recipes[:1]), {})
        running = list(recipes)
        scores = {}
        n_held = 0
        for number, fitter in enumerate(self._fitters, start=1):
            running = [recipe for recipe in running if fitter.can_fit(recipe)]
            folds_so_far = self._fitters[:number]
            for recipe in running:
                scores[recipe] = sum(fold.score(recipe) for fold in folds_so_far) / number
                self.say(f"Fold {number} of {len(self._fitters)}: {scores[recipe]:.3f} for {recipe.name}")
            # Rounding must not break a tie, which goes to the recipe that was ahead.
            running.sort(key=lambda recipe: round(scores[recipe], 9), reverse=True)
            _, held = self._splits[number - 1]
            n_held += held.n_examples
            running = _keeping_up(running, scores, n_held)
        return Standings(list(_family_leaders(running).values()), scores)

    def refit(self, recipes: Sequence[Recipe]) -> Blend:
        """The recipes, fitted on all the data."""
        self.say(f"Fitting on all the data: {'; '.join(recipe.name for recipe in recipes)}")
        return self._final.blend(recipes)

    def say(self, line: str) -> None:
        """Print a line of progress, if ``verbose`` is set."""
        if self.verbose:
            print(line)

    def _make_fitters(self, standardize: bool) -> list[Fitter]:
        """A fitter for each fold."""
        return [
            Fitter(train, held, standardize=standardize, seed=self.seed, effort=ROUGH)
            for train, held in self._splits
        ]


def quick_score(folds: Sequence[Fitter]) -> float:
    """The total score of Euclidean distance or of LDA, whichever is higher.

    A table's own units can flatter Euclidean distance and still hide a narrow feature, which LDA finds.
    """
    euclidean = sum(fold.score(EUCLIDEAN) for fold in folds)
    if not all(fold.can_fit(LDA) for fold in folds):
        return euclidean
    return max(euclidean, sum(fold.score(LDA) for fold in folds))


def _keeping_up(ranked: list[Recipe], scores: dict[Recipe, float], n_held: int) -> list[Recipe]:
    """The recipes that may still be the best of their family, given scores on ``n_held`` examples."""
    if not ranked:
        return []
    top = scores[ranked[0]]
    # The standard error of a proportion, with one more mistake counted, so that a perfect score has one too.
    error = np.sqrt((top * (1 - top) + 1 / n_held) / n_held)
    leaders = _family_leaders(ranked)
    kept = []
    for recipe in ranked:
        family_top = scores[leaders[recipe.family]]
        least = max(family_top - _BEHIND_FAMILY * error, top - _BEHIND_ALL * error)
        if scores[recipe] >= least:
            kept.append(recipe)
    return kept


def _family_leaders(ranked: list[Recipe]) -> dict[str, Recipe]:
    """The first recipe of each family, in the order of the ranking."""
    leaders: dict[str, Recipe] = {}
    for recipe in ranked:
        if recipe.family not in leaders:
            leaders[recipe.family] = recipe
    return leaders
