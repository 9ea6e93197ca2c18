"""The one way in for every estimator's data."""

import warnings
from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import TypeVar, cast

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d, validate_data

from seaml_lib.checks import (
    NothingToSeparate,
    as_finite_floats,
    as_labels,
    as_similar,
    check_finite,
    class_codes,
    unmask,
)
from seaml_lib.linalg import Array, Matrix

Method = TypeVar("Method", bound=Callable[..., object])
RandomState = int | np.random.Generator | np.random.RandomState | None

_TRIPLETS = (
    "Triplets of (anchor, positive, negative) become pairs as np.concatenate([T[:, [0, 1]], T[:, [0, 2]]]), "
    "of which the first half is similar."
)


def all_or_nothing(fit: Method) -> Method:
    """Decorate a ``fit`` method so that, if it fails or is interrupted, the estimator stays as it was."""

    @wraps(fit)
    def guarded(self: BaseEstimator, *arguments: object, **options: object) -> object:
        before = dict(vars(self))
        try:
            return fit(self, *arguments, **options)
        except BaseException:
            vars(self).clear()
            vars(self).update(before)
            raise

    return cast(Method, guarded)


def check_features(estimator: BaseEstimator, X: ArrayLike, *, reset: bool, sparse: bool = False) -> Matrix:
    """X as finite float64 (CSR if sparse). ``reset`` records its columns; otherwise they must match."""
    if scipy.sparse.issparse(X) and not sparse:
        raise ValueError(
            f"{type(estimator).__name__} does not take sparse input. Convert it with X.toarray(), or reduce "
            "it with TruncatedSVD. Only TraceRatio, on its own, takes it."
        )
    if getattr(X, "ndim", 2) == 3:
        raise ValueError(
            f"X must be a matrix. To learn from pairs, call fit_pairs(pairs, similar). {_TRIPLETS}"
        )
    if isinstance(X, pd.DataFrame):
        _check_columns(X)
    rows = validate_data(
        estimator, unmask(X), reset=reset, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False
    )
    if scipy.sparse.issparse(rows):
        _check_sparse_finite(rows)
    else:
        check_finite(rows, "X")
    return rows


def _check_sparse_finite(X: scipy.sparse.csr_array) -> None:
    """Refuse NaN and infinity in a CSR matrix, saying where the first one is."""
    is_finite = np.isfinite(X.data)
    if is_finite.all():
        return
    entry = int(is_finite.argmin())
    row = np.searchsorted(X.indptr, entry, side="right") - 1
    raise ValueError(
        f"X contains NaN or infinity at row {row}, column {X.indices[entry]} (counted from 0). "
        "Drop or impute these values first."
    )


def _check_columns(X: pd.DataFrame) -> None:
    """Refuse a non-numeric column that is not all numbers, by its name, which scikit-learn leaves out."""
    for name, column in X.select_dtypes(exclude=["number", "bool"]).items():
        try:
            column.dropna().astype(object).astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"Column {name!r} of X does not hold numbers ({error}). Drop it, or encode it as numbers."
            ) from None
        is_gap = column.isna().to_numpy()
        if is_gap.any():
            raise ValueError(
                f"X contains NaN at row {is_gap.argmax()} (counted from 0), column {name!r}. "
                "Drop or impute these values first."
            )


def sampling_settings(estimator: BaseEstimator) -> list[str]:
    """Those parameters for making pairs from class labels that the user has set, as ``name=value``."""
    parameters = signature(type(estimator)).parameters
    settings = []
    for name in ("scatter", "pair_rule", "n_pairs"):
        if name in parameters and getattr(estimator, name) != parameters[name].default:
            settings.append(f"{name}={getattr(estimator, name)!r}")
    return settings


def warn_of_unused_sampling(estimator: BaseEstimator) -> None:
    """Warn of each parameter for drawing pairs that the user has set, since ``fit_pairs`` draws none."""
    for setting in sampling_settings(estimator):
        warnings.warn(
            f"{setting} has no effect on fit_pairs, which uses all the pairs that it is given. "
            "It says how fit draws pairs from class labels.",
            stacklevel=4,
        )


