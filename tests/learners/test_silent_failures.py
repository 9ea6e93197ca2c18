"""Input on which a learner could do badly without a word: it copes, warns or refuses."""

import warnings

import numpy as np
import pytest
from sklearn.preprocessing import scale

from seaml_lib import ITML, KISSME, AutoMetric, PairVerifier, TraceRatio
from seaml_lib.neighbours import knn_accuracy


@pytest.fixture(scope="module")
def table():
    """600 rows to learn from and 1,000 fresh ones, in five classes that differ in 6 of 20 features."""
    rng = np.random.default_rng(0)
    y = np.arange(1600) % 5
    X = rng.normal(size=(1600, 20))
    X[:, :6] += 1.3 * rng.normal(size=(5, 6))[y]
    X = scale(X)
    return X[:600], y[:600], X[600:], y[600:]


def accuracy_and_warnings(learner, X, y, X_test, y_test):
    with warnings.catch_warnings(record=True, action="always") as caught:
        learner.fit(X, y)
    accuracy = knn_accuracy(learner.transform(X), y, learner.transform(X_test), y_test)
    return accuracy, " ".join(str(each.message) for each in caught)


def with_wild_row(X, factor):
    return X * np.where(np.arange(len(X)) == 7, factor, 1)[:, None]


@pytest.mark.parametrize("factor", [1e3, 1e6])
def test_a_wild_row_is_named(make_linear_learner, blobs, factor):
    X, y = blobs
    assert "row 7 " in accuracy_and_warnings(make_linear_learner(), with_wild_row(X, factor), y, X, y)[1]


@pytest.fixture(scope="module")
def clean(table):
    return accuracy_and_warnings(AutoMetric(random_state=0), *table)[0]


@pytest.mark.parametrize(("damage", "loss"), [("wild row", 0.02), ("units", 0.02), ("heavy tails", 0.03)])
def test_autometric_copes(table, clean, damage, loss):
    X, y, X_test, y_test = table
    units = np.geomspace(1, 1e4, 20)
    damaged, fresh = {
        "wild row": (with_wild_row(X, 1e6), X_test),
        "units": (X * units, X_test * units),
        "heavy tails": (np.sinh(1.5 * X), np.sinh(1.5 * X_test)),
    }[damage]
    accuracy, said = accuracy_and_warnings(AutoMetric(random_state=0), damaged, y, fresh, y_test)
    assert accuracy > clean - loss and not said


@pytest.mark.parametrize("learner", [ITML(), TraceRatio()], ids=str)
def test_columns_of_unlike_scales_are_named(table, learner):
    with pytest.warns(UserWarning, match="unlike units: column 19"):
        learner.fit(table[0] * np.geomspace(1, 1e4, 20), table[1])


def test_the_trace_ratio_reduces_even_with_more_classes_than_features(blobs):
    X, y = blobs[0], np.arange(48) % 6
    assert TraceRatio().fit(X, y).components_.shape == (3, 4)
    with pytest.warns(UserWarning, match="changes no distance"):
        TraceRatio(4).fit(X, y)


def test_kissme_says_when_its_pairs_are_few_for_the_dimension():
    X, y = np.random.default_rng(0).normal(size=(200, 60)), np.arange(200) % 4
    with pytest.warns(UserWarning, match="few for 60 features"):
        KISSME().fit(X, y)
    assert not accuracy_and_warnings(KISSME(ridge=1), X, y, X, y)[1]


def test_a_verifiers_weights_count_as_repeats(blob_pairs):
    X, indices, similar = blob_pairs
    weights = np.random.default_rng(0).integers(0, 4, len(similar))
    weighted = PairVerifier(KISSME(), delta_range=0).fit(X[indices], similar, sample_weight=weights)
    repeated = PairVerifier(KISSME(), delta_range=0).fit(
        X[indices].repeat(weights, 0), similar.repeat(weights)
    )
    np.testing.assert_array_equal(weighted.predict(X[indices]), repeated.predict(X[indices]))
    assert weighted.threshold_ == pytest.approx(repeated.threshold_)


def test_pairs_given_to_fit_and_triplets_are_told_the_way(blobs):
    X, y = blobs
    with pytest.raises(ValueError, match="fit_pairs"):
        ITML().fit(X.reshape(-1, 2, 4), y[::2])
    with pytest.raises(ValueError, match="Triplets"):
        ITML().fit_pairs(X.reshape(-1, 3, 4), np.ones(16))
