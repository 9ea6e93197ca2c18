"""Pairs of pictures, and the plane in which the two-step rule decides."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from seaml_lib.linalg import Array
from seaml_lib.plots.style import GREY, plain_text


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
