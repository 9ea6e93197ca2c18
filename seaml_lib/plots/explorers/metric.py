"""Eq. (6), solved again whenever a control moves."""

from contextlib import nullcontext, suppress
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from seaml_lib.bounds import apply_rule
from seaml_lib.learners.seaml import SEAML
from seaml_lib.linalg import Array, fix_signs, squared_norms
from seaml_lib.plots.explorers.base import Reading, RuleExplorer, choice, log_slider
from seaml_lib.plots.explorers.data import halves, some_pairs
from seaml_lib.plots.geometry import draw_ball, draw_framed, draw_pair_distances, log_axes, note, pair_key
from seaml_lib.plots.style import GREY, method_style, plain_text

_NEGLIGIBLE = 1e-4  # of the largest eigenvalue
_ON_BOUND = 1e-2  # a pair this near to its bound, relatively, meets it within the solver's tolerance


def draw_before_and_after(before: Axes, after: Axes, X: Array, y: Array, names: list[str], G: Array) -> None:
    """The points, and their images under M = G'G, each zoomed to fit and with one ball of M.

    Beyond two dimensions, the first is the plane of most variance and the second that of M's leading
    eigenvectors.
    """
    X, metric = X - X.mean(axis=0), G.T @ G
    if X.shape[1] == 2:
        lengths = np.sqrt(squared_norms(G))
        # The symmetric root of M stretches the picture without turning it.
        plane, images = np.eye(2), X @ (G.T / np.where(lengths > 0, lengths, 1.0)) @ G
    else:
        plane, images = fix_signs(np.linalg.eigh(X.T @ X)[1].T[:-3:-1]), X @ G[:2].T
    radius = 0.3 * np.sqrt(squared_norms(images).max())
    draw_ball(before, plane @ metric @ plane.T, radius / draw_framed(before, X @ plane.T, y, names))
    draw_ball(after, np.eye(2), radius / draw_framed(after, images, y))


def draw_spectrum(ax: Axes, eigenvalues: Array, colour: str) -> None:
    """Eigenvalues as stems, those beyond the limits on the edge, beside the Euclidean metric's 1."""
    places, (low, high) = np.arange(1, len(eigenvalues) + 1), ax.get_ylim()
    heights = np.clip(eigenvalues, low, high)
    ax.axhline(1, color=GREY, lw=1, ls=":")
    ax.vlines(places, low, heights, color=colour, lw=1.2)
    ax.plot(places, heights, "o", color=colour, ms=4, clip_on=False)
    ax.set(xlim=(0.5, len(places) + 0.5), xticks=[1, len(places)])
    note(ax, 0.98, 0.98, "dotted: Euclidean")


def _colour(rule: str) -> str:
    return method_style("SEAML" if rule == "adaptive" else rule)["color"]


