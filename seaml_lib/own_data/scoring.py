"""Which methods to compare, and the score of one method on one fold."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning

from seaml_lib import CategoryEncoder
from seaml_lib.learners.catalogue import METHODS
from seaml_lib.learners.verifier import steps_of
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.own_data.models import BASELINES, LOGISTIC, embed, filled, fit_model, past_encoder
from seaml_lib.own_data.problem import Fold, TableProblem
from seaml_lib.spelling import name_key
from seaml_lib.table_reader.odd_rows import wild_rows

# Notebooks also take LOGISTIC, embed, filled and fit_model from here, though models.py defines them.
__all__ = [
    "LOGISTIC",
    "FoldScore",
    "choose_methods",
    "embed",
    "filled",
    "fit_model",
    "plan_tasks",
    "score_fold",
]

# A linear map, and the learner that searches among linear and curved ones.
DEFAULT_LEARNERS = ("SEAML", "AutoMetric")
_BLOCK_FEATURES = 500  # so that a wide table needs no d x d matrix


@dataclass
class FoldScore:
    """One method on one fold, in percent. ``trouble`` says why there is no score, or why to doubt it."""

    method: str
    fold: int
    trouble: str = ""
    accuracy: float = np.nan
    balanced_accuracy: float = np.nan
    guessing: dict[str, float] = field(default_factory=dict)  # the same two scores, for the commonest answer
    truth: Array = field(default_factory=lambda: np.empty(0))
    predicted: Array = field(default_factory=lambda: np.empty(0))
    shares: Array | None = None  # for a learner: each feature's share of the distance
    model: BaseEstimator | None = None  # for the first fold, which the report draws

    @property
    def has_failed(self) -> bool:
        return bool(np.isnan(self.accuracy))


def choose_methods(problem: TableProblem, names: Sequence[str] = ()) -> list[str]:
    """The baselines, then the learners named. "all" is every one that suits the problem."""
    needed = "fit" if problem.pairs is None else "fit_pairs"
    suitable = [name for name, method in METHODS.items() if hasattr(method.learner, needed)]
    meanings = {_method_key(name): [name] for name in [*BASELINES, *suitable]}
    meanings["all"] = suitable
    chosen = list(BASELINES)
    for name in names or DEFAULT_LEARNERS:
        if _method_key(name) not in meanings:
            raise ValueError(
                f"There is no learner {name!r} for this task. Choose from: {', '.join(suitable)}, all."
            )
        chosen += meanings[_method_key(name)]
    if set(chosen) == set(BASELINES):
        chosen += DEFAULT_LEARNERS
    return list(dict.fromkeys(chosen))


def _method_key(name: str) -> str:
    """A method's name in a form that ignores letter case, spaces and hyphens."""
    return name_key(name).replace("-", "")


def plan_tasks(
    problem: TableProblem, methods: Sequence[str], folds: Sequence[Fold], seed: int
) -> list[dict[str, object]]:
    """The arguments of ``score_fold`` for every method and fold."""
    return [
        {"problem": problem, "method": method, "number": number, "fold": fold, "seed": seed}
        for method in methods
        for number, fold in enumerate(folds)
    ]


def score_fold(problem: TableProblem, method: str, number: int, fold: Fold, seed: int) -> FoldScore:
    """Fit on the training part, and classify the held-out rows or decide the held-out pairs."""
    frame = filled(problem, fold.train)
    # A held-out row may well be wild or of a new category, so only a fit that stops short is reported.
    with warnings.catch_warnings(record=True, action="always", category=ConvergenceWarning) as caught:
        try:
            model = fit_model(problem, method, fold.train, seed)
        except ValueError as error:  # shown in the table of scores, beside the methods that did work
            return FoldScore(method, number, trouble=f"failed: {error}")
        predicted = _predict(model, problem, frame, fold.test)

    truth = problem.target[fold.test]
    outcome = FoldScore(method, number, guessing=problem.guessing, truth=truth, predicted=predicted)
    is_right = pd.Series(100.0 * (predicted == truth))
    recalls = is_right.groupby(truth).mean()
    outcome.balanced_accuracy = float(recalls.mean())
    if problem.pairs is None:
        outcome.accuracy = float(is_right.mean())
    else:  # a fold leaves out more pairs of one kind than of the other, so restore the whole list's mix
        outcome.accuracy = float(np.average(recalls, weights=problem.class_sizes))

    if any(issubclass(warning.category, ConvergenceWarning) for warning in caught):
        outcome.trouble = "stopped at its iteration limit"
    if method in METHODS:
        training_rows = frame.iloc[problem.rows(fold.train)]
        outcome.shares = feature_shares(model, training_rows[~wild_rows(training_rows)])
    if number == 0:
        outcome.model = model
    return outcome


def _predict(model: BaseEstimator, problem: TableProblem, frame: pd.DataFrame, test: Array) -> Array:
    """The classes of the rows at the positions ``test`` or, for pairs, whether each is similar."""
    if problem.pairs is None:
        return model.predict(frame.iloc[test])
    verifier, rows = past_encoder(model, frame)
    return verifier.predict(problem.pairs[test], X=rows)


def feature_shares(model: BaseEstimator, frame: pd.DataFrame) -> Array:
    """How far one standard deviation of each feature moves the mean row, as shares of squared distance.

    A column of categories gets the sum over its columns of 0 and 1.
    """
    first = steps_of(model)[0]
    sources = first.sources_ if isinstance(first, CategoryEncoder) else list(frame.columns)
    rest, encoded = past_encoder(model, frame)
    moves = _squared_moves(rest, pd.DataFrame(encoded))
    by_feature = pd.Series(moves).groupby(np.array(sources)).sum()
    shares = by_feature.reindex(frame.columns, fill_value=0.0).to_numpy()
    return shares / (shares.sum() or 1.0)


def _squared_moves(model: BaseEstimator, rows: pd.DataFrame) -> Array:
    """For each column, the squared distance that one standard deviation of it moves the mapped mean row."""
    centre = rows.mean().to_numpy()
    deviations = rows.std(ddof=0).to_numpy()
    n_features = len(centre)
    moves = []
    for start in range(0, n_features, _BLOCK_FEATURES):
        n_moved = min(_BLOCK_FEATURES, n_features - start)
        moved = centre + np.eye(n_moved, n_features, k=start) * deviations
        mapped = embed(model, pd.DataFrame(np.vstack([centre, moved]), columns=rows.columns))
        moves.append(squared_norms(mapped[1:] - mapped[0]))
    return np.concatenate(moves)
