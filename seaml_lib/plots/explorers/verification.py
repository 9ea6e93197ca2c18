"""The threshold b and the delta rule of section 4, in the plane of distance before and after learning."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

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
from seaml_lib.plots.explorers.base import Explorer, Reading, exact_fit
from seaml_lib.plots.explorers.controls import Control, Value, linear_slider, log_slider, move
from seaml_lib.plots.explorers.data import Labelled, halves, some_pairs
from seaml_lib.plots.explorers.tips import Scene, Tip
from seaml_lib.plots.geometry import Style, draw_pair_distances, pair_key
from seaml_lib.plots.style import BLACK, method_style

_ACCEPTED = "#DDECF6"
_REJECTED = "#FDF3DF"
_THRESHOLD: Style = {"color": BLACK, "lw": 0.8, "ls": "--"}
_BORDER: Style = {"color": BLACK, "lw": 1.5}
_RING: Style = {"marker": "o", "ls": "", "ms": 8, "mfc": "none", "mec": BLACK, "mew": 0.7}
_EUCLIDEAN: Style = {"color": method_style("Euclidean")["color"], "label": "Euclidean"}
_ONE_STEP: Style = {"color": method_style("SEAML")["color"], "label": "SEAML, threshold alone"}
_TWO_STEPS: Style = {"color": BLACK, "ls": ":", "label": "SEAML, with the δ rule"}

_OPENING_SCENE: Scene = {"C": 0.01, "data": "wine"}  # the set comes last, since choosing it fits b and delta
_TIPS = (
    Tip(
        "Move b. The dot runs along the ROC curve on the right, trading false accepts against false rejects.",
        {},
    ),
    Tip(
        "Widen δ from 0. The border grows a diagonal step. Only pairs in the two triangles between the "
        "border and the dashed line can flip.",
        {"delta": 0},
    ),
    Tip(
        "Note the accuracy with δ. Then set δ to 0, and lower b to about 7. How much of the rule's gain "
        "does a different threshold give?",
        {},
    ),
    Tip(
        "Raise C to 100. Nearly every pair near b has now expanded, so the second step says no to nearly "
        "all of them: it has become a lower threshold.",
        {},
    ),
    Tip(
        "Press the button that fits b and δ. For this large C, the training pairs choose δ = 0. Whatever "
        "you gain by hand, you gain by looking at the test pairs.",
        {"C": 100, "delta": 5},
    ),
)


class _Learned(NamedTuple):
    """The held-out pairs' distances and labels, and the b and delta that suit the training pairs."""

    before: Array
    after: Array
    similar: Array
    b: float
    delta: float

    @property
    def reach(self) -> float:
        """How far the picture and the slider for b extend."""
        return float(max(np.percentile(self.after, 85), 2 * self.b)) or 1.0


@lru_cache(maxsize=8)  # b and delta move far more often than the other controls
def _learn(points: Labelled, C: float) -> _Learned:
    """Fit SEAML and its threshold on one half of the set, and measure pairs from the other half."""
    split = halves(points.X, points.y)
    training = some_pairs(split.train, split.train_labels)
    held_out = some_pairs(split.test, split.test_labels)
    verifier = PairVerifier(SEAML(C=C, d_max=20, tol=1e-6, standardize=False))
    with exact_fit():
        verifier.fit(training.indices, training.similar, X=split.train)
    before, after = verifier.distances(held_out.indices, X=split.test)
    return _Learned(before, after, held_out.similar, max(verifier.threshold_, 0.0), verifier.delta_)


def draw_decision_regions(ax: Axes, b: float, delta: float) -> None:
    """Shade the plane of distance before against after learning, blue where a pair is judged similar.

    That is below b - delta and, in the band up to b + delta, wherever learning has shrunk the distance.
    """
    left, right = ax.get_xlim()
    bottom, top = ax.get_ylim()
    before = np.sort(np.clip([left, b - delta, b + delta, right], left, right))
    border = np.clip(before, b - delta, b + delta)
    ax.fill_between(before, bottom, border, color=_ACCEPTED, lw=0, zorder=0)
    ax.fill_between(before, border, top, color=_REJECTED, lw=0, zorder=0)
    ax.plot(before, border, zorder=3, **_BORDER)
    ax.axhline(b, **_THRESHOLD)


def _draw_plane(ax: Axes, learned: _Learned, b: float, delta: float, flipped: Array) -> None:
    """Draw the held-out pairs over the decision regions, and ring those that the delta rule flips."""
    # Every pair that can flip is in view.
    ax.set(xlim=(0, 1.05 * learned.before.max()), ylim=(0, max(learned.reach, 1.05 * (b + delta))))
    draw_decision_regions(ax, b, delta)
    draw_pair_distances(ax, learned.before, learned.after, learned.similar)
    ax.plot(learned.before[flipped], learned.after[flipped], **_RING)


def _draw_roc_curve(ax: Axes, similar: Array, scores: Array, style: Style) -> None:
    false_accepts, true_accepts, _ = roc_curve(similar, scores)
    ax.plot(100 * false_accepts, 100 * true_accepts, **style)


