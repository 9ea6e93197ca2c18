"""Checks on arrays, pair labels and numbers, shared by the solvers and the estimators."""

from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from seaml_lib.linalg import Array


class DataWarning(UserWarning):
    """The data was used, but something about it makes a poor result likely."""


class NothingToSeparate(ValueError):
    """The rows or pairs are so alike that no metric can be learned from them."""


def check_spread(size: float) -> None:
    """Refuse rows whose largest difference, ``size``, is zero or cannot be squared."""
    if size == 0:
        raise NothingToSeparate("All rows are identical, so no metric can separate them.")
    if not 1e-100 < size < 1e100:
        raise ValueError(f"Differences of size {size:.1e} cannot be squared safely. Rescale the data.")


def check_finite(values: Array, name: str) -> None:
    """Refuse NaN and infinity, saying where the first one is."""
    if values.size == 0 or (np.isfinite(values.min()) and np.isfinite(values.max())):
        return
    bad = np.argwhere(~np.isfinite(values))
    first = tuple(int(index) for index in bad[0])
    kind = "NaN" if np.isnan(values[first]) else "infinity"
    place = f"row {first[0]}, column {first[1]}" if len(first) == 2 else f"index {list(first)}"
    raise ValueError(
        f"{name} contains {kind} at {place} (counted from 0; {len(bad)} non-finite in all). "
        "Drop or impute these values first."
    )


def unmask(values: ArrayLike) -> ArrayLike:
    """``values`` with NaN for any masked entry, since ``np.asarray`` would use what the mask hides."""
    if np.ma.is_masked(values):
        return np.ma.filled(np.ma.asarray(values, dtype=np.float64), np.nan)
    return values


def as_finite_floats(values: ArrayLike, name: str) -> Array:
    """``values`` as a dense float64 array without NaN or infinity. Errors call it ``name``."""
    if hasattr(values, "toarray"):
        raise ValueError(f"{name} is sparse, but must be dense. Convert it with .toarray().")
    try:
        array = np.asarray(unmask(values))
        floats = array if np.iscomplexobj(array) else array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of numbers: {error}") from None
    if np.iscomplexobj(floats):
        raise ValueError(f"{name} must be real, but holds complex numbers.")
    check_finite(floats, name)
    return floats


def as_labels(labels: ArrayLike) -> Array:
    """Labels as an array, in which a masked label becomes None and a NaN among texts stays NaN."""
    if np.ma.is_masked(labels):
        return np.array(np.ma.asarray(labels).tolist(), dtype=object)
    if isinstance(labels, list | tuple):
        is_text = [isinstance(label, str) for label in labels]
        if any(is_text) and not all(is_text):  # numpy would turn a NaN among texts into the text "nan"
            return np.asarray(labels, dtype=object)
    return np.asarray(labels)


def as_labelled(X: ArrayLike, y: ArrayLike, name: str) -> tuple[Array, Array]:
    """A finite matrix that is not empty, and one label for each of its rows."""
    rows = as_finite_floats(X, name)
    labels = as_labels(y)
    if rows.ndim != 2 or labels.shape != (len(rows),) or not rows.size:
        raise ValueError(
            f"{name} must be a matrix with one label a row; got {rows.shape} and {labels.shape}."
        )
    return rows, labels


def _is_missing(label: object) -> bool:
    """Whether a label is None, NaN or pandas' NA."""
    # NaN is unequal to itself, and pandas' NA does not even compare to a bool.
    equals_itself = label == label
    return label is None or not isinstance(equals_itself, bool | np.bool_) or not equals_itself


def class_codes(labels: Array) -> Array:
    """A vector of class labels of any type as codes 0, 1, ..., in sorted order."""
    if labels.dtype == object:
        missing = [_is_missing(label) for label in labels]
        if any(missing):
            raise ValueError(f"y has no label at row {missing.index(True)} (counted from 0). Drop such rows.")
    elif labels.dtype.kind == "f":
        check_finite(labels, "y")
    try:
        return np.unique(labels, return_inverse=True)[1]
    except TypeError:  # they have no order: text beside numbers, or an Enum
        return np.unique([repr(label) for label in labels], return_inverse=True)[1]


def as_similar(similar: ArrayLike, n_pairs: int, *, need_both: bool = True) -> Array:
    """Pair labels given as bool, 0/1 or -1/+1, as booleans that are true for a similar pair."""
    labels = as_labels(similar)
    if labels.shape != (n_pairs,):
        raise ValueError(f"Expected one label for each of the {n_pairs} pairs, got shape {labels.shape}.")
    if n_pairs == 0:
        raise ValueError("There are no pairs. At least one similar and one dissimilar pair are needed.")
    if labels.dtype != bool:
        found = set(labels.tolist())
        if not (found <= {0, 1} or found <= {-1, 1}):
            raise ValueError(
                "Pair labels must be bool, 0/1 or -1/+1, where 1 means similar; "
                f"found {', '.join(sorted(map(repr, found))[:5])}."
            )
        labels = np.asarray(labels == 1, dtype=bool)
    are_of_one_kind = labels.all() or not labels.any()
    if need_both and are_of_one_kind:
        kind = "similar" if labels[0] else "dissimilar"
        raise ValueError(f"All pairs are {kind}. Both similar and dissimilar pairs are needed.")
    return labels


def as_weights(weights: ArrayLike | None, n_pairs: int) -> Array:
    """One non-negative weight a pair; ones if none are given."""
    if weights is None:
        return np.ones(n_pairs)
    array = as_finite_floats(weights, "sample_weight")
    if array.shape != (n_pairs,):
        raise ValueError(f"sample_weight needs one value for each of the {n_pairs} pairs, got {array.shape}.")
    if (array < 0).any():
        raise ValueError(f"sample_weight must not be negative, but is {array.min():g} at {array.argmin()}.")
    return array


def check_number(
    value: object, name: str, *, above: float | None = None, at_least: float | None = None
) -> float:
    """``value`` as a float. It is refused, under ``name``, unless it is finite and within the limits."""
    if isinstance(value, bool) or not isinstance(value, Real) or not np.isfinite(float(value)):
        raise ValueError(f"{name} must be a finite number, got {value!r}.")
    number = float(value)
    if above is not None and number <= above:
        raise ValueError(f"{name} must be greater than {above:g}, got {number:g}.")
    if at_least is not None and number < at_least:
        raise ValueError(f"{name} must be at least {at_least:g}, got {number:g}.")
    return number


def check_count(value: object, name: str, *, at_least: int = 1, at_most: int | None = None) -> int:
    """``value`` as an int. It is refused, under ``name``, unless it is whole and within the limits."""
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise ValueError(f"{name} must be a whole number, got {value!r}.")
    count = int(value)
    if count < at_least or (at_most is not None and count > at_most):
        allowed = f"at least {at_least}" if at_most is None else f"between {at_least} and {at_most}"
        raise ValueError(f"{name} must be {allowed}, got {count}.")
    return count


def is_auto(value: object) -> bool:
    """Whether a parameter is "auto". An array, given by mistake, would compare entry by entry."""
    return isinstance(value, str) and value == "auto"


def check_choice(value: object, name: str, choices: Collection[str]) -> str:
    """``value`` itself. It is refused, under ``name``, unless it is one of ``choices``."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")
    return value
