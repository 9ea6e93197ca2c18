"""The clean lessons, from which handouts and slides are built.

A teacher works in notebooks/learn, so the notebooks there may hold answers, scratch cells and failed runs.
clean_lessons.json keeps the cells of each lesson as they were last accepted. Only edits of their prose are
taken from the notebooks, and every output is computed afresh.

Usage: lessons.py   (accepts the notebooks as they now are, with their exercises reset to stubs)
"""

import json
import re
import tempfile
from collections.abc import Iterable
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from seaml_lib.files import write_text
from seaml_lib.suite.kernel import Kernel

ROOT = Path(__file__).resolve().parents[1]
FOLDER = ROOT / "notebooks" / "learn"
CLEAN = Path(__file__).with_name("clean_lessons.json")
LESSON_NAME = re.compile(r"\d\d_\w+\.ipynb")  # not JupyterLab's "Untitled" or "-Copy1"
METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}
# A Markdown link or image that leads to a file of the project.
LINK = re.compile(r"!?\[(?P<text>[^\]]*)\]\((?!\w+:|#)(?P<file>[^)#\s]+)(?P<anchor>[^)\s]*)\)")
# What shows that an answer, or a folded solution, has been put into the prose.
CODE = re.compile(r"```|\bdef \w+\(|^\s+return |\bnp\.\w|\bcp\.\w| @ |<details>", re.MULTILINE)

Lessons = dict[str, list[NotebookNode]]  # the cells of each lesson, by the name of its file


def has_tag(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", ())


def lessons_for_students() -> Lessons:
    """The clean lessons without solutions, in the teacher's words. Prints what was taken and left out."""
    lessons = _clean_lessons()
    notes = [f"{path.name}: left out, as it is new." for path in _notebooks() if path.name not in lessons]
    for name, cells in lessons.items():
        notes += [f"{name}: {note}" for note in _take_prose(cells, FOLDER / name)]
        lessons[name] = [cell for cell in cells if not has_tag(cell, "solution")]
    if notes:
        print(*notes, "To make a change that was left out part of the course, run `make lessons`.", sep="\n")
    return lessons


def execute(notebooks: Iterable[list[NotebookNode]]) -> None:
    """Fill in the outputs. The notebooks share one kernel, as importing takes longer than running them."""
    everything = []
    for cells in notebooks:
        everything += [new_code_cell("%reset -f"), *cells]
    notebook = new_notebook()
    notebook.cells = everything
    with tempfile.TemporaryDirectory() as scratch:
        client = NotebookClient(
            notebook,
            kernel_manager_class=Kernel(Path(scratch), {}).manager_class(),
            coalesce_streams=True,
            record_timing=False,
            store_widget_state=False,
            resources={"metadata": {"path": scratch}},
        )
        client.execute()


def _clean_lessons() -> Lessons:
    lessons = nbformat.from_dict(json.loads(CLEAN.read_bytes()))
    for cells in lessons.values():
        for cell in cells:
            cell.source = "".join(cell.source)
    return dict(lessons)


def _notebooks() -> list[Path]:
    return sorted(FOLDER.glob("*.ipynb"))


def _take_prose(clean: list[NotebookNode], path: Path) -> list[str]:
    """Copy the notebook's edits of prose into the clean cells, and say what became of each difference."""
    if not path.is_file():
        return ["is missing, so its clean copy is used."]
    by_id = {cell.id: cell for cell in clean}
    unchanged = {cell.source for cell in clean}
    saved = nbformat.read(path, as_version=4).cells
    notes = _changes_of_order(clean, saved)
    for cell in saved:
        if cell.source in unchanged or not cell.source.strip():
            continue
        original = by_id.get(cell.get("id"))
        if original is None:
            notes.append(f"left out the added cell {_opening(cell)}.")
        elif has_tag(original, "solution"):
            continue  # students never get it
        elif has_tag(original, "exercise"):
            notes.append(f"left out your answer in {_opening(original)}.")
        elif _is_prose_edit(original, cell):
            notes.append(f"kept your edit of {_opening(original)}.")
            original.source = cell.source
        else:
            notes.append(f"left out your edit of {_opening(original)}, as it involves code.")
    return notes


def _changes_of_order(clean: list[NotebookNode], saved: list[NotebookNode]) -> list[str]:
    """Notes on the clean cells that the teacher has deleted or moved."""
    saved_ids = [cell.get("id") for cell in saved]
    saved_sources = {cell.source for cell in saved}
    deleted = [cell for cell in clean if cell.id not in saved_ids and cell.source not in saved_sources]
    notes = [f"put back the deleted cell {_opening(cell)}." for cell in deleted]
    places = [saved_ids.index(cell.id) for cell in clean if cell.id in saved_ids]
    if places != sorted(places):
        notes.append("put the cells back in their order.")
    return notes


def _is_prose_edit(original: NotebookNode, edited: NotebookNode) -> bool:
    are_prose = original.cell_type == edited.cell_type == "markdown"
    return are_prose and len(CODE.findall(edited.source)) <= len(CODE.findall(original.source))


def _opening(cell: NotebookNode) -> str:
    first_line = cell.source.strip().splitlines()[0]
    return f'"{first_line[:50]}"'


def _accepted_cells(path: Path) -> list[NotebookNode]:
    """A notebook's cells without their outputs, and with each exercise as a stub."""
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.source.strip()]
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        if has_tag(cell, "exercise"):
            cell.source = _stub(cell, following, path)
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
        cell.metadata = {"tags": cell.metadata.get("tags", [])}
        if has_tag(cell, "check"):
            cell.metadata["jupyter"] = {"source_hidden": True}
    _refuse_answers(cells, path)
    return cells


def _stub(exercise: NotebookNode, check: NotebookNode | None, path: Path) -> str:
    """The signature of the function that the check calls. A teacher's helpers may stand beside it."""
    if check is not None and has_tag(check, "check"):
        for signature in re.finditer(r"^def (\w+)\(.*?\):", exercise.source, re.MULTILINE | re.DOTALL):
            if re.search(rf"\b{signature[1]}[(,]", check.source):
                return f"{signature[0]}\n    raise NotImplementedError"
    raise SystemExit(f"{path.name}: the exercise {_opening(exercise)} needs a check below it that calls it.")


def _refuse_answers(cells: list[NotebookNode], path: Path) -> None:
    openings = [cell.source.split("(")[0] + "(" for cell in cells if has_tag(cell, "exercise")]
    for cell in cells:
        may_define = has_tag(cell, "exercise") or has_tag(cell, "solution")
        if not may_define and any(opening in cell.source for opening in openings):
            raise SystemExit(f"{path.name}: the cell {_opening(cell)} answers an exercise. Delete it first.")


def accept() -> None:
    before = _clean_lessons()
    lessons = {path.name: _accepted_cells(path) for path in _notebooks() if LESSON_NAME.fullmatch(path.name)}
    for name, cells in lessons.items():
        known = {cell.source for cell in before.get(name, [])}
        for cell in cells:
            if cell.source not in known:
                print(f"{name}: accepted {_opening(cell)}.")
            cell.source = cell.source.splitlines(keepends=True)  # so that a change shows as a line of a diff
    write_text(CLEAN, json.dumps(lessons, indent=1, sort_keys=True, ensure_ascii=False) + "\n")
    print(f"The course has {len(lessons)} lessons: the notebooks with names like 08_my_topic.ipynb.")


if __name__ == "__main__":
    accept()
