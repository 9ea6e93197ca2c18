"""The playground as a file, opened in Chromium with no server and no network, and used with a mouse."""

import json
import re
from pathlib import Path

import pytest

from seaml_lib.playground import SETTINGS, Playground

pytestmark = pytest.mark.slow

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


def test_drags_change_the_metric_and_a_copied_address_restores_everything(visit):
    reader = visit()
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
    assert len({tuple(metric) for metric in metrics}) >= 6
    reader.press("Copy link")
    reader.notice.get_by_text("Copied").wait_for()
    link = reader.clipboard()
    reader.page.wait_for_function("link => location.href === link", arg=link)
    assert visit(link).sight() == reader.sight()


def test_links_of_the_first_version_open_on_the_page(visit):
    reader = visit()
    for old in json.loads(Path(__file__).with_name("links_of_0.1.json").read_bytes()).values():
        reader.page.evaluate(FOLLOW, [old["address"][1:]])
        accuracy = old["result"]["accuracy"]
        assert f"{accuracy.get('rule') or accuracy['trace_ratio']:.1f}%" in reader.sight()[0]
        assert reader.notice.is_hidden()


def test_points_are_added_and_deleted_and_a_pair_is_found_in_both_pictures(visit):
    reader = visit()
    reader.page.mouse.move(*reader.mark(".pair.dissimilar.violated"))
    assert "multiplier is 3" in reader.status.inner_text()
    assert (reader.root.locator(".link").count(), reader.root.locator(".mark").count()) == (1, 3)
    reader.press("Add class 2")
    reader.picture("Points").click(position={"x": 30, "y": 30})
    assert reader.count_points() == 73
    reader.press("Delete")
    reader.page.mouse.click(*reader.mark(".training"))
    assert reader.count_points() == 72


def test_a_tool_is_dropped_with_its_class(visit):
    reader = visit("#data=shelves")
    reader.press("Add class 5")
    reader.choose("Data", "roofs")
    reader.picture("Points").click(position={"x": 30, "y": 30})
    assert reader.count_points() == 72
    assert reader.button("Move").get_attribute("aria-pressed") == "true"


def test_after_the_morph_the_ellipse_is_a_circle_and_a_dragged_point_stays_under_the_pointer(visit):
    reader = visit()
    reader.press("\u25b6\ufe0e Morph")
    reader.wait_for_address("morph=1")
    ball = reader.root.locator(".ball").bounding_box()
    assert ball["width"] == pytest.approx(ball["height"], rel=0.02)
    x, y = reader.mark(".training")
    before = reader.metric()
    reader.drag((x, y), 70, -50)
    assert reader.mark(".training") == pytest.approx((x + 70, y - 50), abs=0.5)
    assert reader.metric() != before


def test_a_map_that_has_no_inverse_is_left_before_a_point_is_moved(visit):
    reader = visit("#bounds=fixed&morph=1")
    before = reader.metric()
    reader.drag(reader.mark(".training"), 5, 5)
    assert "flattens this picture" in reader.notice.inner_text()
    assert reader.metric() == before


@pytest.mark.parametrize("down", [-70, 50])
def test_the_blue_curve_follows_the_pointer_and_leaves_the_orange_one(visit, down):
    reader = visit()
    orange = reader.root.locator(".curve.dissimilar").bounding_box()
    x, y = reader.handle(2)
    reader.drag((x, y), 0, down)
    reader.page.mouse.move(x, y + down)
    assert reader.picture("Pairs and bounds").evaluate("node => node.style.cursor") == "ns-resize"
    assert reader.root.locator(".curve.dissimilar").bounding_box() == pytest.approx(orange, abs=3)
    assert "now Freehand" in reader.notice.inner_text()


def test_freehand_starts_from_the_curves_on_the_screen_every_time(visit):
    reader = visit()
    for rule in ("Adaptive", "Fixed", "Adaptive"):
        reader.press(rule)
        before = reader.metric()
        reader.press("Freehand")
        assert reader.metric() == pytest.approx(before, rel=0.05)
        reader.drag(reader.handle(3), 150, -60)


