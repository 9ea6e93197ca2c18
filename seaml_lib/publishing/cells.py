"""A DataFrame as the text that a reader sees, which is the same in Markdown, HTML and LaTeX."""

import re
from collections.abc import Hashable
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_float, is_float_dtype, is_integer_dtype, is_scalar

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_MOST_PADDED_DECIMALS = 3


@dataclass(frozen=True)
class Column:
    heading: str
    cells: list[str]
    bold: list[bool]

    @property
    def texts(self) -> list[str]:
        return [self.heading, *self.cells]

    @property
    def numeric(self) -> bool:
        """Whether it holds only numbers, which are aligned to the right."""
        return all(_NUMBER.fullmatch(cell) for cell in self.cells if cell)


def shown_columns(frame: pd.DataFrame, bold: pd.DataFrame | None = None) -> list[Column]:
    """The columns as text. `bold` has a row for each row, and is true under the headings of the winners."""
    marks = {} if bold is None else {_heading(name): column for name, column in bold.items()}
    columns = []
    for heading, cells in as_text(frame).items():
        marked = marks.get(str(heading), [False] * len(cells))
        is_bold = [bool(pd.notna(mark) and mark) for mark in marked]
        if len(is_bold) != len(cells):
            raise ValueError(f"bold has {len(is_bold)} rows, and the table has {len(cells)}.")
        columns.append(Column(str(heading), list(cells), is_bold))
    return columns


def flatten(frame: pd.DataFrame) -> pd.DataFrame:
    """One row of headings, with the index as columns unless it only numbers the rows."""
    table = frame.set_axis([_heading(name) for name in frame], axis="columns")
    unnamed = frame.index.names == [None]
    if unnamed and (frame.empty or is_integer_dtype(frame.index)):
        return table.reset_index(drop=True)
    index_headings = [name or "" for name in frame.index.names]
    return table.rename_axis(index_headings).reset_index(allow_duplicates=True)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """The cells as they are shown: six significant digits at most, and nothing for a missing value."""
    table = flatten(frame)
    columns = [_column_as_text(column) for _, column in table.items()]
    return pd.DataFrame(zip(*columns, strict=True), columns=table.columns, dtype=object)


def _heading(name: Hashable) -> str:
    if isinstance(name, tuple):
        return " ".join(map(str, name)).strip()
    return str(name)


def _column_as_text(column: pd.Series) -> list[str]:
    """Pad 5 to 5.00 beside 2.17, so that the points line up, unless the column needs many decimals."""
    cells = [_cell_as_text(value) for value in column]
    decimals = max((len(cell.partition(".")[2]) for cell in cells), default=0)
    has_exponents = any("e" in cell for cell in cells)
    if not is_float_dtype(column) or decimals > _MOST_PADDED_DECIMALS or has_exponents:
        return cells
    return ["" if pd.isna(value) else f"{value:.{decimals}f}" for value in column]


def _cell_as_text(value: object) -> str:
    if is_scalar(value) and pd.isna([value]).all():
        return ""
    if is_float(value):
        return f"{value:.6g}"
    return str(value)
