import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from sklearn.base import clone
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from seaml_lib import (
    ITML,
    KISSME,
    LMNN,
    SEAML,
    AdaptiveBounds,
    FixedBounds,
    PairSVM,
    PairVerifier,
    TraceRatio,
    limits,
    load_model,
    save_model,
)
from seaml_lib.model_files import archive, parts

pytestmark = pytest.mark.filterwarnings("error:X .* feature names")
KEPT = Path(__file__).with_name("model_files")


@pytest.fixture
def reload(tmp_path):
    def reload(model):
        save_model(model, tmp_path / "a model")
        return load_model(tmp_path / "a model")

    return reload


@pytest.fixture
def saved(tmp_path, blobs):
    save_model(KISSME(random_state=0).fit(*blobs), tmp_path / "model.npz")
    return tmp_path / "model.npz"


def test_every_learner(make_learner, blobs, reload):
    X, y = pd.DataFrame(blobs[0], columns=["a", "é", "$b$", "=1"]), blobs[1]
    learner = make_learner().fit(X, y)
    loaded = reload(learner)
    assert (type(loaded), loaded.get_params(), loaded.converged_) == (
        type(learner),
        learner.get_params(),
        learner.converged_,
    )
    np.testing.assert_array_equal(loaded.transform(X), learner.transform(X))
    np.testing.assert_array_equal(loaded.get_feature_names_out(), learner.get_feature_names_out())
    with pytest.raises(ValueError, match="same order"):
        loaded.transform(X.iloc[:, ::-1])


MODELS = {
    "adaptive rule": SEAML(
        C=1.0, pair_rule="random", bounds=AdaptiveBounds(N_s=2), prior=np.eye(4), random_state=0
    ),
    "fixed rule": ITML(bounds=FixedBounds(upper=np.float32(2)), random_state=np.int64(0)),
    "kernel": TraceRatio(kernel="rbf", ridge=0.1),
    "centred kernel": TraceRatio(kernel="poly", ridge=0.1, n_landmarks=20),
    "scaler and PCA": make_pipeline(
        StandardScaler(with_mean=False), PCA(3, whiten=True), "passthrough", KISSME(random_state=0)
    ),
    "Nystroem": make_pipeline(Nystroem(gamma=0.1, n_components=9, random_state=0), KISSME(random_state=0)),
    "nested": make_pipeline(make_pipeline(StandardScaler()), KISSME(random_state=0)),
    "pandas between steps": make_pipeline(
        SimpleImputer(), StandardScaler(), PCA(3), KISSME(random_state=0)
    ).set_output(transform="pandas"),
}


@pytest.mark.parametrize("name", MODELS)
def test_a_loaded_model_transforms_and_refits_alike(name, blobs, reload):
    X, y = blobs
    model = clone(MODELS[name]).fit(X, y)
    loaded = reload(model)
    np.testing.assert_array_equal(loaded.transform(X + 1), model.transform(X + 1))
    np.testing.assert_allclose(clone(loaded).fit(X, y).transform(X), model.transform(X), atol=1e-6)


def test_sparse_landmarks(blobs, reload):
    X = scipy.sparse.csr_array(blobs[0])
    model = TraceRatio(kernel="rbf", ridge=0.1).fit(X, blobs[1])
    np.testing.assert_array_equal(reload(model).transform(X), model.transform(X))


@pytest.mark.filterwarnings("ignore:Skipping features")
@pytest.mark.parametrize(
    "options",
    [
        {"strategy": "median"},
        {"strategy": "constant", "fill_value": 7.5, "keep_empty_features": True},
        {"keep_empty_features": True},
    ],
)
def test_imputer(blobs, reload, options):
    X, y = blobs
    X[::5, 0] = X[:, 2] = np.nan
    model = make_pipeline(SimpleImputer(**options), KISSME(random_state=0)).fit(X, y)
    np.testing.assert_array_equal(reload(model).transform(X), model.transform(X))


def test_classifiers_of_pairs(blobs, blob_pairs, reload):
    X, indices, similar = blob_pairs
    frozen = FrozenEstimator(make_pipeline(StandardScaler(), LMNN()).fit(*blobs))
    for model in (
        PairVerifier(),
        PairVerifier(make_pipeline(PCA(3), KISSME())),
        PairVerifier(frozen),
        PairSVM(),
    ):
        loaded = reload(model.fit(X[indices], 2 * similar - 1))
        np.testing.assert_array_equal(
            loaded.decision_function(X[indices]), model.decision_function(X[indices])
        )
        np.testing.assert_array_equal(loaded.predict(X[indices]), model.predict(X[indices]))


