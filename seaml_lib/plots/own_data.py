"""The figures of the "your own data" notebook. Class and feature names are drawn as they are."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from seaml_lib.plots.geometry import DISSIMILAR, SIMILAR
from seaml_lib.plots.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PINK,
    SKY,
    VERMILION,
    method_style,
    plain_text,
)

_CLASS_STYLES = list(zip((BLUE, VERMILION, GREEN, ORANGE, PINK, SKY, BLACK), "os^Dv<P", strict=True))
MAX_POINTS = 1_500


def _name(text: object) -> str:
    line = " ".join(str(text).split())
    return plain_text(line if len(line) <= 32 else f"{line[:20]}...{line[-9:]}")


def plot_gains(ax: Axes, scores: pd.DataFrame, baseline: str) -> None:
    """Each method's gain over the baseline, with its margin. A bar that crosses zero proves nothing."""
    is_other_baseline = scores["method"].str.startswith("Euclidean") & (scores["method"] != baseline)
    rows = scores[~is_other_baseline].dropna(subset="mean").to_dict("records")
    for position, row in enumerate(rows):
        style = method_style(row["method"].partition(",")[0])
        ax.errorbar(
            row["gain"], position, xerr=row["margin"], capsize=2, color=style["color"], marker=style["marker"]
        )
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    ax.set_yticks(range(len(rows)), [f"{row['method']}  {row['mean']:5.1f}%" for row in rows])
    ax.set(xlabel=f"Gain in accuracy over \u201c{baseline}\u201d (points)", ylim=(len(rows) - 0.5, -0.5))


def principal_plane(points: np.ndarray) -> np.ndarray:
    """The two leading principal coordinates, with signs that do not depend on the BLAS."""
    left, spread, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    plane = np.column_stack([left[:, :2] * spread[:2], np.zeros(len(points))])[:, :2]
    return plane * np.where((plane**3).sum(axis=0) < 0, -1, 1)


def plot_embedding(
    ax: Axes, plane: np.ndarray, classes: np.ndarray, held_out: np.ndarray, title: str
) -> None:
    """Held-out rows solid and training rows faint. Only the largest classes get a colour."""
    largest = pd.Series(classes).value_counts().index[: len(_CLASS_STYLES)]
    layers = [
        (_name(name), classes == name, *style)
        for name, style in zip(sorted(largest), _CLASS_STYLES, strict=False)
    ]
    if (rest := ~np.isin(classes, largest)).any():
        layers.append(("other classes", rest, GREY, "."))
    size = 18 if len(plane) < 500 else 9
    for name, members, colour, marker in layers:
        for rows, alpha, label, layer in [
            (members & ~held_out, 0.2, None, 1),
            (members & held_out, 1, name, 2),
        ]:
            x, y = plane[rows].T
            ax.scatter(x, y, size, color=colour, marker=marker, lw=0, alpha=alpha, label=label, zorder=layer)
    ax.set(title=title, xticks=[], yticks=[], xlabel="First principal axis", ylabel="Second")
    ax.set_aspect("equal", adjustable="datalim")


def plot_pair_distances(ax: Axes, distances: np.ndarray, similar: np.ndarray, title: str) -> None:
    """The distances of held-out pairs: the less the two kinds overlap, the better."""
    edges = np.histogram_bin_edges(distances, 25).tolist()
    for members, style in [(similar, SIMILAR), (~similar, DISSIMILAR)]:
        ax.hist(distances[members], edges, color=style["color"], alpha=0.6, label=style["label"])
    ax.set(title=title, xlabel="Distance", ylabel="Held-out pairs")


def plot_feature_shares(ax: Axes, features: pd.DataFrame, method: str, *, shown: int = 15) -> None:
    """The largest shares of the distance, against the equal shares of Euclidean distance."""
    top = features.head(shown)
    errors = [np.minimum(top["std"], top["share"]), top["std"]]
    ax.barh(
        range(len(top)),
        top["share"],
        xerr=errors,
        color=method_style(method)["color"],
        ecolor=BLACK,
        error_kw={"linewidth": 0.8},
    )
    ax.axvline(100 / len(features), color=GREY, linestyle="--", linewidth=1, label="equal shares")
    ax.set_yticks(range(len(top)), [_name(name) for name in top["feature"]])
    ax.set(xlabel=f"Share of {method}'s squared distance (%)", ylim=(len(top) - 0.5, -0.5))
    ax.legend(loc="lower right")
