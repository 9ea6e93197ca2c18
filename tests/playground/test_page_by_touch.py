"""The playground on a phone."""

import pytest

from seaml_lib.playground import SETTINGS

pytestmark = pytest.mark.slow


def bring_into_view(reader, locator):
    locator.evaluate("node => node.scrollIntoView({ block: 'center' })")
    reader.settle()


def assert_scrolls_and_edits_nothing(reader, start):
    before = reader.sight()
    top = reader.page.evaluate("scrollY")
    reader.swipe(start, 4, -80)
    assert reader.page.evaluate("scrollY") > top + 30
    assert reader.sight() == before
    assert reader.button("Undo").is_disabled()


def test_a_finger_that_scrolls_never_edits(visit):
    reader = visit(phone=True)
    for tool in ("Move", "Delete", "Add class 2"):
        reader.button(tool).tap()
        for start in (lambda: reader.mark(".training"), lambda: reader.centre(".points .note")):
            bring_into_view(reader, reader.picture("Points"))
            assert_scrolls_and_edits_nothing(reader, start())
    bring_into_view(reader, reader.picture("Pairs and bounds"))
    assert_scrolls_and_edits_nothing(reader, reader.handle(0))
    for name in ("Cost C", "Morph", "N_s"):
        bring_into_view(reader, reader.root.get_by_role("slider", name=name))
        assert_scrolls_and_edits_nothing(reader, reader.centre(f"[aria-label='{name}']"))

    reader = visit("#view=trace_ratio&rho=3", phone=True)
    for start in (lambda: reader.handle(0), lambda: reader.centre(".root")):
        bring_into_view(reader, reader.picture("f of rho"))
        assert_scrolls_and_edits_nothing(reader, start())


def test_a_tap_picks_a_thing_up_and_a_finger_then_drags_it(visit):
    reader = visit(phone=True)
    for picture, place in [
        ("Points", lambda: reader.mark(".training")),
        ("Pairs and bounds", lambda: reader.handle(0)),
    ]:
        bring_into_view(reader, reader.picture(picture))
        before = reader.metric()
        x, y = place()
        reader.page.touchscreen.tap(x, y)
        reader.root.locator(".picked").wait_for()
        reader.swipe((x, y), 0, -40)
        assert place() == pytest.approx((x, y - 40), abs=2)
        assert reader.metric() != before
        assert reader.root.locator(".picked").count() == 0  # so the next slide scrolls

    reader.button("Add class 2").tap()
    reader.picture("Points").tap(position={"x": 30, "y": 100})
    assert reader.count_points() == 73


def test_a_finger_moves_a_slider_by_a_tap_or_sideways_in_one_step(visit):
    reader = visit(phone=True)
    x, y = reader.centre("[aria-label='Cost C']")
    metrics = [reader.metric()]
    reader.page.touchscreen.tap(x, y)
    metrics.append(reader.metric())
    reader.swipe((x, y), -40, 0)
    assert reader.metric() != metrics[1] != metrics[0]
    reader.button("Undo").tap()
    assert reader.metric() == metrics[1]


def test_the_tour_fits_a_phone_and_its_terms_open_at_a_touch(visit):
    reader = visit("#tour", phone=True)
    card = reader.root.get_by_role("tooltip")
    for _ in SETTINGS["tour"]["choices"]:
        assert reader.page.evaluate("document.documentElement.scrollWidth") == 375
        navigation = reader.root.get_by_role("navigation").bounding_box()
        assert (
            reader.root.locator(".tour h2").bounding_box()["y"] >= navigation["y"] + navigation["height"] - 1
        )
        reader.root.locator(".tour .term").first.tap()
        box = card.bounding_box()
        assert 0 <= box["x"] <= 375 - box["width"] and 0 <= box["y"] <= 667 - box["height"]
        reader.page.keyboard.press("Escape")
        reader.page.evaluate("scrollTo(0, 400)")
        reader.root.locator(".tour-navigation .primary").tap()
    assert reader.root.locator(".tour").is_hidden()


def test_only_a_phone_is_told_to_scroll_to_the_lines(visit):
    advice = "Scroll down to Pairs"
    assert advice in visit("#tour=collapse", phone=True).root.locator(".tour").inner_text()
    assert advice not in visit("#tour=collapse").root.locator(".tour").inner_text()
