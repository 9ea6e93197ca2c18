"""Render the article, the manual, the notebooks, the gallery and the playground as an offline site.

Notebooks are shown with their committed outputs. Usage: build_site.py [FOLDER]   (default: site)
"""

import posixpath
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
FIGURES = ROOT / "figures"
TOP_PAGES = ("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
MANUAL = {
    "Start": ["install", "tutorial"],
    "Guides": [
        "playground",
        "replication",
        "own-data",
        "embeddings",
        "verification",
        "teaching",
        "metric-learn",
    ],
    "Reference": ["api", "commands", "records", "datasets", "model-format", "limits", "performance"],
    "Explanation": ["seaml", "solvers", "trace-ratio", "baselines"],
}
WIDGET = "application/vnd.jupyter.widget-view+json"
WIDGET_NOTE = (
    "<p><em>These controls need a running kernel: open this notebook with <code>make lab</code>.</em></p>"
)


def gather(source: Path) -> None:
    """Lay out everything that Sphinx reads in the folder `source`."""
    mirror_repository(source)
    copy_settings(source)
    write_reference(source / "reference")
    for notebook in [read_notebook(ROOT / "notebooks" / "start.ipynb"), *list_notebooks()]:
        write_still_copy(notebook, source / notebook.path.relative_to(ROOT))
    write_result_pages(source)
    write_front_page(source)
    for page in [*source.rglob("*.md"), *source.rglob("*.ipynb")]:
        page.write_text(relink(page.read_text("utf-8")), "utf-8")


def mirror_repository(source: Path) -> None:
    """With the files in their places, the repository's relative links keep working."""
    for folder in ("docs", "notebooks", "figures", "benchmarks", "seaml_lib", "tests", "tools"):
        shutil.copytree(ROOT / folder, source / folder, ignore=UNPUBLISHED)
    for name in (*TOP_PAGES, "LICENSE", "CITATION.cff", "environment.yml"):
        shutil.copy(ROOT / name, source)
    # Sphinx copies what is in _extra as it is.
    shutil.copytree(FIGURES, source / "_extra" / "figures", ignore=UNPUBLISHED)
    shutil.copy(ROOT / "playground.html", source / "_extra")


def copy_settings(source: Path) -> None:
    shutil.copy(ROOT / "tools" / "site_conf.py", source / "conf.py")
    shutil.copytree(str(files("jupyter_server_mathjax") / "static"), source / "_static" / "mathjax")
    shutil.copytree(ROOT / "tools" / "static", source / "_static", dirs_exist_ok=True)


def write_front_page(source: Path) -> None:
    """The article, with its links led from the top of the site, and the navigation."""
    article = (FIGURES / "report.md").read_text("utf-8")
    article = re.sub(r"\]\((?!\w+:|#)([^)\s]+)\)", _link_from_the_top, article)
    menus = []
    for heading, pages in navigation().items():
        entries = "\n".join(pages)
        menus.append(f"\n```{{toctree}}\n:hidden:\n:caption: {heading}\n\n{entries}\n```\n")
    (source / "index.md").write_text(article + "".join(menus), "utf-8")


def _link_from_the_top(link: re.Match[str]) -> str:
    return f"]({posixpath.normpath('figures/' + link[1])})"


def navigation() -> dict[str, list[str]]:
    """The pages under each heading of the menu."""
    menus = {"Results": ["figures/index", "figures/report/appendix"]}
    for heading, pages in MANUAL.items():
        menus[heading] = [f"docs/{page}" for page in pages]
    menus["Start"] = ["Overview <README>", *menus["Start"], "notebooks/start"]
    menus["Reference"] += ["reference/index", "CHANGELOG", "CONTRIBUTING"]
    notebooks = list_notebooks()
    for group, heading in GROUPS.items():
        menus[heading] = [f"notebooks/{group}/{each.name}" for each in notebooks if each.group == group]
    return menus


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


def write_result_pages(source: Path) -> None:
    """The gallery, and a page outside the menus for each table, which the article's numbers link to."""
    for page in [*source.glob("figures/**/*.md"), *source.glob("notebooks/studies/*.md")]:
        text = page.read_text("utf-8")
        if not text.startswith("# "):
            text = f"# {page.stem}\n\n{text}"
        page.write_text(f"---\norphan: true\nnosearch: true\n---\n{text}", "utf-8")
    content = render_gallery(FIGURES, whole_page=False)
    gallery = f"# Figures and tables\n\n`````{{raw}} html\n{content}\n`````\n"
    (source / "figures" / "index.md").write_text(gallery, "utf-8")


def relink(markdown: str) -> str:
    """Tell MyST to leave the links to HTML pages as they are."""
    markdown = markdown.replace("](/files/", "](../../")  # how the lessons reach the playground in JupyterLab
    link = r"(\]\([\w./]*\b(?:index|playground)\.html(#[^)\s]+)?\))(?!\{)"
    return re.sub(link, r"\1{.external}", markdown)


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
