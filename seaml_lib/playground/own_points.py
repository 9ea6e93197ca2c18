"""From a user's arrays to the playground's settings. ``files/own_points.js`` does the same for a table."""

import warnings
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from seaml_lib.checks import as_finite_floats, as_labels, class_codes
from seaml_lib.linalg import Array
from seaml_lib.playground.settings import MOST_CLASSES, SETTINGS, Settings

Standardize = bool | Literal["auto"]

MOST_ROWS = 2 * SETTINGS["points"]["shape"][0]
REACH = 0.9  # the largest coordinate, in the picture's units
UNLIKE_SPREADS = 4  # beyond this ratio, the picture would be a thin band


def as_settings(X: ArrayLike, y: ArrayLike, standardize: Standardize) -> Settings:
    """The view, points and names that show these rows. Every second row of each class is held out."""
    values = as_finite_floats(X, "X")
    labels = as_labels(y).ravel()
    codes = class_codes(labels)
    _check_sizes(values, codes)
    first_of_each_class = np.unique(codes, return_index=True)[1]

    rows = _sampled(codes)
    rows = rows[codes[rows].argsort(kind="stable")]
    points = np.column_stack([_placed(values[rows], standardize), codes[rows]])

    is_flat = values.shape[1] == 2
    suffix = "" if is_flat else "_3d"
    return {
        "view": "bounds" if is_flat else "trace_ratio",
        f"points{suffix}": points[::2],
        f"held_out{suffix}": points[1::2],
        f"class_names{suffix}": [str(label) for label in labels[first_of_each_class]],
        f"column_names{suffix}": [str(name) for name in getattr(X, "columns", [])] or None,
    }


def _check_sizes(values: Array, codes: Array) -> None:
    """Refuse data that the playground cannot draw. ``codes`` are the rows' class numbers."""
    if values.ndim != 2 or values.shape[1] not in (2, 3):
        raise ValueError(f"X needs 2 or 3 columns, and has the shape {values.shape}.")
    if len(codes) != len(values):
        raise ValueError(f"y needs one label for each of the {len(values)} rows, and has {len(codes)}.")
    n_classes = len(np.unique(codes))
    if not 2 <= n_classes <= MOST_CLASSES:
        raise ValueError(f"The playground shows 2 to {MOST_CLASSES} classes, and y has {n_classes}.")


def _sampled(codes: Array) -> Array:
    """The indices of the rows to show: all, or if too many, a sample with two or more of each class."""
    if len(codes) <= MOST_ROWS:
        return np.arange(len(codes))
    classes = np.unique(codes)
    share = (MOST_ROWS - 2 * len(classes)) / len(codes)
    generator = np.random.default_rng(0)
    kept: list[int] = []
    for code in classes:
        members = generator.permutation(np.flatnonzero(codes == code))
        kept.extend(members[: 2 + int(share * len(members))])
    warnings.warn(
        f"The playground shows a random sample of {len(kept)} of the {len(codes)} rows.", stacklevel=4
    )
    return np.array(kept)


def _placed(values: Array, standardize: Standardize) -> Array:
    """The values, centred and brought into the picture. The one zoom for all columns changes no metric."""
    if standardize not in (True, False, "auto"):
        raise ValueError(f"standardize must be True, False or 'auto', got {standardize!r}.")
    centred = values - (values.min(axis=0) + values.max(axis=0)) / 2
    spreads = centred[::2].std(axis=0)  # of the training rows
    if standardize == "auto":
        standardize = bool(spreads.max() > UNLIKE_SPREADS * spreads.min())
    if standardize:
        centred = centred / np.where(spreads > 0, spreads, 1)
    reach = np.abs(centred).max() or 1
    return (REACH * centred / reach).round(4)
