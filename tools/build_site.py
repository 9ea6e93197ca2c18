"""Render the README, the manual, the notebooks, the gallery and the playground as an offline site.

Notebooks are shown with their committed outputs. Usage: build_site.py [FOLDER]   (default: site)
"""

import re
import shutil
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import nbformat
from reference import write_reference
from sphinx.cmd.build import build_main

from seaml_lib.suite.gallery import render_gallery
from seaml_lib.suite.notebooks import GROUPS, Notebook, list_notebooks, read_notebook

ROOT = Path(__file__).resolve().parents[1]
UNPUBLISHED = shutil.ignore_patterns(
    ".*", "__pycache__", "private", "executed", "quick", "custom", "index.html"
)
REPORT_PAGE = "report.md"
WIDGET = "application/vnd.jupyter.widget-view+json"
WIDGET_NOTE = (
    "<p><em>These controls need a running kernel: open this notebook with <code>make lab</code>.</em></p>"
)


def gather(source: Path) -> None:
    """Mirror the repository, so that its relative links keep working."""
    for folder in ("docs", "notebooks", "figures", "benchmarks", "seaml_lib"):
        if (ROOT / folder).is_dir():
            shutil.copytree(ROOT / folder, source / folder, ignore=UNPUBLISHED)
    for name in ("LICENSE", "CITATION.cff", "environment.yml"):
        shutil.copy(ROOT / name, source)
    shutil.copy(ROOT / "tools" / "site_conf.py", source / "conf.py")
    shutil.copytree(str(files("jupyter_server_mathjax") / "static"), source / "_static" / "mathjax")
    shutil.copytree(ROOT / "tools" / "static", source / "_static", dirs_exist_ok=True)
    write_reference(source / "reference")

    notebooks = list_notebooks()
    for notebook in notebooks:
        write_still_copy(notebook, source / "notebooks" / notebook.group / notebook.path.name)
    write_still_copy(read_notebook(ROOT / "notebooks" / "start.ipynb"), source / "notebooks" / "start.ipynb")
    write_gallery_page(source)
    shutil.copy(ROOT / "playground.html", source / "_extra")
    sections = {"Overview": ["notebooks/start"], "Results": ["figures/index"]}
    for group, heading in GROUPS.items():
        sections[heading] = [f"notebooks/{group}/{each.name}" for each in notebooks if each.group == group]
    sections["Manual"] = [f"docs/{page.stem}" for page in sorted((ROOT / "docs").glob("*.md"))]
    sections["Manual"].append("reference/index")
    sections["Results"][:0] = [f"figures/{page.stem}" for page in source.glob(f"figures/{REPORT_PAGE}")]
    navigation = "".join(
        "\n".join(["\n```{toctree}", ":hidden:", f":caption: {heading}", "", *pages, "```\n"])
        for heading, pages in sections.items()
    )
    (source / "index.md").write_text((ROOT / "README.md").read_text("utf-8") + navigation, "utf-8")
    for page in [*source.rglob("*.md"), *source.rglob("*.ipynb")]:
        page.write_text(relink(page.read_text("utf-8")), "utf-8")


def write_still_copy(notebook: Notebook, target: Path) -> None:
    """Replace live controls with a note, and keep folded cells folded."""
    node = nbformat.read(notebook.path, as_version=4)
    node.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in node.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source)
        for output in cell.get("outputs", ()):
            if WIDGET in output.get("data", {}):
                output.data = {"text/html": WIDGET_NOTE}
        if cell.cell_type == "code" and cell.metadata.get("jupyter", {}).get("source_hidden"):
            cell.metadata.tags = sorted({*cell.metadata.get("tags", ()), "hide-input"})
    nbformat.write(node, target)


def write_gallery_page(source: Path) -> None:
    """The paper profile's results if there are any, else the quick profile's."""
    results = ROOT / "figures" if (ROOT / "figures" / "manifests").is_dir() else ROOT / "figures" / "quick"
    for folder in (source / "figures", source / "_extra" / "figures"):
        folder.mkdir(parents=True, exist_ok=True)
        if results.is_dir():
            shutil.copytree(results, folder, ignore=UNPUBLISHED, dirs_exist_ok=True)
    for table in (source / "figures").glob("*.md"):  # pages outside the navigation, for the manual's links
        if table.name != REPORT_PAGE:
            text = f"---\norphan: true\n---\n# {table.stem}\n\n{table.read_text('utf-8')}"
            table.write_text(text, "utf-8")
    content = render_gallery(results, whole_page=False)
    page = f"# Figures and tables\n\n`````{{raw}} html\n{content}\n`````\n"
    (source / "figures" / "index.md").write_text(page, "utf-8")


def relink(markdown: str) -> str:
    """On the site, the README is the front page. MyST is told to leave links to HTML pages as they are."""
    markdown = re.sub(
        r"(\]\([\w./]*\b(?:index|playground)\.html(#[^)\s]+)?\))(?!\{)", r"\1{.external}", markdown
    )
    return re.sub(r"(\]\((?:\.\./)+)README\.md", r"\1index.md", markdown)


def build(target: Path) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch, "source")
        gather(source)
        status = build_main(["--quiet", "--doctree-dir", f"{scratch}/trees", str(source), f"{scratch}/html"])
        if status == 0:
            shutil.copytree(Path(scratch, "html"), target, dirs_exist_ok=True)
            print(f"Open {target / 'index.html'}")
    return status


if __name__ == "__main__":
    sys.exit(build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "site"))
