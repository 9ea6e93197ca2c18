"""Write the clean lessons without their solutions, together with what they and the report link to.

The copies keep the project's folders, so their links work. Usage: build_handouts.py [FOLDER]
(default: handouts)
"""

import re
import shutil
import sys
from pathlib import Path

import nbformat
from lessons import FOLDER, LINK, METADATA, ROOT, execute, has_tag, lessons_for_students
from nbformat import NotebookNode
from nbformat.v4 import new_notebook

from seaml_lib.files import write_text

REPORT = ROOT / "figures" / "report.md"
# JupyterLab would open a relative link in a viewer that runs no script and drops the tour's step.
SERVED_PLAYGROUND = "/files/playground.html"


def linked_files(text: str, folder: Path) -> set[Path]:
    """The project's files to which a text in this folder links."""
    targets = {(folder / link["file"]).resolve() for link in LINK.finditer(text)}
    return {path for path in targets if path.is_file() and path.is_relative_to(ROOT)}


def without_dead_links(text: str, folder: Path, included: set[Path]) -> str:
    """A link to a file that the students do not get becomes plain text."""

    def keep_or_unlink(link: re.Match[str]) -> str:
        target = (folder / link["file"]).resolve()
        is_served = link["file"] == SERVED_PLAYGROUND
        return link[0] if is_served or target in included else link["text"]

    return LINK.sub(keep_or_unlink, text)


def cells_without_outputs(path: Path) -> list[NotebookNode]:
    """The teacher may have run an explorer, or "Your own data", on a table that is not for students."""
    cells = nbformat.read(path, as_version=4).cells
    for cell in cells:
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    return cells


def write_notebook(cells: list[NotebookNode], copy: Path, folder: Path, included: set[Path]) -> None:
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = without_dead_links(cell.source, folder, included)
        elif has_tag(cell, "playground"):
            cell.outputs = []  # a widget lives only as long as its kernel
    write_text(copy, nbformat.writes(new_notebook(cells=cells, metadata=METADATA)) + "\n")
    # If an earlier handout was tried out in this folder, JupyterLab has kept a copy with the answers.
    (copy.parent / ".ipynb_checkpoints" / f"{copy.stem}-checkpoint.ipynb").unlink(missing_ok=True)


def build(target: Path) -> None:
    if (target / "tools" / Path(__file__).name).exists():
        raise SystemExit("The handouts would overwrite the lessons. Choose another folder.")
    lessons = {FOLDER / name: cells for name, cells in lessons_for_students().items()}
    execute(lessons.values())

    linked = {ROOT / "playground.html"} | linked_files(REPORT.read_text("utf-8"), REPORT.parent)
    for cells in lessons.values():
        linked |= linked_files("\n".join(cell.source for cell in cells), FOLDER)
    # Of the teacher's working folder, only the clean lessons go out.
    working_notebooks = {path for path in linked if path.parent == FOLDER and path.suffix == ".ipynb"}
    included = (linked - working_notebooks) | set(lessons)

    for path in included:
        copy = target / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path in lessons:
            write_notebook(lessons[path], copy, FOLDER, included)
        elif path.suffix == ".ipynb":
            write_notebook(cells_without_outputs(path), copy, path.parent, included)
        elif path.suffix == ".md":
            write_text(copy, without_dead_links(path.read_text("utf-8"), path.parent, included))
        else:
            shutil.copy(path, copy)
    print(f"Hand out all of {target}. Students run `jupyter lab` in it, and start in notebooks/learn.")


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "handouts")
