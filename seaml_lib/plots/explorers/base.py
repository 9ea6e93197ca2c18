"""What the explorers share: controls wired to a picture and a sentence."""

import html
import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import ClassVar, NamedTuple

import anywidget
import ipywidgets as widgets
import matplotlib.pyplot as plt
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.exceptions import ConvergenceWarning

from seaml_lib.bounds import AdaptiveBounds, BoundRule, FixedBounds
from seaml_lib.checks import DataWarning
from seaml_lib.linalg import Array
from seaml_lib.plots.explorers.canvas import Canvas
from seaml_lib.plots.explorers.controls import THIRD_OF_A_ROW, Control, Slider, Value, assign, menu
from seaml_lib.plots.explorers.data import Labelled, Sets, built_in, users_sets
from seaml_lib.plots.explorers.tips import Scene, Tip, TipBar
from seaml_lib.plots.geometry import NOTE_COLOUR
from seaml_lib.plots.style import plain_text, use_style

# Inches, at 100 pixels each. With a tip and the controls, it fits JupyterLab's pane on a 1366 x 768 screen.
_SIZE = (9.0, 3.15)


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

    _built_in_sets: ClassVar[tuple[str, ...]]
    _tips: ClassVar[tuple[Tip, ...]]
    _opening_scene: ClassVar[Scene]

    def __init__(self, *, data: Sets | None = None) -> None:
        use_style()
        if data is None:
            self._sets = {name: built_in(name) for name in self._built_in_sets}
        else:
            self._sets = users_sets(data)
        self._is_moving_controls = False
        self._canvas = Canvas(_SIZE)
        self._axes = self._make_axes(self._canvas.figure)
        self.controls = {"data": menu("Data", list(self._sets)), **self._make_controls()}
        for name, control in self.controls.items():
            control.observe(partial(self._on_change, name), "value")
        self.widget = self._make_widget(with_tips=data is None)  # the tips are about the built-in sets
        with self._then_redraw():
            self._follow("data")

    def set(self, **settings: Value) -> None:
        """Move controls by name, in the order given, and redraw once.

        Parameters
        ----------
        **settings
            A value for any of ``controls``. One that the control cannot hold raises ``ValueError``.
        """
        self._apply(settings.items())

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
        figure.text(0.01, -0.01, plain_text(self.setting), va="top", fontsize="small", color=NOTE_COLOUR)
        try:
            self._draw(self._make_axes(figure))
        except ValueError:
            plt.close(figure)
            raise
        return figure

    def _repr_mimebundle_(self, **options: object) -> dict[str, object]:
        return self.widget._repr_mimebundle_(**options) | {"text/plain": type(self).__name__}

    def _make_controls(self) -> dict[str, Control]:
        """The explorer's own sliders and menus, by the names that ``set`` takes."""
        raise NotImplementedError

    def _actions(self) -> dict[str, Callable[[], None]]:
        """What the buttons do, by their labels."""
        return {}

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        """Lay out the figure, with all that no control changes."""
        raise NotImplementedError

    def _draw(self, axes: dict[str, Axes]) -> Reading:
        """Solve and draw, or raise a ``ValueError`` that says why not."""
        raise NotImplementedError

    def _follow(self, moved: str) -> None:
        """Bring the other controls into line with the one that was moved."""

    @property
    def _chosen_set(self) -> Labelled:
        return self._sets[self.controls["data"].value]

    def _make_widget(self, with_tips: bool) -> widgets.VBox:
        """The whole display, from the top: any tips, the controls, the sentence and the picture."""
        self._buttons = [_button(label, action) for label, action in self._actions().items()]
        wrapping = {"flex_flow": "row wrap", "max_width": "85em"}
        panel = widgets.Box([*self.controls.values(), *self._buttons], layout=wrapping)
        self._text = widgets.HTML(layout={"min_height": "4.3em"}).add_class("seaml-sentence")
        fitted = {"object_fit": "contain", "max_width": "100%", "align_self": "flex-start"}
        self._picture = widgets.Image(format="png", layout=fitted)
        parts = [panel, self._text, self._picture, _IntoView()]
        if with_tips:
            self._tip_bar = TipBar(self._tips, self._set_scene)
            parts.insert(0, self._tip_bar.widget)
        return widgets.VBox(parts)

    def _set_scene(self, scene: Scene) -> None:
        """Reset the controls to their opening values, and then set those that a tip's ``scene`` names."""
        self._apply([*self._opening_scene.items(), *scene.items()])

    def _apply(self, settings: Iterable[tuple[str, Value]]) -> None:
        """Give each named control its value, let the others follow, and redraw once."""
        with self._then_redraw():
            for name, value in settings:
                self._assign(name, value)
                self._follow(name)

    def _assign(self, name: str, value: Value) -> None:
        if name not in self.controls:
            raise ValueError(f"There is no control {name!r}. Choose from: {', '.join(self.controls)}.")
        assign(self.controls[name], name, value)

    def _on_change(self, name: str, change: Mapping[str, float]) -> None:
        """Respond to the user's move of the control ``name``. Moves that the code makes are ignored."""
        if self._is_moving_controls:
            return
        # When the browser first shows a slider, it sends the value back with rounding errors.
        if isinstance(self.controls[name], Slider) and math.isclose(change["old"], change["new"]):
            return
        with self._then_redraw():
            self._follow(name)

    @contextmanager
    def _then_redraw(self) -> Iterator[None]:
        """A context in which controls move without a redraw each. One redraw follows at its end."""
        self._is_moving_controls = True
        try:
            yield
        finally:
            self._is_moving_controls = False
            self._redraw()

    def _redraw(self) -> None:
        """Bring the picture, ``sentence``, ``numbers`` and ``setting`` up to date with the controls."""
        arguments = [f"{name}={_literal(control.value)}" for name, control in self.controls.items()]
        self.setting = f"explorer.set({', '.join(arguments)})"
        self._canvas.clear()
        try:
            reading = self._draw(self._axes)
        except ValueError as cause:
            reading = Reading(f"No solution. {cause}", {})
            # Hidden, not removed, so that the page does not jump under a slider that is being dragged.
            self._picture.layout.visibility = "hidden"
        else:
            self._picture.value = self._canvas.png()
            self._picture.layout.visibility = "visible"
        self.sentence, self.numbers = reading
        line = f'<code style="font-size: 11px; user-select: all">{html.escape(self.setting)}</code>'
        self._text.value = f'<div style="line-height: 1.35">{html.escape(self.sentence)}<br>{line}</div>'


