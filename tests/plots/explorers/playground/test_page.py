"""The playground as a file, opened in Chromium with no server and no network."""

import json
import shutil

import numpy as np
import pytest

from seaml_lib import solve_seaml, solve_trace_ratio
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.plots.explorers import Playground

sync_api = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the test extra")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs chromium on PATH")

SOLVE = """async ([source, states]) => {
    const model = await import(URL.createObjectURL(new Blob([source], {type: "text/javascript"})));
    const solve = state => state.view === "bounds" ? model.boundsScene(state) : model.ratioScene(state);
    return JSON.stringify(JSON.parse(states).map(state => solve(state).result));
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, reader_of, tmp_path):
    """Open a saved playground. No page may raise an error, or ask for anything but itself."""
    faults, pages = [], []

    def open_page(address="", playground=None, **options):
        (playground or Playground()).save(tmp_path / "playground.html")
        page = browser.new_page(offline=True, **{"viewport": {"width": 1366, "height": 768}} | options)
        pages.append(page)
        page.set_default_timeout(180_000)  # it only stops a hang
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request))
        page.goto(
            address if address.startswith("file:") else (tmp_path / "playground.html").as_uri() + address
        )
        assert not faults
        return reader_of(page)

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture(scope="module")
def solved(browser):
    """The results that the browser's model gives for a list of states."""
    page = browser.new_page()
    return lambda states: json.loads(page.evaluate(SOLVE, [Playground()._esm, json.dumps(states)]))


def test_drags_change_the_metric_and_a_copied_address_restores_everything(visit):
    reader = visit(permissions=["clipboard-read", "clipboard-write"])
    metrics = [reader.metric()]
    reader.drag(reader.mark(".training"), 30, -120)
    metrics.append(reader.metric())
    reader.drag(reader.handle(0), 0, -40)
    metrics.append(reader.metric())
    for rule, handle in (("Fixed", 1), ("Freehand", 3)):
        reader.press(rule)
        metrics.append(reader.metric())
        reader.drag(reader.handle(handle), 150, -60)
        metrics.append(reader.metric())
    assert metrics[5] == pytest.approx(metrics[4], rel=0.02)  # freehand starts from the curves on the screen
    assert len({tuple(metric) for metric in metrics}) >= 6
    reader.press("Copy link")
    reader.status.get_by_text("Copied").wait_for()
    link = reader.page.evaluate("navigator.clipboard.readText()")
    reader.page.wait_for_function("link => location.href === link", arg=link)
    again = visit(link)
    assert (
        again.root.locator(".panels.bounds").inner_text()
        == reader.root.locator(".panels.bounds").inner_text()
    )
    for picture in ("Points", "Pairs and bounds"):
        first, second = (
            each.root.get_by_role("application", name=picture).inner_html() for each in (reader, again)
        )
        assert first == second


def test_points_are_added_and_deleted_and_a_pair_is_found_in_both_pictures(visit):
    reader = visit()
    count = lambda: sum(  # noqa: E731
        path.get_attribute("d").count("M") for path in reader.root.locator(".bounds .training").all()
    )
    reader.page.mouse.move(*reader.mark(".pair.dissimilar.violated"))
    assert "multiplier is 3" in reader.status.inner_text()
    assert (reader.root.locator(".link").count(), reader.root.locator(".mark").count()) == (1, 3)
    reader.press("Add class 2")
    reader.root.get_by_role("application", name="Points").click(position={"x": 30, "y": 30})
    assert count() == 73
    reader.press("Delete")
    reader.page.mouse.click(*reader.mark(".training"))
    assert count() == 72
    reader.root.get_by_label("Morph").fill("1")
    ball = reader.root.locator(".ball").bounding_box()
    assert ball["width"] == pytest.approx(ball["height"], rel=0.02)


def test_keys_and_fingers_do_what_the_mouse_does(visit):
    reader = visit(viewport={"width": 375, "height": 1200}, has_touch=True, is_mobile=True)
    assert reader.page.evaluate("document.documentElement.scrollWidth") == 375
    metrics = [tuple(reader.metric())]
    for picture, choose in (("Points", "Space"), ("Pairs and bounds", "ArrowRight")):
        for key in (choose, "Shift+ArrowUp", "Shift+ArrowUp"):
            reader.root.get_by_role("application", name=picture).press(key)
        metrics.append(tuple(reader.metric()))
    screen, (x, y) = reader.page.context.new_cdp_session(reader.page), reader.handle(0)
    for kind, lift in (("touchStart", 0), ("touchMove", 20), ("touchMove", 40), ("touchEnd", 40)):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - lift}]})
    reader.settle()
    assert reader.handle(0)[1] == pytest.approx(y - 40, abs=2)
    assert len({*metrics, tuple(reader.metric())}) == 4


def test_rho_is_dragged_and_newton_leaves_a_trail_to_the_root(visit):
    reader = visit(playground=Playground(view="trace_ratio"))
    reader.drag(reader.handle(0), 370, 0)
    assert "no plane reaches" in reader.status.inner_text()
    reader.press("Newton step")
    assert reader.root.locator(".visited").count() == 1
    for _ in range(6):
        reader.press("Newton step")
    assert "is the root" in reader.status.inner_text()


def test_an_address_and_a_saved_state_are_only_ever_data(visit):
    playground = Playground()
    playground.state = playground.state | {"data": "</script><b id=guest>"}
    wrong = [
        "data=<b id=guest>",
        "<b id=guest>=1",
        "__proto__=1",
        "constructor=x",
        "C=1e999",
        "N_s=",
        "seed=1.5",
    ]
    wrong += ["steps=1e9", "d_max=none", "points=0,0,9", "held_out=0,0", "upper_curve=1,-1", "view=%E0%A4%A"]
    reader = visit("#" + "&".join([*wrong, "bounds=fixed"]), playground)
    assert f"left out: {len(wrong)} in all" in reader.status.inner_text()
    assert not reader.page.locator("#guest").count()
    assert reader.numbers() == visit("#bounds=fixed").numbers()
    for address, refusal in [
        ("D_c=1.5", "D_c is above 2"),
        ("points=0,0,0&bounds=fixed", "a similar pair and a dissimilar pair"),
        ("points=1,1,0_1,1,0_1,1,1&morph=1", "a similar pair and a dissimilar pair"),
        ("view=trace_ratio&points_3d=0,0,0,0_1,0,0,0_0,1,0,1", "all three directions"),
    ]:
        reader.page.evaluate("address => { location.hash = address }", address)
        reader.status.get_by_text(refusal.replace("_", "")).wait_for()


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
