"""A table as CSV, Markdown, LaTeX or HTML. Text in a cell, a heading or a caption always stays text."""

import html
import os
import re

import pandas as pd
from pandas.api.types import is_numeric_dtype

from seaml_lib.publishing import latex
from seaml_lib.publishing.cells import Column, flatten, shown_columns

_WRITTEN_NUMBER = re.compile(r"[+-]?[\d.,]+([eE][+-]?\d+)?")  # with any decimal mark
_FORMULA = re.compile(r"'*(\s*[=+\-@].|[\t\r])", re.DOTALL)


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run, such as =1+1, has an apostrophe before it."""
    table = flatten(frame).rename(columns=_defuse)
    table = table.apply(lambda column: column if is_numeric_dtype(column) else column.map(_defuse))
    return table.to_csv(index=False, lineterminator="\n")


def read_csv(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read what `to_csv` wrote: only an empty cell is missing, and the apostrophes are taken off."""
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    return table.map(_restore).rename(columns=_restore)


def to_markdown(frame: pd.DataFrame, caption: str = "", *, bold: pd.DataFrame | None = None) -> str:
    """A pipe table under its caption. Cells are bold where `bold` is true."""
    columns = [_markdown_column(column) for column in shown_columns(frame, bold)]
    table = "".join(f"| {' | '.join(row)} |\n" for row in zip(*columns, strict=True))
    if not caption:
        return table
    return f"{escape_markdown(caption)}\n\n{table}"


def to_latex(
    frame: pd.DataFrame, caption: str = "", *, label: str = "", bold: pd.DataFrame | None = None
) -> str:
    """A table for a plain article, which the text can cite as `tab:LABEL`.

    LaTeX numbers its tables, so a caption loses its own leading "Table 2.".
    """
    unnumbered = re.sub(r"^Table \d+[.:] ", "", caption)
    return latex.write_table(shown_columns(frame, bold), unnumbered, label)


def to_html(frame: pd.DataFrame, *, bold: pd.DataFrame | None = None) -> str:
    columns = [_html_column(column) for column in shown_columns(frame, bold)]
    rows = [f"<tr>{''.join(row)}</tr>\n" for row in zip(*columns, strict=True)]
    head = "".join(rows[:1])
    body = "".join(rows[1:])
    return f"<table>\n<thead>{head}</thead>\n<tbody>\n{body}</tbody>\n</table>\n"


def escape_html(text: str) -> str:
    """A dollar sign gets an element of its own, so that no pair of them is typeset as mathematics."""
    return html.escape(text).replace("$", "<span>$</span>")


def escape_markdown(text: str) -> str:
    one_line = " ".join(text.split())
    return re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", html.escape(one_line, quote=False))


def _markdown_column(column: Column) -> list[str]:
    lines = [escape_markdown(column.heading), "---:" if column.numeric else "---"]
    for text, bold in zip(column.cells, column.bold, strict=True):
        cell = escape_markdown(text)
        lines.append(f"**{cell}**" if bold and cell else cell)
    return lines


def _html_column(column: Column) -> list[str]:
    style = ' style="text-align:right"' if column.numeric else ""
    elements = [f"<th{style}>{escape_html(column.heading)}</th>"]
    for text, bold in zip(column.cells, column.bold, strict=True):
        cell = f"<b>{escape_html(text)}</b>" if bold else escape_html(text)
        elements.append(f"<td{style}>{cell}</td>")
    return elements


def _defuse(value: object) -> object:
    if isinstance(value, str) and _FORMULA.match(value) and not _WRITTEN_NUMBER.fullmatch(value):
        return "'" + value
    return value


def _restore(value: object) -> object:
    if isinstance(value, str) and value.startswith("'") and _FORMULA.match(value):
        return value[1:]
    return value
