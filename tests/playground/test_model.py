"""The playground's solvers, run in Chromium, against the library's."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from seaml_lib import solve_seaml, solve_trace_ratio
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.plots.explorers import Playground

MANUAL = Path(__file__).resolve().parents[2] / "docs" / "playground.md"
SOLVE = """async ([source, states]) => {
    const model = await import(URL.createObjectURL(new Blob([source], {type: "text/javascript"})));
    const solve = state => state.view === "bounds" ? model.boundsScene(state) : model.ratioScene(state);
    return JSON.stringify(JSON.parse(states).map(state => solve(state).result));
}"""


@pytest.fixture(scope="module")
def solved(browser):
    """The results that the browser's model gives for a list of states."""
    page = browser.new_page()
    return lambda states: json.loads(page.evaluate(SOLVE, [Playground()._esm, json.dumps(states)]))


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
    return Playground(X, y, seed=seed, **settings, **rules[seed % 5])


def test_on_200_problems_the_objective_is_that_of_solve_seaml(solved):
    playgrounds = [random_playground(seed, 2) for seed in range(200)]
    errors, singular = [], 0
    for playground, result in zip(playgrounds, solved([each.state for each in playgrounds]), strict=True):
        state, rule = playground.state, playground.rule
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


def test_on_200_problems_rho_is_that_of_solve_trace_ratio(solved):
    states = [random_playground(seed, 3).state for seed in range(200)]
    errors = []
    for state, result in zip(states, solved(states), strict=True):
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
    (result,) = solved([state])
    train, test = np.array(state["points"]), np.array(state["held_out"])
    for name, metric in (("euclidean", np.eye(2)), ("rule", result["metric"])):
        root = np.linalg.cholesky(metric)
        expected = knn_accuracy(train[:, :2] @ root, train[:, 2], test[:, :2] @ root, test[:, 2])
        assert result["accuracy"][name] == pytest.approx(100 * expected)


def test_the_presets_do_what_their_titles_and_the_manual_say(solved):
    defaults, manual = Playground().state, MANUAL.read_text("utf-8")

    def means(columns, **settings):
        results = solved([defaults | settings | {"seed": seed} for seed in range(20)])
        return [np.mean([each["accuracy"][column] for each in results]) for column in columns]

    found = {
        data: means(["adaptive", "fixed", "rule", "euclidean"], data=data, bounds="fixed", upper=25)
        for data in ("roofs", "stripes", "shelves", "rings")
    }
    lead = {data: adaptive - fixed for data, (adaptive, fixed, _, _) in found.items()}
    assert lead["roofs"] > 10 and abs(lead["stripes"]) < 0.5 and lead["shelves"] < -2
    assert max(found["rings"]) < found["rings"][-1] + 0.5
    for data in ("clusters", "pancakes"):
        found[data] = means(["trace_ratio", "lda"], view="trace_ratio", data_3d=data, steps=30)
    assert min(found["clusters"]) > 95 and found["pancakes"][0] < found["pancakes"][1] - 20
    rows = re.findall(r"^\| (\w+) \| ([\d. |]+) \|$", manual, re.MULTILINE)
    quoted = {name.lower(): [float(cell) for cell in cells.split("|")] for name, cells in rows}
    assert quoted == {data: pytest.approx(values, abs=0.1) for data, values in found.items()}, found