class RuleExplorer(Explorer):
    """An explorer that offers a menu of bound rules: Eq. (4), fixed bounds, and those in ``rules``."""

    def __init__(self, *, data: Sets | None = None, rules: Mapping[str, BoundRule] | None = None) -> None:
        rules = rules or {}
        if not isinstance(rules, Mapping) or not all(callable(rule) for rule in rules.values()):
            raise ValueError("rules must map names to functions of (D, similar), as in {'mine': rule}.")
        self._rules: dict[str, BoundRule] = {"adaptive": AdaptiveBounds(), "fixed": FixedBounds()}
        for name, rule in rules.items():
            if name == "Euclidean" or name in self._rules:
                raise ValueError(f"The name {name!r} is taken. Give your rule another.")
            self._rules[str(name)] = _naming_its_errors(rule)
        super().__init__(data=data)


@contextmanager
def exact_fit() -> Iterator[None]:
    """A context in which a solver that does not converge raises ``ValueError``, for the explorer to show."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)  # advice on the data would be repeated at every move
        warnings.simplefilter("error", ConvergenceWarning)
        try:
            yield
        except ConvergenceWarning:
            raise ValueError("The solver stopped short of the optimum. Try a smaller C.") from None


def _naming_its_errors(rule: BoundRule) -> BoundRule:
    """The user's rule, with any error turned into a ``ValueError`` to show. Jupyter would only log it."""

    def guarded(distances: Array, similar: Array) -> Array:
        try:
            return rule(distances, similar)
        except Exception as error:
            raise ValueError(f"Your rule raised {type(error).__name__}: {error}") from error

    return guarded


def _button(label: str, action: Callable[[], None]) -> widgets.Button:
    button = widgets.Button(description=label, layout=THIRD_OF_A_ROW)
    button.on_click(lambda _: action())
    return button


def _literal(value: Value) -> str:
    """A control's value as Python source, with a float rounded to six digits."""
    return f"{value:.6g}" if isinstance(value, float) else repr(value)
