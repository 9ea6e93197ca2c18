"""The playground as a notebook's widget, and as a page to save."""

import html
import json
from pathlib import Path
from typing import Self

import anywidget
from numpy.typing import ArrayLike
from traitlets import Dict

from seaml_lib.bounds import AdaptiveBounds, BoundRule, DrawnBounds, FixedBounds
from seaml_lib.files import write_text
from seaml_lib.playground import bundle
from seaml_lib.playground.links import settings_in
from seaml_lib.playground.own_points import Standardize, as_settings
from seaml_lib.playground.settings import DEFAULTS, SETTINGS, changed

RULES: dict[str, type] = {"adaptive": AdaptiveBounds, "fixed": FixedBounds, "freehand": DrawnBounds}


class Playground(anywidget.AnyWidget):
    """Points and bound curves to drag, with the metric learned again in the browser at every move.

    A second view shows the trace ratio from three dimensions to two. Choose the playground to get a feel for
    the methods or to draw a rule of your own. For more features, use ``MetricExplorer`` or
    ``TraceRatioExplorer``.

    Parameters
    ----------
    X : array or DataFrame of shape (n_samples, 2) or (n_samples, 3), optional
        Your own points in place of a preset. Two features open the bounds, and three the trace ratio. They
        are centred, scaled to fit the picture, and rounded to four decimals. Every second row of each class
        is held out. Of more than 800 rows a sample is shown, with a warning. A DataFrame's column names are
        shown too.
    y : array of shape (n_samples,), optional
        Their labels, of two to six classes, which become the classes' names.
    standardize : bool or "auto", default="auto"
        Whether to divide each column by its standard deviation. "auto" does if one of these is over four
        times another, as is usual with unlike units.
    **settings
        Where to start; see ``set``.

    Attributes
    ----------
    state : dict
        Every setting, as it is on the screen. ``Playground(**state)`` restores it. Change it with ``set``.
    result : dict
        What the browser last computed, in the picture's coordinates. It is empty until the widget is on a
        screen, and arrives between the runs of cells. The bounds give ``metric``, ``objective``, ``gap``,
        ``accuracy``, ``points``, ``pairs``, ``bounds`` and ``multipliers``. The trace ratio gives ``A``,
        ``B``, ``rho``, ``f``, ``root``, ``ratio``, ``lda_ratio``, ``accuracy`` and ``points``.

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

    _esm = bundle.script()
    _css = bundle.style_sheet()
    state = Dict(DEFAULTS).tag(sync=True)
    result = Dict().tag(sync=True)

    def __init__(
        self,
        X: ArrayLike | None = None,
        y: ArrayLike | None = None,
        *,
        standardize: Standardize = "auto",
        **settings: object,
    ) -> None:
        super().__init__()
        if X is not None and y is not None:
            settings = as_settings(X, y, standardize) | settings
        elif X is not None or y is not None:
            raise ValueError("Your own points need both X and their labels y.")
        self.set(**settings)

    @classmethod
    def from_link(cls, address: str) -> Self:
        """The playground in the state that a link holds.

        Parameters
        ----------
        address : str
            The whole link, or its part from "#" on. One that is cut short or damaged is refused.

        Examples
        --------
        >>> Playground.from_link("playground.html#data=shelves&bounds=fixed&upper=2").rule
        FixedBounds(upper=2.0, lower=None)
        """
        return cls(**settings_in(address))

    def set(self, **settings: object) -> None:
        """Change settings, on the screen too. If one is wrong, none changes.

        Parameters
        ----------
        tour : str or None, default=None
            A step of the guided tour, such as "distance" or "collapse". Setting it opens that step's scene.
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
        class_names, column_names, class_names_3d, column_names_3d : list of str, or None
            The names that are shown with those points.
        """
        self.state = changed(self.state, settings)

    @property
    def rule(self) -> BoundRule:
        """The rule on the screen, for ``SEAML(bounds=playground.rule, d_max=playground.state["d_max"])``."""
        kind = self.state["bounds"]
        constants = {name: self.state[name] for name in SETTINGS["bounds"]["constants"][kind]}
        return RULES[kind](**constants)

    def save(self, path: str | Path) -> None:
        """Write one HTML file that opens in this state, with no kernel or network. It holds your points."""
        parts = {
            "css": self._css,
            "js": self._esm,
            "licence": html.escape(bundle.PARSER_LICENCE),
            "state": json.dumps(self.state).replace("<", r"\x3c"),  # a "<" in a name could end the script
        }
        template = (bundle.FOLDER / "page.html").read_text("utf-8")
        write_text(path, template % parts)
