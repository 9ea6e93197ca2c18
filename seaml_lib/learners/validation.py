"""The one way in for every estimator's data."""

import warnings
from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d, validate_data

from seaml_lib.checks import DataWarning, as_finite_floats, as_labels, check_finite, class_codes, unmask
from seaml_lib.learners.outliers import stray_rows
from seaml_lib.linalg import Array

Method = TypeVar("Method", bound=Callable[..., Any])
_TRIPLETS = (
    "Triplets of (anchor, positive, negative) become pairs as np.concatenate([T[:, [0, 1]], T[:, [0, 2]]]), "
    "of which the first half is similar."
)


def all_or_nothing(fit: Method) -> Method:
    """A fit that is refused or interrupted leaves the estimator as it was, not half new."""

    @wraps(fit)
    def guarded(self: Any, *arguments: Any, **options: Any) -> Any:
        before = dict(vars(self))
        try:
            return fit(self, *arguments, **options)
        except BaseException:
            vars(self).clear()
            vars(self).update(before)
            raise

    return cast(Method, guarded)


def check_features(estimator: BaseEstimator, X: Any, *, reset: bool, sparse: bool = False) -> Any:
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
    _check_columns(X)
    X = validate_data(
        estimator, unmask(X), reset=reset, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False
    )
    if not scipy.sparse.issparse(X):
        check_finite(X, "X")
    elif not np.isfinite(X.data).all():
        entry = int(np.isfinite(X.data).argmin())
        row = np.searchsorted(X.indptr, entry, side="right") - 1
        raise ValueError(
            f"X contains NaN or infinity at row {row}, column {X.indices[entry]} (counted from 0). "
            "Drop or impute these values first."
        )
    return X


def _check_columns(X: Any) -> None:
    """Name a DataFrame's column of text or dates, which scikit-learn's own message does not."""
    if not hasattr(X, "select_dtypes"):
        return
    for name, column in X.select_dtypes(exclude=["number", "bool"]).items():
        try:
            column.dropna().astype(object).astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"Column {name!r} of X does not hold numbers ({error}). Drop it, or encode it as numbers."
            ) from None
        if (gaps := column.isna().to_numpy()).any():
            raise ValueError(
                f"X contains NaN at row {gaps.argmax()} (counted from 0), column {name!r}. "
                "Drop or impute these values first."
            )


def warn_of_outliers(X: Any) -> None:
    """Name the rows that lie so far out that they would decide the metric."""
    strays = np.flatnonzero(stray_rows(X))
    if len(strays):
        warnings.warn(
            f"{len(strays)} row(s) lie far from the rest, and may spoil the metric: row {strays[0]} (counted "
            "from 0) is the first. Correct or drop such rows, or use AutoMetric, which clips them.",
            DataWarning,
            stacklevel=5,
        )


def sampling_settings(estimator: BaseEstimator) -> list[str]:
    """Those parameters for making pairs from class labels that the user has set, as ``name=value``."""
    defaults = signature(type(estimator)).parameters
    return [
        f"{name}={getattr(estimator, name)!r}"
        for name in ("scatter", "pair_rule", "n_pairs")
        if name in defaults and getattr(estimator, name) != defaults[name].default
    ]


def warn_of_unused_sampling(estimator: BaseEstimator) -> None:
    for setting in sampling_settings(estimator):
        warnings.warn(
            f"{setting} has no effect on fit_pairs, which uses all the pairs that it is given. "
            "It says how fit draws pairs from class labels.",
            stacklevel=4,
        )


def check_classes(y: Any, n_samples: int) -> Array:
    """Class labels of any type as codes 0, 1, ..., in sorted order."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    labels = column_or_1d(as_labels(y), warn=True)
    if len(labels) != n_samples:
        raise ValueError(f"X has {n_samples} rows, but y has {len(labels)} labels.")
    codes = class_codes(labels)
    n_classes = codes.max() + 1
    if n_classes < 2:
        raise ValueError(f"y holds only 1 class, in {n_samples} sample(s). At least two classes are needed.")
    if labels.dtype.kind == "f" and 2 * n_classes > n_samples and type_of_target(labels) == "continuous":
        raise ValueError("Unknown label type: y looks continuous, but class labels are needed. Bin it first.")
    if n_classes == n_samples:
        raise ValueError("Every class has one member, so there is no similar pair to learn from.")
    return codes


def check_pair_points(
    estimator: BaseEstimator, pairs: ArrayLike, X: Any, *, reset: bool, sparse: bool = False
) -> tuple[Array, Array]:
    """Pairs given as points (n_pairs, 2, d) or as indices into ``X``, as points and index pairs."""
    if X is None:
        points = as_finite_floats(pairs, "pairs")
        if points.ndim != 3 or points.shape[1] != 2 or points.size == 0:
            raise ValueError(
                "pairs must have shape (n_pairs, 2, n_features), or (n_pairs, 2) as row indices together "
                f"with X=, and must not be empty; got shape {points.shape}. {_TRIPLETS}"
            )
        points = points.reshape(-1, points.shape[2])
        if reset:
            check_features(estimator, points, reset=True)
        elif points.shape[1] != estimator.n_features_in_:
            raise ValueError(
                f"The pairs have {points.shape[1]} features, but {type(estimator).__name__} was fitted on "
                f"{estimator.n_features_in_}."
            )
        return points, np.arange(len(points)).reshape(-1, 2)
    points = check_features(estimator, X, reset=reset, sparse=sparse)
    indices = np.asarray(pairs)
    if indices.ndim != 2 or indices.shape[1] != 2 or indices.size == 0 or indices.dtype.kind not in "iu":
        raise ValueError(
            "With X=, pairs must be whole row indices of shape (n_pairs, 2), and must not be empty; "
            f"got {indices.dtype} of shape {indices.shape}. {_TRIPLETS}"
        )
    outside = ((indices < 0) | (indices >= points.shape[0])).any(axis=1)
    if outside.any():
        pair = int(outside.argmax())
        last = points.shape[0] - 1
        raise ValueError(f"Pair {pair} is {indices[pair].tolist()}, but X has rows 0 to {last}.")
    return points, indices


def make_generator(random_state: Any) -> np.random.Generator:
    """A Generator from anything that scikit-learn or numpy accepts as a seed."""
    if isinstance(random_state, np.random.Generator):
        return random_state
    try:
        return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
    except ValueError:
        raise ValueError(
            "random_state must be None, a whole number from 0 to 2**32 - 1 or a generator; got "
            f"{random_state!r}."
        ) from None


def missing_seeds(model: Any) -> list[str]:
    """The names of the ``random_state`` parameters that are None, those of a pipeline's steps included."""
    return [name for name, value in model.get_params().items() if "random_state" in name and value is None]
