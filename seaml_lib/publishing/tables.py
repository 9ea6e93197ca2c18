"""A table as CSV, Markdown, LaTeX or HTML. Text in a cell, a heading or a caption always stays text."""

import html
import os
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_float, is_float_dtype, is_integer_dtype, is_numeric_dtype

from seaml_lib.publishing import latex

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_WRITTEN_NUMBER = re.compile(r"[+-]?[\d.,]+([eE][+-]?\d+)?")  # with any decimal mark
_FORMULA = re.compile(r"'*(\s*[=+\-@].|[\t\r])", re.DOTALL)


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run, such as =1+1, has an apostrophe before it."""
    table = flatten(frame).rename(columns=_defuse)
    table = table.apply(lambda column: column if is_numeric_dtype(column) else column.map(_defuse))
    return table.to_csv(index=False, lineterminator="\n")


def read_csv(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read what `to_csv` wrote: only an empty cell is missing, and the apostrophes are taken off."""
    return pd.read_csv(path, keep_default_na=False, na_values=[""]).map(_restore).rename(columns=_restore)


def to_markdown(frame: pd.DataFrame, caption: str = "") -> str:
    (head, *body), sides = _shown(frame, escape_markdown)
    rule = np.where(sides == "r", "---:", "---")
    table = "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *body])
    return f"{escape_markdown(caption)}\n\n{table}" if caption else table


def to_latex(frame: pd.DataFrame, caption: str = "") -> str:
    """`table` environments that fit the pages of a plain article, which needs the booktabs package.

    LaTeX numbers its tables, so a caption loses its own leading "Table 2.".
    """
    return latex.lay_out(*_shown(frame, str), re.sub(r"^Table \d+[.:] ", "", caption))


def to_html(frame: pd.DataFrame) -> str:
    cells, sides = _shown(frame, escape_html)
    styles = np.where(sides == "r", ' style="text-align:right"', "").astype(object)
    head = "".join("<th" + styles + ">" + cells[0] + "</th>")
    body = "".join(f"<tr>{''.join(row)}</tr>\n" for row in "<td" + styles + ">" + cells[1:] + "</td>")
    return f"<table>\n<thead><tr>{head}</tr>\n</thead>\n<tbody>\n{body}</tbody>\n</table>\n"


def escape_html(text: str) -> str:
    """A dollar sign gets an element of its own, so that no pair of them is typeset as mathematics."""
    return html.escape(text).replace("$", "<span>$</span>")


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", html.escape(" ".join(text.split()), quote=False))


def flatten(frame: pd.DataFrame) -> pd.DataFrame:
    """One row of headings, with the index as columns unless it only numbers the rows."""
    headings = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame]
    table = frame.set_axis(headings, axis="columns")
    if frame.index.names == [None] and (frame.empty or is_integer_dtype(frame.index)):
        return table.reset_index(drop=True)
    return table.rename_axis([name or "" for name in frame.index.names]).reset_index(allow_duplicates=True)


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """The cells as they are shown: six significant digits at most, and nothing for a missing value."""
    table = flatten(frame)
    columns = [_column_as_text(column) for _, column in table.items()]
    return pd.DataFrame(zip(*columns, strict=True), columns=table.columns, dtype=object)


def _column_as_text(column: pd.Series) -> list[str]:
    """Pad 5 to 5.00 beside 2.17, so that the points line up, unless the column needs many decimals."""
    cells = [_cell(value) for value in column]
    decimals = max((len(cell.partition(".")[2]) for cell in cells), default=0)
    if not is_float_dtype(column) or decimals > 3 or any("e" in cell for cell in cells):
        return cells
    return ["" if pd.isna(value) else f"{value:.{decimals}f}" for value in column]


def _cell(value: Any) -> str:
    if pd.isna(value) is True:
        return ""
    return f"{value:.6g}" if is_float(value) else str(value)


def _shown(frame: pd.DataFrame, escape: Callable[[str], str]) -> tuple[np.ndarray, np.ndarray]:
    """The escaped cells under their headings, and each column's side: "r" for numbers, else "l"."""
    table = as_text(frame)
    numeric = [all(_NUMBER.fullmatch(cell) for cell in column if cell) for column in table.to_numpy().T]
    return np.vectorize(escape, [object])(np.vstack([table.columns, table])), np.where(numeric, "r", "l")


def _defuse(value: Any) -> Any:
    risky = isinstance(value, str) and _FORMULA.match(value) and not _WRITTEN_NUMBER.fullmatch(value)
    return "'" + value if risky else value


def _restore(value: Any) -> Any:
    return value[1:] if isinstance(value, str) and value.startswith("'") and _FORMULA.match(value) else value
