"""`seaml reproduce`, `seaml run` and `seaml verify`."""

import os
import shutil
import tempfile
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

if TYPE_CHECKING:
    from seaml_lib.suite.execute import Execution
    from seaml_lib.suite.notebooks import Notebook

DEFAULT_OUT = {"quick": Path("figures/quick"), "paper": Path("figures")}
CUSTOM_OUT = Path("figures/custom")


def reproduce(
    *names: str,
    profile: Literal["quick", "paper"] = "quick",
    out: Path | None = None,
    data: Path | None = None,
    jobs: int = -1,
    scheduler: str | None = None,
    offline: bool = False,
    only_new: bool = False,
) -> None:
    """Run notebooks, and write their figures and tables and an index.html.

    Parameters
    ----------
    names
        Notebooks, as `seaml list` names them. Default: all that have this profile.
    profile
        quick reads the long experiments from their records, and recomputes a sample. paper computes
        everything whose data it has or can download, and resumes if it was interrupted.
    out
        Default: figures/quick for quick, figures for paper.
    data
        A folder of data sets. Default: SEAML_DATA.
    jobs
        Cores to use; -1 is all of them. The numbers do not depend on it.
    scheduler
        The address of a dask scheduler, to spread each notebook's tasks over its workers.
    offline
        Never download. SEAML_OFFLINE=1 does the same.
    only_new
        With the paper profile, compute only the tasks that the records lack.
    """
    from seaml_lib.experiments.runner import count_workers
    from seaml_lib.suite.notebooks import find_notebook, list_notebooks

    cores = count_workers(jobs)
    chosen = list({notebook.path: notebook for notebook in map(find_notebook, names)}.values()) or [
        notebook for notebook in list_notebooks() if profile == "quick" or "profile" in notebook.defaults
    ]
    # Quick notebooks are mostly imports and drawing, so they share the cores. A paper one fills them alone.
    at_once = max(1, min(cores, len(chosen))) if profile == "quick" else 1
    settings = {
        "profile": profile,
        "data_dir": _data_folder(data),
        "jobs": cores if profile == "paper" else max(1, jobs // at_once),
        "scheduler": _reachable(scheduler),
    }
    plan = [(notebook, notebook.accepted(settings)) for notebook in chosen]
    _publish(plan, out or DEFAULT_OUT[profile], at_once, offline, only_new=only_new)


def run(
    name: str,
    /,
    *,
    parameter: Annotated[
        list[tuple[str, str]] | None, Parameter(name=["--parameter", "-p"], allow_leading_hyphen=True)
    ] = None,
    out: Path | None = None,
    data: Path | None = None,
    offline: bool = False,
) -> None:
    """Run one notebook with parameters of your choice.

    Parameters
    ----------
    name
        A notebook, as `seaml list` names it, or the path of an .ipynb file.
    parameter
        KEY VALUE, once for each parameter. The value takes the type of the default; write a list as a,b,c.
    out
        Default: figures/custom.
    data
        A folder of data sets. Default: SEAML_DATA.
    offline
        Never download. SEAML_OFFLINE=1 does the same.
    """
    from seaml_lib.suite.notebooks import find_notebook
    from seaml_lib.suite.parameters import parse_value

    notebook = find_notebook(name)
    notebook.check_names(key for key, _ in parameter or ())
    values = {key: parse_value(key, text, notebook.defaults[key]) for key, text in parameter or ()}
    folders = {"data_dir": _data_folder(data or values.get("data_dir"))}
    out_dir = out or Path(values.get("out_dir") or CUSTOM_OUT)
    _publish([(notebook, values | notebook.accepted(folders))], out_dir, 1, offline)


def verify(
    *names: str,
    sample: int = 20,
    seed: int = 0,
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
        Decides which tasks are drawn.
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
    from seaml_lib.suite.batch import run_batch
    from seaml_lib.suite.execute import Execution
    from seaml_lib.suite.notebooks import find_notebook, list_notebooks

    check_count(sample, "--sample")
    chosen = [find_notebook(name) for name in names] or [
        each for each in list_notebooks() if each.has_records
    ]
    settings = {"data_dir": _data_folder(data), "jobs": max(1, count_workers(jobs) // len(chosen))}
    with tempfile.TemporaryDirectory(prefix="seaml-") as scratch:
        if results:
            shutil.copytree(results.expanduser() / "records", Path(scratch, "records"))
        executions = [
            Execution(each, each.accepted(settings), Path(scratch), sample=sample, seed=seed)
            for each in chosen
        ]
        outcomes = run_batch(executions, at_once=count_workers(jobs))
    failures = []
    for execution, outcome in zip(executions, outcomes, strict=True):
        name, checked = execution.notebook.name, execution.reports["tasks"].get("rechecked")
        if isinstance(outcome, Exception):
            failures.append(f"{name}: {outcome.error_text or outcome}")
        else:
            print(f"{name}: " + (f"{checked} tasks agree." if checked else "no recorded task has its data."))
    if failures:
        raise ValueError("\n\n".join(failures))
    if not _summarise(executions)["rechecked"]:
        raise ValueError("Nothing could be checked. Give a folder of data sets with --data.")


def _publish(
    plan: list[tuple["Notebook", dict[str, Any]]], out_dir: Path, at_once: int, offline: bool, **request: Any
) -> None:
    from seaml_lib.suite.batch import run_batch
    from seaml_lib.suite.execute import Execution, NotebookFailed
    from seaml_lib.suite.gallery import write_gallery

    out_dir = out_dir.expanduser()
    if out_dir.exists() and not out_dir.is_dir():
        raise ValueError(f"{out_dir} is a file. Give --out a folder.")
    executions = [
        Execution(*each, out_dir, notebook_name=each[0].name, offline=offline, **request) for each in plan
    ]
    outcomes = run_batch(executions, at_once=at_once, on_success=lambda: write_gallery(out_dir))
    _summarise(executions)
    failures = [str(outcome) for outcome in outcomes if isinstance(outcome, NotebookFailed)]
    if len(failures) < len(outcomes):
        print(f"Results: {out_dir / 'index.html'}")
    if failures:
        raise NotebookFailed("\n\n".join(failures))


def _summarise(executions: list["Execution"]) -> Counter[str]:
    """Name the data that was lacking and the records that changed, and count the tasks."""
    from seaml_lib.suite.manifest import tally

    missing = {name: cause for each in executions for name, cause in each.reports["missing"].items()}
    for name, cause in missing.items():
        warnings.warn(f"Nothing was computed on {name}. {cause}", stacklevel=1)
    counts: Counter[str] = Counter()
    for execution in executions:
        counts.update(execution.reports["tasks"])
        for change in execution.reports["replaced"]:
            warnings.warn(f"{execution.notebook.name} changed its record: {change}", stacklevel=1)
    if counts:
        print(tally(counts))
    return counts


def _data_folder(given: Path | str | None) -> str:
    name = given or os.environ.get("SEAML_DATA")
    if not name:
        return ""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        origin = "The data folder" if given else "SEAML_DATA"
        raise ValueError(
            f"{origin} names {folder}, which is not a folder. `seaml data` shows what goes in one."
        )
    return str(folder.resolve())


def _reachable(scheduler: str | None) -> str:
    """Find a wrong address once, here, and not in every notebook."""
    from seaml_lib.experiments.runner import connect

    if scheduler:
        with connect(scheduler) as client:
            if not client.nthreads():
                warnings.warn(f"The scheduler at {scheduler} has no workers yet.", stacklevel=1)
    return scheduler or ""
