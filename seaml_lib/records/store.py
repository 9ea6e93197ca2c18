"""All the records that a run can see: the project's own, and those of its output folder."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from seaml_lib.experiments.tasks import Row, Task, TaskFunction
from seaml_lib.records.record import Record
from seaml_lib.records.tolerance import RecordMismatch

NAME_BEFORE_BRACKET = re.compile(r"([^\s=\[(]+)\(")  # finds "wine" in "protocol=wine()"


class Experiment(NamedTuple):
    """The arguments of `Run.recorded`: a record's name, a function, and the tasks to call it with."""

    name: str
    function: TaskFunction
    tasks: Sequence[Task]


class RecordedTask(NamedTuple):
    """A task with the result that a record has for it, and the function that can compute it again."""

    record_name: str
    function: TaskFunction
    task: Task
    settings: str
    result: Row


class Store:
    """The records in `folders`. Where two folders have a row for a task, the later one's counts."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = list(dict.fromkeys(folder.resolve() for folder in folders))
        self._records: dict[str, list[Record]] = {}

    def records(self, name: str) -> list[Record]:
        """The record of this name in each folder."""
        if name not in self._records:
            self._records[name] = [Record(folder, name) for folder in self._folders]
        return self._records[name]

    def read(self, experiment: Experiment) -> dict[Task, RecordedTask]:
        """The recorded result of each of an experiment's tasks that has a row."""
        name, function, tasks = experiment
        found = {}
        for record in self.records(name):
            if not record.rows:
                continue
            for task, settings in record.settings_of(function, tasks).items():
                if settings in record.rows:
                    found[task] = RecordedTask(name, function, task, settings, record.result(settings))
        return found

    def require_no_gap(self, name: str, absent: Sequence[Task]) -> None:
        """Raise `RecordMismatch` if the record `name` has rows on the data of an `absent` task.

        A data set that was never recorded is no fault, but one that lacks only some tasks is.
        """
        if not absent:
            return
        all_settings = " ".join(settings for record in self.records(name) for settings in record.rows)
        recorded_sets = set(NAME_BEFORE_BRACKET.findall(all_settings))
        for task in absent:
            if all(data.name in recorded_sets for data in task.data):
                raise RecordMismatch(
                    f"records/{name}.csv has no row for {task}, with {task.settings}. A row was deleted, or "
                    "a setting or a default has changed. The paper profile computes what the record lacks."
                )


def check_checksums(folder: Path) -> None:
    """Open every record of an output folder, which raises `RecordDamaged` if one has been changed."""
    for path in sorted(folder.glob("records/*.csv")):
        Record(folder, path.stem)
