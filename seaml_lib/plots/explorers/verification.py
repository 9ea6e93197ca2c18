"""The threshold b and the delta rule of section 4, in the plane of distance before and after learning."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from sklearn.metrics import roc_curve

from seaml_lib.checks import check_number
from seaml_lib.decisions import two_step_scores
from seaml_lib.learners.seaml import SEAML
from seaml_lib.learners.verifier import PairVerifier
from seaml_lib.linalg import Array
from seaml_lib.plots.explorers.base import Explorer, Reading, linear_slider, log_slider, move
from seaml_lib.plots.explorers.data import halves, some_pairs
from seaml_lib.plots.geometry import draw_pair_distances, pair_key
from seaml_lib.plots.style import BLACK, method_style

_ACCEPTED, _REJECTED = "#DDECF6", "#FDF3DF"
_THRESHOLD: dict[str, Any] = {"color": BLACK, "lw": 0.8, "ls": "--"}
_BORDER: dict[str, Any] = {"color": BLACK, "lw": 1.5}
_RING: dict[str, Any] = {"marker": "o", "ls": "", "ms": 8, "mfc": "none", "mec": BLACK, "mew": 0.7}
_CURVES: dict[str, dict[str, Any]] = {
    "Euclidean": {"color": method_style("Euclidean")["color"]},
    "SEAML, threshold alone": {"color": method_style("SEAML")["color"]},
    "SEAML, with the δ rule": {"color": BLACK, "ls": ":"},
}


class _Learned(NamedTuple):
    """The held-out pairs' distances and labels, and the b and delta that suit the training pairs."""

    before: Array
    after: Array
    similar: Array
    b: float
    delta: float


def draw_decision_regions(ax: Axes, b: float, delta: float) -> None:
    """Blue where the two-step rule says "similar": below the band, and within it below the diagonal."""
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    before = np.sort(np.clip([left, b - delta, b + delta, right], left, right))
    border = np.clip(before, b - delta, b + delta)
    ax.fill_between(before, bottom, border, color=_ACCEPTED, lw=0, zorder=0)
    ax.fill_between(before, border, top, color=_REJECTED, lw=0, zorder=0)
    ax.plot(before, border, zorder=3, **_BORDER)
    ax.axhline(b, **_THRESHOLD)


def _rates(accepted: Array, similar: Array) -> tuple[float, float]:
    return 100 * accepted[~similar].mean(), 100 * accepted[similar].mean()


