"""Every learner as a scikit-learn citizen."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks

import seaml_lib
from seaml_lib.learners.catalogue import METHODS


def with_marks(name):
    """The checks make a hundred fits, so only the closed forms are quick."""
    marks = [] if name in ("RCA", "KISSME") else [pytest.mark.slow]
    return pytest.param(METHODS[name].learner, id=name, marks=marks)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("make_learner", [with_marks(name) for name in METHODS], indirect=True)
def test_estimator_checks(make_learner):
    results = estimator_checks.check_estimator(make_learner(), on_fail=None, on_skip=None)
    assert len(results) > 40
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}


def test_pandas_output_and_feature_names(make_learner, blobs):
    X, y = blobs
    frame = pd.DataFrame(X, columns=list("abcd"), index=np.arange(len(X)) + 100)
    learner = make_learner().set_output(transform="pandas")
    mapped = learner.fit_transform(frame, y)
    assert list(learner.feature_names_in_) == list("abcd")
    assert list(mapped.columns) == list(learner.get_feature_names_out())
    assert mapped.columns[0] == f"{type(learner).__name__.lower()}0"
    assert mapped.index.equals(frame.index)
    with pytest.raises(ValueError, match="same order"):
        learner.transform(frame[list("bacd")])
    with pytest.raises(ValueError, match="feature_names_in_"):
        learner.get_feature_names_out(list("wxyz"))


def test_index_pairs_keep_feature_names(make_pair_learner, blob_pairs):
    X, indices, similar = blob_pairs
    learner = make_pair_learner().fit_pairs(indices, similar, X=pd.DataFrame(X, columns=list("abcd")))
    assert list(learner.feature_names_in_) == list("abcd")
    assert not hasattr(learner.fit_pairs(X[indices], similar), "feature_names_in_")


def test_grid_search_over_a_pipeline(make_learner, blobs):
    pipeline = make_pipeline(StandardScaler(), make_learner(), KNeighborsClassifier(3))
    grid = {pipeline.steps[1][0]: [make_learner(), "passthrough"]}
    search = GridSearchCV(pipeline, grid, cv=2, refit=False, error_score="raise").fit(*blobs)
    assert search.cv_results_["mean_test_score"].min() > 0.55  # chance is 0.33


def test_the_manual_names_every_export():
    page = (Path(__file__).parents[2] / "docs/api.md").read_text("utf-8")
    assert [name for name in seaml_lib.__all__ if not re.search(rf"\b{name}\b", page)] == []
