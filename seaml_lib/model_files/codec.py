"""An estimator as JSON and arrays, and back. docs/model-format.md lists the forms."""

import dataclasses
import inspect
import warnings
from collections.abc import Iterable, Mapping
from itertools import pairwise

import numpy as np
import pandas as pd
import scipy.sparse
from sklearn.base import BaseEstimator
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import Pipeline

from seaml_lib.model_files.parts import BY_NAME, OURS, THEIRS, added_later, is_stored

Arrays = dict[str, np.ndarray]


class UnknownPart(ValueError):
    """A stored class or parameter that this version does not have."""


def encode(value: object, arrays: Arrays, place: str = "model") -> object:
    """``value`` as JSON, with its arrays added to ``arrays`` under their dotted ``place``."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return {"float": repr(value)}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return _encode_items(value, arrays, place)
    if isinstance(value, tuple):
        return {"tuple": _encode_items(value, arrays, place)}
    if isinstance(value, dict):
        return {"dict": _encode_items(map(list, value.items()), arrays, place)}
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return None  # it has been drawn from, so it could not repeat the fit
    if isinstance(value, np.ndarray | pd.DataFrame) or scipy.sparse.issparse(value):
        return _encode_array(value, arrays, place)
    return _encode_object(value, arrays, place)


def _encode_items(items: Iterable[object], arrays: Arrays, place: str) -> list[object]:
    """Each item as ``encode`` gives it, with its position added to ``place``."""
    return [encode(item, arrays, f"{place}.{number}") for number, item in enumerate(items)]


def _encode_fields(fields: Mapping[str, object], arrays: Arrays, place: str) -> dict[str, object]:
    """Each named value as ``encode`` gives it, with its name added to ``place``."""
    return {name: encode(item, arrays, f"{place}.{name}") for name, item in fields.items()}


def _encode_array(value: object, arrays: Arrays, place: str) -> dict[str, object]:
    """The JSON for an array, DataFrame or sparse matrix. Its numbers are added to ``arrays``."""
    if scipy.sparse.issparse(value):
        csr = scipy.sparse.csr_array(value)
        return {"csr": _encode_items([csr.data, csr.indices, csr.indptr, list(csr.shape)], arrays, place)}
    array = np.asarray(value)
    if array.dtype == object:
        return {"objects": _encode_items(array, arrays, place)}
    arrays[place] = array
    return {"array": place}


def _encode_object(value: object, arrays: Arrays, place: str) -> dict[str, object]:
    """The JSON for an estimator or a bound rule: its class's name, parameters and fitted attributes."""
    part = type(value)
    if part not in BY_NAME.values():
        their_names = ", ".join(each.__name__ for each in THEIRS)
        raise ValueError(
            f"Cannot save {place}, a {part.__name__}, without pickle. A model file holds seaml_lib's "
            f"estimators and bound rules, and {their_names}. Leave that part out: slice it off a pipeline, "
            "or reset the parameter with set_params."
        )
    if isinstance(value, SimpleImputer) and value.add_indicator:
        raise ValueError(f"Cannot save {place}, a SimpleImputer with add_indicator. Fit it without.")
    fitted = {name: item for name, item in vars(value).items() if is_stored(part, name)}
    return {
        "class": part.__name__,
        "parameters": _encode_fields(_parameters_of(value), arrays, place),
        "fitted": _encode_fields(fitted, arrays, place),
    }


def _parameters_of(value: BaseEstimator) -> dict[str, object]:
    """The arguments with which the class of ``value``, an estimator or a bound rule, builds it again."""
    if isinstance(value, FrozenEstimator):
        return {"estimator": value.estimator}
    if isinstance(value, Pipeline):
        return {"steps": value.steps}
    if isinstance(value, BaseEstimator):
        return value.get_params(deep=False)
    return dataclasses.asdict(value)  # a bound rule


def decode(node: object, arrays: Arrays) -> object:
    """The value that ``encode`` turned into the JSON ``node``, with its arrays taken from ``arrays``."""
    match node:
        case list():
            return _decode_items(node, arrays)
        case {"float": str(text)}:
            return float(text)
        case {"tuple": list(items)}:
            return tuple(_decode_items(items, arrays))
        case {"dict": list(entries)}:
            return {decode(key, arrays): decode(item, arrays) for key, item in entries}
        case {"objects": list(items)}:
            return np.array(_decode_items(items, arrays), dtype=object)
        case {"csr": [*vectors, shape]}:
            return scipy.sparse.csr_array(tuple(_decode_items(vectors, arrays)), shape=tuple(shape))
        case {"array": str(place)}:
            return arrays[place]
        case {"class": str(name), "parameters": dict(parameters), "fitted": dict(fitted)}:
            return _build(name, _decode_fields(parameters, arrays), _decode_fields(fitted, arrays))
        case dict():
            raise UnknownPart(f"a value tagged {list(node)}")
    return node


def _decode_items(items: list[object], arrays: Arrays) -> list[object]:
    return [decode(item, arrays) for item in items]


def _decode_fields(fields: Mapping[str, object], arrays: Arrays) -> dict[str, object]:
    return {name: decode(item, arrays) for name, item in fields.items()}


def _build(name: str, parameters: dict[str, object], fitted: dict[str, object]) -> object:
    """The estimator or bound rule of that name, as it was when it was saved."""
    if name not in BY_NAME:
        raise UnknownPart(f"the class {name!r}")
    part = BY_NAME[name]
    built = part(**_known_parameters(part, parameters))
    if fitted:
        _restore_private_state(built, fitted)
    for attribute, value in fitted.items():
        if not is_stored(part, attribute):
            raise UnknownPart(f"the attribute {attribute!r} of {name}")
        setattr(built, attribute, value)
    _fill_in_older_file(built, parameters, fitted)
    if isinstance(built, Pipeline):
        _restore_dataframe_outputs(built)
    return built


def _known_parameters(part: type, parameters: dict[str, object]) -> dict[str, object]:
    """The stored parameters that the class ``part`` takes.

    scikit-learn's versions add and drop parameters, so its unknown ones are left out. An unknown one of ours
    is from a newer file, and is refused.
    """
    known = inspect.signature(part).parameters
    unknown = sorted(parameters.keys() - known.keys())
    if unknown and part in OURS:
        raise UnknownPart(f"the parameter {unknown[0]!r} of {part.__name__}")
    return {name: value for name, value in parameters.items() if name in known}


def _fill_in_older_file(built: object, parameters: dict[str, object], fitted: dict[str, object]) -> None:
    """Set on ``built`` the parameters and attributes that were added after its file was written."""
    for name, value in added_later(type(built)).items():
        is_attribute = name.endswith("_")
        if is_attribute and not fitted:
            continue  # the learner inside a Tuned or a PairVerifier is stored unfitted too
        if name not in parameters and name not in fitted:
            setattr(built, name, value)


def _restore_private_state(built: object, fitted: dict[str, object]) -> None:
    """Fit a SimpleImputer or Nystroem on its stored values, since only a fit makes its private state."""
    with warnings.catch_warnings(action="ignore"):
        if isinstance(built, SimpleImputer):
            built.fit(np.atleast_2d(np.asarray(fitted["statistics_"])))
        elif isinstance(built, Nystroem):
            built.fit(fitted["components_"])


def _restore_dataframe_outputs(pipeline: Pipeline) -> None:
    """Make a step give a DataFrame wherever the next step was fitted on one."""
    for (_, step), (_, following) in pairwise(pipeline.steps):
        if hasattr(following, "feature_names_in_") and hasattr(step, "set_output"):
            step.set_output(transform="pandas")
