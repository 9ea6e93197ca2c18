import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from seaml_lib import KISSME, LDML, LMNN, SEAML, PairVerifier, sample_pairs
from seaml_lib.solvers.baselines.result import BaselineResult

# Not every warning: the garbage collector may report what an earlier test left open.
pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

RAW, y = load_wine(return_X_y=True)
X = StandardScaler().fit_transform(RAW)
DRAWN = sample_pairs(X, y, n_pairs=300, random_state=1000)
INDICES, SIMILAR = DRAWN.indices, DRAWN.similar
PAIRS = X[INDICES]


class Stretch(KISSME):
    """Quarters squared distances along the first axis, and quadruples them along the second."""

    def _solve(self, differences, similar, weights):
        return BaselineResult(np.diag([0.25, 4.0]))


def test_the_delta_rule_rescues_pairs_that_no_threshold_can():
    after = np.array([1.0, 2, 3, 10.2, 9.8, 10.4, 9.6, 17, 18, 19])
    similar = np.array([1, 1, 1, 1, 0, 1, 0, 0, 0, 0], dtype=bool)
    differences = np.sqrt(after)[:, None] * np.where(similar[:, None], [2, 0], [0, 0.5])
    pairs = np.stack([differences, 0 * differences], axis=1)
    verifier = PairVerifier(Stretch(), delta_range=1).fit(pairs, similar)
    before, learned = verifier.distances(pairs)

    np.testing.assert_allclose(learned / before, np.where(similar, 0.25, 4))
    assert verifier.delta_ > 0 and verifier.score(pairs, similar) == 1
    assert PairVerifier(Stretch(), delta_range=0).fit(pairs, similar).score(pairs, similar) == 0.8


@pytest.mark.parametrize("negative", [False, 0, -1])
def test_predictions_come_in_the_callers_coding(negative):
    labels = np.where(SIMILAR, type(negative)(1), negative)
    verifier = PairVerifier(KISSME()).fit(PAIRS, labels)
    predicted = verifier.predict(PAIRS)
    assert predicted.dtype == labels.dtype and set(predicted) == set(labels)
    np.testing.assert_array_equal(predicted == 1, verifier.decision_function(PAIRS) > 0)
    assert verifier.score(PAIRS, SIMILAR) == np.mean(predicted == labels) > 0.9


@pytest.mark.parametrize(("factor", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e6)])
def test_units_change_no_decision(factor, shift):
    def fitted(pairs):
        verifier = PairVerifier(SEAML(random_state=0)).fit(pairs[::2], SIMILAR[::2])
        return verifier.predict(pairs), verifier.distances(pairs)[0]

    (expected, before), (found, moved_before) = fitted(PAIRS), fitted(PAIRS * factor + shift)
    np.testing.assert_array_equal(found, expected)
    np.testing.assert_allclose(moved_before, before, rtol=1e-6)


def test_a_grid_search_gets_real_scores():
    search = GridSearchCV(PairVerifier(LDML()), {"learner__C": [1e-4, 1]}, scoring="roc_auc", cv=3)
    weak, strong = search.fit(PAIRS, SIMILAR).cv_results_["mean_test_score"]
    assert 0.8 < weak < strong <= 1


def test_earlier_steps_see_each_training_point_once_and_no_other():
    learner = make_pipeline(StandardScaler(), PCA(5), "passthrough", KISSME())
    indices, similar = INDICES[::5], SIMILAR[::5]
    by_index = PairVerifier(learner).fit(indices, similar, X=RAW)
    by_point = PairVerifier(learner).fit(RAW[indices], similar)

    assert len(np.unique(indices)) < len(RAW) and not hasattr(learner[0], "mean_")
    np.testing.assert_allclose(by_index.learner_[0].mean_, RAW[np.unique(indices)].mean(axis=0))
    np.testing.assert_allclose(
        by_index.decision_function(INDICES, X=RAW), by_point.decision_function(RAW[INDICES])
    )
    reduced = by_index.learner_[:2].transform(RAW)[INDICES]
    before = by_index.learner_[-1].scale_ * np.sum((reduced[:, 0] - reduced[:, 1]) ** 2, axis=1)
    np.testing.assert_allclose(by_index.distances(INDICES, X=RAW)[0], before)


@pytest.mark.parametrize("learner", [LMNN(), LinearDiscriminantAnalysis()])
def test_a_metric_from_class_labels_is_only_calibrated(learner):
    with pytest.raises(ValueError, match="FrozenEstimator"):
        PairVerifier(learner).fit(PAIRS, SIMILAR)
    fitted = make_pipeline(StandardScaler(), learner).fit(RAW, y)
    mapped = fitted.transform(RAW)[INDICES]
    after = PairVerifier(fitted).fit(RAW[INDICES], SIMILAR).distances(RAW[INDICES])[1]
    np.testing.assert_allclose(after, np.sum((mapped[:, 0] - mapped[:, 1]) ** 2, axis=1))
    assert cross_val_score(PairVerifier(FrozenEstimator(fitted)), RAW[INDICES], SIMILAR, cv=2).min() > 0.85


