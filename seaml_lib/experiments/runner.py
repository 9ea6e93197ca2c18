"""Run independent tasks in this process, on several cores or on a dask cluster, with the same results."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import joblib
import psutil
from threadpoolctl import threadpool_limits

from seaml_lib.experiments.cache import ResultCache, Task, Uncacheable, task_keys

Result = TypeVar("Result")
Outcome = tuple[int, Any, float]  # a task's position, its result and its CPU seconds

CONNECT_SECONDS = 10
POLL_SECONDS = 1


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
    """Call a function once for each task, and return the results in the tasks' order.

    Every task gets one BLAS thread, so the results do not depend on where it runs. Data and seeds must
    travel in the task, because a cluster's workers may have none of your files.

    Parameters
    ----------
    function : callable
        Called as ``function(**task)`` for a dict, and as ``function(*task)`` for a tuple.
    tasks : iterable of dict or tuple
        The arguments of each call.
    jobs : int, default=1
        Processes to use on this computer; -1 means one for each core.
    scheduler : str, default=None
        The address of a dask scheduler, whose workers then run all the tasks.
    cache_dir : path, default=None
        A folder in which each result is stored as it arrives, so that a run that was killed resumes. A
        result is computed again when its arguments or any code that it can reach have changed.
    progress : callable, default=None
        Called with ``(done, total, reused_seconds)``, as one named tuple, whenever a task ends.

    Returns
    -------
    list
        One result for each task.

    Examples
    --------
    >>> from seaml_lib.experiments.runner import run_tasks
    >>> run_tasks(pow, [(2, 3), {"base": 3, "exp": 2}])
    [8, 9]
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
    for index, key in enumerate(keys):
        if cache and (entry := cache.load(key)):
            results[index], seconds = entry
            reused_seconds += seconds
    report = progress or (lambda state: None)
    report(Progress(len(results), len(tasks), reused_seconds))
    calls = [partial(_call, i, function, task) for i, task in enumerate(tasks) if i not in results]
    if calls:
        for index, result, seconds in _on_cluster(calls, scheduler) if scheduler else _here(calls, workers):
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


def connect(scheduler: str) -> Any:
    """A dask client, to use in a `with` block. Raises ValueError with the cause if there can be none."""
    try:
        from distributed import Client
    except ImportError:
        raise ValueError(
            "A scheduler needs dask: pip install 'dask[distributed]', here and on the workers."
        ) from None
    try:
        return Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise ValueError(
            f"No dask scheduler answers at {scheduler!r} ({error}). Start one with `dask scheduler`, "
            "or leave the scheduler out to run on this computer."
        ) from None


def _here(calls: list[partial[Outcome]], workers: int) -> Iterator[Outcome]:
    # No memory maps: a task sees the same writable arrays as in a serial run.
    options = {"max_nbytes": None, "initializer": _end_with, "initargs": (os.getpid(),)}
    with threadpool_limits(1), joblib.parallel_config("loky", inner_max_num_threads=1, **options):
        parallel = joblib.Parallel(min(workers, len(calls)), return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(call)() for call in calls)


def _on_cluster(calls: list[partial[Outcome]], scheduler: str) -> Iterator[Outcome]:
    """Not through joblib, which takes a cluster of one thread as a request to compute locally."""
    waiting, running = iter(calls), set[Future[Outcome]]()
    with connect(scheduler) as client:
        submit = client.get_executor(pure=False).submit
        while True:
            # Two tasks a thread keep the workers busy without sending all the data at once.
            room = 2 * sum(client.nthreads().values()) - len(running)
            running |= set(map(submit, islice(waiting, max(room, not running))))
            if not running:
                return
            done, running = wait(running, POLL_SECONDS, FIRST_COMPLETED)
            yield from (future.result() for future in done)
            if not done and not client.nthreads():
                warnings.warn(f"{time.strftime('%X')}: waiting for workers at {scheduler}.", stacklevel=2)
                client.wait_for_workers(1)


def _end_with(parent: int) -> None:
    """Have a worker end when its parent does. After SIGKILL nothing else would tell it to."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            while psutil.Process(parent).status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _call(index: int, function: Callable[..., Any], task: Task) -> Outcome:
    threadpool_limits(1)  # not undone: another thread of this worker may be in the middle of a task
    start = time.thread_time()
    result = function(**task) if isinstance(task, Mapping) else function(*task)
    return index, result, time.thread_time() - start