def test_undo_and_redo_cover_every_change_in_one_step(visit):
    reader = visit()
    table = "x,y,kind\n" + "".join(f"{k % 5},{k * k % 7},{k % 2}\n" for k in range(20))

    def paste_a_table():
        reader.press("Your points…")
        reader.dialog.get_by_role("textbox").fill(table)
        reader.press("Show these points")

    def morph():
        reader.press("\u25b6\ufe0e Morph")
        reader.wait_for_address("morph=1")

    def add_a_point():
        reader.press("Add class 1")
        reader.picture("Points").click(position={"x": 30, "y": 30})

    changes = [
        lambda: reader.drag(reader.mark(".training"), 30, -120),
        lambda: reader.press("New sample"),
        add_a_point,
        morph,
        lambda: reader.drag(reader.centre("[aria-label='Cost C']"), -60, 0),
        lambda: reader.drag(reader.handle(2), 0, 40),
        lambda: reader.press("Defaults"),
        lambda: reader.page.get_by_role("link", name="harm the rings").click(),
        paste_a_table,
        lambda: reader.choose("Data", "shelves"),
        lambda: reader.press("Reset"),
        lambda: reader.press("Trace ratio"),
        lambda: reader.press("Newton step"),
        lambda: reader.page.evaluate(FOLLOW, ["data=stripes"]),
    ]
    sights = [reader.sight()]
    for change in changes:
        change()
        sights.append(reader.sight())
        assert sights[-1] != sights[-2]
    for sight in reversed(sights[:-1]):
        reader.page.keyboard.press("Control+z")
        assert reader.sight()[0] == sight[0]
    assert reader.button("Undo").is_disabled()
    for sight in sights[1:]:
        reader.press("Redo")
        assert reader.sight()[0] == sight[0]
    assert reader.button("Redo").is_disabled()


def test_every_term_on_the_page_can_be_explained(visit, js):
    reader = visit()
    reader.page.mouse.move(*reader.mark(".pair.dissimilar.violated"))
    pages = [reader.root.inner_html()]
    addresses = [f"tour={step}" for step in SETTINGS["tour"]["choices"]]
    addresses += [f"view=trace_ratio&steps={steps}" for steps in (0, 1, 30)]
    pages += reader.page.evaluate(FOLLOW, addresses)
    assert set(re.findall(r'data-term="([^"]+)"', "".join(pages))) == set(js("() => Object.keys(TERMS)"))


def test_keys_do_what_the_mouse_does(visit):
    reader = visit()
    metrics = [tuple(reader.metric())]
    for picture, choose in (("Points", "Space"), ("Pairs and bounds", "ArrowRight")):
        for key in (choose, "Shift+ArrowUp", "Shift+ArrowUp"):
            reader.picture(picture).press(key)
        metrics.append(tuple(reader.metric()))
    assert len(set(metrics)) == 3
    reader.button("D_c (explain)").press("Enter")
    assert "moves both curves" in reader.root.get_by_role("tooltip").inner_text()


def test_the_tour_is_offered_fits_a_laptop_and_returns_to_the_readers_work(visit):
    reader = visit()
    reader.drag(reader.mark(".training"), 30, -120)
    work = reader.sight()
    reader.press("Take the tour")
    steps = SETTINGS["tour"]["choices"]
    for step in steps:
        reader.page.wait_for_url(re.compile(f"#tour={step}$"))
        stage = reader.root.locator(".stage").bounding_box()
        assert stage["y"] + stage["height"] <= 768
        reader.press("Finish" if step == steps[-1] else "Next")
    assert reader.sight() == work

    reader.page.wait_for_url(lambda url: "tour" not in url)
    reader.press("Tour")
    reader.wait_for_address("#tour")
    reader.page.reload()
    reader.page.go_back()
    reader.root.locator(".tour").wait_for(state="hidden")
    assert reader.sight() == work
    assert visit("#tour=lose").button("Take the tour").count() == 0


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
    assert reader.notice.locator("p").inner_text() == f"Some settings could not be used: {named}."
    assert not reader.page.locator("#guest").count()
    assert reader.sight() == visit("#bounds=fixed").sight()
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
    assert "Drag the blue bound" in reader.notice.inner_text()  # the tip outlasts the pointer's moves
    reader.page.get_by_role("link", name="for the shelves").click()
    first = reader.metric()
    reader.drag(reader.handle(22), -200, 80)
    assert reader.metric() != first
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


def test_the_diagonal_is_named_when_it_can_be_seen(visit):
    reader = visit()
    name = reader.root.get_by_text("dashed line: distance unchanged")
    assert name.count() == 0
    reader.press("Fixed")
    assert name.is_visible()
