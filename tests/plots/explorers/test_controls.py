"""Every control at its extremes, and the wiring that all explorers share."""

import html
import io
import itertools

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from seaml_lib.datasets import toys
from seaml_lib.plots.explorers import BoundsExplorer, MetricExplorer, TraceRatioExplorer, VerificationExplorer
from seaml_lib.plots.explorers.canvas import Canvas
from seaml_lib.plots.explorers.controls import limits

EXPLORERS = [BoundsExplorer, MetricExplorer, VerificationExplorer, TraceRatioExplorer]
pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("error::UserWarning"),
]


@pytest.fixture
def no_pixels(monkeypatch):
    """Rendering costs more than solving and drawing, so the tests of many settings leave it out."""
    monkeypatch.setattr(Canvas, "png", lambda self: b"")


def extremes(control):
    if isinstance(control, widgets.Checkbox):
        return [False, True]
    if isinstance(control, widgets.SelectionSlider):
        return [control.options[0], control.options[-1]]
    return control.options if isinstance(control, widgets.Dropdown) else limits(control)


def pixels(explorer):
    return np.asarray(Image.open(io.BytesIO(explorer._picture.value)), dtype=float)


def assert_picture_or_known_refusal(explorer):
    now = {name: control.value for name, control in explorer.controls.items()}
    unsolvable = {
        BoundsExplorer: lambda: now["bounds"] == "adaptive" and now["auto_N_d"] and now["D_c"] <= 2,
        MetricExplorer: lambda: now["bounds"] == "adaptive" and now["d_max"] <= 2,
        VerificationExplorer: lambda: False,
        TraceRatioExplorer: lambda: now["data"] == "digits" and now["ridge"] == 0 and now["d"] <= 3,
    }[type(explorer)]()
    assert explorer.sentence.startswith("No solution") == unsolvable, (now, explorer.sentence)
    assert unsolvable == (not explorer.numbers)
    hidden = unsolvable and not isinstance(explorer, BoundsExplorer)
    assert (explorer._picture.layout.visibility == "hidden") == hidden
    assert np.isfinite(list(explorer.numbers.values())).all(), now


@pytest.mark.slow
@pytest.mark.parametrize("kind", EXPLORERS)
def test_each_control_renders_at_its_extremes(kind):
    explorer = kind()
    for name, control in explorer.controls.items():
        start = control.value
        for value in extremes(control):
            control.value = value
            assert_picture_or_known_refusal(explorer)
            assert pixels(explorer).std() > 10, name
        control.value = start


@pytest.mark.slow
@pytest.mark.parametrize("kind", EXPLORERS)
def test_every_combination_of_extremes(kind, no_pixels):
    explorer = kind()
    # Moving a slider of the bounds explorer unticks its box, so the ticked boxes get a test of their own.
    names = [name for name in explorer.controls if name != "data" and not name.startswith("auto")]
    first, *_, last = explorer.controls["data"].options
    for data, ends in itertools.product([first, last], np.ndindex((2,) * len(names))):
        with explorer._then_redraw():
            for name, end in [("data", None), *zip(names, ends, strict=True)]:
                control = explorer.controls[name]
                control.value = data if end is None else extremes(control)[-end]  # ranges follow the data
                explorer._follow(name)
        assert_picture_or_known_refusal(explorer)
        for button in explorer._buttons:
            button.click()
            assert_picture_or_known_refusal(explorer)


@pytest.mark.parametrize(
    ("kind", "moves"),
    [
        (BoundsExplorer, [{"d_max": 1}, {"d_max": 300}, {"D_c": 900}, {"N_d": 1}]),
        (MetricExplorer, [{"data": "wine"}, {"d_max": 1}, {"bounds": "fixed"}]),
        (VerificationExplorer, [{"C": 1}, {"b": 2}]),
        (TraceRatioExplorer, [{"data": "digits"}, {"d": 9}, {"rho": 1}]),
    ],
)
def test_the_live_picture_keeps_nothing_stale(kind, moves):
    explorer = kind()
    for move in moves:
        explorer.set(**move)
    figure = explorer.still()
    figure.set_dpi(explorer._canvas.figure.dpi)
    figure.canvas.draw()
    fresh = np.asarray(figure.canvas.buffer_rgba())[..., :3]
    plt.close(figure)
    # Only where data meets a legend may a few pixels differ, by the order of drawing.
    assert np.mean(np.abs(pixels(explorer) - fresh).max(axis=2) > 40) < 1e-4


