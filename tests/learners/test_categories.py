import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from seaml_lib import CategoryEncoder

BIRDS = pd.DataFrame(
    {"island": ["Dream", "<b>", np.nan, "Côte", "Côte"], "mass": [3, 5, 4, 6, 9], "sex": list("fmffm")}
)


@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_the_columns_are_those_of_scikit_learns_transformers(dtype):
    by_hand = make_column_transformer(
        (StandardScaler(), ["mass"]),
        (make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder()), ["island", "sex"]),
    )
    encoder = CategoryEncoder(StandardScaler())
    found = encoder.fit_transform(BIRDS.astype({"island": dtype}))
    np.testing.assert_allclose(found, by_hand.fit_transform(BIRDS))
    assert list(encoder.get_feature_names_out()[:3]) == ["mass", "island=<b>", "island=Côte"]


def test_an_unknown_category_is_named_and_counts_as_none():
    encoder = CategoryEncoder(StandardScaler()).fit(BIRDS)
    with pytest.warns(UserWarning, match=r"'island'.*\['Atlantis'\]"):
        found = encoder.transform(BIRDS[:2].assign(island=["Atlantis", " COTE"]))
    assert found[:, 1:4].tolist() == [[0, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("trained_on", [["1", "2", "3"], [1, 2, 3], [1.0, 2.0, 3.0], ["01", "02", "03"]])
@pytest.mark.parametrize("dtype", [float, "Int64", "category", object])
def test_a_code_is_recognised_as_an_integer_or_a_float(trained_on, dtype):
    encoder = CategoryEncoder("passthrough").fit(pd.DataFrame({"zone": pd.Categorical(trained_on)}))
    found = encoder.transform(pd.DataFrame({"zone": pd.Series([1, 2, 3, np.nan]).astype(dtype)}))
    assert found.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]]


def test_a_categorical_of_integers_with_a_gap():
    found = CategoryEncoder(StandardScaler()).fit_transform(
        pd.DataFrame({"zone": pd.Categorical([1, 2, 3, 1, None])})
    )
    assert found.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0], [1, 0, 0]]


def test_features_are_found_by_name():
    encoder = CategoryEncoder("passthrough").fit(BIRDS)
    shuffled = BIRDS.iloc[:, ::-1].rename(columns=str.title).assign(ring=7)
    np.testing.assert_array_equal(encoder.transform(shuffled), encoder.transform(BIRDS))
    assert encoder.transform(BIRDS)[:, 0].tolist() == BIRDS["mass"].tolist()
    with pytest.raises(ValueError, match="one column named 'sex'"):
        encoder.transform(BIRDS.drop(columns="sex"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("numbers", ["passthrough", StandardScaler()])
def test_estimator_checks(numbers):
    check_estimator(CategoryEncoder(numbers))
