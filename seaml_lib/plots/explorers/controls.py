"""The explorers' menus and sliders, and how the kernel checks and moves them."""

import math
from typing import TypeAlias

import ipywidgets as widgets

from seaml_lib.checks import check_number

Slider: TypeAlias = widgets.FloatSlider | widgets.FloatLogSlider | widgets.IntSlider
Control: TypeAlias = Slider | widgets.SelectionSlider | widgets.Dropdown | widgets.Checkbox
Value = str | float | bool

THIRD_OF_A_ROW = {"width": "32%"}
# Rounded to six digits, as in an explorer's ``setting``, the greatest value may lie just beyond the end.
_ROUNDING = 1e-5


def look(label: str) -> dict[str, object]:
    """The options that give a control its label and its width."""
    return {"description": label, "style": {"description_width": "7em"}, "layout": THIRD_OF_A_ROW}


def menu(label: str, options: list[str]) -> widgets.Dropdown:
    return widgets.Dropdown(options=options, **look(label))


# The sliders have no step, because the browser would round to it whatever value the kernel gives them.
def log_slider(label: str, value: float, low: float, high: float) -> widgets.FloatLogSlider:
    return widgets.FloatLogSlider(
        value=value, min=math.log10(low), max=math.log10(high), step=None, readout_format=".4g", **look(label)
    )


def linear_slider(label: str) -> widgets.FloatSlider:
    """A slider from 0, whose range follows the data through ``move``."""
    return widgets.FloatSlider(step=None, readout_format=".4g", **look(label))


def limits(slider: Slider) -> tuple[float, float]:
    """The least and the greatest value."""
    if isinstance(slider, widgets.FloatLogSlider):
        return 10.0**slider.min, 10.0**slider.max
    return slider.min, slider.max


def move(slider: Slider, value: float, *, high: float | None = None) -> None:
    """Set a slider's value from Python, and with ``high`` its upper end, which is at least the value."""
    slider.continuous_update = False  # or the browser would report the move back as if it were the user's
    if high is not None:
        slider.max = max(high, value)
    slider.value = value
    slider.continuous_update = True


def assign(control: Control, name: str, value: Value) -> None:
    """Give a control a value, or refuse it. A widget would clip it silently."""
    if isinstance(control, Slider):
        move(control, _number_for(control, name, value))
        return
    allowed = [True, False] if isinstance(control, widgets.Checkbox) else list(control.options)
    if value not in allowed:
        raise ValueError(f"{name} must be one of {allowed}, got {value!r}.")
    control.value = allowed[allowed.index(value)]


def _number_for(slider: Slider, name: str, value: Value) -> float:
    """The value as a number, if the slider can hold it. ``name`` is for the error message."""
    number = check_number(value, name)
    low, high = limits(slider)
    if not low <= number <= high * (1 + _ROUNDING):
        raise ValueError(f"{name} must be between {low:g} and {high:g}, got {number:g}.")
    if isinstance(slider, widgets.IntSlider) and number != int(number):
        raise ValueError(f"{name} must be a whole number, got {number:g}.")
    return number
