"""A table as LaTeX that an author can edit: plain cells in `booktabs` rules, with a caption and a label.

LaTeX does the layout. This module only chooses the environment, by counting characters.
"""

import re
from html.entities import name2codepoint
from statistics import fmean

from seaml_lib.publishing.cells import Column

# What the text block of a plain article holds in \small type. A character is the width of a digit.
LINE_CHARACTERS = 75
PAGE_LINES = 48
GAP_CHARACTERS = 1.5  # between two columns
LONGEST_WORD = 18  # a longer one may break

_BREAK = "\N{ZERO WIDTH SPACE}"
_RAGGED = r"\raggedright\arraybackslash"
# HTML and TeX give these symbols the same names.
_SYMBOLS = "times le ge ne alpha beta gamma delta epsilon kappa lambda mu rho sigma tau Delta Sigma"
_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        **{chr(name2codepoint[name]): f"$\\{name}$" for name in _SYMBOLS.split()},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "[": "{[}",  # after a row's \\, a bare [ or * would be read as its option
        "]": "{]}",
        "*": "{*}",
        "±": r"$\pm$",
        "≈": r"$\approx$",
        "∞": r"$\infty$",
        "\N{MINUS SIGN}": "$-$",
        "\N{NO-BREAK SPACE}": r"\,",
        _BREAK: r"\allowbreak{}",
    }
)


def write_table(columns: list[Column], caption: str, label: str) -> str:
    """The table, after a comment that names the packages it needs.

    Columns that do not fit side by side go to further tables, each of which repeats the first column.
    """
    first, *others = _side_by_side(columns)
    tables = [_environment(first, _title(caption, label))]
    tables += [_environment(part, _title("Continued.", "")) for part in others]
    text = "\n".join(tables)
    packages = ["booktabs"]
    if r"\begin{tabularx}" in text:
        packages.append("tabularx")
    if r"\begin{longtable}" in text:
        packages += ["array", "longtable"]
    return f"% Needs \\usepackage{{{','.join(packages)}}}\n{text}"


def _side_by_side(columns: list[Column]) -> list[list[Column]]:
    """Groups of columns that fit on a line once their text has wrapped."""
    row_names, *others = columns
    groups = [[row_names]]
    for column in others:
        least = sum(map(_least_width, [*groups[-1], column]))
        if least > LINE_CHARACTERS and len(groups[-1]) > 1:
            groups.append([row_names])
        groups[-1].append(column)
    return groups


def _environment(columns: list[Column], title: str) -> str:
    """A `longtable` if it needs more than a page, a `tabularx` if its text must wrap, else a `tabular`."""
    widths = _widths(columns)
    heading, *rows = _rows(columns)
    head = f"\\toprule\n{heading}\\midrule\n"
    body = "".join(rows) + "\\bottomrule\n"
    wraps = sum(map(_full_width, columns)) > LINE_CHARACTERS
    sides = "".join("r" if column.numeric else "l" for column in columns)
    if _count_lines(columns, widths) + len(title) / LINE_CHARACTERS > PAGE_LINES:
        if wraps:
            sides = "".join(_paragraph_column(width / sum(widths)) for width in widths)
        title_row = f"{title}\\\\\n" if title else ""
        table = f"\\begin{{longtable}}{{{sides}}}\n{title_row}{head}\\endfirsthead\n{head}\\endhead\n{body}"
        return f"{{\\small\\setlength{{\\tabcolsep}}{{3pt}}\n{table}\\end{{longtable}}}}\n"
    if wraps:
        text_widths = [width - GAP_CHARACTERS for width in widths]
        sides = "".join(_stretching_column(width / fmean(text_widths)) for width in text_widths)
        table = f"\\begin{{tabularx}}{{\\linewidth}}{{{sides}}}\n{head}{body}\\end{{tabularx}}"
    else:
        table = f"\\begin{{tabular}}{{{sides}}}\n{head}{body}\\end{{tabular}}"
    start = f"\\begin{{table}}\n\\centering\n{title}\\smallskip\n\\small\\setlength{{\\tabcolsep}}{{3pt}}"
    return f"{start}\n{table}\n\\end{{table}}\n"


def _stretching_column(weight: float) -> str:
    return f"%\n  >{{\\hsize={_rounded_down(weight)}\\hsize{_RAGGED}}}X"


def _paragraph_column(share: float) -> str:
    return f"%\n  >{{{_RAGGED}}}p{{\\dimexpr {_rounded_down(share)}\\linewidth-2\\tabcolsep}}"


def _rounded_down(value: float) -> float:
    """Rounded up, the widths could add up to more than the line."""
    return int(value * 1000) / 1000


def _title(caption: str, label: str) -> str:
    title = f"\\caption{{{_escape(caption)}}}" if caption else ""
    if caption and label:
        title += f"\\label{{tab:{label}}}"
    return title


def _rows(columns: list[Column]) -> list[str]:
    """The line of headings, and then a line for each row."""
    written = [[_escape(column.heading), *map(_cell, column.cells, column.bold)] for column in columns]
    return [" & ".join(row) + " \\\\\n" for row in zip(*written, strict=True)]


def _cell(text: str, bold: bool) -> str:
    return f"\\textbf{{{_escape(text)}}}" if bold else _escape(text)


def _escape(text: str) -> str:
    return _breakable(text).translate(_ESCAPES)


def _breakable(text: str) -> str:
    """One line, in which a very long word may break and a "±" stays with the number after it."""
    line = " ".join(text.split())
    line = re.sub(rf"(\S{{{LONGEST_WORD}}})(?=\S)", rf"\1{_BREAK}", line)
    return line.replace("± ", "±\N{NO-BREAK SPACE}")


def _widths(columns: list[Column]) -> list[float]:
    """Each column's characters. As in a browser, the spare room goes to the columns that would wrap most."""
    least = [_least_width(column) for column in columns]
    wanted = [_full_width(column) - _least_width(column) for column in columns]
    spare = max(LINE_CHARACTERS - sum(least), 0)
    granted = min(spare / max(sum(wanted), 1), 1)
    return [width + granted * more for width, more in zip(least, wanted, strict=True)]


def _full_width(column: Column) -> float:
    return max(1, *map(_width, column.texts)) + GAP_CHARACTERS


def _least_width(column: Column) -> float:
    words = re.split(f"[ {_BREAK}]|(?<=-)", _breakable(" ".join(column.texts)))
    return max(1, *map(_width, words)) + GAP_CHARACTERS


def _width(text: str) -> float:
    """About how many digits are as wide as the text."""
    wide = sum(character.isupper() or character in "mw±%" for character in text)
    narrow = sum(character in " .,:;[]()-fijl" for character in text)
    return len(text) + 0.55 * wide - 0.3 * narrow


def _count_lines(columns: list[Column], widths: list[float]) -> int:
    """About how many lines the table takes. Ragged text fills four fifths of its column."""
    lines = 0
    for row in zip(*(column.texts for column in columns), strict=True):
        fills = [_width(text) / width for text, width in zip(row, widths, strict=True)]
        lines += 1 if max(fills) <= 1 else int(max(fills) / 0.8) + 1
    return lines
