"""index.html: the figures and tables of an output folder, the paper's first, with how each was made."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from seaml_lib.files import write_text
from seaml_lib.publishing.tables import to_html
from seaml_lib.suite import manifest, notebooks

PAPER_ORDER = [f"fig{number}" for number in range(1, 7)] + [f"table{number}" for number in range(1, 6)]
# After the paper's own, by the notebook's folder.
HEADINGS = {
    "studies": "Our studies",
    "trace_ratio": "The trace ratio",
    "paper": "The report's evidence",
    "explore": "The explorers",
    "learn": "The course",
}
OTHERS = "Your notebooks"
MOST_ROWS = 60  # of a table on the page; its files have them all


@dataclass(frozen=True)
class Section:
    """The results of one notebook."""

    run: manifest.Manifest
    link: str  # to the notebook

    @property
    def main_outputs(self) -> list[dict[str, Any]]:
        """The figure or table that the notebook is named after."""
        return [output for output in self.run["outputs"] if output["name"] == self.run["name"]]

    @property
    def side_outputs(self) -> list[dict[str, Any]]:
        """The notebook's figures and tables other than the one it is named after."""
        return [output for output in self.run["outputs"] if output["name"] != self.run["name"]]


def write_gallery(out_dir: Path) -> Path:
    """Write index.html from all the folder's manifests, so that separate runs add up. Returns its path."""
    write_text(out_dir / "index.html", render_gallery(out_dir))
    return out_dir / "index.html"


def render_gallery(out_dir: Path, *, whole_page: bool = True) -> str:
    """The HTML of an output folder's gallery: a whole page, or only its content for the site to embed."""
    sections = []
    for run in manifest.load_all(out_dir):
        path = f"{run['group']}/{run['name']}"
        link = _notebook_link(path, out_dir.resolve()) if whole_page else f"../notebooks/{path}.html"
        sections.append(Section(run, link))

    by_name = {section.run["name"]: section for section in sections}
    paper = [by_name[name] for name in PAPER_ORDER if name in by_name]
    return _template().render(
        whole_page=whole_page,
        findings=_findings(out_dir / "report.md"),
        report="report.md" if whole_page else "../index.html",
        paper=paper,
        groups=_grouped([section for section in sections if section not in paper]),
        sections=sections,
        most_rows=MOST_ROWS,
    )


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def _template() -> jinja2.Template:
    """The template gallery.html, with the filters that it uses."""
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["duration"] = duration
    environment.filters["ranges"] = _ranges
    environment.filters["tally"] = manifest.tally
    environment.filters["table"] = _table
    return environment.from_string(Path(__file__).with_name("gallery.html").read_text(encoding="utf-8"))


def _grouped(sections: list[Section]) -> dict[str, list[Section]]:
    """The sections that have results, under their headings."""
    groups: dict[str, list[Section]] = {heading: [] for heading in [*HEADINGS.values(), OTHERS]}
    for section in sections:
        if section.run["outputs"]:
            groups[HEADINGS.get(section.run["group"], OTHERS)].append(section)
    return {heading: members for heading, members in groups.items() if members}


def _findings(report: Path) -> list[str]:
    """The headings of the article, each of which states a finding."""
    if not report.is_file():
        return []
    return re.findall(r"^## (.+)$", report.read_text("utf-8"), re.MULTILINE)


def _notebook_link(path: str, out_dir: Path) -> str:
    """A link from `out_dir` to the notebook "group/name": in its checkout, else to the executed copy."""
    root = notebooks.notebook_root().resolve()
    source = root / f"{path}.ipynb"
    if source.is_file() and root.parent in out_dir.parents:
        return Path(os.path.relpath(source, out_dir)).as_posix()
    return f"executed/{source.name}"


def _table(cells: list[list[str]]) -> str:
    """The HTML of a table's first rows. The first list of `cells` holds the headings."""
    headings, *rows = cells
    return to_html(pd.DataFrame(rows[:MOST_ROWS], columns=headings))


def _ranges(seeds: list[int]) -> str:
    """Sorted seeds as text, with consecutive ones joined: [0, 1, 2, 7] gives "0 to 2, 7"."""
    stretches: list[list[int]] = []
    for seed in seeds:
        if stretches and seed == stretches[-1][-1] + 1:
            stretches[-1].append(seed)
        else:
            stretches.append([seed])
    texts = [f"{each[0]} to {each[-1]}" if len(each) > 1 else str(each[0]) for each in stretches]
    return ", ".join(texts)
