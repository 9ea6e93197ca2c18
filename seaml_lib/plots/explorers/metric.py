"""Eq. (6), solved again whenever a control moves."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from seaml_lib.bounds import BoundRule, apply_rule
from seaml_lib.learners.seaml import SEAML
from seaml_lib.linalg import Array, fix_signs, squared_norms
from seaml_lib.pairs import Pairs, scaled_to
from seaml_lib.plots.explorers.base import Reading, RuleExplorer, exact_fit
from seaml_lib.plots.explorers.controls import Control, log_slider, menu
from seaml_lib.plots.explorers.data import Halves, Labelled, halves, some_pairs
from seaml_lib.plots.explorers.tips import Scene, Tip
from seaml_lib.plots.geometry import draw_ball, draw_framed, draw_pair_distances, log_axes, note, pair_key
from seaml_lib.plots.style import GREY, method_style, plain_text

_NEGLIGIBLE = 1e-4  # of the largest eigenvalue
_ON_BOUND = 1e-2  # a pair this near to its bound, relatively, meets it within the solver's tolerance

_OPENING_SCENE: Scene = {"data": "stripes", "bounds": "adaptive", "pair_rule": "random", "C": 1, "d_max": 20}
_TIPS = (
    Tip(
        "Slide C from left to right. At first the regulariser wins, and every pair lies below the "
        "diagonal. Then the direction across the stripes is stretched more and more.",
        {},
    ),
    Tip(
        "Switch the rule to fixed. Asked to bring every similar pair close, the metric all but discards "
        "the direction along the stripes. The adaptive rule lets distant similar pairs stay distant.",
        {},
    ),
    Tip(
        "On these rings no direction can be spared. Switch the rule to fixed, which flattens them anyway, "
        "and compare the accuracies.",
        {"data": "rings"},
    ),
    Tip(
        "Change to near pairs. Neighbours ask only for what is locally possible, so even fixed bounds do "
        "less harm.",
        {"data": "rings", "bounds": "fixed"},
    ),
    Tip(
        "Raise C, and watch the eigenvalues for the wines. Nothing asks for a low rank, yet some fall to "
        "exactly zero, because M may have no negative eigenvalue.",
        {"data": "wine", "C": 0.001},
    ),
    Tip(
        "Look for hollow marks on the right. Most bounds are violated, though the accuracy is perfect: a "
        "bound says in which direction to pull, and need not be met.",
        {},
    ),
)


class _Moved(NamedTuple):
    """The training pairs' squared distances before and after learning, and what became of their bounds."""

    before: Array
    after: Array
    similar: Array
    violated: Array


@lru_cache(maxsize=8)
def _halves_and_pairs(points: Labelled, pair_rule: str) -> tuple[Halves, Pairs]:
    """The set's training and held-out halves, and a sample of pairs from the training half."""
    split = halves(points.X, points.y)
    return split, some_pairs(split.train, split.train_labels, pair_rule)


def _move_pairs(differences: Array, similar: Array, L: Array, rule: BoundRule) -> _Moved:
    """The pairs' squared distances before and after the map L, and which then miss the rule's bound."""
    before = squared_norms(differences)
    after = squared_norms(differences @ L.T)
    bounds = apply_rule(rule, before, similar)
    excess = np.where(similar, after - bounds, bounds - after)
    return _Moved(before, after, similar, violated=excess > _ON_BOUND * np.abs(bounds))


def draw_before_and_after(before: Axes, after: Axes, points: Labelled, L: Array) -> None:
    """The points, and their images under M = L'L, each zoomed to fit and with one ball of M.

    The rows of L are M's eigenvectors, scaled and largest first. Beyond two dimensions, the first picture is
    the plane of most variance, and the second that of the two leading rows.
    """
    X = points.X - points.X.mean(axis=0)
    if X.shape[1] == 2:
        plane = np.eye(2)
        # The symmetric root of M stretches the picture without turning it.
        lengths = np.sqrt(squared_norms(L))
        eigenvectors = L.T / np.where(lengths > 0, lengths, 1.0)
        images = X @ eigenvectors @ L
    else:
        _, principal_axes = np.linalg.eigh(X.T @ X)
        plane = fix_signs(principal_axes.T[[-1, -2]])
        images = X @ L[:2].T
    radius = 0.3 * np.sqrt(squared_norms(images).max())

    unit = draw_framed(before, X @ plane.T, points.y, points.class_names)
    draw_ball(before, plane @ L.T @ L @ plane.T, radius / unit)
    unit = draw_framed(after, images, points.y)
    draw_ball(after, np.eye(2), radius / unit)


def draw_spectrum(ax: Axes, eigenvalues: Array, colour: str) -> None:
    """Draw the eigenvalues as stems, clipped to the axis, with a line at the Euclidean metric's 1."""
    places = np.arange(1, len(eigenvalues) + 1)
    low, high = ax.get_ylim()
    heights = np.clip(eigenvalues, low, high)
    ax.axhline(1, color=GREY, lw=1, ls=":")
    ax.vlines(places, low, heights, color=colour, lw=1.2)
    ax.plot(places, heights, "o", color=colour, ms=4, clip_on=False)
    ax.set(xlim=(0.5, len(places) + 0.5), xticks=[1, len(places)])
    note(ax, 0.98, 0.98, "dotted: Euclidean")


def draw_accuracies(ax: Axes, rows: list[str], percents: Mapping[str, float]) -> None:
    """Draw a bar for each name in ``rows``, or the word "failed" if ``percents`` has none for it."""
    for row, name in enumerate(rows):
        if name in percents:
            ax.barh(row, percents[name], height=0.7, color=_colour(name))
            ax.text(percents[name] + 2, row, f"{percents[name]:.1f}", va="center", fontsize="small")
        else:
            ax.text(4, row, "failed", va="center", fontsize="small")


