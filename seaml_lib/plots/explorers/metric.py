"""Eq. (6), solved again whenever a control moves."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from seaml_lib.bounds import AdaptiveBounds, BoundRule, FixedBounds
from seaml_lib.learners.seaml import SEAML
from seaml_lib.linalg import Array, fix_signs, squared_norms
from seaml_lib.neighbours import knn_accuracy
from seaml_lib.plots.explorers.base import Explorer, Reading, choice, log_slider
from seaml_lib.plots.explorers.data import halves, some_pairs
from seaml_lib.plots.geometry import draw_ball, draw_classes, draw_pair_distances, log_axes, note, pair_key
from seaml_lib.plots.style import GREY, method_style

_RULES: dict[str, BoundRule] = {"adaptive": AdaptiveBounds(), "fixed": FixedBounds()}
_METHODS = {"Euclidean": "Euclidean", "fixed": "fixed bounds", "adaptive": "SEAML"}
_NEGLIGIBLE = 1e-4  # of the largest eigenvalue
_ON_BOUND = 1e-2  # a pair this near to its bound, relatively, meets it within the solver's tolerance


def draw_before_and_after(before: Axes, after: Axes, X: Array, y: Array, G: Array) -> None:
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
    points = X @ plane.T
    radius = 0.3 * np.sqrt(squared_norms(images).max())
    for ax, shown, ball in ((before, points, plane @ metric @ plane.T), (after, images, np.eye(2))):
        zoom = np.abs(shown).max() or 1.0
        draw_classes(ax, shown / zoom, y, size=3.5 if len(X) < 300 else 2.5)
        draw_ball(ax, ball, radius / zoom)
        ax.set(xlim=(-1.08, 1.08), ylim=(-1.08, 1.08), aspect="equal")


def draw_spectrum(ax: Axes, eigenvalues: Array, colour: str) -> None:
    """Eigenvalues as stems, those beyond the limits on the edge, beside the Euclidean metric's 1."""
    places, (low, high) = np.arange(1, len(eigenvalues) + 1), ax.get_ylim()
    heights = np.clip(eigenvalues, low, high)
    ax.axhline(1, color=GREY, lw=1, ls=":")
    ax.vlines(places, low, heights, color=colour, lw=1.2)
    ax.plot(places, heights, "o", color=colour, ms=4, clip_on=False)
    ax.set(xlim=(0.5, len(places) + 0.5), xticks=[1, len(places)])
    note(ax, 0.98, 0.98, "dotted: Euclidean")


def draw_accuracies(ax: Axes, percents: dict[str, float]) -> None:
    for row, (name, percent) in enumerate(percents.items()):
        ax.barh(row, percent, height=0.7, color=method_style(_METHODS[name])["color"])
        ax.text(percent + 2, row, f"{percent:.1f}", va="center", fontsize=8.5)


class MetricExplorer(Explorer):
    """The metric that SEAML learns on half of a set. Controls: data, bounds, pair_rule, C, d_max."""

    _sets = ("stripes", "arcs", "rings", "iris", "wine", "breast")
    _size = (9.0, 5.0)

    def _make_controls(self) -> dict[str, Any]:
        return {
            "bounds": choice("Bound rule", list(_RULES)),
            "pair_rule": choice("Pair rule", ["random", "near"]),
            "C": log_slider("C", 1, 1e-4, 1e3),
            "d_max": log_slider("Scale D_max", 20, 1, 1000),
        }

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        boxes = {
            "before": (0.02, 0.46, 0.26, 0.468),
            "after": (0.30, 0.46, 0.26, 0.468),
            "spectrum": (0.065, 0.1, 0.2, 0.25),
            "accuracy": (0.37, 0.1, 0.19, 0.25),
            "pairs": (0.655, 0.1, 0.33, 0.828),
        }
        axes = {name: figure.add_axes(box) for name, box in boxes.items()}
        for name, title in (("before", "Before, with a ball of $M$"), ("after", "After: the ball is round")):
            axes[name].set_title(title)
            axes[name].spines[:].set(visible=True, color="#CCCCCC")
        log_axes(axes["spectrum"], "y")
        axes["spectrum"].set(title="Eigenvalues of $M$", ylim=(1e-3, 1e4), yticks=[0.01, 1, 100])
        axes["accuracy"].set(title="Held-out 3-NN accuracy", xlabel="%", xlim=(0, 125), ylim=(2.6, -0.6))
        axes["accuracy"].set(yticks=range(3), yticklabels=list(_METHODS), xticks=[0, 50, 100])
        log_axes(axes["pairs"])
        axes["pairs"].set(title="Training pairs (hollow: bound violated)", xlim=(1e-3, 1.3), ylim=(1e-4, 300))
        axes["pairs"].set(xlabel=r"squared distance before / $D_{\max}$", ylabel=r"after / $D_{\max}$")
        axes["pairs"].legend(
            handles=pair_key(), loc="upper right", ncols=2, handletextpad=0, columnspacing=0.5
        )
        return axes

    def _draw(self, axes: dict[str, Axes], **settings: Any) -> Reading:
        X, y = self._data[settings["data"]]
        split, chosen, d_max = halves(X, y), settings["bounds"], settings["d_max"]
        pairs = some_pairs(split.train, split.train_labels, settings["pair_rule"])
        maps = {"Euclidean": np.eye(X.shape[1])}
        for name in _RULES if d_max > 2 else {"fixed", chosen}:
            learner = SEAML(C=settings["C"], bounds=_RULES[name], d_max=d_max, tol=1e-6)
            # Without the factor that scales the pairs, the Euclidean metric is the identity.
            maps[name] = learner.fit_pairs(*pairs, X=split.train).components_ / np.sqrt(learner.scale_)
        percents = {
            name: 100
            * knn_accuracy(split.train @ G.T, split.train_labels, split.test @ G.T, split.test_labels)
            for name, G in maps.items()
        }
        G, differences = maps[chosen], pairs.differences(split.train) * np.sqrt(learner.scale_)
        before, similar = squared_norms(differences), pairs.similar
        after, bounds = squared_norms(differences @ G.T), _RULES[chosen](before, similar)
        violated = np.where(similar, after - bounds, bounds - after) > _ON_BOUND * bounds
        eigenvalues = squared_norms(G)

        draw_before_and_after(axes["before"], axes["after"], X, y, G)
        draw_spectrum(axes["spectrum"], eigenvalues, method_style(_METHODS[chosen])["color"])
        draw_accuracies(axes["accuracy"], percents)
        draw_pair_distances(axes["pairs"], before / d_max, after / d_max, similar, hollow=violated)
        note(axes["pairs"], 0.03, 0.98, "expanded")
        note(axes["pairs"], 0.97, 0.03, "shrunk")

        rank = int(np.sum(eigenvalues > _NEGLIGIBLE * eigenvalues[0]))
        shrunk, expanded = np.mean((after < before)[similar]), np.mean((after > before)[~similar])
        sentence = (
            f"With {chosen} bounds, M has rank {rank} of {len(G)}. It shrinks {shrunk:.0%} of the similar "
            f"pairs, expands {expanded:.0%} of the dissimilar ones, and violates {violated.mean():.0%} of "
            f"the bounds. Each of the {len(split.test)} held-out points is worth {1 / len(split.test):.1%}."
        )
        numbers = {"rank": rank, "similar shrunk, %": 100 * shrunk, "dissimilar expanded, %": 100 * expanded}
        return Reading(sentence, numbers | {f"{name} accuracy, %": value for name, value in percents.items()})
