"""The trace-difference function, Newton's steps on it, and the projection that each rho gives."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from seaml_lib.linalg import Array, fix_signs
from seaml_lib.plots.explorers.base import Explorer, Reading, linear_slider, look, move
from seaml_lib.plots.explorers.data import Halves, halves
from seaml_lib.plots.geometry import draw_framed, note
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


def draw_projection(ax: Axes, points: Array, y: Array, names: list[str]) -> None:
    """The first two coordinates, to one scale and zoomed to fit. A single one is spread out upwards."""
    shown = points[:, :2] - (points[:, :2].max(axis=0) + points[:, :2].min(axis=0)) / 2
    if shown.shape[1] == 1:
        shown = np.column_stack([shown, shown.max() * np.random.default_rng(0).uniform(-0.3, 0.3, len(y))])
    draw_framed(ax, shown, y, names)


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

    _sets = ("wine", "iris", "breast", "digits")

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
                solved = self._solved(name.value, d.value, ridge.value)
                move(rho, 0.0 if moved == "data" else solved.optimum, high=solved.grid[-1])

    def _solve(self, name: str, d: int, ridge: float) -> _Solved:
        split = halves(*self._data[name][:2])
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
        axes = {
            "f": figure.add_axes((0.075, 0.13, 0.38, 0.79), title="Newton follows the tangent to zero"),
            "ours": figure.add_axes((0.485, 0.28, 0.242, 0.64), title=r"Held-out points on $W(\rho)$"),
            "lda": figure.add_axes((0.745, 0.28, 0.242, 0.64), title="The same points by LDA"),
        }
        axes["f"].set(xlabel=r"$\rho$", ylabel=r"$f(\rho)$")
        axes["f"].locator_params(nbins=5)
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

        split, names, percents = solved.split, self._data[settings["data"]][2], []
        for ax, directions, key in ((axes["ours"], W, names), (axes["lda"], solved.lda, [])):
            percents.append(split.accuracy(directions))
            draw_projection(ax, split.test @ directions, split.test_labels, key)
            note(ax, 0.0, -0.09, f"d = {directions.shape[1]}, 3-NN accuracy {percents[-1]:.1f}%")

        if abs(rho - solved.optimum) <= 1e-5 * solved.optimum:
            sentence = f"At {RHO} = {rho:.6g}, f = 0. This is the root, and the optimum."
        else:
            sentence = (
                f"At {RHO} = {rho:.6g}, f = {value:.3g}. A Newton step leads to {following:.6g}; the optimum "
                f"is {solved.optimum:.6g}. The points and their accuracy are not yet those of the optimum."
            )
        numbers = {"rho": rho, "f": value, "next rho": following, "optimum": solved.optimum}
        if solved.lda.shape[1] == d:
            numbers["LDA's ratio"] = trace_ratio_value(A, B, np.linalg.qr(solved.lda)[0])
            sentence += f""" LDA's subspace reaches a ratio of {numbers["LDA's ratio"]:.4g}."""
        return Reading(sentence, numbers | {"accuracy, %": percents[0], "LDA's accuracy, %": percents[1]})
