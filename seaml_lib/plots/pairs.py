"""Pairs of pictures, and the plane in which the two-step rule decides."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from seaml_lib.experiments.verification import Outcome
from seaml_lib.linalg import Array
from seaml_lib.plots.style import BLUE, GREY, VERMILION, plain_text


def draw_pair(
    ax: Axes, pictures: Sequence[Array] | Array | None, names: Sequence[str], note: str = ""
) -> None:
    """Two pictures side by side over their names, or an empty frame if there are no pictures."""
    if pictures is None:
        ax.text(0.5, 0.5, "photographs\nunavailable", ha="center", va="center", color=GREY)
    else:
        for picture, left in zip(pictures, (0, 0.51), strict=True):
            ax.imshow(picture, cmap="gray", extent=(left, left + 0.49, 0, 1))
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[], aspect=0.49)
    ax.spines[:].set(visible=pictures is None, color=GREY)
    ax.set_xlabel("\n".join(plain_text(name.replace("_", " ")) for name in names), fontsize=7.5)
    ax.set_title(note, fontsize=8)


def draw_two_step_rule(ax: Axes, outcomes: Sequence[Outcome]) -> None:
    """All test pairs, before against after learning in units of b, marking those that the rule changes."""
    before = np.concatenate([each.before[each.test] / each.threshold for each in outcomes])
    after = np.concatenate([each.after[each.test] / each.threshold for each in outcomes])
    plain = np.concatenate([each.right[each.test] for each in outcomes])
    ruled = np.concatenate([each.two_step().right[each.test] for each in outcomes])
    ax.scatter(before, after, s=3, color="0.8", linewidths=0, rasterized=True)
    for name, shown, colour, marker in (
        ("rescued", ruled & ~plain, BLUE, "+"),
        ("spoiled", plain & ~ruled, VERMILION, "x"),
    ):
        label = f"{shown.sum()} {name}"
        ax.scatter(
            before[shown], after[shown], s=12, color=colour, marker=marker, linewidths=0.5, label=label
        )
    ax.axhline(1, color="black", linewidth=0.8)
    ax.axline((0, 0), slope=1, color="black", linewidth=0.8, linestyle="--")
    ax.set(xlim=(0, 1.05 * before.max()), ylim=(0, 2), xlabel="distance before / b")
    ax.legend(loc="lower right", handletextpad=0, borderaxespad=0.1)
