"""Points, metrics and pairs, each drawn on an Axes. The course and the explorers share these."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, NullLocator

from seaml_lib.linalg import Array
from seaml_lib.plots.style import BLACK, BLUE, GREY, ORANGE, plain_text

Style = dict[str, Any]  # keyword arguments for matplotlib

# Each kind of pair has a shape as well as a colour.
SIMILAR: Style = {"color": BLUE, "marker": "o", "label": "similar"}
DISSIMILAR: Style = {"color": ORANGE, "marker": "^", "label": "dissimilar"}
NOTE_COLOUR = "#555555"
# Paul Tol's colours, ordered so that the first five stay far apart under each kind of colour blindness.
_CLASS_COLOURS = (
    *("#332288", "#CC6677", "#88CCEE", "#DDCC77", "#117733"),
    *("#AA4499", "#44AA99", "#999933", "#882255", "#777777"),
)
_CLASS_MARKERS = "osDv^P<X>*"
_MOST_CLASSES_NAMED = 12
_COMPACT_LEGEND: Style = {
    "ncols": 4,
    "fontsize": "small",
    "markerscale": 1.6,
    "handlelength": 1,
    "handletextpad": 0.1,
    "columnspacing": 0.5,
    "labelspacing": 0.15,
}


def draw_classes(ax: Axes, points: Array, y: Array, *, size: float = 3.5, alpha: float = 0.85) -> None:
    """The first two columns of ``points``, with one colour and marker a class, and no ticks."""
    for code, label in enumerate(np.unique(y)):
        # When the colours are used up, each comes round again with the next marker.
        lap, place = divmod(code, len(_CLASS_COLOURS))
        marker = _CLASS_MARKERS[(place + lap) % len(_CLASS_MARKERS)]
        members = points[y == label]
        ax.plot(
            members[:, 0], members[:, 1], marker, color=_CLASS_COLOURS[place], ms=size, mew=0, alpha=alpha
        )
    ax.set(xticks=[], yticks=[])


def draw_framed(ax: Axes, points: Array, y: Array, names: Sequence[str] = ()) -> float:
    """``draw_classes`` in a square frame about the origin. Returns the distance that is drawn as 1.

    ``names``, one for each class code, gives a legend below the frame.
    """
    unit = np.abs(points).max() or 1.0
    draw_classes(ax, points / unit, y, size=3.5 if len(y) < 300 else 2.5)
    ax.set(xlim=(-1.08, 1.08), ylim=(-1.08, 1.08), aspect="equal")
    ax.spines[:].set(visible=True, color="#CCCCCC")
    if names:
        _name_classes(ax, [names[code] for code in np.unique(y)])
    return unit


def _name_classes(ax: Axes, names: list[str]) -> None:
    """Add a legend below the axes, whose first lines must be the classes in the order of ``names``."""
    labels = [plain_text(name[:12]) for name in names[:_MOST_CLASSES_NAMED]]
    title = f"the first {len(labels)} of {len(names)} classes" if len(names) > len(labels) else None
    marks = ax.lines[: len(labels)]
    corner = (-0.05, -0.08)
    ax.add_artist(
        Legend(ax, marks, labels, title=title, loc="upper left", bbox_to_anchor=corner, **_COMPACT_LEGEND)
    )


def draw_ball(
    ax: Axes, metric: Array, radius: float, *, centre: Array | None = None, color: str = BLACK, ls: str = "-"
) -> None:
    """The points at distance ``radius`` under a 2 x 2 metric: an ellipse, or two lines if the rank is 1.

    The axis limits do not grow to fit it.
    """
    values, vectors = np.linalg.eigh(metric)
    if values[-1] <= 0:
        return
    angles = np.linspace(0, 2 * np.pi, 721)
    half_axes = radius / np.sqrt(np.maximum(values, 1e-4 * values[-1]))
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * half_axes @ vectors.T
    if centre is not None:
        outline += centre
    ax.add_artist(Line2D(*outline.T, color=color, ls=ls, lw=1.3, zorder=3))


def draw_pair_distances(
    ax: Axes, before: Array, after: Array, similar: Array, *, hollow: Array | None = None
) -> None:
    """Each pair's squared distance before against after learning, with the diagonal of no change.

    Set the limits first: pairs beyond them are drawn on the edge. ``hollow`` marks pairs to draw unfilled.
    """
    left, right = ax.get_xlim()
    bottom, top = ax.get_ylim()
    ends = [min(left, bottom), max(right, top)]
    ax.plot(ends, ends, color=GREY, lw=1, scalex=False, scaley=False)

    x = np.clip(before, left, right)
    y = np.clip(after, bottom, top)
    if hollow is None:
        hollow = np.zeros(len(x), dtype=bool)
    for of_this_kind, style in ((similar, SIMILAR), (~similar, DISSIMILAR)):
        filled = of_this_kind & ~hollow
        ax.plot(x[filled], y[filled], style["marker"], ms=4, mfc=to_rgba(style["color"], 0.75), mew=0)
        unfilled = of_this_kind & hollow
        ax.plot(x[unfilled], y[unfilled], style["marker"], ms=4, mfc="none", mec=style["color"], mew=0.7)


def pair_key() -> list[Line2D]:
    """Legend handles for the two kinds of pair."""
    return [Line2D([], [], ls="", ms=4.5, **style) for style in (SIMILAR, DISSIMILAR)]


def log_axes(ax: Axes, which: str = "xy") -> None:
    """Logarithmic axes with plain numbers and no minor ticks."""
    for name in which:
        ax.set(**{f"{name}scale": "log"})
        axis = ax.xaxis if name == "x" else ax.yaxis
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_locator(NullLocator())


def note(ax: Axes, x: float, y: float, text: str, *, color: str = NOTE_COLOUR) -> None:
    """A label inside the axes, placed in fractions of their size and aligned towards the nearer edges."""
    across = "left" if x < 0.5 else "right"
    up = "bottom" if y < 0.5 else "top"
    ax.text(x, y, text, transform=ax.transAxes, ha=across, va=up, color=color, fontsize="small", zorder=4)
