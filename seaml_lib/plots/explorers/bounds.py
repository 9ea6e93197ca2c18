"""The shrinkage-expansion rule over real pair distances, and where its promises hold."""

from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from seaml_lib.bounds import AdaptiveBounds, FixedBounds, apply_rule
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.pairs import scaled_to
from seaml_lib.plots.explorers.base import Reading, RuleExplorer, choice, log_slider, look, move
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


def draw_bounds(ax: Axes, distances: Array, similar: Array, bounds: Array, D_c: float) -> None:
    """The bounds of each kind of pair as a curve over the distance. Shaded where a promise fails."""
    bottom, top = ax.get_ylim()
    ax.axline((0, 0), slope=1, zorder=3, **_LINES["no change"])
    ax.axhline(D_c, **_LINES["$D_c$"])
    for kind, name in ((True, _F_S), (False, _F_D)):
        rows = np.flatnonzero(similar == kind)[np.argsort(distances[similar == kind])]
        ax.plot(distances[rows], np.minimum(bounds[rows], 2 * top), **_LINES[name])
        fails = list(broken(bounds[rows], kind, D_c))
        ax.fill_between(distances[rows], bottom, top, where=fails, color=_FAILS, lw=0, zorder=0)


def draw_guarantee_map(ax: Axes, D_c: float, N_d: float) -> None:
    """The plane of D_c and N_d: where f_d dips to D_c, where Eq. (4) is undefined, and one setting."""
    N = np.geomspace(0.05, 2000, 100)
    ax.fill_betweenx(N, largest_safe_D_c(N), 1e4, color=_FAILS, lw=0)
    ax.axvspan(0.5, 2, color=_UNDEFINED, lw=0, alpha=0.7)
    D = 2 + np.geomspace(1e-6, 2000, 200)
    ax.plot(D, 1 / np.log(D / (D - 2)), color=method_style("SEAML")["color"])
    ax.axhline(1, color=GREY, lw=0.8, ls=":")
    ax.plot(D_c, np.clip(N_d, *ax.get_ylim()), "o", color=BLACK, ms=8, mec="white")
    note(ax, 0.97, 0.03, "$f_d$ dips below $D_c$")
    note(ax, 0.97, 0.17, r"the paper asks $N_d \geq 1$")
    ax.text(1.15, 5, "Eq. (4) undefined", rotation=90, fontsize=8.5, color="#555555")
    ax.text(60, 60, "Eq. (4)", ha="right", color=method_style("SEAML")["color"], fontsize=8.5)


