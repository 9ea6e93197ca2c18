"""The figures of the "your own data" notebook. Class and feature names are drawn as they are."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from seaml_lib.linalg import Array
from seaml_lib.plots import geometry, style

_CLASS_COLOURS = style.BLUE, style.VERMILION, style.GREEN, style.ORANGE, style.PINK, style.SKY, style.BLACK
MAX_POINTS = 1_500


def _name(text: object) -> str:
    line = " ".join(str(text).split())
    return style.plain_text(line if len(line) <= 32 else f"{line[:20]}...{line[-9:]}")


def plot_gains(ax: Axes, scores: pd.DataFrame, baseline: str, score: str = "accuracy") -> None:
    """Each method's gain over the baseline, with its margin. A bar that crosses zero proves nothing."""
    is_other_baseline = scores["method"].str.startswith("Euclidean") & (scores["method"] != baseline)
    rows = scores[~is_other_baseline].dropna(subset="mean").to_dict("records")
    for position, row in enumerate(rows):
        look: dict = style.method_style(row["method"].partition(",")[0])
        ax.errorbar(row["gain"], position, xerr=row["margin"], capsize=2, **look)
    ax.axvline(0, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set_yticks(range(len(rows)), [f"{row['method']}  {row.get(score, row['mean']):5.1f}%" for row in rows])
    label = f"Gain in {score.replace('_', ' ')} over \u201c{baseline}\u201d (points)"
    ax.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))


def principal_plane(points: Array) -> Array:
    """The two leading principal coordinates, with signs that do not depend on the BLAS."""
    left, spread, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    plane = np.column_stack([left[:, :2] * spread[:2], np.zeros(len(points))])[:, :2]
    return plane * np.where((plane**3).sum(axis=0) < 0, -1, 1)


def plot_embedding(ax: Axes, plane: Array, classes: Array, held_out: Array, title: str) -> None:
    """Held-out rows solid and training rows faint. Only the largest classes get a colour."""
    largest = pd.Series(classes).value_counts().index[: len(_CLASS_COLOURS)]
    looks = zip(sorted(largest), _CLASS_COLOURS, "os^Dv<P", strict=False)
    layers = [(_name(name), classes == name, colour, marker) for name, colour, marker in looks]
    if (rest := ~np.isin(classes, largest)).any():
        layers.append(("other classes", rest, style.GREY, "."))
    size = 18 if len(plane) < 500 else 9
    for name, members, colour, marker in layers:
        look: dict = {"s": size, "color": colour, "marker": marker, "linewidths": 0}
        ax.scatter(*plane[members & ~held_out].T, alpha=0.2, zorder=1, **look)
        ax.scatter(*plane[members & held_out].T, label=name, zorder=2, **look)
    ax.set(title=title, xticks=[], yticks=[], xlabel="First principal axis", ylabel="Second")
    ax.set_aspect("equal", adjustable="datalim")


def plot_pair_distances(ax: Axes, distances: Array, similar: Array, title: str) -> None:
    """The distances of held-out pairs: the less the two kinds overlap, the better."""
    edges = np.histogram_bin_edges(distances, 25).tolist()
    for members, look in [(similar, geometry.SIMILAR), (~similar, geometry.DISSIMILAR)]:
        ax.hist(distances[members], edges, color=look["color"], alpha=0.6, label=look["label"])
    ax.set(title=title, xlabel="Distance", ylabel="Held-out pairs")


def plot_feature_shares(ax: Axes, features: pd.DataFrame, method: str, *, shown: int = 15) -> None:
    """The largest shares of the distance, against the equal shares of Euclidean distance."""
    top = features.head(shown)
    errors = [np.minimum(top["std"], top["share"]), top["std"]]
    colour = style.method_style(method)["color"]
    ax.barh(range(len(top)), top["share"], xerr=errors, color=colour, error_kw={"linewidth": 0.8})
    ax.axvline(100 / len(features), color=style.GREY, linestyle="--", linewidth=1, label="equal shares")
    ax.set_yticks(range(len(top)), [_name(name) for name in top["feature"]])
    ax.set(xlabel=f"Share of {method}'s squared distance (%)", ylim=(len(top) - 0.5, -0.5))
    ax.legend(loc="lower right")
