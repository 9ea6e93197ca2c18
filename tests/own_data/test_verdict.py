"""The decision and its margins, on scores that are made up for the purpose."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import balanced_accuracy_score

from seaml_lib.own_data.models import LOGISTIC, UNSCALED
from seaml_lib.own_data.problem import Fold
from seaml_lib.own_data.scoring import FoldScore
from seaml_lib.own_data.verdict import judge


def judge_scores(rows=1000, score="accuracy", guessing=20, **scores):
    """Each method gets the first so many percent of a fold's rows right. The last tenth is a second class."""
    n_folds = len(next(iter(scores.values())))
    scores = {"Euclidean": [80] * n_folds, UNSCALED: [70] * n_folds} | scores
    truth = np.arange(rows) >= 0.9 * rows
    outcomes = []
    for name, values in scores.items():
        for number, value in enumerate(values):
            predicted = truth ^ (np.arange(rows) >= value * rows / 100)
            balanced = 100 * balanced_accuracy_score(truth, predicted)
            outcome = FoldScore(name, number, "", value, balanced, {score: guessing}, truth, predicted)
            outcomes.append(FoldScore(name, number, "failed: too few") if np.isnan(value) else outcome)
    parts = np.arange(n_folds * rows).reshape(n_folds, rows)
    return judge(outcomes, [Fold(np.setdiff1d(parts, part), part) for part in parts], score)


@pytest.mark.parametrize(
    ("scores", "choice", "words"),
    [
        ({"SEAML": [89, 90, 91, 90, 90]}, "SEAML", "Use this model (SEAML): it scores 90.0% against 80.0%"),
        ({"SEAML": [80, 86, 81, 85, 83]}, "SEAML", "the data cannot prove its gain of 3.0"),
        ({"SEAML": [70, 95, 80, 85, 80]}, "Euclidean", "82.0% is too close to tell apart"),
        ({"SEAML": [80] * 5}, "Euclidean", "Use plain Euclidean distance, on standardised features"),
        ({"SEAML": [90] * 5, UNSCALED: [95] * 5}, UNSCALED, "in the features' own units"),
        ({"SEAML": [85] * 5, LOGISTIC: [99] * 5}, LOGISTIC, "against 85.0% for the best distance (SEAML)"),
        ({"SEAML": [85] * 5, LOGISTIC: [83, 88, 85, 86, 84]}, "SEAML", "Use this model"),
        ({"SEAML": [81] * 5, LOGISTIC: [80] * 5, "guessing": 80}, None, "Use nothing"),
        ({"SEAML": [81] * 5, LOGISTIC: [90] * 5, "guessing": 80}, LOGISTIC, "Use a logistic regression"),
    ],
)
def test_the_answer(scores, choice, words):
    verdict = judge_scores(**scores)
    assert verdict.choice == choice and words in verdict.text
    assert verdict.best != LOGISTIC


def test_the_margin_is_corrected_for_overlapping_folds_and_for_the_number_of_learners():
    verdict = judge_scores(SEAML=[89, 90, 91, 90, 90], ITML=[80] * 5)
    expected = stats.t.ppf(1 - 0.025 / 2, 4) * np.sqrt(0.5 * (1 / 5 + 1 / 4))
    assert verdict.scores.margin[0] == pytest.approx(expected)


def test_the_same_gain_on_every_fold_has_a_margin_that_depends_on_the_rows():
    two_rows_of_100 = judge_scores(rows=50, SEAML=[82, 82])
    assert two_rows_of_100.scores.margin[0] == pytest.approx(stats.t.ppf(0.975, 1) * np.sqrt(2))
    assert "cannot prove" in judge_scores(rows=20, SEAML=[85] * 5).text
    assert "a clear gain" in judge_scores(rows=200, SEAML=[85] * 5).text


def test_balanced_accuracy_can_decide_and_the_mean_stays_accuracy():
    verdict = judge_scores(score="balanced_accuracy", SEAML=[95] * 5)
    assert "75.0% against 44.4%" in verdict.text and "balanced accuracy" in verdict.text
    assert verdict.scores["mean"][0] == 95


def test_a_failed_learner_is_shown_but_cannot_win():
    verdict = judge_scores(SEAML=[81] * 5, LMNN=[99, 99, 99, 99, np.nan])
    assert verdict.choice == "SEAML"
    assert verdict.scores.set_index("method").remark["LMNN"] == "failed: too few"
    with pytest.raises(ValueError, match="Nothing can be compared, since fitting failed: too few"):
        judge_scores(LMNN=[99, np.nan])
