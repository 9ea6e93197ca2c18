import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier

from seaml_lib import ITML, SEAML
from seaml_lib.datasets import TABLE1_SETS, load_dataset
from seaml_lib.experiments import published
from seaml_lib.experiments.classification import (
    average_ranks,
    overall_test,
    paired_tests,
    score_runs,
    summarise,
)
from seaml_lib.experiments.runner import run_tasks
from seaml_lib.experiments.splits import make_split, protocol_for, score_split
from seaml_lib.learners.tuned import Tuned

WINE = protocol_for(load_dataset("wine"))


def test_a_split_has_the_papers_sizes_and_no_shared_row():
    numbered = WINE._replace(X=np.arange(178.0)[:, None])
    split = make_split(numbered, 0)
    assert (len(split.X_train), len(split.X_test)) == (125, 53)
    assert len(np.union1d(split.X_train, split.X_test)) == 178
    assert not np.array_equal(split.X_train, make_split(numbered, 1).X_train)


@pytest.mark.parametrize("n_components", [None, 4])
def test_test_rows_do_not_reach_the_preparation(n_components):
    numbers = make_split(WINE._replace(X=np.arange(178.0)[:, None], scaling="raw"), 0)
    test_rows = (
        np.round(numbers.X_test - min(numbers.X_train.min(), numbers.X_test.min())).astype(int).ravel()
    )
    spoilt = WINE.X.copy()
    spoilt[test_rows] *= 100
    protocol = WINE._replace(n_components=n_components)
    clean, changed = make_split(protocol, 0), make_split(protocol._replace(X=spoilt), 0)
    np.testing.assert_array_equal(changed.X_train, clean.X_train)
    assert not np.allclose(changed.X_test, clean.X_test)


def test_the_projection_is_scikit_learns_pca():
    plain, reduced = make_split(WINE, 0), make_split(WINE._replace(n_components=4), 0)
    expected = PCA(4).fit(plain.X_train).transform(plain.X_test)
    np.testing.assert_allclose(pdist(reduced.X_test), pdist(expected))


def test_the_euclidean_score_is_scikit_learns():
    protocol = protocol_for(load_dataset("breast"))
    split = make_split(protocol, 3)
    expected = KNeighborsClassifier(3).fit(*split[:2]).score(*split[2:])
    assert score_split(protocol, None, 3)["accuracy"] == pytest.approx(100 * expected)


def test_a_fit_that_stops_short_is_recorded():
    assert score_split(WINE, ITML(max_iter=1), 0)["converged"] is False


@pytest.mark.parametrize(
    ("learner", "other"),
    [
        (Tuned(ITML(tol=1e-3), {"gamma": [0.01, 1.0]}), "gamma=0.002 pair_rule=near"),
        (SEAML(C_factors=[1, 10], tol=1e-3), "C_factor=0.3 pair_rule=random"),
    ],
)
def test_a_fit_can_be_repeated_at_a_recorded_setting(learner, other):
    results = ((seed, score_split(WINE, learner, seed)) for seed in range(20))
    # Random pairs are the harder case: the repeated fit has to draw the same ones.
    seed, searched = next((seed, row) for seed, row in results if "random" in row["setting"])
    assert score_split(WINE, learner, seed, setting=searched["setting"]) == searched
    pinned = score_split(WINE, learner, seed, setting=other)
    assert pinned["setting"] == other
    assert pinned["spread"] != searched["spread"]


def test_a_learner_that_cannot_take_a_recorded_setting_reports_its_own():
    assert score_split(WINE, PCA(2), seed=0, setting="gamma=1")["setting"] == ""


def test_the_search_finds_the_setting_that_removes_noise():
    rng = np.random.default_rng(0)
    y = np.arange(150) % 2
    X = np.column_stack([y + 0.1 * rng.normal(size=150), 3 * rng.normal(size=(150, 5))])
    tuned = Tuned(ITML(), [{"gamma": 1e-6}, {"gamma": 1.0}], search_tol=1e-2, random_state=0).fit(X, y)
    assert tuned.best_params_["gamma"] == tuned.model_.gamma == 1
    assert tuned.model_.tol == ITML().tol


def test_the_search_widens_its_grid_only_while_the_best_lies_on_an_edge():
    rng = np.random.default_rng(0)
    y = np.arange(150) % 2
    X = np.column_stack([y + 0.1 * rng.normal(size=150), 3 * rng.normal(size=(150, 5))])
    settings = [{"gamma": 1e-7}, {"gamma": 1e-3}]
    narrow = Tuned(ITML(), settings, search_tol=1e-2, random_state=0).fit(X, y)
    wide = Tuned(ITML(max_iter=50), settings, search_tol=1e-2, widen={"gamma": [1.0]}, random_state=0)
    assert (narrow.best_params_["gamma"], wide.fit(X, y).best_params_["gamma"]) == (1e-3, 1.0)
    inside = Tuned(ITML(), [*settings, {"gamma": 1.0}, {"gamma": 2.0}], search_tol=1e-2, random_state=0)
    chosen = inside.fit(X, y).best_params_
    assert inside.set_params(widen={"gamma": [1e-9]}).fit(X, y).best_params_ == chosen


def test_methods_are_compared_only_on_the_sets_that_they_share():
    accuracies = {("a", "x"): 90, ("a", "y"): 80, ("b", "x"): 10}
    scores = pd.DataFrame(
        [(*cell, 0, 70, 30, value) for cell, value in accuracies.items()],
        columns=["dataset", "method", "run", "n_train", "n_test", "accuracy"],
    )
    with pytest.warns(UserWarning, match="Left out b"):
        assert average_ranks(scores)["mean"].tolist() == [90, 80]
    with pytest.warns(UserWarning, match="Left out b"):
        assert paired_tests(scores, "x", "y")["difference"].tolist() == [10]
    with pytest.raises(ValueError, match="must be one of 'x', 'y'"):
        paired_tests(scores, "z", "y")


def test_the_table_leaves_missing_data_and_missing_published_numbers_empty():
    scores = score_runs(run_tasks, {"wine": WINE}, {"Euclidean": None}, 3)
    table = summarise(scores, ["wine", "diabetes"])
    assert list(table) == ["dataset", "method", "mean", "std", "runs", "published"]
    assert table["runs"].tolist() == [3, 0]
    np.testing.assert_allclose(table["mean"], [scores["accuracy"].mean(), np.nan], atol=1e-3)
    np.testing.assert_array_equal(table["published"], [np.nan, 68.91])


def test_ranks_share_ties_and_comparisons_count_sets():
    accuracies = {("a", "x"): 90, ("a", "y"): 80, ("b", "x"): 70, ("b", "y"): 70}
    scores = pd.DataFrame(
        [
            (*cell, run, 70, 30, value + run * (cell == ("a", "x")))
            for cell, value in accuracies.items()
            for run in range(3)
        ],
        columns=["dataset", "method", "run", "n_train", "n_test", "accuracy"],
    )
    assert average_ranks(scores)["average_rank"].tolist() == [1.25, 1.75]
    test = overall_test(scores, "x", "y")
    assert (test["gain"], test["wins"], test["losses"], test["significant_wins"]) == (5.5, 1, 0, 1)


@pytest.mark.parametrize("name", TABLE1_SETS)
def test_our_data_has_the_shape_printed_in_table_1(name, data_dir):
    split = make_split(protocol_for(load_dataset(name, data_dir, download=False)), 0)
    shape = len(set(split.y_train)), len(split.y_train), len(split.y_test), split.X_train.shape[1]
    assert shape == published.TABLE1[name]
