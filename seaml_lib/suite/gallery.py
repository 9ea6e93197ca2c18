"""index.html: every figure and table in a folder, with how it was made."""

import itertools
import os
import re
from pathlib import Path

import jinja2
import pandas as pd

from seaml_lib.files import write_text
from seaml_lib.publishing.tables import to_html
from seaml_lib.suite import manifest, notebooks

# The paper's own figures and tables come first, then the report on them, then our additions.
ORDER = (r"paper/(fig|table)\d+", "paper/report", "studies/.*", "trace_ratio/.*", "explore/.*", ".*")


def write_gallery(out_dir: Path) -> Path:
    """Rebuild the page from the manifests, so that separate runs into one folder add up."""
    write_text(out_dir / "index.html", render_gallery(out_dir))
    return out_dir / "index.html"


def render_gallery(out_dir: Path, *, whole_page: bool = True) -> str:
    """The page, or only its content, for the site to embed."""
    templates = jinja2.Environment(autoescape=True, trim_blocks=True, keep_trailing_newline=True)
    templates.filters |= {"duration": duration, "ranges": _ranges, "tally": manifest.tally}
    templates.filters["table"] = lambda cells: to_html(pd.DataFrame(cells[1:], columns=cells[0]))
    page = templates.from_string(Path(__file__).with_name("gallery.html").read_text(encoding="utf-8"))
    runs = manifest.load_all(out_dir)
    for run in runs:
        path = f"{run['group']}/{run['name']}"
        run["rank"] = [re.fullmatch(pattern, path) is None for pattern in ORDER]
        run["link"] = _link(path, out_dir.resolve()) if whole_page else f"../notebooks/{path}.html"
    return page.render(runs=runs, whole_page=whole_page)


def _link(path: str, out_dir: Path) -> str:
    """The notebook itself if the results lie in its checkout, else the copy that the run kept."""
    source = notebooks.notebook_root().resolve() / f"{path}.ipynb"
    beside = source.is_file() and source.parents[2] in out_dir.parents
    return Path(os.path.relpath(source, out_dir)).as_posix() if beside else f"executed/{source.name}"


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.1f} min"


def _ranges(seeds: list[int]) -> str:
    """[0, 1, 2, 7] as "0 to 2, 7"."""
    stretches = itertools.groupby(enumerate(seeds), key=lambda item: item[1] - item[0])
    runs = [[seed for _, seed in stretch] for _, stretch in stretches]
    return ", ".join(f"{run[0]} to {run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
