import importlib
import os
import subprocess
import sys
import types
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

from seaml_lib.experiments.runner import run_tasks

TASKS = '''
import os, pathlib, time
import numpy as np
from threadpoolctl import threadpool_info
from trial.helper import offset

def logged(log, value, die=False):
    """Add the offset."""
    if die and "TRIAL_MAY_DIE" in os.environ:
        os._exit(9)
    with open(log, "a") as file:
        file.write("x")
    return value + offset()

def spectrum(X, seed):
    rows = np.random.default_rng(seed).permutation(len(X))[:200]
    threads = max(pool["num_threads"] for pool in threadpool_info())
    return np.linalg.eigvalsh(X[rows].T @ X[rows]).tolist(), threads

def stalling(X, seed, flag):
    """The first worker to reach seed 5 says who it is, and waits to be killed."""
    if seed == 5 and not os.path.exists(flag):
        pathlib.Path(flag).write_text(str(os.getpid()))
        time.sleep(600)
    return spectrum(X, seed)

def apply(model):
    return model.value()
'''


@pytest.fixture
def trial(tmp_path, monkeypatch):
    """A package of task functions whose source a test may edit."""
    package = tmp_path / "trial"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "tasks.py").write_text(TASKS)
    (package / "helper.py").write_text("def offset():\n    from . import deep\n    return deep.OFFSET\n")
    (package / "deep.py").write_text("OFFSET = 1\n")
    (package / "model.py").write_text("class Model:\n    def value(self):\n        return 1\n")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    yield importlib.import_module("trial.tasks")
    for name in [name for name in sys.modules if name.partition(".")[0] == "trial"]:
        del sys.modules[name]


@pytest.fixture
def computed(trial, tmp_path):
    """Run cached tasks, and return how many of them were really computed."""

    def run(values, function=trial.logged):
        log = tmp_path / "log"
        log.write_text("")
        tasks = [{"log": str(log), "value": value} for value in values]
        results = run_tasks(function, tasks, cache_dir=tmp_path / "cache")
        np.testing.assert_array_equal(results, [value + 1 for value in values])
        return len(log.read_text())

    return run


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_two_jobs_give_the_serial_numbers_in_order_on_one_thread(trial):
    X = np.random.default_rng(0).normal(size=(3000, 60))
    tasks = [(X, seed) for seed in range(6)]
    serial = run_tasks(trial.spectrum, tasks)
    assert run_tasks(trial.spectrum, tasks, jobs=2) == serial
    assert len({tuple(values) for values, _ in serial}) == 6
    assert {threads for _, threads in serial} == {1}


def test_only_new_arguments_are_computed(computed):
    assert [computed([1, 2]), computed([2, 1, 3]), computed([])] == [2, 1, 0]
    assert [computed([np.zeros(3)]), computed([np.zeros(3)]), computed([np.eye(3)[0]])] == [1, 0, 1]


def test_code_at_any_depth_of_the_package_invalidates(computed, trial, tmp_path):
    wrapped = partial(trial.logged, die=False)
    assert computed([1], wrapped) == 1
    assert computed([1], wrapped) == 0
    edit(tmp_path / "trial/deep.py", "OFFSET = 1", "OFFSET = 2 - 1")
    assert computed([1], wrapped) == 1


def test_a_function_of_a_notebook_is_cached_until_a_cell_changes(tmp_path, monkeypatch):
    notebook = types.ModuleType("__main__")
    monkeypatch.setitem(sys.modules, "__main__", notebook)
    for step, entries in [(1, 1), (1, 1), (2, 2)]:
        notebook.In = [f"STEP = {step}", "def add(x): return x + STEP"]
        exec("\n".join(notebook.In), vars(notebook))
        assert run_tasks(notebook.add, [(1,)], cache_dir=tmp_path) == [1 + step]
        assert len(list(tmp_path.glob("[!.]*"))) == entries


