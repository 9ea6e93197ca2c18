import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from seaml_lib.experiments import own_data
from seaml_lib.experiments.own_data import Fold, FoldScore
from seaml_lib.experiments.own_data_verdict import feature_table, judge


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
        return own_data.read_problem(str(tmp_path / "table.csv"), **{"label": "kind"} | options)

    return read


def all_pairs(frame):
    first, second = np.triu_indices(len(frame), 1)
    return pd.DataFrame(
        {"a": first, "b": second, "same": frame.kind.to_numpy()[first] == frame.kind.to_numpy()[second]}
    )[::5]


def compare(problem, methods):
    folds = own_data.make_folds(problem)
    tasks = own_data.plan_tasks(problem, own_data.choose_methods(problem, methods), folds, 0)
    outcomes = [own_data.score_fold(**task) for task in tasks]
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


def test_the_euclidean_score_is_scikit_learns(read):
    problem = read(sample())
    fold, X, y = own_data.make_folds(problem)[0], problem.table.X, problem.target
    scaled = StandardScaler().fit(X[fold.train]).transform(X)
    expected = (
        KNeighborsClassifier(3).fit(scaled[fold.train], y[fold.train]).score(scaled[fold.test], y[fold.test])
    )
    assert own_data.score_fold(problem, "Euclidean", 0, fold, 0).accuracy == pytest.approx(100 * expected)


@pytest.mark.parametrize("verification", [False, True])
def test_groups_stay_apart_and_held_out_rows_reach_no_fit(read, verification):
    frame = sample().assign(subject=np.arange(120) // 4)
    frame.loc[::7, "x1"] = np.nan
    problem = read(frame, all_pairs(frame) if verification else None, group="subject", missing="impute")
    for fold in own_data.make_folds(problem):
        train, test = problem.rows(fold.train), problem.rows(fold.test)
        assert not set(frame.subject[train]) & set(frame.subject[test])
    probe = problem.frame.dropna().copy()
    before = own_data.embed(own_data.fit_model(problem, "KISSME", fold.train), probe)
    problem.table.X[test] *= 100
    np.testing.assert_array_equal(
        own_data.embed(own_data.fit_model(problem, "KISSME", fold.train), probe), before
    )


def test_a_wide_table_is_reduced_and_keeps_its_feature_names(read):
    problem = read(sample(40, signal=20, d=600))
    outcome = own_data.score_fold(problem, "LDML", 0, own_data.make_folds(problem)[0], 0)
    assert (len(outcome.shares), outcome.shares.argmax()) == (600, 0)


def judge_scores(**scores):
    scores = {"Euclidean": [80.0] * 5, "Euclidean, unscaled": [70.0] * 5} | scores
    outcomes = [
        FoldScore(name, i, value, None, "failed: too few" * bool(np.isnan(value)))
        for name in scores
        for i, value in enumerate(scores[name])
    ]
    return judge(outcomes, [Fold(np.arange(80), np.arange(20))] * 5)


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
        own_data.make_folds(read(sample().assign(**change), **options))


@pytest.mark.parametrize("verification", [False, True])
@pytest.mark.parametrize(("feature", "standardised"), [("x0", False), ("x1", True)])
def test_learners_keep_the_units_only_where_they_help(read, verification, feature, standardised):
    frame = sample(d=30)
    frame[feature] *= 50
    model = own_data.fit_model(read(frame, all_pairs(frame) if verification else None), "KISSME")
    assert (model.learner_ if verification else model)[0].with_std == standardised
