"""The paper profile: compute an experiment's tasks, and put each result in its record as it arrives."""

from collections.abc import Callable, Sequence
from pathlib import Path

from seaml_lib.experiments.settings import FOREIGN, NAMELESS
from seaml_lib.experiments.tasks import Row, Task
from seaml_lib.records.computing import Computer
from seaml_lib.records.record import Origin, Record
from seaml_lib.records.resuming import Checklist
from seaml_lib.records.store import Experiment, Store
from seaml_lib.records.tolerance import compare, drifts


class Renewal:
    """Computes one experiment into its record in `out_dir`, the last of the store's folders.

    `changes` says which recorded results were replaced, and why.
    """

    def __init__(
        self,
        experiment: Experiment,
        store: Store,
        computer: Computer,
        out_dir: Path,
        origin: Callable[[], Origin],
    ) -> None:
        self.changes: list[str] = []
        self._experiment = experiment
        self._store = store
        self._computer = computer
        self._out_dir = out_dir
        self._origin = origin
        self._checklist = Checklist(out_dir, experiment.name, experiment.function, computer)

    def compute(self, only_new: bool) -> dict[Task, Row]:
        """The results of all tasks that have their data, but for those that an earlier run has finished.

        With `only_new`, every task that has a row counts as finished.
        """
        tasks = self._experiment.tasks
        # A foreign task has a user's code or data. A nameless one cannot be recognised in a later run.
        ours = [task for task in tasks if FOREIGN not in task.settings]
        nameless = [task for task in tasks if NAMELESS in task.settings]
        foreign = [task for task in tasks if FOREIGN in task.settings and NAMELESS not in task.settings]
        results = self._compute_ours(ours, only_new) | self._compute_foreign(foreign)
        results.update(self._computer.results(self._experiment.function, nameless))
        return results

    def _compute_ours(self, tasks: Sequence[Task], only_new: bool) -> dict[Task, Row]:
        """Compute and record the unfinished tasks, of those that use only the project's code and data."""
        records = self._store.records(self._experiment.name)
        record = records[-1]
        record.copy_if_absent(records[0])
        recorded = {task: each.result for task, each in self._store.read(self._experiment).items()}
        finished = {task for task in recorded if only_new or self._checklist.has(task, recorded[task])}
        waiting = [task for task in tasks if task not in finished]
        return self._compute_into(record, waiting, recorded)

    def _compute_foreign(self, tasks: Sequence[Task]) -> dict[Task, Row]:
        """The results of tasks with a user's code or data. Only `.cache` keeps them, for resuming."""
        if not tasks:
            return {}
        record = Record(self._out_dir / ".cache", self._experiment.name)
        finished = {}
        for task, settings in record.settings_of(self._experiment.function, tasks).items():
            if settings in record.rows and self._checklist.has(task, record.result(settings)):
                finished[task] = record.result(settings)
        waiting = [task for task in tasks if task not in finished]
        return finished | self._compute_into(record, waiting, recorded={})

    def _compute_into(
        self, record: Record, tasks: Sequence[Task], recorded: dict[Task, Row]
    ) -> dict[Task, Row]:
        """Compute the tasks, write the new or changed results to `record`, and return all results.

        A `recorded` result that agrees with the new one stays, so tables are the same on every processor.
        """
        function = self._experiment.function
        computed = {}
        agreeing = []
        for task, result in self._computer.results(function, tasks):
            computed[task] = result
            if task not in recorded:
                self._add(record, task, result)
                continue
            comparison = compare(function, task, recorded[task], result)
            if comparison.agrees:
                agreeing.append(comparison)
                self._checklist.add(task, recorded[task])
            else:
                self.changes.append(comparison.text)
                self._add(record, task, result)
        kept = {each.task for each in agreeing}
        for drift in drifts(agreeing):  # small differences in many tasks are a change too
            self.changes.append(drift.text)
            for task in kept.intersection(drift.tasks):
                self._add(record, task, computed[task])
            kept.difference_update(drift.tasks)
        if len(kept) < len(computed):
            new = [task for task in tasks if task in computed and task not in recorded]
            record.tidy(last=list(record.settings_of(function, new).values()))
        return computed | {task: recorded[task] for task in kept}

    def _add(self, record: Record, task: Task, result: Row) -> None:
        """Write a result to the record, and tick it off so that a resumed run skips its task."""
        record.add(self._experiment.function, task, result, self._origin())
        self._checklist.add(task, result)
