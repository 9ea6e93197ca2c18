"""The shrinkage-expansion rule over real pair distances, and where its promises hold."""

from functools import lru_cache

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from seaml_lib.bounds import AdaptiveBounds, FixedBounds, apply_rule
from seaml_lib.linalg import Array, squared_norms
from seaml_lib.pairs import Pairs, scaled_to
from seaml_lib.plots.explorers.base import Reading, RuleExplorer
from seaml_lib.plots.explorers.controls import Control, log_slider, look, menu, move
from seaml_lib.plots.explorers.data import Labelled, some_pairs
from seaml_lib.plots.explorers.tips import Scene, Tip
from seaml_lib.plots.geometry import DISSIMILAR, NOTE_COLOUR, SIMILAR, Style, log_axes, note
from seaml_lib.plots.style import BLACK, GREY, method_style

_FAILS = "#F4D9DD"
_UNDEFINED = "#DDDDDD"
_LEAST_N_D = 0.1

_F_S: Style = {"color": SIMILAR["color"], "lw": 2, "label": "$f_s$: similar pairs stay below"}
_F_D: Style = {"color": DISSIMILAR["color"], "lw": 2, "label": "$f_d$: dissimilar pairs stay above"}
_FIXED_UPPER: Style = {"color": SIMILAR["color"], "lw": 1.2, "ls": "--", "label": "fixed $u$"}
_FIXED_LOWER: Style = {"color": DISSIMILAR["color"], "lw": 1.2, "ls": "--", "label": r"fixed $\ell$"}
_D_C: Style = {"color": BLACK, "lw": 0.8, "label": "$D_c$"}
_NO_CHANGE: Style = {"color": NOTE_COLOUR, "lw": 0.8, "ls": ":", "label": "no change"}

_OPENING_SCENE: Scene = {
    "data": "wine",
    "bounds": "adaptive",
    "N_s": 1,
    "auto_D_c": True,
    "auto_N_d": True,
    "d_max": 20,
}
_TIPS = (
    Tip(
        "Lower the scale D_max to about 3. Only the units change, yet the blue curve leaves the dotted "
        "diagonal: similar pairs must now shrink far more. The dashed fixed bounds keep their place.",
        {},
    ),
    Tip(
        "The scale now stands at 2.01, just above where Eq. (4) begins. In the pink band the orange curve "
        "dips below D_c, which the paper promises it never does. Raise the scale, and the band goes.",
        {"d_max": 2.01},
    ),
    Tip(
        "Lower the scale to 2 or less. Eq. (4) then has no value at all, and the dot on the right enters "
        "the grey strip.",
        {"d_max": 4},
    ),
    Tip(
        "Lower N_d. The orange curve dips below D_c as soon as the dot on the right enters the pink "
        "region, and that is not far from Eq. (4).",
        {},
    ),
    Tip(
        "Raise N_d from 1, and watch both ends of the orange curve. The paper says that a larger N_d "
        "expands more, but on the left of D = 1 the curve falls.",
        {"d_max": 3, "N_d": 1},
    ),
    Tip(
        "Raise N_s. A pink band opens on the left, where the blue curve has sunk just below zero. No "
        "metric can meet a negative upper bound.",
        {"d_max": 3},
    ),
    Tip(
        "Lower D_c to about 5. The blue curve crosses it, so similar pairs that are far apart may end "
        "beyond D_c.",
        {},
    ),
)


def largest_safe_D_c(N_d: Array) -> Array:
    """The D_c below which f_d, the bound of dissimilar pairs, exceeds D_c at every distance.

    It comes from setting the derivative of f_d to zero, and comparing that minimum with D_c.
    """
    return (1 + N_d) * (1 + 1 / N_d) ** N_d


def breaks_promise(bounds: Array, similar: Array, D_c: float) -> Array:
    """A mask of the pairs whose bound is not in [0, D_c) if similar, or not above D_c if dissimilar."""
    return np.where(similar, (bounds < 0) | (bounds >= D_c), bounds <= D_c)


def draw_bounds(ax: Axes, distances: Array, similar: Array, bounds: Array, D_c: float) -> None:
    """The bounds of each kind of pair as a curve over the distance. Shaded where a promise fails."""
    bottom, top = ax.get_ylim()
    ax.axline((0, 0), slope=1, zorder=3, **_NO_CHANGE)
    ax.axhline(D_c, **_D_C)
    fails = breaks_promise(bounds, similar, D_c)
    by_distance = np.argsort(distances)
    for of_this_kind, style in ((similar, _F_S), (~similar, _F_D)):
        rows = by_distance[of_this_kind[by_distance]]
        ax.plot(distances[rows], np.minimum(bounds[rows], 2 * top), **style)
        ax.fill_between(distances[rows], bottom, top, where=list(fails[rows]), color=_FAILS, lw=0, zorder=0)


