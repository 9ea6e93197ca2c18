"""`seaml reproduce` and `seaml run`."""

import os
import warnings
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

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
    style: Path | None = None,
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
    style
        A matplotlib style sheet, applied after ours. Its figure.figsize sets the width of every figure.
    """
    from seaml_lib.experiments.runner import count_workers
    from seaml_lib.suite.execute import Execution
    from seaml_lib.suite.stage import Request

    cores = count_workers(jobs)
    chosen = _choose_notebooks(names, profile)
    # Quick notebooks are mostly imports and drawing, so they share the cores. A paper one fills them alone.
    at_once = min(cores, len(chosen)) if profile == "quick" else 1
    settings = {
        "profile": profile,
        "data_dir": data_folder(data),
        "jobs": cores if profile == "paper" else max(1, jobs // at_once),
        "scheduler": _reachable(scheduler),
    }
    out_dir = _output_folder(out or DEFAULT_OUT[profile])
    request = Request(only_new=only_new, offline=offline, style=_style_sheet(style))
    executions = [Execution(notebook, notebook.accepted(settings), out_dir, request) for notebook in chosen]
    _publish(executions, out_dir, at_once)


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
    style: Path | None = None,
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
    style
        A matplotlib style sheet, applied after ours. Its figure.figsize sets the width of every figure.
    """
    from seaml_lib.suite.execute import Execution
    from seaml_lib.suite.notebooks import find_notebook
    from seaml_lib.suite.parameters import parse_value
    from seaml_lib.suite.stage import Request

    notebook = find_notebook(name)
    texts = dict(parameter or ())
    notebook.check_names(texts)
    values = {key: parse_value(key, text, notebook.defaults[key]) for key, text in texts.items()}
    values |= notebook.accepted({"data_dir": data_folder(data or values.get("data_dir"))})
    out_dir = _output_folder(out or Path(values.get("out_dir") or CUSTOM_OUT))
    request = Request(offline=offline, style=_style_sheet(style))
    _publish([Execution(notebook, values, out_dir, request)], out_dir, at_once=1)


def summarise(executions: list["Execution"]) -> Counter[str]:
    """Report missing data and changed records. Returns the counts of computed, read and rechecked tasks."""
    from seaml_lib.suite.manifest import tally

    missing: dict[str, str] = {}
    counts: Counter[str] = Counter()
    unchecked = []
    for execution in executions:
        name = execution.notebook.name
        report = execution.report
        missing |= report.missing_data
        counts.update(report.tasks)
        if report.tasks.get("read") and not report.tasks["rechecked"]:
            unchecked.append(name)
        for change in report.record_changes:
            warnings.warn(f"{name} changed its record: {change}", stacklevel=1)
    for name, cause in missing.items():
        warnings.warn(f"Nothing was computed on {name}. {cause}", stacklevel=1)
    if counts:
        print(tally(counts))
    if unchecked and counts["rechecked"]:
        print(f"Nothing was rechecked in {', '.join(unchecked)}.")
    return counts


def data_folder(given: Path | str | None) -> str:
    """The absolute path of the folder of data sets, or "" if there is none."""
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


def _choose_notebooks(names: tuple[str, ...], profile: str) -> list["Notebook"]:
    """The named notebooks, each once. Without names, all that have this profile."""
    from seaml_lib.suite.notebooks import find_notebook, list_notebooks

    if names:
        by_path = {notebook.path: notebook for notebook in map(find_notebook, names)}
        return list(by_path.values())
    if profile == "paper":
        return [notebook for notebook in list_notebooks() if "profile" in notebook.defaults]
    return list_notebooks()


def _publish(executions: list["Execution"], out_dir: Path, at_once: int) -> None:
    """Run the notebooks, bring the gallery up to date after each, and report."""
    from seaml_lib.records.store import check_checksums
    from seaml_lib.suite.batch import run_batch
    from seaml_lib.suite.failures import NotebookFailed
    from seaml_lib.suite.gallery import write_gallery
    from seaml_lib.suite.notebooks import shipped

    check_checksums(shipped("figures"))
    check_checksums(out_dir)
    outcomes = run_batch(executions, at_once=at_once, on_success=lambda: write_gallery(out_dir))
    summarise(executions)
    failures = [str(outcome) for outcome in outcomes if isinstance(outcome, NotebookFailed)]
    if len(failures) < len(outcomes):
        print(f"Results: {out_dir / 'index.html'}")
    if failures:
        raise NotebookFailed("\n\n".join(failures))


def _output_folder(given: Path) -> Path:
    """The output folder with ~ expanded, or ValueError if a file has that path."""
    out_dir = given.expanduser()
    if out_dir.exists() and not out_dir.is_dir():
        raise ValueError(f"{out_dir} is a file. Give --out a folder.")
    return out_dir


def _style_sheet(given: Path | None) -> str:
    """The style sheet's absolute path, or "". It is checked here, so that a wrong one fails only once."""
    if given is None:
        return ""
    from seaml_lib.plots.user_style import check_sheet

    check_sheet(given.expanduser())
    return str(given.expanduser().resolve())


def _reachable(scheduler: str | None) -> str:
    """The scheduler's address, or "". It is tried here, so that a wrong one fails only once."""
    from seaml_lib.experiments.runner import connect

    if scheduler:
        with connect(scheduler) as client:
            if not client.nthreads():
                warnings.warn(f"The scheduler at {scheduler} has no workers yet.", stacklevel=1)
    return scheduler or ""
