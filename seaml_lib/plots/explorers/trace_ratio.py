"""The trace-difference function, Newton's steps on it, and the projection that each rho gives."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from seaml_lib.linalg import Array, fix_signs
from seaml_lib.plots.explorers.base import Explorer, Reading
from seaml_lib.plots.explorers.controls import Control, linear_slider, look, move
from seaml_lib.plots.explorers.data import Halves, Labelled, halves
from seaml_lib.plots.explorers.tips import Scene, Tip
from seaml_lib.plots.geometry import draw_framed, note
from seaml_lib.plots.style import BLACK, GREY, method_style
from seaml_lib.scatter import class_scatter
from seaml_lib.solvers.trace_ratio import ratio_trace, solve_trace_ratio, trace_difference, trace_ratio_value

RHO = "\N{GREEK SMALL LETTER RHO}"
_MAX_COMPONENTS = 12

_OPENING_SCENE: Scene = {"data": "wine", "d": 2, "ridge": 0}
_TIPS = (
    Tip(
        'Press "Newton step" a few times. It never overshoots, and near the root the number of right '
        "digits in the sentence doubles.",
        {"rho": 0},
    ),
    Tip(
        f'Now {RHO} lies beyond the root. Press "Newton step" once. Because f is convex, you land on the '
        "left of the root again.",
        {"rho": 10.5},
    ),
    Tip(
        f"Drag {RHO} from 0 to the root, and watch the middle picture. At 0 only the class means count. "
        "Then directions with hardly any spread win, and the digits flatten to a line.",
        {"data": "digits", "d": 9, "rho": 0},
    ),
    Tip(
        "Read the two ratios in the sentence: with d = 2 the optimum is higher than LDA's. Set d to 1, and "
        "they are the same.",
        {},
    ),
    Tip(
        "Some pixels of the digits never vary. Lower the ridge to 0: the denominator can then be zero, and "
        "the problem has no solution.",
        {"data": "digits", "ridge": 1},
    ),
    Tip(
        "Raise the ridge. The optimum falls while the accuracy below the middle picture rises: a higher "
        "ratio is not a better classifier.",
        {"data": "digits", "d": 9},
    ),
)


class _Solved(NamedTuple):
    """The scatter matrices, the optimum, f on a grid, and LDA's directions."""

    split: Halves
    A: Array
    B: Array
    optimum: float
    grid: Array
    values: Array
    lda: Array


class _Step(NamedTuple):
    """Newton's step from rho: f there, the directions W(rho), and the ratio that they reach."""

    rho: float
    value: float
    W: Array
    following: float


@lru_cache(maxsize=8)  # rho moves far more often than the other controls
def _solve(points: Labelled, d: int, ridge: float) -> _Solved:
    """Maximise tr(W'AW) / tr(W'BW) over d directions, for the training half's class scatters A and B."""
    split = halves(points.X, points.y)
    between, within = class_scatter(split.train, split.train_labels)
    A = between.toarray() / len(split.train)
    B = within.regularised(ridge).toarray() / len(split.train)
    if np.trace(B) <= 1e-20 * np.trace(A):
        raise ValueError("The points of each class coincide, so the ratio's denominator is zero.")
    optimum = solve_trace_ratio(A, B, d).rho
    grid = np.linspace(0, 1.4 * optimum if optimum > 0 else 1.0, 43)
    values = trace_difference(A, B, d, grid).value

    # LDA needs a definite B. It has no more useful directions than the classes less one.
    definite = B + 1e-9 * np.trace(B) / len(B) * np.eye(len(B))
    n_classes = len(np.unique(split.train_labels))
    lda = ratio_trace(A, definite, min(d, n_classes - 1)).W
    return _Solved(split, A, B, optimum, grid, values, lda)


def _newton_step(solved: _Solved, d: int, rho: float) -> _Step:
    """One Newton step from rho towards the root of f, the sum of the d top eigenvalues of A - rho B."""
    # At 0, A's zero eigenvalues tie, so W is taken just to the right of that kink.
    _, vectors = np.linalg.eigh(solved.A - max(rho, 1e-9 * solved.optimum) * solved.B)
    leading = vectors.T[::-1][:d]
    W = fix_signs(leading).T
    value = float(trace_difference(solved.A, solved.B, d, rho).value)
    return _Step(rho, value, W, following=trace_ratio_value(solved.A, solved.B, W))


def draw_newton_step(ax: Axes, rho: float, value: float, following: float) -> None:
    """The point (rho, f(rho)), and its tangent down to the axis, where the next rho lies."""
    ax.plot([rho, rho], [0, value], color=BLACK, lw=0.8, ls=":")
    ax.plot([rho, following], [value, 0], color=BLACK, lw=1.1)
    ax.plot(following, 0, "o", ms=6, mfc="white", mec=BLACK, zorder=4)
    ax.plot(rho, value, "o", ms=6, color=BLACK, zorder=4, clip_on=False)


def _draw_trace_difference(ax: Axes, solved: _Solved) -> None:
    """Draw the curve f(rho), and mark its root, which is the optimal ratio."""
    colour = method_style("trace ratio")["color"]
    margin = 0.08 * np.ptp(solved.values)
    ax.set(xlim=(0, solved.grid[-1]), ylim=(solved.values[-1] - margin, solved.values[0] + margin))
    ax.axhline(0, color=GREY, lw=0.8)
    ax.plot(solved.grid, solved.values, color=colour)
    ax.axvline(solved.optimum, color=colour, lw=0.8, ls="--")
    note(ax, 0.7, 0.98, "the optimum", color=colour)


