"""From the folds' scores to a decision, its wording, and the tables that support it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from seaml_lib.learners.catalogue import METHODS
from seaml_lib.own_data.margins import Gain, Scoreboard
from seaml_lib.own_data.models import BASELINES, EUCLIDEAN, LOGISTIC, MAX_LMNN_ROWS, UNSCALED, max_features
from seaml_lib.own_data.problem import MAX_TEST_ROWS, Fold, TableProblem
from seaml_lib.own_data.scoring import FoldScore

_UNITS = {EUCLIDEAN: "on standardised features", UNSCALED: "in the features' own units"}


class Verdict(NamedTuple):
    """What to use, and why."""

    scores: pd.DataFrame  # in percent, best first
    baseline: str  # the better Euclidean distance
    learner: str  # the best learned distance
    best: str  # the distance to keep: the learner if it is likely to beat the baseline
    choice: str | None  # the answer: that distance, the logistic regression, or None for nothing
    text: str


def judge(outcomes: Sequence[FoldScore], folds: Sequence[Fold], score: str = "accuracy") -> Verdict:
    """Decide among Euclidean distance, the best learner, a logistic regression and nothing.

    ``score``, which may be "balanced_accuracy", decides the order, the gains and the verdict. The columns
    ``mean`` and ``std`` are always of plain accuracy.
    """
    board = Scoreboard(outcomes, folds, score)
    learners = [method for method in board.complete if method in METHODS]
    if not learners or not set(BASELINES) <= set(board.complete):
        cause = next(outcome.trouble for outcome in outcomes if outcome.has_failed)
        raise ValueError(f"Nothing can be compared, since fitting {cause}")
    baseline = max(BASELINES, key=board.mean)
    learner = max(learners, key=board.mean)

    best = _choose(board, [baseline, learner]) or baseline
    choice = _choose(board, [best, LOGISTIC] if LOGISTIC in board.complete else [best])
    if choice is None:
        text = _why_nothing(board)
    elif choice == baseline:
        text = _why_euclidean(board, baseline)
    elif choice == learner:
        gain = board.gain(learner, baseline, len(learners))
        text = _why_it_leads(board, f"this model ({learner})", learner, baseline, gain)
    else:
        gain = board.gain(LOGISTIC, best, len(learners))
        text = _why_it_leads(board, "a logistic regression", LOGISTIC, best, gain)
    if score == "balanced_accuracy":
        text += " The scores are balanced accuracy, as the classes are of unequal sizes."
    return Verdict(_score_table(board, baseline, len(learners)), baseline, learner, best, choice, text)


def _choose(board: Scoreboard, methods: list[str]) -> str | None:
    """The first method that beats guessing, unless a later one does too and is likely to be better."""
    choice = None
    for method in filter(board.beats_guessing, methods):
        if choice is None or board.gain(method, choice, n_tried=1).is_likely:
            choice = method
    return choice


def _why_nothing(board: Scoreboard) -> str:
    """The verdict's text when no method beats guessing."""
    highest = max(map(board.mean, board.complete))
    return (
        f"Use nothing: no method clearly beats guessing. Guessing scores {board.guessing:.1f}%, and the best "
        f"method's {highest:.1f}% could be chance. Look for other features, or for more rows."
    )


def _why_euclidean(board: Scoreboard, baseline: str) -> str:
    """The verdict's text when plain Euclidean distance is the one to use."""
    rival = max((method for method in board.complete if method not in BASELINES), key=board.mean)
    if board.mean(rival) > board.mean(baseline):
        reason = f"the best other method's {board.mean(rival):.1f}% is too close to tell apart"
    else:
        reason = "no other method does better"
    return (
        f"Use plain Euclidean distance, {_UNITS[baseline]}: it scores {board.mean(baseline):.1f}% where "
        f"guessing scores {board.guessing:.1f}%, and {reason}."
    )


def _why_it_leads(board: Scoreboard, advice: str, method: str, other: str, gain: Gain) -> str:
    """The verdict's text when ``method`` beats ``other``. ``advice`` is what the text calls the winner."""
    other_name = "plain Euclidean distance" if other in BASELINES else f"the best distance ({other})"
    scores = f"it scores {board.mean(method):.1f}% against {board.mean(other):.1f}% for {other_name}"
    points = f"{gain.points:.1f} \N{PLUS-MINUS SIGN} {gain.margin:.1f} points"
    if gain.is_clear:
        return f"Use {advice}: {scores}, a clear gain of {points}."
    return f"Use {advice}: {scores}. It is the better bet, though the data cannot prove its gain of {points}."


