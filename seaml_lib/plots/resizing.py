"""Give a finished figure another width, such as that of a journal's column, with its text at full size.

Squeezing alone would make the text collide. So panels move into fewer columns, long titles are broken into
lines, and wide legends get more rows.
"""

import re
from collections import defaultdict
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Text

Panel = list[Axes]  # those that share a cell of the grid, as twin axes do

WORD = re.compile(r"(?:\$.*?\$|\S)+")  # a formula counts as one word
STACKED_HEIGHT = 0.8  # of a panel's old height, so that a stack still fits on a page
TITLE_ROOM = 1.05  # times the width of its axes


def resize(figure: Figure, width: float, text_scale: float) -> None:
    """Set the width in inches. `text_scale` is the size of the text beside that which it was drawn for."""
    old_width, old_height = figure.get_size_inches()
    room = width / (old_width * text_scale)  # for text, as a share of what the figure was drawn with
    if room >= 1:
        figure.set_size_inches(width, old_height * width / old_width)
        return
    rows = _rows_of_panels(figure)
    n_panels = sum(map(len, rows))
    old_columns = max(map(len, rows), default=1)
    most_columns = max(1, round(old_columns * room))
    columns_that_fill_rows = [count for count in range(1, most_columns + 1) if n_panels % count == 0]
    columns = max(columns_that_fill_rows)
    height = old_height * text_scale
    if columns < old_columns:
        _stack(figure, rows, columns)
        height *= STACKED_HEIGHT * (n_panels // columns) / len(rows)
    figure.set_size_inches(width, height)
    _wrap_titles(figure)
    for legend in [*figure.legends, *(ax.get_legend() for ax in figure.axes)]:
        if legend is not None and legend.get_window_extent().width > figure.bbox.width:
            _narrow_legend(figure, legend)


def _rows_of_panels(figure: Figure) -> list[list[Panel]]:
    """The panels in reading order. There are none unless they all lie on one grid."""
    grids = set()
    cells: dict[int, dict[int, Panel]] = defaultdict(lambda: defaultdict(list))
    for ax in figure.axes:
        cell = ax.get_subplotspec()
        if cell is not None:
            grids.add(cell.get_gridspec())
            cells[cell.rowspan.start][cell.colspan.start].append(ax)
    if len(grids) != 1:
        return []
    return [[row[column] for column in sorted(row)] for _, row in sorted(cells.items())]


def _stack(figure: Figure, rows: list[list[Panel]], columns: int) -> None:
    """Move the panels onto a new grid with this many columns."""
    for row in rows:
        for panel in row:
            _label_shared_axes(panel[0], first_in_row=row[0][0], in_last_row=rows[-1][0][0])
    panels = [panel for row in rows for panel in row]
    if len(rows) == columns and len(set(map(len, rows))) == 1:
        # Each row becomes a column, so that the panels of one experiment stay together.
        panels = [panel for column in zip(*rows, strict=True) for panel in column]
    grid = figure.add_gridspec(len(panels) // columns, columns)
    for position, panel in enumerate(panels):
        for ax in panel:
            ax.set_subplotspec(grid[position])


def _label_shared_axes(ax: Axes, first_in_row: Axes, in_last_row: Axes) -> None:
    """Give ``ax`` the tick and axis labels that it left to the neighbours with which it shares an axis."""
    if ax.get_shared_y_axes().joined(ax, first_in_row):
        ax.tick_params(labelleft=True)
        ax.set_ylabel(ax.get_ylabel() or first_in_row.get_ylabel())
    if len(ax.get_shared_x_axes().get_siblings(ax)) > 1:
        ax.tick_params(labelbottom=True)
    if ax.get_shared_x_axes().joined(ax, in_last_row):
        ax.set_xlabel(ax.get_xlabel() or in_last_row.get_xlabel())


def _wrap_titles(figure: Figure) -> None:
    """Break each title and x label into lines that fit the figure, or its own axes."""
    figure.draw_without_rendering()  # lays the axes out, so that their widths are known
    for text in figure.texts:
        if text.get_rotation() == 0:
            _wrap(text, figure.bbox.width)
    for ax in figure.axes:
        # Titles are the only texts of an axes that it does not list in `texts`.
        titles = [child for child in ax.get_children() if isinstance(child, Text) and child not in ax.texts]
        for text in [*titles, ax.xaxis.label]:
            _wrap(text, TITLE_ROOM * ax.bbox.width)


def _wrap(text: Text, pixels: float) -> None:
    """Break a text into lines that are at most this wide."""
    if text.get_window_extent().width <= pixels:
        return
    lines = []
    for old_line in text.get_text().splitlines():
        words = WORD.findall(old_line) or [""]
        lines.append(words[0])
        for word in words[1:]:
            text.set_text(f"{lines[-1]} {word}")
            if text.get_window_extent().width <= pixels:
                lines[-1] = text.get_text()
            else:
                lines.append(word)
    text.set_text("\n".join(lines))


def _narrow_legend(figure: Figure, legend: Legend) -> None:
    """Draw a legend again below the panels, in as many columns as fit."""
    labels = [text.get_text() for text in legend.get_texts()]
    handles: dict[str, Any] = dict(zip(labels, legend.legend_handles, strict=True))
    for ax in figure.axes:  # a legend's own copy of an error bar has lost its marker
        originals, their_labels = ax.get_legend_handles_labels()
        handles.update(zip(their_labels, originals, strict=True))
    title = legend.get_title().get_text()
    for columns in range(len(labels), 0, -1):
        legend.remove()
        entries = [handles[label] for label in labels]
        legend = figure.legend(entries, labels, title=title, ncols=columns, loc="outside lower center")
        if legend.get_window_extent().width <= figure.bbox.width:
            break
    width, height = figure.get_size_inches()
    figure.set_size_inches(width, height + legend.get_window_extent().height / figure.dpi)