def test_the_source_of_an_argument_counts(trial, tmp_path):
    tasks = [([importlib.import_module("trial.model").Model()],)]
    run_tasks(len, tasks, cache_dir=tmp_path / "cache")
    edit(tmp_path / "trial/model.py", "return 1", "return 2")
    run_tasks(len, tasks, cache_dir=tmp_path / "cache")
    assert len(list((tmp_path / "cache").glob("[!.]*"))) == 2


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-3], lambda b: b"", lambda b: b[:-4] + b"\0" + b[-3:] + b"."]
)
def test_a_damaged_entry_is_named_and_recomputed(computed, tmp_path, damage):
    computed([1])
    (entry,) = (tmp_path / "cache").glob("[!.]*")
    entry.write_bytes(damage(entry.read_bytes()))
    with pytest.warns(UserWarning, match=f"{entry.name} is damaged"):
        assert computed([1]) == 1
    assert computed([1]) == 0


def test_a_killed_run_resumes(trial, tmp_path):
    log, cache = str(tmp_path / "log"), str(tmp_path / "cache")
    tasks = [(log, value, value == 3) for value in range(5)]
    script = (
        "from seaml_lib.experiments.runner import run_tasks; from trial.tasks import logged;"
        f"run_tasks(logged, {tasks!r}, cache_dir={cache!r})"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], env=os.environ | {"TRIAL_MAY_DIE": "1"}).returncode
        == 9
    )
    states = []
    assert run_tasks(trial.logged, tasks, cache_dir=cache, progress=states.append) == [1, 2, 3, 4, 5]
    assert [state.done for state in states] == [3, 4, 5]
    assert states[0].reused_seconds > 0
    assert (tmp_path / "log").read_text() == "x" * 5


def test_two_runs_share_a_cache(trial, tmp_path):
    script = (
        "from seaml_lib.experiments.runner import run_tasks;"
        f"print(sum(run_tasks(abs, [(-i,) for i in range(60)], cache_dir={str(tmp_path / 'cache')!r})))"
    )
    with ThreadPoolExecutor(2) as pool:
        outputs = list(pool.map(subprocess.check_output, [[sys.executable, "-W", "error", "-c", script]] * 2))
    assert [int(output) for output in outputs] == [1770, 1770]
    assert len(list((tmp_path / "cache").glob("[!.]*"))) == 60


def test_code_without_a_source_file_runs_uncached_and_says_so(tmp_path):
    with pytest.warns(UserWarning, match="not cached"):
        assert run_tasks(lambda x: x + 1, [(1,)], cache_dir=tmp_path / "cache") == [2]


@pytest.mark.parametrize(("tasks", "jobs"), [([(1,)], 0), ([(1,)], -2), ([(1,)], 1.5), ([1], 1)])
def test_bad_arguments_are_refused(tasks, jobs):
    with pytest.raises(ValueError, match="must be"):
        run_tasks(abs, tasks, jobs=jobs)


def test_a_cluster_gives_the_serial_numbers_though_a_worker_is_killed(trial, tmp_path, cluster, wait_for):
    address, workers = cluster()
    X = np.random.default_rng(0).normal(size=(3000, 60))
    flag = tmp_path / "stalled"
    with ThreadPoolExecutor(1) as pool:
        killed = pool.submit(
            lambda: workers[int(wait_for(lambda: flag.exists() and flag.read_text()))].kill()
        )
        results = run_tasks(trial.stalling, [(X, seed, str(flag)) for seed in range(12)], scheduler=address)
        killed.result()
    assert sorted(worker.poll() is None for worker in workers.values()) == [False, True]
    assert results == run_tasks(trial.spectrum, [(X, seed) for seed in range(12)])


def test_a_cluster_that_lost_all_its_workers_says_so_and_waits(trial, tmp_path, cluster, wait_for, recwarn):
    address, workers = cluster(1)
    X, flag = np.eye(3), tmp_path / "stalled"

    def lose_and_replace():
        workers[int(wait_for(lambda: flag.exists() and flag.read_text()))].kill()
        try:
            wait_for(
                lambda: any(f"waiting for workers at {address}" in str(each.message) for each in recwarn)
            )
        finally:
            cluster.add_worker()

    with ThreadPoolExecutor(1) as pool:
        replaced = pool.submit(lose_and_replace)
        results = run_tasks(trial.stalling, [(X, seed, str(flag)) for seed in range(8)], scheduler=address)
        replaced.result()
    assert results == run_tasks(trial.spectrum, [(X, seed) for seed in range(8)])
    with pytest.raises(ValueError, match="invalid literal"):  # a task's own error arrives as it is
        run_tasks(int, [("x",)], scheduler=address)
