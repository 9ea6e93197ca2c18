from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.preprocessing import scale

from seaml_lib import SEAML, AdaptiveBounds, FixedBounds, sample_pairs
from seaml_lib.experiments import bound_paths
from seaml_lib.experiments.bound_paths import RulePath, collapse_risk, cosine, score_path, trials_on_rows
from seaml_lib.experiments.folds import Fold
from seaml_lib.experiments.splits import Split
from seaml_lib.neighbours import knn_accuracy

PATH = RulePath(AdaptiveBounds(), d_max=50.0, factors=[1, 100], tol=1e-6, prior=0.0)


@pytest.fixture(scope="module")
def wine():
    X, y = load_wine(return_X_y=True)
    X = scale(X)
    return Split(X[::2], y[::2], X[1::2], y[1::2])


@pytest.fixture
def fold():
    """Six hundred pairs of images. The matching ones differ little in the first two of four features."""
    rng = np.random.default_rng(0)
    similar = np.arange(600) % 2 == 0
    first, second = rng.normal(size=(2, 600, 4))
    second[similar, :2] = first[similar, :2] + 0.1 * second[similar, :2]
    indices = np.column_stack([np.arange(600), 600 + np.arange(600)])
    third = np.arange(600) // 200
    points = np.vstack([first, second])
    return Fold(4, points, np.ones(4), False, (), indices, similar, third < 2, third == 1, third == 2)


@pytest.mark.parametrize("bounds", [AdaptiveBounds(), FixedBounds()])
def test_a_path_learns_what_the_estimator_learns_at_the_same_multiple_of_C(wine, bounds):
    pairs = sample_pairs(wine.X_train, wine.y_train, rule="near")
    model = SEAML(bounds=bounds, C_factors=[100], tol=1e-7).fit_pairs(*pairs, X=wine.X_train)
    trials = trials_on_rows(wine, "near", seed=0)
    path = replace(PATH, bounds=bounds)
    assert cosine(path.metrics(trials.test)[-1], model.components_.T @ model.components_) > 0.9999

    row = score_path(trials, path)
    learned = knn_accuracy(
        model.transform(wine.X_train), wine.y_train, model.transform(wine.X_test), wine.y_test
    )
    assert row["accuracy"][-1] == pytest.approx(100 * learned, abs=1e-3)
    assert row["euclidean"] == pytest.approx(100 * knn_accuracy(*wine), abs=1e-3)


def test_test_rows_take_no_part_in_the_choice_of_C_or_in_the_risk(wine):
    clean = trials_on_rows(wine, "random", seed=0)
    spoilt = trials_on_rows(wine._replace(X_test=wine.X_test[::-1]), "random", seed=0)
    clean_row = score_path(clean, PATH)
    spoilt_row = score_path(spoilt, PATH)
    np.testing.assert_array_equal(clean_row["validation"], spoilt_row["validation"])
    assert collapse_risk(clean) == collapse_risk(spoilt)
    assert spoilt_row["accuracy"].max() < 60 < clean_row["accuracy"].min()


@pytest.mark.parametrize(("pairs", "n_pairs"), [("random", 400), ("near", 200)])
def test_the_test_fold_takes_no_part_in_the_choice_of_C(fold, pairs, n_pairs):
    clean = bound_paths.trials_on_faces(fold, pairs)
    spoilt = bound_paths.trials_on_faces(replace(fold, similar=fold.similar ^ fold.test), pairs)
    assert len(clean.test.similar) == 2 * clean.test.similar.sum() == n_pairs
    clean_row = score_path(clean, PATH)
    spoilt_row = score_path(spoilt, PATH)
    np.testing.assert_array_equal(clean_row["validation"], spoilt_row["validation"])
    np.testing.assert_allclose(clean_row["accuracy"], 100 - spoilt_row["accuracy"])
    assert clean_row["accuracy"][-1] > clean_row["euclidean"] + 10


def test_the_risk_is_high_on_a_chessboard_and_negative_beside_loud_noise():
    X = np.random.default_rng(0).uniform(size=(300, 3))
    chessboard = np.floor(2 * X).sum(axis=1) % 2
    risks = []
    for rows, y in [(X, chessboard), (X * [1, 30, 30], X[:, 0] > 0.5)]:
        risks.append(collapse_risk(trials_on_rows(Split(rows, y, rows, y), "random", seed=0)))
    assert risks[0] > 5
    assert risks[1] < -5


def test_a_metric_of_zero_scores_as_chance(wine):
    assert trials_on_rows(wine, "random", seed=0).test.score(np.zeros((13, 13))) < 45
