"""The playground: a widget that solves its problems in the browser, and so also runs as a static page."""

import json
import re
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
from traitlets import Dict

from seaml_lib.bounds import AdaptiveBounds, BoundRule, DrawnBounds, FixedBounds
from seaml_lib.checks import as_finite_floats, as_labels, check_choice, class_codes
from seaml_lib.files import write_text

SETTINGS = json.loads(Path(__file__).with_name("settings.json").read_bytes())
# A page opened from disk may not import files, so the modules are joined into one. Their top-level names
# must therefore differ, and only functions may use what is imported.
_FILES = [path for path in Path(__file__).parent.rglob("*.js") if path.parent.name != ".ipynb_checkpoints"]
_MODULES = re.sub(r"(?m)^import [^;]+;\n", "", "\n".join(path.read_text("utf-8") for path in sorted(_FILES)))
_RULES: dict[str, type] = {"adaptive": AdaptiveBounds, "fixed": FixedBounds, "freehand": DrawnBounds}


class Playground(anywidget.AnyWidget):
    """Points and bound curves to drag, with the metric learned again in the browser at every move.

    A second view shows the trace ratio from three dimensions to two. Choose the playground to get a feel for
    the methods or to draw a rule of your own. For more features, use ``MetricExplorer`` or
    ``TraceRatioExplorer``.

    Parameters
    ----------
    X : array of shape (n_samples, 2) or (n_samples, 3), optional
        Your own points in place of a preset, 800 at most. Every second row of each class is held out. Two
        features open the bounds, and three the trace ratio.
    y : array of shape (n_samples,), optional
        Their labels, of two to six classes.
    **settings
        Where to start; see ``set``.

    Attributes
    ----------
    state : dict
        Every setting, as it is on the screen. ``Playground(**state)`` restores it. Change it with ``set``.
    result : dict
        What the browser last computed. It is empty until the widget is on a screen, and arrives between the
        runs of cells. The bounds give ``metric``, ``objective``, ``gap``, ``accuracy``, ``points``,
        ``pairs``, ``bounds`` and ``multipliers``. The trace ratio gives ``A``, ``B``, ``rho``, ``f``,
        ``root``, ``ratio``, ``lda_ratio``, ``accuracy`` and ``points``.

    References
    ----------
    Wang, Zuo, Zhang and Li, "Shrinkage Expansion Adaptive Metric Learning", ECCV 2014.

    Examples
    --------
    >>> playground = Playground(data="shelves", bounds="fixed", upper=2)
    >>> playground.rule
    FixedBounds(upper=2.0, lower=None)
    >>> playground.set(view="trace_ratio", steps=2)
    >>> playground.state["steps"]
    2
    """

    _esm = f"const SETTINGS = {json.dumps(SETTINGS)};\n" + _MODULES
    _css = Path(__file__).with_name("style.css").read_text("utf-8")
    state = Dict({name: spec["default"] for name, spec in SETTINGS.items()}).tag(sync=True)
    result = Dict().tag(sync=True)

    def __init__(self, X: Any = None, y: Any = None, **settings: Any) -> None:
        super().__init__()
        self.set(**({} if X is None and y is None else _as_settings(X, y)) | settings)

    def set(self, **settings: Any) -> None:
        """Change settings, on the screen too. If one is wrong, none changes.

        Parameters
        ----------
        view : {"bounds", "trace_ratio"}, default="bounds"
        data : {"roofs", "stripes", "shelves", "rings"}, default="roofs"
            Adaptive bounds win on the first, tie on the second and lose on the third. No metric helps on the
            last. Setting it discards any other points.
        seed : int, default=0
            Draws the preset's points, and the pairs.
        pair_rule : {"random", "near"}, default="random"
        C : float from 1e-4 to 1000, default=3
        d_max : float from 2.5 to 1000, default=50
            The pairs are scaled to this largest squared distance, as in ``SEAML``.
        morph : float from 0 to 1, default=0
            0 shows the points before the learned map, and 1 after it.
        bounds : {"adaptive", "fixed", "freehand"}, default="adaptive"
        D_c, N_s, N_d : float, optional
            The adaptive rule, as in ``AdaptiveBounds``.
        upper, lower : float, optional
            The fixed rule, as in ``FixedBounds``.
        upper_curve, lower_curve : sequence of float from 0 to 6
            The freehand rule, as in ``DrawnBounds``.
        data_3d : {"clusters", "pancakes"}, default="clusters"
            The trace ratio's preset.
        rho : float, default=0
            Where Newton's method starts.
        steps : int, default=0
            How many steps it has taken.
        points, held_out, points_3d, held_out_3d : list of rows, or None
            Coordinates and then a class from 0 to 5, as ``state`` holds them. None is the preset's.
        """
        cleared = {each: None for name in settings for each in SETTINGS.get(name, {}).get("replaces", ())}
        self.state = self.state | cleared | {name: _checked(name, value) for name, value in settings.items()}

    @property
    def rule(self) -> BoundRule:
        """The rule on the screen, for ``SEAML(bounds=playground.rule, d_max=playground.state["d_max"])``."""
        kind = self.state["bounds"]
        return _RULES[kind](**{name: self.state[name] for name in SETTINGS["bounds"]["constants"][kind]})

    def save(self, path: str | Path) -> None:
        """Write the playground as one HTML file that opens in this state, with no kernel and no network."""
        # `state` can be assigned without a check, and a "<" in it could end the page's script.
        parts = {"css": self._css, "js": self._esm, "state": json.dumps(self.state).replace("<", r"\x3c")}
        write_text(path, Path(__file__).with_name("page.html").read_text("utf-8") % parts)


def _checked(name: str, value: Any) -> Any:
    spec = SETTINGS[check_choice(name, "A setting's name", SETTINGS)]
    if value is None and spec["default"] is None:
        return None
    if "choices" in spec:
        return check_choice(value, name, spec["choices"])
    numbers, low, high = as_finite_floats(value, name), spec["min"], spec["max"]
    allowed = numbers.clip(low, high).astype(int if "whole" in spec else float)
    most, *row = spec.get("shape", [0])
    fits = numbers.shape in ([(length, *row) for length in range(1, most + 1)] or [()])
    if not fits or np.any(allowed != numbers) or (row and not set(numbers[:, -1]) <= set(range(6))):
        raise ValueError(f"{name} must be {spec.get('is', 'a number')} from {low:g} to {high:g}.")
    return allowed.tolist()


def _as_settings(X: Any, y: Any) -> dict[str, Any]:
    """A user's points, centred and brought into view by one factor, which changes no metric."""
    X, codes = as_finite_floats(X, "X"), class_codes(as_labels(y).ravel())
    if X.shape not in ((codes.size, 2), (codes.size, 3)) or len(X) > 800 or not 0 < codes.max(initial=0) < 6:
        raise ValueError("X needs 2 or 3 columns and at most 800 rows, and y one of 2 to 6 labels a row.")
    X = X - (X.min(axis=0) + X.max(axis=0)) / 2
    rows = np.column_stack([(0.9 * X / (abs(X).max() or 1)).round(4), codes])[codes.argsort(kind="stable")]
    view, suffix = ("bounds", "") if X.shape[1] == 2 else ("trace_ratio", "_3d")
    return {"view": view, f"points{suffix}": rows[::2], f"held_out{suffix}": rows[1::2]}
