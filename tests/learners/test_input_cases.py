"""Awkward arrays, labels and parameters, for every learner."""

import enum
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from scipy.spatial.distance import pdist
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.utils.validation import check_is_fitted

from seaml_lib import RCA, AdaptiveBounds, AutoMetric, TraceRatio, limits

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def distances(learner):
    return pdist(learner.transform(np.random.default_rng(0).normal(size=(8, learner.n_features_in_))))


def assert_same_metric(first, second, rtol=1e-9):
    np.testing.assert_allclose(distances(first), distances(second), atol=rtol * distances(second).max())


def differs(first, second):
    return not np.allclose(distances(first), distances(second), rtol=1e-12, atol=0)


def changed(array, where, value):
    array = np.array(array)
    array[where] = value
    return array


def test_integers_do_not_wrap_around(make_learner, blobs):
    X, y = blobs
    pixels = np.clip(X * 25 + 128, 0, 255).astype(np.uint8)
    assert_same_metric(make_learner().fit(pixels, y), make_learner().fit(pixels.astype(float), y))


def test_integer_pairs_do_not_wrap_around(make_pair_learner, blob_pairs):
    X, indices, similar = blob_pairs
    pairs = np.clip(X * 25 + 128, 0, 255).astype(np.uint8)[indices]
    learner = make_pair_learner().fit_pairs(pairs, similar)
    assert_same_metric(learner, make_pair_learner().fit_pairs(pairs.astype(float), similar))
    np.testing.assert_array_equal(learner.squared_distances(pairs), learner.squared_distances(pairs * 1.0))


def test_label_types_make_no_difference(make_learner, blobs):
    X, y = blobs
    expected = make_learner().fit(X, y)
    for labels in (y - 1, np.array(["NA", "None", "b"])[y].tolist(), pd.Series(y / 2, dtype="category")):
        assert_same_metric(make_learner().fit(X, labels), expected)


def test_labels_need_no_order(make_learner, blobs):
    X, y = blobs
    kinds = list(enum.Enum("Kind", "a b c"))
    assert_same_metric(make_learner().fit(X, [kinds[label] for label in y]), make_learner().fit(X, y))


def test_hidden_gaps_are_refused(make_learner, blobs):
    X, y = blobs
    with pytest.raises(ValueError, match="no label at row 3"):
        make_learner().fit(X, np.ma.masked_array(y, np.arange(len(y)) == 3))
    with pytest.raises(ValueError, match=r"NaN at row 2.*column 1"):
        make_learner().fit(pd.DataFrame(changed(X.astype(object), (2, 1), pd.NA)), y)


def test_a_refused_fit_keeps_the_earlier_one(make_learner, blobs):
    X, y = blobs
    frame = pd.DataFrame(X).add_prefix("x")
    learner = make_learner().fit(frame, y)
    expected = learner.transform(frame)
    with pytest.raises(ValueError, match="1 class"):
        learner.fit(frame.iloc[:, ::-1], 0 * y)
    np.testing.assert_array_equal(learner.transform(frame), expected)