def _roc_point(accepted: Array, similar: Array) -> tuple[float, float]:
    """The percentages of dissimilar and of similar pairs that are accepted: a point of the ROC plot."""
    return 100 * accepted[~similar].mean(), 100 * accepted[similar].mean()


def _reading(learned: _Learned, b: float, delta: float, one_step: Array, two_steps: Array) -> Reading:
    """The sentence and numbers that compare the decisions of the threshold alone and with the delta rule."""
    was_right = one_step == learned.similar
    is_right = two_steps == learned.similar
    mended = int(np.sum(is_right & ~was_right))
    spoiled = int(np.sum(was_right & ~is_right))
    sentence = (
        f"The threshold b = {b:.3g} alone decides {was_right.mean():.1%} of {len(was_right)} held-out pairs "
        f"rightly. With δ = {delta:.3g}, Eq. (13) mends {mended} and spoils {spoiled}, which gives "
        f"{is_right.mean():.1%}. The training pairs choose b = {learned.b:.3g} and δ = {learned.delta:.3g}."
    )
    numbers = {
        "b": b,
        "delta": delta,
        "mended": mended,
        "spoiled": spoiled,
        "threshold alone, %": 100 * was_right.mean(),
        "with the delta rule, %": 100 * is_right.mean(),
    }
    return Reading(sentence, numbers)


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

    _built_in_sets = ("wine", "iris", "breast", "stripes", "arcs")
    _tips = _TIPS
    _opening_scene = _OPENING_SCENE

    def calibrate(self) -> None:
        """Move b and delta to the values that do best on the training pairs."""
        with self._then_redraw():
            self._follow(moved="data")  # a change of the data fits both afresh

    def _actions(self) -> dict[str, Callable[[], None]]:
        return {"Fit b and δ on the training pairs": self.calibrate}

    def _make_controls(self) -> dict[str, Control]:
        return {"C": log_slider("C", 0.01, 1e-3, 100), "b": linear_slider("b"), "delta": linear_slider("δ")}

    def _assign(self, name: str, value: Value) -> None:
        """Set a control, first widening the slider of b or delta if the value lies beyond it."""
        if name in ("b", "delta"):  # a value that was kept from another C may lie beyond this one's range
            self.controls[name].max = max(self.controls[name].max, check_number(value, name))
        super()._assign(name, value)

    def _follow(self, moved: str) -> None:
        """Fit the ranges of b and delta to a new metric. For new data, move both to their fitted values."""
        if moved not in ("data", "C"):
            return
        try:
            learned = self._learned()
        except ValueError:
            return  # there is nothing to move to, and the redraw says why
        b = learned.b if moved == "data" else self.controls["b"].value
        delta = learned.delta if moved == "data" else self.controls["delta"].value
        move(self.controls["b"], b, high=learned.reach)
        move(self.controls["delta"], delta, high=learned.reach / 2)

    def _learned(self) -> _Learned:
        return _learn(self._chosen_set, self.controls["C"].value)

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        plane = figure.add_axes((0.07, 0.14, 0.47, 0.71))
        plane.set(xlabel="squared distance before learning", ylabel="after learning")
        plane.locator_params(nbins=5)
        key = [
            *pair_key(),
            Line2D([], [], label="threshold b", **_THRESHOLD),
            Line2D([], [], label="border of the δ rule", **_BORDER),
            Line2D([], [], label="flipped by the δ rule", **_RING),
        ]
        figure.legend(handles=key, loc=(0.06, 0.86), ncols=3)

        roc = figure.add_axes((0.63, 0.14, 0.35, 0.71), title="ROC, with the present decisions marked")
        roc.set(xlim=(-2, 102), xlabel="dissimilar pairs accepted, %")
        roc.set(ylim=(-2, 102), ylabel="similar pairs accepted, %")
        curves = [Line2D([], [], **style) for style in (_EUCLIDEAN, _ONE_STEP, _TWO_STEPS)]
        roc.legend(handles=curves, loc="lower right")
        return {"plane": plane, "roc": roc}

    def _draw(self, axes: dict[str, Axes]) -> Reading:
        learned = self._learned()
        b = self.controls["b"].value
        delta = self.controls["delta"].value
        scores = two_step_scores(learned.before, learned.after, b, delta)
        one_step = learned.after <= b
        two_steps = scores > 0

        _draw_plane(axes["plane"], learned, b, delta, flipped=one_step != two_steps)
        roc = axes["roc"]
        _draw_roc_curve(roc, learned.similar, -learned.before, _EUCLIDEAN)
        _draw_roc_curve(roc, learned.similar, -learned.after, _ONE_STEP)
        _draw_roc_curve(roc, learned.similar, scores, _TWO_STEPS)
        roc.plot(*_roc_point(one_step, learned.similar), "o", color=_ONE_STEP["color"], ms=7, mec="white")
        roc.plot(*_roc_point(two_steps, learned.similar), "o", ms=11, mfc="none", mec=BLACK, mew=1.2)
        return _reading(learned, b, delta, one_step, two_steps)
