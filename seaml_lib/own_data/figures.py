"""The plots of a comparison. Class and feature names are drawn as they are."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from seaml_lib.linalg import Array
from seaml_lib.own_data.models import BASELINES, EUCLIDEAN
from seaml_lib.plots import geometry, style

_CLASS_COLOURS = style.BLUE, style.VERMILION, style.GREEN, style.ORANGE, style.PINK, style.SKY, style.BLACK
_CLASS_MARKERS = "os^Dv<P"
MAX_POINTS = 1_500
MAX_BARS = 15


def _short_name(text: object) -> str:
    """A name on one line of at most 32 characters, safe to draw in a figure."""
    line = " ".join(str(text).split())
    return style.plain_text(line if len(line) <= 32 else f"{line[:20]}...{line[-9:]}")


def plot_gains(ax: Axes, scores: pd.DataFrame, baseline: str, score: str = "accuracy") -> None:
    """Each method's gain over the baseline, with its margin. A bar that crosses zero proves nothing."""
    is_other_baseline = scores["method"].isin(BASELINES) & (scores["method"] != baseline)
    rows = scores[~is_other_baseline].dropna(subset="mean").to_dict("records")
    score_column = "mean" if score == "accuracy" else score
    names = []
    for position, row in enumerate(rows):
        look = style.method_style(EUCLIDEAN if row["method"] == baseline else row["method"])
        ax.errorbar(
            row["gain"], position, xerr=row["margin"], capsize=2, color=look["color"], marker=look["marker"]
        )
        names.append(f"{row['method']}  {row[score_column]:5.1f}%")
    ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set_yticks(range(len(rows)), names)
    ax.set(xlabel=f"Gain in {score.replace('_', ' ')} (points)", ylim=(len(rows) - 0.5, -0.5))


def principal_plane(points: Array) -> Array:
    """The two leading principal coordinates, with signs that do not depend on the BLAS."""
    left, spread, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    plane = left[:, :2] * spread[:2]
    if plane.shape[1] == 1:
        plane = np.column_stack([plane, np.zeros(len(plane))])
    skewness = (plane**3).sum(axis=0)
    return plane * np.where(skewness < 0, -1, 1)


def plot_embedding(ax: Axes, plane: Array, classes: Array, held_out: Array, title: str) -> None:
    """Held-out rows solid and training rows faint. Only the largest classes get a colour."""
    size = 18 if len(plane) < 500 else 9

    def scatter(members: Array, name: str, colour: str, marker: str) -> None:
        look: dict = {"s": size, "color": colour, "marker": marker, "linewidths": 0}
        ax.scatter(*plane[members & ~held_out].T, alpha=0.2, zorder=1, **look)
        ax.scatter(*plane[members & held_out].T, label=name, zorder=2, **look)

    largest = pd.Series(classes).value_counts().index[: len(_CLASS_COLOURS)]
    for name, colour, marker in zip(sorted(largest), _CLASS_COLOURS, _CLASS_MARKERS, strict=False):
        scatter(classes == name, _short_name(name), colour, marker)
    others = ~np.isin(classes, largest)
    if others.any():
        scatter(others, "other classes", style.GREY, ".")
    ax.set(title=title, xticks=[], yticks=[], xlabel="First principal axis", ylabel="Second")
    ax.set_aspect("equal", adjustable="datalim")


def plot_pair_distances(ax: Axes, distances: Array, similar: Array, title: str) -> None:
    """The distances of held-out pairs: the less the two kinds overlap, the better."""
    edges = np.histogram_bin_edges(distances, 25).tolist()
    for members, look in [(similar, geometry.SIMILAR), (~similar, geometry.DISSIMILAR)]:
        ax.hist(distances[members], edges, color=look["color"], alpha=0.6, label=look["label"])
    ax.set(title=title, xlabel="Distance", ylabel="Held-out pairs")


def plot_feature_shares(ax: Axes, features: pd.DataFrame, method: str) -> None:
    """The largest shares of the distance, against the equal shares of Euclidean distance."""
    top = features.head(MAX_BARS)
    down_to_zero = np.minimum(top["std"], top["share"])
    colour = style.method_style(method)["color"]
    ax.barh(range(len(top)), top["share"], color=colour)
    ax.errorbar(top["share"], range(len(top)), xerr=[down_to_zero, top["std"]], fmt="none", color=style.GREY)
    ax.axvline(100 / len(features), color=style.GREY, linestyle="--", linewidth=1, label="equal shares")
    ax.set_yticks(range(len(top)), [_short_name(name) for name in top["feature"]])
    ax.set(xlabel=f"Share of {method}'s squared distance (%)", ylim=(len(top) - 0.5, -0.5))
    ax.legend(loc="lower right")
