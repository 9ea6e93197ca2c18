import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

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


def test_other_input_is_refused():
    with pytest.raises(ValueError, match="must be a DataFrame"):
        CategoryEncoder(StandardScaler()).fit(BIRDS.to_numpy())
    with pytest.raises(ValueError, match="sex"):
        CategoryEncoder(StandardScaler()).fit(BIRDS).transform(BIRDS.drop(columns="sex"))
