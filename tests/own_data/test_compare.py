import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from seaml_lib import save_model
from seaml_lib.own_data import scoring
from seaml_lib.own_data.problem import Fold, make_folds, read_problem, wild_rows
from seaml_lib.own_data.scoring import FoldScore
from seaml_lib.own_data.verdict import describe_protocol, feature_table, judge


def sample(n=120, signal=3.0, d=10):
    """Two classes that differ in feature x0 alone, in subjects of four rows."""
    y = np.arange(n) // 4 % 2
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(n, d))).add_prefix("x")
    return frame.assign(x0=frame.x0 + signal * y, kind=y)


@pytest.fixture
def read(tmp_path):
    def read(frame, pairs=None, **options):
        frame.to_csv(tmp_path / "table.csv", index=False)
        if pairs is not None:
            pairs.to_csv(tmp_path / "pairs.csv", index=False)
            options["pairs"] = str(tmp_path / "pairs.csv")
        return read_problem(str(tmp_path / "table.csv"), **{"label": "kind"} | options)

    return read


def all_pairs(frame):
    first, second = np.triu_indices(len(frame), 1)
    return pd.DataFrame(
        {"a": first, "b": second, "same": frame.kind.to_numpy()[first] == frame.kind.to_numpy()[second]}
    )[::5]


def compare(problem, methods):
    folds = make_folds(problem)
    tasks = scoring.plan_tasks(problem, scoring.choose_methods(problem, methods), folds, 0)
    outcomes = [scoring.score_fold(**task) for task in tasks]
    return judge(outcomes, folds), outcomes


@pytest.mark.parametrize("verification", [False, True])
def test_a_real_gain_is_found_with_its_feature(read, verification):
    frame = sample(240, signal=5.0, d=30)
    frame["x0"] /= 100  # or else the features' own units would solve it
    problem = read(frame, all_pairs(frame) if verification else None)
    verdict, outcomes = compare(problem, ["ldml"])
    scores = verdict.scores.set_index("method")["mean"]
    assert scores["LDML"] > 90 and verdict.scores.gain[0] > 3
    assert feature_table(outcomes, "LDML", problem.table.feature_names).feature[0] == "x0"


def test_noise_gives_no_winner(read):
    verdict, _ = compare(read(sample(signal=0)), ["KISSME", "LDML", "DML-eig"])
    assert verdict.text.startswith("No learner")
    assert verdict.scores["mean"].max() < 62


@pytest.mark.parametrize(
    ("method", "classifier"),
    [("Euclidean", KNeighborsClassifier(3)), (scoring.LOGISTIC, LogisticRegression(class_weight="balanced"))],
)
def test_the_scores_are_scikit_learns(read, method, classifier):
    frame = sample(signal=1.5)
    problem = read(frame[(frame.kind == 0) | (frame.index < 50)])
    assert problem.is_unequal
    (train, test), X, y = make_folds(problem)[0], problem.table.X, problem.target
    scaled = StandardScaler().fit(X[train]).transform(X)
    expected = classifier.fit(scaled[train], y[train]).predict(scaled[test])
    found = scoring.score_fold(problem, method, 0, Fold(train, test), 0)
    assert found.accuracy == pytest.approx(100 * accuracy_score(y[test], expected))
    assert found.balanced_accuracy == pytest.approx(100 * balanced_accuracy_score(y[test], expected))


