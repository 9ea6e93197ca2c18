"""Things to try, shown one at a time above an explorer's controls, where they cannot scroll away."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import ipywidgets as widgets

from seaml_lib.plots.explorers.controls import Value

Scene = Mapping[str, Value]  # values for controls, which are set in this order


class Tip(NamedTuple):
    """What to do and what to watch, and how the controls should stand at first."""

    text: str
    scene: Scene


class TipBar:
    """One tip, and two buttons that turn to the others. Turning to a tip sets its scene."""

    def __init__(self, tips: Sequence[Tip], set_scene: Callable[[Scene], None]) -> None:
        self._tips = tips
        self._set_scene = set_scene
        self._tip_index = 0
        self._text = widgets.HTML(layout={"flex": "1"}).add_class("seaml-tip")
        buttons = [self._button("Back", step=-1), self._button("Next tip", step=1)]
        self.widget = widgets.HBox([self._text, *buttons], layout={"align_items": "center"})
        self._show_tip()

    def turn(self, step: int) -> None:
        """Go ``step`` tips on, wrapping round at the ends, and set the controls for that tip."""
        self._tip_index = (self._tip_index + step) % len(self._tips)
        self._show_tip()
        self._set_scene(self._tips[self._tip_index].scene)

    def _button(self, label: str, step: int) -> widgets.Button:
        button = widgets.Button(description=label, layout={"width": "6em"})
        button.on_click(lambda _: self.turn(step))
        return button

    def _show_tip(self) -> None:
        number = f"<b>Tip {self._tip_index + 1} of {len(self._tips)}.</b>"
        text = html.escape(self._tips[self._tip_index].text)
        style = "line-height: 1.35; min-height: 2.7em; padding-left: 8px; border-left: 4px solid #0072B2"
        self._text.value = f'<div style="{style}">{number} {text}</div>'
