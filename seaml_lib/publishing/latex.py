"""Lay a table out so that it fits the page of a plain LaTeX article, with no package but booktabs."""

import re
import textwrap
from html.entities import name2codepoint
from pathlib import Path

import jinja2
import numpy as np

WIDTH, HEIGHT = 345, 470  # points: an article's text block, less a margin for the estimate of the height
# Tried in turn: the font size, its em and the gap between columns (in points), and how "mean ± sd" is set.
# The first is for tables that need no wrapping. Type below 7 points would not be legible.
STYLES = [(10, 10, 12, " ± "), (8, 8.5, 10, "±"), (8, 8.5, 5, "±"), (7, 8, 5, "±"), (7, 8, 5, " ±")]
# Upper bounds on the widths of Computer Modern's characters, in ems. Any other takes 0.84.
_GROUPS = {0.28: ".,:;'il[]", 0.34: " -fj", 0.4: "()rstI", 0.5: "0123456789acegoz", 0.56: "bdhknpquvxy"}
_GROUPS |= {0.69: "EFJLPSZ", 0.78: "±ABCDHKNOQRTUVXY", 1.03: "MW—→∞"}
_EMS = {character: ems for ems, group in _GROUPS.items() for character in group}
_BREAK = "\N{ZERO WIDTH SPACE}"
# HTML and TeX give these symbols the same names.
_SYMBOLS = "times le ge ne alpha beta gamma delta epsilon kappa lambda mu rho sigma tau Delta Sigma"
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "≈": r"$\approx$", "∞": r"$\infty$", "\N{MINUS SIGN}": "$-$", _BREAK: r"\allowbreak{}"}
    | {chr(name2codepoint[name]): f"$\\{name}$" for name in _SYMBOLS.split()}
)


def lay_out(cells: np.ndarray, sides: np.ndarray, caption: str) -> str:
    """One `table` for each page. `cells` starts with the headings; `sides` has "l" or "r" for each column.

    Text wraps before the type shrinks. Columns that still do not fit go to a second table.
    """
    for size, em, gap, plus_minus in STYLES:
        texts = np.vectorize(_tidy, [object])(cells, plus_minus)
        widths, words = (em * np.vectorize(measure, [float])(texts) for measure in (_ems, _longest_word))
        most, room = widths.max(axis=0), WIDTH - gap * len(sides)
        least = most if size == 10 else words.max(axis=0)
        if least.sum() <= room:
            break
    else:  # each half keeps the first column, which names the rows
        left, right = (np.r_[0, half] for half in np.array_split(range(1, len(sides)), 2))
        return lay_out(cells[:, left], sides[left], caption) + lay_out(cells[:, right], sides[right], "")
    # As in a browser, the spare room goes to the columns that would wrap most.
    limits = least + (most - least) * (room - least.sum()) / max((most - least).sum(), 1)
    boxes, lines = np.vectorize(_box, [object, int])(texts, widths, limits, sides)
    head, *heights = lines.max(axis=1, initial=1) * (size + 2)
    page = (np.cumsum(heights) + len(caption) / 5) // max(HEIGHT - head - max(heights, default=0), 1)
    pages = np.split(boxes[1:], np.flatnonzero(np.diff(page)) + 1)
    caption = _tidy(caption).translate(_ESCAPES)
    template = jinja2.Template(Path(__file__).with_name("table.tex.jinja").read_text(), trim_blocks=True)
    return template.render(head=boxes[0], pages=pages, caption=caption, sides=sides, size=size, gap=gap)


def _tidy(text: str, plus_minus: str = " ± ") -> str:
    """One line, in which a word too long for any column may break."""
    return re.sub(r"(\S{18})(?=\S)", rf"\1{_BREAK}", " ".join(text.split()).replace(" ± ", plus_minus))


def _ems(text: str) -> float:
    return sum(_EMS.get(character, 0.84) for character in text)


def _longest_word(text: str) -> float:
    return max(map(_ems, re.split(f"[ {_BREAK}]", text)))


def _box(text: str, width: float, limit: float, side: str) -> tuple[str, int]:
    """A cell's LaTeX, and about how many lines it takes."""
    if width <= limit:
        return text.translate(_ESCAPES), 1
    ragged = r"\raggedleft" if side == "r" else r"\raggedright"
    box = rf"\parbox[t]{{{limit:.1f}pt}}{{{ragged} {text.translate(_ESCAPES)}\strut}}"
    return box, len(textwrap.wrap(text, max(1, int(len(text) * limit / width))))
