import importlib
import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from seaml_lib.experiments.runner import run_tasks

TASKS = '''
import os, pathlib, time
import numpy as np
from threadpoolctl import threadpool_info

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
'''


@pytest.fixture
def trial(tmp_path, monkeypatch):
    """A package of task functions that other processes can import."""
    package = tmp_path / "trial"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "tasks.py").write_text(TASKS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    yield importlib.import_module("trial.tasks")
    for name in [name for name in sys.modules if name.partition(".")[0] == "trial"]:
        del sys.modules[name]


@pytest.mark.slow
def test_two_jobs_give_the_serial_numbers_in_order_on_one_thread(trial):
    X = np.random.default_rng(0).normal(size=(3000, 60))
    tasks = [(X, seed) for seed in range(6)]
    serial = run_tasks(trial.spectrum, tasks)
    assert run_tasks(trial.spectrum, tasks, jobs=2) == serial
    assert len({tuple(values) for values, _ in serial}) == 6
    assert {threads for _, threads in serial} == {1}


@pytest.mark.parametrize(("tasks", "jobs"), [([(1,)], 0), ([(1,)], -2), ([(1,)], 1.5), ([1], 1)])
def test_bad_arguments_are_refused(tasks, jobs):
    with pytest.raises(ValueError, match="must be"):
        run_tasks(abs, tasks, jobs=jobs)


@pytest.mark.slow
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


@pytest.mark.slow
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
