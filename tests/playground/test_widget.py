"""The playground's Python side, which needs no browser."""

import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from seaml_lib import SEAML, AdaptiveBounds, FixedBounds, load_model, save_model
from seaml_lib.playground import bundle
from seaml_lib.plots.explorers import Playground

X, y = load_iris(return_X_y=True)


def test_the_rule_follows_the_state_and_goes_into_the_estimator():
    playground = Playground(N_s=2, upper=3)
    assert playground.rule == AdaptiveBounds(N_s=2)
    playground.set(bounds="fixed")
    assert playground.rule == FixedBounds(upper=3)
    playground.set(bounds="freehand", upper_curve=[0.04, 0.04], lower_curve=np.array([0.8, 0.8, 0.8]))
    drawn, fixed = (
        SEAML(bounds=rule, C=1, pair_rule="near").fit(X, y).get_mahalanobis_matrix()
        for rule in (playground.rule, FixedBounds(upper=2, lower=40))
    )
    np.testing.assert_allclose(drawn, fixed, rtol=1e-2)


def test_a_model_with_a_drawn_rule_is_saved_whole(tmp_path):
    model = SEAML(bounds=Playground(bounds="freehand").rule, C=1).fit(X, y)
    save_model(model, tmp_path / "drawn.npz")
    loaded = load_model(tmp_path / "drawn.npz")
    assert loaded.bounds == model.bounds
    np.testing.assert_array_equal(loaded.transform(X), model.transform(X))


def test_the_committed_page_is_up_to_date(tmp_path):
    Playground().save(tmp_path / "page.html")
    committed = Path(__file__).resolve().parents[2] / "playground.html"
    is_same = committed.read_text("utf-8") == (tmp_path / "page.html").read_text("utf-8")
    assert is_same, "Run `make playground`."


def test_choosing_a_preset_discards_other_points():
    playground = Playground(X[:, :2], y)
    playground.set(data="rings")
    assert playground.state == Playground(data="rings").state


@pytest.mark.parametrize(("columns", "view", "suffix"), [(2, "bounds", ""), (3, "trace_ratio", "_3d")])
def test_own_points_keep_their_shape_and_half_of_each_class_is_held_out(columns, view, suffix):
    state = Playground(1e6 * X[:, :columns] + 1e9, np.array(["a", "b", "c"])[y], standardize=False).state
    points, held_out = np.array(state[f"points{suffix}"]), np.array(state[f"held_out{suffix}"])
    assert state["view"] == view
    assert points[:, -1].tolist() == held_out[:, -1].tolist() == y[::2].tolist()
    shown, given = points[:, :-1] - points[0, :-1], X[::2, :columns] - X[0, :columns]
    np.testing.assert_allclose(shown / abs(shown).max(), given / abs(given).max(), atol=1e-3)
    assert Playground(**state).state == state


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"c": 1}, "name must be one of"),
        ({"data": "spirals"}, "'roofs'"),
        ({"C": 0}, "C must be a number from 0.0001 to 1000"),
        ({"C": [1, 2]}, "C must be a number"),
        ({"C": None}, "C"),
        ({"D_c": float("nan")}, "D_c"),
        ({"steps": 1.5}, "steps must be a whole number"),
        ({"upper_curve": []}, "upper_curve must be a list"),
        ({"lower_curve": [1, -1]}, "lower_curve must be a list"),
        ({"lower_curve": [1] * 401}, "a list of 1 to 400 numbers"),
        ({"points": [[0, 0]]}, "rows of x, y and a class"),
        ({"points": [[0, 0, 0.5]]}, "a class from 0 to 5"),
        ({"held_out": [[0, 0, -1]]}, "a class from 0 to 5"),
        ({"class_names": "abc"}, "a list of 1 to 6 names"),
        ({"tour": "end"}, "'distance'"),
        ({"points_3d": [[0, 0, 1]]}, "rows of x, y, z and a class"),
    ],
)
def test_a_wrong_setting_changes_nothing(settings, message):
    playground = Playground()
    with pytest.raises(ValueError, match=message):
        playground.set(seed=5, **settings)
    assert playground.state == Playground().state


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ((X, y), "2 or 3 columns"),
        ((X[:, 0], y), "2 or 3 columns"),
        ((X[:, :2], None), "both X and their labels"),
        ((X[:, :2], y[1:]), "each of the 150 rows, and has 149"),
        ((X[:, :2], 0 * y), "2 to 6 classes, and y has 1"),
        ((X[:, :2], np.arange(150)), "y has 150"),
    ],
)
def test_points_that_cannot_be_shown_are_refused(points, message):
    with pytest.raises(ValueError, match=message):
        Playground(*points)


def test_names_are_kept_and_unlike_units_are_standardised():
    wine = load_wine(as_frame=True)
    columns = wine.data[["alcohol", "proline"]]
    kinds = wine.target.map({0: "Barolo", 1: "Grignolino", 2: "Bar\x00bera"})
    state = Playground(columns, kinds).state
    assert state["column_names"] == ["alcohol", "proline"]
    assert state["class_names"] == ["Bar bera", "Barolo", "Grignolino"]
    points = np.array(state["points"])
    assert np.bincount(points[:, 2].astype(int)).tolist() == [24, 30, 35]
    assert points[:, 0].std() == pytest.approx(points[:, 1].std(), rel=1e-3)

    as_given = np.array(Playground(columns, kinds, standardize=False).state["points"])
    assert as_given[:, 0].std() < 0.01 * as_given[:, 1].std()


def test_columns_of_like_spread_keep_their_shape_unless_asked():
    def points(standardize):
        return Playground(X[:, :2], y, standardize=standardize).state["points"]

    assert points("auto") == points(False) != points(True)


def test_too_many_rows_are_sampled_and_a_rare_class_stays():
    labels = np.r_[np.zeros(5000), np.ones(3)]
    with pytest.warns(UserWarning, match="random sample of 799 of the 5003 rows") as caught:
        state = Playground(np.random.default_rng(0).normal(size=(5003, 2)), labels).state
    assert caught[0].filename == __file__
    assert len(state["points"]) + len(state["held_out"]) == 799
    assert {point[2] for point in state["points"]} == {0, 1}


def test_a_step_of_the_tour_brings_its_scene():
    playground = Playground(X[:, :2], y, C=100)
    playground.set(tour="collapse", seed=4)
    assert playground.state == Playground(bounds="fixed", seed=4).state | {"tour": "collapse"}
    assert Playground(**playground.state).state == playground.state


def test_the_page_carries_the_licence_of_its_parser(tmp_path):
    Playground().save(tmp_path / "page.html")
    before_script, script = (tmp_path / "page.html").read_text("utf-8").split('<script type="module">')
    assert "Copyright (c) 2015 Matthew Holt" in before_script
    assert "Permission is hereby granted" in script


def test_only_the_drawing_and_the_two_hosts_touch_the_page():
    folder = Path(bundle.__file__).parent
    apart = [path for part in ("model", "state", "files", "words") for path in folder.glob(f"{part}/*.js")]
    assert apart
    for path in [*apart, folder / "app.js"]:
        assert not re.search(r"\bdocument\.|\bwindow\.|from .*drawing/", path.read_text("utf-8")), path
