"""index.html: every figure and table in a folder, with how it was made."""

import itertools
from pathlib import Path

import jinja2
import pandas as pd

from seaml_lib.files import write_text
from seaml_lib.suite import manifest
from seaml_lib.suite.notebooks import REPORT
from seaml_lib.suite.tables import to_html

ORDER = ("paper", "trace_ratio", "explore", "learn")
LEADING = ("table", "fig")  # the paper's own results come before our additions


def write_gallery(out_dir: Path) -> Path:
    """Rebuild the page from the manifests, so that separate runs into one folder add up."""
    write_text(out_dir / "index.html", render_gallery(out_dir))
    return out_dir / "index.html"


def render_gallery(out_dir: Path, *, whole_page: bool = True) -> str:
    """The page, or only its content, for the site to embed."""
    templates = jinja2.Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"duration": duration, "ranges": _ranges, "table": _table, "tally": manifest.tally}
    page = templates.from_string(Path(__file__).with_name("gallery.html").read_text(encoding="utf-8"))
    rank = {group: position for position, group in enumerate(ORDER)}
    runs = manifest.load_all(out_dir)
    runs.sort(key=lambda run: (rank.get(run["group"], len(ORDER)), not run["name"].startswith(LEADING)))
    runs.sort(key=lambda run: run["name"] != REPORT)
    return page.render(runs=runs, whole_page=whole_page)


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def _ranges(seeds: list[int]) -> str:
    """[0, 1, 2, 7] as "0 to 2, 7"."""
    stretches = itertools.groupby(enumerate(seeds), key=lambda item: item[1] - item[0])
    runs = [[seed for _, seed in stretch] for _, stretch in stretches]
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _table(cells: list[list[str]]) -> str:
    return to_html(pd.DataFrame(cells[1:], columns=cells[0]))
