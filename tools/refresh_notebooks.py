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
from seaml_lib.suite.notebooks import find_notebook, list_notebooks, notebook_root

METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def refresh(path: Path) -> None:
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


if __name__ == "__main__":
    start = notebook_root() / "start.ipynb"  # it has no results, so it is not among the suite's notebooks
    chosen = [start if name == "start" else find_notebook(name).path for name in sys.argv[1:]]
    with ThreadPoolExecutor(joblib.cpu_count()) as pool:
        list(pool.map(refresh, chosen or [start, *(notebook.path for notebook in list_notebooks())]))