def _draw_projection(ax: Axes, split: Halves, W: Array, accuracy: float, names: list[str]) -> None:
    """The held-out points on W's first two columns, zoomed to fit. A single one is spread out upwards."""
    shown = split.test @ W[:, :2]
    shown -= (shown.max(axis=0) + shown.min(axis=0)) / 2
    if shown.shape[1] == 1:
        heights = shown.max() * np.random.default_rng(0).uniform(-0.3, 0.3, len(shown))
        shown = np.column_stack([shown, heights])
    draw_framed(ax, shown, split.test_labels, names)
    note(ax, 0.0, -0.09, f"d = {W.shape[1]}, 3-NN accuracy {accuracy:.1f}%")


def _reading(solved: _Solved, step: _Step) -> Reading:
    """The sentence and numbers on where Newton's method stands, beside the optimum and LDA's ratio."""
    if abs(step.rho - solved.optimum) <= 1e-5 * solved.optimum:
        sentence = f"At {RHO} = {step.rho:.6g}, f = 0. This is the root, and the optimum."
    else:
        sentence = (
            f"At {RHO} = {step.rho:.6g}, f = {step.value:.3g}. A Newton step leads to {step.following:.6g}; "
            f"the optimum is {solved.optimum:.6g}. The points and their accuracy are not yet the optimum's."
        )
    numbers = {"rho": step.rho, "f": step.value, "next rho": step.following, "optimum": solved.optimum}
    if solved.lda.shape == step.W.shape:
        basis, _ = np.linalg.qr(solved.lda)
        ldas_ratio = trace_ratio_value(solved.A, solved.B, basis)
        sentence += f" LDA's subspace reaches a ratio of {ldas_ratio:.6g}."
        numbers["LDA's ratio"] = ldas_ratio
    return Reading(sentence, numbers)


class TraceRatioExplorer(Explorer):
    """Newton's method for the ratio of between-class to within-class scatter, on half of a set.

    Choose it to see how the trace ratio is solved, and how its projection differs from LDA's. The controls
    are data, d, ridge and rho. A new set starts at rho = 0, and a new d or ridge moves rho to the optimum.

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
    Ngo, Bellalij and Saad, "The Trace Ratio Optimization Problem for Dimensionality Reduction", SIAM Journal
    on Matrix Analysis and Applications, 2010.

    Examples
    --------
    >>> explorer = TraceRatioExplorer()
    >>> explorer.step()
    >>> round(explorer.numbers["rho"], 2), round(explorer.numbers["optimum"], 2)
    (4.57, 7.64)
    """

    _built_in_sets = ("wine", "iris", "breast", "digits")
    _tips = _TIPS
    _opening_scene = _OPENING_SCENE

    def step(self) -> None:
        """Take one Newton step: rho becomes the ratio that W(rho) reaches."""
        with self._then_redraw():
            if self.numbers:
                move(self.controls["rho"], self.numbers["next rho"])

    def _actions(self) -> dict[str, Callable[[], None]]:
        return {"Newton step": self.step}

    def _make_controls(self) -> dict[str, Control]:
        return {
            "d": widgets.IntSlider(2, min=1, max=_MAX_COMPONENTS, **look("d")),
            "ridge": widgets.SelectionSlider(options=[0, 0.001, 0.01, 0.1, 1, 10], **look("Ridge")),
            "rho": linear_slider(RHO),
        }

    def _follow(self, moved: str) -> None:
        """Fit the sliders' ranges to the problem. Move rho to 0 for new data, and else to the optimum."""
        if moved == "rho":
            return
        self.controls["d"].max = min(self._chosen_set.X.shape[1], _MAX_COMPONENTS)
        try:
            solved = self._solved()
        except ValueError:
            return  # there is no root to move to, and the redraw says why
        move(self.controls["rho"], 0.0 if moved == "data" else solved.optimum, high=solved.grid[-1])

    def _solved(self) -> _Solved:
        return _solve(self._chosen_set, self.controls["d"].value, self.controls["ridge"].value)

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        curve = figure.add_axes((0.075, 0.14, 0.38, 0.77), title="Newton follows the tangent to zero")
        curve.set(xlabel=r"$\rho$", ylabel=r"$f(\rho)$")
        curve.locator_params(nbins=5)
        ours = figure.add_axes((0.485, 0.29, 0.242, 0.62), title=r"Held-out points on $W(\rho)$")
        lda = figure.add_axes((0.745, 0.29, 0.242, 0.62), title="The same points by LDA")
        return {"f": curve, "ours": ours, "lda": lda}

    def _draw(self, axes: dict[str, Axes]) -> Reading:
        solved = self._solved()
        step = _newton_step(solved, self.controls["d"].value, self.controls["rho"].value)
        accuracy = solved.split.accuracy(step.W)
        ldas_accuracy = solved.split.accuracy(solved.lda)

        _draw_trace_difference(axes["f"], solved)
        draw_newton_step(axes["f"], step.rho, step.value, step.following)
        _draw_projection(axes["ours"], solved.split, step.W, accuracy, self._chosen_set.class_names)
        _draw_projection(axes["lda"], solved.split, solved.lda, ldas_accuracy, [])

        sentence, numbers = _reading(solved, step)
        return Reading(sentence, numbers | {"accuracy, %": accuracy, "LDA's accuracy, %": ldas_accuracy})