@pytest.mark.filterwarnings("ignore:Column 'site' has categories")
@pytest.mark.parametrize("verification", [False, True])
def test_groups_stay_apart_and_held_out_rows_reach_no_fit(read, verification):
    frame = sample().assign(subject=np.arange(120) // 4)
    frame.loc[::7, "x1"] = np.nan
    frame["site"] = ["a", "b", None] * 40
    problem = read(frame, all_pairs(frame) if verification else None, group="subject", missing="impute")
    for fold in make_folds(problem):
        train, test = problem.rows(fold.train), problem.rows(fold.test)
        assert not set(frame.subject[train]) & set(frame.subject[test])
    probe = problem.frame.dropna().copy()
    before = scoring.embed(scoring.fit_model(problem, "KISSME", fold.train), probe)
    problem.frame.loc[test, ["x0", "x1"]] *= 3
    problem.frame.loc[test, "site"] = "c"
    np.testing.assert_array_equal(
        scoring.embed(scoring.fit_model(problem, "KISSME", fold.train), probe), before
    )


def test_a_wide_table_is_reduced_and_keeps_its_feature_names(read):
    problem = read(sample(40, signal=20, d=600))
    outcome = scoring.score_fold(problem, "LDML", 0, make_folds(problem)[0], 0)
    assert (len(outcome.shares), outcome.shares.argmax()) == (600, 0)


def test_a_wide_table_is_whole_for_the_learners_that_can_take_it(read):
    problem = read(sample(40, signal=20, d=120))
    assert scoring.fit_model(problem, "TraceRatio")[-1].n_features_in_ == 120
    lines = describe_protocol(problem, make_folds(problem), ["SEAML", "LDML", "TraceRatio"])
    assert [line for line in lines if "components" in line] == ["LDML sees at most 100 principal components."]


@pytest.mark.parametrize("verification", [False, True])
def test_a_column_of_categories_has_one_share(read, verification):
    frame = sample(signal=0, d=3)
    frame.insert(1, "site", np.where(frame.kind, "north", ["south", "west"] * 60))
    verdict, outcomes = compare(read(frame, all_pairs(frame) if verification else None), ["LDML"])
    assert verdict.scores["mean"].max() > 95
    assert outcomes[-1].shares.shape == (4,) and outcomes[-1].shares.argmax() == 1


@pytest.mark.parametrize("method", ["Euclidean", "KISSME"])
def test_a_wild_row_or_cell_costs_at_most_two_points(read, method):
    rng = np.random.default_rng(0)
    y, X = np.arange(1000) % 5, rng.normal(size=(1000, 20))
    X[:, :6] += 1.3 * rng.normal(size=(5, 6))[y]

    def score(X):
        problem = read(pd.DataFrame(X).add_prefix("x").assign(kind=y))
        folds = make_folds(problem, repeats=1)
        return np.mean([scoring.score_fold(problem, method, 0, fold, 0).accuracy for fold in folds]), problem

    clean, _ = score(X)
    for factor in (1e3, 1e6, np.where(np.arange(20) == 2, 1e5, 1)):
        found, problem = score(np.where(np.arange(1000)[:, None] == 17, X * factor, X))
        assert abs(found - clean) < 2
        assert [note for note in problem.notes if "wild" in note and note.endswith(": 17.")]


def test_skewed_and_sparse_columns_are_not_wild():
    rng = np.random.default_rng(0)
    assert not wild_rows(pd.DataFrame({"a": rng.lognormal(size=1000), "b": np.arange(1000) == 3}) * 1.0).any()
    assert not wild_rows(pd.DataFrame(rng.standard_cauchy((200, 300)))).any()


@pytest.mark.parametrize("verification", [False, True])
@pytest.mark.parametrize("method", ["Euclidean", "Euclidean, unscaled", "KISSME", "TraceRatio"])
@pytest.mark.parametrize("kind", ["plain", "gaps", "categories", "wide"])
def test_the_manuals_numpy_recipe(read, tmp_path, kind, method, verification):
    manual = (Path(__file__).parents[2] / "docs/model-format.md").read_text("utf-8")
    exec(re.search(r"import json\n.*?(?=\n\nwith )", manual, re.DOTALL)[0], recipe := {"np": np})
    frame = sample(40, d=101 if kind == "wide" else 3)
    frame.loc[::7, "x1"] = np.nan if kind in ("gaps", "categories") else 0
    if kind == "categories":
        frame.insert(1, "site", ["a", "b", "b", None] * 10)
    problem = read(frame, all_pairs(frame) if verification else None, missing="impute")
    save_model(model := scoring.fit_model(problem, method), tmp_path / "model.npz")
    rows = scoring.filled(problem, np.arange(len(problem.target))) if verification else problem.frame
    with np.load(tmp_path / "model.npz") as file:
        description = recipe["json"].loads(str(file["description"]))
        found = recipe["apply"](description, file, rows.to_numpy(object))
    np.testing.assert_allclose(found, scoring.embed(model, rows), atol=1e-9)


def judge_scores(rows=1000, score="accuracy", **scores):
    """Each method gets the first so many percent of a fold's rows right. The last tenth is a second class."""
    n_folds = len(next(iter(scores.values())))
    scores = {"Euclidean": [80] * n_folds, "Euclidean, unscaled": [70] * n_folds} | scores
    truth, outcomes = np.arange(rows) >= 0.9 * rows, []
    for name, values in scores.items():
        for i, value in enumerate(values):
            predicted = truth ^ (np.arange(rows) >= value * rows / 100)
            balanced = 100 * balanced_accuracy_score(truth, predicted)
            outcome = FoldScore(name, i, "", value, balanced, truth, predicted)
            outcomes.append(FoldScore(name, i, "failed: too few") if np.isnan(value) else outcome)
    parts = np.arange(n_folds * rows).reshape(n_folds, rows)
    return judge(outcomes, [Fold(np.setdiff1d(parts, part), part) for part in parts], score)


def test_two_folds_that_each_gain_one_row_give_no_verdict():
    verdict = judge_scores(rows=50, SEAML=[82, 82])
    assert verdict.text.startswith("No learner clearly beats")
    assert verdict.scores.margin[0] == pytest.approx(stats.t.ppf(0.975, 1) * np.sqrt(2))  # 2 of 100 rows


def test_agreeing_folds_need_enough_rows():
    assert judge_scores(rows=20, SEAML=[85] * 5).text.startswith("No learner clearly beats")
    assert judge_scores(rows=200, SEAML=[85] * 5).text.startswith("SEAML beats")


def test_balanced_accuracy_can_decide_and_the_mean_stays_accuracy():
    verdict = judge_scores(score="balanced_accuracy", SEAML=[95] * 5)
    assert "75.0% against 44.4% in balanced accuracy" in verdict.text
    assert verdict.scores["mean"][0] == 95


def test_logistic_regression_is_never_the_model():
    assert judge_scores(**{"SEAML": [85] * 5, scoring.LOGISTIC: [99] * 5}).best == "SEAML"


def test_the_three_verdicts():
    clear = judge_scores(SEAML=[89, 90, 91, 90, 90], ITML=[80] * 5)
    assert (clear.best, clear.text[:21]) == ("SEAML", "SEAML beats Euclidean")
    assert clear.scores.margin[0] == pytest.approx(
        stats.t.ppf(1 - 0.0125, 4) * np.sqrt(0.5 * (1 / 5 + 1 / 4))
    )
    assert judge_scores(SEAML=[70, 95, 80, 85, 80]).text.startswith("No learner clearly beats")
    tie = judge_scores(SEAML=[80] * 5)
    assert (tie.best, tie.learner, tie.text[:16]) == ("Euclidean", "SEAML", "No learner beats")


def test_the_better_baseline_must_be_beaten():
    assert judge_scores(**{"SEAML": [90] * 5, "Euclidean, unscaled": [95] * 5}).best == "Euclidean, unscaled"


def test_a_failed_learner_is_shown_but_cannot_win():
    verdict = judge_scores(SEAML=[81] * 5, LMNN=[99, 99, 99, 99, np.nan])
    assert verdict.best == "SEAML"
    assert verdict.scores.set_index("method").remark["LMNN"] == "failed: too few"


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"kind": 1}, {}, "1 value"),
        ({}, {"label": "x1"}, "120 value"),
        ({}, {"label": ""}, "--label"),
        ({"subject": lambda frame: frame.kind}, {"group": "subject"}, "both sides"),
    ],
)
def test_what_cannot_be_compared(read, change, options, message):
    with pytest.raises(ValueError, match=message):
        make_folds(read(sample().assign(**change), **options))


@pytest.mark.parametrize("verification", [False, True])
@pytest.mark.parametrize(("feature", "standardised"), [("x0", False), ("x1", True)])
def test_learners_keep_the_units_only_where_they_help(read, verification, feature, standardised):
    frame = sample(d=30)
    frame[feature] *= 50
    model = scoring.fit_model(read(frame, all_pairs(frame) if verification else None), "KISSME")
    assert (model.learner_ if verification else model)[0].with_std == standardised
