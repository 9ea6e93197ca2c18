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

# Each kind has a shape as well as a colour, and the classes have colours of their own (Paul Tol's),
# ordered so that the first five stay far apart under each kind of colour blindness.
SIMILAR: dict[str, Any] = {"color": BLUE, "marker": "o", "label": "similar"}
DISSIMILAR: dict[str, Any] = {"color": ORANGE, "marker": "^", "label": "dissimilar"}
_CLASS_COLOURS = "#332288 #CC6677 #88CCEE #DDCC77 #117733 #AA4499 #44AA99 #999933 #882255 #777777".split()  # noqa: SIM905
_CLASS_MARKERS = "osDv^P<X>*"
_KEY: dict[str, Any] = {"loc": "upper left", "ncols": 4, "fontsize": 8, "markerscale": 1.6}
_KEY |= {"handlelength": 1, "handletextpad": 0.1, "columnspacing": 0.5, "labelspacing": 0.15}


def draw_classes(ax: Axes, points: Array, y: Array, *, size: float = 3.5, alpha: float = 0.85) -> None:
    """The first two columns of ``points``, with one colour and marker a class, and no ticks."""
    for code, label in enumerate(np.unique(y)):
        colour, marker = _CLASS_COLOURS[code % 10], _CLASS_MARKERS[(code + code // 10) % 10]
        ax.plot(*points[y == label, :2].T, marker, color=colour, ms=size, mew=0, alpha=alpha)
    ax.set(xticks=[], yticks=[])


def draw_framed(ax: Axes, points: Array, y: Array, names: Sequence[str] = ()) -> float:
    """``draw_classes`` in a square frame about the origin. Returns the distance that is drawn as 1.

    ``names``, one for each class code, gives a legend of up to 12 classes below the frame.
    """
    zoom = np.abs(points).max() or 1.0
    draw_classes(ax, points / zoom, y, size=3.5 if len(y) < 300 else 2.5)
    ax.set(xlim=(-1.08, 1.08), ylim=(-1.08, 1.08), aspect="equal")
    ax.spines[:].set(visible=True, color="#CCCCCC")
    if names:
        labels = [plain_text(names[code][:12]) for code in np.unique(y)]
        title = f"the first 12 of {len(labels)} classes" if len(labels) > 12 else None
        key = Legend(ax, ax.lines[:12], labels[:12], title=title, bbox_to_anchor=(-0.05, -0.08), **_KEY)
        ax.add_artist(key)
    return zoom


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
    outline += 0.0 if centre is None else centre
    ax.add_artist(Line2D(*outline.T, color=color, ls=ls, lw=1.3, zorder=3))


def draw_pair_distances(
    ax: Axes, before: Array, after: Array, similar: Array, *, hollow: Array | None = None
) -> None:
    """Each pair's squared distance before against after learning, with the diagonal of no change.

    Set the limits first: pairs beyond them are drawn on the edge. ``hollow`` marks pairs to draw unfilled.
    """
    x, y = np.clip(before, *ax.get_xlim()), np.clip(after, *ax.get_ylim())
    hollow = np.zeros(len(x), dtype=bool) if hollow is None else hollow
    ends = min(ax.get_xlim()[0], ax.get_ylim()[0]), max(ax.get_xlim()[1], ax.get_ylim()[1])
    ax.plot(ends, ends, color=GREY, lw=1, scalex=False, scaley=False)
    for kind, style in ((similar, SIMILAR), (~similar, DISSIMILAR)):
        colour, marker = style["color"], style["marker"]
        for rows, face, edge in ((kind & ~hollow, to_rgba(colour, 0.75), 0), (kind & hollow, "none", 0.7)):
            ax.plot(x[rows], y[rows], marker, color=colour, ms=4, mfc=face, mew=edge)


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


def note(ax: Axes, x: float, y: float, text: str, *, color: str = "#555555") -> None:
    """A label inside the axes, placed in fractions of their size and aligned towards the nearer edges."""
    across, up = ("left" if x < 0.5 else "right"), ("bottom" if y < 0.5 else "top")
    ax.text(x, y, text, transform=ax.transAxes, ha=across, va=up, color=color, fontsize=8.5, zorder=4)
