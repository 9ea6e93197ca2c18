"""Redrawing one figure quickly. Ticks and titles cost the most, so they are kept as a bitmap."""

import io
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image


class Canvas:
    """An off-screen figure with a fixed layout, whose contents are replaced for each frame."""

    def __init__(self, size: tuple[float, float], dpi: float = 100) -> None:
        self.figure = Figure(figsize=size, dpi=dpi)
        self.figure.set_layout_engine("none")
        self._agg = FigureCanvasAgg(self.figure)
        self._frames: dict[Axes, tuple[Any, ...]] = {}
        self._moving: list[Axes] = []
        self._steady: Any = None  # the legends, and the axes whose limits have never changed
        self._background: Any = None  # those and the other axes

    def clear(self) -> None:
        """Remove what was drawn, and keep the axes: ``Axes.clear`` would rebuild every tick."""
        for ax in self.figure.axes:
            for artist in _contents(ax):
                artist.remove()

    def png(self) -> bytes:
        contents = [artist for ax in self.figure.axes for artist in _contents(ax)]
        # Axis lines are painted with the contents, or shaded regions would cover them.
        contents += [spine for ax in self.figure.axes for spine in ax.spines.values() if spine.get_visible()]
        for artist in contents:
            artist.set_visible(False)
        self._paint_background()
        for artist in sorted(contents, key=lambda artist: artist.get_zorder()):
            artist.set_visible(True)
            self.figure.draw_artist(artist)
        file = io.BytesIO()
        pixels = Image.fromarray(np.asarray(self._agg.buffer_rgba())).convert("RGB")
        pixels.save(file, "png", compress_level=1)
        return file.getvalue()

    def _paint_background(self) -> None:
        frames = {ax: (ax.get_xlim(), ax.get_ylim()) for ax in self.figure.axes}
        if frames == self._frames:
            self._agg.restore_region(self._background)
            return
        started = [ax for ax in self._frames if frames[ax] != self._frames[ax] and ax not in self._moving]
        if started or self._steady is None:
            self._moving += started
            for ax in started:
                ax.set_animated(True)  # which leaves it out of a full draw
            self._agg.draw()
            self._steady = self._agg.copy_from_bbox(self.figure.bbox)
        self._agg.restore_region(self._steady)
        for ax in self._moving:
            self.figure.draw_artist(ax)
        self._frames, self._background = frames, self._agg.copy_from_bbox(self.figure.bbox)


def _contents(ax: Axes) -> list[Artist]:
    return [*ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists]
