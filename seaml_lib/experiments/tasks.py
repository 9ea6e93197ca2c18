"""A task of an experiment, described without its data, so that a record can answer for it."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from seaml_lib.experiments.settings import FOREIGN, Describer, describe, describe_arguments

__all__ = [
    "FOREIGN",
    "Data",
    "Row",
    "Source",
    "Task",
    "describe",
    "describe_arguments",
    "few_test_rows",
    "tolerates",
]

Function = TypeVar("Function", bound=Callable[..., Any])
Row = dict[str, Any]  # a task's results by name: numbers, lists of numbers and texts
TaskFunction = Callable[..., Row]
Tolerance = float | Callable[[Row], float]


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
        self.load = load
        self.name = name
        self.options = options

    def __repr__(self) -> str:
        return describe(self)

    def in_words(self, describer: Describer) -> str:
        """How this argument appears in a task's settings."""
        return f"{self.name}({describer.call(self.load, self.options)})"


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
        The arguments in words. A record answers only for a task with the same arguments and defaults.
    data : list of Data
        The arguments that have to be loaded.

    Examples
    --------
    >>> task = Task({"dataset": "iris", "run": 0}, seed=0, k=3)
    >>> task
    dataset iris, run 0
    """

    def __init__(self, labels: Mapping[str, Any], **arguments: Any) -> None:
        self.labels = dict(labels)
        self.arguments = arguments
        self.data: list[Data] = []
        for argument in arguments.values():
            items = argument if isinstance(argument, list) else [argument]
            self.data += [item for item in items if isinstance(item, Data)]

    @cached_property
    def settings(self) -> str:
        return describe_arguments(self.arguments)

    def __repr__(self) -> str:
        return ", ".join(f"{name} {value}" for name, value in self.labels.items())


def tolerates(**tolerances: Tolerance) -> Callable[[Function], Function]:
    """State how far each result of a task function may move on another processor.

    A tolerance is a number, or a function of the task's labels and new results. ``math.inf`` leaves a
    result out of the comparison, as a timing must be. Other numbers must repeat to six decimals, and texts
    exactly. Flags such as ``converged`` are not compared.

    Rounding can also tip a near tie in a search for settings. A function that searches should return its
    choice as a text or a list, and have a parameter of the same name, such as ``setting=None``. If the choice
    differs from the record's, the check calls the function again with the recorded one, and compares that.
    """

    def mark(function: Function) -> Function:
        function.__dict__["tolerances"] = tolerances
        return function

    return mark


def few_test_rows(row: Row) -> float:
    """The tolerance of an accuracy in percentage points: two test rows, and one more for every 200."""
    return 100 * 2 / row["n_test"] + 0.5
