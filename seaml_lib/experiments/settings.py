"""A task's arguments in words that are the same on every machine. A record finds its rows by these words."""

import copy
import dataclasses
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import joblib
import numpy as np

Defaults = dict[str, dict[str, str]]  # for each class or function by name, its parameters' defaults in words

PINNED_PACKAGES = ("seaml_lib", "sklearn")
FOREIGN = ":"  # marks other people's code and data, which no record can vouch for
NAMELESS = ":@"  # marks an object that is known only by its address in this process

# Older records say nothing of a parameter that came later. They still answer if it has the value given
# here, with which the code does what it did before. Without an entry, their tasks are computed again.
# A key is "Class.parameter", or the parameter alone for every class and function.
ADDED_PARAMETERS = {
    "standardize": "False",
    "AutoMetric.standardize": "auto",
    "AutoMetric.original_weight": "0",
    "score_split.setting": "None",
    "score_methods.ridge": "None",
}


class Describer:
    """Puts values into words, and leaves out each parameter that has the value which `defaults` states.

    A record keeps its own `defaults`. So if a default changes in the code, the new value is spelled out,
    and the old rows no longer match. A class or function that is met for the first time is added to
    `defaults` as it is today.
    """

    def __init__(self, defaults: Defaults | None = None) -> None:
        self.defaults = copy.deepcopy(defaults or {})
        # Thousands of tasks share a learner. Holding on to it keeps its id from being used again.
        self._described: dict[int, tuple[object, str]] = {}

    def value(self, value: Any) -> str:
        """One value in words."""
        if isinstance(value, float | np.floating):
            return f"{value:.12g}"
        if value is None or isinstance(value, str | int | np.integer | np.bool_):
            return str(value)
        if id(value) not in self._described:
            self._described[id(value)] = (value, self._compound(value))
        return self._described[id(value)][1]

    def arguments(self, arguments: Mapping[str, Any]) -> str:
        """Named values, as in ``seed=0 k=3``."""
        return " ".join(f"{name}={self.value(value)}" for name, value in arguments.items())

    def call(self, function: Callable[..., Any], arguments: Mapping[str, Any]) -> str:
        """A call's arguments in words, and then each default of the function that `defaults` lacks."""
        name = getattr(function, "__name__", type(function).__name__)
        not_given = {key: value for key, value in _defaults_of(function).items() if key not in arguments}
        return self.arguments({**arguments, **self._unstated(name, function, not_given)})

    def _compound(self, value: Any) -> str:
        """Anything but a number, a text or None in words: code, an estimator, a collection or an array."""
        if inspect.isclass(value) or inspect.isroutine(value):
            return _name_of(value)
        if hasattr(value, "in_words"):
            return value.in_words(self)
        if hasattr(value, "get_params"):
            return self._instance(type(value), value.get_params(deep=False))
        if dataclasses.is_dataclass(value):
            return self._instance(type(value), vars(value))
        if isinstance(value, Mapping):
            return f"({self.arguments(value)})"
        if isinstance(value, list | tuple | range):
            return f"[{' '.join(map(self.value, value))}]"
        if hasattr(value, "shape"):
            return f"array{FOREIGN}{joblib.hash(value)}"
        return f"{type(value).__name__}{NAMELESS}{id(value)}"

    def _instance(self, kind: type, parameters: Mapping[str, Any]) -> str:
        """An object as ``Class(name=value)``, without the parameters that have their stated defaults."""
        name = _name_of(kind)
        return f"{name}({self.arguments(self._unstated(name, kind, parameters))})"

    def _unstated(self, name: str, owner: Callable[..., Any], values: Mapping[str, Any]) -> dict[str, Any]:
        """Those of a class's or function's parameters whose values `defaults` does not state."""
        stated = self._stated_defaults(name, owner)
        return {key: value for key, value in values.items() if self.value(value) != stated.get(key)}

    def _stated_defaults(self, name: str, owner: Callable[..., Any]) -> dict[str, str]:
        """The entry of `defaults` for the class or function `owner`, first filled in where it may be."""
        is_new = name not in self.defaults
        stated = self.defaults.setdefault(name, {})
        for key, default in _defaults_of(owner).items():
            if key in stated:
                continue
            # When scikit-learn adds a parameter, its default keeps the old behaviour.
            if is_new or _package_of(owner) == "sklearn":
                stated[key] = self.value(default)
            elif f"{name}.{key}" in ADDED_PARAMETERS:
                stated[key] = ADDED_PARAMETERS[f"{name}.{key}"]
            elif key in ADDED_PARAMETERS:
                stated[key] = ADDED_PARAMETERS[key]
        return stated


def describe(value: Any) -> str:
    """A value in words. An estimator gives the parameters that differ from today's defaults.

    Examples
    --------
    >>> from seaml_lib import ITML
    >>> describe([ITML(gamma=0.5), None])
    '[ITML(gamma=0.5) None]'
    """
    return Describer().value(value)


def describe_arguments(arguments: Mapping[str, Any]) -> str:
    """Named values in words, as in ``seed=0 k=3``."""
    return Describer().arguments(arguments)


def _name_of(code: Any) -> str:
    """The name of a class or function, with its module if it is a user's own.

    Lambdas, closures and bound methods can share a name, so they get their address too.
    """
    if "<" in code.__qualname__ or inspect.ismethod(code):
        return f"{code.__name__}{NAMELESS}{id(code)}"
    if _package_of(code) in PINNED_PACKAGES:
        return code.__name__
    return f"{code.__module__}{FOREIGN}{code.__qualname__}"


def _package_of(code: Any) -> str:
    """The top-level package that defines a class or function, such as "sklearn"."""
    return str(getattr(code, "__module__", "")).partition(".")[0]


@functools.lru_cache(maxsize=256)
def _defaults_of(owner: Callable[..., Any]) -> dict[str, Any]:
    """The default of each parameter of a class or function that has one."""
    parameters = inspect.signature(owner).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}