def _colour(rule: str) -> str:
    """The colour of a bound rule. The adaptive one has SEAML's."""
    return method_style("SEAML" if rule == "adaptive" else rule)["color"]


def _reading(chosen: str, eigenvalues: Array, moved: _Moved, n_held_out: int) -> Reading:
    """The sentence and numbers on the learned metric's rank, and on how it moved the training pairs."""
    rank = int(np.sum(eigenvalues > _NEGLIGIBLE * eigenvalues[0]))
    shrunk = np.mean((moved.after < moved.before)[moved.similar])
    expanded = np.mean((moved.after > moved.before)[~moved.similar])
    sentence = (
        f"With the rule {chosen!r}, M has rank {rank} of {len(eigenvalues)}. It shrinks {shrunk:.0%} of "
        f"similar pairs, expands {expanded:.0%} of dissimilar ones, and violates {moved.violated.mean():.0%} "
        f"of the bounds. Each of the {n_held_out} held-out points is worth {1 / n_held_out:.1%}."
    )
    numbers = {"rank": rank, "similar shrunk, %": 100 * shrunk, "dissimilar expanded, %": 100 * expanded}
    return Reading(sentence, numbers)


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

    _built_in_sets = ("stripes", "arcs", "rings", "iris", "wine", "breast")
    _tips = _TIPS
    _opening_scene = _OPENING_SCENE

    def _make_controls(self) -> dict[str, Control]:
        return {
            "bounds": menu("Bound rule", list(self._rules)),
            "pair_rule": menu("Pair rule", ["random", "near"]),
            "C": log_slider("C", 1, 1e-4, 1e3),
            "d_max": log_slider("Scale D_max", 20, 1, 1000),
        }

    def _make_axes(self, figure: Figure) -> dict[str, Axes]:
        before = figure.add_axes((0.005, 0.3, 0.222, 0.61), title="Before, with a ball of $M$")
        after = figure.add_axes((0.234, 0.3, 0.222, 0.61), title="After: the ball is round")

        spectrum = figure.add_axes((0.545, 0.62, 0.125, 0.29), title="Eigenvalues of $M$")
        log_axes(spectrum, "y")
        spectrum.set(ylim=(1e-3, 1e4), yticks=[0.01, 1, 100])

        rows = [plain_text(name[:10]) for name in ("Euclidean", *self._rules)]
        accuracy = figure.add_axes((0.545, 0.08, 0.125, 0.35), title="Held-out 3-NN, %")
        accuracy.set(xlim=(0, 145), xticks=[0, 50, 100])
        accuracy.set(ylim=(len(rows) - 0.4, -0.6), yticks=range(len(rows)), yticklabels=rows)

        pairs = figure.add_axes((0.77, 0.15, 0.215, 0.76), title="Pairs; hollow if violated")
        log_axes(pairs)
        pairs.set(xlim=(1e-3, 1.3), xlabel=r"squared distance before / $D_{\max}$")
        pairs.set(ylim=(1e-4, 300), ylabel=r"after / $D_{\max}$")
        pairs.legend(handles=pair_key(), loc="upper right", handletextpad=0, borderaxespad=0)
        return {"before": before, "after": after, "spectrum": spectrum, "accuracy": accuracy, "pairs": pairs}

    def _draw(self, axes: dict[str, Axes]) -> Reading:
        chosen = self.controls["bounds"].value
        d_max = self.controls["d_max"].value
        points = self._chosen_set
        split, pairs = _halves_and_pairs(points, self.controls["pair_rule"].value)

        maps, failures = self._learn_maps(split.train, pairs)
        if chosen in failures:
            raise failures[chosen]
        L = maps[chosen]
        eigenvalues = squared_norms(L)
        percents = {name: split.accuracy(linear_map.T) for name, linear_map in maps.items()}
        differences, _ = scaled_to(pairs.differences(split.train), d_max)
        moved = _move_pairs(differences, pairs.similar, L, self._rules[chosen])

        draw_before_and_after(axes["before"], axes["after"], points, L)
        draw_spectrum(axes["spectrum"], eigenvalues, _colour(chosen))
        draw_accuracies(axes["accuracy"], ["Euclidean", *self._rules], percents)
        ax = axes["pairs"]
        draw_pair_distances(
            ax, moved.before / d_max, moved.after / d_max, moved.similar, hollow=moved.violated
        )
        note(ax, 0.03, 0.98, "expanded")
        note(ax, 0.97, 0.03, "shrunk")

        sentence, numbers = _reading(chosen, eigenvalues, moved, len(split.test))
        sentence += "".join(f" The rule {name!r} failed. {cause}" for name, cause in failures.items())
        numbers |= {f"{name} accuracy, %": percent for name, percent in percents.items()}
        return Reading(sentence, numbers)

    def _learn_maps(self, X: Array, pairs: Pairs) -> tuple[dict[str, Array], dict[str, ValueError]]:
        """By rule name: the learned linear map L where there is a solution, and the error where not."""
        maps = {"Euclidean": np.eye(X.shape[1])}
        failures = {}
        C = self.controls["C"].value
        d_max = self.controls["d_max"].value
        for name, rule in self._rules.items():
            learner = SEAML(C=C, bounds=rule, d_max=d_max, tol=1e-6, standardize=False)
            try:
                with exact_fit():
                    learner.fit_pairs(pairs.indices, pairs.similar, X=X)
            except ValueError as cause:
                failures[name] = cause
            else:
                maps[name] = learner.components_ / np.sqrt(learner.scale_)  # so that no change is M = I
        return maps, failures
