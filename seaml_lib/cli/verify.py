"""`seaml verify`."""

import secrets
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from seaml_lib.cli.reproduce import data_folder, summarise

if TYPE_CHECKING:
    from seaml_lib.suite.batch import Outcome
    from seaml_lib.suite.execute import Execution

SEEDS = 1_000_000


def verify(
    *names: str,
    sample: int = 20,
    seed: int | None = None,
    data: Path | None = None,
    results: Path | None = None,
    jobs: int = -1,
    offline: bool = False,
) -> None:
    """Compute a random sample of the recorded results again, and fail if one differs.

    Parameters
    ----------
    names
        Notebooks, as `seaml list` names them. Default: all that have records.
    sample
        The tasks to recompute for each notebook, among those whose data is at hand.
    seed
        Draws the same tasks as the run that printed this seed. Default: a new one each time.
    data
        A folder of data sets. Default: SEAML_DATA. Without one, only the bundled sets are used.
    results
        An output folder of the paper profile, whose records replace the project's own.
    jobs
        Cores to use; -1 is all of them.
    offline
        Accepted like the other commands; verify never downloads.
    """
    from seaml_lib.checks import check_count
    from seaml_lib.experiments.runner import count_workers
    from seaml_lib.records.store import check_checksums
    from seaml_lib.suite.batch import run_batch
    from seaml_lib.suite.execute import Execution
    from seaml_lib.suite.notebooks import find_notebook, list_notebooks, shipped
    from seaml_lib.suite.stage import Request

    check_count(sample, "--sample")
    cores = count_workers(jobs)
    chosen = [find_notebook(name) for name in dict.fromkeys(names)]
    chosen = chosen or [notebook for notebook in list_notebooks() if notebook.has_records]
    settings = {"data_dir": data_folder(data), "jobs": max(1, cores // len(chosen))}
    check_checksums(shipped("figures"))
    if seed is None:
        seed = secrets.randbelow(SEEDS)
    request = Request(sample=sample, seed=seed, offline=True)
    with tempfile.TemporaryDirectory(prefix="seaml-") as scratch:
        if results:
            _copy_records(results.expanduser(), Path(scratch))
        print(f"Drawing with seed {seed}. To repeat this sample, add --seed {seed}.", flush=True)
        executions = [Execution(each, each.accepted(settings), Path(scratch), request) for each in chosen]
        outcomes = run_batch(executions, at_once=cores)
    _conclude(executions, outcomes)


def _copy_records(results: Path, scratch: Path) -> None:
    """Check the records of the output folder `results`, and copy them to the one that verify uses."""
    from seaml_lib.records.store import check_checksums

    if not (results / "records").is_dir():
        raise ValueError(f"{results} has no records. Give --results an output folder of the paper profile.")
    check_checksums(results)
    shutil.copytree(results / "records", scratch / "records")


def _conclude(executions: list["Execution"], outcomes: list["Outcome"]) -> None:
    """Give each notebook a line, and fail if one found a difference or none could check anything."""
    from seaml_lib.suite.failures import NotebookFailed

    failures = []
    for execution, outcome in zip(executions, outcomes, strict=True):
        name = execution.notebook.name
        counts = execution.report.tasks
        if isinstance(outcome, NotebookFailed):
            failures.append(f"{name}: {outcome.error_text or outcome}")
        elif counts.get("rechecked"):
            print(f"{name}: {counts['rechecked']} tasks agree.")
        elif counts.get("read"):
            print(f"{name}: nothing was rechecked, because no recorded task has its data.")
        else:
            print(f"{name}: nothing was rechecked, because it reads no record.")
    if failures:
        raise ValueError("\n\n".join(failures))
    if not summarise(executions)["rechecked"]:
        raise ValueError("Nothing could be checked. Give a folder of data sets with --data.")
