"""`seaml reproduce` and `seaml run`."""

import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

if TYPE_CHECKING:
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
) -> None:
    """Run notebooks, and write their figures and tables and an index.html.

    Parameters
    ----------
    names
        Notebooks, as `seaml list` names them. Default: all that have this profile.
    profile
        quick is small and offline. paper is the full protocol, and resumes if it was interrupted.
    out
        Default: figures/quick for quick, figures for paper.
    data
        A folder of data sets. Default: SEAML_DATA.
    jobs
        Cores to use; -1 is all of them. The numbers do not depend on it.
    scheduler
        The address of a dask scheduler, to spread each notebook's tasks over its workers.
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
    _run_all(
        [(notebook, notebook.accepted(settings)) for notebook in chosen], out or DEFAULT_OUT[profile], at_once
    )


def run(
    name: str,
    /,
    *,
    parameter: Annotated[
        list[tuple[str, str]] | None, Parameter(name=["--parameter", "-p"], allow_leading_hyphen=True)
    ] = None,
    out: Path | None = None,
    data: Path | None = None,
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
    """
    from seaml_lib.suite.notebooks import find_notebook
    from seaml_lib.suite.parameters import parse_value

    notebook = find_notebook(name)
    notebook.check_names(key for key, _ in parameter or ())
    values = {key: parse_value(key, text, notebook.defaults[key]) for key, text in parameter or ()}
    folders = {"data_dir": _data_folder(data or values.get("data_dir"))}
    _run_all(
        [(notebook, values | notebook.accepted(folders))], out or Path(values.get("out_dir") or CUSTOM_OUT), 1
    )


def _run_all(plan: list[tuple["Notebook", dict[str, Any]]], out_dir: Path, at_once: int) -> None:
    from seaml_lib.suite.batch import run_batch
    from seaml_lib.suite.execute import Execution, NotebookFailed
    from seaml_lib.suite.gallery import write_gallery

    out_dir = out_dir.expanduser()
    if out_dir.exists() and not out_dir.is_dir():
        raise ValueError(f"{out_dir} is a file. Give --out a folder.")
    executions = [Execution(notebook, parameters, out_dir) for notebook, parameters in plan]
    outcomes = run_batch(executions, at_once=at_once, on_success=lambda: write_gallery(out_dir))
    missing = {name: cause for execution in executions for name, cause in execution.missing_data.items()}
    for name, cause in missing.items():
        warnings.warn(f"The data set {name} was left out. {cause}", stacklevel=1)
    failures = [str(outcome) for outcome in outcomes if isinstance(outcome, NotebookFailed)]
    if len(failures) < len(outcomes):
        print(f"Results: {out_dir / 'index.html'}")
    if failures:
        raise NotebookFailed("\n\n".join(failures))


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