class MetricExplorer(RuleExplorer):
    """The metric that SEAML learns on half of a set, and its 3-NN accuracy on the other half.

    Choose it to compare bound rules: every move of a control solves Eq. (6) again for each of them. The
    controls are data, bounds, pair_rule, C and d_max.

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
    Wang, Zuo, Zhang and Li, "Shrinkage Expansion Adaptive Metric Learning", ECCV 2014, section 3.

    Examples
    --------
    >>> import numpy as np
    >>> def halve_or_double(D, similar):
    ...     return D * np.where(similar, 0.5, 2)
    >>> explorer = MetricExplorer(rules={"mine": halve_or_double})
    >>> explorer.set(bounds="mine", C=10)
    >>> explorer.numbers["mine accuracy, %"] > explorer.numbers["Euclidean accuracy, %"]
    True
    """

    _sets = ("stripes", "arcs", "rings", "iris", "wine", "breast")

    def _make_controls(self) -> dict[str, Any]:
        return {
            "bounds": choice("Bound rule", list(self._rules)),
            "pair_rule": choice("Pair rule", ["random", "near"]),
            "C": log_slider("C", 1, 1e-4, 1e3),
            "d_max": log_slider("Scale D_max", 20, 1, 1000),
        }

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        boxes = {
            "before": (0.005, 0.32, 0.222, 0.6),
            "after": (0.234, 0.32, 0.222, 0.6),
            "spectrum": (0.545, 0.62, 0.125, 0.3),
            "accuracy": (0.545, 0.08, 0.125, 0.36),
            "pairs": (0.77, 0.14, 0.215, 0.78),
        }
        axes = {name: figure.add_axes(box) for name, box in boxes.items()}
        axes["before"].set_title("Before, with a ball of $M$")
        axes["after"].set_title("After: the ball is round")
        log_axes(axes["spectrum"], "y")
        axes["spectrum"].set(title="Eigenvalues of $M$", ylim=(1e-3, 1e4), yticks=[0.01, 1, 100])
        rows = [plain_text(name[:10]) for name in ("Euclidean", *self._rules)]
        axes["accuracy"].set(title="Held-out 3-NN, %", xlim=(0, 145), ylim=(len(rows) - 0.4, -0.6))
        axes["accuracy"].set(yticks=range(len(rows)), yticklabels=rows, xticks=[0, 50, 100])
        log_axes(axes["pairs"])
        axes["pairs"].set(title="Pairs; hollow if violated", xlim=(1e-3, 1.3), ylim=(1e-4, 300))
        axes["pairs"].set(xlabel=r"squared distance before / $D_{\max}$", ylabel=r"after / $D_{\max}$")
        axes["pairs"].legend(handles=pair_key(), loc="upper right", handletextpad=0, borderaxespad=0)
        return axes

    def _draw(self, axes: dict[str, Axes], **settings: Any) -> Reading:
        X, y, names = self._data[settings["data"]]
        split, chosen, d_max = halves(X, y), settings["bounds"], settings["d_max"]
        pairs = some_pairs(split.train, split.train_labels, settings["pair_rule"])
        maps = {"Euclidean": np.eye(X.shape[1])}
        for name, rule in self._rules.items():
            learner = SEAML(C=settings["C"], bounds=rule, d_max=d_max, tol=1e-6)
            with nullcontext() if name == chosen else suppress(Exception):  # another rule only loses its bar
                scale = learner.fit_pairs(*pairs, X=split.train).scale_
                maps[name] = learner.components_ / np.sqrt(scale)  # so that Euclidean distance has M = I
        percents = {name: split.accuracy(G.T) for name, G in maps.items()}
        G, differences = maps[chosen], pairs.differences(split.train) * np.sqrt(scale)
        before, similar = squared_norms(differences), pairs.similar
        after, bounds = squared_norms(differences @ G.T), apply_rule(self._rules[chosen], before, similar)
        violated = np.where(similar, after - bounds, bounds - after) > _ON_BOUND * np.abs(bounds)
        eigenvalues = squared_norms(G)

        draw_before_and_after(axes["before"], axes["after"], X, y, names, G)
        draw_spectrum(axes["spectrum"], eigenvalues, _colour(chosen))
        for name, percent in percents.items():
            row = ["Euclidean", *self._rules].index(name)
            axes["accuracy"].barh(row, percent, height=0.7, color=_colour(name))
            axes["accuracy"].text(percent + 2, row, f"{percent:.1f}", va="center", fontsize=8.5)
        draw_pair_distances(axes["pairs"], before / d_max, after / d_max, similar, hollow=violated)
        note(axes["pairs"], 0.03, 0.98, "expanded")
        note(axes["pairs"], 0.97, 0.03, "shrunk")

        rank = int(np.sum(eigenvalues > _NEGLIGIBLE * eigenvalues[0]))
        shrunk, expanded = np.mean((after < before)[similar]), np.mean((after > before)[~similar])
        sentence = (
            f"With the rule {chosen!r}, M has rank {rank} of {len(G)}. It shrinks {shrunk:.0%} of similar "
            f"pairs, expands {expanded:.0%} of dissimilar ones, and violates {violated.mean():.0%} of the "
            f"bounds. Each of the {len(split.test)} held-out points is worth {1 / len(split.test):.1%}."
        )
        numbers = {"rank": rank, "similar shrunk, %": 100 * shrunk, "dissimilar expanded, %": 100 * expanded}
        return Reading(sentence, numbers | {f"{name} accuracy, %": value for name, value in percents.items()})
