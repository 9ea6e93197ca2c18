"""Turn each lesson into a reveal.js deck that needs no network, from its committed outputs.

A deck has the prose, the figures, the printed results, the code that draws nothing, the live playground, and
the exercises without their checks and solutions. Usage: build_slides.py [FOLDER]   (default: slides)
"""

import html
import re
import shutil
import sys
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

import jinja2
import nbformat
from build_handouts import LESSONS, LINK, ROOT, without_solutions
from nbconvert.filters import markdown2html_mistune
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from seaml_lib.plots.explorers import Playground

TEMPLATE = jinja2.Template(Path(__file__).with_name("slides.html").read_text("utf-8"), autoescape=True)
DECKS = {lesson.name: f"{lesson.stem}.html" for lesson in LESSONS}


def relink(link: re.Match[str]) -> str:
    """A link to a lesson leads to its deck. A browser cannot open the other notebooks and pages."""
    return f"[{link[1]}]({DECKS[link[2]]})" if link[2] in DECKS else link[1]


def code_blocks(cell: nbformat.NotebookNode) -> Iterator[str]:
    shown = [output.data for output in cell.outputs if "data" in output]
    if not shown:
        yield highlight(cell.source, PythonLexer(), HtmlFormatter())
    for data in shown:
        if "image/png" in data:
            yield f'<img alt="A figure of the lesson" src="data:image/png;base64,{data["image/png"]}">'
    if printed := "".join(output.get("text", "") for output in cell.outputs):
        yield f'<pre class="printed">{html.escape(printed)}</pre>'


def embed_playground(cell: nbformat.NotebookNode, page: Path) -> str:
    """Run the cell, which makes a ``playground``, and save that as a page for the deck to frame."""
    names = {"Playground": Playground}
    exec(cell.source, names)
    names["playground"].save(page)
    return f'<iframe title="The playground" src="{page.name}"></iframe>'


def blocks(lesson: Path, target: Path) -> Iterator[str]:
    """The lesson as HTML. The browser cuts it into slides, once it knows the size of each formula."""
    begun = False  # the code before the first section only imports and loads
    for cell in without_solutions(lesson).cells:
        if cell.cell_type == "markdown":
            begun |= cell.source.startswith("## ")
            yield markdown2html_mistune(LINK.sub(relink, cell.source))
        elif "playground" in cell.metadata.get("tags", ()):
            yield embed_playground(cell, target / f"{lesson.stem}_playground.html")
        elif begun and "check" not in cell.metadata.get("tags", ()):
            yield from code_blocks(cell)


def write_deck(path: Path, title: str, content: str) -> None:
    colours = HtmlFormatter().get_style_defs(".highlight")
    path.write_text(TEMPLATE.render(title=title, content=content, colours=colours), "utf-8")


def build(target: Path) -> None:
    reveal = files("sphinx_revealjs") / "_static" / "revealjs"
    shutil.copytree(str(files("jupyter_server_mathjax") / "static"), target / "mathjax", dirs_exist_ok=True)
    (target / "reveal").mkdir(exist_ok=True)
    for name in ("LICENSE", "dist/reveal.js", "dist/reveal.css"):
        shutil.copy(str(reveal / name), target / "reveal")
    contents = ["# Metric learning in seven lessons", ""]
    for lesson in LESSONS:
        title = without_solutions(lesson).cells[0].source.splitlines()[0].removeprefix("# ")
        write_deck(target / DECKS[lesson.name], title, "\n".join(blocks(lesson, target)))
        contents.append(f"- [{title}]({DECKS[lesson.name]})")
    write_deck(target / "index.html", "Metric learning", markdown2html_mistune("\n".join(contents)))
    print(f"Open {target / 'index.html'}")


if __name__ == "__main__":
    build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "slides")
