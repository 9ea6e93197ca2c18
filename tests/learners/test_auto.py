import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles

from seaml_lib import SEAML, AutoMetric, PairVerifier, load_model, sample_pairs, save_model
from seaml_lib.learners.recipes import RECIPES, describe
from seaml_lib.neighbours import knn_accuracy


@pytest.fixture(scope="module")
def rings():
    X, y = make_circles(300, noise=0.1, factor=0.4, random_state=0)
    return np.column_stack([X, np.random.default_rng(0).normal(size=300)]), y


def test_every_candidate_is_scored_and_one_of_each_family_at_most_is_kept(rings):
    model = AutoMetric(random_state=0).fit(*rings)
    families = {describe(recipe): family for recipe, family in RECIPES.items()}
    assert model.scores_.keys() == families.keys()
    assert len({families[name] for name in model.chosen_}) == len(model.chosen_)
    assert "kernel" in families[model.chosen_[0]] and model.converged_


def test_progress_is_shown_when_asked_and_poor_candidates_are_dropped(rings, capsys):
    AutoMetric(random_state=0).fit(*rings)
    assert not capsys.readouterr().out
    AutoMetric(random_state=0, verbose=True).fit(*rings)
    said = capsys.readouterr().out
    assert said.count("Fold 1 of 3") == len(RECIPES) > said.count("Fold 3 of 3") > 0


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


def test_units_and_shifts_do_not_matter(rings):
    X, y = rings
    maps = [AutoMetric(budget=5, random_state=0).fit_transform(Z, y) for Z in (X, 1e6 * X, X + 1e6)]
    distances = [np.linalg.norm(mapped - mapped[0], axis=1) for mapped in maps]
    np.testing.assert_allclose(distances[1:], [distances[0]] * 2, rtol=0.02)


def test_it_is_saved_whole_and_keeps_column_names(rings, tmp_path):
    frame = pd.DataFrame(rings[0], columns=list("abc"))
    model = AutoMetric(budget=5, random_state=0).fit(frame, rings[1])
    save_model(model, tmp_path / "auto.npz")
    np.testing.assert_array_equal(load_model(tmp_path / "auto.npz").transform(frame), model.transform(frame))
    assert model.set_output(transform="pandas").transform(frame).columns[0] == "autometric0"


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


@pytest.mark.parametrize("budget", [0, -1, 1.5])
def test_a_budget_out_of_range_is_refused(rings, budget):
    with pytest.raises(ValueError, match="budget"):
        AutoMetric(budget=budget).fit(*rings)
