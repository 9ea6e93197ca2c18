"""Which of a notebook's tasks are computed and which are read from a record, and the check of a sample."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from seaml_lib.datasets import BUNDLED_SETS, DataUnavailable
from seaml_lib.datasets.banking import BANKING_FILES
from seaml_lib.datasets.faces.loading import FEATURE_FILES
from seaml_lib.datasets.registry import SETS
from seaml_lib.experiments.tasks import FOREIGN, Data, Row, Source, Task
from seaml_lib.suite.records import Record, as_recorded, compare, disagreements

_OTHER_FILES = FEATURE_FILES | {"banking77": " and ".join(BANKING_FILES)}


class RecordMismatch(ValueError):
    """A result that was computed again differs from its record by more than rounding explains."""


class Entry(NamedTuple):
    """A task that was read from a record."""

    record: str
    function: Callable[..., Row]
    task: Task
    result: Row


class Ledger:
    """Answers tasks for one ``Run``, from the records in ``folders`` or by computing them.

    ``missing`` says why each data set could not be loaded, and ``unanswered`` holds the tasks for which
    the record had nothing either. ``counts`` holds the numbers of tasks "computed", "read" and "rechecked".
    """

    def __init__(self, folders: Sequence[Path], source: Source) -> None:
        self.folders, self.source = folders, source
        self.missing: dict[str, str] = {}
        self.unanswered: list[Task] = []
        self.replaced: list[str] = []
        self.counts = Counter(computed=0, read=0, rechecked=0)
        self._records: dict[str, Record] = {}
        self._loaded: dict[tuple[Any, str], Any] = {}
        self._read: dict[tuple[str, str], Entry] = {}

    def record(self, name: str) -> Record:
        if name not in self._records:
            self._records[name] = Record(name, self.folders)
        return self._records[name]

    def read(self, name: str, function: Callable[..., Row], tasks: Sequence[Task]) -> dict[str, Row]:
        """By settings, the results that the record holds for these tasks. They may be rechecked later."""
        results = {}
        for task in tasks:
            if (result := self.record(name).get(task)) is not None:
                results[task.settings] = result
                self._read[name, task.settings] = Entry(name, function, task, result)
        self.counts["read"] = len(self._read)
        return results

    def compute(self, function: Callable[..., Row], tasks: Sequence[Task]) -> dict[str, Row]:
        """By settings, new results for those of the tasks whose data is at hand."""
        ready = {task.settings: task for task in tasks if self._at_hand(task)}
        calls = [{name: self._load(each) for name, each in task.arguments.items()} for task in ready.values()]
        return dict(zip(ready, map(as_recorded, self.source.map(function, calls)), strict=True))

    def update(
        self, name: str, function: Callable[..., Row], tasks: Sequence[Task], results: dict[str, Row]
    ) -> bool:
        """Put new results in the record, and say whether that changed it.

        A recorded value that agrees with the new one stays, in ``results`` too, so that the tables are the
        same on every processor. A task that runs other people's code is never recorded.
        """
        record = self.record(name)
        ours = [task for task in tasks if task.settings in results and FOREIGN not in task.settings]
        old = {task: result for task in ours if (result := record.get(task)) is not None}
        differing = disagreements([compare(function, t, old[t], results[t.settings]) for t in old])
        self.replaced += differing
        stale = {task for each in differing.values() for task in each}
        kept = {task: result for task, result in old.items() if task not in stale}
        results |= {task.settings: result for task, result in kept.items()}
        for task in ours:
            record.put(task, results[task.settings])
        return len(kept) < len(ours)

    def require_whole(self, name: str, absent: Sequence[Task]) -> None:
        """Refuse a record that lacks a task although it has others on the same data."""
        for task in absent:
            if all(self.record(name).mentions(data.name) for data in task.data):
                raise RecordMismatch(f"records/{name}.csv has no row for {task}, with {task.settings}.")

    def sample_each_method(self, count: int, among: Callable[[Task], bool] | None) -> list[Entry]:
        """Of the tasks read: for each method, ``count`` on each bundled set and one on each other set."""
        taken: Counter[tuple[Any, ...]] = Counter()
        sample = []
        for entry in (each for each in self._shuffled(0) if among is None or among(each.task)):
            names = [data.name for data in entry.task.data]
            group = (entry.record, entry.task.labels.get("method"), *names)
            if taken[group] < (count if set(names) <= set(BUNDLED_SETS) else 1) and self._at_hand(entry.task):
                taken[group] += 1
                sample.append(entry)
        return sample

    def sample_at_random(self, size: int, seed: int) -> list[Entry]:
        """Up to ``size`` of the tasks read, among those whose data is at hand."""
        at_hand = (entry for entry in self._shuffled(seed) if self._at_hand(entry.task))
        return [entry for _, entry in zip(range(size), at_hand, strict=False)]

    def recheck(self, sample: Sequence[Entry]) -> None:
        """Compute these tasks again, and raise ``RecordMismatch`` naming those that differ."""
        comparisons = []
        for function in dict.fromkeys(entry.function for entry in sample):
            entries = [entry for entry in sample if entry.function is function]
            results = self.compute(function, [entry.task for entry in entries])
            comparisons += [compare(function, e.task, e.result, results[e.task.settings]) for e in entries]
        self.counts["rechecked"] += len(sample)
        if differing := disagreements(comparisons):
            names = ", ".join(sorted({f"records/{entry.record}.csv" for entry in sample}))
            advice = "If the change is meant, the paper profile rewrites the record."
            raise RecordMismatch("\n".join([f"These results differ from {names}:", *differing, advice]))

    def _shuffled(self, seed: int) -> list[Entry]:
        return random.Random(seed).sample(list(self._read.values()), len(self._read))

    def _at_hand(self, task: Task) -> bool:
        for data in task.data:
            try:
                if data.name not in self.missing:
                    self._load(data)
            except DataUnavailable as cause:
                self.missing[data.name] = str(cause)
        return not any(data.name in self.missing for data in task.data)

    def _load(self, argument: Any) -> Any:
        if isinstance(argument, list) and any(isinstance(item, Data) for item in argument):
            return [self._load(item) for item in argument]
        if not isinstance(argument, Data):
            return argument
        key = argument.load, repr(argument)
        if key not in self._loaded:
            require_at_hand(argument.name, self.source)
            self._loaded[key] = argument.load(self.source, argument.name, **argument.options)
        return self._loaded[key]


def require_at_hand(name: str, source: Source) -> None:
    """Without a data folder the quick profile uses only the bundled sets, so it is the same anywhere."""
    files = " and ".join(SETS[name].files) if name in SETS else _OTHER_FILES.get(name)
    if files and source.data_dir is None and not source.download:
        raise DataUnavailable(
            f"{name} needs {files} in data_dir (--data on the command line). "
            "The paper profile downloads what it can, and `seaml data` says where to get the rest."
        )
