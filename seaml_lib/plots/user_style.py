"""The user's own matplotlib style sheet, from `--style`. It is applied after ours, and wins."""

import os
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from seaml_lib.plots import STYLE_VARIABLE
from seaml_lib.plots.resizing import resize

Sheet = dict[Any, Any]  # settings by their names, which matplotlib checks

OUR_FONT_SIZE = 9.5
SLACK_INCHES = 0.02
TEXT_SIZES = (
    "figure.titlesize",
    "axes.titlesize",
    "axes.labelsize",
    "xtick.labelsize",
    "ytick.labelsize",
    "legend.fontsize",
)
# If the sheet has the key on the left, our settings on the right would hide it, so they give way.
GIVING_WAY: dict[str, Sheet] = {
    "font.size": dict.fromkeys(TEXT_SIZES, "medium"),
    "font.sans-serif": {"font.family": "sans-serif"},
    "figure.dpi": {"savefig.dpi": "figure"},
    "figure.facecolor": {"savefig.facecolor": "auto"},
    "figure.figsize": {"savefig.bbox": "standard"},
    "figure.autolayout": {"figure.constrained_layout.use": False},
}
# What a sheet cannot decide for every figure.
LIMITS = {
    "axes.prop_cycle": "colours only what has no colour of its own; each method keeps its colour",
    "savefig.format": "has no effect; figures are always saved as PNG and PDF",
    "backend": "has no effect; figures are always saved as PNG and PDF",
}


def check_sheet(path: Path) -> None:
    """Refuse a sheet with a line that matplotlib would skip, and say what cannot be honoured in full."""
    if not path.is_file():
        raise ValueError(f"There is no style sheet {path}. Give --style a file of matplotlib settings.")
    sheet = read_sheet(path)
    for key, limit in LIMITS.items():
        if key in sheet:
            warnings.warn(f"In {path}, {key} {limit}.", stacklevel=2)


def read_sheet(path: Path) -> Sheet:
    """A sheet's settings. matplotlib's own reader only logs a wrong line, and goes on without it."""
    sheet: Sheet = matplotlib.RcParams()
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError:
        raise ValueError(f"The style sheet {path} is not UTF-8 text.") from None
    for number, line in enumerate(lines, start=1):
        key, _, value = _without_comment(line).partition(":")
        if not key.strip():
            continue
        try:
            sheet[key.strip()] = value.strip().strip('"')
        except (KeyError, ValueError):
            raise ValueError(f"Line {number} of {path} is no setting of matplotlib: {line.strip()}") from None
    return {key: sheet[key] for key in sheet}


def apply_sheet() -> None:
    """Apply the user's sheet, if there is one."""
    sheet = _current_sheet()
    for key, ours in GIVING_WAY.items():
        if key in sheet:
            matplotlib.rcParams.update(ours)
    if sheet.get("font.family") == ["serif"]:
        matplotlib.rcParams["mathtext.fontset"] = "dejavuserif"
    sheet.pop("backend", None)  # the notebook needs its own
    matplotlib.rcParams.update(sheet)


def fit_to_sheet(figure: Figure, name: str) -> None:
    """Give a figure the width of the sheet's `figure.figsize`, if it has one."""
    sheet = _current_sheet()
    if "figure.figsize" not in sheet:
        return
    width = sheet["figure.figsize"][0]
    resize(figure, width, text_scale=matplotlib.rcParams["font.size"] / OUR_FONT_SIZE)
    figure.draw_without_rendering()
    contents = figure.get_tightbbox()
    page = figure.bbox_inches.padded(SLACK_INCHES)
    if not (page.contains(*contents.min) and page.contains(*contents.max)):
        message = f"{name} does not fit in {width:g} inches, and is cut. Give it more width or smaller text."
        warnings.warn(message, stacklevel=2)


def _current_sheet() -> Sheet:
    """The settings of the sheet that `--style` named, through the environment. Empty if there is none."""
    path = os.environ.get(STYLE_VARIABLE)
    return read_sheet(Path(path)) if path else {}


def _without_comment(line: str) -> str:
    """The line up to its first # that is not between double quotes."""
    for position, character in enumerate(line):
        if character == "#" and line.count('"', 0, position) % 2 == 0:
            return line[:position]
    return line