def test_no_solution_is_a_sentence_and_the_picture_comes_back(no_pixels):
    explorer = MetricExplorer()
    explorer.controls["d_max"].value = 1.5
    assert "needs it above 2" in explorer._text.value
    open_before = plt.get_fignums()
    with pytest.raises(ValueError, match="undefined"):
        explorer.still()
    assert plt.get_fignums() == open_before
    explorer.controls["d_max"].value = 20
    assert explorer._picture.layout.visibility == "visible"


def test_the_map_stays_where_eq_4_is_undefined(no_pixels):
    explorer = BoundsExplorer()
    explorer.set(d_max=1.5)
    assert "needs D_c above 2" in explorer.sentence
    assert explorer._picture.layout.visibility == "visible"
    assert explorer._axes["map"].lines[-1].get_xdata() == pytest.approx([1.5])


@pytest.mark.parametrize(
    ("kind", "moves"),
    [
        (BoundsExplorer, [{"data": "iris", "d_max": 100 / 3}, {"N_d": 2}, {"auto_N_d": True, "D_c": 7}]),
        (MetricExplorer, [{"data": "iris", "bounds": "fixed", "C": 1e3, "d_max": 100 / 3}]),
        (VerificationExplorer, [{"C": 100, "b": 30}, {"C": 1e-3}]),
        (TraceRatioExplorer, [{"data": "iris", "ridge": 0.1}, {"rho": 1 / 3}]),
    ],
)
def test_the_line_that_is_shown_restores_the_setting(kind, moves, no_pixels):
    explorer = kind()
    for move in moves:
        explorer.set(**move)
        assert html.escape(explorer.setting) in explorer._text.value
        fresh = kind()
        exec(explorer.setting, {"explorer": fresh})
        assert fresh.setting == explorer.setting
        assert fresh.numbers == pytest.approx(explorer.numbers, rel=1e-4, abs=1e-4)


def test_a_still_names_its_setting_and_saves_the_same_picture_twice(no_pixels):
    explorer = VerificationExplorer()
    files = [io.BytesIO(), io.BytesIO()]
    figure = explorer.still()
    for file in files:
        figure.savefig(file, format="png", dpi=50)
    plt.close(figure)
    assert files[0].getvalue() == files[1].getvalue()
    assert [text.get_text() for text in figure.texts] == [explorer.setting]


@pytest.mark.parametrize(("kind", "axes"), [(MetricExplorer, "before"), (TraceRatioExplorer, "ours")])
def test_the_legend_names_the_classes_of_the_present_set_as_text(kind, axes):
    X, y = toys.stripes()
    explorer = kind(data={"a": (X, y), "<b>": (X, np.array(["$^$", "b", "c"])[y])})
    explorer.set(data="<b>")
    (legend,) = explorer._axes[axes].artists
    assert [text.get_text() for text in legend.get_texts()] == [r"\$^\$", "b", "c"]
    assert "<b>" not in explorer._text.value


@pytest.mark.parametrize("kind", [BoundsExplorer, MetricExplorer])
def test_a_rule_that_fails_gives_a_sentence_and_spoils_no_other(kind, no_pixels):
    explorer = kind(rules={"short": lambda D, similar: D[:3], "broken": lambda D, similar: {}["<b>"]})
    for rule, cause in [("short", "shape (3,)"), ("broken", "Your rule raised KeyError: '<b>'")]:
        explorer.set(bounds=rule)
        assert cause in explorer.sentence
    assert "<b>" not in explorer._text.value
    explorer.set(bounds="adaptive")
    assert explorer.numbers == kind().numbers


