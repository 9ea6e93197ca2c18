"""Copy the lessons without their solutions, together with what they and the report link to.

The copies keep the project's folders, so their links work. Usage: build_handouts.py [FOLDER]
(default: handouts)
"""

import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import nbformat

from seaml_lib.files import write_text

ROOT = Path(__file__).resolve().parents[1]
LESSONS = sorted(ROOT.glob("notebooks/learn/*.ipynb"))
REPORT = ROOT / "figures" / "report.md"
LINK = re.compile(r"!?\[([^\]]*)\]\((?!\w+:|#)([^)#\s]+)[^)\s]*\)")


def without_solutions(path: Path) -> nbformat.NotebookNode:
    notebook = nbformat.read(path, as_version=4)
    notebook.cells = [cell for cell in notebook.cells if "solution" not in cell.metadata.get("tags", ())]
    return notebook


def linked_from(path: Path) -> set[Path]:
    if path.suffix == ".ipynb":
        text = "\n".join(
            cell.source for cell in without_solutions(path).cells if cell.cell_type == "markdown"
        )
    else:
        text = path.read_text("utf-8")
    return {(path.parent / link[2]).resolve() for link in LINK.finditer(text)}


def copy_text(path: Path, mend: Callable[[str], str]) -> str:
    """A page, or a notebook without its solutions, with ``mend`` applied to its Markdown."""
    if path.suffix != ".ipynb":
        return mend(path.read_text("utf-8"))
    notebook = without_solutions(path)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = mend(cell.source)
    return nbformat.writes(notebook) + "\n"


def build(target: Path) -> None:
    if target.resolve() == ROOT:
        raise SystemExit("The handouts would overwrite the lessons. Choose another folder.")
    included = set(LESSONS).union(*map(linked_from, [*LESSONS, REPORT]))
    for path in sorted(included):

        def keep_or_unlink(link: re.Match[str], folder: Path = path.parent) -> str:
            return link[0] if (folder / link[2]).resolve() in included else link[1]

        copy = target / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix in (".ipynb", ".md"):
            write_text(copy, copy_text(path, lambda text: LINK.sub(keep_or_unlink, text)))
        else:
            shutil.copy(path, copy)
    print(f"Hand out all of {target}. Students open it with `jupyter lab`, and start in notebooks/learn.")


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "handouts")
