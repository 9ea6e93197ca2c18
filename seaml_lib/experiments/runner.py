"""Run independent tasks in this process, on several cores or on a dask cluster, with the same results."""

import os
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

import joblib
import psutil
from threadpoolctl import threadpool_limits

if TYPE_CHECKING:
    from distributed import Client

Result = TypeVar("Result")
Arguments = Mapping[str, Any] | tuple[Any, ...]
Outcome = tuple[int, Any]  # a task's position and its result

CONNECT_SECONDS = 10
POLL_SECONDS = 1
TASKS_PER_THREAD = 2  # keeps a cluster's workers busy without sending all the data at once


def run_tasks(
    function: Callable[..., Result],
    tasks: Iterable[Arguments],
    *,
    jobs: int = 1,
    scheduler: str | None = None,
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
    results = dict(as_completed(function, list(tasks), jobs=jobs, scheduler=scheduler))
    return [results[position] for position in sorted(results)]


def as_completed(
    function: Callable[..., Any], tasks: Sequence[Arguments], *, jobs: int = 1, scheduler: str | None = None
) -> Iterator[Outcome]:
    """The position and the result of each task, as soon as it ends. See `run_tasks`."""
    if not all(isinstance(task, Mapping | tuple) for task in tasks):
        raise ValueError("Each task must be a dict of keyword arguments or a tuple of positional ones.")
    workers = count_workers(jobs)
    calls = [partial(_run_one, position, function, task) for position, task in enumerate(tasks)]
    if not calls:
        return iter(())
    if scheduler:
        return _on_cluster(calls, scheduler)
    return _on_this_computer(calls, workers)


def call(function: Callable[..., Result], arguments: Arguments) -> Result:
    """Call a function with a dict of keyword arguments or a tuple of positional ones."""
    if isinstance(arguments, Mapping):
        return function(**arguments)
    return function(*arguments)


def count_workers(jobs: int) -> int:
    """The number of processes that `jobs` asks for."""
    is_whole = isinstance(jobs, int) and not isinstance(jobs, bool)
    if not is_whole or (jobs < 1 and jobs != -1):
        raise ValueError(f"jobs must be a whole number from 1 up, or -1 for every core, not {jobs!r}.")
    return joblib.cpu_count() if jobs == -1 else jobs


def connect(scheduler: str) -> "Client":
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


def _on_this_computer(calls: list[partial[Outcome]], workers: int) -> Iterator[Outcome]:
    """Make the calls in up to `workers` processes, and yield each outcome as it arrives."""
    processes = joblib.parallel_config(
        "loky",
        inner_max_num_threads=1,
        max_nbytes=None,  # no memory maps: a task sees the same writable arrays as in a serial run
        initializer=_end_with,
        initargs=(os.getpid(),),
    )
    with processes, threadpool_limits(1):
        parallel = joblib.Parallel(min(workers, len(calls)), return_as="generator_unordered", batch_size=1)
        yield from parallel(joblib.delayed(each)() for each in calls)


def _on_cluster(calls: list[partial[Outcome]], scheduler: str) -> Iterator[Outcome]:
    """Make the calls on a dask cluster, and yield each outcome as it arrives.

    This bypasses joblib, which takes a cluster of one thread as a request to compute locally.
    """
    waiting = list(calls)
    running: set[Future[Outcome]] = set()
    with connect(scheduler) as client:
        executor = client.get_executor(pure=False)
        while waiting or running:
            threads = sum(client.nthreads().values())
            if not threads:
                warnings.warn(f"{time.strftime('%X')}: waiting for workers at {scheduler}.", stacklevel=2)
                client.wait_for_workers(1)
            while waiting and len(running) < TASKS_PER_THREAD * threads:
                running.add(executor.submit(waiting.pop(0)))
            done, running = wait(running, POLL_SECONDS, FIRST_COMPLETED)
            for future in done:
                yield future.result()


def _end_with(parent: int) -> None:
    """Have a worker end when its parent does. After SIGKILL nothing else would tell it to."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):  # the parent has ended
            while psutil.Process(parent).status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _run_one(position: int, function: Callable[..., Any], arguments: Arguments) -> Outcome:
    """Call the function on one thread, and return the task's position with the result."""
    threadpool_limits(1)  # not undone: another thread of this worker may be in the middle of a task
    return position, call(function, arguments)
