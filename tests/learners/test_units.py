"""No learner loses accuracy to the columns' units or to a stray row, under its default settings."""

import numpy as np
import pytest
import scipy.sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale

from seaml_lib import KISSME, RCA, SEAML, DMLEig, PairSVM, PairVerifier, TraceRatio, Tuned, sample_pairs
from seaml_lib.learners.outliers import stray_rows
from seaml_lib.learners.units import column_scales
from seaml_lib.neighbours import knn_accuracy

pytestmark = pytest.mark.filterwarnings("error::seaml_lib.checks.DataWarning")
WINE, KINDS = load_wine(return_X_y=True)


def penguin_like():
    """Three simulated species: three lengths in millimetres, and mass in grams."""
    y = np.arange(180) % 3
    means = np.array([[39, 18.3, 190, 3700], [49, 18.4, 196, 3730], [47.5, 15, 217, 5080]])
    return means[y] + np.random.default_rng(0).normal(size=(180, 4)) * [2.5, 1.0, 6.5, 450], y


def stamped():
    """A column that is 0 or a time stamp in nanoseconds, beside the one that tells the classes apart."""
    rng = np.random.default_rng(0)
    y = np.arange(80) // 2 % 2
    return np.column_stack([1.7e18 * (rng.random(80) < 0.3), y + 0.1 * rng.normal(size=80)]), y


def accuracy(learner, X, y):
    mapped = learner.fit(X[::2], y[::2]).transform(X)
    return knn_accuracy(mapped[::2], y[::2], mapped[1::2], y[1::2])


@pytest.mark.parametrize("table", [(WINE, KINDS), penguin_like(), stamped()], ids=["wine", "birds", "stamps"])
def test_raw_columns_lose_nothing(make_learner, table):
    assert accuracy(make_learner(), *table) > 0.93


def test_without_standardising_raw_wine_loses_much():
    assert accuracy(SEAML(standardize=False, random_state=0), WINE, KINDS) < 0.85


def test_the_scaling_is_a_scalers_and_is_folded_into_the_metric(make_linear_learner):
    X, y = penguin_like()
    folded = make_linear_learner().fit(X, y)
    plain = make_linear_learner(standardize=False).fit(scale(X), y)
    np.testing.assert_allclose(folded.column_scales_, X.std(axis=0))
    expected = pdist(plain.transform(scale(X)))
    np.testing.assert_allclose(pdist(X @ folded.components_.T), expected, atol=0.02 * expected.max())


def test_like_units_are_kept_unless_asked(blobs):
    X, y = blobs
    with_constants = 1e6 * np.hstack([X, np.full((len(X), 9), 0.1), 1e-16 * X])
    assert RCA().fit(with_constants, y).column_scales_ is None
    scales = RCA(standardize=True).fit(with_constants, y).column_scales_
    np.testing.assert_allclose(scales[:4], 1e6 * X.std(axis=0))
    assert (scales[4:] == scales.max()).all(), "rounding errors would be magnified"


def test_data_that_is_to_be_taken_as_it_is_keeps_its_units():
    model = SEAML(C=1e-6, d_max=None, pair_rule="near", tol=0.5).fit(WINE, KINDS)
    assert model.column_scales_ is None


def test_sparse_columns_are_scaled_only_when_asked():
    X = scipy.sparse.csr_array(WINE)
    assert column_scales(X, "auto") is None
    np.testing.assert_allclose(column_scales(X, True), WINE.std(axis=0))


def test_a_prior_stays_in_the_datas_units():
    prior = np.diag(1 / WINE.var(axis=0)) * np.arange(1, 14)
    model = SEAML(C=1e-9, prior=prior, pair_rule="near").fit(WINE, KINDS)
    np.testing.assert_allclose(
        model.get_mahalanobis_matrix().diagonal(), model.scale_ * prior.diagonal(), 1e-3
    )


def test_a_kernel_sees_standardised_columns():
    assert accuracy(TraceRatio(kernel="rbf"), WINE, KINDS) > 0.93


def test_a_search_draws_its_near_pairs_in_the_learners_units():
    raw, scaled = (Tuned(DMLEig(), {"ridge": [0.1, 1]}, random_state=0) for _ in range(2))
    expected = pdist(scaled.fit_transform(scale(WINE), KINDS))
    np.testing.assert_allclose(pdist(raw.fit_transform(WINE, KINDS)), expected, atol=0.02 * expected.max())


def test_pair_classifiers_decide_as_they_do_after_a_scaler():
    pairs = sample_pairs(WINE, KINDS, n_pairs=800, random_state=0)
    folded = PairVerifier(SEAML(C=1.0)).fit(*pairs, X=WINE)
    piped = PairVerifier(make_pipeline(StandardScaler(), SEAML(C=1.0))).fit(*pairs, X=WINE)
    np.testing.assert_allclose(
        folded.distances(pairs.indices, X=WINE), piped.distances(pairs.indices, X=WINE), rtol=0.01
    )
    scores = [PairSVM().fit(*pairs, X=X).score(*pairs, X=X) for X in (WINE, scale(WINE))]
    assert scores[0] == pytest.approx(scores[1], abs=0.01)


def with_wild_row(X):
    wild = X.copy()
    wild[7] *= 1e4
    return wild


def test_a_wild_row_is_left_out_and_named(make_linear_learner, blobs):
    X, y = blobs
    with pytest.warns(UserWarning, match="Left out 1 row.* row 7 ") as caught:
        learner = make_linear_learner().fit(with_wild_row(X), y)
    assert caught[0].filename == __file__
    clean = make_linear_learner().fit(np.delete(X, 7, axis=0), np.delete(y, 7))
    np.testing.assert_array_equal(learner.components_, clean.components_)


def test_the_pairs_of_a_wild_row_are_left_out(blob_pairs):
    X, indices, similar = blob_pairs
    with pytest.warns(UserWarning, match="row 7 "):
        learner = KISSME().fit_pairs(indices, similar, X=with_wild_row(X))
    others = (indices != 7).all(axis=1)
    clean = KISSME().fit_pairs(indices[others], similar[others], X=X)
    np.testing.assert_array_equal(learner.components_, clean.components_)


def test_a_long_sparse_row_is_no_accident(blobs):
    X, _ = blobs
    assert not stray_rows(scipy.sparse.csr_array(with_wild_row(X))).any()
    assert stray_rows(with_wild_row(X)).sum() == 1


def test_a_small_class_that_lies_far_out_is_no_accident():
    X, y = np.random.default_rng(0).normal(size=(200, 3)), np.arange(200) // 3 > 0
    X[:3] += 50
    direction = RCA(n_components=1).fit(X, y).components_[0]
    assert direction.min() > 0.5 * direction.max()
