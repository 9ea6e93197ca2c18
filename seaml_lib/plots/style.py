"""One look for every figure, and one colour and marker for each method."""

import re
import zlib
from pathlib import Path

import matplotlib.style

from seaml_lib.learners.catalogue import METHODS
from seaml_lib.plots.user_style import apply_sheet

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol.
BLUE = "#0072B2"
VERMILION = "#D55E00"
GREEN = "#009E73"
ORANGE = "#E69F00"
PINK = "#CC79A7"
SKY = "#56B4E9"
BLACK = "#000000"
GREY = "#8C8C8C"
INDIGO = "#332288"
WINE = "#882255"
OLIVE = "#999933"

# The colour and marker of each method, under all its names.
_METHODS: dict[tuple[str, ...], tuple[str, str]] = {
    **{(name,): (method.colour, method.marker) for name, method in METHODS.items()},
    ("fixed-bounds SEAML", "SEAML (fixed bounds)", "SEAML-fixed", "fixed bounds", "fixed"): (WINE, "X"),
    ("Euclidean",): (GREY, "x"),
    ("whitened SEAML",): (ORANGE, "o"),
    ("whitened ITML", "NCA"): (GREEN, "s"),
    ("SVM",): (BLACK, "+"),
    ("PCA",): (OLIVE, "<"),
    ("LDA", "ratio trace"): (BLUE, ">"),
    ("auto", "lanczos", "Newton-Lanczos"): (VERMILION, "o"),
    ("alternating", "accelerated"): (BLUE, "s"),
    ("plain", "alternating (plain)"): (SKY, "D"),
    ("sdp", "cvxpy", "dense"): (GREEN, "^"),
}
_OTHER_COLOURS = (BLUE, GREEN, ORANGE, PINK, SKY, INDIGO, WINE, OLIVE)
_OTHER_MARKERS = "pd8H1234"


def _spelling(name: str) -> str:
    """The name in lower case, with only its letters and digits."""
    return re.sub(r"[\W_]", "", name.casefold())


_STYLES = {_spelling(name): style for names, style in _METHODS.items() for name in names}


def use_style() -> None:
    """Apply our style sheet, and then the one given with `--style`, to every figure drawn from now on."""
    matplotlib.style.use(Path(__file__).with_name("seaml.mplstyle"))
    apply_sheet()


def method_style(name: str) -> dict[str, str]:
    """The `color` and `marker` of a method or solver, as in `ax.plot(x, y, **method_style("ITML"))`.

    Case and punctuation do not matter. An unknown name gets a style that is the same in every run.
    """
    spelling = _spelling(name)
    if spelling in _STYLES:
        colour, marker = _STYLES[spelling]
    else:
        checksum = zlib.crc32(spelling.encode())
        colour = _OTHER_COLOURS[checksum % len(_OTHER_COLOURS)]
        marker = _OTHER_MARKERS[checksum // 256 % len(_OTHER_MARKERS)]
    return {"color": colour, "marker": marker}


def plain_text(text: object) -> str:
    """A user's text made safe for a title, tick or legend: drawn as it is, never as mathematics."""
    escaped = str(text).replace("$", r"\$")
    return "\N{ZERO WIDTH SPACE}" + escaped if escaped.startswith("_") else escaped  # legends skip "_name"
