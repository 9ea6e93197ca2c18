"""Records: a CSV with one row for each task of a long experiment, and the test that a new result agrees."""

import ast
import csv
import json
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from seaml_lib.experiments.tasks import Row, Task
from seaml_lib.files import write_text
from seaml_lib.publishing.tables import to_csv

DECIMALS = 8
EXACT = 1e-6
# Rounding moves a few results of a sample, and a changed solver moves most of them.
MEAN_SHARE = 0.25
MEAN_OF_AT_LEAST = 10
OTHER_TEXT_SHARE = 0.75  # a search may end elsewhere now and then, but not in a third of the tasks


class Record:
    """The rows of ``records/NAME.csv`` by their settings. A later folder's row replaces an earlier one's."""

    def __init__(self, name: str, folders: Sequence[Path]) -> None:
        self.name = name
        self._cells: dict[str, dict[str, str]] = {}
        self._origins: list[dict[str, Any]] = []
        for path in (folder / "records" / f"{name}.csv" for folder in folders):
            if not path.is_file():
                continue
            try:
                with path.open(encoding="utf-8-sig", newline="") as file:
                    self._cells |= {row["settings"]: row for row in csv.DictReader(file, restval="")}
                self._origins = json.loads(path.with_suffix(".json").read_bytes())
            except (KeyError, ValueError, csv.Error, FileNotFoundError) as error:
                raise ValueError(f"The record {path} is damaged ({error!r}). Restore or delete it.") from None

    def get(self, task: Task) -> Row | None:
        """The recorded results of a task with the same settings: the columns that follow ``settings``."""
        if task.settings not in self._cells:
            return None
        cells = self._cells[task.settings]
        return {name: _parse(cells[name]) for name in _after_settings(list(cells))}

    def mentions(self, data: str) -> bool:
        return any(re.search(rf"(?<![\w-]){re.escape(data)}\(", settings) for settings in self._cells)

    def put(self, task: Task, result: Row) -> None:
        cells = task.labels | {"settings": task.settings} | result
        self._cells[task.settings] = {name: _cell(value) for name, value in cells.items()}

    def save(self, folder: Path, origin: dict[str, Any] | None) -> None:
        """Write the record, and beside it the commits and versions that computed its rows."""
        if origin and origin not in self._origins:
            self._origins.append(origin)
        rows = pd.DataFrame(self._cells.values())
        results = [name for names in set(map(tuple, self._cells.values())) for name in _after_settings(names)]
        ordered = sorted(rows, key=lambda name: (name in results, name == "settings"))
        write_text(folder / "records" / f"{self.name}.csv", to_csv(rows[ordered]))
        write_text(folder / "records" / f"{self.name}.json", json.dumps(self._origins, indent=1) + "\n")


class Comparison(NamedTuple):
    """A task's result beside its record. ``share`` is the largest part of a tolerance that it uses."""

    task: Task
    share: float
    text: str


def as_recorded(result: Row) -> Row:
    """A result as it would be read back, so that tables do not depend on whether it was computed or read."""
    return {name: _parse(_cell(value)) for name, value in result.items()}


def compare(function: Callable[..., Row], task: Task, recorded: Row, computed: Row) -> Comparison:
    """Compare every number of a task, under the tolerances that ``tolerates`` gave its function."""
    texts = [
        name for name, value in computed.items() if isinstance(value, str) and value != recorded.get(name)
    ]
    changes = ", ".join(f"{name} is {computed[name]}, not {recorded.get(name)}" for name in texts)
    worst = Comparison(task, OTHER_TEXT_SHARE if texts else 0.0, f"{task}: {changes}")
    for name, value in computed.items():
        if isinstance(value, str | bool):
            continue
        tolerance = getattr(function, "tolerances", {}).get(name, EXACT)
        allowed = tolerance(computed | {"same_text": not texts}) if callable(tolerance) else tolerance
        gap = _gap(recorded.get(name, "nothing"), value)
        if gap / allowed > worst.share:
            change = f"differs by {gap:.4g}" if np.ndim(value) else f"is {value}, not {recorded.get(name)}"
            worst = Comparison(task, gap / allowed, f"{task}: {name} {change} (tolerance {allowed:.3g})")
    return worst


def disagreements(comparisons: Sequence[Comparison]) -> dict[str, list[Task]]:
    """Each task beyond its tolerance, and each method that has moved too far on average, with its tasks."""
    found = {each.text: [each.task] for each in comparisons if each.share > 1}
    groups = defaultdict(list)
    for each in comparisons:
        groups["The sample"].append(each)
        groups[f"The method {each.task.labels.get('method')}"].append(each)
    for name, group in groups.items():
        mean = np.mean([min(each.share, 1) for each in group])
        if len(group) >= MEAN_OF_AT_LEAST and mean > MEAN_SHARE:
            example = max(group, key=lambda each: each.share).text
            text = f"{name} uses {mean:.0%} of its tolerance on average, as in {example}"
            found[text] = [each.task for each in group]
    return found


def _gap(recorded: Any, computed: Any) -> float:
    if isinstance(recorded, str) or np.shape(recorded) != np.shape(computed):
        return np.inf
    old, new = np.asarray(recorded, dtype=float), np.asarray(computed, dtype=float)
    gaps = np.where(np.isnan(old) & np.isnan(new), 0.0, np.abs(old - new))
    return np.inf if np.isnan(gaps).any() else float(gaps.max(initial=0.0))


def _after_settings(names: Sequence[str]) -> Sequence[str]:
    return names[names.index("settings") + 1 :]


def _cell(value: Any) -> str:
    if isinstance(value, list | np.ndarray):
        return f"[{','.join(map(_cell, value))}]"
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else repr(round(float(value), DECIMALS))
    return "" if value is None else str(value)


def _parse(cell: str) -> Any:
    try:
        return ast.literal_eval(cell)
    except (SyntaxError, ValueError):
        return cell or np.nan
