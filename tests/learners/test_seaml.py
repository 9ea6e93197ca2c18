import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from seaml_lib import SEAML, sample_pairs, solve_seaml
from seaml_lib.learners.selection import inner_folds

RAW, LABELS = load_wine(return_X_y=True)
POINTS = scale(RAW)
PAIRS = sample_pairs(POINTS, LABELS, n_pairs=300, random_state=0)


def test_without_rescaling_the_estimator_solves_equation_6():
    model = SEAML(C=0.1, d_max=None, tol=1e-9).fit_pairs(PAIRS.indices, PAIRS.similar, X=POINTS)
    reference = solve_seaml(PAIRS.differences(POINTS), PAIRS.similar, 0.1, "sdp", 1e-8)
    np.testing.assert_allclose(model.get_mahalanobis_matrix(), reference.metric, atol=2e-3)


def test_rescaling_is_folded_into_the_metric():
    differences = PAIRS.differences(POINTS)
    factor = 10 / (differences**2).sum(axis=1).max()
    model = SEAML(C=1, d_max=10, prior=2.0, tol=1e-9).fit_pairs(POINTS[PAIRS.indices], PAIRS.similar)
    reference = solve_seaml(differences * np.sqrt(factor), PAIRS.similar, tol=1e-9, prior=2 * np.eye(13))
    assert model.scale_ == pytest.approx(factor)
    np.testing.assert_allclose(model.get_mahalanobis_matrix(), factor * reference.metric, atol=1e-3)


def test_a_refit_with_the_chosen_settings_gives_the_same_metric():
    searched = SEAML(random_state=0).fit(POINTS, LABELS)
    refit = SEAML(C=searched.C_, pair_rule=searched.pair_rule_, random_state=0).fit(POINTS, LABELS)
    np.testing.assert_array_equal(refit.components_, searched.components_)
    assert searched.gap_ <= searched.tol


def test_the_search_takes_near_pairs_for_classes_of_many_clusters():
    rng = np.random.default_rng(0)
    cluster = rng.integers(24, size=600)
    X = 3 * rng.normal(size=(24, 6))[cluster] + rng.normal(size=(600, 6))
    assert SEAML(random_state=0).fit(X, cluster % 2).pair_rule_ == "near"


def test_it_works_in_a_grid_search_over_a_pipeline():
    pipeline = make_pipeline(
        StandardScaler(), SEAML(pair_rule="random", random_state=0), KNeighborsClassifier(3)
    )
    search = GridSearchCV(pipeline, {"seaml__C": [1e-4, 1.0]}, cv=3, error_score="raise").fit(RAW, LABELS)
    assert len(set(search.cv_results_["mean_test_score"])) == 2
    assert search.best_score_ > 0.95


def test_n_components_keeps_the_leading_directions():
    full, cut = (SEAML(C=1, pair_rule="near", n_components=k).fit(POINTS, LABELS) for k in (None, 2))
    np.testing.assert_array_equal(cut.components_, full.components_[:2])


def test_a_zero_metric_is_reported():
    with pytest.warns(UserWarning, match="metric is zero"):
        SEAML(C=1e-3, pair_rule="near", trace_penalty=1e6).fit(POINTS, LABELS)


def test_inner_folds_are_disjoint_stratified_and_capped():
    folds = inner_folds(LABELS, np.random.default_rng(0), max_rows=90)
    held = [rows for _, rows in folds]
    assert len(set(np.concatenate(held))) == 90
    assert all(not set(train) & set(rows) for train, rows in folds)
    assert np.ptp([np.bincount(LABELS[rows]) for rows in held], axis=0).max() <= 1


def test_a_sample_of_very_many_classes_takes_whole_ones():
    classes = np.arange(4_000) // 2
    train, held = inner_folds(classes, np.random.default_rng(0))[0]
    assert len(held) == 500 and np.isin(classes[held], classes[train]).all()
