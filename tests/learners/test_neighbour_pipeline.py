import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from seaml_lib import NeighbourPipeline

X, y = make_blobs(200, centers=5, cluster_std=6, random_state=0)


def model():
    return NeighbourPipeline([("scale", StandardScaler())])


def test_it_predicts_as_scikit_learn_does_with_the_manuals_weights():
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
