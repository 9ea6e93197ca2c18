"""The playground as a file, opened in Chromium with no server and no network."""

from pathlib import Path

import pytest

from seaml_lib.plots.explorers import Playground

PAGE = Path(__file__).resolve().parents[2] / "playground.html"
FOLLOW = """addresses => addresses.map(address => {
    history.replaceState(null, "", "#" + address);
    dispatchEvent(new Event("hashchange"));
    return document.querySelector("main").innerHTML;
})"""
# The relative luminances that WCAG defines: the ground's, and then that of each kind of text.
LUMINANCES = """() => {
    const style = selector => getComputedStyle(document.querySelector(selector));
    const texts = ["h1", ".why", ".rule", ".primary", "text.similar", "text.dissimilar", "a"];
    const colours = [style(".seaml-playground").backgroundColor, ...texts.map(text => style(text).color)];
    return colours.map(colour => {
        const [r, g, b] = colour.match(/[0-9]+/g).map(value => ((value / 255 + 0.055) / 1.055) ** 2.4);
        return 0.2126 * r + 0.7152 * g + 0.0722 * b;
    });
}"""


@pytest.fixture
def visit(browser, reader_of, tmp_path):
    """Open the committed page, or a saved one. No page may raise an error, or ask for anything but itself."""
    faults, pages = [], []

    def open_page(address="", playground=None, **options):
        path = tmp_path / "saved.html" if playground else PAGE
        if playground:
            playground.save(path)
        page = browser.new_page(offline=True, **{"viewport": {"width": 1366, "height": 768}} | options)
        pages.append(page)
        page.set_default_timeout(180_000)  # it only stops a hang
        page.on("pageerror", faults.append)
        page.on("console", faults.append)
        page.on("request", lambda request: request.is_navigation_request() or faults.append(request))
        page.goto(address if address.startswith("file:") else path.as_uri() + address)
        assert not faults
        return reader_of(page)

    yield open_page
    for page in pages:
        page.close()
    assert not faults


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

    def count():
        return sum(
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
    reader.root.get_by_role("button", name="Morph").click()
    reader.page.wait_for_url(lambda url: "morph=1" in url)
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
    metrics.append(tuple(reader.metric()))
    x, y = reader.mark(".training")
    for kind, lift in (("touchStart", 0), ("touchMove", 30), ("touchMove", 60), ("touchEnd", 60)):
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - lift}]})
    reader.settle()
    assert len({*metrics, tuple(reader.metric())}) == 5
    assert reader.page.evaluate("scrollY") == 0  # a finger that holds something does not scroll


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
    reader = visit("#" + "&".join([*wrong, "bounds=fixed", "end"]), playground)
    named = "data, unknown ones, C, Ns, seed, steps, d_max, points, held_out, upper_curve, view"
    assert reader.status.inner_text() == f"Some settings could not be used: {named}."
    assert not reader.page.locator("#guest").count()
    assert reader.numbers() == visit("#bounds=fixed").numbers()
    for address, refusal in [
        ("D_c=1.5", "D_c is above 2"),
        ("points=0,0,0&bounds=fixed", "a similar pair and a dissimilar pair"),
        ("points=1,1,0_1,1,0_1,1,1&morph=1", "a similar pair and a dissimilar pair"),
        ("view=trace_ratio&points_3d=0,0,0,0_1,0,0,0_0,1,0,1", "all three directions"),
    ]:
        reader.page.evaluate("address => { location.hash = address }", f"{address}&end")
        reader.status.get_by_text(refusal.replace("_", "")).wait_for()


def test_no_damage_to_an_address_breaks_the_page(visit):
    reader = visit()
    link = "C=30&bounds=freehand&lower_curve=1,2.5,4&points=0,0,0_0.5,0.1,0_0.2,0.7,1_0.9,0.6,1&end"
    cut = [link[:length] for length in range(link.index("lower_curve") + 1, len(link), 3)]
    extreme = [
        "points=0,0,0_1e-160,0,0_0,1e-160,1&end",
        "points=0,0,0_1,0,0_1e-150,0,1&N_d=0.5&morph=1&end",
        "points=5,5,0_-5,-5,0_0,0,5&held_out=0,0,3&morph=0.5&pair_rule=near&end",
        "N_d=0.5&D_c=5000&C=1000&d_max=2.5&N_s=20",
        "bounds=fixed&lower=0.01&upper=6000&C=1000&d_max=1000",
        "view=trace_ratio&rho=1e15&steps=30",
        "view=trace_ratio&rho=1e15",
        "view=trace_ratio&points_3d=0,0,0,0_1e-99,0,0,0_0,1e-99,0,0_0,0,1e-99,0_5,5,5,1&end",
        "view=trace_ratio&points_3d=0,0,0,0_1e-158,0,0,0_0,1e-158,0,0_0,0,1e-158,0_0,0,1e-158,1&end",
        "points=" + "0,0,0_" * 50_000 + "1,1,1&end",
    ]
    pages = reader.page.evaluate(FOLLOW, cut + extreme)
    assert all("cut short" in page or "could not be used" in page for page in pages[: len(cut)])
    assert not [address for address, page in zip(cut + extreme, pages, strict=True) if "NaN" in page]


def test_curves_that_give_no_metric_can_be_drawn_up_again(visit):
    reader = visit("#bounds=freehand&lower_curve=0&upper_curve=0&end")
    assert "M = 0" in reader.status.inner_text()
    reader.drag(reader.handle(6), 100, -200)
    assert reader.metric()[0] > 0


def test_each_thing_to_try_turns_out_as_it_says(visit):
    reader = visit(playground=Playground(C=0.001, pair_rule="near"))  # the links do not inherit this
    reader.page.get_by_role("link", name="flatten the roofs").click()
    assert reader.accuracy() < 65
    reader.drag(reader.handle(1), 0, -100)
    assert reader.accuracy() > 90
    reader.page.get_by_role("link", name="for the shelves").click()
    first = reader.numbers()
    reader.drag(reader.handle(22), -200, 80)
    assert reader.numbers() != first
    reader.page.get_by_role("link", name="harm the rings").click()
    for _ in range(5):
        if (harmed := reader.accuracy()) < 80:
            break
        reader.press("New sample")
    reader.root.get_by_role("combobox", name="Pairs").select_option("near")
    assert reader.accuracy() > harmed + 10
    reader.page.get_by_role("link", name="a worse plane").click()
    figures = reader.root.locator(".figures b")
    start = float(figures.nth(1).inner_text().rstrip("%"))
    for _ in range(6):
        reader.root.get_by_role("application", name="f of rho").press("Enter")
    ratio, accuracy, lda_ratio, _ = (float(text.rstrip("%")) for text in figures.all_inner_texts())
    assert ratio > lda_ratio and accuracy < start - 20


def test_both_themes_have_readable_text(visit):
    page = visit().page
    grounds = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        ground, *inks = page.evaluate(LUMINANCES)
        assert min((max(ink, ground) + 0.05) / (min(ink, ground) + 0.05) for ink in inks) > 4.5
        grounds.append(ground)
    assert grounds[0] > 0.9 and grounds[1] < 0.1
