"""A task of an experiment, described without its data, so that a record can answer for it."""

import dataclasses
import inspect
import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import joblib
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])
Row = dict[str, Any]

PINNED_PACKAGES = ("seaml_lib", "sklearn")
FOREIGN = ":"  # in a description, only the names of other packages' code contain this


class Source(NamedTuple):
    """Where a loader finds its files, whether it may download them, and how it runs slow preparations."""

    data_dir: Path | None
    download: bool
    map: Callable[..., list[Any]]


class Data:
    """An argument of a task that is loaded only if the task has to be computed.

    Parameters
    ----------
    load : callable
        ``load(source, name, **options)`` returns the argument or raises ``DataUnavailable``.
    name : str
        The data set or feature set, as ``seaml data`` calls it.
    **options
        Whatever else decides the argument. They are part of the task's settings.
    """

    def __init__(self, load: Callable[..., Any], name: str, **options: Any) -> None:
        self.load, self.name, self.options = load, name, options

    def __repr__(self) -> str:
        return f"{self.name}({describe_arguments(self.options)})"


class Task:
    """One fit on one split, which is one row of a record.

    Parameters
    ----------
    labels : dict
        What a reader calls the task, such as its ``dataset``, ``method`` and ``run``.
    **arguments
        For the function that computes it. ``Data``, alone or in a list, is loaded first.

    Attributes
    ----------
    settings : str
        All the arguments in words. A record answers only for a task with the same text.
    data : list of Data
        The arguments that have to be loaded.

    Examples
    --------
    >>> task = Task({"dataset": "iris", "run": 0}, seed=0, k=3)
    >>> task
    dataset iris, run 0
    """

    def __init__(self, labels: Mapping[str, Any], **arguments: Any) -> None:
        self.labels, self.arguments = dict(labels), arguments
        self.settings = describe_arguments(arguments)
        items = [item for each in arguments.values() for item in (each if isinstance(each, list) else [each])]
        self.data = [item for item in items if isinstance(item, Data)]

    def __repr__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.labels.items())


def tolerates(**tolerances: float | Callable[[Row], float]) -> Callable[[Function], Function]:
    """State how far each result of a task function may move on another processor.

    A tolerance is a number, or a function of the row, in which ``same_text`` says whether all text repeated,
    such as the setting that an inner search chose. Other numbers must repeat to six decimals.
    """

    def mark(function: Function) -> Function:
        function.__dict__["tolerances"] = tolerances
        return function

    return mark


def few_test_rows(row: Row) -> float:
    """The tolerance of an accuracy, in points: two test rows, and one more for every 200."""
    return 100 * 2 / row["n_test"] + 0.5


def describe_arguments(arguments: Mapping[str, Any]) -> str:
    return " ".join(f"{name}={describe(value)}" for name, value in arguments.items())


def describe(value: Any) -> str:
    """A value as text that is the same on every machine. Estimators give the arguments that were changed."""
    if inspect.isclass(value) or inspect.isroutine(value):
        pinned = value.__module__.partition(".")[0] in PINNED_PACKAGES
        return value.__name__ if pinned else f"{value.__module__}{FOREIGN}{value.__qualname__}"
    if hasattr(value, "get_params") or dataclasses.is_dataclass(value):
        given = value.get_params(deep=False) if hasattr(value, "get_params") else vars(value)
        defaults = _described_defaults(value.__class__)
        changed = {name: each for name, each in given.items() if describe(each) != defaults.get(name, "None")}
        return f"{describe(type(value))}({describe_arguments(changed)})"
    if isinstance(value, Mapping):
        return f"({describe_arguments(value)})"
    if isinstance(value, list | tuple | range):
        return f"[{' '.join(map(describe, value))}]"
    if isinstance(value, float | np.floating):
        return f"{value:.12g}"
    if value is None or isinstance(value, str | int | np.integer | Data):
        return str(value)
    if isinstance(value, np.ndarray):
        return f"array{FOREIGN}{joblib.hash(value)}"
    return f"{describe(type(value))}{FOREIGN}{id(value)}"


@cache
def _described_defaults(kind: type) -> dict[str, str]:
    """The defaults that the records leave out: those of version 0.1.0, which did not standardise."""
    file = Path(__file__).parents[1] / "records" / "defaults_of_format_1.json"
    released = json.loads(file.read_bytes())
    defaults = {name: describe(each.default) for name, each in inspect.signature(kind).parameters.items()}
    if kind.__module__.startswith("seaml_lib.") and kind.__name__ in released:
        return released[kind.__name__] | {"standardize": "False"}
    return defaults
