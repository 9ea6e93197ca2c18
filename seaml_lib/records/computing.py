"""Load the data that tasks name, and compute their results."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from seaml_lib.datasets import DataUnavailable
from seaml_lib.datasets.banking import BANKING_FILES
from seaml_lib.datasets.faces.loading import FEATURE_FILES
from seaml_lib.datasets.registry import SETS
from seaml_lib.experiments.runner import Arguments, Outcome
from seaml_lib.experiments.tasks import Data, Row, Source, Task, TaskFunction
from seaml_lib.records.cells import as_recorded

Runner = Callable[[TaskFunction, Sequence[Arguments]], Iterator[Outcome]]


class Computer:
    """Computes tasks with `runner`, loading each piece of data once. `missing` says why a set is absent."""

    def __init__(self, source: Source, runner: Runner) -> None:
        self.source = source
        self.missing: dict[str, str] = {}
        self._runner = runner
        self._loaded: dict[tuple[object, str], Any] = {}

    def results(self, function: TaskFunction, tasks: Sequence[Task]) -> Iterator[tuple[Task, Row]]:
        """Each task whose data is at hand, with its result, as soon as that is known."""
        alike: dict[str, list[Task]] = defaultdict(list)  # tasks that differ only in their labels
        for task in filter(self.has_data_for, tasks):
            alike[task.settings].append(task)
        groups = list(alike.values())
        calls = [self._arguments(group[0]) for group in groups]
        for position, result in self._runner(function, calls):
            for task in groups[position]:
                yield task, as_recorded(result)

    def has_data_for(self, task: Task) -> bool:
        """Whether all of a task's data loads. It tries every set, so that `missing` names them all."""
        for data in task.data:
            if data.name in self.missing:
                continue
            try:
                self.load(data)
            except DataUnavailable as cause:
                self.missing[data.name] = str(cause)
        return not any(data.name in self.missing for data in task.data)

    def load(self, data: Data) -> Any:
        """The value that `data` stands for, loaded once. Raises `DataUnavailable` without its files."""
        key = (data.load, repr(data))
        if key not in self._loaded:
            require_data_folder(data.name, self.source)
            self._loaded[key] = data.load(self.source, data.name, **data.options)
        return self._loaded[key]

    def _arguments(self, task: Task) -> dict[str, Any]:
        """The keyword arguments for the task's function, with their data loaded."""
        return {name: self._with_data_loaded(value) for name, value in task.arguments.items()}

    def _with_data_loaded(self, argument: Any) -> Any:
        """The argument with each `Data`, alone or in a list, replaced by what it loads."""
        if isinstance(argument, Data):
            return self.load(argument)
        if isinstance(argument, list):
            return [self._with_data_loaded(item) for item in argument]
        return argument


def files_of(name: str) -> list[str]:
    """The files of a data set. One that is generated, or comes with scikit-learn, has none."""
    if name in SETS:
        return list(SETS[name].files)
    if name in FEATURE_FILES:
        return [FEATURE_FILES[name]]
    if name == "banking77":
        return list(BANKING_FILES)
    return []


def require_data_folder(name: str, source: Source) -> None:
    """Raise `DataUnavailable` if a set needs files, and `source` has no folder and may not download.

    The quick profile then uses only the bundled sets, so it is the same anywhere.
    """
    files = files_of(name)
    if files and source.data_dir is None and not source.download:
        raise DataUnavailable(
            f"{name} needs {' and '.join(files)} in data_dir (--data on the command line). "
            "The paper profile downloads what it can, and `seaml data` says where to get the rest."
        )