def draw_formula(ax: Axes, rule: AdaptiveBounds, d_max: float, D_c: float) -> None:
    """Draw the adaptive rule's two curves, Eq. (3), over all distances up to ``d_max``."""
    grid = d_max * np.linspace(0, 1, 401)[1:] ** 2  # finest near zero, where f_d bends
    distances = np.concatenate([grid, grid])
    similar = np.arange(len(distances)) < len(grid)
    draw_bounds(ax, distances, similar, rule(distances, similar), D_c)


def draw_pairs_and_fixed_bounds(histogram: Axes, ax: Axes, distances: Array, similar: Array) -> None:
    """Draw each kind of pair's distances on ``histogram``, and its fixed bound as a level line on ``ax``."""
    edges = np.linspace(*histogram.get_xlim(), 31)
    fixed = FixedBounds()(distances, similar)
    for of_this_kind, style in ((similar, _FIXED_UPPER), (~similar, _FIXED_LOWER)):
        counts, _ = np.histogram(distances[of_this_kind], edges)
        histogram.stairs(counts / counts.max(), edges, fill=True, color=style["color"], alpha=0.6)
        ax.axhline(fixed[of_this_kind][0], **style)


def draw_guarantee_map(ax: Axes, D_c: float, N_d: float) -> None:
    """The plane of D_c and N_d: where f_d dips to D_c, where Eq. (4) is undefined, and one setting."""
    N = np.geomspace(0.05, 2000, 100)
    ax.fill_betweenx(N, largest_safe_D_c(N), 1e4, color=_FAILS, lw=0)
    note(ax, 0.97, 0.03, "$f_d$ dips below $D_c$")
    ax.axvspan(0.5, 2, color=_UNDEFINED, lw=0, alpha=0.7)
    ax.text(1.15, 5, "Eq. (4) undefined", rotation=90, fontsize="small", color=NOTE_COLOUR)
    ax.axhline(1, color=GREY, lw=0.8, ls=":")
    note(ax, 0.97, 0.17, r"the paper asks $N_d \geq 1$")

    D = 2 + np.geomspace(1e-6, 2000, 200)
    colour = method_style("SEAML")["color"]
    papers_N_d = 1 / np.log(D / (D - 2))
    ax.plot(D, papers_N_d, color=colour)
    ax.text(60, 60, "Eq. (4)", ha="right", color=colour, fontsize="small")
    ax.plot(D_c, np.clip(N_d, *ax.get_ylim()), "o", color=BLACK, ms=8, mec="white")


@lru_cache(maxsize=8)
def _pairs_of(points: Labelled) -> Pairs:
    """A sample of the set's pairs, cached so that it is not sampled again at each move of a slider."""
    return some_pairs(points.X, points.y)


def _median_factor(bounds: Array, distances: Array) -> float:
    """The median of bound over distance, among the pairs of distinct points."""
    apart = distances > 0
    return float(np.median(bounds[apart] / distances[apart])) if apart.any() else 1.0


