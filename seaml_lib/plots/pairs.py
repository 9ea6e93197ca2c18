"""Example pairs of a verification benchmark: their photographs, or what a learned metric makes of them."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from seaml_lib.linalg import Array
from seaml_lib.plots.style import BLACK, BLUE, GREY, ORANGE, VERMILION, plain_text

PAIR_COLOURS = {True: BLUE, False: ORANGE}  # by whether the pair shows one person
PAIR_KINDS = {True: "same person", False: "different people"}


def draw_photographs(pairs: pd.DataFrame, pictures: Sequence[Array] | Array) -> Figure:
    """Eight pairs with the columns ``first``, ``second`` and ``similar``, and their pictures in order."""
    figure, axes = plt.subplots(2, 4, figsize=(7.4, 3.2))
    for number, (ax, pair) in enumerate(zip(axes.flat, pairs.to_dict("records"), strict=True)):
        ax.imshow(pictures[2 * number], cmap="gray", extent=(0, 0.49, 0, 1))
        ax.imshow(pictures[2 * number + 1], cmap="gray", extent=(0.51, 1, 0, 1))
        ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[], aspect=0.49, frame_on=False)
        ax.set_title(PAIR_KINDS[pair["similar"]], fontsize="small")
        ax.set_xlabel(pair_names(pair, separator="\n"), fontsize="x-small")
    return figure


def draw_decisions(ax: Axes, pairs: pd.DataFrame) -> list[Line2D]:
    """Each pair as an arrow from its distance before learning to that after, with its decision.

    ``pairs`` also has ``before``, ``after`` and ``threshold``, which are NaN for a pair without features.
    The result is the entries of a legend.
    """
    rows = pairs.to_dict("records")
    for height, pair in enumerate(rows):
        if not np.isnan(pair["after"]):
            _draw_arrow(ax, height, pair)
    ax.axvline(1, color=BLACK, linewidth=0.9)
    ax.axvspan(0, 1, color="0.94", zorder=0)
    ax.set_xlim(0, 1.08 * ax.get_xlim()[1])
    ax.set(ylim=(len(rows) - 0.5, -0.5), xlabel="squared distance / threshold")
    ax.set_yticks(range(len(rows)), [pair_names(pair, separator="\n") for pair in rows], fontsize="x-small")

    decisions = ax.secondary_yaxis("right")
    decisions.set_yticks(range(len(rows)), [_decision(pair) for pair in rows], fontsize="x-small")
    decisions.tick_params(length=0)
    decisions.spines["right"].set_visible(False)
    for label in decisions.get_yticklabels():
        if label.get_text().endswith("wrong"):
            label.set(color=VERMILION, fontweight="bold")
    return [
        *(Line2D([], [], color=PAIR_COLOURS[kind], label=PAIR_KINDS[kind]) for kind in (True, False)),
        Line2D(
            [], [], color=GREY, linestyle="", marker="o", markerfacecolor="white", label="before learning"
        ),
        Line2D([], [], color=GREY, linestyle="", marker=">", label="after"),
    ]


def pair_names(pair: dict, separator: str) -> str:
    """The names of a pair's two images, as text for a figure."""
    return separator.join(plain_text(pair[image].replace("_", " ")) for image in ("first", "second"))


def _draw_arrow(ax: Axes, height: int, pair: dict) -> None:
    """Draw one pair's move from its distance before learning to that after, in units of the threshold."""
    before = pair["before"] / pair["threshold"]
    after = pair["after"] / pair["threshold"]
    colour = PAIR_COLOURS[pair["similar"]]
    ax.plot([before, after], [height, height], color=colour)
    ax.plot(before, height, "o", color=colour, markerfacecolor="white")
    ax.plot(after, height, ">" if after > before else "<", color=colour, markersize=7)


def _decision(pair: dict) -> str:
    """The label that says how the pair was judged, and whether that was right."""
    if np.isnan(pair["after"]):
        return "no features"
    judged_same = pair["after"] <= pair["threshold"]
    judgement = "same" if judged_same else "different"
    mark = "right" if judged_same == pair["similar"] else "wrong"
    return f'"{judgement}":\n{mark}'