class BoundsExplorer(RuleExplorer):
    """The bounds of Eq. (3) over a set's pair distances, with the rule's constants on sliders.

    Choose it to see what a bound rule asks for, and ``MetricExplorer`` to see what it leads to. The controls
    are data, bounds, d_max, D_c, N_d, N_s, auto_D_c and auto_N_d. The last two keep D_c and N_d at the
    values of Eq. (4). Any other rule is drawn through its values at the pairs, and is compared with D_c.

    Parameters
    ----------
    data : mapping from names to (X, y), default=None
        Sets to offer in place of the built-in ones. Each has 2 to 200 features, and is not standardised.
    rules : mapping from names to callables, default=None
        Your own bound rules, offered beside "adaptive" and "fixed". Each takes the pairs' squared distances
        and whether they are similar, and returns one bound a pair, as for ``SEAML(bounds=...)``.

    Attributes
    ----------
    controls : dict of widgets
        The controls, by the names that ``set`` takes.
    sentence : str
        What the picture shows, or why there is no solution.
    numbers : dict
        The numbers behind the picture; empty if the setting has no solution.
    setting : str
        The line ``explorer.set(...)`` that restores the controls.

    References
    ----------
    Wang, Zuo, Zhang and Li, "Shrinkage Expansion Adaptive Metric Learning", ECCV 2014, section 3.1.

    Examples
    --------
    >>> explorer = BoundsExplorer()
    >>> explorer.set(d_max=100)
    >>> round(explorer.numbers["N_d"], 1)
    49.5
    """

    _sets = ("wine", "iris", "breast", "digits", "stripes", "arcs", "rings")

    def _make_controls(self) -> dict[str, Any]:
        return {
            "bounds": choice("Bound rule", list(self._rules)),
            "d_max": log_slider("Scale D_max", 20, *_D_RANGE),
            "D_c": log_slider("D_c", 20, *_D_RANGE),
            "N_d": log_slider("N_d", 10, *_N_RANGE),
            "N_s": log_slider("N_s", 1, 1, 10),
            "auto_D_c": widgets.Checkbox(True, **look("D_c = D_max, as in Eq. (4)")),
            "auto_N_d": widgets.Checkbox(True, **look("N_d from D_c, as in Eq. (4)")),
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
        boxes = {"rule": (0.07, 0.26, 0.52, 0.6), "pairs": (0.07, 0.13, 0.52, 0.11)}
        axes = {name: figure.add_axes(box) for name, box in boxes.items()}
        axes["map"] = figure.add_axes((0.68, 0.13, 0.3, 0.79), title="Does $f_d$ stay above $D_c$?")
        axes["rule"].set(xticks=[], ylabel="bound on the learned distance")
        axes["pairs"].set(yticks=[], ylim=(0, 1.1), ylabel="pairs", xlabel="squared Euclidean distance $D$")
        key = [Line2D([], [], label=label, **style) for label, style in _LINES.items()]
        shaded = Patch(color=_FAILS, label="promise fails")
        figure.legend(handles=[*key, shaded], loc=(0.04, 0.87), ncols=4, columnspacing=0.8, handlelength=1.6)
        axes["rule"].locator_params(axis="y", nbins=5)
        axes["pairs"].locator_params(axis="x", nbins=5)
        log_axes(axes["map"])
        axes["map"].set(xlim=(0.85, 1200), ylim=(0.08, 1300), xlabel="$D_c$", ylabel="$N_d$")
        return axes

    def _draw(self, axes: dict[str, Axes], **settings: Any) -> Reading:
        chosen, d_max, D_c, N_d = (settings[name] for name in ("bounds", "d_max", "D_c", "N_d"))
        X, y, _ = self._data[settings["data"]]
        pairs = some_pairs(X, y)
        distances, similar = squared_norms(scaled_to(pairs.differences(X), d_max)[0]), pairs.similar

        top = 2.4 * 2 ** np.ceil(np.log2(max(D_c / d_max, 1)) - 1e-9) * d_max
        axes["rule"].set(xlim=(0, d_max), ylim=(-0.08 * top, top))
        edges, fixed = np.linspace(0, d_max, 31), FixedBounds()(distances, similar)
        for kind, line in ((similar, _LINES["fixed $u$"]), (~similar, _LINES[r"fixed $\ell$"])):
            count = np.histogram(distances[kind], edges)[0]
            axes["pairs"].stairs(count / count.max(), edges, fill=True, color=line["color"], alpha=0.6)
            axes["rule"].axhline(fixed[kind][0], **line)
        axes["pairs"].set_xlim(0, d_max)
        undefined = settings["auto_N_d"] and D_c <= 2
        draw_guarantee_map(axes["map"], D_c, _N_RANGE[0] if undefined else N_d)
        if undefined and chosen == "adaptive":
            cause = f"N_d = 1 / ln(D_c / (D_c - 2)) needs D_c above 2, not {D_c:.3g}"
            return Reading(f"No solution. Eq. (4) is undefined: {cause}. Raise D_c, or move N_d.", {})

        rule = AdaptiveBounds(D_c=D_c, N_s=settings["N_s"], N_d=N_d)
        bounds = apply_rule(rule if chosen == "adaptive" else self._rules[chosen], distances, similar)
        if chosen == "adaptive":  # a formula in D alone, so it can be drawn where there are no pairs too
            grid, kinds = np.tile(d_max * np.linspace(0, 1, 401)[1:] ** 2, 2), np.arange(800) < 400
            draw_bounds(axes["rule"], grid, kinds, rule(grid, kinds), D_c)
        else:
            draw_bounds(axes["rule"], distances, similar, bounds, D_c)

        parts = similar & (distances > 0), ~similar
        shrink, expand = (np.median(bounds[kind] / distances[kind]) if kind.any() else 1.0 for kind in parts)
        n_broken = int(broken(bounds, similar, D_c).sum())
        verdict = f"fails for {n_broken} of the" if n_broken else "holds for all"
        sentence = (
            f"The rule {chosen!r} lets the median similar pair keep {shrink:.1%} of its squared distance, "
            f"and the median dissimilar pair must reach {expand:.3g} times its own. With D_c = {D_c:.4g}, "
            f"the promise 0 ≤ f_s < D_c < f_d {verdict} {len(distances)} pairs."
        )
        numbers = {"D_c": D_c, "N_d": N_d, "median f_s / D": shrink, "median f_d / D": expand}
        return Reading(sentence, numbers | {"pairs where the promise fails": n_broken})
