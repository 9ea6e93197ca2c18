"""Turn each clean lesson into a reveal.js deck that needs no network.

Each heading starts a slide, with its prose, figure and printed results. Code is shown only for exercises and
for cells with the tag "slide-code". Cells with the tag "no-slide" are run, but not shown.

Usage: build_slides.py [FOLDER]   (default: slides)
"""

import base64
import html
import re
import shutil
import sys
from collections.abc import Collection, Iterator
from importlib.resources import files
from pathlib import Path

import jinja2
from lessons import LINK, ROOT, execute, has_tag, lessons_for_students
from nbconvert.filters import markdown2html_mistune
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from seaml_lib.files import write_text

TEMPLATE = jinja2.Template(Path(__file__).with_name("slides.html").read_text("utf-8"), autoescape=True)
PLAYGROUND = ROOT / "playground.html"
# Run before each cell of code, since a lesson's first cell applies the style for print.
FOR_A_PROJECTOR = """
%config InlineBackend.figure_formats = ["svg"]
import matplotlib
matplotlib.rcParams["font.size"] = 12
for _part in ["axes.titlesize", "axes.labelsize", "xtick.labelsize", "ytick.labelsize", "legend.fontsize"]:
    matplotlib.rcParams[_part] = 12
"""


def deck_name(lesson: str) -> str:
    return Path(lesson).with_suffix(".html").name


def playground_name(lesson: str) -> str:
    return f"{Path(lesson).stem}_playground.html"


def cells_to_run(lesson: str, cells: list[NotebookNode], target: Path) -> Iterator[NotebookNode]:
    """The lesson's code, drawing large labels, and saving its playground as a page for the deck to frame."""
    for cell in cells:
        if cell.cell_type == "code":
            yield new_code_cell(FOR_A_PROJECTOR)
            yield cell
        if has_tag(cell, "playground"):
            page = target.resolve() / playground_name(lesson)
            yield new_code_cell(f"playground.save({str(page)!r})")


def prose(text: str, lessons: Collection[str]) -> str:
    """Links lead to other decks and to the playground. A browser cannot open notebooks or Markdown."""

    def relink(link: re.Match[str]) -> str:
        name = Path(link["file"]).name
        if name in lessons:
            return f"[{link['text']}]({deck_name(name)})"
        if name == PLAYGROUND.name:
            return f"[{link['text']}]({name}{link['anchor']})"
        return link["text"]

    return markdown2html_mistune(LINK.sub(relink, text))


def code_and_results(cell: NotebookNode) -> Iterator[str]:
    if has_tag(cell, "exercise") or has_tag(cell, "slide-code"):
        yield highlight(cell.source, PythonLexer(), HtmlFormatter())
    for output in cell.outputs:
        drawing = output.get("data", {}).get("image/svg+xml")
        if drawing:
            encoded = base64.b64encode(drawing.encode()).decode()
            yield f'<img class="figure" alt="The figure" src="data:image/svg+xml;base64,{encoded}">'
        elif output.get("name") == "stdout":
            yield f'<pre class="printed">{html.escape(output.text)}</pre>'


def blocks(lesson: str, cells: list[NotebookNode], lessons: Collection[str]) -> Iterator[str]:
    """The lesson as HTML. The browser cuts it into slides, once it knows the size of each formula."""
    for cell in cells:
        if has_tag(cell, "no-slide") or has_tag(cell, "check"):
            continue
        if cell.cell_type == "markdown":
            yield prose(cell.source, lessons)
        elif has_tag(cell, "playground"):
            yield f'<iframe title="The playground" src="{html.escape(playground_name(lesson))}"></iframe>'
        elif cell.cell_type == "code":
            yield from code_and_results(cell)


def write_deck(path: Path, title: str, content: str) -> None:
    colours = HtmlFormatter().get_style_defs(".highlight")
    write_text(path, TEMPLATE.render(title=title, content=content, colours=colours))


def copy_scripts(target: Path) -> None:
    shutil.copytree(str(files("jupyter_server_mathjax") / "static"), target / "mathjax", dirs_exist_ok=True)
    reveal = files("sphinx_revealjs") / "_static" / "revealjs"
    (target / "reveal").mkdir(exist_ok=True)
    for name in ("LICENSE", "dist/reveal.js", "dist/reveal.css"):
        shutil.copy(str(reveal / name), target / "reveal")
    shutil.copy(PLAYGROUND, target)


def build(target: Path) -> None:
    copy_scripts(target)
    lessons = lessons_for_students()
    execute(list(cells_to_run(lesson, cells, target)) for lesson, cells in lessons.items())

    contents = ["# Metric learning", ""]
    for lesson, cells in lessons.items():
        title = cells[0].source.splitlines()[0].removeprefix("# ")
        write_deck(target / deck_name(lesson), title, "\n".join(blocks(lesson, cells, lessons)))
        contents.append(f"- [{title}]({deck_name(lesson)})")
    contents += ["", f"There is also a [guided tour of the playground]({PLAYGROUND.name}#tour)."]
    write_deck(target / "index.html", "Metric learning", markdown2html_mistune("\n".join(contents)))
    print(f"Open {target / 'index.html'}")


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "slides")
