"""One solver under adaptive and under fixed bounds, with everything else held equal."""

from collections.abc import Iterable
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seaml_lib.bounds import AdaptiveBounds, BoundRule, FixedBounds
from seaml_lib.experiments.classification import mean_accuracies, overall_test, table2_methods
from seaml_lib.learners.itml import SEAITML
from seaml_lib.learners.seaml import SEAML
from seaml_lib.linalg import Array
from seaml_lib.pairs import PAIR_RULES


def mean_bounds(distances: Array, similar: Array) -> Array:
    """Fixed bounds at the means of Eq. (4)'s: the same demand on the whole, but none of its adaptation."""
    adaptive = AdaptiveBounds()(distances, similar)
    return np.where(similar, adaptive[similar].mean() or 1.0, adaptive[~similar].mean())


RULES: dict[str, BoundRule] = {
    "adaptive": AdaptiveBounds(),
    "fixed at the means": mean_bounds,
    "fixed at percentiles": FixedBounds(),
}
# Each solver's trade-off parameter, and a low, the paper's and a high value of it.
STRENGTHS = {"Frobenius": ("C", (0.01, 1.0, 100.0)), "LogDet": ("gamma", (0.1, 1.0, 10.0))}
UNTUNED_D_MAX = 50.0


class Condition(NamedTuple):
    """Everything but the bound rule. "tuned" leaves the choice to the inner search."""

    solver: str
    d_max: float
    pairs: str = "tuned"
    strength: float | str = "tuned"


def tuned_conditions(d_maxes: Iterable[float]) -> list[Condition]:
    return [Condition(solver, d_max) for solver, d_max in product(STRENGTHS, d_maxes)]


def untuned_conditions() -> list[Condition]:
    return [
        Condition(solver, UNTUNED_D_MAX, pairs, strength)
        for solver, (_, values) in STRENGTHS.items()
        for pairs, strength in product(PAIR_RULES, values)
    ]


def learner_for(condition: Condition, rule: str) -> Any:
    """The learner of one cell. Tuned cells search as in Table 2."""
    solver, d_max, pairs, strength = condition
    learner = (SEAML if solver == "Frobenius" else SEAITML)(bounds=RULES[rule], d_max=d_max, tol=1e-3)
    if strength != "tuned":
        return learner.set_params(pair_rule=pairs, **{STRENGTHS[solver][0]: strength})
    return learner if solver == "Frobenius" else table2_methods()["SEA-ITML"].set_params(learner=learner)


def _cell(condition: Condition, rule: str) -> tuple[Condition, str]:
    # Percentiles and the tuned C both follow the scale, so one fit serves every D_max.
    shared = rule == "fixed at percentiles" and condition.strength == "tuned"
    return condition._replace(d_max=UNTUNED_D_MAX) if shared else condition, rule


def ablation_methods(conditions: Iterable[Condition]) -> dict[str, Any]:
    """The learners that ``compare_rules`` needs scores for."""
    cells = [_cell(condition, rule) for condition, rule in product(conditions, RULES)]
    return {str(cell): learner_for(*cell) for cell in cells}


def compare_rules(scores: pd.DataFrame, conditions: Iterable[Condition]) -> pd.DataFrame:
    """For each condition and fixed rule: both mean accuracies, and ``overall_test`` of the gain."""
    means, rows = mean_accuracies(scores), []
    for condition, rule in product(conditions, list(RULES)[1:]):
        adaptive, fixed = str(_cell(condition, "adaptive")), str(_cell(condition, rule))
        rows.append(
            condition._asdict()
            | {"against": rule, "adaptive": means[adaptive].mean(), "fixed": means[fixed].mean()}
            | {
                name: value
                for name, value in overall_test(scores, adaptive, fixed).items()
                if name in ("gain", "wins", "losses", "p")
            }
            | {"sets": len(means), "runs": scores["run"].nunique()}
        )
    return pd.DataFrame(rows)


def accuracies_by_set(scores: pd.DataFrame, conditions: Iterable[Condition]) -> pd.DataFrame:
    """One row for each condition and rule, with a column for each set."""
    means = mean_accuracies(scores)
    return pd.DataFrame(
        condition._asdict() | {"bounds": rule} | means[str(_cell(condition, rule))].to_dict()
        for condition, rule in product(conditions, RULES)
    )
