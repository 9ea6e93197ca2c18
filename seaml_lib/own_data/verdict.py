"""From the folds' scores to a table and a plain answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

from seaml_lib.experiments.significance import corrected_t_test
from seaml_lib.own_data.problem import MAX_TEST_ROWS, Fold, TableProblem
from seaml_lib.own_data.scoring import BASELINES, MAX_FEATURES, MAX_LMNN_ROWS, FoldScore


class Verdict(NamedTuple):
    """``scores`` is in percent, best first. ``learner`` is the best learner, and ``best`` the best method."""

    scores: pd.DataFrame
    baseline: str
    learner: str
    best: str
    text: str


def judge(outcomes: Sequence[FoldScore], folds: Sequence[Fold]) -> Verdict:
    """Compare each learner with the better Euclidean baseline, fold by fold.

    Folds share training rows, so the plain standard error is too small: ``margin`` uses the correction of
    Nadeau and Bengio (2003). It is a 95% interval for all learners together (Bonferroni), since trying many
    gives one of them a lead by chance.
    """
    results = pd.DataFrame(outcomes)
    accuracy = results.pivot(index="fold", columns="method", values="accuracy")[results["method"].unique()]
    accuracy = accuracy.dropna(axis="columns")  # a mean over only the folds that worked would not compare
    learners = [name for name in accuracy if name not in BASELINES]
    if not learners or not set(BASELINES) <= set(accuracy):
        cause = results["trouble"][results["accuracy"].isna()].iloc[0]
        raise ValueError(f"Nothing can be compared, since fitting {cause}")
    means = accuracy.mean().round(9)  # so that equal scores are equal, and the earlier method wins
    baseline, learner = str(means[list(BASELINES)].idxmax()), str(means.reindex(learners).idxmax())
    overlap = float(np.mean([len(fold.test) / len(fold.train) for fold in folds]))
    quantile = stats.t.ppf(1 - 0.025 / len(learners), len(folds) - 1)
    gains = accuracy.sub(accuracy[baseline], axis="index")
    margin = quantile * gains.apply(lambda gain: corrected_t_test(gain, overlap)[0]).fillna(0)
    scores = pd.DataFrame(
        {"mean": means, "std": accuracy.std(), "gain": gains.mean().round(9), "margin": margin}
    )
    scores = scores.reindex(results["method"].unique()).sort_values("mean", ascending=False, kind="stable")
    scores["folds"] = results.groupby("method")["accuracy"].count()
    scores["remark"] = results.groupby("method")["trouble"].agg(lambda texts: max(texts, key=len))
    scores = scores.rename_axis("method").reset_index()

    rows = scores.set_index("method").to_dict("index")
    clear = [str(name) for name in rows if name in learners and rows[name]["gain"] > rows[name]["margin"]]
    best = clear[0] if clear else learner if means[learner] > means[baseline] else baseline
    top = rows[clear[0] if clear else learner]
    against = f"{top['mean']:.1f}% against {means[baseline]:.1f}%"
    gain = f"{top['gain']:.1f} \N{PLUS-MINUS SIGN} {top['margin']:.1f} points"
    if clear:
        learner, text = best, f"{best} beats Euclidean distance: {against}, a gain of {gain}."
    elif best == learner:
        text = (
            f"No learner clearly beats Euclidean distance. {learner} leads, {against}, "
            f"but its gain of {gain} could be chance."
        )
    else:
        text = f"No learner beats Euclidean distance. The best of them, {learner}, scores {against}."
    return Verdict(scores, baseline, learner, best, text)


def describe_protocol(problem: TableProblem, folds: Sequence[Fold], methods: Sequence[str]) -> list[str]:
    """What the scores mean, and each economy that this table's size brought into play."""
    guess = 100 * pd.Series(problem.target).value_counts(normalize=True).max()
    score = "3-nearest-neighbour accuracy" if problem.pairs is None else "the share of pairs decided rightly"
    lines = [
        f"The score is {score} on {len(folds)} held-out folds. Always giving the commonest answer scores "
        f"{guess:.1f}%.",
        "Learners have their default settings. They start from standardised features, unless the features' "
        "own units do clearly better on the training part.",
    ]
    if problem.table.groups is not None:
        lines.append("No group is on both sides of a fold.")
    elif problem.pairs is not None:
        lines.append(
            "A row can be in both training and held-out pairs. To test on new subjects, give --group."
        )
    if problem.table.X.shape[1] > MAX_FEATURES:
        lines.append(f"The learners see at most {MAX_FEATURES} principal components.")
    if problem.pairs is None and max(len(fold.test) for fold in folds) == MAX_TEST_ROWS:
        lines.append(f"Each fold is scored on at most {MAX_TEST_ROWS:,} of its rows.")
    if "LMNN" in methods and len(problem.target) > MAX_LMNN_ROWS:
        lines.append(f"LMNN learns from at most {MAX_LMNN_ROWS:,} rows.")
    return lines


def feature_table(outcomes: Sequence[FoldScore], method: str, names: Sequence[str]) -> pd.DataFrame:
    """Each feature's share of a method's squared distance in percent, over the folds, largest first."""
    shares = 100 * np.array([outcome.shares for outcome in outcomes if outcome.method == method])
    table = pd.DataFrame({"feature": names, "share": shares.mean(axis=0), "std": shares.std(axis=0, ddof=1)})
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)
