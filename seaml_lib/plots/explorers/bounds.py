"""The shrinkage-expansion rule over real pair distances, and where its promises hold."""

from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from seaml_lib.bounds import AdaptiveBounds, FixedBounds
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.plots.explorers.base import Explorer, Reading, log_slider, look, move
from seaml_lib.plots.explorers.data import some_pairs
from seaml_lib.plots.geometry import DISSIMILAR, SIMILAR, log_axes, note
from seaml_lib.plots.style import BLACK, GREY, method_style

_FAILS, _UNDEFINED = "#F4D9DD", "#DDDDDD"
_D_RANGE, _N_RANGE = (1.0, 1000.0), (0.1, 1000.0)
_F_S, _F_D = "$f_s$: similar pairs stay below", "$f_d$: dissimilar pairs stay above"
_LINES: dict[str, dict[str, Any]] = {
    _F_D: {"color": DISSIMILAR["color"], "lw": 2},
    _F_S: {"color": SIMILAR["color"], "lw": 2},
    r"fixed $\ell$": {"color": DISSIMILAR["color"], "lw": 1.2, "ls": "--"},
    "fixed $u$": {"color": SIMILAR["color"], "lw": 1.2, "ls": "--"},
    "$D_c$": {"color": BLACK, "lw": 0.8},
    "no change": {"color": "#555555", "lw": 0.8, "ls": ":"},
}


def largest_safe_D_c(N_d: Any) -> Any:
    """f_d exceeds D_c at every distance exactly if D_c is below this: set f_d' = 0 and compare."""
    return (1 + N_d) * (1 + 1 / N_d) ** N_d


def broken(bounds: Array, similar: Any, D_c: float) -> Array:
    """Where the rule fails its promise 0 <= f_s < D_c < f_d."""
    return np.where(similar, (bounds < 0) | (bounds >= D_c), bounds <= D_c)


def draw_bounds(ax: Axes, rule: AdaptiveBounds, distances: Array, similar: Array) -> None:
    """f_s and f_d up to the largest distance, beside the fixed bounds. Shaded where a promise fails."""
    d_max = distances.max()
    D_c = rule.constants(d_max)[0]
    grid = d_max * np.linspace(0, 1, 401)[1:] ** 2
    top = 2.4 * 2 ** np.ceil(np.log2(max(D_c / d_max, 1)) - 1e-9) * d_max
    ax.set(xlim=(0, d_max), ylim=(-0.08 * top, top))
    ax.plot([0, d_max], [0, d_max], zorder=3, **_LINES["no change"])
    ax.axhline(D_c, **_LINES["$D_c$"])
    fixed, fails = FixedBounds()(distances, similar), np.zeros(len(grid), dtype=bool)
    for kind, curve_name, line_name in ((True, _F_S, "fixed $u$"), (False, _F_D, r"fixed $\ell$")):
        curve = rule(grid, np.full(len(grid), kind))
        fails |= broken(curve, kind, D_c)
        ax.plot(grid, np.minimum(curve, 2 * top), **_LINES[curve_name])
        ax.axhline(fixed[similar == kind][0], **_LINES[line_name])
    ax.fill_between(grid, -top, top, where=list(fails), color=_FAILS, lw=0, zorder=0)


def bounds_key() -> list[Artist]:
    """Legend handles for ``draw_bounds``."""
    lines = [Line2D([], [], label=label, **style) for label, style in _LINES.items()]
    return [*lines, Patch(color=_FAILS, label="promise fails")]


def draw_guarantee_map(ax: Axes, D_c: float, N_d: float) -> None:
    """The plane of D_c and N_d: where f_d dips to D_c, where Eq. (4) is undefined, and one setting."""
    N = np.geomspace(0.05, 2000, 100)
    ax.fill_betweenx(N, largest_safe_D_c(N), 1e4, color=_FAILS, lw=0)
    ax.axvspan(0.5, 2, color=_UNDEFINED, lw=0, alpha=0.7)
    D = 2 + np.geomspace(1e-6, 2000, 200)
    ax.plot(D, 1 / np.log(D / (D - 2)), color=method_style("SEAML")["color"])
    ax.axhline(1, color=GREY, lw=0.8, ls=":")
    ax.plot(D_c, np.clip(N_d, *ax.get_ylim()), "o", color=BLACK, ms=8, mec="white")
    note(ax, 0.97, 0.05, "$f_d$ dips below $D_c$")
    note(ax, 0.97, 0.27, r"the paper asks $N_d \geq 1$")
    ax.text(
        1.3, 40, "Eq. (4) undefined", rotation=90, ha="center", va="center", fontsize=8.5, color="#555555"
    )
    ax.text(60, 60, "Eq. (4)", ha="right", color=method_style("SEAML")["color"], fontsize=8.5)