def check_classes(y: ArrayLike | None, n_samples: int) -> Array:
    """Class labels of any type as codes 0, 1, ..., refused unless they give pairs of both kinds."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    labels = column_or_1d(as_labels(y), warn=True)
    if len(labels) != n_samples:
        raise ValueError(f"X has {n_samples} rows, but y has {len(labels)} labels.")
    codes = class_codes(labels)
    n_classes = codes.max() + 1
    if n_classes < 2:
        raise NothingToSeparate(
            f"y holds only 1 class, in {n_samples} sample(s). At least two classes are needed."
        )
    mostly_differ = 2 * n_classes > n_samples
    if labels.dtype.kind == "f" and mostly_differ and type_of_target(labels) == "continuous":
        raise ValueError("Unknown label type: y looks continuous, but class labels are needed. Bin it first.")
    if n_classes == n_samples:
        raise NothingToSeparate("Every class has one member, so there is no similar pair to learn from.")
    return codes


def check_pair_labels(similar: ArrayLike, n_pairs: int, *, need_dissimilar: bool = True) -> Array:
    """Whether each pair is similar. Some must be, and with ``need_dissimilar`` some must not."""
    labels = as_similar(similar, n_pairs, need_both=False)
    if not labels.any():
        raise NothingToSeparate("All pairs are dissimilar. Similar pairs are needed too.")
    if need_dissimilar and labels.all():
        raise NothingToSeparate(
            "All pairs are similar. Add dissimilar pairs, or use the fit_pairs of AutoMetric or RCA, which "
            "learn from matches alone."
        )
    return labels


def check_pair_points(
    estimator: BaseEstimator, pairs: ArrayLike, X: ArrayLike | None, *, reset: bool, sparse: bool = False
) -> tuple[Matrix, Array]:
    """Checked rows, and each pair's two indices into them.

    ``pairs`` holds points, of shape (n_pairs, 2, d), or indices into ``X``. ``reset`` records the columns on
    the estimator, for a fit; otherwise they must match.
    """
    if X is None:
        rows = _rows_of_pairs(estimator, pairs, reset=reset)
        return rows, np.arange(len(rows)).reshape(-1, 2)
    rows = check_features(estimator, X, reset=reset, sparse=sparse)
    return rows, _check_indices(pairs, rows.shape[0])


def _rows_of_pairs(estimator: BaseEstimator, pairs: ArrayLike, *, reset: bool) -> Array:
    """The pairs' checked points as a matrix: the two of the first pair, then of the second, and so on."""
    points = as_finite_floats(pairs, "pairs")
    if points.ndim != 3 or points.shape[1] != 2 or points.size == 0:
        raise ValueError(
            "pairs must have shape (n_pairs, 2, n_features), or (n_pairs, 2) as row indices together "
            f"with X=, and must not be empty; got shape {points.shape}. {_TRIPLETS}"
        )
    rows = points.reshape(-1, points.shape[2])
    if reset:
        check_features(estimator, rows, reset=True)
    elif rows.shape[1] != estimator.n_features_in_:
        raise ValueError(
            f"The pairs have {rows.shape[1]} features, but {type(estimator).__name__} was fitted on "
            f"{estimator.n_features_in_}."
        )
    return rows


def _check_indices(pairs: ArrayLike, n_rows: int) -> Array:
    """``pairs`` as an integer array of shape (n_pairs, 2), refused unless all are rows of X."""
    indices = np.asarray(pairs)
    if indices.ndim != 2 or indices.shape[1] != 2 or indices.size == 0 or indices.dtype.kind not in "iu":
        raise ValueError(
            "With X=, pairs must be whole row indices of shape (n_pairs, 2), and must not be empty; "
            f"got {indices.dtype} of shape {indices.shape}. {_TRIPLETS}"
        )
    is_outside = ((indices < 0) | (indices >= n_rows)).any(axis=1)
    if is_outside.any():
        pair = int(is_outside.argmax())
        raise ValueError(f"Pair {pair} is {indices[pair].tolist()}, but X has rows 0 to {n_rows - 1}.")
    return indices


def make_generator(random_state: RandomState) -> np.random.Generator:
    """A Generator from anything that scikit-learn or numpy accepts as a seed."""
    if isinstance(random_state, np.random.Generator):
        return random_state
    try:
        seed = check_random_state(random_state).randint(2**31 - 1)
    except ValueError:
        raise ValueError(
            "random_state must be None, a whole number from 0 to 2**32 - 1 or a generator; got "
            f"{random_state!r}."
        ) from None
    return np.random.default_rng(seed)


def missing_seeds(model: BaseEstimator) -> list[str]:
    """The names of the ``random_state`` parameters that are None, those of a pipeline's steps included."""
    return [name for name, value in model.get_params().items() if "random_state" in name and value is None]
