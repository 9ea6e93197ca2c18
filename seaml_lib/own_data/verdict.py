"""From the folds' scores to a table and a plain answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.utils.class_weight import compute_sample_weight

from seaml_lib.experiments.significance import corrected_t_test
from seaml_lib.own_data import scoring
from seaml_lib.own_data.problem import MAX_TEST_ROWS, Fold, TableProblem
from seaml_lib.own_data.scoring import BASELINES, LOGISTIC, FoldScore


class Verdict(NamedTuple):
    """``scores`` is in percent, best first. ``learner`` is the best learner, and ``best`` the best method."""

    scores: pd.DataFrame
    baseline: str
    learner: str
    best: str
    text: str


def judge(outcomes: Sequence[FoldScore], folds: Sequence[Fold], score: str = "accuracy") -> Verdict:
    """Compare each learner with the better Euclidean baseline, fold by fold.

    ``score``, which may be "balanced_accuracy", decides the order, the gains and the verdict. The columns
    ``mean`` and ``std`` are always of plain accuracy. ``margin`` is a 95% interval for all learners together
    (Bonferroni), since trying many gives one of them a lead by chance.
    """
    results = pd.DataFrame(outcomes)
    methods = results.groupby("method", sort=False)
    scores = methods["accuracy"].agg(["mean", "std"]).assign(gain=np.nan, margin=np.nan)
    scores = scores.assign(folds=methods["accuracy"].count(), remark=methods["trouble"].max())
    scores["balanced_accuracy"] = methods["balanced_accuracy"].mean()
    # A mean over only the folds that worked would not compare.
    scores.loc[scores["folds"] < len(folds), ["mean", "std", "balanced_accuracy"]] = np.nan
    # Rounded, so that equal scores are equal and the earlier method wins.
    means = methods[score].mean()[scores["folds"] == len(folds)].round(9)
    learners = [name for name in means.index if name not in (*BASELINES, LOGISTIC)]
    if not learners or not set(BASELINES) <= set(means.index):
        cause = results["trouble"][results["accuracy"].isna()].iloc[0]
        raise ValueError(f"Nothing can be compared, since fitting {cause}")
    baseline, learner = str(means[list(BASELINES)].idxmax()), str(means[learners].idxmax())
    quantile = stats.t.ppf(1 - 0.025 / len(learners), len(folds) - 1)
    for name in means.index:
        error = _standard_error(methods.get_group(name), methods.get_group(baseline), folds, score)
        scores.loc[name, ["gain", "margin"]] = means[name] - means[baseline], quantile * error
    scores = scores.sort_values("gain", ascending=False, kind="stable").reset_index()

    rows = scores.set_index("method").to_dict("index")
    clear = [str(name) for name in rows if name in learners and rows[name]["gain"] > rows[name]["margin"]]
    best = clear[0] if clear else learner if means[learner] > means[baseline] else baseline
    top = rows[clear[0] if clear else learner]
    against = f"{top['gain'] + means[baseline]:.1f}% against {means[baseline]:.1f}%"
    against += " in balanced accuracy" * (score != "accuracy")
    gain = f"{top['gain']:.1f} \N{PLUS-MINUS SIGN} {top['margin']:.1f} points"
    if clear:
        learner, text = best, f"{best} beats Euclidean distance: {against}, a gain of {gain}."
    elif best == learner:
        lead = f"{learner} leads, {against}, but its gain of {gain} could be chance."
        text = f"No learner clearly beats Euclidean distance. {lead}"
    else:
        text = f"No learner beats Euclidean distance. The best of them, {learner}, scores {against}."
    return Verdict(scores, baseline, learner, best, text)


def _standard_error(method: pd.DataFrame, baseline: pd.DataFrame, folds: Sequence[Fold], score: str) -> float:
    """The standard error of a mean gain over the folds.

    Folds share training rows, so it has the correction of Nadeau and Bengio (2003). A few folds can agree by
    chance, so it is at least the error of McNemar's test, which counts the rows that only one of the two
    methods gets right.
    """
    overlap = float(np.mean([len(fold.test) / len(fold.train) for fold in folds]))
    over_folds = corrected_t_test(method[score].to_numpy() - baseline[score].to_numpy(), overlap)[0]
    squares = []
    for truth, ours, theirs in zip(method["truth"], method["predicted"], baseline["predicted"], strict=True):
        weights = compute_sample_weight(None if score == "accuracy" else "balanced", truth)
        squares.append(np.mean(weights**2 * ((ours == truth) != (theirs == truth))))
    n_rows = len(np.unique(np.concatenate([fold.test for fold in folds])))
    return float(np.fmax(over_folds, 100 * np.sqrt(np.mean(squares) / n_rows)))


def describe_protocol(problem: TableProblem, folds: Sequence[Fold], methods: Sequence[str]) -> list[str]:
    """What the scores mean, and each economy that this table's size brought into play."""
    score = "3-nearest-neighbour accuracy" if problem.pairs is None else "the share of pairs decided rightly"
    lines = [
        f"The score is {score} on {len(folds)} held-out folds.",
        "Learners have their default settings. They start from standardised features, unless the features' "
        "own units do clearly better on the training part.",
    ]
    if problem.table.groups is not None:
        lines.append("No group is on both sides of a fold.")
    elif problem.pairs is not None:
        lines.append("A row can be in training and held-out pairs. To test on new subjects, give --group.")
    for name in [name for name in methods if name not in (*BASELINES, LOGISTIC)]:
        if problem.table.X.shape[1] > (widest := scoring.WIDE_LEARNERS.get(name, scoring.MAX_FEATURES)):
            lines.append(f"{name} sees at most {widest:,} principal components.")
    if problem.pairs is None and max(len(fold.test) for fold in folds) == MAX_TEST_ROWS:
        lines.append(f"Each fold is scored on at most {MAX_TEST_ROWS:,} of its rows.")
    if "LMNN" in methods and len(problem.target) > scoring.MAX_LMNN_ROWS:
        lines.append(f"LMNN learns from at most {scoring.MAX_LMNN_ROWS:,} rows.")
    return lines


def feature_table(outcomes: Sequence[FoldScore], method: str, names: Sequence[str]) -> pd.DataFrame:
    """Each feature's share of a method's squared distance in percent, over the folds, largest first."""
    shares = 100 * np.array([outcome.shares for outcome in outcomes if outcome.method == method])
    table = pd.DataFrame({"feature": names, "share": shares.mean(axis=0), "std": shares.std(axis=0, ddof=1)})
    return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)
