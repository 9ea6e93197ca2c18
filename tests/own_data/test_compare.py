"""From a user's table to its folds, its scores and its models."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from seaml_lib import save_model
from seaml_lib.own_data import scoring
from seaml_lib.own_data.comparison import compare_methods
from seaml_lib.own_data.margins import Scoreboard
from seaml_lib.own_data.problem import Fold, make_folds, read_problem
from seaml_lib.own_data.verdict import confusion_table, describe_protocol, feature_table
from seaml_lib.table_reader.odd_rows import wild_rows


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


def compare(problem, methods=("KISSME",), repeats=1):
    comparison = compare_methods(problem, make_folds(problem, repeats=repeats), methods)
    return comparison.verdict, comparison.outcomes


@pytest.mark.parametrize("verification", [False, True])
def test_a_real_gain_is_found_with_its_feature(read, verification):
    frame = sample(160, signal=5.0, d=30)
    frame["x0"] /= 100  # or else the features' own units would solve it
    problem = read(frame, all_pairs(frame) if verification else None)
    verdict, outcomes = compare(problem, ["ldml"])
    assert verdict.text.startswith("Use this model (LDML): ")
    assert verdict.scores.set_index("method")["mean"]["LDML"] > 90
    assert feature_table(outcomes, "LDML", problem.table.feature_names).feature[0] == "x0"


def test_where_euclidean_distance_is_enough_it_is_the_answer(read):
    X, y = make_blobs(90, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    verdict, _ = compare(read(pd.DataFrame(X, columns=["a", "b"]).assign(kind=y)))
    assert verdict.text.startswith("Use plain Euclidean distance") and verdict.best == "Euclidean"


def test_where_a_straight_boundary_runs_through_noise_the_answer_is_a_regression(read):
    verdict, _ = compare(read(sample(400, signal=1.2, d=4)))
    assert verdict.text.startswith("Use a logistic regression") and verdict.best != scoring.LOGISTIC


def noise(n, n_classes=2):
    rng = np.random.default_rng(1)
    return pd.DataFrame(rng.normal(size=(n, 5))).add_prefix("x").assign(kind=rng.integers(n_classes, size=n))


def subjects():
    """40 patients, each with six near-equal rows and one random label."""
    frame = noise(40).assign(patient=[f"P{i}" for i in range(40)]).loc[np.arange(240) // 6]
    return frame.assign(x0=frame.x0 + np.random.default_rng(2).normal(scale=0.01, size=240))


NOISE = {
    "random labels": (noise(200), {}),
    "unequal classes": (noise(200).assign(kind=np.arange(200) % 5 == 0), {}),
    "sorted and numbered": (noise(150).assign(kind=np.arange(150) // 50, X=np.arange(1, 151)), {}),
    "three copies of each row": (pd.concat([noise(100)] * 3), {}),
    "copies of one feature": (pd.concat([noise(100)[["x0", "kind"]]] * 3), {}),
    "copies in other groups": (pd.concat([noise(60)] * 2).assign(day=np.arange(120) // 10), {"group": "day"}),
    "subjects": (subjects(), {"group": "patient"}),
    "subjects that no column names": (subjects().drop(columns="patient"), {}),
    "subjects whose column is ignored": (subjects().sample(frac=1, random_state=0), {"ignore": ["patient"]}),
    "rounded copies": (pd.concat([noise(100), noise(100).round(4)]), {}),
}


@pytest.mark.parametrize("case", NOISE)
def test_on_noise_nothing_beats_guessing(read, case):
    frame, options = NOISE[case]
    problem = read(frame, **options)
    verdict, _ = compare(problem)
    assert verdict.text.startswith("Use nothing: no method clearly beats guessing") and verdict.choice is None
    assert verdict.scores["balanced_accuracy"].max() < problem.guessing["balanced_accuracy"] + 20
    for train, test in make_folds(problem):
        assert not set(problem.frame.x0[train]) & set(problem.frame.x0[test])


def test_rows_that_agree_by_chance_are_no_copies(read):
    frame = pd.DataFrame({"colour": ["red", "green", "blue"] * 20, "kind": [0, 1, 1] * 20})
    verdict, _ = compare(read(frame))
    assert verdict.scores["mean"].max() == 100


@pytest.mark.parametrize(("n_clumps", "n_classes"), [(20, 20), (4, 2)], ids=["a class each", "few"])
def test_tight_clusters_are_no_subjects(read, n_clumps, n_classes):
    X, clump = make_blobs(12 * n_clumps, 4, centers=n_clumps, cluster_std=0.05, random_state=0)
    problem = read(pd.DataFrame(X).add_prefix("x").assign(kind=clump % n_classes))
    assert "nearly" not in " ".join(problem.notes)
    assert compare(problem)[0].scores["mean"].max() == 100


def test_a_held_out_pair_has_a_row_that_training_has_not_seen(read):
    frame = noise(30)
    pairs = all_pairs(frame)
    problem = read(frame, pd.concat([pairs, pairs]))
    for train, test in make_folds(problem):
        assert not np.isin(problem.pairs[test], problem.rows(train)).all(axis=1).any()


def test_with_groups_the_correction_counts_the_pairs_that_are_used(read):
    frame = sample(signal=1.5).assign(subject=np.arange(120) // 4)
    problem = read(frame, all_pairs(frame), group="subject")
    comparison = compare_methods(problem, make_folds(problem, repeats=1), ["KISSME"])
    board = Scoreboard(comparison.outcomes, comparison.folds, "accuracy")
    ratio = np.mean([len(fold.test) / len(fold.train) for fold in comparison.folds])
    assert ratio == pytest.approx(1 / 16, rel=0.2)  # a fifth of the subjects, squared, over four fifths
    gains = board.scores("KISSME") - board.scores("Euclidean")
    assert board.gain("KISSME", "Euclidean", 1).error >= np.sqrt((1 / 5 + ratio) * gains.var(ddof=1))
    assert board.test_to_train == pytest.approx(ratio)


def test_a_column_that_answers_every_pair_is_refused(read):
    frame = noise(60).assign(kind=np.arange(60) // 6)
    with pytest.raises(ValueError, match=r"'person' seems to name subjects.*--group"):
        read(frame.rename(columns={"kind": "person"}), all_pairs(frame), label="")


def test_the_confusion_matrix_counts_each_row_once(read):
    problem = read(sample(40, signal=1).assign(kind=["a"] * 13 + ["b"] * 27))
    comparison = compare_methods(problem, make_folds(problem, repeats=2), ["KISSME"])
    table = confusion_table(comparison.outcomes, comparison.folds, "KISSME")
    assert (table["as a"] + table["as b"]).tolist() == [13, 27]
    assert table["recall"][0] == round(100 * table["as a"][0] / 13, 1)


def test_few_learners_run_unless_more_are_named(read):
    problem = read(sample(40))
    assert scoring.choose_methods(problem)[2:] == ["SEAML", "AutoMetric"]
    assert scoring.choose_methods(problem, ["dml eig", "Euclidean", "DML-eig"])[2:] == ["DML-eig"]
    assert len(scoring.choose_methods(problem, ["all"])) == 12


@pytest.mark.slow
@pytest.mark.parametrize("is_curved", [False, True])
def test_the_slow_learner_goes_on_only_after_a_good_first_fold(read, is_curved):
    frame = sample(800, signal=0 if is_curved else 4, d=8)
    if is_curved:
        frame["kind"] = (frame.filter(like="x") ** 2).sum(axis="columns") > 7.3
    problem = read(frame)
    comparison = compare_methods(problem, make_folds(problem, repeats=1))
    assert (comparison.verdict.choice == "AutoMetric") == is_curved
    assert any("stopped after the first fold" in line for line in comparison.protocol) != is_curved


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
    shares = next(outcome.shares for outcome in outcomes if outcome.method == "LDML")
    assert shares.shape == (4,) and shares.argmax() == 1


def test_a_wild_row_or_cell_costs_at_most_two_points(read):
    rng = np.random.default_rng(0)
    y, X = np.arange(1000) % 5, rng.normal(size=(1000, 20))
    X[:, :6] += 1.3 * rng.normal(size=(5, 6))[y]

    def score(X):
        problem = read(pd.DataFrame(X).add_prefix("x").assign(kind=y))
        folds = make_folds(problem, repeats=1)
        return np.mean(
            [scoring.score_fold(problem, "KISSME", 0, fold, 0).accuracy for fold in folds]
        ), problem

    clean, _ = score(X)
    for factor in (1e3, np.where(np.arange(20) == 2, 1e5, 1)):
        found, problem = score(np.where(np.arange(1000)[:, None] == 17, X * factor, X))
        assert abs(found - clean) < 2
        assert [note for note in problem.notes if "wild" in note and note.endswith(": 17.")]


def test_skewed_and_sparse_columns_are_not_wild():
    rng = np.random.default_rng(0)
    assert not wild_rows(pd.DataFrame({"a": rng.lognormal(size=1000), "b": np.arange(1000) == 3}) * 1.0).any()
    assert not wild_rows(pd.DataFrame(rng.standard_cauchy((200, 300)))).any()


@pytest.mark.parametrize("verification", [False, True])
@pytest.mark.parametrize("method", ["Euclidean, unscaled", "KISSME"])
@pytest.mark.parametrize("kind", ["plain", "gaps", "categories", "wide"])
def test_the_manuals_numpy_recipe(read, tmp_path, kind, method, verification):
    manual = (Path(__file__).parents[2] / "docs/model-format.md").read_text("utf-8")
    recipe = {"np": np}
    exec(re.search(r"import json\n.*?(?=\n\nwith )", manual, re.DOTALL)[0], recipe)
    frame = sample(40, d=101 if kind == "wide" else 3)
    frame.loc[::7, "x1"] = np.nan if kind in ("gaps", "categories") else 0
    if kind == "categories":
        frame.insert(1, "site", ["a", "b", "b", None] * 10)
    problem = read(frame, all_pairs(frame) if verification else None, missing="impute")
    model = scoring.fit_model(problem, method)
    save_model(model, tmp_path / "model.npz")
    rows = scoring.filled(problem, np.arange(len(problem.target))) if verification else problem.frame
    with np.load(tmp_path / "model.npz") as file:
        description = json.loads(str(file["description"]))
        found = recipe["apply"](description, file, rows.to_numpy(object))
    np.testing.assert_allclose(found, scoring.embed(model, rows), atol=1e-9)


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
