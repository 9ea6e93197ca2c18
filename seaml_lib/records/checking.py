"""Draw a sample of the tasks that were read from the records, and compute it again."""

import inspect
import random
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

from seaml_lib.experiments.tasks import Row, Task, TaskFunction
from seaml_lib.records.computing import Computer, files_of
from seaml_lib.records.store import RecordedTask
from seaml_lib.records.tolerance import RecordMismatch, compare, drifts

TASKS_FROM_THE_DATA_FOLDER = 2  # these are slow, and `seaml verify` is there for more
# A near tie is rare, and a changed search is not. This many tasks of a method tell the two apart.
TASKS_TO_TEST_A_SEARCH = 12
FEWEST_OTHER_CHOICES = 6


def sample_at_random(
    read: Sequence[RecordedTask], computer: Computer, size: int, seed: int
) -> list[RecordedTask]:
    """Up to `size` random tasks of those `read` from the records, among those whose data loads."""
    at_hand = (each for each in _shuffled(read, seed) if computer.has_data_for(each.task))
    return list(islice(at_hand, size))


def sample_each_method(
    read: Sequence[RecordedTask], computer: Computer, per_method: int
) -> list[RecordedTask]:
    """The quick profile's sample: some tasks of each method that need no file, and a few that do."""
    sample = []
    need_files = []
    taken: Counter[tuple[str, object]] = Counter()
    for each in _shuffled(read, seed=0):
        if any(files_of(data.name) for data in each.task.data):
            need_files.append(each)
        elif taken[_method(each)] < per_method and computer.has_data_for(each.task):
            taken[_method(each)] += 1
            sample.append(each)
    return sample + sample_at_random(need_files, computer, TASKS_FROM_THE_DATA_FOLDER, seed=0)


def recheck(sample: Sequence[RecordedTask], read: Sequence[RecordedTask], computer: Computer) -> None:
    """Compute a sample of `read` again, and raise `RecordMismatch` naming the tasks that differ."""
    results = _compute(sample, computer)
    chose_otherwise = [each for each in sample if _other_choices(each, results[each.task])]
    results |= _compute_at_recorded_choices(chose_otherwise, results, computer)
    comparisons = []
    for each in sample:
        # If the function cannot repeat the recorded choice, its numbers are those of another model.
        if not _other_choices(each, results[each.task]):
            comparisons.append(compare(each.function, each.task, each.result, results[each.task]))
    faults = [each.text for each in comparisons if not each.agrees]
    faults += [drift.text for drift in drifts(comparisons)]
    faults += _changed_searches(chose_otherwise, read, computer)
    if faults:
        names = ", ".join(sorted({f"records/{each.record_name}.csv" for each in sample}))
        advice = "If the change is meant, the paper profile rewrites the record."
        raise RecordMismatch("\n".join([f"These results differ from {names}:", *faults, advice]))


def _compute(sample: Sequence[RecordedTask], computer: Computer) -> dict[Task, Row]:
    """Each task's result, computed afresh by its own function."""
    by_function: dict[TaskFunction, list[Task]] = defaultdict(list)
    for each in sample:
        by_function[each.function].append(each.task)
    results: dict[Task, Row] = {}
    for function, tasks in by_function.items():
        results.update(computer.results(function, tasks))
    return results


def _other_choices(recorded: RecordedTask, computed: Row) -> Row:
    """What a task's search chose in the record but not in `computed`, by the result's name.

    A choice is a text or list result that the function also takes as a parameter; see `tolerates`.
    """
    open_parameters = inspect.signature(recorded.function).parameters.keys() - recorded.task.arguments.keys()
    choices = {}
    for name, value in recorded.result.items():
        if name in open_parameters and isinstance(value, str | list) and value != computed.get(name):
            choices[name] = value
    return choices


def _compute_at_recorded_choices(
    sample: Sequence[RecordedTask], results: dict[Task, Row], computer: Computer
) -> dict[Task, Row]:
    """Each task's result when its function is given the recorded choices that `results` did not repeat."""
    told = {}
    for each in sample:
        choices = _other_choices(each, results[each.task])
        told[each.task] = each._replace(task=Task(each.task.labels, **each.task.arguments, **choices))
    repeated = _compute(list(told.values()), computer)
    return {task: repeated[each.task] for task, each in told.items()}


def _changed_searches(
    chose_otherwise: Sequence[RecordedTask], read: Sequence[RecordedTask], computer: Computer
) -> list[str]:
    """A message for each method whose search often departs from the record, judged on more tasks.

    Only the methods in `chose_otherwise`, whose search has departed once, are tried.
    """
    faults = []
    for method in dict.fromkeys(map(_method, chose_otherwise)):
        of_method = [each for each in read if _method(each) == method]
        more = sample_at_random(of_method, computer, TASKS_TO_TEST_A_SEARCH, seed=0)
        results = _compute(more, computer)
        changed = [each.task for each in more if _other_choices(each, results[each.task])]
        if len(changed) >= FEWEST_OTHER_CHOICES:
            faults.append(
                f"The search chose another setting in {len(changed)} of {len(more)} tasks, as in {changed[0]}"
            )
    return faults


def _method(recorded: RecordedTask) -> tuple[str, object]:
    """A key that the tasks of one method in one record share."""
    return recorded.record_name, recorded.task.labels.get("method")


def _shuffled(read: Sequence[RecordedTask], seed: int) -> list[RecordedTask]:
    return random.Random(seed).sample(read, len(read))
