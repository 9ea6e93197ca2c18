"""What each of ``AutoMetric``'s ingredients earns, on Table 2's splits."""

import numpy as np

from seaml_lib.experiments.splits import Protocol, make_split
from seaml_lib.experiments.tasks import Row, few_test_rows, tolerates
from seaml_lib.learners.auto import AutoMetric
from seaml_lib.learners.race import Race
from seaml_lib.learners.recipes import Discriminant, Kernel, Recipe, Seaml, UnitLength, Whitening, recipes_for
from seaml_lib.learners.supervision import LabelledRows
from seaml_lib.learners.validation import make_generator
from seaml_lib.neighbours import knn_accuracy

_STEPS = {"kernel": Kernel, "LDA": Discriminant, "whitening": Whitening, "unit length": UnitLength}
# "paper" is SEAML with no other step.
INGREDIENTS = ("paper", *_STEPS)
VARIANTS = [
    "AutoMetric",
    "best single",
    *(f"{name} only" for name in INGREDIENTS),
    *(f"without {name}" for name in INGREDIENTS),
]


def has_ingredient(recipe: Recipe, ingredient: str) -> bool:
    """Whether a recipe has one of the ``INGREDIENTS``."""
    if ingredient == "paper":
        return recipe.has(Seaml) and not any(recipe.has(step) for step in _STEPS.values())
    return recipe.has(_STEPS[ingredient])


def _near_tie_tolerance(row: Row) -> float:
    """Three times an accuracy's usual tolerance, since rounding can change which recipe wins a race."""
    return 3 * few_test_rows(row)


@tolerates(**dict.fromkeys(VARIANTS, _near_tie_tolerance))
def score_ingredients(protocol: Protocol, seed: int, budget: int = AutoMetric.budget) -> Row:
    """3-NN test accuracies in percent, all from the folds and fits of ``AutoMetric`` on this split.

    "X only" is the best candidate with that ingredient, and "without X" is AutoMetric when denied it.
    """
    X_train, y_train, X_test, y_test = make_split(protocol, seed)
    centre = np.median(X_train, axis=0)
    _, classes = np.unique(y_train, return_inverse=True)
    data = LabelledRows(X_train - centre, classes)
    race = Race(data, make_generator(seed))
    variants = _variants(race, recipes_for(data, budget))

    accuracies = {}
    for recipes in set(variants.values()):
        blend = race.refit(recipes)
        train = blend.transform(data.X)
        test = blend.transform(X_test - centre)
        accuracies[recipes] = 100 * knn_accuracy(train, y_train, test, y_test)
    return {"n_test": len(y_test)} | {name: accuracies[recipes] for name, recipes in variants.items()}


def _variants(race: Race, recipes: list[Recipe]) -> dict[str, tuple[Recipe, ...]]:
    """For each of the ``VARIANTS``, the recipes (candidate metrics) that win its race and are blended."""
    winners = tuple(race.run(recipes).winners)
    variants = {"AutoMetric": winners, "best single": winners[:1]}
    for name in INGREDIENTS:
        having = [recipe for recipe in recipes if has_ingredient(recipe, name)]
        lacking = [recipe for recipe in recipes if recipe not in having]
        variants[f"{name} only"] = tuple(race.run(having).winners[:1])
        variants[f"without {name}"] = tuple(race.run(lacking).winners)
    return variants