def test_a_rule_that_fails_is_named_though_another_is_chosen(no_pixels):
    explorer = MetricExplorer(rules={"mine": lambda D, similar: 1 / 0})
    assert explorer.sentence.endswith("'mine' failed. Your rule raised ZeroDivisionError: division by zero")
    assert explorer._axes["accuracy"].texts[-1].get_text() == "failed"


def test_a_users_set_is_taken_as_it_is_and_gets_no_tips_about_other_sets(no_pixels):
    X, y = toys.stripes()
    explorer = MetricExplorer(data={"unlike units": (X * [1000, 1], y)})
    assert explorer.numbers["adaptive accuracy, %"] < 90  # standardised, it would be perfect
    assert len(explorer.widget.children) == len(MetricExplorer().widget.children) - 1


@pytest.mark.parametrize(
    ("rules", "message"), [(np.where, "must map"), ({"mine": 2}, "must map"), ({"fixed": np.where}, "taken")]
)
def test_unusable_rules_are_refused(rules, message):
    with pytest.raises(ValueError, match=message):
        MetricExplorer(rules=rules)


def test_one_move_is_one_redraw_though_other_controls_follow(monkeypatch):
    frames = []
    monkeypatch.setattr(Canvas, "png", lambda self: frames.append(1) or b"")
    BoundsExplorer().controls["d_max"].value = 50
    assert len(frames) == 2


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"c": 1}, "no control 'c'"),
        ({"d": 14}, "between 1 and 12"),
        ({"d": 2.5}, "whole number"),
        ({"rho": float("nan")}, "finite number"),
        ({"data": "letters"}, "must be one of"),
    ],
)
def test_set_refuses_what_a_control_cannot_hold(setting, message, no_pixels):
    with pytest.raises(ValueError, match=message):
        TraceRatioExplorer().set(**setting)


@pytest.mark.slow
@pytest.mark.parametrize("kind", EXPLORERS)
def test_a_users_sets_give_a_picture_or_a_sentence(kind, no_pixels):
    X, y = toys.stripes()
    rng = np.random.default_rng(0)
    sets = {
        "<b>$a_b$</b>": (X, np.array(["NA", "=1+1", "50%"], dtype=object)[y]),
        "tiny units": (X * 1e-6, y),
        "bytes": ((X * 20 + 128).astype(np.uint8), y),
        "constant column": (np.column_stack([X, np.ones(len(X))]), y),
        "lone member": (X, np.append(y[:-1], 7)),
        "wide": (rng.normal(size=(8, 20)), np.arange(8) % 2),
        "classes are points": (np.column_stack([y, y**2]), y),
        "long": (np.tile(X, (20, 1)), np.tile(y, 20)),
    }
    explorer = kind(data=sets)
    for name in sets:
        explorer.set(data=name)
        singular = kind is TraceRatioExplorer and name in ("wide", "classes are points")
        assert bool(explorer.numbers) != singular, (name, explorer.sentence)
        assert np.isfinite(list(explorer.numbers.values())).all(), name


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({}, "at least one name"),
        ((np.eye(8), np.arange(8) % 2), "at least one name"),
        ({"a": np.eye(8)}, r"as \(X, y\)"),
        ({"a": (np.eye(8), np.arange(7))}, "one label a row"),
        ({"a": (np.eye(8)[:, :1], np.arange(8) % 2)}, "1 features"),
        ({"a": (np.eye(8), np.zeros(8))}, "two classes"),
        ({"a": (np.eye(8), [0, 0, 0, 0, 1, 1, 1, np.nan])}, "NaN"),
        ({"a": (np.full((8, 2), np.nan), np.arange(8) % 2)}, "NaN at row 0"),
        ({"a": (np.ones((8, 2)), np.arange(8) % 2)}, "all equal"),
    ],
)
def test_unusable_sets_are_refused(data, message):
    with pytest.raises(ValueError, match=message):
        MetricExplorer(data=data)
