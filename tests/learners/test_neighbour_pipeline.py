import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from seaml_lib import RCA, CategoryEncoder, NeighbourPipeline, load_model, save_model

X, y = make_blobs(200, centers=5, cluster_std=6, random_state=0)


def model():
    return NeighbourPipeline([("scale", StandardScaler())])


def test_it_predicts_as_scikit_learn_does_with_the_docstrings_weights():
    vote = KNeighborsClassifier(3, weights=lambda distances: np.ones_like(distances) * [4, 3, 2])
    expected = cross_val_predict(make_pipeline(StandardScaler(), vote), X, y)
    np.testing.assert_array_equal(cross_val_predict(model(), X, y), expected)


@pytest.mark.parametrize("method", ["fit", "fit_transform"])
def test_every_fit_replaces_the_rows_that_vote(method):
    fitted = model().fit(X, y)
    getattr(fitted, method)(X, y + 10)
    assert set(fitted.predict(X)) == set(fitted.classes_) == set(y + 10)


def test_it_must_be_fitted():
    with pytest.raises(NotFittedError):
        model().predict(X)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("step", [StandardScaler(), SimpleImputer(), CategoryEncoder("passthrough"), RCA()])
def test_estimator_checks(step):
    check_estimator(NeighbourPipeline([("step", step)]))


def test_its_steps_can_be_searched_over_looked_at_and_saved(tmp_path):
    search = GridSearchCV(model(), {"scale__with_mean": [False]}, cv=2).fit(X, y)
    save_model(search.best_estimator_, tmp_path / "model.npz")
    for fitted in (search.best_estimator_, load_model(tmp_path / "model.npz")):
        assert fitted[0] is fitted.named_steps["scale"] and not fitted[0].with_mean
        np.testing.assert_allclose(fitted.transform(X), X / X.std(axis=0))


def test_features_are_found_by_name():
    frame = pd.DataFrame(X, columns=["length", "mass"])
    fitted = model().fit(frame, y)
    new = frame[["mass", "length"]].assign(id="a").rename(columns={"mass": "Mass"})
    np.testing.assert_array_equal(fitted.predict(new), fitted.predict(frame))
    np.testing.assert_array_equal(fitted.transform(new), fitted.transform(frame))


def test_a_column_of_time_stamps_does_not_blur_the_other_columns():
    classes = np.arange(40) % 2
    noise = np.random.default_rng(0).normal(scale=0.01, size=(40, 20))
    rows = np.column_stack([1.7e9 * (np.arange(40) // 2 % 2), classes, noise])
    fitted = NeighbourPipeline([("centre", StandardScaler(with_std=False))]).fit(rows[:20], classes[:20])
    np.testing.assert_array_equal(fitted.predict(rows[20:]), classes[20:])


def test_rows_in_several_blocks_get_what_each_gets_alone():
    fitted = model().fit(X, y)
    np.testing.assert_array_equal(
        fitted.nearest_rows(np.tile(X, (25, 1))), np.tile(fitted.nearest_rows(X), (25, 1))
    )
