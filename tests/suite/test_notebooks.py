"""What the committed notebooks must satisfy for papermill and nbval to mean anything."""

import re

import nbformat
import pytest

from seaml_lib.suite.notebooks import list_notebooks, notebook_root

COMMON = {"profile": "quick", "out_dir": "", "data_dir": "", "jobs": 1, "scheduler": ""}


def test_every_notebook_is_found_under_a_name_of_its_own():
    assert {notebook.path for notebook in list_notebooks()} == set(notebook_root().glob("*/*.ipynb"))


@pytest.mark.parametrize("notebook", list_notebooks(), ids=lambda notebook: notebook.name)
def test_a_notebook_is_committed_executed_and_stripped(notebook):
    text = notebook.path.read_text("utf-8")
    node = nbformat.reads(text, as_version=4)
    code = [cell for cell in node.cells if cell.cell_type == "code"]
    assert notebook.title != notebook.name
    assert notebook.defaults
    assert notebook.accepted(COMMON).items() <= notebook.defaults.items()
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert not {"papermill", "widgets"} & node.metadata.keys()
    assert not any({"papermill", "execution"} & cell.metadata.keys() for cell in code)
    assert not any(output.get("name") == "stderr" for cell in code for output in cell.outputs)
    compared = [cell for cell in code if not any("nbval" in tag for tag in cell.metadata.get("tags", ()))]
    printed = [
        output.get("text") or output.data["text/plain"] for cell in compared for output in cell.outputs
    ]
    assert any(re.search(r"\d", each) and not each.startswith("<Figure") for each in printed), (
        "nothing to compare"
    )
    assert len(text) < 1_000_000
