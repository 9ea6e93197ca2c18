"""Whether a result that was computed again agrees with its record, as far as rounding allows."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from seaml_lib.experiments.tasks import Row, Task, TaskFunction

DEFAULT_TOLERANCE = 1e-6
# Rounding moves a few results of a sample, and a changed solver moves most of them.
LARGEST_MEAN_SHARE = 0.25
FEWEST_FOR_A_MEAN = 10


class RecordMismatch(ValueError):
    """A result that was computed again differs from its record by more than rounding explains."""


class Comparison(NamedTuple):
    """How a task's results compare with its record.

    `share` is the largest difference divided by its tolerance, and `text` describes that difference.
    """

    task: Task
    share: float
    text: str

    @property
    def agrees(self) -> bool:
        return self.share <= 1


class Drift(NamedTuple):
    """Tasks that together have moved too far from their record, though each may be within its tolerance."""

    tasks: list[Task]
    text: str


def compare(function: TaskFunction, task: Task, recorded: Row, computed: Row) -> Comparison:
    """The task's worst difference from its record, under the tolerances that `tolerates` set."""
    tolerances = getattr(function, "tolerances", {})
    worst = Comparison(task, 0.0, f"{task}: no difference")
    for name, value in computed.items():
        allowed = tolerances.get(name, DEFAULT_TOLERANCE)
        if callable(allowed):
            allowed = allowed(task.labels | computed)
        if isinstance(value, bool) or allowed == math.inf:
            continue
        old = recorded.get(name, math.nan)
        gap = _gap(old, value)
        share = gap / max(allowed, DEFAULT_TOLERANCE)
        if share > worst.share:
            worst = Comparison(task, share, f"{task}: {name} {_in_words(old, value, gap, allowed)}")
    return worst


def drifts(comparisons: Sequence[Comparison]) -> list[Drift]:
    """The groups of tasks (each method's, and all) whose differences are too large on average."""
    groups: dict[str, list[Comparison]] = defaultdict(list)
    for each in comparisons:
        groups["The sample"].append(each)
        groups[f"The method {each.task.labels.get('method')}"].append(each)
    found = []
    for name, group in groups.items():
        mean_share = np.mean([min(each.share, 1) for each in group])
        if len(group) >= FEWEST_FOR_A_MEAN and mean_share > LARGEST_MEAN_SHARE:
            example = max(group, key=lambda each: each.share)
            text = f"{name} uses {mean_share:.0%} of its tolerance on average, as in {example.text}"
            found.append(Drift([each.task for each in group], text))
    return found


def _gap(recorded: Any, computed: Any) -> float:
    """The largest difference between two results. It is infinite if they are not numbers of one shape."""
    if recorded == computed:
        return 0.0
    if isinstance(recorded, list) and isinstance(computed, list) and len(recorded) == len(computed):
        return max(map(_gap, recorded, computed))
    if not isinstance(recorded, int | float) or not isinstance(computed, int | float):
        return math.inf
    if math.isnan(recorded) and math.isnan(computed):
        return 0.0
    if math.isnan(recorded) or math.isnan(computed):
        return math.inf
    return abs(recorded - computed)


def _in_words(recorded: Any, computed: Any, gap: float, allowed: float) -> str:
    """The end of a sentence on how a result differs from its record, as in "is 3, not 2 (...)"."""
    if isinstance(computed, str):
        return f"is {computed!r}, not {recorded!r}"
    if isinstance(computed, list):
        return f"differs by {gap:.4g} (tolerance {allowed:.3g})"
    return f"is {computed}, not {recorded} (tolerance {allowed:.3g})"
