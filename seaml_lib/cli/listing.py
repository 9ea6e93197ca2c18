"""`seaml list` and `seaml data`."""

import shutil
import textwrap
from pathlib import Path


def notebooks() -> None:
    """List the notebooks, with their parameters and defaults."""
    from seaml_lib.suite.notebooks import GROUPS, list_notebooks

    found = list_notebooks()
    for group, heading in GROUPS.items():
        print(heading)
        for notebook in found:
            if notebook.group == group:
                print(f"  {notebook.name}: {notebook.title}")
                _print_indented(" ".join(f"{name}={value!r}" for name, value in notebook.defaults.items()))
        print()


def data(*, data: Path | None = None) -> None:
    """List the data sets: where each stands, and how to get it.

    Parameters
    ----------
    data
        A folder of data sets. Default: SEAML_DATA.
    """
    from seaml_lib.datasets import status_table

    sets = status_table(data).groupby(["dataset", "credit", "terms"], sort=False)
    for (name, credit, terms), files in sets:
        print(f"{name}  ({credit}; {terms})")
        for status, detail in zip(files["status"], files["detail"], strict=True):
            print(f"  {status:13}{detail}")


def _print_indented(text: str) -> None:
    width = max(40, shutil.get_terminal_size().columns - 6)
    for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False):
        print(f"      {line}")
