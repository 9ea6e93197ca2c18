"""The report of `seaml compare`: one HTML file with its pictures inside, so that it can be sent as it is."""

import base64
import io
from collections.abc import Sequence
from pathlib import Path

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from seaml_lib.publishing.tables import to_html

Part = str | list[str] | pd.DataFrame | Figure


def render_page(title: str, verdict: str, sections: dict[str, Sequence[Part]]) -> str:
    """Each section holds paragraphs, lists of lines, tables and figures. All text is escaped."""
    templates = jinja2.Environment(autoescape=True, trim_blocks=True)
    templates.filters |= {"table": to_html, "png": _png}
    templates.tests["table"] = lambda part: isinstance(part, pd.DataFrame)
    templates.tests["figure"] = lambda part: isinstance(part, Figure)
    page = templates.from_string(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    return page.render(title=title, verdict=verdict, sections=sections)


def _png(figure: Figure) -> str:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", metadata={"Software": None})
    return base64.b64encode(stream.getvalue()).decode()
