"""What the explorers share: controls wired to a picture and a sentence."""

import html
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar, NamedTuple

import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.exceptions import ConvergenceWarning

from seaml_lib.checks import check_number
from seaml_lib.plots.explorers.canvas import Canvas
from seaml_lib.plots.explorers.data import Sets, built_in, checked
from seaml_lib.plots.style import use_style

_SLIDERS = (widgets.FloatSlider, widgets.FloatLogSlider, widgets.IntSlider)


class Reading(NamedTuple):
    """What a picture shows, in words and in numbers."""

    sentence: str
    numbers: dict[str, float]


class Explorer:
    """Controls, a picture and a sentence. As the last line of a cell, it displays itself.

    Making one applies the project's plot style.

    Parameters
    ----------
    data : mapping from names to (X, y), optional
        Sets to offer in place of the built-in ones. They are not standardised.

    Attributes
    ----------
    controls : dict of widgets
    sentence : str
        What the picture shows, or why there is none.
    numbers : dict
        The numbers behind the picture; empty if the setting has no solution.
    """

    _sets: ClassVar[tuple[str, ...]]
    _size: ClassVar[tuple[float, float]]

    def __init__(self, *, data: Sets | None = None) -> None:
        use_style()
        self._data = built_in(self._sets) if data is None else checked(data)
        self._buttons: list[widgets.Button] = []
        self._muted = False
        self.controls = {"data": choice("Data", list(self._data)), **self._make_controls()}
        self._canvas = Canvas(self._size)
        self._axes = self._make_axes(self._canvas.figure)
        self._picture = widgets.Image(format="png", layout={"max_width": "100%", "object_fit": "contain"})
        self._picture.layout.align_self = "flex-start"
        self._text = widgets.HTML(layout={"min_height": "4.8em", "max_width": "70em"})
        self._text.add_class("seaml-sentence")
        panel = widgets.Box([*self.controls.values(), *self._buttons], layout={"flex_flow": "row wrap"})
        panel.layout.max_width = "70em"
        self.widget = widgets.VBox([panel, self._text, self._picture])
        for name, control in self.controls.items():
            control.observe(partial(self._on_change, name), "value")
        with self._then_redraw():
            self._follow("data")

    def set(self, **settings: Any) -> None:
        """Move controls by name, in the order given, and redraw once."""
        with self._then_redraw():
            for name, value in settings.items():
                self._check(name, value)
                if isinstance(self.controls[name], _SLIDERS):
                    move(self.controls[name], value)
                else:
                    self.controls[name].value = value
                self._follow(name)

    def still(self) -> Figure:
        """The present picture as an ordinary figure. A setting with no solution raises ``ValueError``."""
        figure = plt.figure(figsize=self._size, layout="none")
        try:
            self._read(self._make_axes(figure))
        except ValueError:
            plt.close(figure)
            raise
        return figure

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return self.widget._repr_mimebundle_(**options) | {"text/plain": type(self).__name__}

    def _make_controls(self) -> dict[str, Any]:
        raise NotImplementedError

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        """Lay out the figure, with all that no control changes."""
        raise NotImplementedError

    def _draw(self, axes: dict[str, Axes], **settings: Any) -> Reading:
        """Solve and draw, or raise a ``ValueError`` that says why not."""
        raise NotImplementedError

    def _follow(self, moved: str) -> None:
        """Bring the other controls into line with the one that was moved."""

    def _add_button(self, label: str, action: Callable[[], None]) -> None:
        self._buttons.append(
            widgets.Button(description=label, layout={"width": "auto", "margin": "2px 2px 2px 8.3em"})
        )
        self._buttons[-1].on_click(lambda _: action())

    def _check(self, name: str, value: Any) -> None:
        """Widgets would clip a value silently."""
        if name not in self.controls:
            raise ValueError(f"There is no control {name!r}. Choose from: {', '.join(self.controls)}.")
        control = self.controls[name]
        if isinstance(control, _SLIDERS):
            low, high = limits(control)
            whole = isinstance(control, widgets.IntSlider)
            if not low <= check_number(value, name) <= high or (whole and value != int(value)):
                kind = "a whole number " if whole else ""
                raise ValueError(f"{name} must be {kind}between {low:g} and {high:g}, got {value:g}.")
        elif isinstance(control, widgets.Checkbox):
            if not isinstance(value, bool):
                raise ValueError(f"{name} must be True or False, got {value!r}.")
        elif value not in control.options:
            raise ValueError(f"{name} must be one of {list(control.options)}, got {value!r}.")

    def _on_change(self, name: str, change: Any) -> None:
        # When the browser first shows a slider, it sends the value back with rounding errors.
        rounding = isinstance(change.owner, _SLIDERS) and math.isclose(change.old, change.new)
        if not self._muted and not rounding:
            with self._then_redraw():
                self._follow(name)

    @contextmanager
    def _then_redraw(self) -> Iterator[None]:
        self._muted = True
        try:
            yield
        finally:
            self._muted = False
            self._redraw()

    def _read(self, axes: dict[str, Axes]) -> Reading:
        with warnings.catch_warnings():
            # The estimators' advice, such as to standardise, would be repeated at every move.
            warnings.simplefilter("ignore", UserWarning)
            warnings.simplefilter("error", ConvergenceWarning)
            try:
                return self._draw(axes, **{name: control.value for name, control in self.controls.items()})
            except ConvergenceWarning:
                raise ValueError("The solver stopped short of the optimum. Try a smaller C.") from None

    def _redraw(self) -> None:
        self._canvas.clear()
        try:
            self.sentence, self.numbers = self._read(self._axes)
        except ValueError as cause:
            self.sentence, self.numbers = f"No solution. {cause}", {}
        else:
            self._picture.value = self._canvas.png()
        # Hidden, not removed, so that the page does not jump under a slider that is being dragged.
        self._picture.layout.visibility = "visible" if self.numbers else "hidden"
        self._text.value = f'<div style="line-height: 1.5">{html.escape(self.sentence)}</div>'


def limits(control: Any) -> tuple[float, float]:
    """The least and the greatest value of a slider."""
    if isinstance(control, widgets.FloatLogSlider):
        return 10.0**control.min, 10.0**control.max
    return control.min, control.max


def look(label: str) -> dict[str, Any]:
    return {"description": label, "style": {"description_width": "7.5em"}, "layout": {"width": "48%"}}


def choice(label: str, options: list[Any]) -> widgets.Dropdown:
    return widgets.Dropdown(options=options, **look(label))


# The sliders have no step, because the browser would round to it whatever value the kernel gives them.
def log_slider(label: str, value: float, low: float, high: float) -> widgets.FloatLogSlider:
    ends = {"min": np.log10(low), "max": np.log10(high)}
    return widgets.FloatLogSlider(value=value, step=None, readout_format=".4g", **ends, **look(label))


def linear_slider(label: str) -> widgets.FloatSlider:
    """A slider from 0, whose range follows the data through ``move``."""
    return widgets.FloatSlider(step=None, readout_format=".4g", **look(label))


def move(slider: Any, value: float, *, high: float | None = None) -> None:
    """Set a slider from the kernel. A continuous one would report the move back as if it were the user's."""
    slider.continuous_update = False
    if high is not None:
        slider.max = high
    slider.value = value
    slider.continuous_update = True
