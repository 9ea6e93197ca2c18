import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_circles
from sklearn.preprocessing import scale

from seaml_lib import SEAML, AutoMetric, PairVerifier, load_model, sample_pairs, save_model
from seaml_lib.checks import NothingToSeparate
from seaml_lib.learners import auto
from seaml_lib.learners.recipes import RECIPES, Seaml
from seaml_lib.neighbours import knn_accuracy


@pytest.fixture(scope="module")
def rings():
    X, y = make_circles(300, noise=0.1, factor=0.4, random_state=0)
    return np.column_stack([X, np.random.default_rng(0).normal(size=300)]), y


def test_every_candidate_is_scored_poor_ones_are_dropped_and_one_of_a_family_is_kept(rings, capsys):
    model = AutoMetric(random_state=0, verbose=True).fit(*rings)
    said = capsys.readouterr().out
    assert said.count("Fold 1 of 3") == len(RECIPES) > said.count("Fold 3 of 3") > 0
    families = {recipe.name: recipe.family for recipe in RECIPES}
    assert model.scores_.keys() == families.keys()
    assert len({families[name] for name in model.chosen_}) == len(model.chosen_)
    assert "kernel" in families[model.chosen_[0]] and model.converged_


def test_it_is_silent_unless_asked(blobs, capsys):
    AutoMetric(budget=1).fit(*blobs)
    assert not capsys.readouterr().out


def failing_with(error):
    def fit(*arguments):
        raise error

    return fit


@pytest.mark.parametrize(("budget", "expected"), [(1, "Euclidean"), (3, RECIPES[2].name)])
def test_a_candidate_that_cannot_be_fitted_is_never_named(blobs, monkeypatch, budget, expected):
    monkeypatch.setattr(Seaml, "fit", failing_with(NothingToSeparate()))
    model = AutoMetric(budget=budget, random_state=0).fit(*blobs)
    assert model.chosen_ == [expected]
    assert not any("SEAML" in name for name in model.scores_)


def test_any_other_error_of_a_step_is_raised(blobs, monkeypatch):
    monkeypatch.setattr(Seaml, "fit", failing_with(ValueError("a fault")))
    with pytest.raises(ValueError, match="a fault"):
        AutoMetric().fit(*blobs)


def test_many_rows_are_mapped_in_blocks(rings, monkeypatch):
    model = AutoMetric(budget=3, n_components=2, random_state=0).fit(*rings)
    rows = np.random.default_rng(0).normal(size=(5_000, 3))
    whole = model.transform(rows[:2_000])
    monkeypatch.setattr(auto, "_BLOCK_ROWS", 150)
    tracemalloc.start()
    mapped = model.transform(rows)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    np.testing.assert_allclose(mapped[:2_000], whole, atol=1e-6)
    assert peak < 0.25 * 8 * len(rows) * 300  # the kernel features of all the rows


def test_from_pairs_it_verifies_new_points_and_is_saved(rings, tmp_path):
    X, y = rings
    train, test = (sample_pairs(X[at::2], y[at::2], random_state=0) for at in (0, 1))
    verifiers = [PairVerifier(each).fit(*train, X=X[::2]) for each in (None, AutoMetric(random_state=0))]
    save_model(verifiers[1], tmp_path / "auto.npz")
    plain, ours, loaded = (v.score(*test, X=X[1::2]) for v in (*verifiers, load_model(tmp_path / "auto.npz")))
    assert loaded == ours > plain + 0.2


def test_it_finds_structure_that_no_linear_map_has():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 2
    X = rng.normal(size=(600, 15)) * (1 + y[:, None])  # the classes differ only in their spread

    def accuracy(model):
        mapped = model.fit(X[:300], y[:300]).transform(X)
        return knn_accuracy(mapped[:300], y[:300], mapped[300:], y[300:])

    assert accuracy(AutoMetric(budget=3, random_state=0)) > accuracy(SEAML(random_state=0)) + 0.1


@pytest.fixture(scope="module")
def table():
    """600 rows to learn from and 1,000 fresh ones, in five classes that differ in 6 of 20 features."""
    rng = np.random.default_rng(0)
    y = np.arange(1600) % 5
    X = rng.normal(size=(1600, 20))
    X[:, :6] += 1.3 * rng.normal(size=(5, 6))[y]
    return scale(X), y


def fresh_accuracy(X, y):
    mapped = AutoMetric(random_state=0).fit(X[:600], y[:600]).transform(X)
    return knn_accuracy(mapped[:600], y[:600], mapped[600:], y[600:])


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_it_copes_with_a_wild_row_with_units_and_with_heavy_tails(table):
    X, y = table
    clean = fresh_accuracy(X, y)
    assert fresh_accuracy(X * np.where(np.arange(len(X)) == 7, 1e6, 1)[:, None], y) > clean - 0.02
    assert fresh_accuracy(X * np.geomspace(1, 1e4, 20), y) > clean - 0.02
    assert fresh_accuracy(np.sinh(1.5 * X), y) > clean - 0.03


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0.0], [1.0], [5.0]], [0, 0, 1]),
        (np.repeat([[0.0, 1], [1, 1]], 6, axis=0), np.repeat([0, 1], 6)),
        (np.random.default_rng(0).normal(size=(9, 20)), ["a"] * 4 + ["b"] * 4 + ["c"]),
    ],
    ids=["three points", "copies of two points", "more features than samples"],
)
def test_degenerate_data_gives_a_finite_map_that_separates(X, y):
    mapped = AutoMetric(random_state=0).fit_transform(X, y)
    assert np.isfinite(mapped).all()
    assert np.linalg.norm(mapped[0] - mapped[-1]) > 0
