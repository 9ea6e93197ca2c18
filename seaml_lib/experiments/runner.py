"""Run independent tasks in this process, on several cores or on a dask cluster, with the same results."""

import os
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import joblib
from threadpoolctl import threadpool_limits

from seaml_lib.experiments.cache import ResultCache, Task, Uncacheable, task_keys

Result = TypeVar("Result")

CONNECT_SECONDS = 10


class Progress(NamedTuple):
    done: int
    total: int
    reused_seconds: float  # CPU time that the results taken from the cache cost when they were computed


def run_tasks(
    function: Callable[..., Result],
    tasks: Iterable[Task],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    cache_dir: str | os.PathLike[str] | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> list[Result]:
    """Return `function(**task)` for each dict, or `function(*task)` for each tuple, in the tasks' order.

    Every task gets one BLAS thread, so results do not depend on `jobs` (-1: every core) or on `scheduler`
    (the address of a dask scheduler). Data and seeds must travel in the task: workers read no files.

    With `cache_dir`, each result is stored as it arrives, so a run that was killed resumes; see
    `cache.task_keys` for what makes an entry stale. `progress` is called as tasks end.
    """
    tasks = list(tasks)
    if not all(isinstance(task, Mapping | tuple) for task in tasks):
        raise ValueError("Each task must be a dict of keyword arguments or a tuple of positional ones.")
    workers = count_workers(jobs)
    results: dict[int, Result] = {}
    cache, keys = None, []
    if cache_dir:
        try:
            keys, cache = task_keys(function, tasks), ResultCache(Path(cache_dir))
        except Uncacheable as cause:
            warnings.warn(f"The results of this task are not cached: {cause}.", stacklevel=2)
    reused_seconds = 0.0
    if cache:
        for index, key in enumerate(keys):
            try:
                results[index], seconds = cache.load(key)
            except KeyError:
                continue
            reused_seconds += seconds
    report = progress or (lambda state: None)
    report(Progress(len(results), len(tasks), reused_seconds))
    calls = [(index, function, task) for index, task in enumerate(tasks) if index not in results]
    if calls:
        with threadpool_limits(1), _backend(min(workers, len(calls)), scheduler):
            parallel = joblib.Parallel(return_as="generator_unordered", batch_size=1)
            for index, result, seconds in parallel(joblib.delayed(_call)(call) for call in calls):
                if cache:
                    cache.store(keys[index], (result, seconds))
                results[index] = result
                report(Progress(len(results), len(tasks), reused_seconds))
    return [results[index] for index in range(len(tasks))]


def count_workers(jobs: int) -> int:
    """The number of processes that `jobs` asks for."""
    if isinstance(jobs, bool) or not isinstance(jobs, int) or not (jobs >= 1 or jobs == -1):
        raise ValueError(f"jobs must be a whole number from 1 up, or -1 for every core, not {jobs!r}.")
    return joblib.cpu_count() if jobs == -1 else jobs


@contextmanager
def connect(scheduler: str) -> Iterator[Any]:
    """Connect to a dask scheduler, or say why that is not possible."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(
            "A scheduler needs dask: pip install 'dask[distributed]', here and on the workers."
        ) from None
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"No dask scheduler answers at {scheduler!r} ({error}). Start one with `dask scheduler`, "
            "or leave the scheduler out to run on this computer."
        ) from None
    with client:
        yield client


@contextmanager
def _backend(workers: int, scheduler: str | None) -> Iterator[None]:
    if scheduler:
        with connect(scheduler) as client, joblib.parallel_config("dask", n_jobs=-1, client=client):
            yield
    else:
        # No memory maps: a task sees the same writable arrays as in a serial run.
        with joblib.parallel_config("loky", n_jobs=workers, inner_max_num_threads=1, max_nbytes=None):
            yield


def _call(call: tuple[int, Callable[..., Result], Task]) -> tuple[int, Result, float]:
    # One tuple, because joblib scatters bare arrays, and dask cannot recover those from a dead worker.
    index, function, task = call
    threadpool_limits(1)  # not undone: another thread of this worker may be in the middle of a task
    start = time.thread_time()
    result = function(**task) if isinstance(task, Mapping) else function(*task)
    return index, result, time.thread_time() - start
