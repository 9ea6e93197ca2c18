"""The report of `seaml compare`: one HTML file with its pictures inside, so that it can be sent as it is."""

import base64
import io
from collections.abc import Sequence

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from seaml_lib.suite.tables import to_html

Part = str | list[str] | pd.DataFrame | Figure

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{ title }}</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; color: #222; max-width: 48rem; margin: 2rem auto; }
body { padding: 0 1rem; overflow-wrap: break-word; }
.verdict { font-size: 1.15rem; padding: 0.8rem 1rem; background: #f1f6fa; border-left: 4px solid #0072b2; }
h2 { margin-top: 2.5rem; }
img { max-width: 100%; }
table { display: block; overflow-x: auto; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.2rem 0.8rem; text-align: left; border-bottom: 1px solid #e6e6e6; }
</style>
</head>
<body>
<h1>{{ title }}</h1>
<p class="verdict">{{ verdict }}</p>
{% for heading, parts in sections.items() %}
<h2>{{ heading }}</h2>
{% for part in parts %}
{% if part is string %}<p>{{ part }}</p>
{% elif part is table %}{{ part | table | safe }}
{% elif part is figure %}<p><img alt="{{ heading }}" src="data:image/png;base64,{{ part | png }}"></p>
{% else %}<ul>{% for line in part %}<li>{{ line }}</li>{% endfor %}</ul>
{% endif %}
{% endfor %}
{% endfor %}
</body>
</html>
"""


def render_page(title: str, verdict: str, sections: dict[str, Sequence[Part]]) -> str:
    """Each section holds paragraphs, lists of lines, tables and figures. All text is escaped."""
    templates = jinja2.Environment(autoescape=True, trim_blocks=True)
    templates.filters |= {"table": to_html, "png": _png}
    templates.tests["table"] = lambda part: isinstance(part, pd.DataFrame)
    templates.tests["figure"] = lambda part: isinstance(part, Figure)
    return templates.from_string(_PAGE).render(title=title, verdict=verdict, sections=sections)


def _png(figure: Figure) -> str:
    stream = io.BytesIO()
    figure.savefig(stream, format="png", metadata={"Software": None})
    return base64.b64encode(stream.getvalue()).decode()
