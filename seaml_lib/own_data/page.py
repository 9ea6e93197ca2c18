"""The report of `seaml compare`: one HTML file with its pictures inside, so that it can be sent as it is."""

import base64
import io
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from seaml_lib.publishing.tables import to_html


class Command(str):
    """A line for the reader to copy into a terminal."""


Part = str | list[str] | pd.DataFrame | Figure | bytes
"""A paragraph or command, a list of lines, a table, or a picture, which may be a PNG already."""


def render_page(title: str, verdict: str, sections: Mapping[str, Sequence[Part]]) -> str:
    """The verdict, then the sections under their headings. All text is escaped."""
    templates = jinja2.Environment(autoescape=True, trim_blocks=True)
    templates.filters["table"] = to_html
    templates.filters["picture"] = _as_base64
    templates.tests["command"] = lambda part: isinstance(part, Command)
    templates.tests["table"] = lambda part: isinstance(part, pd.DataFrame)
    templates.tests["picture"] = lambda part: isinstance(part, Figure | bytes)
    source = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return templates.from_string(source).render(title=title, verdict=verdict, sections=sections)


def as_png(figure: Figure) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", metadata={"Software": None})
    return stream.getvalue()


def _as_base64(picture: Figure | bytes) -> str:
    png = picture if isinstance(picture, bytes) else as_png(picture)
    return base64.b64encode(png).decode()