GEOMETRIES = {
    "one feature with ties across classes": lambda X, y: (X[:, :1].round(), y),
    "repeated rows": lambda X, y: (np.tile(X[:12], (4, 1)), y),
    "repeated rows with other labels": lambda X, y: (np.repeat(X[:24], 2, axis=0), y),
    "constant columns": lambda X, y: (np.column_stack([X, np.zeros(48), np.full(48, 0.1)]), y),
    "dependent columns": lambda X, y: (np.column_stack([X, X[:, 0] + X[:, 1], X[:, 2]]), y),
    "more features than samples": lambda X, y: (np.random.default_rng(0).normal(size=(9, 20)), y[:9]),
    "a class of one": lambda X, y: (X, changed(y, 0, 7)),
    "three points": lambda X, y: (X[:3], [0, 0, 1]),
    "two points a class": lambda X, y: (X[:12], np.arange(12) // 2),
    "each class one repeated point": lambda X, y: (X[y], y),
    "one class one repeated point": lambda X, y: (changed(X, y == 0, 1.0), y),
    "a feature that is the label": lambda X, y: (np.column_stack([X, y]), y),
    "points on a line": lambda X, y: (np.outer(X[:, 0], [1, 2, -3]), y),
    "equal class means": lambda X, y: (np.vstack([X[:20], -X[:20]]), np.tile(y[:20], 2)),
    "all points equally far apart": lambda X, y: (np.eye(9), y[:9]),
    "exclusive or": lambda X, y: (np.array([[0, 0], [1, 1], [0, 1], [1, 0]]), [0, 0, 1, 1]),
    "true or false features": lambda X, y: (X > 1, y),
    "a far outlier": lambda X, y: (changed(X, (0, 0), 1e9), y),
    "units 1e12 apart": lambda X, y: (X * [1e-6, 1, 1e6, 1], y),
    "nearly identical points of two classes": lambda X, y: (changed(X, 1, X[0] + 1e-13), y),
}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("geometry", GEOMETRIES)
def test_degenerate_data_gives_a_usable_metric(make_learner, blobs, geometry):
    X, y = GEOMETRIES[geometry](*blobs)
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("error", ".*identical points")  # such pairs are never drawn
        learner = make_learner().fit(X, y)
    mapped = learner.transform(X)
    assert np.isfinite(mapped).all() and len(mapped) == len(X)
    assert pdist(mapped).max() > 0 or caught, "all points were mapped to one, without a warning"


REFUSED = {
    "one class": (lambda X, y: (X, y * 0), "1 class"),
    "no rows": (lambda X, y: (X[:0], y[:0]), "0 sample"),
    "NaN": (lambda X, y: (changed(X, (5, 2), np.nan), y), "NaN at row 5, column 2"),
    "infinity": (lambda X, y: (changed(X, (7, 1), -np.inf), y), "infinity at row 7, column 1"),
    "pandas' NA": (
        lambda X, y: (pd.DataFrame(changed(X, (5, 2), np.nan)).astype("Float64"), y),
        "row 5, column 2",
    ),
    "a masked value": (
        lambda X, y: (np.ma.masked_equal(changed(X, (5, 2), -999), -999), y),
        "row 5, column 2",
    ),
    "a text column": (lambda X, y: (pd.DataFrame(X, columns=list("abcd")).assign(note="x"), y), "'note'"),
    "dates": (lambda X, y: (pd.DataFrame(X, columns=list("abcd")).assign(day=pd.Timestamp(0)), y), "'day'"),
    "a missing label": (lambda X, y: (X, [*"ab" * 23, "a", None]), "row 47"),
    "too few labels": (lambda X, y: (X, y[:-1]), "48 rows.*47"),
    "measurements as labels": (lambda X, y: (X, X[:, 0]), "continuous"),
    "only classes of one": (lambda X, y: (X, np.arange(48)), "one member"),
    "one point throughout": (lambda X, y: (np.ones_like(X), y), "identical"),
    "squares that overflow": (lambda X, y: (X * 1e200, y), "Rescale"),
    "squares that underflow": (lambda X, y: (X * 1e-200, y), "Rescale"),
}


@pytest.mark.parametrize("fault", REFUSED)
def test_bad_data_is_refused_by_name(make_learner, blobs, fault):
    spoil, message = REFUSED[fault]
    with pytest.raises(ValueError, match=message):
        make_learner().fit(*spoil(*blobs))


def test_a_refused_fit_does_not_look_fitted(make_learner, blobs):
    X, y = blobs
    learner = make_learner()
    with pytest.raises(ValueError, match="1 class"):
        learner.fit(X, y * 0)
    with pytest.raises(NotFittedError):
        check_is_fitted(learner)


def test_sparse_input_works_or_gets_advice(make_learner, blobs):
    X, y = blobs
    if make_learner().__sklearn_tags__().input_tags.sparse:
        assert_same_metric(make_learner().fit(scipy.sparse.csr_matrix(X), y), make_learner().fit(X, y), 1e-6)
    else:
        with pytest.raises(ValueError, match="toarray"):
            make_learner().fit(scipy.sparse.csr_matrix(X), y)


def test_too_many_features_get_advice(make_learner, blobs, monkeypatch):
    monkeypatch.setattr(limits, "MAX_METRIC_FEATURES", 3)
    if isinstance(make_learner(), TraceRatio):
        pytest.skip("needs no d x d matrix")
    with pytest.raises(limits.TooLarge, match="PCA"):
        make_learner().fit(*blobs)


def test_the_callers_arrays_are_not_modified(make_learner, blobs, blob_pairs):
    X, indices, similar = blob_pairs
    arrays = [X, blobs[1], indices, similar, np.ones(len(similar))]
    copies = [array.copy() for array in arrays]
    for writeable in (True, False):
        for array in arrays:
            array.setflags(write=writeable)
        learner = make_learner().fit(X, blobs[1])
        learner.transform(X)
        if hasattr(learner, "fit_pairs"):
            learner.fit_pairs(indices, similar, X=X, sample_weight=arrays[-1])
    assert all(map(np.array_equal, arrays, copies))


def test_forms_of_pairs_and_their_labels_make_no_difference(make_pair_learner, blob_pairs):
    X, indices, similar = blob_pairs
    expected = make_pair_learner().fit_pairs(X[indices], similar)
    for labels in (similar.astype(np.uint8), (2.0 * similar - 1).tolist()):
        assert_same_metric(make_pair_learner().fit_pairs(X[indices], labels), expected)
    assert_same_metric(make_pair_learner().fit_pairs(indices[:, ::-1], similar, X=X), expected, 1e-6)


def test_bad_pairs_are_refused(make_pair_learner, blob_pairs):
    X, indices, similar = blob_pairs
    pairs = X[indices]
    for arguments, message in [
        ((pairs, similar + 1), "0/1"),
        ((pairs, similar & False), "All pairs are dissimilar"),
        ((pairs, similar[:-1]), "one label for each"),
        ((pairs[:0], similar[:0]), "empty"),
        ((indices, similar), "X="),
        ((changed(pairs, (3, 1, 2), np.nan), similar), r"\[3, 1, 2\]"),
    ]:
        with pytest.raises(ValueError, match=message):
            make_pair_learner().fit_pairs(*arguments)
    for row in (-1, len(X)):
        with pytest.raises(ValueError, match="Pair 4"):
            make_pair_learner().fit_pairs(changed(indices, (4, 0), row), similar, X=X)
    with pytest.raises(ValueError, match="negative"):
        make_pair_learner().fit_pairs(pairs, similar, sample_weight=-np.ones(len(pairs)))


def test_matches_alone_are_learned_from_or_sent_to_those_who_can(make_pair_learner, blob_pairs):
    X, indices, similar = blob_pairs
    learner, matches = make_pair_learner(), (indices[similar], similar[similar])
    if isinstance(learner, AutoMetric | RCA):
        assert pdist(learner.fit_pairs(*matches, X=X).transform(X)).min() > 0
    else:
        with pytest.raises(ValueError, match=r"All pairs are similar.*AutoMetric or RCA"):
            learner.fit_pairs(*matches, X=X)


def test_pairs_given_to_fit_and_triplets_are_told_the_way(blobs):
    X, y = blobs
    with pytest.raises(ValueError, match="fit_pairs"):
        RCA().fit(X.reshape(-1, 2, 4), y[::2])
    with pytest.raises(ValueError, match="Triplets"):
        RCA().fit_pairs(X.reshape(-1, 3, 4), np.ones(16))


def test_an_unknown_parameter_names_the_public_class(make_learner):
    learner_class = type(make_learner())
    with pytest.raises(TypeError, match=rf"^{learner_class.__name__}\..*n_constraints"):
        learner_class(n_constraints=200)


def test_the_trace_ratio_reduces_even_with_more_classes_than_features(blobs):
    X, y = blobs[0], np.arange(48) % 6
    assert TraceRatio().fit(X, y).components_.shape == (3, 4)
    with pytest.warns(UserWarning, match="changes no distance"):
        TraceRatio(4).fit(X, y)


def test_pairs_of_identical_points(make_pair_learner, blob_pairs):
    X, indices, similar = blob_pairs
    more = X[np.vstack([indices, [[0, 0], [1, 1]]])]
    with pytest.warns(UserWarning, match="2 dissimilar") as caught:
        learner = make_pair_learner().fit_pairs(more, [*similar, False, False])
    assert len(caught) == 1
    assert_same_metric(learner, make_pair_learner().fit_pairs(X[indices], similar), 1e-6)
    assert np.isfinite(make_pair_learner().fit_pairs(more, [*similar, True, True]).transform(X)).all()


@pytest.mark.filterwarnings("ignore:.*found no direction")
@pytest.mark.parametrize(
    "pairs",
    [[[0, 3], [0, 1]], [[0, 0], [0, 1]], [[0, 1], [0, 1]]],
    ids=["two pairs", "a point with itself", "contradiction"],
)
def test_the_fewest_pairs(make_pair_learner, blobs, pairs):
    X, _ = blobs
    assert np.isfinite(make_pair_learner().fit_pairs(pairs, [True, False], X=X).transform(X)).all()


def test_pair_weights(make_pair_learner, blob_pairs):
    X, indices, similar = blob_pairs

    def fit(weights, rows=slice(None)):
        return make_pair_learner().fit_pairs(X[indices[rows]], similar[rows], sample_weight=weights)

    plain, is_kept = fit(None), np.arange(len(similar)) % 3 > 0
    assert_same_metric(fit(np.ones(len(similar))), plain)
    assert_same_metric(fit(is_kept), fit(None, is_kept), 1e-6)
    assert differs(fit(1 + 9 * is_kept), plain)


def test_given_pairs_do_not_ignore_sampling_in_silence(make_pair_learner, blob_pairs):
    X, indices, similar = blob_pairs
    plain = make_pair_learner()
    for name in {"n_pairs", "pair_rule", "scatter"} & plain.get_params().keys():
        learner = make_pair_learner(**{name: VALUES[name][0]}, **needs(plain, name))
        with pytest.warns(UserWarning, match="no effect on fit_pairs") as caught:
            learner.fit_pairs(indices, similar, X=X)
        assert name in str(caught[-1].message) and caught[-1].filename == __file__


def test_more_pairs_than_exist(make_pair_learner, blobs):
    if "n_pairs" not in make_pair_learner().get_params():
        pytest.skip("takes no number of pairs")
    X, y = blobs
    learner = make_pair_learner(n_pairs=100, **needs(make_pair_learner(), "n_pairs"))
    with pytest.warns(UserWarning, match="100 pairs.* 15 "):
        learner.fit(X[:6], y[:6])


def test_the_iteration_limit(make_learner, blobs):
    if "max_iter" not in make_learner().get_params():
        pytest.skip("has no iteration limit")
    assert make_learner().fit(*blobs).converged_
    with pytest.warns(ConvergenceWarning):
        learner = make_learner(max_iter=1, tol=1e-14, **needs(make_learner(), "max_iter")).fit(*blobs)
    assert not learner.converged_
    assert np.isfinite(learner.transform(blobs[0])).all()


def needs(learner, parameter):
    """The other settings under which a parameter applies."""
    if not isinstance(learner, TraceRatio):
        return {"pair_rule": "random"} if parameter == "n_pairs" else {}
    return {
        "n_pairs": {"scatter": "pairs"},
        "n_neighbors": {"scatter": "graph"},
        "gamma": {"kernel": "rbf"},
        "n_landmarks": {"kernel": "rbf"},
        "random_state": {"kernel": "rbf", "n_landmarks": 9},
    }.get(parameter, {})


# For each parameter, a value that must change the fit and one that must be refused.
VALUES = {
    "C": (1e-3, 0),
    "C_factors": ([0.01], []),
    "bounds": (AdaptiveBounds(N_s=3), "wide"),
    "budget": (1, 0),
    "d_max": (7.0, -1),
    "gamma": (0.03, -1),
    "kernel": ("rbf", "cosine"),
    "loss": ("squared_hinge", "log"),
    "max_iter": (1, 0),
    "n_components": (1, 5),
    "n_landmarks": (9, 0),
    "n_neighbors": (1, 0),
    "n_pairs": (40, 1.5),
    "original_weight": (1.0, -1),
    "pair_rule": ("near", "far"),
    "prior": (np.diag([9.0, 1, 1, 5]), np.eye(3)),
    "push_weight": (0.9, 1),
    "random_state": (1, "seed"),
    "ridge": (7.0, -1),
    "scatter": ("graph", "none"),
    "smoothing": (0.05, 0),
    "standardize": (True, "yes"),
    "tol": (1e3, np.nan),
    "trace_penalty": (50.0, -1),
    "solver": (None, "best"),  # solvers agree, which their own tests check
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_every_parameter_is_used_and_checked(make_learner, blobs):
    ignored, unchecked = [], []
    default = make_learner().fit(*blobs)
    for name in sorted(default.get_params(deep=False).keys() - {"verbose"}):
        (good, bad), context = VALUES[name], needs(default, name)
        base = make_learner(**context).fit(*blobs) if context else default
        if name == "n_components" and isinstance(default, AutoMetric):  # a kernel has more than X's four
            bad = 0
        if name == "pair_rule":  # a search may have chosen either
            base = make_learner(pair_rule="random").fit(*blobs)
        if name == "standardize":
            base = make_learner(standardize=False).fit(*blobs)
        if name == "tol":  # a default run may stop at its first check too
            base = make_learner(tol=1e-12).fit(*blobs)
        if good is not None and not differs(make_learner(**context, **{name: good}).fit(*blobs), base):
            ignored.append(name)
        try:
            make_learner(**context, **{name: bad}).fit(*blobs)
        except ValueError as error:
            if name in str(error).replace("pair rule", "pair_rule"):
                continue
        unchecked.append(name)
    assert (ignored, unchecked) == ([], [])


@pytest.mark.slow
def test_memory_holds_no_matrix_of_all_distances(make_learner):
    n = 5_000  # such a matrix would take 200 MB
    y = np.arange(n) % 4
    X = np.random.default_rng(0).normal(size=(n, 4)) + 4 * np.eye(4)[y]
    make_learner().fit(X[:20], y[:20])  # tracing an import or a compilation is slow
    tracemalloc.start()
    try:
        make_learner().fit(X, y)
        # AutoMetric holds a few copies of its n x 400 kernel features.
        share = 0.6 if isinstance(make_learner(), AutoMetric) else 0.25
        assert tracemalloc.get_traced_memory()[1] < share * 8 * n * n
    finally:
        tracemalloc.stop()
