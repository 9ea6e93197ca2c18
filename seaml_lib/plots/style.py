"""One look for every figure, and one colour and marker for each method."""

import re
import zlib
from pathlib import Path

import matplotlib.style

from seaml_lib.learners.catalogue import METHODS

# From the colour-blind-safe palettes of Okabe and Ito, and of Paul Tol.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PINK, SKY, BLACK, GREY = "#CC79A7", "#56B4E9", "#000000", "#8C8C8C"
INDIGO, WINE, OLIVE = "#332288", "#882255", "#999933"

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
    return re.sub(r"[\W_]", "", name.casefold())


_STYLES = {_spelling(name): style for names, style in _METHODS.items() for name in names}


def use_style() -> None:
    """Apply the style sheet to every figure drawn from now on."""
    matplotlib.style.use(Path(__file__).with_name("seaml.mplstyle"))


def method_style(name: str) -> dict[str, str]:
    """The `color` and `marker` of a method or solver, as in `ax.plot(x, y, **method_style("ITML"))`.

    Case and punctuation do not matter. An unknown name gets a style that is the same in every run.
    """
    draw = zlib.crc32(_spelling(name).encode())
    fallback = _OTHER_COLOURS[draw % len(_OTHER_COLOURS)], _OTHER_MARKERS[(draw >> 8) % len(_OTHER_MARKERS)]
    colour, marker = _STYLES.get(_spelling(name), fallback)
    return {"color": colour, "marker": marker}


def plain_text(text: object) -> str:
    """A user's text made safe for a title, tick or legend: drawn as it is, never as mathematics."""
    escaped = str(text).replace("$", r"\$")
    return "\N{ZERO WIDTH SPACE}" + escaped if escaped.startswith("_") else escaped  # legends skip "_name"
