"""A table as CSV, Markdown, LaTeX or HTML. Text in a cell, a heading or a caption always stays text."""

import html
import os
import re
from collections.abc import Callable
from typing import Any

import pandas as pd
from pandas.api.types import is_float, is_float_dtype, is_integer_dtype, is_numeric_dtype

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_FORMULA = re.compile(r"'*(\s*[=+\-@].|[\t\r])", re.DOTALL)
_LATEX = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {
        character: f"${command}$"
        for character, command in {
            "\N{PLUS-MINUS SIGN}": r"\pm",
            "\N{MULTIPLICATION SIGN}": r"\times",
            "\N{MINUS SIGN}": "-",
            "\N{LESS-THAN OR EQUAL TO}": r"\le",
            "\N{GREATER-THAN OR EQUAL TO}": r"\ge",
            "\N{ALMOST EQUAL TO}": r"\approx",
            "\N{GREEK SMALL LETTER GAMMA}": r"\gamma",
            "\N{GREEK SMALL LETTER DELTA}": r"\delta",
            "\N{GREEK SMALL LETTER LAMDA}": r"\lambda",
            "\N{GREEK SMALL LETTER RHO}": r"\rho",
            "\N{GREEK CAPITAL LETTER DELTA}": r"\Delta",
        }.items()
    }
)


def to_csv(frame: pd.DataFrame) -> str:
    """CSV in which text that a spreadsheet would run, such as =1+1, has an apostrophe before it."""
    table = flatten(frame).rename(columns=_defuse)
    table = table.apply(lambda column: column if is_numeric_dtype(column) else column.map(_defuse))
    return table.to_csv(index=False, lineterminator="\n")


def read_csv(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read what `to_csv` wrote: only an empty cell is missing, and the apostrophes are taken off."""
    return pd.read_csv(path, keep_default_na=False, na_values=[""]).map(_restore).rename(columns=_restore)


def to_markdown(frame: pd.DataFrame, caption: str = "") -> str:
    head, *body = _rows(frame, escape_markdown)
    rule = ["---:" if right else "---" for right in _right_aligned(frame)]
    table = "".join(f"| {' | '.join(row)} |\n" for row in [head, rule, *body])
    return f"{escape_markdown(caption)}\n\n{table}" if caption else table


def to_latex(frame: pd.DataFrame, caption: str = "") -> str:
    """A `table` environment, which needs the booktabs package."""
    head, *body = (" & ".join(row) + r" \\" for row in _rows(frame, escape_latex))
    columns = "".join("r" if right else "l" for right in _right_aligned(frame))
    lines = [r"\begin{table}", r"\centering"]
    if caption:
        lines.append(rf"\caption{{{escape_latex(caption)}}}")
    lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", r"\end{table}", ""])


def to_html(frame: pd.DataFrame) -> str:
    head, *body = _rows(frame, escape_html)
    sides = [' style="text-align:right"' if right else "" for right in _right_aligned(frame)]

    def line(tag: str, row: list[str]) -> str:
        cells = (f"<{tag}{side}>{cell}</{tag}>" for side, cell in zip(sides, row, strict=True))
        return f"<tr>{''.join(cells)}</tr>\n"

    rows = "".join(line("td", row) for row in body)
    return f"<table>\n<thead>{line('th', head)}</thead>\n<tbody>\n{rows}</tbody>\n</table>\n"


def escape_html(text: str) -> str:
    """A dollar sign gets an element of its own, so that no pair of them is typeset as mathematics."""
    return html.escape(text).replace("$", "<span>$</span>")


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", html.escape(" ".join(text.split()), quote=False))


def escape_latex(text: str) -> str:
    return " ".join(text.split()).translate(_LATEX)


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


def _rows(frame: pd.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    table = as_text(frame)
    return [[escape(cell) for cell in row] for row in [list(table.columns), *table.to_numpy().tolist()]]


def _right_aligned(frame: pd.DataFrame) -> list[bool]:
    columns = as_text(frame).to_numpy().T
    return [all(_NUMBER.fullmatch(cell) for cell in column if cell) for column in columns]


def _defuse(value: Any) -> Any:
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return "'" + value if risky else value


def _restore(value: Any) -> Any:
    return value[1:] if isinstance(value, str) and value.startswith("'") and _FORMULA.match(value) else value
