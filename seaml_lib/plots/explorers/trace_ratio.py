"""The trace-difference function, Newton's steps on it, and the projection that each rho gives."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from seaml_lib.linalg import Array, fix_signs
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.plots.explorers.base import Explorer, Reading, linear_slider, look, move
from seaml_lib.plots.explorers.data import Halves, halves
from seaml_lib.plots.geometry import draw_classes, note
from seaml_lib.plots.style import BLACK, GREY, method_style
from seaml_lib.scatter import class_scatter
from seaml_lib.solvers.trace_ratio import ratio_trace, solve_trace_ratio, trace_difference, trace_ratio_value

RHO = "\N{GREEK SMALL LETTER RHO}"
_MAX_COMPONENTS = 12


class _Solved(NamedTuple):
    """The scatter matrices, the optimum, f on a grid, and LDA's directions."""

    split: Halves
    A: Array
    B: Array
    optimum: float
    grid: Array
    values: Array
    lda: Array


def draw_newton_step(ax: Axes, rho: float, value: float, following: float) -> None:
    """The point (rho, f(rho)), and its tangent down to the axis, where the next rho lies."""
    ax.plot([rho, rho], [0, value], color=BLACK, lw=0.8, ls=":")
    ax.plot([rho, following], [value, 0], color=BLACK, lw=1.1)
    ax.plot(following, 0, "o", ms=6, mfc="white", mec=BLACK, zorder=4)
    ax.plot(rho, value, "o", ms=6, color=BLACK, zorder=4, clip_on=False)


def draw_projection(ax: Axes, points: Array, y: Array) -> None:
    """The first two coordinates, to one scale and zoomed to fit. A single one is spread out upwards."""
    shown = points[:, :2] - (points[:, :2].max(axis=0) + points[:, :2].min(axis=0)) / 2
    shown /= np.abs(shown).max() or 1.0
    if shown.shape[1] == 1:
        shown = np.column_stack([shown, np.random.default_rng(0).uniform(-0.3, 0.3, len(y))])
    draw_classes(ax, shown, y, size=3.5 if len(y) < 300 else 2.5)
    ax.set(xlim=(-1.08, 1.08), ylim=(-1.08, 1.08), aspect="equal")


class TraceRatioExplorer(Explorer):
    """Between-class over within-class scatter, on half of a set. Controls: data, d, ridge, rho."""

    _sets = ("wine", "iris", "breast", "digits")
    _size = (9.0, 3.5)

    def step(self) -> None:
        """Take one Newton step: rho becomes the ratio that W(rho) reaches."""
        with self._then_redraw():
            if self.numbers:
                move(self.controls["rho"], self.numbers["next rho"])

    def _make_controls(self) -> dict[str, Any]:
        self._solved = lru_cache(maxsize=8)(self._solve)
        self._add_button("Newton step", self.step)
        return {
            "d": widgets.IntSlider(2, min=1, max=_MAX_COMPONENTS, **look("d")),
            "ridge": widgets.SelectionSlider(options=[0, 0.001, 0.01, 0.1, 1, 10], **look("Ridge")),
            "rho": linear_slider(RHO),
        }

    def _follow(self, moved: str) -> None:
        if moved != "rho":
            name, d, ridge, rho = self.controls.values()
            d.max = min(self._data[name.value][0].shape[1], _MAX_COMPONENTS)
            with suppress(ValueError):  # the redraw meets it again, and shows it
                move(rho, 0.0, high=self._solved(name.value, d.value, ridge.value).grid[-1])

    def _solve(self, name: str, d: int, ridge: float) -> _Solved:
        split = halves(*self._data[name])
        between, within = class_scatter(split.train, split.train_labels)
        A, B = (each.toarray() / len(split.train) for each in (between, within.regularised(ridge)))
        if np.trace(B) <= 1e-20 * np.trace(A):
            raise ValueError("The points of each class coincide, so the ratio's denominator is zero.")
        optimum = solve_trace_ratio(A, B, d).rho
        grid = np.linspace(0, 1.4 * optimum if optimum > 0 else 1.0, 43)
        values = trace_difference(A, B, d, grid).value
        # LDA needs a definite B. It has no more useful directions than the classes less one.
        definite = B + 1e-9 * np.trace(B) / len(B) * np.eye(len(B))
        lda = ratio_trace(A, definite, min(d, len(np.unique(split.train_labels)) - 1)).W
        return _Solved(split, A, B, optimum, grid, values, lda)

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        boxes = {
            "f": (0.075, 0.15, 0.325, 0.72),
            "ours": (0.42, 0.15, 0.28, 0.72),
            "lda": (0.712, 0.15, 0.28, 0.72),
        }
        axes = {name: figure.add_axes(box) for name, box in boxes.items()}
        axes["f"].set(xlabel=r"$\rho$", ylabel=r"$f(\rho)$", title="Newton follows the tangent to zero")
        axes["f"].locator_params(nbins=5)
        for name, title in (("ours", r"Held-out points on $W(\rho)$"), ("lda", "The same points by LDA")):
            axes[name].set_title(title)
            axes[name].spines[:].set(visible=True, color="#CCCCCC")
        return axes

    def _draw(self, axes: dict[str, Axes], **settings: Any) -> Reading:
        rho, d = settings["rho"], settings["d"]
        solved = self._solved(settings["data"], d, settings["ridge"])
        A, B, colour = solved.A, solved.B, method_style("trace ratio")["color"]
        # At 0, A's zero eigenvalues tie, so W is taken just to the right of that kink.
        W = fix_signs(np.linalg.eigh(A - max(rho, 1e-9 * solved.optimum) * B)[1].T[::-1][:d]).T
        value, following = float(trace_difference(A, B, d, rho).value), trace_ratio_value(A, B, W)

        ax, margin = axes["f"], 0.08 * np.ptp(solved.values)
        ax.set(xlim=(0, solved.grid[-1]), ylim=(solved.values[-1] - margin, solved.values[0] + margin))
        ax.axhline(0, color=GREY, lw=0.8)
        ax.plot(solved.grid, solved.values, color=colour)
        ax.axvline(solved.optimum, color=colour, lw=0.8, ls="--")
        draw_newton_step(ax, rho, value, following)
        note(ax, 0.7, 0.98, "the optimum", color=colour)

        split, percents = solved.split, []
        for name, directions in (("ours", W), ("lda", solved.lda)):
            train, test = split.train @ directions, split.test @ directions
            percents.append(100 * knn_accuracy(train, split.train_labels, test, split.test_labels))
            draw_projection(axes[name], test, split.test_labels)
            note(axes[name], 0.0, -0.1, f"d = {directions.shape[1]}, 3-NN accuracy {percents[-1]:.1f}%")

        at_root = abs(rho - solved.optimum) <= 1e-6 * solved.optimum
        place = "This is the root" if at_root else f"A Newton step leads to {following:.6g}"
        sentence = (
            f"At {RHO} = {rho:.6g}, f = {0 if at_root else value:.3g}. {place}; the optimum is "
            f"{solved.optimum:.6g}."
        )
        numbers = {"rho": rho, "f": value, "next rho": following, "optimum": solved.optimum}
        if solved.lda.shape[1] == d:
            numbers["LDA's ratio"] = trace_ratio_value(A, B, np.linalg.qr(solved.lda)[0])
            sentence += f""" LDA's subspace reaches a ratio of {numbers["LDA's ratio"]:.4g}."""
        return Reading(sentence, numbers | {"accuracy, %": percents[0], "LDA's accuracy, %": percents[1]})
