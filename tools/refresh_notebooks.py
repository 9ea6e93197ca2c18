"""Execute committed notebooks in place, keeping the outputs that nbval compares and nothing that varies.

Usage: refresh_notebooks.py [NAME ...]
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import nbformat
from nbclient import NotebookClient

from seaml_lib.files import write_text
from seaml_lib.suite.kernel import Kernel
from seaml_lib.suite.notebooks import find_notebook, notebook_paths, notebook_root

METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def refresh(path: Path) -> None:
    """Execute a notebook in its own folder, as nbval does, and save it."""
    notebook = nbformat.read(path, as_version=4)
    with tempfile.TemporaryDirectory() as scratch:
        NotebookClient(
            notebook,
            kernel_manager_class=Kernel(Path(scratch), {}).manager_class(),
            coalesce_streams=True,  # otherwise timing decides where printed text is split
            record_timing=False,
            store_widget_state=False,
            resources={"metadata": {"path": str(path.parent)}},
        ).execute()
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for key in ("execution", "papermill"):
            cell.metadata.pop(key, None)
    write_text(path, nbformat.writes(notebook) + "\n")
    print("refreshed", path.stem)


def main(names: list[str]) -> None:
    start = notebook_root() / "start.ipynb"  # it has no results, so it is not among the suite's notebooks
    if names:
        paths = [start if name == "start" else find_notebook(name).path for name in names]
    else:
        paths = [start, *notebook_paths().values()]
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        list(pool.map(refresh, paths))


if __name__ == "__main__":
    main(sys.argv[1:])
