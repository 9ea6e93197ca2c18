"""The paper profile: what it keeps, what it replaces, and how it resumes."""

import importlib
import os
import subprocess
import sys
import types

import pandas as pd
import pytest

from seaml_lib.datasets import DataUnavailable
from seaml_lib.experiments.tasks import Data, Task, tolerates
from seaml_lib.records.record import Record
from seaml_lib.records.resuming import code_hash
from seaml_lib.suite import Run

TASKS = """
import os
from trial.helper import offset

calls = []

def logged(value, rule=None):
    if str(value) == os.environ.get("TRIAL_DIES_AT"):
        os._exit(9)
    calls.append(value)
    return {"y": value + offset()}
"""


@pytest.fixture
def trial(tmp_path, monkeypatch):
    """A package of task functions whose source a test may edit."""
    package = tmp_path / "trial"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "tasks.py").write_text(TASKS)
    (package / "helper.py").write_text("def offset():\n    return 1\n")
    (tmp_path / "trial_rules.py").write_text("def rule():\n    return 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    yield importlib.import_module("trial.tasks")
    for name in [name for name in sys.modules if name.startswith("trial")]:
        del sys.modules[name]


@pytest.fixture
def computed(trial, tmp_path):
    """Run the paper profile on some values, and return those that it really computed."""

    def computed(values, **arguments):
        trial.calls.clear()
        tasks = [Task({"method": "add"}, value=value, **arguments) for value in values]
        scores = Run("paper", str(tmp_path / "out")).recorded("trial", trial.logged, tasks)
        assert len(scores) == len(values)
        return list(trial.calls)

    return computed


def touch_up(path):
    path.write_text(path.read_text().replace("return 1", "return 2 - 1"))


def test_finished_tasks_are_computed_again_only_when_code_changes_or_the_cache_is_gone(computed, tmp_path):
    assert [computed([1, 2]), computed([2, 1, 3]), computed([])] == [[1, 2], [3], []]
    before = (tmp_path / "out/records/trial.csv").read_bytes()
    touch_up(tmp_path / "trial/helper.py")
    assert [computed([1, 2]), computed([1, 2])] == [[1, 2], []]
    (tmp_path / "out/.cache/trial.done").unlink()
    assert computed([1, 2]) == [1, 2]
    assert (tmp_path / "out/records/trial.csv").read_bytes() == before


def test_changed_data_is_computed_again(computed):
    def toy(content):
        return Data(lambda source, name: content, "toy")

    assert [computed([toy(1)]), computed([toy(1)]), computed([toy(5)])] == [[1], [], [5]]


def test_other_peoples_code_resumes_until_its_source_changes(computed, tmp_path):
    rule = importlib.import_module("trial_rules").rule
    assert [computed([1], rule=rule), computed([1], rule=rule)] == [[1], []]
    touch_up(tmp_path / "trial_rules.py")
    assert computed([1], rule=rule) == [1]
    assert not (tmp_path / "out/records").exists()


def test_a_notebooks_code_is_the_cells_that_it_has_run(monkeypatch):
    notebook = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", notebook)
    hashes = []
    for step in (1, 1, 2):
        notebook.In = [f"STEP = {step}", "def add(x): return x + STEP"]
        hashes.append(code_hash(frozenset(["__main__"])))
    assert hashes[0] == hashes[1] != hashes[2]


def test_map_remembers_results_until_code_at_any_depth_changes(trial, tmp_path):
    def computed(function=trial.logged):
        trial.calls.clear()
        assert Run("paper", str(tmp_path / "out")).map(function, [(1,), {"value": 2}]) == [{"y": 2}, {"y": 3}]
        return len(trial.calls)

    assert [computed(), computed()] == [2, 0]
    touch_up(tmp_path / "trial/helper.py")
    assert computed() == 2
    assert [computed(lambda value: trial.logged(value)) for _ in range(2)] == [2, 2]


def test_a_killed_run_resumes(computed, tmp_path):
    script = (
        "from seaml_lib.suite import Run; from seaml_lib.experiments.tasks import Task;"
        "from trial.tasks import logged; tasks = [Task({'method': 'add'}, value=v) for v in range(5)];"
        f"Run('paper', {str(tmp_path / 'out')!r}).recorded('trial', logged, tasks)"
    )
    killed = subprocess.run([sys.executable, "-c", script], env=os.environ | {"TRIAL_DIES_AT": "3"})
    assert killed.returncode == 9
    assert len(Record(tmp_path / "out", "trial").rows) == 3
    assert computed(range(5)) == [3, 4]


def renew(out, accuracies):
    """The paper profile on a new machine, which computes these accuracies, and has no data for a None."""

    def load(source, name):
        if accuracies[int(name)] is None:
            raise DataUnavailable(name)
        return accuracies[int(name)]

    @tolerates(accuracy=2.0)
    def score(data):
        return {"accuracy": data}

    tasks = [Task({"method": "mine"}, data=Data(load, str(number))) for number in range(len(accuracies))]
    scores = Run("paper", str(out)).recorded("trial", score, tasks)["accuracy"].tolist()
    assert pd.read_csv(out / "records/trial.csv")["accuracy"].tolist() == scores
    return scores


def test_what_agrees_or_cannot_be_recomputed_is_kept_and_the_rest_is_replaced(tmp_path):
    renew(tmp_path, [90, 90, 90])
    assert renew(tmp_path, [91, 95, None, 80]) == [90, 95, 90, 80]


def test_a_method_that_has_moved_as_a_whole_is_replaced(tmp_path):
    renew(tmp_path, [90] * 10)
    assert renew(tmp_path, [91] * 10) == [91] * 10