def _reading(name: str, distances: Array, similar: Array, bounds: Array, D_c: float, N_d: float) -> Reading:
    """The sentence and numbers on how far the rule ``name`` moves pairs, and how many bounds fail."""
    shrink = _median_factor(bounds[similar], distances[similar])
    expand = _median_factor(bounds[~similar], distances[~similar])
    n_broken = int(breaks_promise(bounds, similar, D_c).sum())
    verdict = f"fails for {n_broken} of the" if n_broken else "holds for all"
    sentence = (
        f"The rule {name!r} lets the median similar pair keep {shrink:.1%} of its squared distance, "
        f"and the median dissimilar pair must reach {expand:.3g} times its own. With D_c = {D_c:.4g}, "
        f"the promise 0 ≤ f_s < D_c < f_d {verdict} {len(distances)} pairs."
    )
    numbers = {
        "D_c": D_c,
        "N_d": N_d,
        "median f_s / D": shrink,
        "median f_d / D": expand,
        "pairs where the promise fails": n_broken,
    }
    return Reading(sentence, numbers)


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

    _built_in_sets = ("wine", "iris", "breast", "digits", "stripes", "arcs", "rings")
    _tips = _TIPS
    _opening_scene = _OPENING_SCENE

    def _make_controls(self) -> dict[str, Control]:
        return {
            "bounds": menu("Bound rule", list(self._rules)),
            "d_max": log_slider("Scale D_max", 20, 1, 1000),
            "D_c": log_slider("D_c", 20, 1, 1000),
            "N_d": log_slider("N_d", 10, _LEAST_N_D, 1000),
            "N_s": log_slider("N_s", 1, 1, 10),
            "auto_D_c": widgets.Checkbox(True, **look("D_c = D_max, as in Eq. (4)")),
            "auto_N_d": widgets.Checkbox(True, **look("N_d from D_c, as in Eq. (4)")),
        }

    def _follow(self, moved: str) -> None:
        """Keep D_c and N_d at the values of Eq. (4) while their boxes are ticked. Moving one unticks it."""
        controls = self.controls
        if moved in ("D_c", "N_d"):
            controls[f"auto_{moved}"].value = False
        if controls["auto_D_c"].value:
            move(controls["D_c"], controls["d_max"].value)
        if controls["auto_N_d"].value and controls["D_c"].value > 2:
            _, _, N_d = AdaptiveBounds().constants(controls["D_c"].value)
            move(controls["N_d"], N_d)

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        rule = figure.add_axes((0.07, 0.27, 0.52, 0.58), xticks=[], ylabel="bound on the distance")
        rule.locator_params(axis="y", nbins=5)
        pairs = figure.add_axes((0.07, 0.14, 0.52, 0.11), yticks=[], ylim=(0, 1.1), ylabel="pairs")
        pairs.set_xlabel("squared Euclidean distance $D$")
        pairs.locator_params(axis="x", nbins=5)
        lines = [
            Line2D([], [], **style) for style in (_F_D, _F_S, _FIXED_LOWER, _FIXED_UPPER, _D_C, _NO_CHANGE)
        ]
        shaded = Patch(color=_FAILS, label="promise fails")
        figure.legend(
            handles=[*lines, shaded], loc=(0.04, 0.86), ncols=4, columnspacing=0.8, handlelength=1.6
        )

        guarantee = figure.add_axes((0.68, 0.14, 0.3, 0.77), title="Does $f_d$ stay above $D_c$?")
        log_axes(guarantee)
        guarantee.set(xlim=(0.85, 1200), ylim=(0.08, 1300), xlabel="$D_c$", ylabel="$N_d$")
        return {"rule": rule, "pairs": pairs, "map": guarantee}

    def _draw(self, axes: dict[str, Axes]) -> Reading:
        chosen = self.controls["bounds"].value
        d_max = self.controls["d_max"].value
        D_c = self.controls["D_c"].value
        N_d = self.controls["N_d"].value
        pairs = _pairs_of(self._chosen_set)
        differences, _ = scaled_to(pairs.differences(self._chosen_set.X), d_max)
        distances = squared_norms(differences)
        similar = pairs.similar

        # The height grows with D_c in doublings, so that the axis does not move at every step.
        doublings = np.ceil(np.log2(max(D_c / d_max, 1)) - 1e-9)
        top = 2.4 * d_max * 2**doublings
        axes["rule"].set(xlim=(0, d_max), ylim=(-0.08 * top, top))
        axes["pairs"].set_xlim(0, d_max)
        draw_pairs_and_fixed_bounds(axes["pairs"], axes["rule"], distances, similar)

        is_undefined = self.controls["auto_N_d"].value and D_c <= 2
        draw_guarantee_map(axes["map"], D_c, _LEAST_N_D if is_undefined else N_d)
        if chosen != "adaptive":
            bounds = apply_rule(self._rules[chosen], distances, similar)
            draw_bounds(axes["rule"], distances, similar, bounds, D_c)
        elif is_undefined:
            cause = f"N_d = 1 / ln(D_c / (D_c - 2)) needs D_c above 2, not {D_c:.3g}"
            return Reading(f"No solution. Eq. (4) is undefined: {cause}. Raise D_c, or move N_d.", {})
        else:
            rule = AdaptiveBounds(D_c=D_c, N_s=self.controls["N_s"].value, N_d=N_d)
            bounds = apply_rule(rule, distances, similar)
            draw_formula(axes["rule"], rule, d_max, D_c)
        return _reading(chosen, distances, similar, bounds, D_c, N_d)