def _score_table(board: Scoreboard, baseline: str, n_learners: int) -> pd.DataFrame:
    """One row for each method, with its scores and its gain over the baseline, largest gain first."""
    rows = []
    for method, outcomes in board.outcomes.items():
        accuracy = pd.Series([outcome.accuracy for outcome in outcomes])
        balanced = pd.Series([outcome.balanced_accuracy for outcome in outcomes])
        is_complete = method in board.complete
        gain = board.gain(method, baseline, n_learners) if is_complete else Gain(np.nan, np.nan, np.nan)
        rows.append(
            {
                "method": method,
                "mean": accuracy.mean(skipna=False),
                "std": accuracy.std(skipna=False),
                "gain": gain.points,
                "margin": gain.margin,
                "folds": accuracy.count(),
                "remark": max(outcome.trouble for outcome in outcomes),  # empty only if no fold had trouble
                "balanced_accuracy": balanced.mean(skipna=False),
            }
        )
    return pd.DataFrame(rows).sort_values("gain", ascending=False, kind="stable", ignore_index=True)


def describe_protocol(problem: TableProblem, folds: Sequence[Fold], methods: Sequence[str]) -> list[str]:
    """Sentences on how the scores were measured, and on each shortcut taken for a large table."""
    if problem.pairs is None:
        score = "the share of rows that a vote of their three nearest training rows gets right"
    else:
        score = "the share of pairs that a threshold on the distance decides rightly"
    lines = [
        f"Accuracy is {score}, on {len(folds)} held-out folds.",
        "Learners have their default settings. They start from standardised features, unless the features' "
        "own units do clearly better on the training part.",
    ]
    if problem.table.groups is not None:
        lines.append("No group is on both sides of a fold.")
    elif problem.pairs is not None:
        lines.append("Each held-out pair has a row that is in no training pair.")
    for learner in methods:
        if learner in METHODS and problem.table.X.shape[1] > max_features(learner):
            lines.append(f"{learner} sees at most {max_features(learner):,} principal components.")
    if problem.pairs is None and max(len(fold.test) for fold in folds) == MAX_TEST_ROWS:
        lines.append(f"Each fold is scored on at most {MAX_TEST_ROWS:,} of its rows.")
    if "LMNN" in methods and len(problem.target) > MAX_LMNN_ROWS:
        lines.append(f"LMNN learns from at most {MAX_LMNN_ROWS:,} rows.")
    return lines


def confusion_table(outcomes: Sequence[FoldScore], folds: Sequence[Fold], method: str) -> pd.DataFrame:
    """For each true class, its recall in percent and how many of its members were taken for each class.

    A row or pair counts once, with what it was taken for when it was first held out.
    """
    answers = [
        pd.DataFrame({"truth": outcome.truth, "predicted": outcome.predicted}, index=folds[outcome.fold].test)
        for outcome in outcomes
        if outcome.method == method
    ]
    first = pd.concat(answers).groupby(level=0).first()
    if first["truth"].dtype == bool:
        first = first.map({True: "similar", False: "dissimilar"}.get)
    classes = np.union1d(first["truth"], first["predicted"])
    counts = pd.crosstab(first["truth"], first["predicted"]).reindex(columns=classes, fill_value=0)
    recall = 100 * (first["truth"] == first["predicted"]).groupby(first["truth"]).mean()

    table = counts.add_prefix("as ").rename_axis(index="class", columns=None)
    table.insert(0, "recall", recall.round(1))
    return table.reset_index()


def feature_table(outcomes: Sequence[FoldScore], method: str, names: Sequence[str]) -> pd.DataFrame:
    """Each feature's share of a method's squared distance in percent, over the folds, largest first."""
    shares = 100 * np.array([outcome.shares for outcome in outcomes if outcome.method == method])
    table = pd.DataFrame({"feature": names, "share": shares.mean(axis=0), "std": shares.std(axis=0, ddof=1)})
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)
