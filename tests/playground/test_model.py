"""The playground's solvers, run in Node.js, against the library's."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from seaml_lib import solve_seaml, solve_trace_ratio
from seaml_lib.experiments.classification import table2_methods
from seaml_lib.experiments.extra_methods import load_methods
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.playground import SETTINGS, Playground


def random_playground(seed, columns):
    """Classes of any number, size and shape, under any rule, over the whole range of each setting."""
    rng = np.random.default_rng(seed)

    def spread(low, high, size=None):
        return np.exp(rng.uniform(np.log(low), np.log(high), size))

    y = np.arange(rng.integers(30, 200)) % rng.integers(2, 7)
    X = rng.normal(size=(len(y), columns)) * spread(0.03, 1, columns) @ rng.normal(size=(columns, columns))
    X += spread(0.1, 3) * rng.normal(size=(6, columns))[y]
    rules = [
        {},
        {"D_c": spread(1, 5000), "N_s": spread(1, 20), "N_d": spread(0.5, 2500)},
        {"bounds": "fixed"},
        {"bounds": "fixed", "upper": spread(0.01, 100), "lower": spread(1, 6000)},
        {"bounds": "freehand", "upper_curve": rng.uniform(0, 1, 13), "lower_curve": rng.uniform(0, 6, 13)},
    ]
    settings = {"C": spread(1e-4, 1e3), "d_max": spread(2.5, 1000), "pair_rule": ("random", "near")[seed % 2]}
    return Playground(X, y, standardize=False, seed=seed, **settings, **rules[seed % 5])


@pytest.mark.slow
def test_on_200_problems_the_objective_is_that_of_solve_seaml(solved):
    errors = []
    singular = 0
    for seed in range(200):
        playground = random_playground(seed, 2)
        state, rule = playground.state, playground.rule
        result = solved(state)
        first, second = np.array(state["points"])[np.array(result["pairs"]).T]
        z, similar = (first - second)[:, :2], first[:, 2] == second[:, 2]
        z *= np.sqrt(state["d_max"] / (z**2).sum(axis=1).max())
        reference = solve_seaml(z, similar, state["C"], bounds=rule, tol=1e-7)
        metric, bounds = np.array(result["metric"]), rule((z**2).sum(axis=1), similar)
        violations = np.where(similar, 1, -1) * ((z @ metric * z).sum(axis=1) - bounds)
        objective = (metric**2).sum() / 2 + state["C"] * violations.clip(0).sum()
        assert result["objective"] == pytest.approx(objective, rel=1e-9)
        assert result["gap"] < 1e-6
        low, high = np.linalg.eigvalsh(metric)
        assert low >= 0
        singular += low < 1e-4 * high
        errors.append(abs(objective / reference.objective - 1))
    print(f"largest relative difference {max(errors):.1e}; {singular} of rank 1")
    assert max(errors) < 1e-4
    assert 20 < singular < 180  # the PSD constraint binds in some problems, and not in others


@pytest.mark.slow
def test_on_200_problems_rho_is_that_of_solve_trace_ratio(solved):
    errors = []
    for seed in range(200):
        state = random_playground(seed, 3).state
        result = solved(state)
        rows = np.array(state["points_3d"])
        X, y = rows[:, :3], rows[:, 3]
        means = np.array([X[y == label].mean(axis=0) for label in y])
        between, within = means - X.mean(axis=0), X - means
        rho = solve_trace_ratio(between.T @ between, within.T @ within, 2).rho
        assert result["lda_ratio"] <= rho * (1 + 1e-8)
        errors.append(abs(result["root"] / rho - 1))
    print(f"largest relative difference {max(errors):.1e}")
    assert max(errors) < 1e-8


def test_the_accuracy_is_that_of_the_library(solved):
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    state = Playground(rng.normal(size=(200, 2)) * [3, 1] + np.outer(y, [1, 2]), y).state
    result = solved(state)
    train, test = np.array(state["points"]), np.array(state["held_out"])
    for name, metric in (("euclidean", np.eye(2)), ("rule", result["metric"])):
        root = np.linalg.cholesky(metric)
        expected = knn_accuracy(train[:, :2] @ root, train[:, 2], test[:, :2] @ root, test[:, 2])
        assert result["accuracy"][name] == pytest.approx(100 * expected)


def run_copied_python(js, state):
    names = {"__name__": "my_rule"}
    exec(js("state => asPython(state, sceneOf(state))", state), names)
    return names


@pytest.mark.filterwarnings("error")
def test_the_copied_python_gives_the_metric_on_the_screen(js, solved):
    playgrounds = [random_playground(seed, 2) for seed in range(60)]
    playgrounds += [Playground(tour=step) for step in SETTINGS["tour"]["choices"]]
    errors = []
    for playground in playgrounds:
        names = run_copied_python(js, playground.state)
        metric = np.array(solved(playground.state)["metric"])
        np.testing.assert_allclose(names["M"], metric, rtol=0, atol=1e-5)
        errors.append(abs(names["M"] - metric).max() / abs(metric).max())
        assert names["learner"].bounds == playground.rule
        assert names["learner"].d_max == playground.state["d_max"]
    print(f"largest relative difference {max(errors):.1e}")
    assert max(errors) < 1e-5


def test_the_copied_python_gives_the_plane_on_the_screen(js):
    for seed in range(10):
        state = random_playground(seed, 3).state | {"rho": 0.3, "steps": seed % 3}
        names = run_copied_python(js, state)
        scene = js("sceneOf", state)
        plane = np.array(scene["here"]["plane"])
        np.testing.assert_allclose(names["M"], plane.T @ plane, atol=1e-6)
        assert [names["ratio"], names["root"]] == pytest.approx([scene["here"]["ratio"], scene["root"]])


def test_the_copied_python_keeps_names_as_text_and_its_rule_goes_into_table_2(js, tmp_path, monkeypatch):
    classes = ['"]; print("guest") #', "back\\slash\\", "Größe \N{HIBISCUS} ${x} '''"]
    playground = Playground(bounds="freehand", d_max=20, class_names=classes)
    assert run_copied_python(js, playground.state)["class_names"] == classes

    code = js("state => asPython(state, sceneOf(state))", playground.state)
    monkeypatch.chdir(tmp_path)
    Path(re.search(r"save this code as (\S+),", code)[1]).write_text(code, "utf-8")
    methods = load_methods(re.search(r"-p extra_methods (\S+)", code)[1])
    assert (methods["Mine"].bounds, methods["Mine"].d_max) == (playground.rule, 20)
    assert methods["Mine"].standardize == table2_methods()["SEAML"].standardize


@pytest.mark.parametrize("rule", ["adaptive", "fixed"])
@pytest.mark.parametrize("similar", [True, False])
def test_a_curve_goes_wherever_it_is_dragged(js, rule, similar):
    reached = "(state, grip, height) => ruleOf(bent(state, grip, height), []).bound(grip.D, grip.similar)"
    state = Playground(bounds=rule, upper=2, lower=30).state
    for D in (0.5, 5, 20, 49):
        for height in (1, 10, 45, 60, 120, 250):
            found = js(reached, state, {"D": D, "similar": similar}, height)
            assert found**0.5 == pytest.approx(height**0.5, abs=0.15)  # about three pixels


def test_an_adaptive_rule_stays_adaptive_while_its_formula_can_follow(js):
    state = Playground().state
    for D, height in [(1, 20), (1, 200), (40, 60), (40, 200)]:
        assert js("bent", state, {"D": D, "similar": False}, height)["bounds"] == "adaptive"


def test_the_presets_do_what_their_titles_say(solved):
    def mean_accuracies(**settings):
        accuracies = [solved(settings | {"seed": seed})["accuracy"] for seed in range(20)]
        return pd.DataFrame(accuracies).mean()

    roofs = mean_accuracies(data="roofs", bounds="fixed", upper=25)
    assert min(roofs["adaptive"], roofs["rule"]) > roofs["fixed"] + 10
    stripes = mean_accuracies(data="stripes")
    assert stripes["adaptive"] == pytest.approx(stripes["fixed"], abs=0.5)
    shelves = mean_accuracies(data="shelves")
    assert shelves["adaptive"] < shelves["fixed"] - 2
    rings = mean_accuracies(data="rings")
    assert rings["fixed"] + 10 < rings["adaptive"] < rings["euclidean"] + 0.5
    assert mean_accuracies(data="rings", pair_rule="near")["fixed"] > rings["fixed"] + 10
    assert mean_accuracies(view="trace_ratio", data_3d="clusters", steps=30).min() > 95
    pancakes = mean_accuracies(view="trace_ratio", data_3d="pancakes", steps=30)
    assert pancakes["trace_ratio"] < pancakes["lda"] - 20
