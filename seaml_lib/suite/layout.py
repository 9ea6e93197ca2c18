"""Where each result file lies in an output folder.

The paper's figures and tables, the report and its findings are at the top. Every other result is in a
folder named after the notebook that wrote it.
"""

import re
from pathlib import Path

from seaml_lib.suite.notebooks import notebook_paths

AT_THE_TOP = re.compile(r"(fig[1-6]|table[1-5])\.\w+|report\.md|findings\.csv")
RESERVED_FOLDERS = ("executed", "manifests", "private", "records")


def place(file_name: str, notebook: str) -> str:
    """The path of one of a notebook's files, relative to the output folder.

    Examples
    --------
    >>> place("table2.csv", "table2"), place("table2_runs.csv", "table2")
    ('table2.csv', 'table2/table2_runs.csv')
    """
    if AT_THE_TOP.fullmatch(file_name):
        return file_name
    return f"{folder_of(notebook)}/{file_name}"


def folder_of(notebook: str) -> str:
    """The name of the folder that holds a notebook's results."""
    if notebook.casefold() in RESERVED_FOLDERS:
        return f"{notebook}_results"
    return notebook


def find(file_name: str, out_dir: Path) -> Path | None:
    """A result file at the top of an output folder or in a notebook's folder; of several, the newest.

    Other folders are not searched: `figures/quick`, for one, is an output folder of its own.
    """
    have_run = [path.stem for path in out_dir.glob("manifests/*.json")]
    folders = [out_dir / folder_of(notebook) for notebook in [*notebook_paths(), *have_run]]
    candidates = [folder / file_name for folder in [*folders, out_dir]]
    existing = [path for path in candidates if path.is_file()]
    return max(existing, key=lambda path: path.stat().st_mtime_ns, default=None)