class BoundsExplorer(Explorer):
    """Eq. (3) with its constants on sliders. Controls: data, d_max, D_c, auto_D_c, N_d, auto_N_d, N_s."""

    _sets = ("wine", "iris", "breast", "digits", "stripes", "arcs", "rings")
    _size = (9.0, 4.6)

    def _make_controls(self) -> dict[str, Any]:
        return {
            "d_max": log_slider("Scale D_max", 20, *_D_RANGE),
            "D_c": log_slider("D_c", 20, *_D_RANGE),
            "auto_D_c": widgets.Checkbox(True, **look("D_c = D_max, as in Eq. (4)")),
            "N_d": log_slider("N_d", 10, *_N_RANGE),
            "auto_N_d": widgets.Checkbox(True, **look("N_d from D_c, as in Eq. (4)")),
            "N_s": log_slider("N_s", 1, 1, 10),
        }

    def _follow(self, moved: str) -> None:
        controls = self.controls
        if moved in ("D_c", "N_d"):
            controls[f"auto_{moved}"].value = False
        if controls["auto_D_c"].value:
            move(controls["D_c"], controls["d_max"].value)
        if controls["auto_N_d"].value and controls["D_c"].value > 2:
            move(controls["N_d"], AdaptiveBounds().constants(controls["D_c"].value)[2])

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        margins = {"left": 0.075, "right": 0.98, "bottom": 0.11, "top": 0.85, "wspace": 0.25, "hspace": 0.08}
        axes = figure.subplot_mosaic(
            [["rule", "map"], ["pairs", "map"]],
            width_ratios=[3, 2],
            height_ratios=[5, 1],
            gridspec_kw=margins,
        )
        axes["rule"].set(xticks=[], ylabel="bound on the learned squared distance")
        axes["pairs"].set(yticks=[], ylim=(0, 1.1), ylabel="pairs", xlabel="squared Euclidean distance $D$")
        figure.legend(
            handles=bounds_key(), loc="upper left", bbox_to_anchor=(0.06, 0.98), ncols=4, columnspacing=1
        )
        axes["rule"].locator_params(axis="y", nbins=5)
        axes["pairs"].locator_params(axis="x", nbins=5)
        log_axes(axes["map"])
        axes["map"].set(xlim=(0.85, 1200), ylim=(0.08, 1300), xlabel="$D_c$", ylabel="$N_d$")
        axes["map"].set_title("Does $f_d$ stay above $D_c$?")
        return axes

    def _draw(self, axes: dict[str, Axes], **settings: Any) -> Reading:
        d_max, D_c = settings["d_max"], settings["D_c"]
        if settings["auto_N_d"] and D_c <= 2:
            raise ValueError(
                f"Eq. (4) is undefined: N_d = 1 / ln(D_c / (D_c - 2)) needs D_c above 2, not {D_c:.3g}. "
                "Raise the scale or D_c, or move N_d yourself."
            )
        rule = AdaptiveBounds(
            D_c=D_c, N_s=settings["N_s"], N_d=None if settings["auto_N_d"] else settings["N_d"]
        )
        X, y = self._data[settings["data"]]
        pairs, N_d = some_pairs(X, y), rule.constants(d_max)[2]
        distances, similar = squared_norms(pairs.differences(X)), pairs.similar
        distances *= d_max / distances.max()

        draw_bounds(axes["rule"], rule, distances, similar)
        edges = np.linspace(0, distances.max(), 31)
        counts = [np.histogram(distances[kind], edges)[0] for kind in (similar, ~similar)]
        for count, style in zip(counts, (SIMILAR, DISSIMILAR), strict=True):
            axes["pairs"].stairs(count / np.max(counts), edges, fill=True, color=style["color"], alpha=0.6)
        axes["pairs"].set_xlim(0, distances.max())
        draw_guarantee_map(axes["map"], D_c, N_d)

        bounds, apart = rule(distances, similar), distances > 0
        shrink, expand = (
            np.median(bounds[kind] / distances[kind]) if kind.any() else 1.0
            for kind in (similar & apart, ~similar)
        )
        n_broken = int(broken(bounds, similar, D_c).sum())
        verdict = f"fails for {n_broken} of the" if n_broken else "holds for all"
        sentence = (
            f"With D_c = {D_c:.4g} and N_d = {N_d:.3g}, the median similar pair may keep {shrink:.1%} of its "
            f"squared distance, and the median dissimilar pair must reach {expand:.3g} times its own. "
            f"The promise 0 ≤ f_s < D_c < f_d {verdict} {len(distances)} pairs."
        )
        numbers = {"D_c": D_c, "N_d": N_d, "median f_s / D": shrink, "median f_d / D": expand}
        return Reading(sentence, numbers | {"pairs where the promise fails": n_broken})