class VerificationExplorer(Explorer):
    """The threshold b and the two-step rule of Eq. (13), deciding on pairs of held-out points.

    Choose it to see how a learned distance becomes a decision. The controls are data, C, b and delta. A new
    set fits b and delta on the training pairs, as ``PairVerifier`` does; a new C keeps them.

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
        The line ``explorer.set(...)`` that restores the controls.

    References
    ----------
    Wang, Zuo, Zhang and Li, "Shrinkage Expansion Adaptive Metric Learning", ECCV 2014, section 4.

    Examples
    --------
    >>> explorer = VerificationExplorer()
    >>> explorer.set(delta=0)
    >>> explorer.numbers["mended"], explorer.numbers["spoiled"]
    (0, 0)
    """

    _sets = ("wine", "iris", "breast", "stripes", "arcs")

    def calibrate(self) -> None:
        """Move b and delta to the values that do best on the training pairs."""
        with self._then_redraw():
            self._follow("data")

    def _make_controls(self) -> dict[str, Any]:
        self._learned = lru_cache(maxsize=8)(self._learn)
        self._add_button("Fit b and δ on the training pairs", self.calibrate)
        return {"C": log_slider("C", 0.01, 1e-3, 100), "b": linear_slider("b"), "delta": linear_slider("δ")}

    def _check(self, name: str, value: Any) -> None:
        if name in ("b", "delta"):  # a value that was kept from another C may lie beyond this one's range
            self.controls[name].max = max(self.controls[name].max, check_number(value, name))
        super()._check(name, value)

    def _follow(self, moved: str) -> None:
        if moved in ("data", "C"):
            name, C, b, delta = self.controls.values()
            with suppress(ValueError):  # the redraw meets it again, and shows it
                learned = self._learned(name.value, C.value)
                move(b, learned.b if moved == "data" else b.value, high=_reach(learned))
                move(delta, learned.delta if moved == "data" else delta.value, high=_reach(learned) / 2)

    def _learn(self, name: str, C: float) -> _Learned:
        split = halves(*self._data[name][:2])
        pairs, (held, truth) = some_pairs(*split[:2]), some_pairs(*split[2:])
        verifier = PairVerifier(SEAML(C=C, d_max=20, tol=1e-6)).fit(*pairs, X=split.train)
        before, after = verifier.distances(held, X=split.test)
        return _Learned(before, after, truth, max(verifier.threshold_, 0.0), verifier.delta_)

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        margins = {"left": 0.07, "right": 0.98, "bottom": 0.13, "top": 0.86, "wspace": 0.22}
        axes = figure.subplot_mosaic([["plane", "roc"]], width_ratios=[4, 3], gridspec_kw=margins)
        axes["plane"].set(xlabel="squared distance before learning", ylabel="after learning")
        axes["plane"].locator_params(nbins=5)
        key = [
            *pair_key(),
            Line2D([], [], label="threshold b", **_THRESHOLD),
            Line2D([], [], label="border of the δ rule", **_BORDER),
            Line2D([], [], label="flipped by the δ rule", **_RING),
        ]
        figure.legend(handles=key, loc=(0.06, 0.87), ncols=3)
        key = [Line2D([], [], label=label, **style) for label, style in _CURVES.items()]
        axes["roc"].legend(handles=key, loc="lower right")
        axes["roc"].set(xlim=(-2, 102), ylim=(-2, 102), title="ROC, with the present decisions marked")
        axes["roc"].set(xlabel="dissimilar pairs accepted, %", ylabel="similar pairs accepted, %")
        return axes

    def _draw(self, axes: dict[str, Axes], **settings: Any) -> Reading:
        learned, b, delta = self._learned(settings["data"], settings["C"]), settings["b"], settings["delta"]
        before, after, similar = learned[:3]
        scores = two_step_scores(before, after, b, delta)
        plain, two_step = after <= b, scores > 0
        flipped = plain != two_step

        plane, roc = axes["plane"], axes["roc"]
        # Every pair that can flip is in view.
        plane.set(xlim=(0, 1.05 * before.max()), ylim=(0, max(_reach(learned), 1.05 * (b + delta))))
        draw_decision_regions(plane, b, delta)
        draw_pair_distances(plane, before, after, similar)
        plane.plot(before[flipped], after[flipped], **_RING)

        for values, style in zip((-before, -after, scores), _CURVES.values(), strict=True):
            false_accepts, true_accepts, _ = roc_curve(similar, values)
            roc.plot(100 * false_accepts, 100 * true_accepts, **style)
        roc.plot(*_rates(plain, similar), "o", color=method_style("SEAML")["color"], ms=7, mec="white")
        roc.plot(*_rates(two_step, similar), "o", ms=11, mfc="none", mec=BLACK, mew=1.2)

        mended, spoiled = (int(np.sum(flipped & (right == similar))) for right in (two_step, plain))
        alone, both = (100 * np.mean(decisions == similar) for decisions in (plain, two_step))
        sentence = (
            f"The threshold b = {b:.3g} alone decides {alone:.1f}% of {len(similar)} held-out pairs rightly. "
            f"With δ = {delta:.3g}, Eq. (13) mends {mended} and spoils {spoiled}, which gives {both:.1f}%. "
            f"The training pairs choose b = {learned.b:.3g} and δ = {learned.delta:.3g}."
        )
        numbers = {"b": b, "delta": delta, "mended": mended, "spoiled": spoiled}
        return Reading(sentence, numbers | {"threshold alone, %": alone, "with the delta rule, %": both})


def _reach(learned: _Learned) -> float:
    """How far the picture and the slider for b extend."""
    return float(max(np.percentile(learned.after, 85), 2 * learned.b)) or 1.0