def test_a_frozen_pair_learner_is_not_fitted_again_and_keeps_its_column_names():
    frame = pd.DataFrame(X).add_prefix("x")
    learner = KISSME(random_state=0).fit(frame, y)
    components = learner.components_.copy()
    verifier = PairVerifier(FrozenEstimator(learner)).fit(PAIRS, SIMILAR)
    np.testing.assert_array_equal(verifier.learner_.components_, components)
    with pytest.raises(ValueError, match="order"):
        PairVerifier(FrozenEstimator(learner)).fit(INDICES, SIMILAR, X=frame.iloc[:, ::-1])


def test_a_frozen_pipeline_refuses_columns_in_another_order():
    frame = pd.DataFrame(X).add_prefix("x")
    frozen = FrozenEstimator(make_pipeline(StandardScaler(), KISSME(random_state=0)).fit(frame, y))
    with pytest.raises(ValueError, match="order"):
        PairVerifier(frozen).fit(INDICES, SIMILAR, X=frame.iloc[:, ::-1])


def test_calibrate_moves_the_threshold_and_keeps_the_metric():
    verifier = PairVerifier(KISSME()).fit(PAIRS, SIMILAR)
    threshold, components = verifier.threshold_, verifier.learner_.components_.copy()
    assert verifier.calibrate(3 * PAIRS, SIMILAR).threshold_ == pytest.approx(9 * threshold)
    np.testing.assert_array_equal(verifier.learner_.components_, components)


@pytest.mark.parametrize(
    ("verifier", "pairs", "similar", "message"),
    [
        (PairVerifier(), PAIRS, SIMILAR + 1, "0/1"),
        (PairVerifier(), PAIRS, np.ones(300), "All pairs are similar"),
        (PairVerifier(), PAIRS[:, 0], SIMILAR, "shape"),
        (PairVerifier(), PAIRS * np.nan, SIMILAR, "NaN"),
        (PairVerifier(delta_range=-1), PAIRS, SIMILAR, "delta_range"),
        (PairVerifier("SEAML"), PAIRS, SIMILAR, "learner must be"),
        (PairVerifier(KISSME), PAIRS, SIMILAR, "learner must be"),
    ],
)
def test_bad_input_is_refused(verifier, pairs, similar, message):
    with pytest.raises(ValueError, match=message):
        verifier.fit(pairs, similar)


def test_predicting_needs_a_fit_with_as_many_features():
    with pytest.raises(NotFittedError):
        PairVerifier().predict(PAIRS)
    with pytest.raises(ValueError, match="features"):
        PairVerifier().fit(PAIRS, SIMILAR).predict(PAIRS[:, :, :3])


def test_a_frozen_step_stays_as_it_is_while_the_learner_after_it_learns(blob_pairs):
    X, indices, similar = blob_pairs
    scaler = StandardScaler().fit(X[:10])
    verifier = PairVerifier(make_pipeline(FrozenEstimator(scaler), KISSME())).fit(indices, similar, X=X)
    expected = PairVerifier(KISSME()).fit(indices, similar, X=scaler.transform(X))
    assert verifier.threshold_ == pytest.approx(expected.threshold_)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_distances_that_overflow_are_refused(blob_pairs):
    X, indices, similar = blob_pairs
    with pytest.raises(ValueError, match="too large"):
        PairVerifier().fit(indices, similar, X=X * 1e200)


def test_a_pipeline_may_pick_columns_by_name():
    frame = load_wine(as_frame=True).data
    wanted = ["proline", "alcohol", "hue"]
    picked = make_pipeline(make_column_transformer((StandardScaler(), wanted)), KISSME())
    by_name = PairVerifier(picked).fit(INDICES, SIMILAR, X=frame)
    by_hand = PairVerifier(make_pipeline(StandardScaler(), KISSME())).fit(INDICES, SIMILAR, X=frame[wanted])
    expected = by_hand.decision_function(INDICES, X=frame[wanted])

    np.testing.assert_allclose(by_name.decision_function(INDICES, X=frame), expected)
    np.testing.assert_allclose(by_name.decision_function(RAW[INDICES]), expected)


def test_weights_count_as_repeats(blob_pairs):
    X, indices, similar = blob_pairs
    pairs, weights = X[indices], np.random.default_rng(0).integers(0, 4, len(similar))
    weighted = PairVerifier(KISSME(), delta_range=0).fit(pairs, similar, sample_weight=weights)
    repeated = PairVerifier(KISSME(), delta_range=0).fit(pairs.repeat(weights, 0), similar.repeat(weights))
    np.testing.assert_array_equal(weighted.predict(pairs), repeated.predict(pairs))
    assert weighted.threshold_ == pytest.approx(repeated.threshold_)
