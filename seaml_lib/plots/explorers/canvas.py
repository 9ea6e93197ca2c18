"""Redrawing one figure quickly. Ticks and titles cost the most, so they are kept as bitmaps.

A frame has three layers. The steady one holds the legends, and the axes whose limits have never changed.
The background adds the other axes, and is painted again when their limits change. The contents go on top.
"""

import io

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image


class Canvas:
    """An off-screen figure with a fixed layout, whose contents are replaced for each frame."""

    def __init__(self, size: tuple[float, float]) -> None:
        self.figure = Figure(figsize=size, dpi=100)
        self.figure.set_layout_engine("none")
        self._agg = FigureCanvasAgg(self.figure)
        self._limits: dict[Axes, tuple[float, float, float, float]] = {}  # as they are in the background
        self._moving: list[Axes] = []

    def clear(self) -> None:
        """Remove what was drawn, and keep the axes: ``Axes.clear`` would rebuild every tick."""
        for artist in self._contents():
            artist.remove()

    def png(self) -> bytes:
        """The present frame as the bytes of a PNG file."""
        # Axis lines are painted with the contents, or shaded regions would cover them.
        spines = [spine for ax in self.figure.axes for spine in ax.spines.values() if spine.get_visible()]
        on_top = [*self._contents(), *spines]
        for artist in on_top:
            artist.set_visible(False)
        self._paint_background()
        for artist in sorted(on_top, key=lambda artist: artist.get_zorder()):
            artist.set_visible(True)
            self.figure.draw_artist(artist)

        file = io.BytesIO()
        pixels = Image.fromarray(np.asarray(self._agg.buffer_rgba())).convert("RGB")
        pixels.save(file, "png", compress_level=1)
        return file.getvalue()

    def _contents(self) -> list[Artist]:
        """Everything that is drawn inside the axes, which each frame replaces."""
        artists: list[Artist] = []
        for ax in self.figure.axes:
            artists += [*ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.artists]
        return artists

    def _paint_background(self) -> None:
        """Paint the ticks, titles and legends, from a stored bitmap unless some axes' limits changed."""
        limits = {ax: (*ax.get_xlim(), *ax.get_ylim()) for ax in self.figure.axes}
        if limits == self._limits:
            self._agg.restore_region(self._background)
            return
        changed = [ax for ax in self._limits if limits[ax] != self._limits[ax]]
        newly_moving = [ax for ax in changed if ax not in self._moving]
        is_first_frame = not self._limits
        if newly_moving or is_first_frame:
            self._moving += newly_moving
            self._keep_steady_layer()
        self._agg.restore_region(self._steady)
        for ax in self._moving:
            self.figure.draw_artist(ax)
        self._limits = limits
        self._background: object = self._agg.copy_from_bbox(self.figure.bbox)

    def _keep_steady_layer(self) -> None:
        """Store a bitmap of the figure without the axes whose limits change."""
        for ax in self._moving:
            ax.set_animated(True)  # which leaves it out of a full draw
        self._agg.draw()
        self._steady: object = self._agg.copy_from_bbox(self.figure.bbox)