@pytest.mark.parametrize(
    "path", sorted(KEPT.glob("*/*.npz")), ids=lambda path: f"{path.parent.name}/{path.stem}"
)
def test_files_of_every_format_version_still_give_their_outputs(path):
    """These stand for files that users hold: never write them again."""
    model, points = load_model(path), np.array([[0, 1, 2], [2.5, 0, -1], [1, 1, 0.5]])
    if hasattr(model, "feature_names_in_"):
        points = pd.DataFrame(points, columns=["a", "b", "c"])
    if path.stem == "categories":
        points["c"] = ["=1+1", None, "Rosé"]
        assert model.predict(points).tolist() == ["low", "high", "low"]
    if hasattr(model, "transform"):
        found = model.transform(points)
    elif hasattr(model, "predict_proba"):
        found = model.predict_proba(points)
    else:
        found = model.decision_function(points[[[0, 1], [1, 2]]])
    expected = json.loads(path.with_name("outputs.json").read_text())[path.stem]
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)


def test_an_older_model_says_that_it_did_not_standardise():
    model = load_model(KEPT / "format1/seaml.npz")
    assert (model.standardize, model.column_scales_) == (False, None)
    assert load_model(KEPT / "format2/auto_metric.npz").original_weight == 0


def test_every_class_and_format_version_has_a_kept_file():
    assert (KEPT / f"format{archive.FORMAT_VERSION}").is_dir()
    descriptions = ""
    for path in KEPT.glob("*/*.npz"):
        with np.load(path) as file:
            descriptions += str(file["description"])
    assert [name for name in parts.BY_NAME if f'"{name}"' not in descriptions] == []


def test_the_file_is_plain_numpy(saved):
    with np.load(saved, allow_pickle=False) as file:
        assert file["format_version"] == 2
        description = json.loads(str(file["description"]))
        assert description["class"] == "KISSME"
        assert not [name for name in description["fitted"] if name.startswith("_")]
        np.testing.assert_array_equal(file["model.components_"], load_model(saved).components_)


def test_what_cannot_be_saved_is_named_and_the_old_file_stays(saved, blobs):
    before = saved.read_bytes()
    for model, message in [
        (SEAML(), "not fitted"),
        (ITML(bounds=lambda distances, similar: distances).fit(*blobs), "model.bounds, a function"),
        (make_pipeline(FunctionTransformer(), KISSME()).fit(*blobs), "FunctionTransformer"),
        ("model.npz", r"save_model\(model, path\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            save_model(model, saved)
    assert saved.read_bytes() == before


def test_an_interrupted_save_keeps_the_old_file(saved, monkeypatch):
    def interrupted(file, **arrays):
        file.write(b"PK half")
        raise KeyboardInterrupt

    before = saved.read_bytes()
    monkeypatch.setattr(np, "savez", interrupted)
    with pytest.raises(KeyboardInterrupt):
        save_model(load_model(saved), saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


def rewrite(path, **changes):
    with np.load(path) as file:
        entries = {key: value for key, value in (dict(file) | changes).items() if value is not None}
    np.savez(path, **entries)


DAMAGE = {
    "cut off": lambda path: path.write_bytes(path.read_bytes()[:-30]),
    "empty": lambda path: path.write_bytes(b""),
    "a changed byte": lambda path: path.write_bytes(path.read_bytes().replace(b"K\0\0\0I", b"J\0\0\0I")),
    "an absent array": lambda path: rewrite(path, **{"model.components_": None}),
    "another array": lambda path: rewrite(path, **{"model.components_": np.eye(4)}),
    "a pickled array": lambda path: rewrite(path, extra=np.array([{}])),
    "another npz": lambda path: np.savez(path, X=np.eye(2)),
    "a pickle": lambda path: path.write_bytes(pickle.dumps(KISSME())),
    "absent": lambda path: path.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_refused_by_name(saved, damage):
    DAMAGE[damage](saved)
    with pytest.raises(ValueError, match=r"model\.npz (is cut off or damaged|cannot be opened)"):
        load_model(saved)


def test_a_newer_file_is_refused_by_name(saved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delitem(parts.BY_NAME, "KISSME")
        with pytest.raises(ValueError, match=r"model\.npz holds the class 'KISSME'.*Upgrade"):
            load_model(saved)
    rewrite(saved, format_version=3)
    with pytest.raises(ValueError, match=r"model\.npz has format version 3.*Upgrade"):
        load_model(saved)


def test_the_size_is_limited(saved, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MODEL_BYTES", 100)
    with pytest.raises(ValueError, match="limit"):
        load_model(saved)
