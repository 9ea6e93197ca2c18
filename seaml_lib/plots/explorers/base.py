"""What the explorers share: controls wired to a picture and a sentence."""

import html
import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import anywidget
import ipywidgets as widgets
import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.exceptions import ConvergenceWarning

from seaml_lib.bounds import AdaptiveBounds, BoundRule, FixedBounds
from seaml_lib.checks import check_number
from seaml_lib.plots.explorers.canvas import Canvas
from seaml_lib.plots.explorers.data import built_in, checked
from seaml_lib.plots.style import plain_text, use_style

Sets = Mapping[str, tuple[Any, Any]]
# Inches, at 100 pixels each. With three rows of controls it fits JupyterLab's pane on a 1366 x 768 screen.
_SIZE = (9.0, 3.4)
_SLIDERS = (widgets.FloatSlider, widgets.FloatLogSlider, widgets.IntSlider)


class Reading(NamedTuple):
    """What a picture shows, in words and in numbers."""

    sentence: str
    numbers: dict[str, float]


class _IntoView(anywidget.AnyWidget):
    """Shows nothing, and scrolls its explorer into view."""

    _esm = Path(__file__).with_name("into_view.js")


class Explorer:
    """Controls, a picture and a sentence. As the last line of a cell, it displays itself.

    This is the base of the four explorers. Making one applies the project's plot style.

    Parameters
    ----------
    data : mapping from names to (X, y), default=None
        Sets to offer in place of the built-in ones. Each has 2 to 200 features, and is not standardised.

    Attributes
    ----------
    controls : dict of widgets
        The controls, by the names that ``set`` takes.
    sentence : str
        What the picture shows, or why there is no solution.
    numbers : dict
        The numbers behind the picture; empty if the setting has no solution.
    setting : str
        The line ``explorer.set(...)`` that restores the controls, to six digits.
    """

    _sets: ClassVar[tuple[str, ...]]

    def __init__(self, *, data: Sets | None = None) -> None:
        use_style()
        if data is None:
            self._data = {name: built_in(name) for name in self._sets}
        elif isinstance(data, Mapping) and data:
            self._data = {str(name): checked(name, given) for name, given in data.items()}
        else:
            raise ValueError("data must map at least one name to a set, as in {'mine': (X, y)}.")
        self._buttons: list[widgets.Button] = []
        self._muted = False
        self.controls = {"data": choice("Data", list(self._data)), **self._make_controls()}
        self._canvas = Canvas(_SIZE)
        self._axes = self._make_axes(self._canvas.figure)
        self._picture = widgets.Image(format="png", layout={"object_fit": "contain", "max_width": "100%"})
        self._picture.layout.align_self = "flex-start"
        self._text = widgets.HTML(layout={"min_height": "4.3em"}).add_class("seaml-sentence")
        rows = {"flex_flow": "row wrap", "max_width": "85em"}
        panel = widgets.Box([*self.controls.values(), *self._buttons], layout=rows)
        self.widget = widgets.VBox([panel, self._text, self._picture, _IntoView()])
        for name, control in self.controls.items():
            control.observe(partial(self._on_change, name), "value")
        with self._then_redraw():
            self._follow("data")

    def set(self, **settings: Any) -> None:
        """Move controls by name, in the order given, and redraw once.

        Parameters
        ----------
        **settings
            A value for any of ``controls``. One that the control cannot hold raises ``ValueError``.
        """
        with self._then_redraw():
            for name, value in settings.items():
                self._check(name, value)
                if isinstance(self.controls[name], _SLIDERS):
                    move(self.controls[name], value)
                else:
                    self.controls[name].value = value
                self._follow(name)

    def still(self) -> Figure:
        """Draw the present picture as an ordinary figure, with ``setting`` written below it.

        Returns
        -------
        matplotlib.figure.Figure

        Raises
        ------
        ValueError
            If the setting has no picture.
        """
        figure = plt.figure(figsize=_SIZE)
        # Given to plt.figure, "none" would last only until the first save.
        figure.set_layout_engine("none")
        figure.text(0.01, -0.01, plain_text(self.setting), va="top", fontsize=7.5, color="#555555")
        try:
            self._read(self._make_axes(figure))
        except Exception:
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
        self._buttons.append(widgets.Button(description=label, layout={"width": "32%"}))
        self._buttons[-1].on_click(lambda _: action())

    def _check(self, name: str, value: Any) -> None:
        """Widgets would clip a value silently."""
        if name not in self.controls:
            raise ValueError(f"There is no control {name!r}. Choose from: {', '.join(self.controls)}.")
        control = self.controls[name]
        if isinstance(control, _SLIDERS):
            low, high = limits(control)
            whole = isinstance(control, widgets.IntSlider)
            # Rounded to six digits, as in ``setting``, the greatest value may lie just beyond the end.
            if not low <= check_number(value, name) <= high * (1 + 1e-5) or (whole and value != int(value)):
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
        arguments = (f"{name}={_literal(control.value)}" for name, control in self.controls.items())
        self.setting = f"explorer.set({', '.join(arguments)})"
        try:
            self.sentence, self.numbers = self._read(self._axes)
        except Exception as cause:  # a user's rule may raise anything, which Jupyter would only log
            self.sentence, self.numbers = f"No solution. {cause}", {}
            # Hidden, not removed, so that the page does not jump under a slider that is being dragged.
            self._picture.layout.visibility = "hidden"
        else:
            self._picture.value, self._picture.layout.visibility = self._canvas.png(), "visible"
        line = f'<code style="font-size: 11px; user-select: all">{html.escape(self.setting)}</code>'
        self._text.value = f'<div style="line-height: 1.35">{html.escape(self.sentence)}<br>{line}</div>'


class RuleExplorer(Explorer):
    """An explorer that offers a menu of bound rules: Eq. (4), fixed bounds, and those in ``rules``."""

    def __init__(self, *, data: Sets | None = None, rules: Mapping[str, BoundRule] | None = None) -> None:
        self._rules: dict[str, BoundRule] = {"adaptive": AdaptiveBounds(), "fixed": FixedBounds()}
        if not isinstance(rules := rules or {}, Mapping) or not all(map(callable, rules.values())):
            raise ValueError("rules must map names to functions of (D, similar), as in {'mine': rule}.")
        if taken := rules.keys() & {"Euclidean", *self._rules}:
            raise ValueError(f"The name {min(taken)!r} is taken. Give your rule another.")
        self._rules |= {str(name): rule for name, rule in rules.items()}
        super().__init__(data=data)


def _literal(value: Any) -> str:
    return f"{value:.6g}" if isinstance(value, float) else repr(value)


def limits(control: Any) -> tuple[float, float]:
    """The least and the greatest value of a slider."""
    if isinstance(control, widgets.FloatLogSlider):
        return 10.0**control.min, 10.0**control.max
    return control.min, control.max


def look(label: str) -> dict[str, Any]:
    """The options that give a control its label and a third of a row."""
    return {"description": label, "style": {"description_width": "7em"}, "layout": {"width": "32%"}}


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
        slider.max = max(high, value)
    slider.value = value
    slider.continuous_update = True
