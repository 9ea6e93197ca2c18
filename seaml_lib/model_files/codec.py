"""An estimator as JSON and arrays, and back. Only the classes listed here are ever built."""

import dataclasses
import inspect
import re
import warnings
from importlib import import_module
from itertools import pairwise
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import BaseEstimator

from seaml_lib.bounds import AdaptiveBounds, DrawnBounds, FixedBounds
from seaml_lib.learners.catalogue import METHODS
from seaml_lib.learners.categories import CategoryEncoder
from seaml_lib.learners.neighbour_pipeline import NeighbourPipeline
from seaml_lib.learners.pair_svm import PairSVM
from seaml_lib.learners.robust import RobustColumns
from seaml_lib.learners.tuned import Tuned
from seaml_lib.learners.verifier import PairVerifier

# The classes' names are part of the format, so none may be renamed.
_STEPS = (RobustColumns, CategoryEncoder, NeighbourPipeline)
_PARTS = (*_STEPS, Tuned, PairVerifier, PairSVM, AdaptiveBounds, FixedBounds, DrawnBounds)
OURS = {part.__name__: part for part in (*(method.learner for method in METHODS.values()), *_PARTS)}
# scikit-learn's steps, with the documented attributes that are kept of each.
THEIRS = {
    "Pipeline": ("pipeline", ""),
    "FrozenEstimator": ("frozen", ""),
    "StandardScaler": ("preprocessing", "mean_ var_ scale_ n_samples_seen_"),
    "Normalizer": ("preprocessing", ""),
    "SimpleImputer": ("impute", "statistics_"),
    "PCA": (
        "decomposition",
        "components_ mean_ explained_variance_ explained_variance_ratio_ singular_values_ noise_variance_ "
        "n_components_ n_samples_",
    ),
    "Nystroem": ("kernel_approximation", "components_ component_indices_ normalization_"),
    "LinearSVC": ("svm", "coef_ intercept_ classes_"),
    "LogisticRegression": ("linear_model", "coef_ intercept_ classes_"),
}
_FITTED_NAME = re.compile(r"[A-Za-z]\w*(?<!_)_")


class UnknownPart(ValueError):
    """A stored class or parameter that this version does not have."""


def _class(name: str) -> Any:
    if name not in OURS and name not in THEIRS:
        raise UnknownPart(f"the class {name!r}")
    return OURS[name] if name in OURS else getattr(import_module(f"sklearn.{THEIRS[name][0]}"), name)


def encode(value: Any, arrays: dict[str, np.ndarray], place: str = "model") -> Any:
    """``value`` as JSON, with its arrays added to ``arrays`` under their dotted ``place``."""

    def items(values: Any) -> list[Any]:
        return [encode(item, arrays, f"{place}.{i}") for i, item in enumerate(values)]

    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return items(value)
    if isinstance(value, tuple):
        return {"tuple": items(value)}
    if isinstance(value, dict):
        return {"dict": items([list(item) for item in value.items()])}
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None  # it has been drawn from, so it could not repeat the fit
    if scipy.sparse.issparse(value):
        csr = scipy.sparse.csr_array(value)
        return {"csr": items([csr.data, csr.indices, csr.indptr, list(csr.shape)])}
    if isinstance(value, np.ndarray) or type(value).__name__ == "DataFrame":
        array = np.asarray(value)
        if array.dtype == object:
            return {"objects": items(array)}
        arrays[place] = array
        return {"array": place}
    return _encode_object(value, arrays, place)


def _encode_object(value: Any, arrays: dict[str, np.ndarray], place: str) -> dict[str, Any]:
    name = type(value).__name__
    if name not in OURS | THEIRS or type(value) is not _class(name):
        raise ValueError(
            f"Cannot save {place}, a {name}, without pickle. A model file holds seaml_lib's estimators and "
            f"bound rules, and {', '.join(THEIRS)}. Leave that part out: slice it off a pipeline, or reset "
            "the parameter with set_params."
        )
    if name == "SimpleImputer" and value.add_indicator:
        raise ValueError(f"Cannot save {place}, a SimpleImputer with add_indicator. Fit it without.")
    if name == "FrozenEstimator":
        parameters, fitted = {"estimator": value.estimator}, {}
    else:
        is_rule = not isinstance(value, BaseEstimator)
        parameters = dataclasses.asdict(value) if is_rule else value.get_params(deep=False)
        fitted = {key: item for key, item in vars(value).items() if _is_kept(name, key)}
    if name.endswith("Pipeline"):
        parameters = {"steps": value.steps}
    return {
        "class": name,
        "parameters": {key: encode(item, arrays, f"{place}.{key}") for key, item in parameters.items()},
        "fitted": {key: encode(item, arrays, f"{place}.{key}") for key, item in fitted.items()},
    }


def _is_kept(name: str, attribute: str) -> bool:
    if name in OURS:
        return bool(_FITTED_NAME.fullmatch(attribute))
    return attribute in ["n_features_in_", "feature_names_in_", *THEIRS[name][1].split()]


def decode(node: Any, arrays: dict[str, np.ndarray]) -> Any:
    """The inverse of ``encode``."""
    match node:
        case list():
            return [decode(item, arrays) for item in node]
        case {"float": str(text)}:
            return float(text)
        case {"tuple": list(items)}:
            return tuple(decode(items, arrays))
        case {"dict": list(items)}:
            return dict(decode(items, arrays))
        case {"objects": list(items)}:
            return np.array(decode(items, arrays), dtype=object)
        case {"csr": list(items)}:
            *parts, shape = decode(items, arrays)
            return scipy.sparse.csr_array(tuple(parts), shape=tuple(shape))
        case {"array": str(place)}:
            return arrays[place]
        case {"class": str(name), "parameters": dict(parameters), "fitted": dict(fitted)}:
            both = [{key: decode(part[key], arrays) for key in part} for part in (parameters, fitted)]
            return _build(name, *both)
        case dict():
            raise UnknownPart(f"a value tagged {list(node)}")
    return node


def _build(name: str, parameters: dict[str, Any], fitted: dict[str, Any]) -> Any:
    known = inspect.signature(_class(name)).parameters
    if name in OURS and (unknown := sorted(parameters.keys() - known.keys())):
        raise UnknownPart(f"the parameter {unknown[0]!r} of {name}")
    # scikit-learn's versions add and drop parameters.
    built = _class(name)(**{key: item for key, item in parameters.items() if key in known})
    if fitted and name in ("SimpleImputer", "Nystroem"):
        # These two keep private state, which only a fit of the installed version can make.
        with warnings.catch_warnings(action="ignore"):
            built.fit(fitted["statistics_"][None] if name == "SimpleImputer" else fitted["components_"])
    for key, item in fitted.items():
        if not _is_kept(name, key):
            raise UnknownPart(f"the attribute {key!r} of {name}")
        setattr(built, key, item)
    if name.endswith("Pipeline"):
        for (_, step), (_, following) in pairwise(built.steps):
            if hasattr(following, "feature_names_in_") and hasattr(step, "set_output"):
                step.set_output(transform="pandas")  # as it was when the next step was fitted
    return built
