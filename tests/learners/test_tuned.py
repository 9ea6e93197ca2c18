import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_approximation import Nystroem
from sklearn.neighbors import NeighborhoodComponentsAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from seaml_lib import ITML, KISSME, Tuned, load_model, save_model


@pytest.mark.parametrize(
    "learner", [NeighborhoodComponentsAnalysis(), LinearDiscriminantAnalysis()], ids=["NCA", "LDA"]
)
def test_any_transformer_is_tuned_on_labels_of_any_type(learner, blobs):
    X, y = blobs
    tuned = Tuned(learner, {"n_components": [1, 2]}, random_state=0).fit(pd.DataFrame(X), [*"abc" * 16])
    assert tuned.best_params_ == {"n_components": 2}  # three classes do not fit on a line
    assert tuned.converged_ and len(tuned.get_feature_names_out()) == 2
    np.testing.assert_allclose(tuned.transform(X), learner.set_params(n_components=2).fit(X, y).transform(X))


def test_a_pipeline_is_tuned(blobs):
    learner = make_pipeline(StandardScaler(), PCA())
    tuned = Tuned(learner, [{"pca__n_components": 1}, {"pca__n_components": 4}], random_state=0)
    assert tuned.fit_transform(*blobs).shape == (48, 4)


def test_the_seed_reaches_a_learner_that_has_none(blobs):
    tuned = Tuned(Nystroem(n_components=5), {"gamma": [0.01, 0.1]}, random_state=0)
    np.testing.assert_array_equal(tuned.fit_transform(*blobs), tuned.fit_transform(*blobs))


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
def test_pair_rules_are_searched_unless_the_user_says_how_to_draw(blobs):
    assert "pair_rule" in Tuned(KISSME(), [{}], random_state=0).fit(*blobs).best_params_
    tuned = Tuned(KISSME(pair_rule="near"), {"n_pairs": [60, 90]}, random_state=0).fit(*blobs)
    assert list(tuned.best_params_) == ["n_pairs"] and tuned.model_.pair_rule == "near"


def test_data_too_small_to_split_gets_the_first_setting():
    tuned = Tuned(ITML(), {"gamma": [0.5, 2.0]}, random_state=0).fit([[0.0], [1.0], [5.0]], [0, 0, 1])
    assert tuned.model_.gamma == 0.5


@pytest.mark.parametrize(
    ("tuned", "message"),
    [(Tuned(ITML, [{}]), "transformer"), (Tuned(ITML(), []), "empty"), (Tuned(ITML(), [{"C": 1}]), "'C'")],
)
def test_bad_arguments_are_refused(tuned, message, blobs):
    with pytest.raises(ValueError, match=message):
        tuned.fit(*blobs)


def test_it_is_saved(blobs, tmp_path):
    tuned = Tuned(KISSME(), {"ridge": [0.01, 1.0]}, random_state=0).fit(*blobs)
    save_model(tuned, tmp_path / "tuned.npz")
    loaded = load_model(tmp_path / "tuned.npz")
    np.testing.assert_array_equal(loaded.transform(blobs[0]), tuned.transform(blobs[0]))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks():
    check_estimator(Tuned(KISSME(), [{"ridge": 0.1}], random_state=0))


def test_the_seed_reaches_the_steps_of_a_pipeline(blobs):
    tuned = Tuned(make_pipeline(StandardScaler(), KISSME()), {"kissme__n_pairs": [60, 90]}, random_state=0)
    np.testing.assert_array_equal(tuned.fit_transform(*blobs), tuned.fit_transform(*blobs))


def test_a_clone_of_the_winner_repeats_its_fit(blobs):
    tuned = Tuned(KISSME(), {"ridge": [0.01, 1.0]}, random_state=0).fit(*blobs)
    np.testing.assert_array_equal(clone(tuned.model_).fit(*blobs).components_, tuned.model_.components_)
