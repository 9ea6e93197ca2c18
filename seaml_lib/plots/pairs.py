"""Pairs of pictures."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from seaml_lib.linalg import Array
from seaml_lib.plots.style import plain_text


def draw_pair(
    ax: Axes, pictures: Sequence[Array] | Array | None, names: Sequence[str], note: str = ""
) -> None:
    """Two pictures side by side under a note and over their names. With None, just the note and the names."""
    if pictures is not None:
        for picture, left in zip(pictures, (0, 0.51), strict=True):
            ax.imshow(picture, cmap="gray", extent=(left, left + 0.49, 0, 1))
    height = 0.01 if pictures is None else 0.49
    ax.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[], aspect=height, frame_on=False)
    ax.set_xlabel("\n".join(plain_text(name.replace("_", " ")) for name in names), fontsize=7.5)
    ax.set_title(note, fontsize=8)
