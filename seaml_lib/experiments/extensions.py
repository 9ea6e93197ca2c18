"""What each of ``AutoMetric``'s ingredients earns, on Table 2's splits."""

import numpy as np

from seaml_lib.experiments.splits import Protocol, make_split
from seaml_lib.experiments.tasks import Row, few_test_rows, tolerates
from seaml_lib.learners.auto import AutoMetric, Search, blend
from seaml_lib.learners.recipes import Recipe, recipes_for
from seaml_lib.learners.supervision import LabelledRows
from seaml_lib.learners.validation import make_generator
from seaml_lib.neighbours import knn_accuracy

# "paper" is SEAML with no other step. Each of the rest is a step of some of AutoMetric's candidates.
INGREDIENTS = ("paper", "kernel", "LDA", "whitening", "unit length")
VARIANTS = ["AutoMetric", "best single", *(f"{a} only" for a in INGREDIENTS)]
VARIANTS += [f"without {name}" for name in INGREDIENTS]


def has_ingredient(recipe: Recipe, ingredient: str) -> bool:
    methods = " ".join(method for method, _ in recipe if method != "PCA")
    return methods == "SEAML" if ingredient == "paper" else ingredient in methods


# Rounding can tip a near tie of a race, and another candidate then decides a few rows otherwise.
@tolerates(**dict.fromkeys(VARIANTS, lambda row: 3 * few_test_rows(row)))
def score_ingredients(protocol: Protocol, seed: int, budget: int = AutoMetric.budget) -> Row:
    """3-NN test accuracies in percent, all from the folds and fits of ``AutoMetric`` on this split.

    "X only" is the best candidate with that ingredient, and "without X" is AutoMetric when denied it.
    """
    X_train, y_train, X_test, y_test = make_split(protocol, seed)
    data = LabelledRows(X_train, np.unique(y_train, return_inverse=True)[1])
    search, recipes = Search(data, make_generator(seed)), recipes_for(data, budget)

    def race(ingredient: str, wanted: bool) -> list[Recipe]:
        return search.race(
            {r: family for r, family in recipes.items() if has_ingredient(r, ingredient) == wanted}
        )[0]

    choices = {"AutoMetric": search.race(recipes)[0]}
    choices["best single"] = choices["AutoMetric"][:1]
    for name in INGREDIENTS:
        choices |= {f"{name} only": race(name, True)[:1], f"without {name}": race(name, False)}

    def accuracy(chosen: tuple[Recipe, ...]) -> float:
        train, test = (blend(*search.refit(list(chosen)), X - search.centre) for X in (X_train, X_test))
        return 100 * knn_accuracy(train, y_train, test, y_test)

    accuracies = {chosen: accuracy(chosen) for chosen in set(map(tuple, choices.values()))}
    return {"n_test": len(y_test)} | {name: accuracies[tuple(chosen)] for name, chosen in choices.items()}
